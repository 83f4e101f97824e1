"""Each template means one thing: in columns, read plainly, and as SHACL in three engines."""

import functools
import random
import subprocess

import pyoxigraph as ox
import pyshacl
import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st
from rdflib import SH

import kg
from kg.analyses.business_rules.histories import Histories
from kg.analyses.business_rules.reasons import reasons
from kg.analyses.business_rules.sentences import statement
from kg.analyses.business_rules.templates import TEMPLATES, judge
from kg.ingest.options import ReadOptions
from kg.ingest.read import read_whole
from kg.log.lifting import Lifting
from kg.rdf.nodes import load
from kg.rdf.vocabulary import Home
from kg.validation.rule_shapes import shapes_of
from tests.analyses.business_rules.plain import frame_of, random_cases, random_rule, verdicts
from tests.servers import java_with_jena
from tests.support import ROOT

HOME = Home.of("log")


@functools.cache
def log(seed, count=25):
    cases = random_cases(seed, count)
    events, _ = read_whole(frame_of(cases), ReadOptions())
    lifting, store = Lifting(HOME, events), ox.Store()
    load(store, [*lifting.head, *lifting.lift(events)])
    return cases, Histories(events), store


def shapes(*rules):
    return shapes_of(
        [
            (rule, {"statement": statement(rule), "status": "written", "applies": 0, "holds": 0})
            for rule in rules
        ],
        HOME,
    )


def breaches(rule, cases):
    """As the IRIs of the shape, the case and the event."""
    return {
        (
            f"{HOME.iri}rule/{rule.id}",
            f"{HOME.iri}case/{case[0]['case']}",
            f"{HOME.iri}event/{case[0]['case']}.{at}",
        )
        for case in cases
        for at, is_kept in verdicts(rule, case).items()
        if not is_kept
    }


def results(report):
    about = SH.sourceShape, SH.focusNode, SH.value
    return {tuple(str(report.value(result, p)) for p in about) for result in report.objects(None, SH.result)}


@given(st.integers(0, 2), st.builds(random.Random, st.integers()))
def test_columns_and_sparql_agree_with_a_plain_reading(seed, draw):
    cases, histories, store = log(seed)
    for template in TEMPLATES:
        rule = random_rule(template, draw)
        plain = [verdicts(rule, case) for case in cases]
        rows, is_broken = judge(rule, histories)
        assert set(histories.case[rows]) == {number for number, found in enumerate(plain) if found}, rule
        rows = rows[is_broken]
        found = {*zip(histories.case[rows], histories.position(rows), strict=True)}
        assert found == {(n, at) for n, own in enumerate(plain) for at in own if not own[at]}, rule
        assert len(reasons(rule, histories, rows)) == len(rows)

        queries = [
            q.object.value
            for q in ox.parse(shapes(rule), ox.RdfFormat.TURTLE)
            if q.predicate.value == str(SH.select)
        ]
        answers = {(this.value, value.value) for query in queries for this, value in store.query(query)}
        assert answers == {breach[1:] for breach in breaches(rule, cases)}, rule


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """A build with a written rule of each template, every one of which some case breaks."""
    folder, cases, draw = tmp_path_factory.mktemp("written"), random_cases(7, 8), random.Random(0)
    drawn = (
        (random_rule(template, draw) for _ in range(200))
        for template in TEMPLATES
        if not template.startswith(("known", "involves"))
    )
    rules = [next(rule for rule in some if breaches(rule, cases)) for some in drawn]
    quoted = ", ".join(str(ox.Literal(statement(rule))) for rule in rules)
    (folder / "curation.ttl").write_text(f"[] <https://w3id.org/log2kg#writtenRule> {quoted} .", "utf-8")
    graph = kg.build(frame_of(cases), folder / "out", name="log", curation=folder / "curation.ttl")
    graph.check(frame_of(cases), report=folder / "report.ttl")
    return folder, set().union(*(breaches(rule, cases) for rule in rules))


def test_the_report_of_a_check_has_every_breach(written):
    folder, expected = written
    assert results(rdflib.Graph().parse(folder / "report.ttl")) == expected


def test_plain_pyshacl_finds_the_same(written):
    folder, expected = written
    events, rules = (str(folder / "out" / name) for name in ("events.ttl", "business-rules.ttl"))
    assert results(pyshacl.validate(events, shacl_graph=rules)[1]) == expected


def test_jena_finds_the_same(written, tmp_path):
    folder, expected = written
    files = ["--shapes", folder / "out" / "business-rules.ttl", "--data", folder / "out" / "events.ttl"]
    report = subprocess.check_output([*java_with_jena(tmp_path), "shacl.shacl", "validate", *files])
    assert results(rdflib.Graph().parse(data=report, format="turtle")) == expected


def test_every_query_is_a_templates():
    files = {path.stem for path in (ROOT / "shapes" / "business-rules").iterdir()}
    assert files == {template.query for template in TEMPLATES.values()} | {"known-value"}
