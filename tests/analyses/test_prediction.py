"""Predicting the next activity."""

import pytest

from kg.analyses.prediction import mine as precedents
from kg.analyses.prediction import predict as prediction
from kg.errors import InputError
from tests.analyses.logs import ROUTINE, SECOND, Mined, by, log_of, random_traces


def predicted(model, running, top=1):
    table = prediction.predict(model["precedent"], model["membership"], log_of(running), top=top)
    return table.to_pylist()


def likeliest(model, running):
    return [row["activity"] for row in predicted(model, running)]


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
