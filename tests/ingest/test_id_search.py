"""Which columns are found to hold ids, without any option."""

import collections
import gzip
import json
import random
import re

import pandas as pd
import pytest

from kg.ingest.id_headings import Heading
from tests.ingest.linked import declarations, histories, linked, loans, orders, sizes, spelt
from tests.ingest.plain import load, refusal
from tests.public import public


@pytest.mark.parametrize(
    ("heading", "name"),
    [
        ("case:Purchasing Document", "Purchasing Document"),
        ("id_customer", "Customer"),
        ("ORDER_NO", "Order"),
        ("ItemIDs", "Item"),
        ("boxes", "Box"),
        ("addresses", "Address"),
        ("dec_id_0", "Dec"),
        ("case:concept:name", "Case"),
        ("Case ID", "Case"),
    ],
)
def test_a_type_is_named_from_its_heading(heading, name):
    assert Heading.of(heading).type == name


@pytest.mark.parametrize("heading", ["OfferID", "proposal"])
def test_an_id_with_a_life_of_its_own_is_found(heading):
    log, account = load(loans().drop(columns="amount").rename(columns={"OfferID": heading}))
    name = Heading.of(heading).type
    assert sizes(log) == {"Case": 40, name: 79}
    assert account.notes[0].startswith(f"Objects were found in {heading!r} (type {name}): each id goes")
    assert "--object none" in account.notes[1]


def test_a_long_log_is_judged_by_a_sample_and_has_all_its_objects():
    assert sizes(load(loans(4000))[0]) == {"Case": 4000, "Offer": 7999}


def test_an_id_that_determines_other_columns_is_found_once_and_gets_them():
    log, account = load(declarations())
    assert sizes(log) == {"Case": 200, "Permit": 160}
    assert "'case:Permit id' and 'case:Permit travel permit number'" in account.notes[1]
    assert [name for own, name in histories(log) if own == "Case"] == ["Amount", "DeclarationNumber"]
    assert {("Permit", "OrganizationalEntity"), ("Permit", "Permit RequestedBudget")} < histories(log).keys()
    assert {target for source, target in linked(log.objects) if source == "Permit travel permit 1009"} == {
        "Case declaration 5003",
        "Case declaration 5004",
    }


def test_finding_can_be_turned_off():
    log, account = load(loans(), object="none")
    assert (log.objects, account.notes) == (None, ())


def test_what_only_looks_like_an_id_is_none():
    table, dice = loans(300), random.Random(3)
    case, offer = table["case"].factorize()[0], table.pop("OfferID").factorize()[0]
    kind = case % 30
    people = [dice.randrange(40) for _ in case]
    table = table.assign(
        line=range(1, len(table) + 1),
        message_id=[f"m-{row}" for row in table.index],
        log_id=[f"l-{row}" for row in table.index],
        file_id=case + 100_001,  # one to one with the case
        invoice_id=[
            f"inv-{own}" if step != "Apply" else None
            for own, step in zip(case, table["activity"], strict=True)
        ],
        category_id=kind,
        category=[f"kind {own}" for own in kind],
        margin=kind % 7,
        diagnosis=[f"M{own}" for own in kind],
        zip=kind * 37 + 10_001,
        product=[("motor", "home", "life")[own % 3] for own in kind],
        due=20240101 + offer % 28 + offer // 28 % 12 * 100,
        Bedrag=(offer * 7919 % 90_000) + 13,
        approver_id=[f"u{own}" for own in offer],
        resource=[f"r{own}" for own in people],
        badge_id=[f"b{own}" for own in people],
        desk=[own % 5 for own in people],
        screen_id=table["activity"].factorize()[0],
        token_id=[f"t{dice.randrange(600)}" for _ in case],  # at random
    )
    assert load(table)[0].objects is None


def test_beside_a_clear_type_a_clear_heading_is_enough():
    table = loans()
    table["customer_id"] = table["case"].factorize()[0] * 7 % 15
    table["item_id"] = table["OfferID"].str[-1]  # counts from 0 in each case
    assert sizes(load(table)[0]) == {"Case": 40, "Customer": 15, "Offer": 79}
    assert load(table.drop(columns=["OfferID", "amount", "goal"]))[0].objects is None


def test_columns_that_share_their_ids_give_one_type():
    table = loans()
    table["replaces"] = table["OfferID"].shift(3).where(table["activity"] == "Create offer")
    log, _ = load(table.rename(columns={"replaces": "earlier_id"}))
    assert sizes(log) == {"Case": 40, "Offer": 79}
    assert log.objects.of_events.qualifier.names.to_pylist() == ["", "OfferID", "earlier_id"]


@pytest.mark.parametrize("join", [None, ",".join, "; ".join, repr, json.dumps])
def test_a_table_of_ids_without_a_case_is_a_log_of_objects(join):
    log, account = load(spelt(orders(), join) if join else orders())
    assert (log.unit, sizes(log)) == ("event", {"Item": 60, "Order": 30, "Package": 15})
    assert "the log has no cases" in account.notes[0]


def test_so_is_one_whose_case_column_is_often_empty_or_a_list():
    assert sizes(load(spelt(orders()).rename(columns={"orders": "case"}))[0])["Case"] == 30
    table = spelt(orders()).rename(columns={"items": "case"}).query("case != ''")
    assert sizes(load(table)[0])["Case"] == 60


def test_without_clear_objects_the_case_column_is_in_error():
    table = spelt(orders())
    assert "usual name for the case" in refusal(table.drop(columns=["items", "packages"]))
    assert "usual name for the case" in refusal(table, object="none")
    assert "it has no case id" in refusal(table.drop(columns=["items", "packages"]), case="orders")
    assert "usual name for the case" in refusal(declarations().rename(columns={"case:concept:name": "claim"}))
    assert "no column clearly holds" in refusal(table[["activity", "timestamp"]], case="none")


def test_rows_that_are_blank_or_skipped_leave_a_log_its_cases(write):
    table = loans()
    assert load(write(table.to_csv(index=False) + ",,,,,\n" * 50))[0].unit == "case"
    table.loc[::9, "case"] = None
    assert load(table, skip_bad_rows=True)[0].unit == "case"


@pytest.mark.parametrize(
    "name", ["callcenter_dayfirst.csv", "production_disco.csv", "receipt.parquet", "sepsis.xes.gz"]
)
def test_the_categories_people_and_variants_of_a_public_log_are_no_objects(name):
    assert load(public(f"logs/{name}"))[0].objects is None


@pytest.fixture(scope="module")
def management():
    """A row for each event, with a list for each type; and what the OCEL says of the types."""
    document = json.loads(gzip.decompress(public("ocel/order-management.json.gz").read_bytes()))
    types = {one["id"]: one["type"] for one in document["objects"]}
    rows = []
    for event in document["events"]:
        rows.append({"event_id": event["id"], "activity": event["type"], "timestamp": event["time"]})
        ids = [link["objectId"] for link in event["relationships"]]
        rows[-1] |= {
            own["name"]: [one for one in ids if types[one] == own["name"]] for own in document["objectTypes"]
        }
    return pd.DataFrame(rows), json.loads(public("ocel/ocel.json").read_text())["order-management.json.gz"]


def assert_as_stated(log, known, *, but=()):
    types = {name[:-1].title(): count for name, count in known["objects_by_type"].items() if name not in but}
    assert sizes(log) == types
    pairs = [(source.split(" ", 1), target.split(" ", 1)) for source, target in linked(log.objects)]
    compared = 0
    for stated in known["observed_cardinalities"]:
        source, target, out, into = re.fullmatch(r"(\w+)s -.*-> (\w+)s: out (.*), in (.*)", stated).groups()
        if target != "employee":  # their roles are not in the table
            ends = {source.title(): out, target.title(): into}
            own = [dict(pair) for pair in pairs if dict(pair).keys() == ends.keys()]
            for name, bounds in ends.items():
                counts = collections.Counter(pair[name] for pair in own).values()
                assert (len(counts), f"{min(counts)}..{max(counts)}") == (types[name], bounds)
            compared += 1
    assert compared == 4


@pytest.mark.parametrize(("join", "heading"), [(",".join, "{}s"), (", ".join, "{}"), (repr, "{}_ids")])
def test_order_management_in_one_table_gives_back_its_types(management, write, join, heading):
    table, known = management
    headings = {name: heading.format(name[:-1]) for name in known["objects_by_type"]}
    log, _ = load(write(spelt(table, join).rename(columns=headings).to_csv(index=False)))
    assert_as_stated(log, known)
    assert len(log.objects.of_events) == known["event_links"]


def test_so_it_does_with_a_row_for_each_event_and_item(management):
    table, known = management
    rows = table.explode("items")
    first = {
        name: rows[rows[name].str.len() == 1].groupby("items")[name].first().str[0]
        for name in ("orders", "customers", "products")
    }
    rows = rows.assign(**{name: rows["items"].map(own) for name, own in first.items()})
    rows = rows.assign(packages=rows["packages"].str[0], employee=rows.pop("employees").str[0])
    log, _ = load(rows)
    assert len(log) == known["events"]
    assert_as_stated(log, known, but=["employees"])
    assert_as_stated(load(rows, case="orders")[0], known, but=["employees"])
