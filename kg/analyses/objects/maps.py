"""Pictures of the domain model: the class diagram, and each type's life cycle."""

import collections
import dataclasses
from collections.abc import Iterator

from kg.analyses.dependency.maps import Excerpt, Succession, by_frequency
from kg.analyses.objects import ANALYSIS
from kg.errors import InputError
from kg.options import suggestion
from kg.rdf.vocabulary import KG
from kg.web.diagram import NOTE_SIZE, Boxes, Diagram, Edge, Node
from kg.web.facts import Activity, Facts, Fields
from kg.web.figure import Figure, NoFigureError
from kg.web.lettering import fit, percent, shown
from kg.web.palette import BLUE, FAINT, WHITE, tint
from kg.web.selection import MAIN, omitted

MOST_TYPES = 12  # that a figure shows

_MOST_LIVES = 4  # side by side
_MOST_ATTRIBUTES = 12
_MOST_RELATIONS = 30
_FILLS = {"has a life of its own": tint(BLUE, 0.14), "has none": WHITE}
_LIFE = "Boxes are states where the labels give them, and else activities. Numbers count events and steps."


def span(least: int, most: int, between: str = "..") -> str:
    return f"{least:,}" if least == most else f"{least:,}{between}{most:,}"


def classes(facts: Facts) -> Figure:
    if not (every := facts.rows("report/types")):
        raise NoFigureError("This build has no domain model. Build it again, from its folder or its log.")
    attributes = collections.defaultdict(list)
    for row in facts.rows("object-attributes"):
        attributes[row["type"]].append(f"{fit(row['attribute'], 190, NOTE_SIZE)}: {row['datatype']}")

    def node(kind: Fields) -> Node:
        own = attributes[kind["type"]]
        lines = (
            own
            if len(own) <= _MOST_ATTRIBUTES
            else [*own[: _MOST_ATTRIBUTES - 1], f"and {len(own) - _MOST_ATTRIBUTES + 1:,} more"]
        )
        note = f"{kind['objects']:,} objects" if kind["objects"] is not None else "the case" * kind["is_case"]
        return Node(
            name=kind["type"],
            note=note,
            lines=lines,
            fill=[*_FILLS.values()][not kind["life"]],
            stroke=BLUE,
            bold=True,
        )

    nodes: Boxes = {kind["type"]: node(kind) for kind in every[:MOST_TYPES]}
    relations = sorted(facts.rows("relations"), key=lambda relation: -relation["links"])
    edges = [_relation(one) for one in relations if {one["source"], one["target"]} <= nodes.keys()][
        :_MOST_RELATIONS
    ]
    within = [*_within_cases(every[:MOST_TYPES], facts.totals["cases"])]
    captions = [
        "A box is a type of object, with its attributes.",
        *["At an arrow, 1 : 0..3 says that each target has one source, and each source up to three targets."]
        * bool(edges),
        *["A dashed arrow gives the share of the cases that have a type which only labels show."]
        * bool(within),
    ]
    return Figure(
        ANALYSIS.figures["classes"],
        Diagram(nodes, edges + within),
        " ".join(captions),
        omitted({"types": (len(nodes), len(every)), "relations": (len(edges), len(relations))}),
        [
            (fill, meaning)
            for meaning, fill in _FILLS.items()
            if any(one.fill == fill for one in nodes.values())
        ],
    )


def _relation(row: Fields) -> Edge:
    counts = f"{span(row['inverse_min'], row['inverse_max'])} : {span(row['min'], row['max'])}"
    label = "\n".join(filter(None, [fit(row["relation"], 120, NOTE_SIZE), counts]))
    return Edge(row["source"], row["target"], label=label, tooltip=f"{row['links']:,} links")


def _within_cases(types: list[Fields], cases: int) -> Iterator[Edge]:
    for case in (kind for kind in types if kind["is_case"]):
        for kind in (kind for kind in types if kind["cases"] and not kind["is_case"]):
            label = f"in {percent(kind['cases'], cases)}" + (
                f"\nup to {kind['most']:,}" if kind["most"] else ""
            )
            yield Edge(case["type"], kind["type"], label=label, colour=FAINT, dashed=True)


def lives(facts: Facts) -> dict[str, Figure]:
    """By type. One is missing if `--case` has left some of its activities out of the model."""
    names = [kind["type"] for kind in facts.rows("report/types") if kind["life"]]
    names = [facts.about] if facts.about in names else names[:MOST_TYPES]
    found = {name: _life(facts, name) for name in names if facts.has_few(KG.LifeStep)}
    return {name: figure for name, figure in found.items() if figure}


def life_cycles(facts: Facts) -> Figure:
    if not (every := lives(facts)):
        raise NoFigureError("No type has a life that can be drawn. Draw dependency-graph instead.")
    if facts.about and facts.about not in every:
        raise InputError(
            f"No type called {facts.about!r} has a life to draw.{suggestion(facts.about, every)}"
        )
    if facts.about:
        return every[facts.about]
    nodes: Boxes = {}
    edges = []
    for name, figure in list(every.items())[:_MOST_LIVES]:
        assert isinstance(figure.content, Diagram)
        nodes |= {(name, key): node for key, node in figure.content.nodes.items()}
        edges += [
            dataclasses.replace(e, source=(name, e.source), target=(name, e.target))
            for e in figure.content.edges
        ]
    left_out = omitted({"types": (min(len(every), _MOST_LIVES), len(every))})
    is_cut = any(figure.omitted for figure in every.values())
    return Figure(
        ANALYSIS.figures["life-cycles"],
        Diagram(nodes, edges),
        _LIFE,
        left_out + " Rare steps are hidden." * is_cut,
    )


def _life(facts: Facts, name: str) -> Figure | None:
    """Activities that lead to one state share a box, as do those that always share an instant."""
    stages = [row for row in facts.rows("report/stages") if row["type"] == name]
    if any(row["activity"] not in facts.activities for row in stages):
        return None
    together = collections.defaultdict(list)
    for row in stages:
        together[row["together"] or row["activity"]].append(row["state"] or row["activity"])
    box = {first: " + ".join(own) for first, own in together.items()}
    boxes: dict[str, Activity] = {}
    for key in dict.fromkeys(box.values()):
        own = [row for row in stages if box.get(row["activity"]) == key]
        counts: Fields = {column: sum(row[column] for row in own) for column in ("events", "starts", "ends")}
        boxes[key] = dataclasses.replace(facts.activities[own[0]["activity"]], activity=key, **counts)
    steps: dict[tuple[str, str], Succession] = {}
    for row in facts.rows("life-cycles"):
        if row["type"] == name and row["edge"] and {row["source"], row["target"]} <= box.keys():
            ends = box[row["source"]], box[row["target"]]
            step = Succession(*ends, row["count"], row["dependency"], "edge", row["median_wait"])
            steps[ends] = (
                steps[ends]._replace(times=steps[ends].times + step.times) if ends in steps else step
            )
    busiest = dict(sorted(boxes.items(), key=lambda item: -item[1].events))
    excerpt = Excerpt.of(busiest, sorted(steps.values(), key=lambda step: -step.times), MAIN, [])
    diagram = by_frequency(excerpt)
    nodes = {
        key: dataclasses.replace(node, name=name) if node.is_top else node
        for key, node in diagram.nodes.items()
    }
    return Figure(f"The life of {shown(name)}", Diagram(nodes, diagram.edges), _LIFE, excerpt.omitted)
