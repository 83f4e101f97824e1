"""Charts of the clustering: a heat map of profiles, and the silhouette of each number of clusters."""

import collections
from collections.abc import Mapping, Sequence

from kg.analyses.clusters import ANALYSIS, WEAK_SILHOUETTE
from kg.analyses.clusters.shown import Cluster, all_clusters, main_clusters, work_of
from kg.rdf.vocabulary import KG
from kg.text import counted
from kg.web.facts import Facts, Fields
from kg.web.figure import Figure, NoFigureError
from kg.web.graphviz import Cell
from kg.web.lettering import fit, percent, shown, width
from kg.web.palette import BLUE, FAINT, MUTED, ink_on, tint
from kg.web.selection import fairly, omitted

_MOST_ROWS = 30
_MOST_MEMBERS = 72
_CLUSTER_COLUMN = 39
_MEMBERS_WIDTH = 620
_STEPS = 200  # the columns that a bar of length 1 spans


def profiles(facts: Facts) -> Figure:
    """A row for each activity; a column for each cluster and then, in a log that is not too large, member."""
    clusters = main_clusters(facts)
    work = {cluster: {w.activity: w.times for w in work_of(facts, cluster)} for cluster in clusters}
    shares = [(times / c.events, name) for c in clusters for name, times in work[c].items()]
    names = list(dict.fromkeys(name for _, name in sorted(shares, key=lambda share: -share[0])))[:_MOST_ROWS]
    names.sort(key=lambda name: (facts.activities[name].cluster, facts.activities[name].rank))

    labels = [
        Cell(fit(name, 250, 12), align="right", tooltip=shown(name), activity=facts.activities[name].rank)
        for name in names
    ]
    titles = [Cell(span=2), Cell("Clusters", bold=True, align="left", span=len(clusters) + 1)]
    bands = [Cell(), Cell(width=6), *(_band(cluster, 1) for cluster in clusters), Cell(width=20)]
    gap = [Cell()] * (len(names) + 1)
    columns = [[Cell(), *labels], gap]
    columns += [
        _column(names, work[c], _CLUSTER_COLUMN, shown(f"Cluster {c.number}: {c.name}")) for c in clusters
    ]

    parts = {
        "activities": (len(names), len(facts.activities)),
        "clusters": (len(clusters), len(all_clusters(facts))),
    }
    caption = "Each column shows how its events divide over the activities; darker is a larger share."
    if facts.has_few(KG.ProfileEntry):
        coloured = [
            member for member in facts.rows("report/clusters-members") if member["cluster"] <= len(clusters)
        ]
        members = fairly(coloured, lambda member: member["cluster"], _MOST_MEMBERS)
        drawn = list(zip(members, _member_columns(facts, names, members), strict=True))
        for cluster in clusters:
            if mates := [column for member, column in drawn if member["cluster"] == cluster.number]:
                bands += [_band(cluster, len(mates)), Cell(width=2)]
                columns += [gap, *mates]
        titles.append(Cell("Originators", bold=True, align="left", span=len(members) + len(clusters)))
        parts["originators"] = (len(members), facts.totals["originators"])
    else:
        caption += " This log has too many profiles to draw each originator's."
    grid = [titles, bands, *zip(*columns, strict=True)]
    return Figure(ANALYSIS.figures["profiles"], grid, caption, omitted(parts))


def _band(cluster: Cluster, span: int) -> Cell:
    colour = cluster.colour
    return Cell(
        str(cluster.number), span=span, height=18, fill=colour, ink=ink_on(colour), size=11, bold=True
    )


def _member_columns(facts: Facts, names: Sequence[str], members: Sequence[Fields]) -> list[list[Cell]]:
    counts: dict[str, dict[str, int]] = collections.defaultdict(dict)
    for entry in facts.rows("report/clusters-profiles"):
        counts[entry["originator"]][entry["activity"]] = entry["count"]
    room = min(90, _MEMBERS_WIDTH // max(1, len(members))) - 1
    named = room >= 59 or all(width(member["originator"], 10) < room for member in members)
    return [
        _column(names, counts[who], room, f"{shown(who)}: {counted(events, 'event')}", who if named else "")
        for who, _, events in map(dict.values, members)
    ]


def _column(
    names: Sequence[str], counts: Mapping[str, int], room: int, tooltip: str, heading: str = ""
) -> list[Cell]:
    total = sum(counts.values())
    cells = [Cell(fit(heading, room, 10), size=10, ink=MUTED, tooltip=tooltip)]
    for times in (counts.get(name, 0) for name in names):
        fill = tint(BLUE, 0.06 + 0.94 * (times / total) ** 0.5) if times else tint(FAINT, 0.08)
        text = percent(times, total) if times and room >= _CLUSTER_COLUMN else ""
        cells.append(Cell(text, width=room, height=19, fill=fill, ink=ink_on(fill), size=10, tooltip=tooltip))
    return cells


def trials(facts: Facts) -> list[Fields]:
    return [row for row in facts.rows("silhouettes") if row["silhouette"] is not None]


def silhouettes(facts: Facts) -> Figure:
    """A bar for each trial. The rows between the bars hold the dashes of the line."""
    main_clusters(facts)  # refuses a log that has none
    if not trials(facts):
        raise NoFigureError(
            "All originators are in one cluster, which has no silhouette. Draw profiles instead."
        )
    lowest = min(0, *(trial["silhouette"] for trial in trials(facts)))

    def stretch(start: float, end: float, fill: str | None = None, height: int = 8) -> Cell:
        span = max(1, round(end * _STEPS) - round(start * _STEPS))
        return Cell(span=span, width=2 * span - 1, height=height, fill=fill)

    left = lowest - 0.04
    dash = [Cell(span=2, height=8), stretch(left, WEAK_SILHOUETTE), stretch(0, 0, MUTED)]
    grid = [
        [Cell("clusters (k)", ink=MUTED), Cell("silhouette", ink=MUTED, width=70), stretch(left, 1)],
        dash,
    ]
    for trial in trials(facts):
        chosen, (start, end) = trial["chosen"], sorted((0, trial["silhouette"]))
        texts = [Cell(text, bold=chosen) for text in (str(trial["k"]), f"{trial['silhouette']:z.3f}")]
        bar = stretch(start, end, BLUE if chosen else tint(BLUE, 0.3), height=16)
        grid += [[*texts, stretch(left, start), bar], dash]
    caption = (
        f"A higher silhouette means more distinct clusters; short of the dashed line, at {WEAK_SILHOUETTE}, "
        "they are weak. The dark bar is the number that was used."
    )
    return Figure(ANALYSIS.figures["silhouettes"], grid, caption)
