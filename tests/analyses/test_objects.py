"""Types, relations and lives, against a plain reading of logs about several objects."""

import collections
import itertools
import json
import random

import pytest

import kg
from tests import shop
from tests.public import FOLDER, public
from tests.support import rows

_INDEX = FOLDER / "ocel" / "ocel.json"
SAMPLES = json.loads(_INDEX.read_text()) if _INDEX.exists() else {}


def random_events(seed):
    """Each object starts once, so both types have a life. Times tie, and the file is not in their order."""
    draw = random.Random(seed)
    names = [f"{kind}-{number}" for kind in "xy" for number in range(5)]
    events = [("start", 0, names[at : at + 2]) for at in range(0, len(names), 2)]
    events += [
        (draw.choice("abc"), draw.randint(1, 25), draw.sample(names, draw.randint(1, 5))) for _ in range(40)
    ]
    return [(*event, {"resource": draw.choice(["Ann", "Bob", "Cy"])}) for event in events]


def steps(events, kinds):
    """The pairs of events that follow each other, once for each object that passes through them."""
    ordered = sorted(range(len(events)), key=lambda number: events[number][1])
    names = {name for event in events for name in event[2] if name[0] in kinds}
    return [pair for name in names for pair in itertools.pairwise(n for n in ordered if name in events[n][2])]


def by_activities(events, pairs):
    return collections.Counter((events[one][0], events[other][0]) for one, other in pairs)


@pytest.mark.parametrize("seed", range(4))
def test_a_pair_of_events_counts_once_however_many_objects_share_it(tmp_path, seed):
    events, focus = random_events(seed), [None, "x"][seed % 2]
    graph = kg.build(shop.save(tmp_path / "log.json", events), tmp_path / "out", case=focus)
    lives = graph.query("life-cycles")
    for kind in "xy":
        own, pairs = lives[lives["type"] == kind].set_index(["source", "target"]), steps(events, kind)
        assert own["count"].to_dict() == by_activities(events, set(pairs))
        assert own["passages"].to_dict() == by_activities(events, pairs)

    mined = set(steps(events, focus or "xy"))
    follows = graph.query("directly-follows").set_index(["source", "target"])
    assert follows["count"].to_dict() == by_activities(events, mined)
    people = [(events[one][3]["resource"], events[other][3]["resource"]) for one, other in mined]
    handovers = graph.query("handovers").set_index(["source", "target"])["count"].to_dict()
    assert handovers == collections.Counter(pair for pair in people if pair[0] != pair[1])
    seen = [event[0] for event in events if any(name[0] in (focus or "xy") for name in event[2])]
    assert dict(rows(graph.query("activities"), "activity", "events")) == collections.Counter(seen)
    assert rows(graph.query("summary"), "events", "cases") == [(45, 5 if focus else 10)]
    assert graph.conforms


@pytest.fixture(scope="module")
def orders(tmp_path_factory):
    folder = tmp_path_factory.mktemp("orders")
    return kg.build(shop.orders(folder / "log.json"), folder / "out", originator="clerk")


def test_a_type_that_only_takes_part_has_no_life(orders, tmp_path):
    assert dict(rows(orders.query("object-types"), "type", "life")) == {
        "item": True,
        "order": True,
        "clerk": False,
    }
    assert (
        set(orders.query("life-cycles")["type"])
        == set(orders.query("object-activities")["type"])
        == {"item", "order"}
    )
    assert "Taking part: clerk (4)" in orders.summary()
    orders.save(tmp_path)
    assert "The life of order" in (tmp_path / "report.html").read_text("utf-8")


def test_products_of_which_most_are_sold_once_still_only_take_part(tmp_path):
    draw = random.Random(0)
    products = [f"product-{int(draw.paretovariate(0.5))}" for _ in range(600)]
    events = [
        (activity, at + late, [f"order-{at}", product])
        for at, product in enumerate(products)
        for late, activity in enumerate("ab")
    ]
    graph = kg.build(shop.save(tmp_path / "log.json", events), tmp_path / "out")
    assert dict(rows(graph.query("object-types"), "type", "life")) == {"order": True, "product": False}


def test_objects_that_repeat_every_step_have_a_life_if_they_come_and_go(tmp_path):
    events = [
        (activity, 4 * n + at, [f"ticket-{n}"]) for n in range(10) for at, activity in enumerate("abab")
    ]
    graph = kg.build(shop.save(tmp_path / "log.json", events), tmp_path / "out")
    assert rows(graph.query("life-cycles"), "source", "target", "count") == [("a", "b", 20), ("b", "a", 10)]


def test_relations_and_attributes_are_as_observed(orders):
    assert rows(orders.query("relations"))[0][:7] == ("order", "has", "item", 1, 4, 1, 1)
    assert rows(orders.query("object-attributes")) == [("order", "price", "integer", 120, 0)]


@pytest.mark.parametrize(
    ("time", "state"),
    [
        ("2023-12-31", {"size": "S", "colour": "red"}),
        ("2024-01-01T04:59", {"size": "S", "colour": "red", "(activity)": "open"}),
        ("2024-01-01T05:00:00", {"size": "M", "colour": "red", "(activity)": "open"}),
        ("2024-01-01T05:30:00+01:00", {"size": "S", "colour": "red", "(activity)": "open"}),
        ("2024-01-01", {"size": "L", "colour": "red", "(activity)": "close", "note": "late"}),
    ],
)
def test_an_object_has_a_state_at_each_time(box, time, state):
    assert dict(rows(box.query("object-state", object="box-1", time=time), "attribute", "value")) == state


def test_a_time_that_is_none_is_refused(box):
    with pytest.raises(kg.InputError, match="must be a time such as"):
        box.query("object-state", object="box-1", time="5 March")


def test_an_objects_timeline_has_its_own_events_in_order(box):
    assert rows(box.query("object-timeline", object="box-1"), "sequence", "activity") == [
        (1, "open"),
        (3, "close"),
    ]


@pytest.mark.parametrize("name", SAMPLES)
def test_a_public_log_has_its_known_counts(name, tmp_path):
    known, graph = SAMPLES[name], kg.build(public(f"ocel/{name}"), tmp_path)
    found = graph.query("summary").iloc[0].to_dict() | graph.query("object-summary").iloc[0].to_dict()
    found["objects_by_type"] = dict(rows(graph.query("object-types"), "type", "objects"))
    found["observed_cardinalities"] = sorted(
        "{} -{}-> {}: out {}..{}, in {}..{}".format(*row) for row in rows(graph.query("relations"))
    )
    expected = {
        key: sorted(value) if isinstance(value, list) else value
        for key, value in known.items()
        if key in found
    }
    assert {key: found[key] for key in expected} == expected
    assert graph.conforms
