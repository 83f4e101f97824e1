"""Completing, flagging and predicting, on logs small enough to check by eye."""

import pytest

from kg.analyses.prediction import mine as precedents
from kg.analyses.prediction import predict as prediction
from kg.analyses.unusual import mine as flagging
from kg.errors import InputError
from tests.analyses.logs import SECOND, Mined, by, log_of, random_traces

ROUTINE = [by(f"open:s{n % 3}", f"check:s{n % 3}", f"pay:t{n % 3}", f"file:t{n % 3}") for n in range(120)]


def predicted(model, running, top=1):
    table = prediction.predict(model["precedent"], model["membership"], log_of(running), top=top)
    return table.to_pylist()


def likeliest(model, running):
    return [row["activity"] for row in predicted(model, running)]


def test_suggestions_are_what_most_mates_do_and_stop_at_three():
    repertoires = {"ann": "a", "amy": "abcde", "abe": "abcd", "ava": "abd", "zed": "yz", "zoe": "yz"}
    traces = [by(f"{a}:{name}") for name, activities in repertoires.items() for a in activities]
    rows = Mined(traces, clusters=2).rows("suggestion", "originator", "rank", "activity", "score")
    assert [(*row[:3], round(row[3], 2)) for row in rows] == [
        ("abe", 1, "e", 0.33),
        ("ann", 1, "b", 1),
        ("ann", 2, "d", 1),
        ("ann", 3, "c", 0.67),
        ("ava", 1, "c", 0.67),
        ("ava", 2, "e", 0.33),
    ]


def test_people_split_off_for_lacking_an_activity_are_still_offered_it():
    model = Mined(ROUTINE + [by("open:new1", "open:new2")] * 40)
    assert {"new1", "new2"} in model.members()
    assert model.rows("suggestion", "originator", "activity") == [("new1", "check"), ("new2", "check")]


def test_routine_work_is_not_unusual_even_where_it_is_rare():
    assert len(Mined([*ROUTINE, by("audit:t0")])["unusual"]) == 0


def test_work_of_another_role_is_flagged_at_its_place_in_the_case():
    started = {"activity": "open", "originator": "s0", "lifecycle": "start"}
    model = Mined([*ROUTINE, [started, *by("open:s0", "check:s0", "pay:s0", "file:t0")]])
    assert model.rows("unusual", *model["unusual"].column_names[1:]) == [
        (
            *("case 120", 4, "pay", "s0"),
            pytest.approx(6.918863),
            "Cluster 1 performs only 1 of the 121 “pay” events.",
        )
    ]


def test_a_rare_step_is_flagged_below_work_of_another_role():
    odd = [by("open:s0", "check:s0", "file:t0"), by("check:s0"), by("open:t1")]
    assert Mined(ROUTINE + odd).rows("unusual", "case_id", "reason") == [
        ("case 122", "Cluster 2 performs only 1 of the 122 “open” events."),
        ("case 121", "Only 1 of cluster 1's 122 “check” events opened a case."),
        ("case 120", "Only 1 of cluster 2's 121 “file” events came right after “check”."),
    ]


def test_unusual_events_are_cut_to_a_limit_with_a_note(monkeypatch):
    monkeypatch.setattr(flagging, "MOST_UNUSUAL", 2)
    model = Mined([*ROUTINE, by("pay:s0"), by("pay:s1"), by("file:s2")])
    assert model["unusual"]["case_id"].to_pylist() == ["case 122", "case 120"]
    assert model.notes == ("3 events are unusual for their cluster; the 2 most unusual are kept.",)


def test_prediction_gives_the_next_activity_or_the_end():
    assert likeliest(Mined(["abc"] * 5), ["a", "ab", "abc"]) == ["b", "c", None]


def test_probabilities_follow_the_frequencies_and_sum_to_one():
    rows = predicted(Mined(["ab"] * 300 + ["ac"] * 100), ["a"], top=99)
    assert [(row["case"], row["rank"], row["activity"]) for row in rows[:2]] == [
        ("case 0", 1, "b"),
        ("case 0", 2, "c"),
    ]
    assert [row["probability"] for row in rows] == pytest.approx([0.75, 0.25, 0, 0], abs=1e-4)


def test_prediction_remembers_an_early_choice():
    model = Mined(["xabcdefgp", "yabcdefgq"] * 20)
    assert likeliest(model, ["xabcdefg", "yabcdefg"]) == ["p", "q"]


def test_prediction_carries_over_from_an_originators_cluster_mates():
    traces = [by("a:s0", "p"), by("a:t0", "q")] * 20 + [by("s:s0", "s:s1", "t:t0", "t:t1")] * 20
    model = Mined(traces, clusters=2)
    assert likeliest(model, [by("a:s1"), by("a:t1")]) == ["p", "q"]


def test_prediction_uses_the_pause_before_the_last_event():
    def trace(pause, *rest):
        return [{"activity": a, "time": pause * SECOND * bool(n)} for n, a in enumerate(["a", "b", *rest])]

    model = Mined([trace(5, "p"), trace(10**5, "q")] * 20)
    assert likeliest(model, [trace(9), trace(2 * 10**5)]) == ["p", "q"]


def test_prediction_uses_work_that_was_started_and_not_completed():
    def trace(started, *rest):
        return ["a", {"activity": started, "lifecycle": "start"}, "b", *rest]

    model = Mined([trace("p", "p"), trace("q", "q")] * 20)
    assert likeliest(model, [trace("p"), trace("q")]) == ["p", "q"]


def test_prediction_copes_with_unseen_names_and_with_cases_not_yet_under_way():
    running = [by("open:stranger"), by("novel:s0", "check:s0"), [{"activity": "open", "lifecycle": "start"}]]
    model = Mined(ROUTINE)
    assert likeliest(model, running) == ["check", "pay", "open"]
    assert [row["probability"] for row in predicted(model, [["novel"]], top=9)] == [0.2] * 5


def test_a_cases_prediction_does_not_depend_on_the_other_running_cases(monkeypatch):
    model, running = Mined(random_traces(0), clusters=2), random_traces(1)
    alone = [row["probability"] for trace in running for row in predicted(model, [trace], top=2)]
    monkeypatch.setattr(prediction, "_CELLS", 20)
    assert [row["probability"] for row in predicted(model, running, top=2)] == alone


def test_the_predictor_is_bounded_and_a_case_cut_short_has_no_end(monkeypatch):
    monkeypatch.setattr(precedents, "MOST_EVENTS", 10)
    model = Mined(["ab" * 50])
    assert len(model["precedent"]) == 10
    assert [row["activity"] for row in predicted(model, ["ab" * 5], top=9)] == ["a", "b"]


def test_asking_for_no_predictions_is_refused():
    with pytest.raises(InputError, match="--top"):
        predicted(Mined(["a"]), ["a"], top=0)
