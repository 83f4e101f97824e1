"""What the page's script shows: the searchable tables, and the details of each activity."""

import dataclasses
import itertools
from collections.abc import Sequence
from typing import Any

from kg.web.concept_maps import SETS
from kg.web.facts import Activity, Facts, Work
from kg.web.lettering import duration, percent, shown

# These bound the size of the page.
MOST_ACTIVITIES = 2_000
MOST_PATHS = 5_000
MOST_ROWS = 2_000
MOST_FINDINGS = 500
_LONGEST_IRI = 600

Cell = str | int  # text, or the rank of an activity


@dataclasses.dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]  # those of numbers start with "#"
    rows: Sequence[Sequence[Cell]]
    total: int
    queries: Sequence[str] = ()  # the packaged ones that give the rest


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
    makers = {
        "activities": _activities,
        "paths": _paths,
        "fuzzy": _fuzzy_edges,
        "links": _links,
        "members": _members,
        "steps": _steps,
        "unusual": _rare_work if facts.unusual_events is None else _unusual_events,
        "suggestions": _typical_work if facts.suggestions is None else _suggestions,
    }
    return {name: make(facts) for name, make in makers.items()}


def _named(facts: Facts, name: str) -> Cell:
    activity = facts.activities.get(name)
    return activity.rank if activity and activity.rank < MOST_ACTIVITIES else shown(name, 40)


def _activities(facts: Facts) -> Table:
    rows: list[Sequence[Cell]] = [
        (a.rank, f"{a.events:,}", f"{a.cases:,}", f"{a.starts:,}", f"{a.ends:,}")
        for a in itertools.islice(facts.activities.values(), MOST_ACTIVITIES)
    ]
    columns = "Activity", "#Events", "#Cases", "#Starts", "#Ends"
    return Table("Activities", columns, rows, len(facts.activities), ["activities"])


def _paths(facts: Facts) -> Table:
    rows = [
        (
            _named(facts, source),
            _named(facts, target),
            f"{times:,}",
            f"{dependency:.3f}",
            duration(wait),
            rule or "",
        )
        for source, target, times, dependency, rule, wait in facts.paths[:MOST_PATHS]
    ]
    columns = "From", "To", "#Times", "#Dependency", f"#Median {facts.totals['measure']}", "Edge by"
    return Table("Directly-follows pairs", columns, rows, len(facts.paths), ["directly-follows"])


def _fuzzy_edges(facts: Facts) -> Table:
    rows = [
        (
            _named(facts, source),
            _named(facts, target),
            f"{significance:.3f}",
            f"{correlation:.3f}",
            f"{times:,}",
        )
        for source, target, significance, correlation, times in facts.fuzzy_edges[:MOST_ROWS]
    ]
    columns = "From", "To", "#Significance", "#Correlation", "#Directly follows"
    return Table("Edges of the fuzzy model", columns, rows, len(facts.fuzzy_edges), ["fuzzy-model"])


def _links(facts: Facts) -> Table:
    rows = [
        (
            shown(link.parent, 60),
            shown(link.relation, 40),
            shown(link.concept, 60),
            link.set,
            f"{link.events:,}",
        )
        for link in facts.links[:MOST_ROWS]
    ]
    columns = "Parent", "Relation", "Concept", "Set", "#Events"
    return Table("Links between concepts", columns, rows, len(facts.links), ["concepts"])


def _members(facts: Facts) -> Table:
    rows = [(shown(name, 60), f"cluster {cluster}", f"{events:,}") for name, cluster, events in facts.members]
    total = sum(cluster.size for cluster in facts.clusters)
    return Table("Originators", ("Originator", "Cluster", "#Events"), rows, total, ["clusters"])


def _steps(facts: Facts) -> Table:
    rows = [
        (f"cluster {giver}", _named(facts, source), f"cluster {taker}", _named(facts, target), f"{times:,}")
        for giver, source, taker, target, times in facts.steps[:MOST_ROWS]
    ]
    columns = "From", "Activity", "To", "Next activity", "#Times"
    queries = ["cluster-models", "cluster-handovers"]
    return Table("Steps within and between clusters", columns, rows, len(facts.steps), queries)


def _unusual_events(facts: Facts) -> Table:
    events = facts.unusual_events or []
    rows = [
        (
            shown(event["case"], 60),
            _named(facts, event["activity"]),
            shown(event["originator"], 60),
            f"{event['score']:.1f}",
            shown(event["reason"]),
        )
        for event in events[:MOST_FINDINGS]
    ]
    columns = "Case", "Activity", "Originator", "#Score", "Reason"
    return Table("The most unusual first", columns, rows, len(events), ["unusual-events"])


def _rare_work(facts: Facts) -> Table:
    """The cluster-level view of unusual events: work that is rare for the cluster and for the activity."""

    def share(work: Work) -> float:
        return work.times / min(
            facts.clusters[work.cluster - 1].events, facts.activities[work.activity].events
        )

    works = (work for works in facts.work.values() for work in works)
    foreign = (work for work in works if facts.activities[work.activity].cluster != work.cluster)
    rows = [
        (f"cluster {cluster}", _named(facts, name), f"{times:,}", f"{facts.activities[name].events:,}")
        for cluster, name, times, _ in sorted(foreign, key=share)[:MOST_FINDINGS]
    ]
    columns = "Cluster", "Activity", "#Events by this cluster", "#Events in all"
    return Table("Work that another cluster usually does, the rarest first", columns, rows, len(rows))


def _suggestions(facts: Facts) -> Table:
    ranked = sorted(facts.suggestions or [], key=lambda row: -row["support"])
    rows = [
        (shown(row["originator"], 60), _named(facts, row["activity"]), percent(row["support"]))
        for row in ranked[:MOST_ROWS]
    ]
    columns = "Originator", "Has not performed", "#Mates who have"
    return Table("The best supported first", columns, rows, len(ranked), ["suggestions"])


def _typical_work(facts: Facts) -> Table:
    """The cluster-level view of suggestions."""
    rows = [
        (f"cluster {cluster}", _named(facts, name), f"{times:,}")
        for works in facts.work.values()
        for cluster, name, times, _ in works[:3]
    ][:MOST_FINDINGS]
    return Table("Work that is typical of each cluster", ("Cluster", "Activity", "#Events"), rows, len(rows))
