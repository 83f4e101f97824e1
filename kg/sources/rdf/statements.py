"""From RDF to the rows of text that every reader of logs hands on."""

import collections
import dataclasses
import itertools
import re
import urllib.parse
from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyoxigraph as ox

from kg import arrays
from kg.arrays import Column, Ints
from kg.errors import InputError
from kg.rdf.vocabulary import KG, RDF, RDFS, XSD
from kg.sources.lifted import Typed, raw_events
from kg.sources.raw import TRACE_PREFIX, Raw, spread
from kg.sparql.answer import Answer, as_text

_ROLES = {
    "activity": KG.activity,
    "timestamp": KG.time,
    "start_timestamp": KG.startTime,
    "originator": KG.originator,
    "lifecycle": KG.lifecycle,
}


class Statements:
    """Triples as numbers, so that they can be joined in columns. Their graphs are ignored."""

    def __init__(self, quads: Iterable[ox.Quad]) -> None:
        self._numbers: dict[Any, int] = collections.defaultdict(itertools.count().__next__)
        numbered = map(self._numbers.__getitem__, itertools.chain.from_iterable(quads))
        self._subjects, predicates, self._objects, _ = np.fromiter(numbered, np.int32).reshape(-1, 4).T
        self.terms = list(self._numbers)
        self.texts = pa.array(map(_text, self.terms), pa.string())
        self._rows = {
            self.terms[number].value: np.flatnonzero(predicates == number) for number in np.unique(predicates)
        }

    @property
    def predicates(self) -> list[str]:
        return sorted(self._rows)

    def pairs(self, predicate: str) -> tuple[Ints, Ints]:
        """The subjects and objects of a property, each pair once, in the order that they came in."""
        rows = self._rows.get(predicate, np.zeros(0, np.int64))
        _, firsts = np.unique(
            self._subjects[rows].astype(np.int64) << 32 | self._objects[rows], return_index=True
        )
        rows = rows[np.sort(firsts)]
        return self._subjects[rows], self._objects[rows]

    def value(self, predicate: str) -> Ints:
        """For each term, its value of the property; itself where it has none."""
        subjects, objects = self.pairs(predicate)
        values = np.arange(len(self.terms))
        values[subjects] = objects
        return values

    def name(self, iri: str, predicate: str) -> str:
        return _text(self.terms[self.value(predicate)[self._numbers[ox.NamedNode(iri)]]])

    def events(self, where: str) -> Ints:
        subjects, classes = self.pairs(RDF.type)
        typed = subjects[classes == self._numbers.get(ox.NamedNode(KG.Event))]
        if not len(events := np.union1d(typed, self.pairs(KG.case)[0])):
            raise InputError(
                f"{where} has no events in log2kg's vocabulary. For another vocabulary, pass --select with "
                "a query that gives ?case ?activity ?timestamp ?originator."
            )
        return events


def of_events(statements: Statements, events: Ints, where: str) -> Raw:
    """A row for each of these events, in log2kg's vocabulary."""
    title = f"the table of events from {where}"
    case, rank = statements.value(KG.case), _natural_ranks(statements.texts)
    # Of two traces with one id, the later has the longer IRI.
    events = events[
        np.lexsort((rank[events], rank[statements.value(KG.position)[events]], rank[case[events]]))
    ]
    cases, traces = np.unique(rank[case[events]], return_inverse=True)
    of_event = _Subjects.of(title, statements, events)
    of_case = _Subjects.of(title, statements, np.argsort(rank)[cases])

    attributes = []
    for predicate in statements.predicates:
        if predicate != RDF.type and not predicate.startswith(KG.iri):
            name = statements.name(predicate, KG.columnName)
            if (column := of_event.column(predicate)) is not None:
                attributes.append(Typed(name, column, of_event.datatype(predicate)))
            if (column := of_case.column(predicate)) is not None:
                attributes.append(
                    Typed(TRACE_PREFIX + name, column.take(traces), of_case.datatype(predicate))
                )
    labels = statements.value(RDFS.label)
    roles = {role: of_event.column(predicate, labels) for role, predicate in _ROLES.items()}
    return raw_events(title, of_event.column(KG.case, statements.value(KG.caseId)), traces, roles, attributes)


def of_answer(answer: Answer, title: str, *, is_ordered: bool) -> Raw:
    """A SELECT's rows. Unless it has put them in order they are sorted, so that every run reads the same."""
    terms = dict(zip(answer.variables, zip(*answer.rows, strict=True), strict=True))
    table = pa.table({name: pa.array(_cells(column), pa.string()) for name, column in terms.items()})
    if not is_ordered:
        table = table.sort_by([(name, "ascending") for name in table.column_names])
    columns = {name: arrays.whole(table[name]) for name in table.column_names}
    datatypes = {name: kind for name, column in terms.items() if (kind := _datatype(filter(None, column)))}
    return Raw(
        file=title,
        columns=columns,
        lines=np.arange(1, len(table) + 1),
        datatypes=datatypes,
        is_ordered=is_ordered,
    )


@dataclasses.dataclass(frozen=True)
class _Subjects:
    """Some subjects, as the rows of a table."""

    title: str
    statements: Statements
    row_of: Ints  # by term; -1 for the others
    length: int

    @classmethod
    def of(cls, title: str, statements: Statements, subjects: Ints) -> Self:
        row_of = np.full(len(statements.terms), -1)
        row_of[subjects] = np.arange(len(subjects))
        return cls(title, statements, row_of, len(subjects))

    def column(self, predicate: str, names: Ints | None = None) -> Column | None:
        """The values of a property, or their `names`. None if no row has one."""
        rows, objects = self._cells(predicate)
        values = self.statements.texts.take(objects if names is None else names[objects])
        keys = np.zeros(len(rows), np.int32)
        return spread(self.title, [predicate], keys, rows, values, self.length).get(predicate)

    def datatype(self, predicate: str) -> str | None:
        return _datatype(self.statements.terms[number] for number in np.unique(self._cells(predicate)[1]))

    def _cells(self, predicate: str) -> tuple[Ints, Ints]:
        subjects, objects = self.statements.pairs(predicate)
        rows = self.row_of[subjects]
        return rows[rows >= 0], objects[rows >= 0]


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
