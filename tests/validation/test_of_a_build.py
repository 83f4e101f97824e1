"""A build validates tables, not its files. These tests show that the two are the same."""

import dataclasses

import numpy as np
import pandas as pd
import pyoxigraph as ox
import pytest
from distributed import Client

import kg
from kg.jobs.build import build
from kg.jobs.options import BuildOptions
from kg.log.lifting import Lifting
from kg.log.pseudonyms import KEY_VARIABLE
from kg.rdf.nodes import Nodes
from kg.rdf.parsing import from_rdflib
from kg.rdf.vocabulary import KG
from kg.validation.columns import ColumnGraph
from kg.validation.shapes import Shapes
from tests.support import DATA, frame, triples

# Text that Turtle has to escape or abbreviate, in every place where a log has text.
AWKWARD = ['say "a"\\', "-1.", "tab\there", "é → ü", "<a b>", "007", "two\nlines", "100%"]
LOG = pd.DataFrame(
    {
        "case": AWKWARD * 3,
        "activity": sorted(AWKWARD * 3),
        "originator": [*AWKWARD[:5], None] * 4,
        "timestamp": pd.date_range("2024-02-28", periods=24, freq="90001ms", tz="Europe/Paris"),
        "lifecycle": ["start", "complete", "complete"] * 8,
        "remark": AWKWARD[::-1] * 3,
        "amount": [1.5, None, -2.0] * 8,
    }
)


@pytest.fixture(params=["in one process", "in parts"])
def built(request, tmp_path):
    """Builds a log. The workers are threads, so that they see what a test has patched."""

    def built(log, client=None, **options):
        return build(log, tmp_path / "out", BuildOptions(**options), client=client)

    if request.param == "in one process":
        yield built
    else:
        loopback = {"protocol": "tcp", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
        with Client(processes=False, set_as_default=False, **loopback) as client:
            yield lambda log, **options: built(log, client, partitions=3, **options)


def canonical(statements):
    dataset = ox.Dataset(ox.Quad(*triple) for triple in statements)
    dataset.canonicalize(ox.CanonicalizationAlgorithm.UNSTABLE)
    return set(dataset)


@pytest.mark.parametrize(
    ("log", "options"),
    [(LOG, {}), (LOG, {"pseudonymize": True}), (DATA / "cases" / "lifecycle.xes", {})],
    ids=["awkward", "pseudonyms", "xes"],
)
def test_the_triples_that_a_build_validates_are_those_that_it_writes(built, monkeypatch, log, options):
    check, validated = Shapes.check, set()

    def recording(shapes, tables, **keywords):
        validated.update([ox.Triple(*map(from_rdflib, triple)) for triple in ColumnGraph(tables)])
        return check(shapes, tables, **keywords)

    monkeypatch.setattr(Shapes, "check", recording)
    monkeypatch.setenv(KEY_VARIABLE, "a key for this test")
    folder = built(log, **options)
    written = triples(*folder.graph_files)
    # No shape concerns the declarations of the attributes.
    declared = {triple.subject for triple in written if triple.predicate.value == KG.columnName}
    validated, written = ({t for t in of if t.subject not in declared} for of in (validated, written))
    assert canonical(validated) == canonical(written)
    assert folder.manifest.conforms


def test_a_build_that_breaks_a_trace_reports_what_validating_its_files_does(built, monkeypatch):
    lift = Lifting.lift

    def with_a_loop(self, log):
        cases, events = lift(self, log)
        following = events.properties[KG.next].indices()
        is_broken = np.asarray(log.case_ids)[log.case] == "c7"
        looping = events.subject.at(np.where(is_broken & (following < 0), np.arange(len(log)), following))
        return [cases, dataclasses.replace(events, properties={**events.properties, KG.next: looping})]

    monkeypatch.setattr(Lifting, "lift", with_a_loop)
    folder = built(frame(*["ABC"] * 12))
    assert_reported(folder, "event/c7.3")


def test_a_case_that_a_build_loses_is_missed(built, monkeypatch):
    lift = Lifting.lift

    def without_a_case(self, log):
        cases, events = lift(self, log)
        is_kept = np.asarray(log.case_ids) != "c7"
        return [some(cases, np.flatnonzero(is_kept)), some(events, np.flatnonzero(is_kept[log.case]))]

    def some(nodes, rows):
        return Nodes(
            nodes.subject.at(rows), nodes.type, {p: of.at(rows) for p, of in nodes.properties.items()}
        )

    monkeypatch.setattr(Lifting, "lift", without_a_case)
    folder = built(frame(*["ABC"] * 12))
    assert_reported(folder, "case count is 12, but the graph holds 11")


def assert_reported(folder, words):
    validation = kg.validate(folder.path)
    assert words in str(validation) and not folder.manifest.conforms
    report = (quad.triple for quad in ox.parse(validation.turtle(), ox.RdfFormat.TURTLE))
    assert canonical(triples(folder.path / "validation.ttl")) == canonical(report)
    assert str(kg.validate(*folder.graph_files)) == str(validation)
