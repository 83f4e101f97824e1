"""The objects that a source states."""

import json

import pytest

from tests.ingest.linked import concerned, histories, linked, sizes
from tests.ingest.plain import load, names, refusal


def links(targets):
    return [dict(zip(["objectId", "qualifier"], one.split(":"), strict=False)) for one in targets]


def event(name, day, *targets, activity="A"):
    return {
        "id": name,
        "type": activity,
        "time": f"2024-01-{day:02}T00:00:00Z",
        "relationships": links(targets),
    }


def thing(name, of_type, *targets, price=()):
    values = [{"name": "price", "time": time, "value": value} for time, value in price]
    return {"id": name, "type": of_type, "attributes": values, "relationships": links(targets)}


@pytest.fixture
def ocel(write):
    def ocel(events, objects, name="log"):
        document = {"eventTypes": [], "objectTypes": [], "events": events, "objects": objects}
        return write(json.dumps(document), f"{name}.jsonocel")

    return ocel


def test_a_history_is_in_the_order_of_its_instants_and_has_each_value_once(ocel):
    late, early = ("2024-01-02T00:30:00Z", 3), ("2024-01-02T01:00:00+02:00", 2)
    log, _ = load(ocel([event("e", 1, "o")], [thing("o", "Order", price=[late, early, late, (None, 1)])]))
    assert histories(log) == {
        ("Order", "price"): [("o", "1", None), ("o", "2", early[0]), ("o", "3", late[0])]
    }


@pytest.mark.parametrize(
    "time",
    ["1970-01-01T00:00:00Z", "1970-01-01 01:00:00", "1969-12-31T19:00:00", "0001-01-01T00:00:00", "0", ""],
)
def test_a_time_near_1970_means_from_the_start(ocel, time):
    price = [("1960-01-01T00:00:00Z", 2), (time, 1)]
    log, _ = load(ocel([event("e", 1, "o")], [thing("o", "Order", price=price)]))
    assert histories(log)["Order", "price"] == [("o", "1", None), ("o", "2", "1960-01-01T00:00:00Z")]


def test_a_value_at_no_time_is_refused(ocel):
    assert "'soon'" in refusal(ocel([event("e", 1, "o")], [thing("o", "Order", price=[("soon", 1)])]))


def test_a_missing_object_is_kept_and_reported(ocel):
    log, account = load(ocel([event("e", 2, "x"), event("f", 1, "o:a", "o:b")], [thing("o", "Order", "y")]))
    assert concerned(log) == [["Order o as a", "Order o as b"], ["None x"]]
    assert linked(log.objects) == {("Order o", "None y")}
    assert any("1 link from events and 1 between objects name 2 objects" in note for note in account.notes)


def test_a_link_to_nothing_is_no_link(ocel):
    broken = {"relationships": [{"objectId": None, "qualifier": "q"}]}
    log, _ = load(ocel([event("e", 1, "o"), event("f", 2) | broken], [thing("o", "Order") | broken]))
    assert (concerned(log), linked(log.objects)) == ([["Order o"], []], set())


def test_an_id_must_not_stand_for_two_things(ocel):
    order = thing("o", "Order")
    assert "both of type 'Item' and 'Order'" in refusal(
        ocel([event("e", 1, "o")], [order, thing("o", "Item")])
    )
    assert "have the id 'e'" in refusal([ocel([event("e", day, "o")], [order], day) for day in (1, 2)])
    assert sizes(load(ocel([event("e", 1, "o")], [order, order]))[0]) == {"Order": 1}


def test_the_case_and_the_originator_may_be_types(ocel):
    people = [thing(name, "Clerk") for name in ("Al", "Zoe")]
    path = ocel([event("e", 1, "o", "Zoe", "Al"), event("f", 2, "o")], [thing("o", "Order"), *people])
    log, _ = load(path, case="order", originator="clerk")
    assert (log.objects.focus, names(log.originator)) == ("Order", ["Al", None])
    assert "Did you mean 'Order'?" in refusal(path, case="Ordre")
    assert "has objects already" in refusal(path, object="Item=items")


def test_several_files_share_objects_and_may_overlap(ocel, write):
    order = thing("o", "Order", price=[(None, 1)])
    first = ocel([event("e", 1, "o"), event("f", 2, "o", "i")], [order], "first")
    second = ocel([event("f", 2, "o", "i"), event("g", 3, "i")], [order, thing("i", "Item")], "second")
    log, _ = load([first, second])
    assert concerned(log) == [["Order o"], ["Item i", "Order o"], ["Item i"]]
    assert histories(log) == {("Order", "price"): [("o", "1", None)]}
    assert "cannot be read as one" in refusal([first, write("case,activity\n1,A\n")])
