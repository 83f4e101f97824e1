"""The packaged queries: their exact rows on a small log, and the conventions that they keep."""

import datetime
import random
import re
from unittest.mock import ANY

import pytest
from rdflib.plugins.sparql import prepareQuery

import kg
from kg.errors import InputError
from kg.folder.folder import Folder
from kg.rdf.vocabulary import KG, OWL, PREFIXES, RDFS, SKOS
from kg.sparql.answer import Answer
from kg.sparql.index import Index
from kg.sparql.matching import terms_matched
from kg.sparql.query import Query
from kg.sparql.tokens import tokens
from tests.sparql import claims
from tests.support import DATA, LAYERS, ROOT, frame, store_of

OPEN, CHECK, APPROVE, SEND = "Open claim", "Check claim", "Approve payment", "Send letter"
REMIND, ARCHIVE = "Send reminder letter", "Archive"
CLERKS, POST = "Cluster 1: Open claim & Check claim", "Cluster 2: Send letter & Archive"


def at(day, hour, minute=0):
    return datetime.datetime(2024, 3, day, hour, minute, tzinfo=datetime.UTC)


FOLLOWS = [
    (APPROVE, SEND, 3, 0.75),
    (CHECK, APPROVE, 3, 0.75),
    (CHECK, REMIND, 1, 0),
    (OPEN, CHECK, 3, 0.75),
    (OPEN, OPEN, 1, 0.5),
    (REMIND, CHECK, 1, 0),
]

# Each query's leading columns, and its rows in order.
EXPECTED = {
    "summary": ("events cases activities originators", [(18, 5, 6, 3)]),
    "activities": (
        "activity events cases starts ends lifted mean_duration",
        [
            (OPEN, 5, 4, 4, 1, 5, None),
            (CHECK, 4, 3, 0, 0, 5, 1200),
            (APPROVE, 3, 3, 0, 0, 3, None),
            (SEND, 3, 3, 0, 3, 3, None),
            (ARCHIVE, 1, 1, 1, 1, 1, None),
            (REMIND, 1, 1, 0, 0, 1, None),
        ],
    ),
    "business-rules": (
        "rule kind template first second statement applies holds status",
        [
            (ANY, "people", "four-eyes", CHECK, APPROVE, ANY, 3, 2, "written"),
            (ANY, "count", "always", SEND, None, "Every case has “Send letter”.", 5, 3, "written"),
            (ANY, "order", "known", None, None, "No activity exists but the 6 known.", 5, 5, "proposed"),
        ],
    ),
    "exceptions": ("case position activity", [(claims.AWKWARD_CASE, 2, OPEN), ("5", 1, ARCHIVE)]),
    "start-activities": ("activity cases share", [(OPEN, 4, 0.8), (ARCHIVE, 1, 0.2)]),
    "end-activities": ("activity cases share", [(SEND, 3, 0.6), (ARCHIVE, 1, 0.2), (OPEN, 1, 0.2)]),
    "directly-follows": ("source target count dependency", FOLLOWS),
    "directly-follows-from-events": ("source target count dependency", FOLLOWS),
    "dependency-graph": (
        "source target dependency rule",
        [(source, target, measure, "dependency") for source, target, _, measure in FOLLOWS if measure > 0.3],
    ),
    "variants": (
        "variant cases share mean_duration",
        [
            (" → ".join([OPEN, CHECK, APPROVE, SEND]), 2, 0.4, 7200),
            (ARCHIVE, 1, 0.2, 0),
            (" → ".join([OPEN, CHECK, REMIND, CHECK, APPROVE, SEND]), 1, 0.2, 18000),
            (" → ".join([OPEN, OPEN]), 1, 0.2, 60),
        ],
    ),
    "bottlenecks": (
        "source target count mean_wait median_wait total_wait",
        [
            (APPROVE, SEND, 3, 6600, 7200, 19800),
            (CHECK, APPROVE, 3, 1200, 1200, 3600),
            (OPEN, CHECK, 3, 1200, 1200, 3600),
            (REMIND, CHECK, 1, 3600, 3600, 3600),
            (CHECK, REMIND, 1, 600, 600, 600),
            (OPEN, OPEN, 1, 60, 60, 60),
        ],
    ),
    "case-durations": (
        "case duration events opened closed",
        [
            ("2", 18000, 6, at(2, 9), at(2, 14)),
            ("1", 10800, 5, at(1, 9), at(1, 12)),
            ("3", 3600, 4, at(3, 9), at(3, 10)),
            (claims.AWKWARD_CASE, 60, 2, at(4, 9), at(4, 9, 1)),
            ("5", 0, 1, at(5, 9), at(5, 9)),
        ],
    ),
    "rework": ("activity repeats cases share", [(CHECK, 1, 1, 0.333333), (OPEN, 1, 1, 0.25)]),
    "timeline": (
        "case position activity originator lifecycle start time",
        [
            ("1", 1, OPEN, "Ann", "complete", None, at(1, 9)),
            ("1", 2, CHECK, "Ann", "start", None, at(1, 9, 10)),
            ("1", 3, CHECK, "Ann", "complete", None, at(1, 9, 30)),
            ("1", 4, APPROVE, "Bob", "complete", None, at(1, 10)),
            ("1", 5, SEND, "Cy", "complete", None, at(1, 12)),
        ],
    ),
    "handovers": ("source target count", [("Ann", "Bob", 3), ("Bob", "Cy", 3), ("Cy", "Bob", 1)]),
    "who-does-what": (
        "originator activity count share",
        [
            ("Ann", OPEN, 5, 1),
            ("Ann", CHECK, 2, 0.5),
            ("Bob", APPROVE, 3, 1),
            ("Bob", CHECK, 2, 0.5),
            ("Cy", SEND, 2, 0.666667),
            ("Cy", ARCHIVE, 1, 1),
            ("Cy", REMIND, 1, 1),
        ],
    ),
    "four-eyes": ("case originator first second", [("2", "Bob", CHECK, APPROVE)]),
    "clusters": ("cluster originator", [(CLERKS, "Ann"), (CLERKS, "Bob"), (POST, "Cy")]),
    "cluster-handovers": ("source target count", [(CLERKS, POST, 3), (POST, CLERKS, 1)]),
    "cluster-models": (
        "cluster source target count dependency",
        [(CLERKS, CHECK, APPROVE, 3, 0.75), (CLERKS, OPEN, CHECK, 3, 0.75), (CLERKS, OPEN, OPEN, 1, 0.5)],
    ),
    "cluster-concepts": (
        "cluster concept set activity",
        [
            (CLERKS, CHECK, "C2", CHECK),
            (CLERKS, APPROVE, "C2", APPROVE),
            (CLERKS, "Claim", "Cr", OPEN),
            (POST, ARCHIVE, "C1", ARCHIVE),
            (POST, "Letter", "Cr", SEND),
            (POST, REMIND, "C1", REMIND),
        ],
    ),
    "suggestions": ("originator rank activity support", [("Ann", 1, APPROVE, 1), ("Bob", 1, OPEN, 1)]),
    "silhouettes": ("k silhouette inertia chosen", [(2, 0.195262, 0.5, True)]),
    "concepts": (
        "concept set parent relation",
        [
            ("BusinessProcess", "C0", None, None),
            (ARCHIVE, "C1", "BusinessProcess", "is based on"),
            (REMIND, "C1", "BusinessProcess", "is based on"),
            (APPROVE, "C2", "BusinessProcess", "is based on"),
            (CHECK, "C2", "BusinessProcess", "is based on"),
            ("Letter", "Cr", APPROVE, "send"),
            ("Claim", "Cr", CHECK, "open"),
        ],
    ),
    "concept-events": (
        "concept case position activity originator time",
        [
            (APPROVE, "1", 4, APPROVE, "Bob", at(1, 10)),
            (APPROVE, "1", 5, SEND, "Cy", at(1, 12)),
            (APPROVE, "2", 5, APPROVE, "Bob", at(2, 10, 40)),
            (APPROVE, "2", 6, SEND, "Cy", at(2, 14)),
            (APPROVE, "3", 3, APPROVE, "Bob", at(3, 9, 50)),
            (APPROVE, "3", 4, SEND, None, at(3, 10)),
        ],
    ),
    "labels": (
        "activity action object",
        [
            (APPROVE, "Approve", "payment"),
            (ARCHIVE, "Archive", None),
            (CHECK, "Check", "claim"),
            (OPEN, "Open", "claim"),
            (SEND, "Send", "letter"),
            (REMIND, "Send", "reminder letter"),
        ],
    ),
    "classified-events": (
        "class case position activity",
        [
            ("event concerning letter", *event)
            for event in [("1", 5, SEND), ("2", 3, REMIND), ("2", 6, SEND), ("3", 4, SEND)]
        ],
    ),
}

every_query = pytest.mark.parametrize("query", Query.packaged(), ids=lambda query: query.name)


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return claims.build(tmp_path_factory.mktemp("claims"))


def ask(folder, name, **values):
    records = Index(Folder.open(folder)).ask(Query.find(name).bound(values)).records()
    return [tuple(record.values()) for record in records]


@pytest.mark.parametrize("name", EXPECTED)
def test_rows_are_those_worked_out_from_the_log(small, name):
    columns, expected = EXPECTED[name]
    columns = columns.split()
    answer = Index(Folder.open(small)).ask(claims.with_values(Query.find(name)))
    assert answer.variables[: len(columns)] == columns
    assert [tuple(record[column] for column in columns) for record in answer.records()] == expected


def test_events_fall_in_classes_by_activity_action_and_every_wider_object(small):
    assert [row for row in ask(small, "event-classes") if row[2] == REMIND] == [
        ("“send” event", "action", REMIND, 1),
        ("Send reminder letter (event)", "activity", REMIND, 1),
        ("event concerning letter", "object", REMIND, 1),
        ("event concerning reminder letter", "object", REMIND, 1),
    ]


def test_every_event_is_under_the_root_once(small):
    events = [row[1:3] for row in ask(small, "concept-events", concept="BusinessProcess")]
    assert len(events) == len(set(events)) == 18


def test_four_eyes_on_one_activity_needs_two_of_its_mined_events(small):
    # In case 1, Ann starts and completes a single check.
    assert ask(small, "four-eyes", first=CHECK, second=CHECK) == [("2", "Bob", CHECK, CHECK)]


def test_traces_that_share_an_id_keep_their_own_timelines(tmp_path):
    kg.build(DATA / "cases" / "same-trace-name.xes", tmp_path / "out")
    [(case, _)] = ask(
        tmp_path / "out",
        "SELECT ?id (COUNT(*) AS ?n) { ?c kg:caseId ?id } GROUP BY ?id HAVING (COUNT(*) > 1)",
    )
    positions = [row[1] for row in ask(tmp_path / "out", "timeline", case=case)]
    assert positions.count(1) == 2
    assert positions != sorted(positions)


def test_a_log_without_times_has_variants_and_no_durations(tmp_path):
    kg.build(frame("abd", "acd", "abcd", "acbd", "abcd"), tmp_path / "out")
    assert ask(tmp_path / "out", "variants")[0] == ("a → b → c → d", 2, 0.4, None)
    assert ask(tmp_path / "out", "case-durations") == ask(tmp_path / "out", "bottlenecks") == []


def test_parallel_gives_the_split_and_its_branches(tmp_path):
    kg.build(frame("abcd", "acbd", "abcd", "acbd"), tmp_path / "out")
    assert ask(tmp_path / "out", "parallel")[0] == ("a", "b", "c", 0.8, 2, 2, 2)


def test_recomputed_counts_and_measures_equal_the_asserted_ones(tmp_path):
    chance = random.Random(0)
    kg.build(frame(*(chance.choices("abcde", k=chance.randint(1, 9)) for _ in range(60))), tmp_path / "out")
    asserted = ask(tmp_path / "out", "directly-follows")
    assert min(row[3] for row in asserted) < 0
    assert ask(tmp_path / "out", "directly-follows-from-events") == asserted


@every_query
def test_it_answers_from_what_is_loaded_as_from_the_whole_graph(small, query):
    whole = store_of(*(small / layer for layer in LAYERS))
    query = claims.with_values(query)
    assert Index(Folder.open(small)).ask(query) == Answer.of(whole.query(query.text))


@every_query
def test_it_is_described_and_is_sparql_1_1_in_declared_terms(query):
    assert query.description.endswith(".")
    assert f"`{query.name}`" in (ROOT / "docs" / "queries.md").read_text("utf-8")
    assert prepareQuery(query.text).algebra.name == (
        "ConstructQuery" if query.name == "equivalences" else "SelectQuery"
    )
    own = [name.removeprefix("kg:") for name in names_in(query) if name.startswith("kg:")]
    assert [getattr(KG, name) for name in own] == [KG.iri + name for name in own]


@pytest.mark.parametrize(
    ("name", "parameter"),
    [(q.name, name) for q in Query.packaged() for name in q.parameters if name != "time"],
)
def test_a_parameter_that_names_nothing_is_refused_with_the_nearest_name(small, name, parameter):
    values = {each: claims.VALUES[each] for each in Query.find(name).parameters}
    with pytest.raises(InputError, match=re.escape(f"{parameter}). Did you mean {values[parameter]!r}?")):
        ask(small, name, **values | {parameter: values[parameter].upper() + "x"})


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("four-eyes", {"first": CHECK, "second": "Ann"}),
        ("concept-events", {"concept": "send"}),
        ("classified-events", {"class": CLERKS}),
    ],
)
def test_the_name_of_another_kind_of_thing_is_refused(small, name, values):
    with pytest.raises(InputError, match="The log has no"):
        ask(small, name, **values)


def test_right_names_can_still_give_no_rows(small):
    assert ask(small, "four-eyes", first=OPEN, second=ARCHIVE) == []


def names_in(query):
    """Its prefixed names, without the bare prefixes that it declares."""
    return {token.text for token in tokens(query.text) if token.kind == "name" and token.text[-1] != ":"}


@every_query
def test_it_needs_only_the_terms_that_it_names(query):
    named = {PREFIXES[prefix] + local for prefix, local in (name.split(":") for name in names_in(query))}
    takes_any_property = query.name in ("object-state", "object-timeline")  # attributes, and qualifiers
    only_given = {
        "equivalences": {OWL.equivalentClass, OWL.equivalentProperty, RDFS.subClassOf, RDFS.subPropertyOf},
        "matches": {SKOS.closeMatch},
    }
    named -= only_given.get(query.name, set())
    assert terms_matched(query.text) == (None if takes_any_property else named)
