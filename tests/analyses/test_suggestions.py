"""Completing behaviour."""

from tests.analyses.logs import ROUTINE, Mined, by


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
