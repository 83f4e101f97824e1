import collections
import gzip
import itertools

import pandas as pd
import pyoxigraph as ox
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kg
from kg.rdf.vocabulary import PREFIXES, XSD
from tests.ingest.plain import everything, load
from tests.support import DATA, frame, store_of, triples

CASES = DATA / "cases"
LABELS = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), min_size=1, max_size=8)
LABELS = LABELS.filter(lambda label: label == label.strip())


def select(path, query):
    result = store_of(path).query(query, prefixes=PREFIXES)
    return sorted(tuple(term and term.value for term in row) for row in result)


@pytest.fixture
def lifted(tmp_path):
    def lift(log, **options):
        kg.lift(log, tmp_path / "events.ttl", **options)
        return tmp_path / "events.ttl"

    return lift


@settings(max_examples=25)
@given(traces=st.lists(st.lists(LABELS, min_size=1, max_size=5), min_size=1, max_size=5), rng=st.randoms())
def test_any_labels_in_any_row_order_give_the_plain_directly_follows_counts(tmp_path_factory, traces, rng):
    log = frame(*traces)
    log["timestamp"] = pd.date_range("2024-01-01", periods=len(log), freq="min")
    path = tmp_path_factory.mktemp("lift") / "events.nt"
    kg.lift(log.iloc[rng.sample(range(len(log)), len(log))], path)
    found = select(path, "SELECT ?a ?b { ?e kg:activity/rdfs:label ?a ; kg:next/kg:activity/rdfs:label ?b }")
    assert collections.Counter(found) == collections.Counter(p for t in traces for p in itertools.pairwise(t))
    assert {label for (label,) in select(path, "SELECT ?a { ?x rdfs:label ?a }")} == set(log["activity"])


@pytest.mark.parametrize("name", ["e.nt", "e.nq", "e.ttl.gz", "e.NT.GZ"])
def test_every_format_holds_the_same_triples(tmp_path, lifted, name):
    kg.lift(CASES / "awkward-labels.csv", tmp_path / name)
    text = (tmp_path / name).read_bytes()
    text = gzip.decompress(text) if name.lower().endswith(".gz") else text
    quads = list(ox.parse(text, ox.RdfFormat.from_extension(name.split(".")[1].lower())))
    assert {quad.triple for quad in quads} == triples(lifted(CASES / "awkward-labels.csv"))
    named = "<https://w3id.org/log2kg/log/awkward-labels/graph/events>"
    assert {str(quad.graph_name) for quad in quads} == {named if name == "e.nq" else "DEFAULT"}


def test_lift_writes_what_a_build_keeps_as_its_events(tmp_path, lifted):
    kg.build(CASES / "lifecycle.xes", tmp_path / "out")
    assert lifted(CASES / "lifecycle.xes").read_bytes() == (tmp_path / "out" / "events.ttl").read_bytes()


def test_start_events_are_lifted_and_marked_but_not_linked(lifted):
    query = (
        "SELECT ?at ?out ?next { ?e kg:position ?at OPTIONAL { ?e kg:leftOut ?out "
        "} OPTIONAL { ?e kg:next/kg:position ?next } }"
    )
    assert select(lifted(CASES / "lifecycle.xes"), query) == [
        ("1", "true", None),
        ("2", None, "4"),
        ("3", "true", None),
        ("4", None, "5"),
        ("5", None, None),
    ]


def test_two_traces_with_one_name_are_two_cases(lifted):
    found = select(lifted(CASES / "same-trace-name.xes"), "SELECT ?case ?id { ?case kg:caseId ?id }")
    assert [(case.rpartition("/")[2], name) for case, name in found] == [("c1", "c1"), ("c1.2", "c1")]


def test_decimals_keep_every_digit(lifted):
    amounts = {
        t.object for t in triples(lifted(CASES / "decimals.csv")) if t.predicate.value.endswith("/amount")
    }
    assert amounts == {
        ox.Literal(v, datatype=ox.NamedNode(XSD.decimal)) for v in ("1234567.891", "0.0000001234567891")
    }


def test_columns_with_like_names_get_their_own_properties(lifted):
    columns = {"Unit price": ["a", "b"], "Unit_price": ["c", "d"], "単価": ["e", "f"], "数量": ["g", "h"]}
    found = select(
        lifted(frame("AB", **columns)), "SELECT ?column ?value { ?p kg:columnName ?column . ?e ?p ?value }"
    )
    assert found == sorted((column, value) for column, values in columns.items() for value in values)


@pytest.mark.parametrize("zone", ["", "Z", "-03:30"])
def test_a_case_opens_at_its_earliest_start(lifted, zone):
    starts, ends = (
        [f"2024-01-01T{at}:00{zone}" for at in pair] for pair in (("09:30", "09:00"), ("10:00", "11:00"))
    )
    query = (
        "SELECT ?opened ?closed ?seconds { ?c kg:opened ?opened ; kg:closed ?closed ; kg:duration ?seconds }"
    )
    assert select(lifted(frame("AB", start_timestamp=starts, timestamp=ends)), query) == [
        (starts[1], ends[1], "7200")
    ]


def test_different_traces_never_share_a_variant(lifted):
    long = ["Some activity"] * 6000
    log = frame(["a → b"], ["a", "b"], ['"a → b"'], [*long, "a"], [*long, "b"])
    variants = select(lifted(log), "SELECT DISTINCT ?variant { ?case kg:variant ?variant }")
    assert len(variants) == 5
    assert max(len(variant) for (variant,) in variants) < 2000


def test_lift_does_not_overwrite_its_input(lifted):
    path = lifted(CASES / "ties.csv")
    with pytest.raises(kg.InputError, match="also the input"):
        kg.lift(path, path, name="other")


def test_offsets_are_lifted_and_come_back_from_the_triples_and_the_folder(lifted, tmp_path):
    starts = [None, "2024-07-01T00:30:00+09:00", None]
    ends = ["2024-07-01T00:00:00+02:00", "2024-11-30T23:00:00-05:00", "2024-12-01T00:00:00+01:00"]
    log = frame("AB", "A", start_timestamp=starts, timestamp=ends)
    path = lifted(log)
    periods = select(path, "SELECT ?opened ?closed { [] kg:opened ?opened ; kg:closed ?closed }")
    assert periods == [(starts[1], ends[1]), (ends[2], ends[2])]
    assert select(path, "SELECT (DAY(?time) AS ?day) { [] kg:time ?time }") == [("1",), ("1",), ("30",)]
    kg.build(log, tmp_path / "out")
    for source in (path, tmp_path / "out"):
        assert everything(load(source)[0])["zones"] == [[120, -300, 60], [0, 540, 0]]
