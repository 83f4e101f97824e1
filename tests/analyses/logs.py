"""Small event logs written out in tests, and a model's tables with names in place of codes."""

import itertools
import json
import random
from pathlib import Path

import numpy as np
import pyarrow as pa

from kg.analyses.registry import ANALYSES
from kg.analyses.study import Study
from kg.execution.sites import SLICE, InMemory
from kg.jobs.options import BuildOptions
from kg.log.eventlog import Attribute, Coded, EventLog
from kg.log.lifting import Lifting
from kg.rdf.vocabulary import Home

SECOND = 10**9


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


ROUTINE = [by(f"open:s{n % 3}", f"check:s{n % 3}", f"pay:t{n % 3}", f"file:t{n % 3}") for n in range(120)]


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
    """A log with every analysis run on it. `mined["follows"]` is that table, with names in place of codes."""

    def __init__(self, log, **options):
        self.log = log if isinstance(log, EventLog) else log_of(log)
        self.study = Study(InMemory(self.log.split(SLICE))).run(ANALYSES, BuildOptions(**options))
        self.notes = tuple(note for result in self.study.results.values() for note in result.notes)
        lifting = Lifting(Home.of("log"), self.log)
        self.tables = {rows.table.name: rows.named(lifting) for rows in self.study.tables}
        [self.totals] = self["totals"].to_pylist()

    def __getitem__(self, table):
        return self.tables[table]

    def rows(self, table, *columns):
        return list(zip(*(self[table][column].to_pylist() for column in columns), strict=True))

    def members(self):
        """The originators of each cluster, in the clusters' order."""
        rows = self.rows("membership", "originator", "cluster")
        return [{name for name, cluster in rows if cluster == n + 1} for n in range(len(self["cluster"]))]

    def fuzzy_graph(self):
        """The fuzzy model's nodes and edges, with a node as the tuple of its members' names."""
        members = {}
        for node, member in self.rows("fuzzy-member", "node", "member"):
            members[node] = (*members.get(node, ()), member)
        return (
            {members[node["node"]]: node for node in self["fuzzy-node"].to_pylist()},
            {(members[e["source"]], members[e["target"]]): e for e in self["fuzzy-edge"].to_pylist()},
        )
