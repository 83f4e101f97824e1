"""How views read the graph, and what all of them need. Each query runs once, and none reads events."""

import dataclasses
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

from kg.folder.folder import Folder
from kg.sparql.index import Index
from kg.sparql.query import Query
from kg.web.lettering import shown

Fields = dict[str, Any]
Record = TypeVar("Record")

MOST_ACTIVITIES = 2_000  # that have a panel in the page
MOST_TRIPLES = 16_000  # some results run to millions, and every build would wait for them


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


class Facts:
    """Queries give their rows in order of importance, so that a view can take their beginning."""

    def __init__(self, folder: Folder, *, about: str = "") -> None:
        self.about = about  # the one type that a figure is to show
        self._index = Index(folder)
        self._rows: dict[str, list[Fields]] = {}
        self._records: dict[tuple[str, object], list[Any]] = {}
        self.name = folder.manifest.home.name
        self.conforms = folder.manifest.conforms

    def rows(self, query: str) -> list[Fields]:
        """The answer to a query in `queries/`, such as "suggestions" or "report/links"."""
        if query not in self._rows:
            self._rows[query] = self._index.ask(Query.named(query)).records()
        return self._rows[query]

    def records(self, query: str, record: Callable[..., Record]) -> list[Record]:
        """The same, as records whose fields are in the order of the query's columns."""
        if (query, record) not in self._records:
            self._records[query, record] = [record(*row.values()) for row in self.rows(query)]
        return self._records[query, record]

    def has_few(self, of_class: str) -> bool:
        """Whether the nodes of this class are few enough to be read for a view."""
        return self._index.size(of_class) <= MOST_TRIPLES

    @cached_property
    def totals(self) -> Fields:
        return self.rows("summary")[0] | self.rows("report/run")[0]

    def provenance(self, kind: str) -> list[tuple[str, Any]]:
        return [(row["name"], row["value"]) for row in self.rows("provenance") if row["kind"] == kind]

    def setting(self, name: str) -> float:
        return float(dict(self.provenance("setting"))[name])

    @cached_property
    def activities(self) -> dict[str, Activity]:
        rows = self.rows("report/activities")
        return {row["activity"]: Activity(rank, **row) for rank, row in enumerate(rows)}

    def named(self, name: str) -> str | int:
        """An activity as a cell of a listing: its rank, which opens its panel, or else its name."""
        activity = self.activities.get(name)
        return activity.rank if activity and activity.rank < MOST_ACTIVITIES else shown(name, 40)
