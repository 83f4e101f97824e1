"""The figures, by name."""

from collections.abc import Callable

from kg.errors import InputError
from kg.folder.folder import Folder
from kg.options import suggestion
from kg.web import charts, cluster_maps, concept_maps, process_maps
from kg.web.facts import Facts
from kg.web.figure import Figure

_OF_CLUSTERS: dict[str, Callable[[Facts], Figure]] = {
    "clusters": process_maps.clusters,
    "cluster-concepts": concept_maps.cluster_concepts,
    "cluster-models": cluster_maps.cluster_models,
    "cluster-handovers": cluster_maps.handovers,
    "profiles": charts.profiles,
    "silhouettes": charts.silhouettes,
}
DRAWINGS: dict[str, Callable[[Facts], Figure]] = {
    "dependency-graph": process_maps.dependency_graph,
    "waiting-times": process_maps.waiting_times,
    "directly-follows": process_maps.directly_follows,
    "fuzzy-model": process_maps.fuzzy_model,
    "concepts": concept_maps.concepts,
    **_OF_CLUSTERS,
}


def figure(folder: Folder, name: str) -> Figure:
    if name not in DRAWINGS:
        known = ", ".join(DRAWINGS)
        raise InputError(
            f"There is no figure {name!r}.{suggestion(name, DRAWINGS)} The figures are: {known}."
        )
    facts = Facts(folder)
    if reason := obstacle(facts, name):
        raise InputError(f"The figure {name} cannot be drawn. {reason}")
    return DRAWINGS[name](facts)


def obstacle(facts: Facts, name: str) -> str | None:
    """Why this log has no such figure, if it has none."""
    if name == "waiting-times" and not facts.timed:
        return (
            "The log has no times between events. If it has a column of times, build with --timestamp COLUMN."
        )
    if name in _OF_CLUSTERS and not facts.clusters:
        return (
            "No mined event has an originator, so there are no clusters. "
            "If a column names them, build with --originator COLUMN."
        )
    if name == "silhouettes" and not facts.silhouettes:
        return "All originators are in one cluster, which has no silhouette. Draw profiles instead."
    return None
