"""Small event logs written out in tests, and a model's tables with names in place of codes."""

import itertools
import json
import random
from pathlib import Path

import numpy as np
import pyarrow as pa

from kg.analyses.options import MiningOptions
from kg.analyses.study import mine
from kg.execution.sites import InMemory
from kg.log.eventlog import Attribute, Coded, EventLog

SECOND = 10**9
ACTIVITY_COLUMNS = {"activity", "source", "target", "split", "first", "second"}
ORIGINATOR_COLUMNS = {"originator", "from_originator", "to_originator"}


def reference(name):
    return json.loads(
        (Path(__file__).parents[1] / "data" / "reference" / f"{name}-reference.json").read_text()
    )


def log_of(traces):
    """An event is an activity, or a dict of activity, originator, lifecycle, time, start (ns) and data."""
    events = [{"activity": e} if isinstance(e, str) else e for trace in traces for e in trace]

    def coded(key):
        names = sorted({event.get(key) for event in events} - {None})
        code = {name: number for number, name in enumerate(names)}
        return Coded(
            np.array([code.get(e.get(key), -1) for e in events], np.int32), pa.array(names, pa.string())
        )

    def times(key):
        column = pa.array([event.get(key) for event in events], pa.timestamp("ns"))
        return column if column.null_count < len(column) else None

    data = [event.get("data") or {} for event in events]
    return EventLog(
        case_ids=pa.array([f"case {number}" for number in range(len(traces))]),
        case_copies=np.zeros(len(traces), np.int32),
        offsets=np.array([0, *itertools.accumulate(map(len, traces))]),
        activity=coded("activity"),
        originator=coded("originator"),
        lifecycle=coded("lifecycle"),
        mined=np.array([(event.get("lifecycle") or "").lower() != "start" for event in events]),
        time=times("time"),
        start=times("start"),
        event_attributes=tuple(
            Attribute(key, "string", pa.array([values.get(key) for values in data]))
            for key in sorted(set().union(*data))
        ),
    )


def by(*steps):
    """A trace from steps such as "a:ann", in which ann performs a."""
    return [dict(zip(("activity", "originator"), step.split(":"), strict=False)) for step in steps]


def random_traces(seed, *, cases=30, activities="abcde", originators=("ann", "bo", "bob", "cy", None)):
    """Traces with ties, lifecycles, missing originators, attributes, and gaps of every size."""
    draw = random.Random(seed)
    traces = [[{"activity": activities[0], "time": 0}]]
    for _ in range(draw.randint(1, cases)):
        gaps = [draw.choice([0, SECOND, draw.randrange(10 ** draw.randint(1, 16))]) for _ in range(12)]
        traces.append(
            [
                {
                    "activity": draw.choice(activities),
                    "originator": draw.choice(originators),
                    "lifecycle": draw.choice([None, "complete", "COMPLETE", "Start"]),
                    "time": time,
                    "data": {key: draw.choice(["low", "lower", None]) for key in ("size", "risk")}
                    | {"v": "1"},
                }
                for time in itertools.accumulate(gaps[: draw.randint(1, 12)])
            ]
        )
    return traces


class Mined:
    """A log with its model, whose fields it passes on."""

    def __init__(self, log, **options):
        self.log = log if isinstance(log, EventLog) else log_of(log)
        self.model = mine(InMemory(self.log), MiningOptions(**options))

    def __getattr__(self, name):
        return getattr(self.model, name)

    def rows(self, table, *columns):
        """Tuples of the columns, with activities and originators by name."""
        table = getattr(self.model, table)
        return list(zip(*(self._named(column, table[column]).to_pylist() for column in columns), strict=True))

    def members(self):
        """The originators of each cluster, in the clusters' order."""
        rows = self.rows("originators", "originator", "cluster")
        return [{name for name, cluster in rows if cluster == n + 1} for n in range(len(self.model.clusters))]

    def fuzzy_graph(self):
        """The fuzzy model's nodes and edges, with a node as the tuple of its members' names."""
        names = self.log.activity.names.to_pylist()
        nodes = self.model.fuzzy.nodes.to_pylist()
        members = {node["node"]: tuple(names[code] for code in node["members"]) for node in nodes}
        edges = self.model.fuzzy.edges.to_pylist()
        return (
            {members[node["node"]]: node for node in nodes},
            {(members[edge["source"]], members[edge["target"]]): edge for edge in edges},
        )

    def _named(self, column, values):
        if column in ACTIVITY_COLUMNS:
            return self.log.activity.names.take(values)
        return self.log.originator.names.take(values) if column in ORIGINATOR_COLUMNS else values
