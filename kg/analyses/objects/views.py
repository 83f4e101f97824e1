"""The types of object, in the closing summary and in the report."""

from collections.abc import Iterator
from typing import Any

from kg.analyses.objects.maps import MOST_TYPES, classes, life_cycles, lives, span
from kg.text import counted
from kg.web.facts import Facts, Fields
from kg.web.lettering import shown
from kg.web.views import Block, Chapter, Frame, Listing, Prose, Views

_LEAD = (
    "The things that the events are about, known by their ids or else by the labels. A type has a life "
    "of its own if its objects come, pass some steps and go. Others only take part, as products do."
)
_AS_CASES = (
    " This log has no cases, so the objects that have a life stand for them in the rest of this report."
)


def _summary(facts: Facts) -> dict[str, list[str]]:
    def named(title: str, types: list[Fields]) -> Iterator[str]:
        some = ", ".join(one["type"] + _size(one) for one in types[:MOST_TYPES])
        more = f" and {len(types) - MOST_TYPES:,} more" * (len(types) > MOST_TYPES)
        yield from [f"{title}{some}{more}"] if types else []

    types = facts.rows("report/types")
    if not (with_ids := [one for one in types if one["objects"] is not None]):
        return {"Types": [*named("", types)]}
    [totals] = facts.rows("object-summary")
    links = (
        f"{counted(totals['event_links'], 'link')} from events and {totals['object_links']:,} between them"
    )
    return {
        "Objects": [
            f"{totals['objects']:,} of {counted(len(with_ids), 'type')}, with {links}",
            *named("With a life: ", [one for one in with_ids if one["life"]]),
            *named("Taking part: ", [one for one in with_ids if not one["life"]]),
            *named("By their labels: ", [one for one in types if one["objects"] is None]),
        ]
    }


def _size(kind: Fields) -> str:
    return f" ({kind['objects']:,})" if kind["objects"] is not None else " (the case)" * kind["is_case"]


def _count(number: int | None) -> str:
    return "" if number is None else f"{number:,}"


def _chapters(facts: Facts) -> Iterator[Chapter]:
    if not (types := facts.rows("report/types")):
        return
    of_types = [
        (shown(t["type"]), *map(_count, (t["objects"], t["cases"], t["events"])), "its own" * t["life"])
        for t in types
    ]
    relations = [
        (
            *(shown(r[name]) for name in ("source", "relation", "target")),
            span(r["min"], r["max"], " to "),
            span(r["inverse_min"], r["inverse_max"], " to "),
        )
        for r in facts.rows("relations")
    ]
    attributes = [
        (shown(a["type"]), shown(a["attribute"]), a["datatype"], _count(a["objects"]), _count(a["changing"]))
        for a in facts.rows("object-attributes")
    ]
    drawn = lives(facts)

    def listing(query: str, title: str, columns: str, rows: list[Any]) -> Listing:
        return Listing(query, title, columns.split("|"), rows, len(rows), [query])

    blocks: list[Block] = [
        Prose(_LEAD + _AS_CASES * bool(facts.totals["mined_types"])),
        Frame("classes", [classes(facts)]),
        *[Frame("lives", [*drawn.values()], [{"Type": shown(name, 30)} for name in drawn])] * bool(drawn),
        listing("object-types", "Types", "Type|#Objects|#Cases|#Events|Life", of_types),
        listing("relations", "Relations", "From|Relation|To|#Each has|#Each is had by", relations),
        listing("object-attributes", "Attributes", "Type|Attribute|Datatype|#Objects|#Changed", attributes),
    ]
    yield Chapter("Objects", "What the events are about", blocks, place=5)


VIEWS = Views(figures={"classes": classes, "life-cycles": life_cycles}, chapters=_chapters, summary=_summary)
