"""Roles against activities."""

import collections
from collections.abc import Iterator

from kg.analyses.roles import ANALYSIS
from kg.web.facts import Facts
from kg.web.figure import Figure, NoFigureError
from kg.web.graphviz import Cell
from kg.web.lettering import fit, shown, wrap
from kg.web.palette import BLUE, FAINT, ink_on, shade, tint
from kg.web.selection import omitted
from kg.web.views import Chapter, Frame, Listing, Prose, Views

_MOST_ROLES = 10
_MOST_ACTIVITIES = 50
_COLUMN = 108
_SOURCES = {
    "column": "The roles are those of the log's column.",
    "labels": "The roles are the actors that the labels name.",
    "clusters": "The log names no role, so each cluster of originators stands for one.",
}


def _work(facts: Facts) -> dict[str, dict[str, int]]:
    """Events by role and activity, the busiest role first."""
    work: dict[str, dict[str, int]] = collections.defaultdict(dict)
    for row in facts.rows("roles"):
        work[row["role"]][row["activity"]] = row["count"]
    return dict(sorted(work.items(), key=lambda item: -sum(item[1].values())))


def _are_named(facts: Facts) -> bool:
    """The clusters have their own chapter."""
    return facts.totals["role_source"] in ("column", "labels")


def roles(facts: Facts) -> Figure:
    if not (every := _work(facts)):
        raise NoFigureError(
            "The log names no role and no originator. If a column has roles, pass --role COLUMN."
        )
    totals = sum(map(collections.Counter, every.values()), collections.Counter[str]())
    columns = list(every)[:_MOST_ROLES]

    def main_role(activity: str) -> int:
        return max(range(len(columns)), key=lambda at: every[columns[at]].get(activity, 0))

    def cell(role: str, activity: str) -> Cell:
        times = every[role].get(activity, 0)
        fill = shade(BLUE, times / totals[activity]) if times else tint(FAINT, 0.08)
        return Cell(
            f"{times:,}" * bool(times), width=_COLUMN, height=19, fill=fill, ink=ink_on(fill), size=11
        )

    names = sorted((name for name, _ in totals.most_common(_MOST_ACTIVITIES)), key=main_role)
    headings = [wrap(role, _COLUMN - 4, 11, lines=4) for role in columns]
    height = max(map(len, headings))
    grid = [
        [
            Cell(span=2),
            *(
                Cell(text, size=11, bold=True, tooltip=shown(role))
                for text, role in zip(line, columns, strict=True)
            ),
        ]
        for line in zip(*([""] * (height - len(own)) + [*own] for own in headings), strict=True)
    ]
    for name in names:
        label = Cell(
            fit(name, 360, 12), align="right", tooltip=shown(name), activity=facts.activities[name].rank
        )
        grid.append([label, Cell(width=6), *(cell(role, name) for role in columns)])
    caption = f"{_SOURCES[facts.totals['role_source']]} Numbers count events. Darker is more of the activity."
    parts = {"roles": (len(columns), len(every)), "activities": (len(names), len(totals))}
    return Figure(ANALYSIS.figures["roles"], grid, caption, omitted(parts))


def _chapters(facts: Facts) -> Iterator[Chapter]:
    if _are_named(facts) and (duties := facts.rows("roles")):
        rows = ((shown(row["role"]), facts.named(row["activity"]), f"{row['count']:,}") for row in duties)
        listing = Listing(
            "roles", "Each role's activities", ("Role", "Activity", "#Events"), rows, len(duties), ["roles"]
        )
        blocks = Prose(heading="Roles"), Frame("roles", [roles(facts)]), listing
        yield Chapter("Objects", "What the events are about", blocks, place=6)


def _summary(facts: Facts) -> dict[str, list[str]]:
    names = list(_work(facts)) if _are_named(facts) else []
    more = f" and {len(names) - _MOST_ROLES:,} more" * (len(names) > _MOST_ROLES)
    return {"Roles": [", ".join(names[:_MOST_ROLES]) + more]}


VIEWS = Views(figures={"roles": roles}, chapters=_chapters, summary=_summary)
