"""What the pictures need from the graph. Each query runs once, when first needed, and none reads events."""

import dataclasses
from functools import cached_property
from typing import Any, NamedTuple

from kg.folder.folder import Folder
from kg.rdf.vocabulary import KG
from kg.resources import QUERIES
from kg.sparql.index import Index
from kg.sparql.query import Query

Row = dict[str, Any]

# Profiles, suggestions and unusual events can run to millions of triples. Every build would wait for them.
MOST_TRIPLES = 16_000


@dataclasses.dataclass(frozen=True)
class Activity:
    rank: int  # from 0, by events
    node: str
    activity: str
    events: int
    cases: int
    starts: int
    ends: int
    repeats: int
    duration: float | None
    concept: str
    set: str
    parent: str
    cluster: int | None


class Path(NamedTuple):
    source: str
    target: str
    times: int
    dependency: float
    rule: str | None
    wait: float | None


class FuzzyNode(NamedTuple):
    name: str
    significance: float
    members: int


class FuzzyEdge(NamedTuple):
    source: str
    target: str
    significance: float
    correlation: float
    times: int


class Link(NamedTuple):
    parent: str
    parent_set: str
    relation: str
    concept: str
    set: str
    events: int


class Cluster(NamedTuple):
    number: int
    name: str
    size: int
    events: int


class Work(NamedTuple):
    cluster: int
    activity: str
    times: int
    affinity: float


class Step(NamedTuple):
    giver: int
    source: str
    taker: int
    target: str
    times: int


class Member(NamedTuple):
    originator: str
    cluster: int
    events: int


def packaged(name: str) -> Query:
    return Query((QUERIES / f"{name}.rq").read_text("utf-8"), name)


class Facts:
    """Lists are in order of importance, so that a picture can take their beginning."""

    def __init__(self, folder: Folder) -> None:
        self._index = Index(folder)
        self.name = folder.manifest.home.name
        self.conforms = folder.manifest.conforms

    @cached_property
    def totals(self) -> Row:
        return self._rows("summary")[0] | self._rows("report/run")[0]

    def provenance(self, kind: str) -> list[tuple[str, Any]]:
        return [(row["name"], row["value"]) for row in self._provenance if row["kind"] == kind]

    def setting(self, name: str) -> float:
        return float(dict(self.provenance("setting"))[name])

    @cached_property
    def activities(self) -> dict[str, Activity]:
        rows = self._rows("report/activities")
        return {row["activity"]: Activity(rank, **row) for rank, row in enumerate(rows)}

    @cached_property
    def paths(self) -> list[Path]:
        paths = (Path(*row.values()) for row in self._rows("report/paths"))
        return sorted(paths, key=lambda path: (-path.times, path))

    @cached_property
    def timed(self) -> bool:
        return any(path.wait is not None for path in self.paths)

    @cached_property
    def fuzzy_nodes(self) -> list[FuzzyNode]:
        return [FuzzyNode(**row) for row in self._rows("report/fuzzy-nodes")]

    @cached_property
    def fuzzy_edges(self) -> list[FuzzyEdge]:
        edges = [
            FuzzyEdge(row["source"], row["target"], row["significance"], row["correlation"], row["count"])
            for row in self._rows("fuzzy-model")
        ]
        return sorted(edges, key=lambda edge: (-edge.significance, edge))

    @cached_property
    def links(self) -> list[Link]:
        return [Link(**row) for row in self._rows("report/links")]

    @cached_property
    def clusters(self) -> list[Cluster]:
        return [Cluster(**row) for row in self._rows("report/clusters")]

    @cached_property
    def work(self) -> dict[int, list[Work]]:
        """By cluster, its most typical activity first."""
        work: dict[int, list[Work]] = {cluster.number: [] for cluster in self.clusters}
        for row in self._rows("report/work"):
            work[row["cluster"]].append(Work(*row.values()))
        return work

    @cached_property
    def steps(self) -> list[Step]:
        steps = (Step(*row.values()) for row in self._rows("report/cluster-steps"))
        return sorted(steps, key=lambda step: (-step.times, step))

    @cached_property
    def members(self) -> list[Member]:
        return [Member(**row) for row in self._rows("report/members")]

    @cached_property
    def silhouettes(self) -> list[Row]:
        return [row for row in self._rows("silhouettes") if row["silhouette"] is not None]

    @cached_property
    def profiles(self) -> list[Row] | None:
        return self._if_few(KG.ProfileEntry, "report/profiles")

    @cached_property
    def suggestions(self) -> list[Row] | None:
        return self._if_few(KG.Suggestion, "suggestions")

    @cached_property
    def unusual_events(self) -> list[Row] | None:
        return self._if_few(KG.UnusualEvent, "unusual-events")

    @cached_property
    def _provenance(self) -> list[Row]:
        return self._rows("provenance")

    def _if_few(self, of_class: str, query: str) -> list[Row] | None:
        return self._rows(query) if self._index.size(of_class) <= MOST_TRIPLES else None

    def _rows(self, query: str) -> list[Row]:
        return self._index.ask(packaged(query)).records()
