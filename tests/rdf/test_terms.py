import datetime
import decimal

import numpy as np
import pyarrow as pa
import pyoxigraph as ox
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.errors import InputError
from kg.rdf.nodes import Lines, Nodes, Turtle
from kg.rdf.terms import iris, literals
from kg.rdf.vocabulary import KG, RDFS, Home

THINGS = Home.of("log").namespace("thing")
NAMES = st.text(min_size=1) | st.text("a.-%2E_ ", min_size=1, max_size=4)


def parsed(syntax, nodes, format):
    return {quad.triple for quad in ox.parse(b"".join([syntax.header, *syntax.write(nodes)]), format)}


@given(st.lists(st.tuples(NAMES, NAMES), min_size=1, unique=True))
def test_different_names_never_share_an_iri(pairs):
    minted = iris(THINGS, *zip(*pairs, strict=True)).texts.to_pylist()
    assert len(set(minted)) == len(pairs)


@given(st.dictionaries(NAMES, st.none() | st.text(), min_size=1))
def test_any_text_comes_back_from_turtle_and_from_n_triples(labels):
    nodes = Nodes(iris(THINGS, list(labels)), KG.Activity, {RDFS.label: literals(list(labels.values()))})
    turtle = parsed(Turtle([nodes]), nodes, ox.RdfFormat.TURTLE)
    assert turtle == parsed(Lines(), nodes, ox.RdfFormat.N_TRIPLES)
    found = sorted(triple.object.value for triple in turtle if triple.predicate.value == RDFS.label)
    assert found == sorted(label for label in labels.values() if label is not None)
    assert len(turtle) == len(labels) + len(found)


def test_a_table_longer_than_one_batch_is_written_whole():
    numbers = np.arange(20_000)
    labels = literals(['say "a"', "b"]).at(numbers % 3 - 1)
    nodes = Nodes(iris(THINGS, numbers), None, {RDFS.label: labels})
    found = {(t.subject.value, t.object.value) for t in parsed(Turtle([nodes]), nodes, ox.RdfFormat.TURTLE)}
    assert found == {(f"{THINGS.iri}{n}", ['say "a"', "b"][n % 3 - 1]) for n in range(20_000) if n % 3}


@given(st.lists(st.floats(-1e12, 1e12), min_size=1))
def test_floats_become_plain_decimals_within_the_last_place(numbers):
    for number, spelt in zip(numbers, literals(numbers).texts.to_pylist(), strict=True):
        assert spelt.lstrip("-").replace(".", "", 1).isdigit()
        assert abs(decimal.Decimal(spelt) - decimal.Decimal(number)) <= decimal.Decimal("1e-12")


@given(
    st.datetimes(datetime.datetime(1700, 1, 1), datetime.datetime(2200, 1, 1)), st.sampled_from([None, "UTC"])
)
def test_times_keep_their_value_and_get_no_zone_invented(time, zone):
    [spelt] = literals(pa.array([time], pa.timestamp("ns", zone))).texts.to_pylist()
    assert datetime.datetime.fromisoformat(spelt) == time.replace(tzinfo=zone and datetime.UTC)


def test_two_logs_under_one_base_share_no_iri():
    one, other = Home.of("a", "https://example.org/kg"), Home.of("a/case", "https://example.org/kg")
    assert one.iri == "https://example.org/kg/a/"
    assert not other.iri.startswith(one.iri)


@pytest.mark.parametrize(
    ("name", "base", "remedy"), [("..", "urn:x:", "--name"), ("log", "not an IRI", "--base")]
)
def test_an_unusable_name_or_base_is_refused(name, base, remedy):
    with pytest.raises(InputError, match=remedy):
        Home.of(name, base)
