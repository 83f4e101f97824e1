"""All views together: report.html, one of its figures, and what a graph shows of itself in a notebook."""

import itertools
from typing import Any

from kg.analyses.registry import ANALYSES, TITLES
from kg.errors import InputError
from kg.folder.folder import Folder
from kg.options import suggestion
from kg.sparql.query import Query
from kg.web import concepts
from kg.web.facts import MOST_ACTIVITIES, Activity, Facts
from kg.web.figure import Figure, NoFigureError
from kg.web.lettering import duration, percent, shown
from kg.web.templates import ASSETS, render
from kg.web.views import Chapter, Listing, Views

_LONGEST_IRI = 600


def all_views() -> list[Views]:
    return [concepts.VIEWS, *(analysis.views.VIEWS for analysis in ANALYSES if analysis.views)]


def figure(folder: Folder, name: str) -> Figure:
    name, _, about = name.partition(":")
    drawings = {known: draw for views in all_views() for known, draw in views.figures.items()}
    if name not in drawings:
        known = ", ".join(TITLES)
        raise InputError(f"There is no figure {name!r}.{suggestion(name, TITLES)} The figures are: {known}.")
    try:
        return drawings[name](Facts(folder, about=about))
    except NoFigureError as reason:
        raise NoFigureError(f"The figure {name} cannot be drawn. {reason}") from None


def report_html(folder: Folder) -> bytes:
    """One self-contained page. The same graph gives the same bytes."""
    facts, views = Facts(folder), all_views()
    chapters = _joined([chapter for each in views for chapter in each.chapters(facts)])
    listings = [block for chapter in chapters for block in chapter.blocks if isinstance(block, Listing)]
    activities = itertools.islice(facts.activities.values(), MOST_ACTIVITIES)
    data = {
        "activities": [_panel(facts, views, activity) for activity in activities],
        "query": Query.named("report/activities").text,
        "tables": {listing.name: list(itertools.islice(listing.rows, listing.most)) for listing in listings},
    }
    scripts = ((ASSETS / name).read_text("utf-8") for name in ("maps.js", "tables.js", "details.js"))
    return render(
        ASSETS / "report.html",
        facts=facts,
        more_totals=[total for each in views for total in each.totals(facts).items()],
        chapters=chapters,
        data=data,
        style=(ASSETS / "report.css").read_text("utf-8"),
        script="\n".join(scripts),
    ).encode()


def overview_html(folder: Folder) -> str:
    """A fragment with the counts, and what the views show in a notebook."""
    facts = Facts(folder)
    parts = [part for views in all_views() for part in views.notebook(facts)]
    return str(render(ASSETS / "overview.html", facts=facts, parts=parts))


def _joined(chapters: list[Chapter]) -> list[Chapter]:
    by_menu: dict[str, Chapter] = {}
    for chapter in sorted(chapters, key=lambda chapter: chapter.place):
        before = by_menu.get(chapter.menu, chapter._replace(blocks=()))
        by_menu[chapter.menu] = before._replace(blocks=[*before.blocks, *chapter.blocks])
    return list(by_menu.values())


def _panel(facts: Facts, views: list[Views], activity: Activity) -> dict[str, Any]:
    figures = {
        "Events": f"{activity.events:,}",
        "Cases": f"{activity.cases:,} ({percent(activity.cases, facts.totals['cases'])})",
        "Starts cases": f"{activity.starts:,}",
        "Ends cases": f"{activity.ends:,}",
        "Repeats": f"{activity.repeats:,}",
        "Median duration": duration(activity.duration),
    }
    for each in views:
        figures |= each.details(facts, activity)
    return {
        "name": shown(activity.activity),
        "iri": activity.node if len(activity.node) <= _LONGEST_IRI else None,
        "figures": {term: value for term, value in figures.items() if value},
    }
