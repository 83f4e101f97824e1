"""What the page's script shows: the searchable tables, and the details of each activity."""

import dataclasses
import itertools
from collections.abc import Iterable, Sequence
from typing import Any

from kg.report.concept_maps import SETS
from kg.report.facts import Activity, Facts
from kg.report.lettering import duration, percent, shown

# These keep the page under 5 MB.
MOST_ACTIVITIES = 2_000
MOST_PATHS = 5_000
MOST_ROWS = 2_000
_LONGEST_IRI = 600

Cell = str | int  # text, or the rank of an activity


@dataclasses.dataclass(frozen=True)
class Table:
    title: str
    queries: Sequence[str]  # the packaged ones that give every row
    columns: Sequence[str]  # those of numbers start with "#"
    rows: list[Sequence[Cell]]
    total: int


def details(facts: Facts) -> list[dict[str, Any]]:
    """By rank, each activity's name, IRI and figures."""
    return [
        {
            "name": shown(activity.activity),
            "iri": activity.node if len(activity.node) <= _LONGEST_IRI else None,
            "figures": _figures(activity, facts),
        }
        for activity in itertools.islice(facts.activities.values(), MOST_ACTIVITIES)
    ]


def _figures(activity: Activity, facts: Facts) -> list[str]:
    """In the order of the terms in the page's panel."""
    return [
        f"{activity.events:,}",
        f"{activity.cases:,} ({percent(activity.cases, facts.totals['cases'])})",
        f"{activity.starts:,}",
        f"{activity.ends:,}",
        f"{activity.repeats:,}",
        duration(activity.duration),
        shown(activity.concept, 60),
        f"{SETS[activity.set]} ({activity.set})",
        shown(activity.parent, 60),
        shown(f"{activity.cluster}: {facts.clusters[activity.cluster - 1].name}", 60)
        if activity.cluster
        else "",
    ]


def tables(facts: Facts) -> dict[str, Table]:
    def named(name: str) -> Cell:
        activity = facts.activities.get(name)
        return activity.rank if activity and activity.rank < MOST_ACTIVITIES else shown(name, 40)

    found = {
        "activities": _table(
            "Activities",
            ["activities"],
            ["Activity", "#Events", "#Cases", "#Starts", "#Ends"],
            (
                (a.rank, *(f"{n:,}" for n in (a.events, a.cases, a.starts, a.ends)))
                for a in facts.activities.values()
            ),
            len(facts.activities),
            MOST_ACTIVITIES,
        ),
        "paths": _table(
            "Directly-follows pairs",
            ["directly-follows"],
            ["From", "To", "#Times", "#Dependency", f"#Median {facts.totals['measure']}", "Edge by"],
            (
                (
                    named(p.source),
                    named(p.target),
                    f"{p.times:,}",
                    f"{p.dependency:.3f}",
                    duration(p.wait),
                    p.rule or "",
                )
                for p in facts.paths
            ),
            len(facts.paths),
            MOST_PATHS,
        ),
        "fuzzy": _table(
            "Edges of the fuzzy model",
            ["fuzzy-model"],
            ["From", "To", "#Significance", "#Correlation", "#Directly follows"],
            (
                (
                    named(e.source),
                    named(e.target),
                    f"{e.significance:.3f}",
                    f"{e.correlation:.3f}",
                    f"{e.times:,}",
                )
                for e in facts.fuzzy_edges
            ),
            len(facts.fuzzy_edges),
        ),
        "links": _table(
            "Links between concepts",
            ["concepts"],
            ["Parent", "Relation", "Concept", "Set", "#Events"],
            (
                (shown(k.parent, 60), shown(k.relation, 40), shown(k.concept, 60), k.set, f"{k.events:,}")
                for k in facts.links
            ),
            len(facts.links),
        ),
        "members": _table(
            "Originators",
            ["clusters"],
            ["Originator", "Cluster", "#Events"],
            ((shown(m.originator, 60), f"cluster {m.cluster}", f"{m.events:,}") for m in facts.members),
            sum(cluster.size for cluster in facts.clusters),
        ),
        "steps": _table(
            "Steps within and between clusters",
            ["cluster-models", "cluster-handovers"],
            ["From", "Activity", "To", "Next activity", "#Times"],
            (
                (f"cluster {s.giver}", named(s.source), f"cluster {s.taker}", named(s.target), f"{s.times:,}")
                for s in facts.steps
            ),
            len(facts.steps),
        ),
    }
    if facts.suggestions is not None:
        found["suggestions"] = _table(
            "Suggestions",
            ["suggestions"],
            ["Originator", "Has not yet performed", "#Cluster mates who have"],
            (
                (shown(row["originator"], 60), named(row["activity"]), percent(row["support"]))
                for row in sorted(facts.suggestions, key=lambda row: -row["support"])
            ),
            len(facts.suggestions),
        )
    if facts.unusual_events is not None:
        found["unusual"] = _table(
            "Unusual events",
            ["unusual-events"],
            ["Case", "Activity", "Originator", "#Score", "Reason"],
            (
                (
                    shown(row["case"], 60),
                    named(row["activity"]),
                    shown(row["originator"], 60),
                    f"{row['score']:.1f}",
                    shown(row["reason"]),
                )
                for row in facts.unusual_events
            ),
            len(facts.unusual_events),
            MOST_ROWS // 4,
        )
    return found


def _table(
    title: str,
    queries: Sequence[str],
    columns: Sequence[str],
    rows: Iterable[Sequence[Cell]],
    total: int,
    most: int = MOST_ROWS,
) -> Table:
    return Table(title, queries, columns, list(itertools.islice(rows, most)), total)
