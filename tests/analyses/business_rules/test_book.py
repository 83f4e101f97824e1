"""What is learned: the rules that are there, and none that are not."""

import datetime
import functools
import pickle

import numpy as np
import pandas as pd
import pytest

import kg
from kg.analyses.business_rules import sample
from kg.analyses.business_rules.book import Book
from kg.analyses.business_rules.sentences import statement
from kg.analyses.business_rules.templates import TEMPLATES
from kg.analyses.study import Study
from kg.execution.sites import InMemory
from kg.ingest.options import ReadOptions
from kg.ingest.read import read_whole
from kg.jobs.options import BuildOptions
from tests.analyses.business_rules.purchasing import PLANTED, purchases
from tests.analyses.test_every_analysis import Shuffled
from tests.support import frame, rows

DAY = 86_400


def book_of(parts, tolerance=0.02):
    return Book.of(Study(parts), BuildOptions(tolerance=tolerance))


def learned(log, kinds=None, tolerance=0.02):
    """Each statement, with its entry."""
    entries = book_of(InMemory([read_whole(log, ReadOptions())[0]]), tolerance).entries
    return {statement(e.rule): e for e in entries if not kinds or TEMPLATES[e.rule.template].kind in kinds}


def waiting(seconds):
    """Cases of an "a" and, after so many seconds, a "b"."""
    start = np.datetime64("2024-01-01") + np.arange(len(seconds)) * np.timedelta64(40_013, "s")
    times = np.column_stack([start, start + np.asarray(seconds).astype("timedelta64[s]")])
    return frame(*["ab"] * len(seconds), timestamp=times.ravel())


@functools.cache
def purchasing():
    return purchases(3_000, seed=0)[0]


def test_planted_rules_are_found_and_catch_the_cases_that_break_them():
    graph = kg.build(purchasing())
    assert set(PLANTED.values()) <= set(graph.query("business-rules")["statement"])
    later, faults = purchases(2_000, seed=1, faulty=0.3)
    found = graph.check(later)
    assert {(case, PLANTED[fault]) for case, fault in faults.items()} <= set(rows(found, "case", "statement"))
    assert set(found["case"]) == set(faults)


def test_the_example_shows_rules_of_every_kind(example):
    book = kg.open(example).query("business-rules")
    assert set(book.loc[book["holds"] < book["applies"], "kind"]) == {t.kind for t in TEMPLATES.values()}
    assert (
        "“SendReminder” comes exactly 30 days after “RegisterInvoice”. (160 of 161)"
        in kg.open(example).summary()
    )


@pytest.mark.parametrize("people", [3, 20, 459])
def test_random_columns_and_shuffled_originators_give_no_decision_or_people_rule(people):
    log, random = purchasing().drop(columns=["amount", "currency", "invoiced"]), np.random.default_rng(people)
    by_case = log.groupby("case").ngroup()
    log = log.assign(
        originator=[f"P{n}" for n in (people * random.random(len(log)) ** 2).astype(int)],
        price=random.lognormal(5, 1, 3_000).round(2)[by_case],
        region=random.choice([*"ABCDEFGHIJKL"], 3_000)[by_case],
    )
    assert learned(log, ("decision", "people")) == {}


@pytest.mark.parametrize("activities", [4, 30, 200])
def test_activities_in_a_random_order_give_no_rule(activities):
    random = np.random.default_rng(activities)
    odds = 1 / np.arange(1, activities + 1)
    traces = [
        random.choice(activities, n, p=odds / odds.sum()).astype(str) for n in random.geometric(0.08, 2_000)
    ]
    assert [entry.rule.template for entry in learned(frame(*traces)).values()] == ["known"]


@pytest.mark.parametrize("cases", [150, 3_000])
@pytest.mark.parametrize(
    "draw",
    [
        lambda random, n: random.exponential(3 * DAY, n),
        lambda random, n: random.lognormal(11, 1.2, n),
        lambda random, n: random.lognormal(13, 0.3, n),
        lambda random, n: random.normal(10 * DAY, DAY / 2, n),
        lambda random, n: random.gamma(4, 3_600, n),
        lambda random, n: random.poisson(6, n) * DAY,
    ],
)
def test_a_smooth_tail_is_no_rule_of_time(draw, cases):
    for seed in range(3):
        assert learned(waiting(draw(np.random.default_rng(seed), cases)), ["time"]) == {}


@pytest.mark.parametrize(
    ("draw", "expected"),
    [
        (lambda random: random.uniform(0, 4 * 3_600, 200), "within 4 hours of"),
        (lambda random: random.integers(0, 11, 500) * DAY, "within 10 days of"),
        (lambda random: random.exponential(10 * DAY, 3_000) % (30 * DAY), "within 30 days of"),
        (lambda random: np.minimum(random.lognormal(12, 1, 1_000), 7 * DAY), "within 7 days of"),
        (lambda random: 14 * DAY + random.exponential(5 * DAY, 400), "at least 14 days after"),
        (lambda random: 2 * DAY + random.uniform(0, 300, 30), "exactly 2 days after"),
    ],
)
def test_a_cliff_is(draw, expected):
    assert [*learned(waiting(draw(np.random.default_rng(0))), ["time"])] == [f"“b” comes {expected} “a”."]


def test_a_few_late_cases_are_exceptions_and_do_not_move_the_limit():
    for seed in range(6):
        days = np.append(np.random.default_rng(seed).integers(1, 11, 990), range(11, 21))
        [(rule, entry)] = learned(waiting(days * DAY), ["time"]).items()
        assert (rule, entry.holds) == ("“b” comes within 10 days of “a”.", 990)


def test_a_timer_that_fires_at_any_hour_of_its_day_counts_calendar_days():
    log, random = waiting([30 * DAY] * 100), np.random.default_rng(0)
    log["timestamp"] = log["timestamp"].dt.floor("D") + pd.to_timedelta(
        random.uniform(6, 22, 200), "h"
    ).round("s")
    assert [*learned(log, ["time"])] == ["“b” comes exactly 30 calendar days after “a”."]


@pytest.mark.parametrize(("zone", "days"), [("Europe/Rome", "10 days"), ("UTC", "10 calendar days")])
def test_a_clock_change_does_not_blur_a_log_of_dates(zone, days):
    log = waiting(np.random.default_rng(0).integers(0, 11, 1_500) * DAY)
    dates = log["timestamp"].dt.floor("D").dt.tz_localize("Europe/Rome").dt.tz_convert(zone)
    [(rule, entry)] = learned(log.assign(timestamp=dates), ["time"]).items()
    assert (rule, entry.holds) == (f"“b” comes within {days} of “a”.", 1_500)


def test_an_optional_step_does_not_stand_in_for_the_rule_about_every_case():
    random, traces = np.random.default_rng(0), ["oawc"] * 60 + ["owc"] * 540
    log = frame(*traces)
    opener = random.integers(0, 8, 600)[log["case"].str[1:].astype(int)]
    other = (opener + random.integers(1, 8, len(log))) % 8
    log["originator"] = np.where(log["activity"] == "w", other, opener)
    assert {(e.rule.template, e.applies) for e in learned(log, ["people"]).values()} == {
        ("same-person", 600),
        ("same-person", 60),
        ("four-eyes", 600),
    }


def test_an_export_that_cuts_parallel_branches_off_hides_neither():
    random = np.random.default_rng(0)
    log = frame(*("o" + "".join(random.permutation([*"sb"])) for _ in range(1_500)))
    days = np.cumsum(random.integers(1, [365, 30, 30], (1_500, 3)), axis=1).ravel()
    found = learned(log.assign(timestamp=np.datetime64("2024-01-01") + days)[days < 300])
    assert {e.rule.second for e in found.values() if e.rule.template == "followed-by" and e.unfinished} == {
        *"sb"
    }


def test_cases_that_the_export_cut_off_hide_no_obligation_and_stay_in_its_counts():
    log = purchases(1_500, seed=2, faulty=0)[0]
    cut = learned(log[log["timestamp"] < datetime.datetime(2024, 7, 1)])
    paying = cut["Every “Check invoice” is followed, sooner or later, by “Pay”."]
    assert paying.unfinished == paying.applies - paying.holds > 0.05 * paying.applies


def test_cases_that_stop_all_year_round_are_not_taken_for_cut_off():
    log = waiting(np.random.default_rng(0).exponential(150 * DAY, 1_000))
    stopped = (log["activity"] == "b") & (log.index % 10 == 1)
    assert "Every “a” is followed, sooner or later, by “b”." not in learned(log[~stopped])


def test_the_tolerance_is_a_share_of_the_cases_that_a_rule_applies_to():
    log, rule = frame(*["sabe"] * 98, *["sbe"] * 2, *["se"] * 900), "“b” happens only after “a”."
    assert (learned(log)[rule].applies, learned(log)[rule].holds) == (100, 98)
    assert rule not in learned(log, tolerance=0.019)


def test_what_other_rules_imply_is_left_out():
    book = book_of(InMemory([read_whole(frame(*["sabc", "s", "sab", "sd"] * 50), ReadOptions())[0]]))
    only_after = [
        {(rule.first, rule.second) for rule in rules if rule.template == "only-after"}
        for rules in ([entry.rule for entry in book.entries], book.implied)
    ]
    assert only_after == [{("a", "b"), ("b", "c")}, {("a", "c"), *(("s", second) for second in "abcd")}]


def test_alternatives_make_a_condition():
    random = np.random.default_rng(0)
    kind, size = random.choice(["home", "motor", "travel"], 900), random.integers(1, 200, 900)
    traces = [
        "abc" if one == "travel" or other >= 150 else "ac" for one, other in zip(kind, size, strict=True)
    ]
    log = frame(*traces)
    of_case = log["case"].str[1:].astype(int)
    assert "“b” happens only when “kind” is “travel” or “size” is at least 150." in learned(
        log.assign(kind=kind[of_case], size=size[of_case])
    )


def test_a_condition_uses_nothing_that_is_known_only_afterwards():
    log = frame(*["abc", "ac"] * 200)
    outcome = np.where(log.groupby("case")["activity"].transform("size") == 3, "checked", "waved through")
    assert learned(log.assign(outcome=np.where(log["activity"] == "a", None, outcome)), ["decision"]) == {}


def test_a_role_column_names_the_role():
    log = frame(*["abc"] * 60, Role=["Clerk", "Manager", "Clerk"] * 60, originator=[*"ABCDE"] * 36)
    assert "Nobody does “b” unless their “Role” is “Manager”." in learned(log, ["people"])


def test_a_sample_finds_the_rules_of_a_rare_activity_and_any_partitioning_gives_one_book(monkeypatch):
    monkeypatch.setattr(sample, "MOST_CASES", 500)
    rare = waiting([5 * DAY] * 25).assign(originator="Ada")
    log, _ = read_whole(pd.concat([purchasing(), rare]), ReadOptions())
    whole, parted = book_of(InMemory([log])), book_of(Shuffled(log, 2_000, 0))
    assert pickle.loads(pickle.dumps(whole)) == parted
    counts = {statement(entry.rule): entry.applies for entry in whole.entries}
    assert counts["“b” comes exactly 5 days after “a”."] == 25
    assert counts[PLANTED["early reminder"]] == (purchasing()["activity"] == "Remind").sum()


@pytest.mark.parametrize(
    ("name", "most", "expected"),
    [
        (
            "road_fines.xes.gz",
            60,
            {
                "“Add penalty” comes exactly 60 days after “Insert Fine Notification”.": (79_860, 79_860),
                "“Send for Credit Collection” happens only after “Add penalty”.": (59_013, 59_013),
                "“Send for Credit Collection” happens only when “totalPaymentAmount” is below “amount” plus "
                "“expense”.": (59_010, 59_013),
                "Every “Insert Date Appeal to Prefecture” is followed, sooner or later, by “Send Appeal to "
                "Prefecture”.": (4_137, 4_188),
                "“Add penalty” multiplies “amount” by about 2.": (79_811, 79_842),
            },
        ),
        (
            "bpic2012.xes.gz",
            150,
            {
                "A case with “A_CANCELLED” has no “A_DECLINED”.": (2_807, 2_807),
                "Every “O_SENT_BACK” is followed, sooner or later, by “W_Valideren aanvraag”.": (
                    3_208,
                    3_254,
                ),
            },
        ),
    ],
)
def test_public_logs_give_their_known_rules_in_a_short_book(public_build, name, most, expected):
    book = kg.open(public_build(name)).query("business-rules").set_index("statement")
    assert len(book) <= most
    assert {rule: tuple(book.loc[rule, ["holds", "applies"]]) for rule in expected} == expected
