"""Charts of the clustering: a heat map of profiles, and the silhouette of each number of clusters."""

import collections
import math
from collections.abc import Iterator, Mapping

from kg.text import counted
from kg.web import palette
from kg.web.catalogue import TITLES
from kg.web.cluster_maps import main_clusters
from kg.web.facts import Activity, Facts, Member
from kg.web.figure import Figure
from kg.web.lettering import fit, percent, shown, width
from kg.web.palette import BLUE, FAINT, MUTED, RULE, ink_on, tint
from kg.web.scene import Box, Group, Scene, Shape, Text, line
from kg.web.selection import fairly, omitted

_MOST_ROWS = 30
_MOST_MEMBERS = 72
_ROW = 20
_HEAD = 62  # where the first row begins
_CLUSTER_COLUMN = 40
_MEMBERS_WIDTH = 620
_WEAK = 0.25


def profiles(facts: Facts) -> Figure:
    """A row for each activity; a column for each cluster and then, in a log that is not too large, member."""
    clusters = main_clusters(facts)
    works = [work for cluster in clusters for work in facts.work[cluster.number]]
    by_share = sorted(works, key=lambda w: -w.times / clusters[w.cluster - 1].events)
    names = list(dict.fromkeys(work.activity for work in by_share))[:_MOST_ROWS]
    rows = sorted((facts.activities[name] for name in names), key=lambda a: (a.cluster, a.rank))
    labels = [fit(activity.activity, 250, 12) for activity in rows]
    x = left = max(width(label, 12) for label in labels) + 16
    groups = [
        Group(
            [Text(left - 8, _middle(at), label, anchor="end")],
            "row",
            shown(row.activity),
            {"activity": row.rank},
        )
        for at, (row, label) in enumerate(zip(rows, labels, strict=True))
    ]
    groups.append(Group([Text(x, 10, "Clusters", 12, anchor="start", bold=True)]))
    for cluster in clusters:
        counts = {work.activity: work.times for work in facts.work[cluster.number]}
        shapes = [*_band(x, _CLUSTER_COLUMN, cluster.number), *_cells(x, _CLUSTER_COLUMN, rows, counts)]
        groups.append(Group(shapes, tooltip=shown(f"Cluster {cluster.number}: {cluster.name}")))
        x += _CLUSTER_COLUMN

    parts = {
        "activities": (len(rows), len(facts.activities)),
        "clusters": (len(clusters), len(facts.clusters)),
    }
    caption = "Each column shows how its events divide over the activities; darker is a larger share."
    if facts.profiles is None:
        caption += " This log has too many profiles to draw each originator's."
    else:
        coloured = [member for member in facts.members if member.cluster <= len(clusters)]
        members = fairly(coloured, lambda member: member.cluster, _MOST_MEMBERS)
        x = _draw_members(groups, facts, members, rows, max(x, left + 50) + 22)
        parts["originators"] = (len(members), facts.totals["originators"])
    return Figure(
        TITLES["profiles"], Scene(x + 4, _HEAD + len(rows) * _ROW + 6, groups), caption, omitted(parts)
    )


def _draw_members(
    groups: list[Group], facts: Facts, members: list[Member], rows: list[Activity], x: float
) -> float:
    """Add the originators' columns from x on, and return where they end."""
    counts: dict[str, dict[str, int]] = collections.defaultdict(dict)
    for entry in facts.profiles or ():
        counts[entry["originator"]][entry["activity"]] = entry["count"]
    column = min(90, _MEMBERS_WIDTH // max(1, len(members)))
    named = column >= 60 or all(width(member.originator, 10) < column for member in members)
    groups.append(Group([Text(x, 10, "Originators", 12, anchor="start", bold=True)]))
    for number in sorted({member.cluster for member in members}):
        mates = [member for member in members if member.cluster == number]
        groups.append(Group(_band(x, column * len(mates), number)))
        for member in mates:
            shapes = list(_cells(x, column, rows, counts[member.originator]))
            if named:
                shapes.append(Text(x + column / 2, _HEAD - 9, fit(member.originator, column, 10), 10, MUTED))
            groups.append(
                Group(shapes, tooltip=f"{shown(member.originator)}: {counted(member.events, 'event')}")
            )
            x += column
        x += 4
    return x


def _middle(row: int) -> float:
    return _HEAD + (row + 0.5) * _ROW - 0.5


def _band(x: float, span: float, cluster: int) -> list[Shape]:
    colour = palette.of_cluster(cluster)
    number = Text(x + (span - 1) / 2, 33, str(cluster), 11, ink_on(colour), bold=True)
    return [Box(x, 24, span - 1, 18, colour, radius=3), number]


def _cells(x: float, column: float, rows: list[Activity], counts: Mapping[str, int]) -> Iterator[Shape]:
    total = sum(counts.values())
    yield Box(x, _HEAD, column - 1, len(rows) * _ROW - 1, tint(FAINT, 0.08))
    for at, activity in enumerate(rows):
        if times := counts.get(activity.activity):
            fill = tint(BLUE, 0.06 + 0.94 * math.sqrt(times / total))
            yield Box(x, _HEAD + at * _ROW, column - 1, _ROW - 1, fill)
            if column >= _CLUSTER_COLUMN:
                yield Text(x + column / 2, _middle(at), percent(times, total), 10, ink_on(fill))


def silhouettes(facts: Facts) -> Figure:
    trials = facts.silhouettes
    left, top, tall = 40, 22, 180
    column = max(36, min(64, 520 // len(trials)))
    right = left + column * len(trials)
    floor = min(0, math.floor(4 * min(trial["silhouette"] for trial in trials)))  # in quarters

    def y(silhouette: float) -> float:
        return top + tall * (1 - silhouette) / (1 - floor / 4)

    shapes: list[Shape] = []
    for level in (quarter / 4 for quarter in range(floor, 5)):
        weak = level == _WEAK
        shapes.append(line((left, y(level)), (right, y(level)), MUTED if weak else RULE, dashed=weak))
        shapes.append(Text(left - 6, y(level), f"{level:.2f}", 11, MUTED, "end"))
    for at, trial in enumerate(trials):
        x, score, chosen = left + (at + 0.5) * column, trial["silhouette"], trial["chosen"]
        upper, lower = y(max(score, 0)), y(min(score, 0))
        shapes += [
            Box(
                x - 0.3 * column,
                upper,
                0.6 * column,
                max(1, lower - upper),
                BLUE if chosen else tint(BLUE, 0.3),
            ),
            Text(x, upper - 9, f"{score:z.3f}", 11, bold=chosen),
            Text(x, top + tall + 13, str(trial["k"]), 12, bold=chosen),
        ]
    shapes.append(Text((left + right) / 2, top + tall + 33, "clusters (k)", 12, MUTED))
    caption = (
        "A higher silhouette means more distinct clusters; below the dashed line they are weak. "
        "The dark bar is the number that was used."
    )
    return Figure(TITLES["silhouettes"], Scene(right + 10, top + tall + 46, [Group(shapes)]), caption)
