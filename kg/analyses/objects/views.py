"""The types of object, in the closing summary and in the report."""

import dataclasses
from collections.abc import Iterator
from typing import Any

from kg.analyses.dependency.maps import Excerpt, Succession, by_frequency
from kg.rdf.vocabulary import KG
from kg.text import counted
from kg.web.facts import Facts, Fields
from kg.web.figure import Figure
from kg.web.lettering import shown
from kg.web.selection import MAIN
from kg.web.views import Block, Chapter, Frame, Listing, Prose, Views

MOST_TYPES = 12  # that the summary names, and whose lives are drawn

_LEAD = (
    "The things that the events are about. A type has a life of its own if its objects come, pass some steps "
    "and go. Others only take part, as products and employees do."
)
_AS_CASES = (
    " This log has no cases, so the objects that have a life stand for them in the rest of this report."
)
_CAPTION = "The type's dependency graph. An event counts once, however many of these objects it has."


def _summary(facts: Facts) -> dict[str, list[str]]:
    def named(title: str, types: list[Fields]) -> Iterator[str]:
        some = ", ".join(f"{one['type']} ({one['objects']:,})" for one in types[:MOST_TYPES])
        more = f" and {len(types) - MOST_TYPES:,} more" * (len(types) > MOST_TYPES)
        yield from [f"{title}: {some}{more}"] if types else []

    if not (types := facts.rows("object-types")):
        return {}
    [totals] = facts.rows("object-summary")
    links = (
        f"{counted(totals['event_links'], 'link')} from events and {totals['object_links']:,} between them"
    )
    return {
        "Objects": [
            f"{totals['objects']:,} of {counted(len(types), 'type')}, with {links}",
            *named("With a life", [one for one in types if one["life"]]),
            *named("Taking part", [one for one in types if not one["life"]]),
        ]
    }


def _life(facts: Facts, name: str) -> Figure | None:
    """None if `--case` has left all its activities out of the model."""
    activities = {
        row["activity"]: dataclasses.replace(known, **{key: row[key] for key in ("events", "starts", "ends")})
        for row in facts.rows("object-activities")
        if row["type"] == name and (known := facts.activities.get(row["activity"]))
    }
    edges = [
        Succession(row["source"], row["target"], row["count"], row["dependency"], "edge", row["median_wait"])
        for row in facts.rows("life-cycles")
        if row["type"] == name and row["edge"]
    ]
    if len(activities) < sum(row["type"] == name for row in facts.rows("object-activities")):
        return None
    excerpt = Excerpt.of(activities, edges, MAIN, [])
    return Figure(f"The life of {shown(name)}", by_frequency(excerpt), _CAPTION, excerpt.omitted)


def _span(least: int, most: int) -> str:
    return f"{least:,}" if least == most else f"{least:,} to {most:,}"


def _chapters(facts: Facts) -> Iterator[Chapter]:
    if not (types := facts.rows("object-types")):
        return
    of_types = [
        (shown(t["type"]), f"{t['objects']:,}", f"{t['events']:,}", "its own" if t["life"] else "takes part")
        for t in types
    ]
    relations = [
        (
            *(shown(r[name]) for name in ("source", "relation", "target")),
            _span(r["min"], r["max"]),
            _span(r["inverse_min"], r["inverse_max"]),
        )
        for r in facts.rows("relations")
    ]
    attributes = [
        (shown(a["type"]), shown(a["attribute"]), a["datatype"], f"{a['objects']:,}", f"{a['changing']:,}")
        for a in facts.rows("object-attributes")
    ]
    living = [one["type"] for one in types if one["life"]][:MOST_TYPES] if facts.has_few(KG.LifeStep) else []
    lives = {name: figure for name in living if (figure := _life(facts, name))}

    def listing(query: str, title: str, columns: str, rows: list[Any], *, is_open: bool = False) -> Listing:
        return Listing(query, title, columns.split("|"), rows, len(rows), [query], is_open=is_open)

    blocks: list[Block] = [
        Prose(_LEAD + _AS_CASES * bool(facts.totals["mined_types"])),
        listing("object-types", "Types", "Type|#Objects|#Events|Life", of_types, is_open=True),
        *[Frame("lives", [*lives.values()], [{"Type": shown(name, 30)} for name in lives])] * bool(lives),
        listing("relations", "Relations", "From|Relation|To|#Each has|#Each is had by", relations),
        listing("object-attributes", "Attributes", "Type|Attribute|Datatype|#Objects|#Changed", attributes),
    ]
    yield Chapter("Objects", "What the events are about", blocks, place=5)


VIEWS = Views(chapters=_chapters, summary=_summary)
