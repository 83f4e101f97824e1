"""The domain model: which types a log shows, and what belongs to each."""

import collections

import pandas as pd
import pytest

import kg
from kg.ontology.interpretation import Interpretation
from kg.ontology.labels.things import read_labels
from tests.ontology import fines
from tests.public import public
from tests.support import frame, rows


def read(*labels, with_ids=(), case_type=""):
    return Interpretation.of(labels, read_labels(labels, with_ids), with_ids=with_ids, case_type=case_type)


def grouped(table, key, *values):
    groups = collections.defaultdict(set)
    for first, *rest in rows(table, key, *values):
        groups[first].add(rest[0] if len(rest) == 1 else tuple(rest))
    return dict(groups)


@pytest.fixture(scope="module")
def graph():
    return kg.build(fines.log(), name="fines")


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["Send invoice", "Release Supplier's Invoice", "Pay invoice Accounts Clerk"], ["Invoice"] * 3),
        (["Send invoice", "Authorize Suppliers' Invoice payment"], ["Invoice"] * 2),
        (["Insert Date Appeal", "Notify Result Appeal", "Appeal to Judge"], ["Appeal"] * 3),
        (["Sign provisional contract", "End contract"], ["Contract"] * 2),
        (["Pay annual fee", "Pay late fee"], ["Fee"] * 2),
        (
            ["Send purchase order", "Approve purchase order", "Send sales order"],
            [*["Purchase Order"] * 2, "Sales Order"],
        ),
        (["Create purchase order", "Approve PO", "Change PO"], ["Purchase Order"] * 3),
        (
            ["Request For Payment SAVED", "Request For Payment SENT", "Send request"],
            [*["Request For Payment"] * 2, "Request"],
        ),
        (["A_SUBMITTED", "A_DECLINED", "O_SENT", "O_LOST"], ["A", "A", "O", "O"]),
        (["A_Create Application", "A_Denied", "Wait"], ["Application", "Application", ""]),
        (["PAY_INVOICE", "PAY_FEE", "SEND_FEE"], ["Invoice", "Fee", "Fee"]),
        (["ERP_Send invoice", "ERP_Pay fee"], ["Invoice", "Fee"]),
        (["New", "Assigned", "Resolved", "Waiting for customer"], ["Case"] * 4),
        (
            ["Get order tickets result response header", "Get order tickets result response header 2"],
            ["", ""],
        ),
        (["CRP", "Lactic acid", "Release A"], ["", "", ""]),
        (["Antrag erfasst", "Antrag genehmigen", "Rechnung versenden"], ["Antrag", "Antrag", "Rechnung"]),
    ],
)
def test_the_whole_log_tells_what_each_label_is_about(labels, expected):
    assert read(*labels).types == expected


def test_labels_find_the_types_that_have_ids_however_those_are_spelt():
    found = read(
        "Create Purchase Order", "payinvoice", "O_SENT", "O_LOST", with_ids=["PURCHORD", "invoices", "Offer"]
    )
    assert found.types == ["PURCHORD", "invoices", "Offer", "Offer"]
    assert found.states == ["created", "paid", "sent", "lost"]


@pytest.mark.parametrize(
    ("labels", "things", "actors"),
    [
        (
            ["Amend quote Requester", "Amend quote Requester Manager"],
            ["quote"] * 2,
            ["Requester", "Requester Manager"],
        ),
        (
            ["settle dispute finance manager", "settle dispute buyer"],
            ["dispute"] * 2,
            ["finance manager", "buyer"],
        ),
        (["Open case", "Assign case manager"], ["case", "case manager"], ["", ""]),
        (["Print price list", "Send price list"], ["price list"] * 2, ["", ""]),
        (["Change delivery date", "Pay"], ["delivery date", ""], ["", ""]),
    ],
)
def test_a_role_or_a_field_is_cut_off_only_where_the_log_shows_that_it_is_one(labels, things, actors):
    splits = read_labels(labels)
    assert ([" ".join(s.object_words) for s in splits], [s.actor for s in splits]) == (things, actors)


def test_labels_that_are_statuses_are_all_states_of_the_case():
    labels = ("New", "Assigned", "Waiting for customer", "Resolved", "Reopened", "In Progress", "Closed")
    assert read(*labels).states == [label.lower() for label in labels]


def test_a_foreign_infinitive_may_begin_a_life():
    subjects = read("Antrag einreichen", "Antrag prüfen", "Rechnung anlegen").subjects(()).of_activities
    assert [(one.begins, one.creates) for one in subjects] == [(True, False), (False, False), (True, True)]


def test_a_state_is_what_the_action_does_to_the_thing_itself():
    labels = (
        "Cancel order",
        "Order FINAL_APPROVED",
        "Send back order",
        "Change order date",
        "Get order",
        "Order approval",
    )
    assert read(*labels).states == ["cancelled", "final approved", "sent back", "", "", ""]


def test_types_have_their_activities_attributes_lives_and_roles(graph):
    assert rows(graph.query("object-types"), "type", "objects", "events", "cases") == [
        ("Fine", None, 130, 60),
        ("Appeal", None, 40, 20),
    ]
    assert grouped(graph.query("object-activities"), "type", "activity", "state") == {
        "Fine": {("Create Fine", "created"), ("Send Fine", "sent"), ("Cancel Fine", "cancelled")},
        "Appeal": {("Insert Date Appeal", None), ("Appeal to Judge", None)},
    }
    assert grouped(graph.query("object-attributes"), "type", "attribute", "datatype") == {
        "Fine": {("amount", "integer"), ("vehicle", "string"), ("postage", "decimal")},
        "Appeal": {("court", "string")},
    }
    assert rows(graph.query("life-cycles"), "type", "source", "target", "count") == [
        ("Appeal", "Insert Date Appeal", "Appeal to Judge", 20),
        ("Fine", "Create Fine", "Send Fine", 60),
        ("Fine", "Send Fine", "Cancel Fine", 10),
    ]
    assert ("court", "Appeal to Judge", 20, 20) in rows(graph.query("attribute-setters"))
    assert grouped(graph.query("attribute-values"), "attribute", "value") == {
        "Role": {"Clerk", "Officer"},
        "vehicle": {"A", "C"},
    }
    assert grouped(graph.query("roles"), "role", "activity", "count")["Officer"] == {
        ("Create Fine", 60),
        ("Cancel Fine", 10),
        ("Add penalty", 10),
    }


def test_a_link_of_the_map_has_its_support_and_is_a_restriction_only_in_the_papers_way(graph):
    support = {row[:2]: row[2] for row in rows(graph.query("concepts"), "concept", "relation", "support")}
    assert support["Appeal", "insert"] == 0.3333
    restricted = "ASK { [] kg:conceptSet [] ; kg:degree [] ; rdfs:subClassOf/owl:someValuesFrom [] }"
    assert (graph.query(restricted), kg.build(fines.log(), paper=True).query(restricted)) == (False, True)


@pytest.mark.parametrize(
    ("heading", "first", "expected"),
    [("case", "Open claim", "Claim"), ("case", "Check claim", "Case"), ("ticket_id", "Open claim", "Ticket")],
)
def test_the_case_is_named_after_its_heading_or_after_what_it_begins_by_making(heading, first, expected):
    log = frame(*[[first, "Assess claim", "Send letter"]] * 3).rename(columns={"case": heading})
    query = "SELECT ?name { ?run kg:caseClass/kg:typeName ?name }"
    assert rows(kg.build(log, case=heading).query(query)) == [(expected,)]


def timed(*traces, unit="h"):
    """Each trace is a list of activities, or of tuples of those that share a time."""
    events = [
        (f"c{case}", activity, pd.Timestamp("2024-01-01") + pd.Timedelta(step + 1, unit))
        for case, trace in enumerate(traces)
        for step, together in enumerate(trace)
        for activity in ([together] if isinstance(together, str) else together)
    ]
    return pd.DataFrame(events, columns=["case", "activity", "time"])


@pytest.mark.parametrize(
    ("unit", "steps"),
    [
        ("h", {("Open loan", "Approve loan"), ("Open loan", "Register loan")}),
        ("D", {("Open loan", "Approve loan"), ("Approve loan", "Register loan")}),
    ],
)
def test_events_that_always_share_an_instant_have_no_order_but_those_that_share_a_day_do(unit, steps):
    graph = kg.build(timed(*[["Open loan", ("Approve loan", "Register loan")]] * 4, unit=unit))
    assert set(rows(graph.query("life-cycles"), "source", "target", "count")) == {
        (*step, 4) for step in steps
    }


@pytest.mark.parametrize("options", [{}, {"workers": 1, "partitions": 3}])
def test_each_object_that_a_case_creates_has_a_life_of_its_own(options):
    offer = ["O_SELECTED", "O_CREATED", "O_SENT"]
    again = ["A_SUBMITTED", *offer, ("O_SELECTED", "O_CANCELLED"), *offer[1:], "A_CLOSED"]
    graph = kg.build(timed(again, again, *[["A_SUBMITTED", "A_CLOSED"]] * 6), **options)
    assert grouped(graph.query("life-cycles"), "type", "source", "target", "count")["O"] == {
        ("O_SELECTED", "O_CREATED", 4),
        ("O_CREATED", "O_SENT", 4),
        ("O_SENT", "O_CANCELLED", 2),
    }


def test_roles_come_from_a_column_else_from_labels_else_from_clusters():
    labels = ["Permit SENT by EMPLOYEE", "Permit APPROVED by BOSS", "Find permit by Key"]
    log = frame(*[labels] * 3, originator=["a", "b", "c"] * 3, team=["x", "y", "y"] * 3)

    def roles(log, **options):
        return set(rows(kg.build(log, **options).query("roles"), "role", "source"))

    assert roles(log, role="Team") == {("x", "column"), ("y", "column")}
    assert roles(log) == {("EMPLOYEE", "labels"), ("BOSS", "labels")}
    assert {source for _, source in roles(log.assign(activity=list("pqr") * 3))} == {"clusters"}
    with pytest.raises(kg.InputError, match="Did you mean 'team'"):
        kg.build(log, role="teem")


def test_pseudonyms_leave_no_role_and_no_listed_value_unless_the_column_is_kept(tmp_path):
    log = fines.log().assign(checker=lambda log: log["originator"])
    kg.build(log, tmp_path / "out", pseudonymize=True)
    texts = "".join(path.read_text("utf-8") for path in (tmp_path / "out").glob("*.*"))
    assert [name for name in ("Officer", "Olga") if name in texts] == []
    kept = kg.build(log, pseudonymize=True, attributes="Role")
    assert set(kept.query("roles")["role"]) == {"Clerk", "Officer"}


def test_bpi_2012_has_the_lives_of_the_application_and_of_the_offer(public_build):
    graph = kg.open(public_build("bpic2012.xes.gz"))
    steps = graph.query("life-cycles")
    main = grouped(steps[steps["count"] >= 200], "source", "target")
    assert {source: main.get(source) for source in steps["source"] if source[0] != "W"} == {
        "A_SUBMITTED": {"A_PARTLYSUBMITTED"},
        "A_PARTLYSUBMITTED": {"A_PREACCEPTED", "A_DECLINED"},
        "A_PREACCEPTED": {"A_ACCEPTED", "A_DECLINED", "A_CANCELLED"},
        "A_ACCEPTED": {"A_FINALIZED"},
        "A_FINALIZED": {"A_APPROVED", "A_REGISTERED", "A_ACTIVATED", "A_DECLINED", "A_CANCELLED"},
        "O_SELECTED": {"O_CREATED"},
        "O_CREATED": {"O_SENT"},
        "O_SENT": {"O_SENT_BACK", "O_CANCELLED"},
        "O_SENT_BACK": {"O_ACCEPTED", "O_DECLINED", "O_CANCELLED"},
    }


def test_road_fines_has_a_fine_with_its_attributes_and_one_appeal(public_build):
    graph = kg.open(public_build("road_fines.xes.gz"))
    activities = grouped(graph.query("object-activities"), "type", "activity")
    assert activities.keys() == {"Fine", "Appeal"}
    assert activities["Appeal"] == {name for name in graph.query("labels")["activity"] if "Appeal" in name}
    assert grouped(graph.query("object-attributes"), "type", "attribute")["Fine"] >= {
        "amount",
        "article",
        "points",
        "vehicleClass",
    }


def test_bpi_2020_has_three_documents_with_their_states_and_the_approving_roles(public_build):
    graph = kg.open(public_build("bpic2020_permit_variants.xes.gz"))
    states = grouped(graph.query("object-activities").dropna(subset="state"), "type", "state")
    for name in ("Permit", "Declaration", "Request For Payment"):
        assert states[name] == {"saved", "submitted", "approved", "final approved", "rejected"}
    roles = graph.query("roles")
    assert set(roles["role"][roles["activity"].str.contains("APPROVED")]) == {
        *("ADMINISTRATION", "BUDGET OWNER", "DIRECTOR", "PRE_APPROVER", "SUPERVISOR")
    }


def test_order_management_has_six_classes_and_nine_properties():
    graph = kg.build(public("ocel/order-management.json.gz"))
    query = """SELECT ?from ?link ?to {
        [] kg:rule 'qualifiers' ; rdfs:label ?link ; rdfs:domain/rdfs:label ?from ; rdfs:range/rdfs:label ?to
    }"""
    links = rows(graph.query(query))
    assert (len(graph.query("object-types")), len(links)) == (6, 9)
    assert ("order", "comprises", "item") in links
