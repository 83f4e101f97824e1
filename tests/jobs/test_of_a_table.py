"""The objects of a table, through a whole build."""

import datetime

import pandas as pd
import pytest

import kg
from kg.log.pseudonyms import KEY_VARIABLE
from tests import shop
from tests.support import ROOT, rows

ORDERS = ROOT / "examples" / "orders.csv"


def offers(count=30):
    """Each case makes two offers, whose amount is known from their second step."""
    events = []
    for number in range(2 * count):
        for step, activity in enumerate(("make", "send", "settle")):
            time = datetime.datetime(2024, 1, 1) + datetime.timedelta(
                days=number // 2, hours=3 * (number % 2) + step
            )
            own = {"offer_id": f"f{number}", "offer_amount": 100 + number if step else None}
            events.append({"case": f"c{number // 2}", "activity": activity, "time": time, **own})
    return pd.DataFrame(events).assign(limit=lambda table: table["case"].str[1:].astype(int) + 70_000)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    kg.build(offers(), folder := tmp_path_factory.mktemp("offers"))
    return folder


def test_a_filter_on_a_build_drops_the_objects_of_the_cases_that_it_drops(built, tmp_path):
    again, direct = kg.build(built, tmp_path, since="2024-01-21"), kg.build(offers(), since="2024-01-21")
    for name in ("object-summary", "object-types", "object-attributes", "relations"):
        assert rows(again.query(name)) == rows(direct.query(name)) != []
    assert "70003" not in (tmp_path / "events.ttl").read_text()


def test_attributes_chooses_among_those_of_objects_too(built, tmp_path):
    assert rows(kg.build(built, attributes="case:limit").query("object-attributes"), "attribute") == [
        ("limit",)
    ]
    assert kg.build(shop.boxes(tmp_path / "log.json"), attributes="none").query("object-attributes").empty


def test_a_value_counts_from_the_first_row_that_has_it(built):
    def state(time):
        return dict(rows(kg.open(built).query("object-state", object="f0", time=time), "attribute", "value"))

    assert state("2024-01-01T00:30") == {"(activity)": "make"}
    assert state("2024-01-01T01:30") == {"(activity)": "send", "offer_amount": 100}


def test_no_decision_rests_on_a_value_that_was_given_afterwards(tmp_path):
    events, values = [], []
    for number in range(200):
        ending = "cancel" if number % 3 else "ship"
        events += [("place", number, [f"order-{number}"]), (ending, number + 0.5, [f"order-{number}"])]
        values.append((f"order-{number}", "outcome", ending + "led", number + 0.5))
    book = kg.build(shop.save(tmp_path / "log.json", events, values)).query("business-rules")
    assert "order" in set(book["kind"])
    assert "decision" not in set(book["kind"])


def test_without_times_an_objects_events_keep_the_order_of_the_rows():
    pairs = [(("b", "open"), ("a", "close")), (("c", "open"), ("d", "close"))]
    table = pd.DataFrame(
        [(*row, f"x{n}") for n, pair in enumerate(pairs) for row in pair], columns=["case", "activity", "box"]
    )
    lives = kg.build(table, object="Box=box").query("life-cycles")
    assert rows(lives[lives["type"] == "Box"], "source", "target", "count") == [("open", "close", 2)]


def test_case_ids_that_are_missing_here_and_there_are_bad_rows():
    table = offers().assign(customer_id=lambda own: "k" + (own["limit"] % 11).astype(str))
    table.loc[::7, "case"] = None
    with pytest.raises(kg.InputError, match="it has no case id"):
        kg.build(table)


def test_a_filter_on_a_table_without_cases_is_refused_for_that():
    with pytest.raises(kg.InputError, match="Filters keep whole cases"):
        kg.build(ORDERS, case="Order", since="2024-02-01")


def test_a_type_that_is_found_can_be_the_originator_and_predictions_name_their_types():
    graph = kg.build(ORDERS, originator="Customer")
    assert rows(graph.query("summary"), "originators") == [(12,)]
    assert set(graph.predict(ORDERS)["type"]) == {"Item", "Order", "Parcel"}


def test_rows_that_may_be_one_event_are_named_in_the_summary():
    table = pd.read_csv(ORDERS, dtype=str)
    per_item = table.assign(item_ids=table["item_ids"].str.split(";")).explode("item_ids")
    assert "each counts as an event" in " ".join(kg.build(per_item).summary().split())
    assert rows(kg.build(per_item.assign(event_id=per_item.index)).query("summary"), "events") == [
        (len(table),)
    ]


def test_a_number_that_says_the_same_as_an_id_is_hidden_with_it(tmp_path, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "key")
    table = offers().assign(offer_ref=lambda own: own["offer_id"].str[1:].astype(int) + 5_500_100)
    kg.build(table.assign(resource="Ann"), tmp_path, pseudonymize=True)
    assert "5500107" not in (tmp_path / "events.ttl").read_text()


def test_events_whose_objects_are_all_missing_can_be_lifted_and_not_mined(tmp_path):
    path = shop.save(tmp_path / "log.json", [("a", 0, [])])
    kg.lift(path, tmp_path / "events.ttl")
    assert "kg:eventId" in (tmp_path / "events.ttl").read_text()
    with pytest.raises(kg.InputError, match="nothing to mine"):
        kg.build(path)
