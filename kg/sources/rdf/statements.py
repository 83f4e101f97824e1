"""From RDF to the rows of text that every reader of logs hands on."""

import collections
import itertools
import re
import urllib.parse
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyoxigraph as ox

from kg import arrays
from kg.arrays import Column, Ints
from kg.errors import InputError
from kg.log.eventlog import Coded
from kg.rdf.vocabulary import KG, RDF, XSD
from kg.sources.lifted import Typed
from kg.sources.raw import Raw, spread
from kg.sparql.answer import Answer, as_text


class Statements:
    """Triples as numbers, in a frame for each predicate, so that pandas can join them. Graphs are ignored."""

    def __init__(self, quads: Iterable[ox.Quad]) -> None:
        self._numbers: dict[Any, int] = collections.defaultdict(itertools.count().__next__)
        numbered = np.fromiter(map(self._numbers.__getitem__, itertools.chain.from_iterable(quads)), np.int32)
        self._terms = list(self._numbers)
        self.texts = pa.array(map(_text, self._terms), pa.string())
        triples = pd.DataFrame(numbered.reshape(-1, 4)[:, :3], columns=["subject", "predicate", "object"])
        self.of: dict[str, pd.DataFrame] = collections.defaultdict(lambda: triples[:0])
        for _, alike in triples.groupby("predicate"):
            self.of[self._terms[alike["predicate"].iloc[0]].value] = alike.drop_duplicates()
        # The log's own properties: those of links, and the others.
        self.qualified = sorted(set(self.spelt(self.of[KG.qualifier]["subject"]).to_pylist()))
        own = self.of.keys() - {RDF.type, *self.qualified}
        self.attributes = sorted(predicate for predicate in own if not predicate.startswith(KG.iri))

    def stated(self, predicate: str) -> Ints:
        """For each term, its value of the property; -1 where it has none."""
        values = np.full(len(self._terms), -1)
        values[self.of[predicate]["subject"]] = self.of[predicate]["object"]
        return values

    def value(self, predicate: str) -> Ints:
        """For each term, its value of the property; itself where it has none."""
        values = self.stated(predicate)
        return np.where(values < 0, np.arange(len(values)), values)

    def spelt(self, terms: Any) -> pa.DictionaryArray:
        """Null for -1. The dictionary is sorted, so that it owes nothing to the order of the triples."""
        distinct, places = np.unique(np.asarray(terms, np.int64), return_inverse=True)
        return Coded.of(self.texts.take(arrays.codes(distinct))).text.take(places)

    def datatype(self, terms: "pd.Series[int]") -> str | None:
        return _datatype(self._terms[number] for number in terms.unique())

    def objects(self) -> Ints:
        return np.union1d(self.of[KG.objectId]["subject"], self.of[KG.objectType]["subject"])

    def events(self, where: str) -> Ints:
        types = self.of[RDF.type]
        typed = types["subject"][types["object"] == self._numbers.get(ox.NamedNode(KG.Event))]
        placed = np.union1d(self.of[KG.case]["subject"], self.of[KG.eventId]["subject"])
        if not len(events := np.union1d(typed, placed)):
            raise InputError(
                f"{where} has no events in log2kg's vocabulary. For another vocabulary, pass --select with "
                "a query that gives ?case ?activity ?timestamp ?originator."
            )
        return events

    def column(self, subjects: Ints, predicate: str, names: Ints | None = None) -> Column | None:
        """The subjects' values of a property, or the `names` of those values. None if there are none."""
        cells = self.of[predicate].merge(pd.DataFrame({"subject": subjects}).reset_index(names="row"))
        rows, objects = cells["row"].to_numpy(), cells["object"].to_numpy()
        texts = self.texts.take(objects if names is None else names[objects])
        return spread("The RDF", [predicate], np.zeros_like(rows), rows, texts, len(subjects)).get(predicate)

    def attribute(self, subjects: Ints, predicate: str) -> Typed | None:
        if (values := self.column(subjects, predicate)) is None:
            return None
        triples = self.of[predicate]
        name = _text(self._terms[self.value(KG.columnName)[triples["predicate"].iloc[0]]])
        return Typed(name, values, self.datatype(triples["object"][triples["subject"].isin(subjects)]))


def of_answer(answer: Answer, title: str, *, is_ordered: bool) -> Raw:
    """A SELECT's rows. Unless it has put them in order they are sorted, so that every run reads the same."""
    terms = dict(zip(answer.variables, zip(*answer.rows, strict=True), strict=True))
    table = pa.table({name: pa.array(_cells(column), pa.string()) for name, column in terms.items()})
    if not is_ordered:
        table = table.sort_by([(name, "ascending") for name in table.column_names])
    columns = {name: arrays.whole(table[name]) for name in table.column_names}
    datatypes = {name: kind for name, column in terms.items() if (kind := _datatype(filter(None, column)))}
    lines = np.arange(1, len(table) + 1)
    return Raw(file=title, columns=columns, lines=lines, datatypes=datatypes, is_ordered=is_ordered)


def _text(term: Any) -> str:
    text = as_text(term)
    if text in ("0", "1") and term.datatype.value == XSD.boolean:  # as Virtuoso spells them
        return str(text == "1").lower()
    return text


def _datatype(terms: Iterable[Any]) -> str | None:
    kinds = {
        term.datatype.value if isinstance(term, ox.Literal) and not term.language else XSD.string
        for term in terms
    }
    return kinds.pop().removeprefix(XSD.iri) if len(kinds) == 1 else None


def _cells(terms: Sequence[Any]) -> list[str | None]:
    """An IRI stands as its last part, unless that would make two values one."""
    whole = {term: _text(term) for term in set(terms) - {None}}
    short = whole | {
        term: urllib.parse.unquote(re.split("[/#:]", term.value.rstrip("/#:"))[-1])
        for term in whole
        if isinstance(term, ox.NamedNode)
    }
    texts = short if len(set(short.values())) == len(set(whole.values())) else whole
    return list(map(texts.get, terms))
