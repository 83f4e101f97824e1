"""Maps of meaning: the concept hierarchy, and the concepts that each cluster performs."""

from collections.abc import Hashable

from kg.web import palette
from kg.web.catalogue import TITLES
from kg.web.cluster_maps import cluster_node, main_clusters
from kg.web.diagram import NOTE_SIZE, Diagram, Edge, Node
from kg.web.facts import Activity, Cluster, Facts
from kg.web.figure import Figure
from kg.web.lettering import fit
from kg.web.palette import BLUE, FAINT, INK, WHITE, tint
from kg.web.selection import fairly, omitted

SETS = {
    "C0": "the process",
    "C2": "popular activity",
    "C1": "independent activity",
    "Cr": "remaining concept",
}
_FILLS = {"C0": INK, "C2": BLUE, "C1": tint(BLUE, 0.25), "Cr": WHITE}
_MOST_SECOND_LEVEL = 16
_MOST_REMAINING = 32
_MOST_MEANINGS = 32


def concepts(facts: Facts) -> Figure:
    # Popular concepts come first, since the remaining ones hang under them.
    second = sorted((link for link in facts.links if link.set != "Cr"), key=lambda link: link.set != "C2")
    links = second[:_MOST_SECOND_LEVEL]
    parents = {(link.set, link.concept) for link in links}
    remaining = [
        link
        for link in facts.links
        if link.set == "Cr" and (link.parent_set == "C0" or (link.parent_set, link.parent) in parents)
    ]
    links += fairly(remaining, lambda link: (link.parent_set, link.parent), _MOST_REMAINING)

    busiest = {(a.set, a.concept): a.rank for a in reversed(facts.activities.values())}

    def node(in_set: str, name: str) -> Node:
        return Node(
            name=name, fill=_FILLS[in_set], stroke=BLUE, room=240, activity=busiest.get((in_set, name))
        )

    nodes: dict[Hashable, Node] = {}
    relations: dict[tuple[Hashable, Hashable], list[str]] = {}
    for link in links:
        parent = (link.parent_set, link.parent)
        child = (parent, link.concept) if link.set == "Cr" else (link.set, link.concept)
        nodes |= {parent: node(*parent), child: node(link.set, link.concept)}
        relations.setdefault((parent, child), []).append(link.relation)
    edges = [
        Edge(*ends, label=fit(", ".join(names), 170, NOTE_SIZE), colour=FAINT)
        for ends, names in relations.items()
    ]
    drawn, total = (len({(link.set, link.concept) for link in some}) + 1 for some in (links, facts.links))
    present = {"C0", *(link.set for link in links)}
    return Figure(
        TITLES["concepts"],
        Diagram(nodes, edges, is_forest=True),
        "Read along an arrow: the process is based on its main activities, and those act on concepts. "
        "A concept with several parents appears under each.",
        omitted({"concepts": (drawn, total)}),
        [(_FILLS[name], f"{meaning} ({name})") for name, meaning in SETS.items() if name in present],
    )


def meanings(facts: Facts, cluster: Cluster) -> list[Activity]:
    """For each concept that the cluster performs more than others do, an activity; the most typical first."""
    found: dict[tuple[str, str], Activity] = {}
    for work in facts.work[cluster.number]:
        if work.affinity > 0 or len(facts.clusters) == 1:
            activity = facts.activities[work.activity]
            found.setdefault((activity.set, activity.concept), activity)
    return list(found.values())


def cluster_concepts(facts: Facts) -> Figure:
    clusters = main_clusters(facts)
    pairs = [(cluster, activity) for cluster in clusters for activity in meanings(facts, cluster)]
    pairs.sort(key=lambda pair: pair[1].set == "Cr")  # a cluster's meaning first, and then its detail
    chosen = fairly(pairs, lambda pair: pair[0], _MOST_MEANINGS)
    nodes: dict[Hashable, Node] = {cluster.number: cluster_node(cluster) for cluster in clusters}
    second_level = {(cluster, activity.concept) for cluster, activity in chosen if activity.set != "Cr"}
    edges = []
    for cluster, activity in chosen:
        colour, is_detail = palette.outline(cluster.number), activity.set == "Cr"
        key = (cluster.number, is_detail, activity.concept)
        fill = WHITE if is_detail else palette.wash(cluster.number)
        nodes[key] = Node(name=activity.concept, fill=fill, stroke=colour, room=240, activity=activity.rank)
        under_parent = is_detail and (cluster, activity.parent) in second_level
        source = (cluster.number, False, activity.parent) if under_parent else cluster.number
        edges.append(Edge(source, key, colour=colour))
    return Figure(
        TITLES["cluster-concepts"],
        Diagram(nodes, edges, is_forest=True),
        "The concepts that a cluster performs more than originators do on average. "
        "Second-level concepts are filled; remaining ones are white.",
        omitted({"clusters": (len(clusters), len(facts.clusters)), "concepts": (len(chosen), len(pairs))}),
    )
