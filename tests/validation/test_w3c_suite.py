"""The W3C's SHACL test suite, through `kg.validate` and the report that it writes."""

import collections
import re

import pytest
import rdflib
from rdflib import RDF, SH

import kg
from tests.public import FOLDER, public

MF = rdflib.Namespace("http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#")
SHT = rdflib.Namespace("http://www.w3.org/ns/shacl-test#")
SUITE = FOLDER / "shacl-suite"
TESTS = sorted(
    path.relative_to(SUITE).as_posix()
    for path in SUITE.rglob("*.ttl")
    if "sht:Validate" in path.read_text("utf-8")
)
# It uses $shapesGraph, which the specification leaves optional and pySHACL lacks.
REFUSED = "sparql/pre-binding/shapesGraph-001.ttl"
COMPARED = (
    *(SH.focusNode, SH.resultPath, SH.value, SH.resultSeverity),
    *(SH.sourceShape, SH.sourceConstraint, SH.sourceConstraintComponent),
)


def structure(graph, node):
    """A path as a value that does not depend on the names of its blank nodes."""
    if not isinstance(node, rdflib.BNode):
        return node
    return frozenset(
        (predicate, structure(graph, value)) for predicate, value in graph.predicate_objects(node)
    )


def outline(graph, report, compared):
    """The verdict, and how often each result occurs."""

    def part(predicate, value):
        if predicate == SH.resultPath:
            return structure(graph, value)
        return "blank" if isinstance(value, rdflib.BNode) else value

    results = collections.Counter(
        frozenset((p, part(p, value)) for p in compared for value in graph.objects(result, p))
        for result in graph.objects(report, SH.result)
    )
    return graph.value(report, SH.conforms).toPython(), results


def test_the_suite_is_whole():
    public("shacl-suite")
    assert collections.Counter(name.split("/")[0] for name in TESTS) == {"core": 98, "sparql": 23}


@pytest.mark.parametrize("name", TESTS)
def test_the_report_is_the_one_expected(name, monkeypatch, tmp_path, listener):
    monkeypatch.setattr(rdflib, "NORMALIZE_LITERALS", False)
    test = rdflib.Graph().parse(path := SUITE / name)
    [(action, expected)] = [(a, test.value(t, MF.result)) for t, a in test.subject_objects(MF.action)]
    data, shapes = (
        path.with_name(test.value(action, graph).rpartition("/")[2])
        for graph in (SHT.dataGraph, SHT.shapesGraph)
    )
    if expected == SHT.Failure or name == REFUSED:
        # One test has a SERVICE, which must not be asked.
        text = re.sub(r"(?<=SERVICE <)[^>]*", listener, shapes.read_text("utf-8"))
        (shapes := tmp_path / "shapes.ttl").write_text(text, "utf-8")
        with pytest.raises(kg.InputError, match=r"must not|pre-bound|shapesGraph|SERVICE"):
            kg.validate(data, shapes=shapes)
        return
    ours = rdflib.Graph().parse(data=kg.validate(data, shapes=shapes).turtle(), format="turtle")
    compared = [*COMPARED, *[SH.resultMessage] * ((None, SH.resultMessage, None) in test)]
    assert outline(ours, ours.value(None, RDF.type, SH.ValidationReport), compared) == outline(
        test, expected, compared
    )
