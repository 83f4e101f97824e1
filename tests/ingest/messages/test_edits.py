"""A curation file renames, merges and drops templates."""

import pytest

import kg
from kg.ingest.messages.read import DROPPED
from tests.ingest.messages.lines import STEPS, shop
from tests.support import rows

LOG = shop([*STEPS, "Order {id} polled", "Mailed order {id} to {who}@corp.example"], cases=range(100, 130))
EDITS = """
[] kg:forTemplate "Order received" ; kg:curatedActivity "Take order" .
[] kg:forTemplate "Charged <*> EUR for order <*>", "Order 7 shipped" ; kg:curatedActivity "Order polled" .
[] kg:forTemplate "Order polled" ; kg:dropped true .
[] kg:forTemplate "Order recieved twice" ; kg:dropped true .
[] kg:forActivity "Take order" ; kg:curatedSet "C2" .
"""


@pytest.fixture
def curation(write):
    return lambda entries: write(f"@prefix kg: <https://w3id.org/log2kg#> .\n{entries}", "mine.ttl")


def notes(graph):
    return [note for (note,) in rows(graph.query("SELECT ?note { [] kg:note ?note }"))]


def test_templates_are_renamed_merged_and_dropped_in_the_next_log_too(write, curation):
    graph = kg.build(log := write(LOG, "app.log"), curation=curation(EDITS))
    counts = "SELECT ?name (COUNT(*) AS ?n) { [] kg:activity/rdfs:label ?name } GROUP BY ?name"
    assert dict(rows(graph.query(counts))) == {"Take order": 30, "Order polled": 60, "Mailed order": 30}
    assert f"30 {DROPPED}" in " ".join(graph.summary().split())
    assert [note for note in notes(graph) if "mine.ttl" in note] == [
        "An entry of mine.ttl no longer matches: the log has no template 'Order recieved twice'. "
        "Did you mean 'Order received'?"
    ]
    assert len(graph.check(log)) == 0


def test_entries_are_reported_where_the_log_is_not_read_from_text(write, curation, tmp_path):
    kg.build(write(LOG, "app.log"), tmp_path / "out")
    again = kg.build(tmp_path / "out", curation=curation('[] kg:forTemplate "Charged" ; kg:dropped true .'))
    assert any("'Charged' is for a log of messages" in note for note in notes(again))


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        (
            EDITS + '[] kg:forTemplate "Order 1 polled" ; kg:curatedActivity "Ask" .',
            "disagree about the template",
        ),
        ('[] kg:forTemplate "Charged" .', "needs one kg:curatedActivity"),
    ],
)
def test_entries_that_cannot_be_followed_are_refused(write, curation, entries, cause):
    with pytest.raises(kg.InputError, match=cause):
        kg.build(write(LOG, "app.log"), curation=curation(entries))
