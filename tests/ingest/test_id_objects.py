"""What becomes of the columns that hold ids."""

import pandas as pd
import pytest

import kg
from kg.execution.sites import InProcess
from kg.folder.folder import Folder
from kg.ingest.options import ReadOptions
from kg.jobs.intake import further_log
from tests.ingest.linked import concerned, declarations, histories, linked, loans, orders, sizes, spelt
from tests.ingest.plain import everything, load, names, refusal, step, values, xes


def test_events_concern_their_cells_ids_and_their_case(write):
    text = "order,activity,items,buyer\nNA,A,11;12,b\nNA,B,11.0,b\n2,A,UNKNOWN,\n"
    log, _ = load(write(text), case="order", object=["Item=items", "Customer=BUYER"])
    assert concerned(log) == [
        ["Customer b", "Item 11", "Item 12", "Order NA"],
        ["Customer b", "Item 11", "Order NA"],
        ["Order 2"],
    ]
    assert log.objects.case_type == "Order"
    assert everything(log) == everything(load(write(text), case="order")[0])


def test_the_case_and_the_originator_may_be_named_too(write):
    log, _ = load(write("case,activity,resource\n1,A,Ann\n"), object=["Claim=case", "Clerk=resource"])
    assert (concerned(log), log.objects.case_type) == ([["Claim 1", "Clerk Ann"]], "Claim")


def test_a_list_of_numbers_is_not_taken_for_a_decimal(write):
    log, _ = load(write("case;activity;items\n1;A;11,12\n1;B;13,20\n"), object="Item=items")
    assert log.objects.ids.to_pylist() == ["1", "11", "12", "13", "20"]


def test_several_columns_of_one_type_qualify_their_links(write):
    log, _ = load(write("case,activity,from,to\n1,A,x,y\n1,B,y,y\n"), object=["Account=from", "Account=to"])
    assert concerned(log) == [
        ["Account x as from", "Account y as to", "Case 1"],
        ["Account y as from", "Account y as to", "Case 1"],
    ]


def test_an_xes_trace_may_name_an_object(write):
    head = '<string key="concept:name" value="{}"/><int key="permit" value="7"/>'
    document = xes(*(head.format(name) + f"<event>{step('A')}</event>" for name in "ab"))
    log, _ = load(write(document, "log.xes"), object="Permit=permit")
    assert linked(log.objects) == {("Permit 7", "Case a"), ("Permit 7", "Case b")}


def test_an_attribute_goes_to_the_coarsest_type_that_determines_it_beyond_chance():
    table = loans()
    table["bank"] = table["OfferID"].map(lambda offer: int(offer[6:]) % 7, na_action="ignore")
    table = table.assign(city=table["bank"] // 2, currency="EUR", toss=table.index % 2)
    log, _ = load(table, object=["Offer=OfferID", "Bank=bank"])
    assert list(histories(log)) == [
        ("Bank", "city"),
        ("Case", "currency"),
        ("Case", "goal"),
        ("Offer", "amount"),
    ]
    assert histories(log)["Case", "currency"][0] == ("Application_0", "EUR", None)
    assert len(histories(log)["Offer", "amount"]) == 79


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ("OfferID", "TYPE=COLUMN"),
        (["none", "A=offer"], "'none' alone"),
        ("A=ofer", "Did you mean 'offer'?"),
        ("A=activity", "activities"),
        ("A=empty", "has no ids"),
        ("A=unknown", "has no ids"),
        (["A=offer", "B=offer"], "several types"),
        ("A=long", "rounded"),
    ],
)
def test_a_wrong_column_is_refused(write, asked, words):
    text = "case,activity,offer,empty,unknown,long\n1,A,x,,NA,1.23457E+11\n"
    assert words in refusal(write(text), object=asked)


def test_a_column_that_is_named_is_read_even_if_no_other_is():
    assert sizes(load(loans(), attributes="none", object="Offer=OfferID")[0]) == {"Case": 40, "Offer": 79}


def test_events_without_cases_have_their_own_ids_or_their_rows_numbers(write):
    text = "event_id,activity,time,order\n{},A,2024-01-02,o\n{},B,2024-01-01,o\n{},C,2024-01-03,o\n"
    log, _ = load(write(text.format(*"xyz")), object="Order=order")
    assert (log.case_ids.to_pylist(), [one.name for one in log.event_attributes]) == ([*"yxz"], ["order"])
    assert load(write(text.format(*"xxz")), object="Order=order")[0].case_ids.to_pylist() == [*"213"]


def test_rows_that_share_an_events_id_activity_and_time_are_one_event(write):
    rows = ["e,A,2024-01-01,o,i,1,web", "f,B,2024-01-01,,i,1,", "e,A,2024-01-01,o,j,2,web"]
    text = "\n".join(["event_id,activity,time,order,item,price,via", *rows])
    log, account = load(write(text), object=["Order=order", "Item=item"])
    assert (log.case_ids.to_pylist(), concerned(log)) == (
        ["e", "f"],
        [["Item i", "Item j", "Order o"], ["Item i"]],
    )
    assert values(log.event_attributes)["price"] == ("integer", [["1", "2"], ["1"]])
    assert values(log.event_attributes)["via"] == ("string", ["web", None])
    assert account.left_out == {"rows that only add objects to an event": 1}


@pytest.mark.parametrize(
    "options",
    [{"case": "Item"}, {"case": "items"}, {"case": "item", "object": ["Item=items", "Order=orders"]}],
)
def test_the_case_may_be_a_type(options):
    log, _ = load(spelt(orders()), **options)
    assert (log.unit, log.objects.focus) == ("event", "Item")


def test_a_log_with_a_case_column_can_do_without_cases():
    assert sizes(load(loans(), case="none")[0]) == {"Case": 40, "Offer": 79}
    assert load(loans(), case="Offer")[0].objects.focus == "Offer"


def test_the_first_of_a_type_may_be_the_originator():
    table = pd.DataFrame(
        {"case": 1, "activity": [*"ABC"], "crew": [["Zoe", "Al"], [], []], "boss": ["Bo", "Bo", None]}
    )
    log, account = load(table, object=["Person=crew", "Person=boss"], originator="person")
    assert (names(log.originator), account.people.to_pylist()) == (["Zoe", "Bo", None], ["Al", "Bo", "Zoe"])


def test_several_files_share_their_objects(write):
    table = spelt(orders())
    paths = [
        write(half.to_csv(index=False), f"{name}.csv")
        for name, half in (("a", table[:70]), ("b", table[70:]))
    ]
    assert concerned(load(paths)[0]) == concerned(load(table)[0])


def next_log(folder, table):
    return further_log(Folder.open(folder), table, ReadOptions(), InProcess(slice=None)).first


def test_the_next_file_has_the_same_types_and_no_others(tmp_path):
    kg.build(loans(), tmp_path / "with")
    log = next_log(tmp_path / "with", loans(1).rename(columns={"OfferID": "offer id"}))
    assert (sizes(log), [*histories(log)]) == (
        {"Case": 1, "Offer": 1},
        [("Case", "goal"), ("Offer", "amount")],
    )
    table = loans().rename(columns={"OfferID": "QuoteID"})
    assert sizes(next_log(tmp_path / "with", table)) == {"Case": 40}


def test_the_next_file_of_a_log_without_cases_has_none(tmp_path):
    kg.build(spelt(orders(), ", ".join), tmp_path / "out", case="Order")
    log = next_log(tmp_path / "out", spelt(orders(1), ", ".join).assign(items="pen, ink", case="x"))
    assert (log.unit, log.objects.focus, sizes(log)) == ("event", "Order", {"Item": 2, "Order": 1})


def test_objects_can_be_added_to_a_build_and_taken_from_it(tmp_path):
    kg.build(declarations(), tmp_path / "plain", object="none")
    assert load(tmp_path / "plain")[0].objects is None
    assert next_log(tmp_path / "plain", declarations()).objects is None
    kg.build(tmp_path / "plain", tmp_path / "more", object=["Permit=Permit ID", "Claim=case:concept:name"])
    log = next_log(tmp_path / "more", declarations(5))
    assert sizes(log) == {"Claim": 5, "Permit": 4}
    assert ("Permit", "Permit RequestedBudget") in histories(log)
    assert "has objects already" in refusal(tmp_path / "more", object="Unit=OrganizationalEntity")
    assert everything(load(tmp_path / "more", object="none")[0]) == everything(load(tmp_path / "plain")[0])
