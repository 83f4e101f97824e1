"""The whole model against plain loops over the events, and on logs of degenerate shape."""

import collections
import dataclasses
import itertools
import pickle
import random
import statistics
import subprocess
import sys

import pyarrow as pa
import pytest

from kg.analyses.options import MiningOptions
from kg.analyses.prediction import mine as precedents
from kg.analyses.study import mine
from kg.analyses.unusual import mine as flagging
from kg.execution.sites import InMemory
from tests.analyses.logs import SECOND, Mined, by, log_of, random_traces


class Shuffled:
    """Partitions in a random order, with steps and results pickled as on a cluster."""

    def __init__(self, log, events, seed):
        self.parts = list(log.split(events))
        random.Random(seed).shuffle(self.parts)
        self.sample = self.parts[0]

    def map(self, step, title):
        step = pickle.loads(pickle.dumps(step))
        return (pickle.loads(pickle.dumps(step(part))) for part in self.parts)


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


@pytest.mark.parametrize("seed", range(12))
def test_any_partitioning_in_any_order_gives_the_same_model(seed, monkeypatch):
    # Bounds so tight that they bite, since what they keep must not depend on the partitions either.
    monkeypatch.setattr(precedents, "MOST_EVENTS", 25)
    monkeypatch.setattr(flagging, "MOST_UNUSUAL", 7)
    monkeypatch.setattr(flagging, "RARE_STEP", 0.4)
    log = log_of(random_traces(seed))
    options = MiningOptions(
        paper=seed % 2 == 0, node_cutoff=seed % 3 * 0.4, cluster_by="both", max_clusters=2
    )
    whole = mine(InMemory(log), options)
    assert mine(InMemory(log, events=40), options) == whole
    assert mine(Shuffled(log, 1 + seed, seed), options) == whole


@pytest.mark.parametrize("seed", range(20))
def test_activities_agree_with_plain_counting(seed):
    traces = random_traces(seed, activities="abc")
    mined = list(plainly_mined(traces))
    model = Mined(traces, clusters=1)
    columns = model.activities.column_names[:-1]
    for activity, *found in model.rows("activities", *columns):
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
    assert (model.cases, model.mined_cases) == (len(traces), len(mined))
    assert (model.events, model.mined_events) == (sum(map(len, traces)), sum(map(len, mined)))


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
    assert model.rows("handovers", "from_originator", "to_originator", "count") == [
        (*pair, count) for pair, count in sorted(handovers.items())
    ]


def test_a_start_column_gives_durations_and_waiting_times():
    events = [("a", 5, 10), ("b", 14, 20), ("c", 18, 21), ("d", 31, 30)]
    model = Mined(
        [[{"activity": a, "start": start * SECOND, "time": end * SECOND} for a, start, end in events]]
    )
    assert model.has_starts
    assert model.activities["median_duration"].to_pylist() == [5, 6, 3, None]
    assert model.follows["mean_wait"].to_pylist() == [4, 0, 9]
    assert (model.first_time.value, model.last_time.value) == (5 * SECOND, 31 * SECOND)


def test_waits_of_centuries_neither_wrap_nor_overflow():
    model = Mined([[{"activity": "a", "time": -8 * 10**18}, {"activity": "b", "time": 8 * 10**18}]] * 5)
    assert not model.has_starts
    assert model.rows("follows", "mean_wait", "median_wait") == [(1.6e10, 1.6e10)]


def test_an_activity_or_originator_without_mined_events_has_a_row_but_no_part_in_the_models():
    model = Mined([[{"activity": "a", "originator": "ann", "lifecycle": "start"}], by("b:bo", "c:bo")])
    assert model.rows("activities", "activity", "events", "mined_events", "significance")[0] == (
        "a",
        1,
        0,
        None,
    )
    assert model.rows("originators", "originator", "events", "cluster") == [("ann", 1, None), ("bo", 2, 1)]
    assert model.rows("transitions", "source", "target") == [("b", "c")]
    assert model.fuzzy.nodes["members"].to_pylist() == [[1], [2]]


@pytest.mark.parametrize(
    "options", [{}, {"paper": True, "node_cutoff": 1, "edge_filter": "best", "clusters": 3}]
)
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
def test_degenerate_logs_give_tables_of_the_usual_types(traces, pairs, clusters, options):
    model, usual = Mined(traces, **options).model, Mined(random_traces(0), clusters=2).model
    assert (len(model.follows), len(model.clusters)) == (pairs, clusters)
    for found, expected in [(model, usual), (model.fuzzy, usual.fuzzy)]:
        for field in dataclasses.fields(found):
            if field.type is pa.Table:
                assert getattr(found, field.name).schema == getattr(expected, field.name).schema, field.name


def test_a_log_without_times_has_no_waits_and_no_period():
    model = Mined(["ab"])
    assert model.rows("follows", "mean_wait", "median_wait") == [(None, None)]
    assert (model.first_time, model.last_time, model.has_starts) == (None, None, False)


def test_neither_scikit_learn_nor_pandas_is_imported_when_there_is_nothing_to_cluster(pytestconfig):
    script = """
import sys
from kg.ingest import options
from kg.execution import sites as partitions
from kg.ingest import read
from kg.analyses.study import MiningOptions, mine
log, _ = read.read("examples/insurance.csv", options.ReadOptions())
mine(partitions.InMemory(log), MiningOptions(clusters=1))
print(sorted(sys.modules.keys() & {"pandas", "sklearn"}))
"""
    output = subprocess.check_output([sys.executable, "-c", script], cwd=pytestconfig.rootpath, text=True)
    assert output == "[]\n"
