"""The views of the ontology, which is learned from the analyses and is not one of them."""

import collections
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from kg.analyses.registry import TITLES
from kg.web.diagram import NOTE_SIZE, Boxes, Diagram, Edge, Node
from kg.web.facts import Activity, Facts
from kg.web.figure import Figure
from kg.web.lettering import fit, percent, shown
from kg.web.palette import BLUE, FAINT, INK, WHITE, tint
from kg.web.selection import fairly, omitted
from kg.web.views import Chapter, Frame, Listing, Prose, Views

_SETS = {
    "C0": "the process",
    "C2": "popular activity",
    "C1": "independent activity",
    "Cr": "remaining concept",
}
_FILLS = {"C0": INK, "C2": BLUE, "C1": tint(BLUE, 0.25), "Cr": WHITE}
_MOST_SECOND_LEVEL = 16
_MOST_REMAINING = 32


class Link(NamedTuple):
    parent: str
    parent_set: str
    relation: str
    concept: str
    set: str
    events: int
    support: float | None


def concepts(facts: Facts) -> Figure:
    every = facts.records("report/links", Link)
    # Popular concepts come first, since the remaining ones hang under them.
    second = sorted((link for link in every if link.set != "Cr"), key=lambda link: link.set != "C2")
    links = second[:_MOST_SECOND_LEVEL]
    parents = {(link.set, link.concept) for link in links}
    remaining = [
        link
        for link in every
        if link.set == "Cr" and (link.parent_set == "C0" or (link.parent_set, link.parent) in parents)
    ]
    links += fairly(remaining, lambda link: (link.parent_set, link.parent), _MOST_REMAINING)

    busiest = {(a.set, a.concept): a.rank for a in reversed(facts.activities.values())}

    def node(in_set: str, name: str) -> Node:
        rank = busiest.get((in_set, name))
        return Node(name=name, fill=_FILLS[in_set], stroke=BLUE, room=240, activity=rank)

    nodes: Boxes = {}
    relations: dict[tuple[Hashable, Hashable], list[str]] = {}
    for link in links:
        parent = (link.parent_set, link.parent)
        child = (parent, link.concept) if link.set == "Cr" else (link.set, link.concept)
        nodes |= {parent: node(*parent), child: node(link.set, link.concept)}
        relations.setdefault((parent, child), []).append(link.relation)
    edges = []
    for ends, names in relations.items():
        pull = 20 if ends[0] in parents else 1  # a parent stays level with its children, not with the root
        edges.append(Edge(*ends, label=fit(", ".join(names), 170, NOTE_SIZE), colour=FAINT, pull=pull))
    drawn, total = (len({(link.set, link.concept) for link in some}) + 1 for some in (links, every))
    present = {"C0", *(link.set for link in links)}
    return Figure(
        TITLES["concepts"],
        Diagram(nodes, edges, is_forest=True),
        "Read along an arrow: the process is based on its main activities, and those act on concepts. "
        "A concept with several parents appears under each.",
        omitted({"concepts": (drawn, total)}),
        [(_FILLS[name], f"{meaning} ({name})") for name, meaning in _SETS.items() if name in present],
    )


def _chapters(facts: Facts) -> Iterator[Chapter]:
    lead = (
        "The concept hierarchy of the learned ontology. Popular activities have more than "
        f"{facts.totals['popularity']} neighbours in the model, and independent ones have none. "
        "The label of every other activity gives an action and a concept. This is a map, and no logic: "
        "a link's support is the share of the parent's cases that have the concept too."
    )
    links = facts.records("report/links", Link)
    rows = (
        (shown(parent, 60), shown(relation, 40), shown(concept, 60), in_set, f"{events:,}", _share(support))
        for parent, _, relation, concept, in_set, events, support in links
    )
    columns = "Parent", "Relation", "Concept", "Set", "#Events", "#Support"
    listing = Listing("links", "Links between concepts", columns, rows, len(links), ["concepts"])
    blocks = Prose(lead), Frame("concepts", [concepts(facts)]), listing
    yield Chapter("Concepts", "What the process is about", blocks, place=30)


def _share(support: float | None) -> str:
    return "" if support is None else percent(support)


def _summary(facts: Facts) -> dict[str, list[str]]:
    found = {(row["set"], row["concept"]) for row in facts.rows("concepts")}
    sizes = collections.Counter(in_set for in_set, _ in found)
    kinds = {"C1": "independent", "C2": "popular", "Cr": "remaining"}
    return {
        "Concepts": [", ".join(f"{sizes[name]:,} {kind} ({name})" for name, kind in kinds.items())],
        "Popular": [", ".join(sorted(name for in_set, name in found if in_set == "C2"))],
    }


def _details(_: Facts, activity: Activity) -> dict[str, str]:
    return {
        "Concept": shown(activity.concept, 60),
        "Set": f"{_SETS[activity.set]} ({activity.set})",
        "Under": shown(activity.parent, 60),
    }


VIEWS = Views(figures={"concepts": concepts}, chapters=_chapters, summary=_summary, details=_details)
