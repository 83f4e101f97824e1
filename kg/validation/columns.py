"""A graph as columns of term numbers, with every literal spelt exactly as it was written."""

import collections
import functools
import itertools
import operator
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyoxigraph as ox
import rdflib
from numpy.typing import NDArray

from kg.rdf.nodes import Nodes
from kg.rdf.terms import ANYWHERE, TEXT, Terms, concatenate, whole
from kg.rdf.vocabulary import RDF, RDFS, XSD, Namespace

Ids = NDArray[np.int64]
RESOURCE = ""  # the kind of IRIs and blank nodes; any other kind is a datatype or @language

_TRIPLES_AT_ONCE = 200_000


class ColumnGraph:
    """Numbers the distinct terms of some tables, and looks triples up by predicate."""

    def __init__(self, tables: Iterable[Nodes]) -> None:
        blocks = []
        for nodes in filter(len, tables):
            typed = {RDF.type: whole([nodes.type]).at(np.zeros(len(nodes)))} if nodes.type else {}
            blocks += [
                (nodes.subject, p, values) for p, values in (*typed.items(), *nodes.properties.items())
            ]

        # Columns that share their texts, as subjects and links to them do, are hashed once.
        by_kind: dict[str, dict[Any, Terms]] = collections.defaultdict(dict, {RESOURCE: {None: whole([])}})
        for subjects, _, values in blocks:
            for terms in (subjects, values):
                by_kind[RESOURCE if isinstance(terms.kind, Namespace) else terms.kind][_key(terms)] = terms
        self.texts: dict[str, pa.Array] = {}  # each kind's distinct texts, which are numbered from `first`
        self.first: dict[str, int] = {}
        self.size = 0
        numbers: dict[Any, Ids] = {}
        for kind, columns in by_kind.items():
            encoded = (
                pa.chunked_array(map(_spelt, columns.values()), TEXT).combine_chunks().dictionary_encode()
            )
            ids = encoded.indices.fill_null(-1 - self.size).to_numpy().astype(np.int64) + self.size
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

    def term(self, number: int) -> rdflib.term.Identifier:
        kind = next(kind for kind, first in reversed(self.first.items()) if number >= first)
        return as_rdflib(kind, self.texts[kind][number - self.first[kind]].as_py())

    def triples(self, predicate: str, pairs: Ids) -> Iterator[tuple[Any, Any, Any]]:
        link = rdflib.URIRef(predicate)
        return ((self.term(subject), link, self.term(value)) for subject, value in pairs.T.tolist())

    def to_rdflib(self, predicates: Collection[str] | None = None) -> rdflib.Graph:
        graph = rdflib.Graph(bind_namespaces="none")
        for predicate in list(self._blocks) if predicates is None else predicates:
            graph += self.triples(predicate, self.pairs(predicate))
        return graph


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
        return rdflib.Literal(text, lang=kind[1:].partition("--")[0])
    return rdflib.Literal(text, datatype=None if kind == XSD.string else kind, normalize=False)


def tables_of(statements: Iterable[ox.Triple | ox.Quad]) -> Iterator[Nodes]:
    """Parsed statements as tables: one per predicate and kind of value, and one per class."""
    statements = iter(statements)
    while batch := list(itertools.islice(statements, _TRIPLES_AT_ONCE)):
        # Splitting N-Triples in columns is several times faster than visiting each term.
        triples: Any = batch if isinstance(batch[0], ox.Triple) else map(operator.attrgetter("triple"), batch)
        text = (ox.serialize(triples, format=ox.RdfFormat.N_TRIPLES) or b"").decode()
        lines = pc.split_pattern(pa.array([text], TEXT), " .\n").flatten()[:-1]
        parts = pc.split_pattern(lines, " ", max_splits=2)
        subjects, predicates, values = (pc.list_element(parts, index) for index in range(3))
        yield from _tables(_resources(subjects), predicates, values, batch)


def _tables(subjects: Terms, predicates: pa.Array, values: pa.Array, batch: Sequence[Any]) -> Iterator[Nodes]:
    is_literal = pc.starts_with(values, '"')
    halves = pc.split_pattern(concatenate(['"', values]), '"', max_splits=1, reverse=True)
    quoted, after = pc.list_element(halves, 0), pc.list_element(halves, 1)
    is_type = pc.and_not(pc.equal(predicates, f"<{RDF.type}>"), pc.starts_with(values, "_"))
    kinds = pc.if_else(is_literal, after, pc.if_else(is_type, values, pa.scalar("-", TEXT)))
    groups = concatenate([predicates, kinds], separator=" ").dictionary_encode()
    codes = groups.indices.to_numpy()
    members = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    for group, rows in zip(groups.dictionary.to_pylist(), members, strict=True):
        predicate, _, kind = group[1:].partition("> ")
        if kind.startswith("<"):
            yield Nodes(subjects.at(rows), kind[1:-1])
        elif kind == "-":
            yield Nodes(subjects.at(rows), None, {predicate: _resources(values.take(rows))})
        else:
            texts = pc.binary_replace_slice(quoted.take(rows), 0, 2, "")
            if (spelt_out := pc.match_substring(texts, "\\").to_numpy(False)).any():
                plain = pa.array([batch[row].object.value for row in rows[spelt_out]], TEXT)
                texts = pc.replace_with_mask(texts, spelt_out, plain)
            datatype = kind.removeprefix("^^<").removesuffix(">") or XSD.string
            yield Nodes(subjects.at(rows), None, {predicate: Terms(datatype, texts)})


def _resources(spelt: pa.Array) -> Terms:
    encoded = spelt.dictionary_encode()
    return Terms(ANYWHERE, pc.ascii_trim(encoded.dictionary, "<>")).at(encoded.indices)


def _key(terms: Terms) -> tuple[Any, int]:
    return terms.kind, id(terms.texts)


def _spelt(terms: Terms) -> pa.Array:
    if isinstance(terms.kind, Namespace) and terms.kind.iri:
        return concatenate([terms.kind.iri, terms.texts])
    return terms.texts
