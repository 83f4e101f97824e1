"""The clusters as all views read and draw them. A cluster's colour always comes with its number."""

from collections.abc import Collection
from typing import NamedTuple

from kg.text import counted
from kg.web.diagram import Node
from kg.web.facts import Facts
from kg.web.figure import NoFigureError
from kg.web.palette import CATEGORIES, FAINT, INK, blend, tint

NO_CLUSTERS = (
    "No mined event has an originator, so there are no clusters. "
    "If a column names them, build with --originator COLUMN."
)


class Cluster(NamedTuple):
    number: int  # from 1, by size
    name: str
    size: int
    events: int

    @property
    def colour(self) -> str:
        return CATEGORIES[self.number - 1] if self.number <= len(CATEGORIES) else FAINT

    @property
    def wash(self) -> str:
        """Its colour, light enough for dark text."""
        return tint(self.colour, 0.4)

    @property
    def outline(self) -> str:
        """Its colour, dark enough for a line on white."""
        return blend(self.colour, INK, 0.2)

    def box(self, name: str, note: str = "", activity: int | None = None) -> Node:
        return Node(name=name, note=note, fill=self.wash, stroke=self.outline, activity=activity)

    def node(self) -> Node:
        name, note = f"{self.number}: {self.name}", counted(self.size, "originator")
        return Node(name=name, note=note, fill=self.wash, stroke=self.outline, pill=True, room=240)


class Work(NamedTuple):
    """A cluster's part in an activity."""

    cluster: int
    activity: str
    times: int
    affinity: float


def all_clusters(facts: Facts) -> list[Cluster]:
    return facts.records("report/clusters", Cluster)


def main_clusters(facts: Facts) -> list[Cluster]:
    """The largest, which have a colour, for a figure that cannot do without them."""
    if clusters := all_clusters(facts):
        return clusters[: len(CATEGORIES)]
    raise NoFigureError(NO_CLUSTERS)


def all_work(facts: Facts) -> list[Work]:
    return facts.records("report/clusters-work", Work)


def work_of(facts: Facts, cluster: Cluster) -> list[Work]:
    """Its most typical activity first."""
    return [work for work in all_work(facts) if work.cluster == cluster.number]


def legend(facts: Facts, present: Collection[int | None]) -> list[tuple[str, str]]:
    return [(c.wash, f"{c.number}: {c.name}") for c in all_clusters(facts) if c.number in present]
