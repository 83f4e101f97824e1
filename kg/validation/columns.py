"""A graph as columns of term numbers, with every literal spelt exactly as it was written."""

import collections
import functools
import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyoxigraph as ox
import rdflib
from numpy.typing import NDArray

from kg import arrays
from kg.rdf.nodes import Nodes
from kg.rdf.terms import TEXT, Terms, absolute, concatenate
from kg.rdf.vocabulary import RDF, RDFS, XSD, Namespace

Ids = NDArray[np.int64]
RESOURCE = ""  # the kind of IRIs and blank nodes; any other kind is a datatype or @language

_TRIPLES_AT_ONCE = 50_000
_TYPE = ox.NamedNode(RDF.type)


class ColumnGraph:
    """Numbers the distinct terms of some tables, and looks triples up by predicate."""

    def __init__(self, tables: Iterable[Nodes]) -> None:
        blocks = []
        for nodes in filter(len, tables):
            typed = {RDF.type: absolute([nodes.type]).at(np.zeros(len(nodes)))} if nodes.type else {}
            blocks += [(nodes.subject, *column) for column in (*typed.items(), *nodes.properties.items())]

        # Columns that share their texts, as subjects and links to them do, are hashed once.
        by_kind: dict[str, dict[Any, Terms]] = collections.defaultdict(dict, {RESOURCE: {None: absolute([])}})
        for subjects, _, values in blocks:
            for terms in (subjects, values):
                by_kind[RESOURCE if isinstance(terms.kind, Namespace) else terms.kind][_key(terms)] = terms
        self.texts: dict[str, pa.Array] = {}  # each kind's distinct texts, which are numbered from `first`
        self.first: dict[str, int] = {}
        self.size = 0
        numbers: dict[Any, Ids] = {}
        for kind, columns in by_kind.items():
            encoded = arrays.encoded(arrays.whole(pa.chunked_array(map(_spelt, columns.values()), TEXT)))
            ids = arrays.numpy(encoded.indices, -1 - self.size).astype(np.int64) + self.size
            ends = np.cumsum([len(terms.texts) for terms in columns.values()])
            numbers.update(zip(columns, np.split(ids, ends[:-1]), strict=True))
            self.texts[kind], self.first[kind] = encoded.dictionary, self.size
            self.size += len(encoded.dictionary)

        def ids_of(terms: Terms) -> Ids:
            ids = numbers[_key(terms)]
            return ids if terms.rows is None else np.append(ids, -1)[terms.rows]

        self._blocks = collections.defaultdict(list)
        for subjects, predicate, values in blocks:
            self._blocks[predicate].append(np.stack([ids_of(subjects), ids_of(values)]))
        self._pairs: dict[str, Ids] = {}

    def pairs(self, predicate: str) -> Ids:
        """The subjects and the objects of the predicate's distinct triples, as two rows."""
        if predicate not in self._pairs:
            pairs = np.concatenate([np.empty((2, 0), np.int64), *self._blocks.get(predicate, ())], axis=1)
            pairs = pairs if pairs[1].min(initial=0) >= 0 else pairs[:, pairs[1] >= 0]
            if np.bincount(pairs[0]).max(initial=0) > 1:
                pairs = np.stack(np.divmod(np.unique(pairs[0] * self.size + pairs[1]), self.size))
            self._pairs[predicate] = pairs
        return self._pairs[predicate]

    @functools.cached_property
    def type_sets(self) -> Ids:
        """For each term, a number that it shares with those that have the same types."""
        nodes, types = self.pairs(RDF.type)
        return value_sets(nodes, types, self.size)

    def instances(self, of_class: str) -> Ids:
        """The nodes of this class or of a subclass of it."""
        (nodes, types), (narrower, wider) = self.pairs(RDF.type), self.pairs(RDFS.subClassOf)
        candidates = np.unique(np.append(np.flatnonzero(np.bincount(types)), wider))
        candidates = candidates[candidates < len(self.texts[RESOURCE])]  # a literal is no class
        classes = candidates[pc.equal(self.texts[RESOURCE].take(candidates), of_class).to_numpy(False)]
        while len(more := np.setdiff1d(narrower[np.isin(wider, classes)], classes)):
            classes = np.append(classes, more)
        return np.compress(np.isin(types, classes), nodes)

    def number(self, kind: str, text: str) -> int:
        """The term's number, or -1 if the graph lacks it."""
        place: int = self.texts[kind].index(text).as_py() if kind in self.texts else -1
        return place if place < 0 else self.first[kind] + place

    def term(self, number: int) -> rdflib.term.Identifier:
        kind = next(kind for kind, first in reversed(self.first.items()) if number >= first)
        return as_rdflib(kind, self.texts[kind][number - self.first[kind]].as_py())

    def triples(self, predicate: str, pairs: Ids) -> Iterator[tuple[Any, Any, Any]]:
        link = rdflib.URIRef(predicate)
        return ((self.term(subject), link, self.term(value)) for subject, value in pairs.T.tolist())

    def __iter__(self) -> Iterator[tuple[Any, Any, Any]]:
        for predicate in self._blocks:
            yield from self.triples(predicate, self.pairs(predicate))


def value_sets(nodes: Ids, values: Ids, size: int) -> Ids:
    """For each of so many terms, a number for the set of the values beside it; 0 for none."""
    sets = np.zeros(size, np.int64)
    sets[nodes] = values = numbered(values) + 1
    if len(mixed := nodes[sets[nodes] != values]):
        rows, width = np.isin(nodes, mixed), values.max() + 1
        owners, members = np.divmod(np.unique(nodes[rows] * width + values[rows]), width)
        owners, starts = np.unique(owners, return_index=True)
        seen: dict[bytes, int] = {}
        sets[owners] = [
            width + seen.setdefault(s.tobytes(), len(seen)) for s in np.split(members, starts[1:])
        ]
    return sets


def numbered(values: Ids) -> Ids:
    """Numbers from 0 that are equal where the values are."""
    if not len(values) or values.min() == values.max():
        return np.zeros(len(values), np.int64)
    numbers: Ids = pa.array(values).dictionary_encode().indices.to_numpy().astype(np.int64)
    return numbers


def as_rdflib(kind: str, text: str) -> rdflib.term.Identifier:
    if kind == RESOURCE:
        return rdflib.BNode(text[2:]) if text.startswith("_:") else rdflib.URIRef(text)
    if kind.startswith("@"):
        return rdflib.Literal(text, lang=kind[1:])
    return rdflib.Literal(text, datatype=None if kind == XSD.string else kind, normalize=False)


def tables_of(statements: Iterable[ox.Triple | ox.Quad]) -> Iterator[Nodes]:
    """Parsed statements as tables: one per predicate and kind of value, and one per class."""
    statements = iter(statements)
    for first in statements:
        groups: dict[tuple[Any, Any], tuple[list[str], list[str]]] = collections.defaultdict(lambda: ([], []))
        for statement in itertools.chain([first], itertools.islice(statements, _TRIPLES_AT_ONCE)):
            subject, predicate, value = statement.subject, statement.predicate, statement.object
            if type(value) is ox.Literal:
                subjects, values = groups[predicate, value.language or value.datatype]
                values.append(value.value)
            else:
                is_class = predicate == _TYPE and type(value) is ox.NamedNode
                subjects, values = groups[(None, value) if is_class else (predicate, None)]
                values.append(value.value if type(value) is ox.NamedNode else str(value))
            subjects.append(subject.value if type(subject) is ox.NamedNode else str(subject))
        for (predicate, kind), (subjects, values) in groups.items():
            if predicate is None:
                yield Nodes(absolute(subjects), kind.value)
            elif kind is None:
                yield Nodes(absolute(subjects), None, {predicate.value: absolute(values)})
            else:
                datatype = f"@{kind}" if isinstance(kind, str) else kind.value
                yield Nodes(
                    absolute(subjects), None, {predicate.value: Terms(datatype, pa.array(values, TEXT))}
                )


def _key(terms: Terms) -> tuple[Any, int]:
    return terms.kind, id(terms.texts)


def _spelt(terms: Terms) -> pa.Array:
    if isinstance(terms.kind, Namespace) and terms.kind.iri:
        return concatenate([terms.kind.iri, terms.texts])
    return terms.texts
