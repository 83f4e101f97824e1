"""Flagging."""

import pytest

from kg.analyses.unusual import mine as flagging
from tests.analyses.logs import ROUTINE, Mined, by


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
