"""The whole model against plain loops over the events, and on logs of degenerate shape."""

import collections
import itertools
import statistics
import subprocess
import sys

import pytest

from tests.analyses.logs import SECOND, Mined, by, random_traces


def plainly_mined(traces):
    """The mined events of each trace, each with the time of the start event that it completes."""
    for trace in traces:
        waiting, mined = collections.defaultdict(collections.deque), []
        for event in trace:
            lifecycle, queue = (event.get("lifecycle") or "").lower(), waiting[event["activity"]]
            if lifecycle == "start":
                queue.append(event["time"])
            else:
                mined.append({**event, "start": queue.popleft() if queue and lifecycle else None})
        if mined:
            yield mined


def mean_and_median(nanoseconds):
    if not nanoseconds:
        return None, None
    return tuple(
        pytest.approx(middle(nanoseconds) / SECOND, rel=1e-14, abs=1e-9)
        for middle in (statistics.mean, statistics.median)
    )


@pytest.mark.parametrize("seed", range(20))
def test_activities_agree_with_plain_counting(seed):
    traces = random_traces(seed, activities="abc")
    mined = list(plainly_mined(traces))
    model = Mined(traces, clusters=1)
    of_mined = {
        row[0]: row[1:] for row in model.rows("mined-activity", *model["mined-activity"].column_names)
    }
    for activity, *found in model.rows("activity", "activity", "events", "mined_events"):
        found += of_mined.get(activity, (0, 0, 0, 0, 0, None, None))
        per_case = [[event for event in trace if event["activity"] == activity] for trace in mined]
        events = list(itertools.chain(*per_case))
        assert found == [
            sum(event["activity"] == activity for trace in traces for event in trace),
            len(events),
            sum(map(bool, per_case)),
            sum(trace[0]["activity"] == activity for trace in mined),
            sum(trace[-1]["activity"] == activity for trace in mined),
            sum(len(case[1:]) for case in per_case),
            sum(len(case) > 1 for case in per_case),
            *mean_and_median(
                [event["time"] - event["start"] for event in events if event["start"] is not None]
            ),
        ]
    assert (model.totals["cases"], model.totals["mined_cases"]) == (len(traces), len(mined))
    assert (model.totals["events"], model.totals["mined_events"]) == (
        sum(map(len, traces)),
        sum(map(len, mined)),
    )


@pytest.mark.parametrize("seed", range(20))
def test_follows_and_handovers_agree_with_plain_counting(seed):
    traces = random_traces(seed, activities="abc")
    waits, loops, handovers = collections.defaultdict(list), collections.Counter(), collections.Counter()
    for trace in plainly_mined(traces):
        for earlier, later in itertools.pairwise(trace):
            began = later["time"] if later["start"] is None else later["start"]
            waits[earlier["activity"], later["activity"]].append(max(began - earlier["time"], 0))
            if len({earlier["originator"], later["originator"]} - {None}) == 2:
                handovers[earlier["originator"], later["originator"]] += 1
        names = [event["activity"] for event in trace]
        loops.update((a, b) for a, b, c in zip(names, names[1:], names[2:], strict=False) if a == c != b)
    model = Mined(traces, clusters=1)
    assert model.rows("follows", "source", "target", "count", "loops", "mean_wait", "median_wait") == [
        (*pair, len(spans), loops[pair], *mean_and_median(spans)) for pair, spans in sorted(waits.items())
    ]
    assert model.rows("handover", "from_originator", "to_originator", "count") == [
        (*pair, count) for pair, count in sorted(handovers.items())
    ]


def test_a_start_column_gives_durations_and_waiting_times():
    events = [("a", 5, 10), ("b", 14, 20), ("c", 18, 21), ("d", 31, 30)]
    model = Mined(
        [[{"activity": a, "start": start * SECOND, "time": end * SECOND} for a, start, end in events]]
    )
    assert model.totals["time_measure"] == "waiting time"
    assert model["mined-activity"]["median_duration"].to_pylist() == [5, 6, 3, None]
    assert model["follows"]["mean_wait"].to_pylist() == [4, 0, 9]
    assert (model.totals["first_time"].value, model.totals["last_time"].value) == (5 * SECOND, 31 * SECOND)


def test_waits_of_centuries_neither_wrap_nor_overflow():
    model = Mined([[{"activity": "a", "time": -8 * 10**18}, {"activity": "b", "time": 8 * 10**18}]] * 5)
    assert model.totals["time_measure"] == "elapsed time"
    assert model.rows("follows", "mean_wait", "median_wait") == [(1.6e10, 1.6e10)]


def test_an_activity_or_originator_without_mined_events_has_a_row_but_no_part_in_the_models():
    model = Mined([[{"activity": "a", "originator": "ann", "lifecycle": "start"}], by("b:bo", "c:bo")])
    assert model.rows("activity", "activity", "events", "mined_events")[0] == ("a", 1, 0)
    assert (
        model.rows("significance", "activity") == model.rows("mined-activity", "activity") == [("b",), ("c",)]
    )
    assert model.rows("originator", "originator", "events") == [("ann", 1), ("bo", 2)]
    assert model.rows("membership", "originator", "cluster") == [("bo", 1)]
    assert model.rows("transition", "source", "target") == [("b", "c")]
    assert list(model.fuzzy_graph()[0]) == [("b",), ("c",)]


@pytest.mark.parametrize(
    ("traces", "pairs", "clusters"),
    [
        pytest.param(["a"], 0, 0, id="one event"),
        pytest.param([[{"activity": "a", "originator": "ann", "time": 0}]], 0, 1, id="one full event"),
        pytest.param(["aaa", "a"], 1, 0, id="one activity"),
        pytest.param([by("a:ann", "b:ann")], 1, 1, id="one originator"),
        pytest.param([by("a:ann"), by("a:bo"), by("a:cy")], 0, 1, id="one profile"),
    ],
)
def test_degenerate_logs_have_their_pairs_and_clusters(traces, pairs, clusters):
    for model in (Mined(traces), Mined(traces, paper=True, node_cutoff=1, edge_filter="best", clusters=3)):
        assert (len(model["follows"]), len(model["cluster"])) == (pairs, clusters)


def test_a_log_without_times_has_no_waits_and_no_period():
    model = Mined(["ab"])
    assert model.rows("follows", "mean_wait", "median_wait") == [(None, None)]
    assert model.rows("totals", "first_time", "last_time", "time_measure") == [(None, None, "elapsed time")]


def test_scikit_learn_is_not_imported_when_there_is_nothing_to_cluster(pytestconfig):
    script = "import sys, kg; kg.build('examples/insurance.csv', clusters=1); print('sklearn' in sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", script], cwd=pytestconfig.rootpath, text=True)
    assert output == "False\n"
