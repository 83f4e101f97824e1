"""The mined model as tables of triples."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from kg.analyses.study import Model
from kg.log.lifting import Lifting
from kg.rdf.nodes import Nodes
from kg.rdf.terms import Terms, iris, literals
from kg.rdf.vocabulary import KG


class ModelTables:
    """Maps each table of the model to a class and its columns to properties."""

    def __init__(self, model: Model, lifting: Lifting, labels: pa.Array) -> None:
        self._model = model
        self._lifting = lifting
        self._labels = labels
        self._activity = lifting.activities.at
        self._originator = lifting.originators.at

    def __iter__(self) -> Iterator[Nodes]:
        yield from self._activities()
        yield from self._dependency_graph()
        yield from self._fuzzy_model()
        yield from self._clusters()
        yield from self._cluster_models()
        yield from self._behaviour()

    def _activities(self) -> Iterator[Nodes]:
        table = self._model.activities
        about = {
            KG.labelOrder: literals(table["activity"]),
            KG.eventCount: literals(table["events"]),
            KG.minedEventCount: literals(table["mined_events"]),
        }
        yield Nodes(self._lifting.activities, None, about)
        table = table.filter(pc.field("mined_events") > 0)
        about = {
            KG.caseCount: literals(table["cases"]),
            KG.startCount: literals(table["starts"]),
            KG.endCount: literals(table["ends"]),
            KG.repeatCount: literals(table["repeats"]),
            KG.repeatingCaseCount: literals(table["repeating_cases"]),
            KG.meanDuration: _seconds(table["mean_duration"]),
            KG.medianDuration: _seconds(table["median_duration"]),
            KG.significance: literals(table["significance"]),
        }
        yield Nodes(self._activity(table["activity"]), KG.MinedActivity, about)

    def _dependency_graph(self) -> Iterator[Nodes]:
        table = self._model.follows
        about = {
            KG.count: literals(table["count"]),
            KG.dependency: literals(table["dependency"]),
            KG.dependencyRule: literals(table["rule"]),
            KG.loopCount: literals(table["loops"]),
            KG.meanWait: _seconds(table["mean_wait"]),
            KG.medianWait: _seconds(table["median_wait"]),
        }
        yield self._keyed("follows", KG.DirectlyFollows, self._ends(table), about)
        yield self._keyed("transition", KG.Transition, self._ends(self._model.transitions), {})

        table = self._model.parallel
        split, *branches = (self._activity(table[column]) for column in ("split", "first", "second"))
        marks = self._mint("parallel", split, *branches)
        about = {KG.split: split, KG.firstBranch: branches[0], KG.secondBranch: branches[1]}
        yield Nodes(marks, KG.Parallelism, about | {KG.parallelMeasure: literals(table["measure"])})

    def _fuzzy_model(self) -> Iterator[Nodes]:
        table, edges = self._model.fuzzy.nodes, self._model.fuzzy.edges
        members = table["members"].combine_chunks()
        # A node's members are no other node's, so the first of them identifies it.
        nodes = self._mint("fuzzy-node", self._activity(pc.list_element(members, 0)))
        names = pc.binary_join(
            pa.ListArray.from_arrays(members.offsets, self._labels.take(members.values)), " + "
        )
        yield Nodes(
            nodes, KG.FuzzyNode, {KG.name: literals(names), KG.significance: literals(table["significance"])}
        )
        yield Nodes(
            nodes.at(members.value_parent_indices()), None, {KG.member: self._activity(members.flatten())}
        )
        ends = {
            predicate: nodes.at(pc.index_in(edges[column], table["node"]))
            for predicate, column in ((KG.source, "source"), (KG.target, "target"))
        }
        about = {
            KG.significance: literals(edges["significance"]),
            KG.correlation: literals(edges["correlation"]),
            KG.count: literals(edges["count"]),
        }
        yield self._keyed("fuzzy-edge", KG.FuzzyEdge, ends, about)

    def _clusters(self) -> Iterator[Nodes]:
        table = self._model.originators
        about = {KG.eventCount: literals(table["events"]), KG.cluster: self._cluster(table["cluster"])}
        yield Nodes(self._lifting.originators, None, about)

        table = self._model.profiles
        key = {
            KG.performer: self._originator(table["originator"]),
            KG.performed: self._activity(table["activity"]),
        }
        yield self._keyed("profile", KG.ProfileEntry, key, {KG.timesPerformed: literals(table["count"])})

        table = self._model.clusters
        about = {
            KG.number: literals(table["cluster"]),
            KG.size: literals(table["size"]),
            KG.eventCount: literals(table["events"]),
        }
        yield Nodes(self._cluster(table["cluster"]), KG.Cluster, about)

        table = self._model.silhouettes
        about = {
            KG.clusterCount: literals(table["k"]),
            KG.silhouette: literals(table["silhouette"]),
            KG.inertia: literals(table["inertia"], places=9),
            KG.chosen: literals(table["chosen"]),
        }
        yield Nodes(self._mint("clustering", table["k"]), KG.Clustering, about)

        table = self._model.cluster_activities
        key = {
            KG.ofCluster: self._cluster(table["cluster"]),
            KG.ofActivity: self._activity(table["activity"]),
        }
        about = {
            KG.count: literals(table["count"]),
            KG.affinity: literals(table["affinity"]),
            KG.rank: literals(table["rank"]),
        }
        yield self._keyed("cluster-activity", KG.ClusterActivity, key, about)

    def _cluster_models(self) -> Iterator[Nodes]:
        def step(table: pa.Table) -> dict[str, Terms]:
            return {
                KG.fromActivity: self._activity(table["source"]),
                KG.toActivity: self._activity(table["target"]),
            }

        table = self._model.cluster_follows
        key = {KG.withinCluster: self._cluster(table["cluster"]), **step(table)}
        about = {KG.stepCount: literals(table["count"]), KG.stepDependency: literals(table["dependency"])}
        yield self._keyed("cluster-follows", KG.ClusterFollows, key, about)

        table = self._model.cluster_handovers
        key = {
            KG.fromCluster: self._cluster(table["from_cluster"]),
            KG.toCluster: self._cluster(table["to_cluster"]),
        }
        about = {KG.stepCount: literals(table["count"])}
        yield self._keyed("cluster-handover", KG.ClusterHandover, key | step(table), about)

        table = self._model.handovers
        key = {
            KG.fromOriginator: self._originator(table["from_originator"]),
            KG.toOriginator: self._originator(table["to_originator"]),
        }
        yield self._keyed("handover", KG.Handover, key, {KG.handoverCount: literals(table["count"])})

    def _behaviour(self) -> Iterator[Nodes]:
        table = self._model.suggestions
        key = {
            KG.suggestedTo: self._originator(table["originator"]),
            KG.suggested: self._activity(table["activity"]),
        }
        about = {KG.suggestionRank: literals(table["rank"]), KG.support: literals(table["score"])}
        yield self._keyed("suggestion", KG.Suggestion, key, about)

        table = self._model.unusual
        cases = self._lifting.cases(table["case_id"], table["case_copy"])
        about = {
            KG.flaggedCase: literals(table["case_id"]),
            KG.flaggedPosition: literals(table["position"]),
            KG.flaggedActivity: self._activity(table["activity"]),
            KG.flaggedOriginator: self._originator(table["originator"]),
            KG.score: literals(table["score"]),
            KG.reason: literals(table["reason"]),
        }
        key = {KG.flagged: self._lifting.events(cases, table["position"])}
        yield self._keyed("unusual", KG.UnusualEvent, key, about)

    def _keyed(self, kind: str, of_class: str, key: dict[str, Terms], about: dict[str, Terms]) -> Nodes:
        """Nodes that take their IRIs from the things that they are about."""
        return Nodes(self._mint(kind, *key.values()), of_class, key | about)

    def _mint(self, kind: str, *parts: Any) -> Terms:
        return iris(self._lifting.home.namespace(kind), *parts)

    def _cluster(self, numbers: Any) -> Terms:
        return self._mint("cluster", numbers)

    def _ends(self, table: pa.Table) -> dict[str, Terms]:
        return {KG.source: self._activity(table["source"]), KG.target: self._activity(table["target"])}


def _seconds(values: Any) -> Terms:
    return literals(values, places=6)
