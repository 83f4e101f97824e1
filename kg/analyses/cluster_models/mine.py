"""A step between two originators stays within a cluster, or passes work from one cluster to another."""

from kg.analyses.clusters.mine import CLUSTERS, cluster_of
from kg.analyses.dependency.mine import dependency_measure
from kg.analyses.protocol import Method
from kg.analyses.study import Study
from kg.analyses.tables import ActivityCode, Code, Result, Table, Value
from kg.analyses.tally import Tally
from kg.arrays import Ints
from kg.log.traces import NONE, Traces
from kg.rdf.vocabulary import KG

_STEP = {"source": ActivityCode(KG.fromActivity), "target": ActivityCode(KG.toActivity)}

WITHIN = Table(
    "cluster-follows",
    KG.ClusterFollows,
    key={"cluster": Code(KG.withinCluster, node=CLUSTERS.name), **_STEP},
    about={"count": Value(KG.stepCount), "dependency": Value(KG.stepDependency)},
)
ACROSS = Table(
    "cluster-handover",
    KG.ClusterHandover,
    key={
        "from_cluster": Code(KG.fromCluster, node=CLUSTERS.name),
        "to_cluster": Code(KG.toCluster, node=CLUSTERS.name),
        **_STEP,
    },
    about={"count": Value(KG.stepCount)},
)


def mine(study: Study, options: Method) -> Result:
    clusters = cluster_of(study)
    steps = study.gather(lambda traces: _steps(clusters, traces))
    inside, across = steps[steps.keys[0] == steps.keys[1]], steps[steps.keys[0] != steps.keys[1]]

    cluster, _, source, target = inside.keys
    backward = inside.at(cluster, cluster, target, source)
    measure = dependency_measure(inside.counts, backward, self_loop=source == target)
    within = WITHIN.of(cluster=cluster, source=source, target=target, count=inside.counts, dependency=measure)

    return Result([within, ACROSS.counting(across)])


def _steps(clusters: Ints, traces: Traces) -> Tally:
    """Two events in a row that both have an originator, by their clusters and their activities."""
    cluster = clusters[traces.originator]
    keys = traces.previous(cluster), cluster, traces.previous(traces.activity), traces.activity
    steps = Tally.of(*(key[traces.steps] for key in keys))
    return steps[(steps.keys[0] != NONE) & (steps.keys[1] != NONE)]
