"""`Shapes.check`: every focus node judged as pySHACL does, by the quickest exact route for each shape."""

import collections
import contextlib
import functools
import logging
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyoxigraph as ox
import rdflib
from pyshacl import Shape, ShapesGraph
from pyshacl.graph_abstraction import DataGraph
from rdflib import OWL, SH

from kg.errors import InputError
from kg.rdf import nodes
from kg.rdf.nodes import Nodes
from kg.rdf.parsing import quads
from kg.rdf.vocabulary import RDF, RDFS, XSD
from kg.resources import SHAPES
from kg.sparql.matching import terms_matched
from kg.validation.columns import RESOURCE, ColumnGraph, Ids, as_rdflib
from kg.validation.findings import Finding
from kg.validation.traces import IN_COLUMNS, Census
from kg.validation.verdicts import OfflineGraph, of_solutions, verdicts
from kg.validation.witnesses import LocalShape, parameters_of

# rdflib logs a traceback for each ill-formed literal; here those are findings.
logging.getLogger("rdflib.term").addHandler(logging.NullHandler())

# Only the literal true turns these on, and rdflib would take "1"^^xsd:boolean for it.
_SWITCHES = (SH.closed, SH.deactivated, SH.qualifiedValueShapesDisjoint, SH.uniqueLang)


class Shapes:
    """The shapes of some files.

    A local shape is judged on one witness per group of like nodes. A packaged SPARQL constraint is
    answered in columns if it is about whole cases, or else on an Oxigraph store. Any other shape runs on
    an rdflib graph, as in plain pySHACL.
    """

    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths = paths
        self._graph = _graph(paths)
        self._is_packaged = all(path.parent == SHAPES for path in paths)
        with self._blaming_the_shapes():
            shapes = [shape for shape in ShapesGraph(self._graph).shapes if any(map(list, shape.target()))]
            local = {shape.node: LocalShape.of(shape) for shape in shapes}
        self._local = list(filter(None, local.values()))
        self._traces = [shape for shape in shapes if self._is_packaged and shape.node in IN_COLUMNS]
        others = [shape for shape in shapes if not local[shape.node] and shape not in self._traces]
        only_sparql = (shape for shape in others if parameters_of(self._graph, shape.node) == {SH.sparql})
        self._joins = list(only_sparql) if self._is_packaged else []
        self._plain = [shape for shape in others if shape not in self._joins]
        if not shapes:
            raise InputError(
                f"{', '.join(map(str, paths))} has no shape with a target, so it would check nothing."
            )

        matched = [terms_matched(query) for shape in self._joins for query in _queries(shape)]
        targets = {str(target) for shape in self._joins for target in shape.target_classes()}
        self._joined = None if None in matched else targets.union(*filter(None, matched))
        self._named = {str(term) for term in self._graph.objects()} | {RDF.type, RDFS.subClassOf}
        for shape in self._traces:
            self._named.update(*(terms_matched(query) or () for query in _queries(shape)))
        # A closed shape, or a user's query, can look at a predicate without naming it as a term.
        unnamed = (SH.closed, SH.sparql, SH.validator, SH.nodeValidator, SH.propertyValidator)
        self._sees_all = bool(self._plain) and any(
            (None, parameter, None) in self._graph for parameter in unnamed
        )

    @staticmethod
    @functools.cache
    def packaged(*names: str) -> "Shapes":
        """The shapes for "events", "model", "ontology" or "curation". "model" takes in every analysis's."""
        files = {name: [SHAPES / f"{name}.ttl"] for name in ("events", "ontology", "curation")}
        files["model"] = sorted(path for path in SHAPES.glob("*.ttl") if path.stem not in files)
        return Shapes([path for name in names for path in files[name]])

    def check(self, tables: Iterable[Nodes], *, elsewhere: Census | None = None) -> set[Finding]:
        """What is wrong with the graph that these tables make up.

        If it has a log's model, and the log's events were checked apart, `elsewhere` counts those.
        """
        tables = list(tables)
        graph = ColumnGraph(
            table if self._sees_all else table.only(self._named | {table.type or ""}) for table in tables
        )
        findings: set[Finding] = set()
        with self._blaming_the_shapes():
            for local in self._local:
                findings.update(_by_witness(local, graph))
            for shape in self._traces:
                solutions = IN_COLUMNS[shape.node](graph, elsewhere or Census())
                findings.update(of_solutions(shape, solutions))
            if self._joins:
                store = ox.Store()
                nodes.load(store, (t if self._joined is None else t.only(self._joined) for t in tables))
                findings.update(_directly(self._joins, DataGraph.from_oxigraph_store(store)))
            if self._plain:
                data = OfflineGraph(bind_namespaces="none")
                data += graph
                findings.update(_directly(self._plain, DataGraph.from_rdflib(data)))
        return findings

    @contextlib.contextmanager
    def _blaming_the_shapes(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # for a faulty query or pattern, pySHACL lets any error of rdflib through
            if self._is_packaged:
                raise
            files = ", ".join(map(str, self._paths))
            raise InputError(f"The shapes in {files} cannot be used: {error}") from error


def _queries(shape: Shape) -> Iterator[str]:
    return map(str, shape.objects(SH.sparql / SH.select))


def _directly(shapes: Iterable[Shape], data: DataGraph) -> Iterator[Finding]:
    for shape in shapes:
        yield from verdicts(shape, data)


def _by_witness(local: LocalShape, graph: ColumnGraph) -> Iterator[Finding]:
    if not len(focus := local.focus(graph)):
        return
    witness_of = local.groups(graph, focus)
    witnesses = np.flatnonzero(np.bincount(witness_of))
    numbers = {graph.term(witness): witness for witness in witnesses.tolist()}
    evidence = DataGraph.from_rdflib(local.evidence(graph, witnesses))
    if not (findings := list(verdicts(local.shape, evidence, list(numbers)))):
        return
    members = _grouped(witness_of, focus)
    for look in local.looks:
        if not (own := [finding for finding in findings if finding.shape == look.shape]):
            continue
        owners, values = look.pairs(graph, focus)
        kinds, rows_of = look.kinds(graph, values), _grouped(owners, np.arange(len(owners)))
        for finding in own:
            witness = numbers[finding.focus]
            if finding.value is None:
                yield from (finding.about(graph.term(node)) for node in members[witness])
                continue
            # Each member has values of the kind that the witness failed on.
            kind = next(kinds[row] for row in rows_of[witness] if graph.term(values[row]) == finding.value)
            for row in (row for node in members[witness] for row in rows_of[node] if kinds[row] == kind):
                yield finding.about(graph.term(owners[row]), graph.term(values[row]))


def _grouped(keys: Ids, values: Ids) -> dict[int, list[int]]:
    groups = collections.defaultdict(list)
    for key, value in zip(keys.tolist(), values.tolist(), strict=True):
        groups[key].append(value)
    return groups


def _graph(paths: Sequence[Path]) -> rdflib.Graph:
    """Oxigraph parses strictly and quickly. Blank nodes are numbered, so that a report's bytes are stable."""
    blanks: dict[Any, str] = {}

    def term(parsed: Any) -> Any:
        if isinstance(parsed, ox.Literal):
            return as_rdflib(
                f"@{parsed.language}" if parsed.language else parsed.datatype.value, parsed.value
            )
        if isinstance(parsed, ox.BlankNode):
            return rdflib.BNode(blanks.setdefault(parsed, f"{prefix}{len(blanks)}"))
        return as_rdflib(RESOURCE, parsed.value)

    prefix = f"s{zlib.crc32(' '.join(path.name for path in paths).encode()):08x}n"
    graph = rdflib.Graph(bind_namespaces="core")
    for path in paths:
        graph += ((term(quad.subject), term(quad.predicate), term(quad.object)) for quad in quads(path))
    for switch in _SWITCHES:
        graph.remove((None, switch, as_rdflib(XSD.boolean, "1")))
    # sh:prefixes reaches declarations through owl:imports too, which pySHACL does not follow.
    for owner in set(graph.objects(None, SH.prefixes)):
        imported = [of for of in graph.transitive_objects(owner, OWL.imports) if of != owner]
        graph += [(owner, SH.declare, one) for of in imported for one in graph.objects(of, SH.declare)]
    return graph
