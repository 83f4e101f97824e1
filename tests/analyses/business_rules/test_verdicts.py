"""An expert accepts, rejects and writes rules."""

import pyoxigraph as ox
import pytest

import kg
from kg.errors import InputError
from kg.log.pseudonyms import KEY_VARIABLE
from tests.analyses.business_rules.purchasing import MANAGERS, PLANTED, purchases
from tests.public import public
from tests.support import frame, rows


@pytest.fixture
def curation(write):
    def curation(**verdicts):
        lines = (
            f"[] kg:{status}Rule {ox.Literal(text)} ." for status in verdicts for text in verdicts[status]
        )
        return write("@prefix kg: <https://w3id.org/log2kg#> .\n" + "\n".join(lines), "curation.ttl")

    return curation


def book(graph):
    return graph.query("business-rules").set_index("statement")


def test_verdicts_survive_more_data_on_which_the_accepted_rule_would_not_be_proposed(curation, tmp_path):
    kept, denied = "“c” happens only after “b”.", "“b” happens only after “a”."
    few = book(kg.build(frame(*["sabc", "s"] * 40), name="may"))
    path = curation(accepted=[kept], rejected=[denied], written=["'a' happens at most twice in a case"])
    graph = kg.build(frame(*["sabc", "s"] * 60, *["sac"] * 30), tmp_path / "out", name="june", curation=path)
    more = book(graph)
    assert rows(more.loc[[kept, denied]], "rule") == rows(few.loc[[kept, denied]], "rule")
    assert rows(more.iloc[[0, 1, -1]].sort_values("status"), "status", "holds", "applies") == [
        ("accepted", 60, 90),
        ("rejected", 60, 60),
        ("written", 90, 90),
    ]
    assert graph.conforms
    assert len(graph.query("exceptions", rule=more.loc[kept, "rule"])) == 30
    assert denied not in (tmp_path / "out" / "business-rules.ttl").read_text("utf-8")
    assert denied not in set(graph.check(frame("sb"))["statement"])
    assert set(graph.check(frame("sc", "x"), accepted=True)["statement"]) == {kept}


def test_what_a_rejected_rule_implied_is_proposed_in_its_own_right(curation):
    log, implied = frame(*["sabc", "s"] * 40), "“c” happens only after “a”."
    assert implied not in book(kg.build(log)).index
    assert implied in book(kg.build(log, curation=curation(rejected=["“b” happens only after “a”."]))).index


def test_a_rejected_rule_does_not_come_back_with_other_numbers_unless_it_is_written(curation):
    log, old = purchases(600, seed=3, faulty=0)[0], "“Pay” comes within 28 days of “Check invoice”."

    def deadlines(**verdicts):
        found = book(kg.build(log, curation=curation(rejected=[old], **verdicts)))
        return found.loc[found["template"] == "deadline", "status"].to_dict()

    assert deadlines() == {old: "rejected"}
    assert deadlines(written=[new := old.replace("28", "20")]) == {new: "written"}


def test_a_verdict_on_a_list_is_one_on_each_thing_in_it(curation):
    log = frame(*["sabe"] * 60, originator=["Cy", "Ann", "Ann", "Di"] * 60, x=[1, None, None, None] * 60)
    path = curation(rejected=["Nobody but 'Ann' does 'a'"], written=["'s' always records 'x'"])
    found = book(kg.build(log.assign(y=log["x"]), curation=path))["status"]
    assert found[found.index.str.contains("Ann|records")].to_dict() == {
        "“s” always records “x”.": "written",
        "“s” always records “y”.": "proposed",
        "Nobody but “Ann” does “b”.": "proposed",
        "Nobody but “Ann” does “a”.": "rejected",
    }


def test_an_accepted_team_is_found_again_in_each_build(curation):
    path = curation(accepted=["Nobody but one team of 11 people does “Request”."])
    found = book(kg.build(purchases(400, seed=3, faulty=0)[0], curation=path))
    assert found.index[0] == "Nobody but one team of 12 people does “Request”."


def test_a_misspelt_name_is_reported(curation):
    graph = kg.build(frame(["Open", "Close"]), curation=curation(written=["Every case has 'Colse'"]))
    assert "'Colse', which the log lacks. Did you mean 'Close'?" in " ".join(graph.summary().split())


def test_a_wrong_verdict_is_refused_with_its_file(curation):
    rule = "Every case has 'a'"
    with pytest.raises(InputError, match=r"curation\.ttl: Two verdicts are on one rule"):
        kg.build(frame("a"), curation=curation(accepted=[rule], rejected=[rule]))
    with pytest.raises(InputError, match=r"curation\.ttl: .* nearest form is: Every case has “A”"):
        kg.build(frame("a"), curation=curation(written=["Each case has 'a'"]))


def test_under_pseudonyms_the_same_is_learned_and_found_and_nobody_is_named(curation, tmp_path, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "secret")
    names = dict(zip(MANAGERS, ["Adalbert Quill", "Benedikta Zorn", "Chiamaka Obi"], strict=True))
    log, later = (purchases(900, seed=seed)[0].replace(names) for seed in (4, 5))
    written = [
        "Nobody but 'Adalbert Quill' or 'Zebulon Yarrow' does 'Audit' or 'Approve'",
        "'Remind' happens only when 'supplier' is not 'supplier 7'",
        "Every case has 'Call Benedikta Zorn'",
    ]
    plain, hidden = (
        kg.build(log, tmp_path / str(hide), pseudonymize=hide, curation=curation(written=written))
        for hide in (False, True)
    )
    counts = (sorted(rows(book(graph), "template", "applies", "holds")) for graph in (plain, hidden))
    found = (sorted(rows(graph.check(later), "case", "position")) for graph in (plain, hidden))
    assert (next(counts), next(found)) == (next(counts), next(found))
    assert PLANTED["unapproved"] in book(hidden).index
    for file in ("model.ttl", "business-rules.ttl", "report.html"):
        text = (tmp_path / "True" / file).read_text("utf-8")
        assert [name for name in (*names.values(), "Yarrow", "supplier 7") if name in text] == []


def test_a_norm_that_is_often_broken_can_be_written(curation):
    path = curation(written=["'IV Antibiotics' comes within an hour of 'ER Sepsis Triage'"])
    assert rows(book(kg.build(public("logs/sepsis.xes.gz"), curation=path))[:1], "holds", "applies") == [
        (342, 823)
    ]
