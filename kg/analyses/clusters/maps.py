"""Maps of what clusters do: their part in the process, and the concepts that each performs."""

from kg.analyses.clusters import ANALYSIS
from kg.analyses.clusters.shown import Cluster, all_clusters, all_work, legend, main_clusters, work_of
from kg.analyses.dependency.maps import Excerpt
from kg.web.diagram import Boxes, Diagram, Edge, Node
from kg.web.facts import Activity, Facts
from kg.web.figure import Figure
from kg.web.lettering import percent
from kg.web.palette import WHITE
from kg.web.selection import MAIN, fairly, omitted

_MOST_MEANINGS = 32


def process(facts: Facts) -> Figure:
    main_clusters(facts)  # refuses a log that has none
    excerpt = Excerpt.of_dependencies(facts, MAIN)
    times = {(work.cluster, work.activity): work.times for work in all_work(facts)}

    def node(activity: Activity) -> Node:
        name, number = activity.activity, activity.cluster
        if number is None:
            return Node(name=name, note="no originator", activity=activity.rank)
        share = percent(times[number, name], activity.events)
        return all_clusters(facts)[number - 1].box(name, f"cluster {number} · {share}", activity.rank)

    colours = legend(facts, {activity.cluster for activity in excerpt.activities})
    caption = "Each activity has the colour of the cluster that performs most of its events, and that share."
    return Figure(ANALYSIS.figures["clusters"], excerpt.diagram(node), caption, excerpt.omitted, colours)


def meanings(facts: Facts, cluster: Cluster) -> list[Activity]:
    """For each concept that the cluster performs more than others do, an activity; the busiest first."""
    found: dict[tuple[str, str], Activity] = {}
    for work in sorted(work_of(facts, cluster), key=lambda work: -work.times):
        if work.affinity > 0 or len(all_clusters(facts)) == 1:
            activity = facts.activities[work.activity]
            found.setdefault((activity.set, activity.concept), activity)
    return list(found.values())


def concepts(facts: Facts) -> Figure:
    clusters = main_clusters(facts)
    pairs = [(cluster, activity) for cluster in clusters for activity in meanings(facts, cluster)]
    pairs.sort(key=lambda pair: pair[1].set == "Cr")  # a cluster's meaning first, and then its detail
    chosen = fairly(pairs, lambda pair: pair[0], _MOST_MEANINGS)
    nodes: Boxes = {cluster.number: cluster.node() for cluster in clusters}
    second_level = {(cluster, activity.concept) for cluster, activity in chosen if activity.set != "Cr"}
    edges = []
    for cluster, activity in chosen:
        colour, is_detail = cluster.outline, activity.set == "Cr"
        key = (cluster.number, is_detail, activity.concept)
        fill = WHITE if is_detail else cluster.wash
        nodes[key] = Node(name=activity.concept, fill=fill, stroke=colour, room=240, activity=activity.rank)
        under_parent = is_detail and (cluster, activity.parent) in second_level
        source = (cluster.number, False, activity.parent) if under_parent else cluster.number
        edges.append(Edge(source, key, colour=colour))
    parts = {"clusters": (len(clusters), len(all_clusters(facts))), "concepts": (len(chosen), len(pairs))}
    return Figure(
        ANALYSIS.figures["cluster-concepts"],
        Diagram(nodes, edges, is_forest=True),
        "The concepts that a cluster performs more than originators do on average. "
        "Second-level concepts are filled; remaining ones are white.",
        omitted(parts),
    )
