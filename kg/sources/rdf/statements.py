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
import pyarrow.compute as pc
import pyoxigraph as ox

from kg import arrays
from kg.arrays import Column, Ints
from kg.errors import InputError
from kg.rdf.vocabulary import KG, RDF, RDFS, XSD
from kg.sources.lifted import Typed, raw_events
from kg.sources.raw import Raw, spread
from kg.sparql.answer import Answer, as_text

_ROLES = {
    "activity": KG.activity,
    "timestamp": KG.time,
    "start_timestamp": KG.startTime,
    "originator": KG.originator,
    "lifecycle": KG.lifecycle,
}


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

    def value(self, predicate: str) -> Ints:
        """For each term, its value of the property; itself where it has none."""
        values = np.arange(len(self._terms))
        values[self.of[predicate]["subject"]] = self.of[predicate]["object"]
        return values

    def events(self, where: str) -> Ints:
        types = self.of[RDF.type]
        typed = types["subject"][types["object"] == self._numbers.get(ox.NamedNode(KG.Event))]
        if not len(events := np.union1d(typed, self.of[KG.case]["subject"])):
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
        objects = triples["object"][triples["subject"].isin(subjects)].unique()
        name = _text(self._terms[self.value(KG.columnName)[triples["predicate"].iloc[0]]])
        return Typed(name, values, _datatype(self._terms[number] for number in objects))


def of_events(statements: Statements, events: Ints, where: str) -> Raw:
    """A row for each of these events, in log2kg's vocabulary."""
    case, position = statements.value(KG.case), statements.value(KG.position)
    rank = _natural_ranks(statements.texts)  # of two traces with one id, the later has the longer IRI
    events = events[np.lexsort((rank[events], rank[position[events]], rank[case[events]]))]
    traces, cases = pd.factorize(case[events])

    attributes = []
    for predicate in sorted(p for p in statements.of if p != RDF.type and not p.startswith(KG.iri)):
        if of_event := statements.attribute(events, predicate):
            attributes.append(of_event)
        if of_case := statements.attribute(cases, predicate):
            attributes.append(of_case.of_traces(traces))
    labels = statements.value(RDFS.label)
    roles = {role: statements.column(events, predicate, labels) for role, predicate in _ROLES.items()}
    roles["case"] = statements.column(events, KG.case, statements.value(KG.caseId))
    return raw_events(f"the table of events from {where}", traces, roles, attributes)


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


def _natural_ranks(texts: pa.StringArray) -> Ints:
    """Shorter texts first, which puts numbers in their order."""
    table = pa.table({"length": pc.binary_length(texts), "text": texts})
    return np.argsort(arrays.numpy(pc.sort_indices(table, [("length", "ascending"), ("text", "ascending")])))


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
