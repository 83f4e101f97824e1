"""The one mechanism that makes triples: a column of subjects, a class, and a column per property."""

import abc
import dataclasses
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc
import pyoxigraph as ox

from kg import arrays
from kg.rdf.terms import ANYWHERE, Terms, concatenate, escaped
from kg.rdf.vocabulary import PREFIXES, RDF, XSD, Namespace

_ROWS_AT_ONCE = 1 << 13  # their text stays in the processor's cache

_Pieces = list[str | pa.Array]


@dataclasses.dataclass(frozen=True, eq=False)
class Nodes:
    """A table of triples. Each row has a subject, which is of the class and has the row's values.

    >>> from kg.rdf.terms import iris, literals
    >>> from kg.rdf.vocabulary import KG
    >>> cases = Nodes(iris(Namespace("x", "urn:x:"), ["a", "b"]), KG.Case, {KG.length: literals([2, None])})
    >>> print(b"".join(Turtle([cases]).write(cases)).decode().strip())
    x:a a kg:Case ; kg:length 2 .
    x:b a kg:Case .
    """

    subject: Terms
    type: str | None
    properties: Mapping[str, Terms] = dataclasses.field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.subject)

    def __getitem__(self, rows: slice) -> "Nodes":
        return Nodes(self.subject[rows], self.type, {p: terms[rows] for p, terms in self.properties.items()})

    @property
    def terms(self) -> set[str]:
        """The class and the properties: a query that names none of them cannot match these triples."""
        return {*self.properties, *filter(None, [self.type])}

    @property
    def triples(self) -> int:
        values = sum(terms.count for terms in self.properties.values())
        return values + len(self) * (self.type is not None)

    def only(self, terms: Collection[str]) -> Self:
        kept = {predicate: column for predicate, column in self.properties.items() if predicate in terms}
        return dataclasses.replace(self, type=self.type if self.type in terms else None, properties=kept)


@dataclasses.dataclass(frozen=True)
class Passage:
    """Some tables as text, and what it holds."""

    text: Iterable[pa.Buffer]
    terms: set[str]
    triples: int


class Syntax(abc.ABC):
    """Spells tables as text with Arrow's string kernels."""

    header = b""

    def write(self, *tables: Nodes) -> Iterator[pa.Buffer]:
        for nodes in tables:
            for first in range(0, len(nodes) if nodes.terms else 0, _ROWS_AT_ONCE):
                pieces = _merged(self._rows(nodes[first : first + _ROWS_AT_ONCE]))
                yield arrays.content(concatenate(pieces, nulls="replace"))

    def passage(self, *tables: Nodes) -> Passage:
        terms = set().union(*(nodes.terms for nodes in tables))
        return Passage(list(self.write(*tables)), terms, sum(nodes.triples for nodes in tables))

    @abc.abstractmethod
    def _rows(self, nodes: Nodes) -> _Pieces:
        """The constants and columns that, joined, give each row's text."""

    def _iri(self, iri: str) -> str:
        return f"<{iri}>"

    def _around(self, kind: Namespace | str) -> tuple[str, str]:
        if isinstance(kind, Namespace):
            return f"<{kind.iri}", ">"
        if kind == XSD.string:
            return '"', '"'
        return '"', '"' + (kind if kind.startswith("@") else "^^" + self._iri(kind))

    def _term(self, terms: Terms) -> _Pieces:
        if isinstance(terms.kind, Namespace):
            texts = terms.spread()
        elif len(terms.texts) < len(terms):
            texts = terms.spread(escaped(terms.texts))
        else:
            texts = escaped(terms.spread())
        before, after = self._around(terms.kind)
        if terms.kind == ANYWHERE:  # parsed data has blank nodes, which take no brackets
            return [pc.if_else(pc.starts_with(texts, "_:"), texts, concatenate([before, texts, after]))]
        return [before, texts, after]

    def _statements(self, nodes: Nodes, before: _Pieces, after: str) -> _Pieces:
        """Each property and its value between `before` and `after`, or nothing where a row has none."""
        pieces: _Pieces = []
        for predicate, terms in nodes.properties.items():
            statement = [*before, self._iri(predicate), " ", *self._term(terms), after]
            complete = not any(piece.null_count for piece in statement if not isinstance(piece, str))
            pieces += statement if complete else [concatenate(_merged(statement))]
        return pieces


class Lines(Syntax):
    """N-Triples, or N-Quads in the given graph."""

    def __init__(self, graph: str | None = None) -> None:
        self._end = f" <{graph}> .\n" if graph else " .\n"

    def _rows(self, nodes: Nodes) -> _Pieces:
        subject = [*self._term(nodes.subject), " "]
        typed = [*subject, f"<{RDF.type}> <{nodes.type}>{self._end}"] if nodes.type else []
        return typed + self._statements(nodes, subject, self._end)


class Turtle(Syntax):
    """Turtle with a line per row, and a prefix for each namespace of the given tables."""

    def __init__(self, tables: Iterable[Nodes], *more: Namespace) -> None:
        kinds = [terms.kind for nodes in tables for terms in (nodes.subject, *nodes.properties.values())]
        own = {kind.prefix: kind.iri for kind in (*kinds, *more) if isinstance(kind, Namespace) and kind.iri}
        self._prefixes = {prefix: PREFIXES[prefix] for prefix in ("kg", "owl", "rdfs", "xsd")} | own
        self.header = "".join(f"@prefix {p}: <{iri}> .\n" for p, iri in self._prefixes.items()).encode()

    def _iri(self, iri: str) -> str:
        for prefix, namespace in self._prefixes.items():
            if iri.startswith(namespace) and (local := iri.removeprefix(namespace)).isidentifier():
                return f"{prefix}:{local}"
        return super()._iri(iri)

    def _around(self, kind: Namespace | str) -> tuple[str, str]:
        if isinstance(kind, Namespace) and kind.prefix in self._prefixes:
            return f"{kind.prefix}:", ""
        return ("", "") if kind == XSD.integer else super()._around(kind)

    def _rows(self, nodes: Nodes) -> _Pieces:
        subject = self._term(nodes.subject)
        if nodes.type is None:
            return self._statements(nodes, [*subject, " "], " .\n")
        return [*subject, f" a {self._iri(nodes.type)}", *self._statements(nodes, [" ; "], ""), " .\n"]


def load(store: ox.Store, tables: Iterable[Nodes]) -> None:
    """Add the tables' triples to a store."""
    store.load(b"".join(Lines().write(*tables)), ox.RdfFormat.N_TRIPLES, lenient=True)


def _merged(pieces: _Pieces) -> _Pieces:
    """The same text in fewer pieces: the join's cost is per piece."""
    merged: _Pieces = []
    for piece in pieces:
        if isinstance(piece, str) and merged and isinstance(merged[-1], str):
            merged[-1] += piece
        elif not isinstance(piece, str) or piece:
            merged.append(piece)
    return merged
