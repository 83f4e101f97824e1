import pytest

from tests.ingest.plain import load, step, traces, xes
from tests.ingest.test_read import by_case, in_partitions

# Two cases that overlap in time, each of which goes A, B, C, D in two minutes.
EVENTS = [(case, "ABCD"[at], f"2024-03-14 09:0{case + at // 2 * 2}") for case in (1, 2) for at in range(4)]
BY_TIME = sorted(EVENTS, key=lambda event: event[2])
IN_ORDER = {"1": list("ABCD"), "2": list("ABCD")}


def table(events):
    return "case,activity,time\n" + "".join("{},{},{}\n".format(*event) for event in events)


@pytest.mark.parametrize(
    "events",
    [
        pytest.param(BY_TIME, id="oldest first"),
        pytest.param(BY_TIME[::-1], id="newest first"),
        pytest.param(EVENTS[::-1], id="the newest case first, and its newest event"),
        pytest.param(EVENTS[3::-1] + EVENTS[:3:-1], id="by case, then newest first"),
        pytest.param(EVENTS[4:] + EVENTS[:4], id="the newest case first, and its oldest event"),
    ],
)
@pytest.mark.parametrize("size", [1, 50])
def test_equal_times_follow_the_way_that_the_file_runs_however_it_is_cut(write, events, size):
    path = write(table(events))
    (whole, account), (parts, parted_account) = load(path), in_partitions(path, size, 2)
    assert traces(whole) == IN_ORDER
    assert (by_case(*parts), parted_account) == (by_case(whole), account)


def test_each_file_runs_its_own_way(write):
    log, account = load([write(table(EVENTS[:4]), "up.csv"), write(table(EVENTS[:3:-1]), "down.csv")])
    assert traces(log) == IN_ORDER
    assert account.notes[0].startswith("The newest rows come first in 1 file")


def test_the_pages_of_a_newest_first_export_may_part_equal_times(write):
    pages = [write(table(BY_TIME[:4:-1]), "1.csv"), write(table(BY_TIME[4::-1]), "2.csv")]
    assert traces(load(pages)[0]) == traces(load(pages[::-1])[0]) == IN_ORDER


def test_one_late_row_does_not_turn_a_file_round(write):
    events = [(day, activity, f"2024-03-{day}") for day in range(10, 30) for activity in "AB"]
    assert traces(load(write(table([*events, (29, "Late", "2024-03-28")])))[0])["10"] == ["A", "B"]


def test_the_order_of_traces_says_nothing_of_their_events(write):
    time = '<date key="time:timestamp" value="2024-03-{}T00:00:00Z"/>'
    newest_first = ([step(activity) + time.format(day) for activity in "AB"] for day in (15, 14, 13))
    assert list(traces(load(write(xes(*newest_first), "log.xes"))[0]).values()) == [["A", "B"]] * 3
