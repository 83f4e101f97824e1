import pytest

from tests.ingest.plain import load, step, traces, xes
from tests.ingest.test_read import by_case, in_partitions

# Two cases that overlap in time, each of which goes from A to F in three minutes.
EVENTS = [(case, "ABCDEF"[at], f"2024-03-14 09:0{case + at // 2 * 2}") for case in (1, 2) for at in range(6)]
BY_TIME = sorted(EVENTS, key=lambda event: event[2])
IN_ORDER = {"1": list("ABCDEF"), "2": list("ABCDEF")}


def table(events):
    return "case,activity,time\n" + "".join("{},{},{}\n".format(*event) for event in events)


@pytest.mark.parametrize(
    "events",
    [
        pytest.param(BY_TIME, id="oldest first"),
        pytest.param(BY_TIME[::-1], id="newest first"),
        pytest.param(EVENTS[::-1], id="the newest case first, and its newest event"),
        pytest.param(EVENTS[5::-1] + EVENTS[:5:-1], id="by case, then newest first"),
        pytest.param(EVENTS[6:] + EVENTS[:6], id="the newest case first, and its oldest event"),
    ],
)
@pytest.mark.parametrize("size", [1, 50])
def test_equal_times_follow_the_way_that_the_file_runs_however_it_is_cut(write, events, size):
    path = write(table(events))
    (whole, account), (parts, parted_account) = load(path), in_partitions(path, size, 2)
    assert traces(whole) == IN_ORDER
    assert (by_case(*parts), parted_account) == (by_case(whole), account)


def test_each_file_runs_its_own_way(write):
    log, account = load([write(table(EVENTS[:6]), "up.csv"), write(table(EVENTS[:5:-1]), "down.csv")])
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


def one_day_each(days, steps="ABC"):
    return [(day, activity, f"2024-03-{day}") for day in days for activity in steps]


@pytest.mark.parametrize(
    "events",
    [
        pytest.param(one_day_each(range(29, 9, -1)), id="the newest case first"),
        pytest.param([*one_day_each([10]), (10, "Late", "2024-03-09")], id="one back-dated row"),
        pytest.param(
            [
                event
                for day in range(29, 9, -1)
                for event in one_day_each([day]) + [(day, "Late", "2024-03-01")] * (day > 27)
            ],
            id="both",
        ),
    ],
)
def test_a_file_is_not_turned_round_unless_its_cases_step_back(write, events):
    assert traces(load(write(table(events)))[0])["10"][-3:] == ["A", "B", "C"]


def test_a_few_cases_that_step_back_are_enough_where_the_whole_file_does(write):
    events = [(10, "Early", "2024-03-08"), (11, "Early", "2024-03-09"), *one_day_each(range(10, 30))]
    assert traces(load(write(table(events[::-1])))[0])["29"] == ["A", "B", "C"]


@pytest.mark.parametrize("way", [1, -1])
def test_a_file_may_be_sorted_by_its_starts(write, way):
    steps = [("Stay", 10, 18), ("Order", 11, 11), ("Confirm", 11, 11)]
    steps += [("Bill", 19, 19), ("Pay", 20, 20)] * (way < 0)
    rows = [
        f"{day},{activity},2024-03-{day} {start}:00,2024-03-{day} {end}:00"
        for day in range(10, 15)
        for activity, start, end in steps
    ]
    log, _ = load(write("\n".join(["case,activity,start time,end time", *rows[::way]])))
    assert traces(log)["10"][:3] == ["Order", "Confirm", "Stay"]
