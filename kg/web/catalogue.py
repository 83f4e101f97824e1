"""The figures' names and titles, apart from their code so that `kg --help` need not import it."""

TITLES = {
    "dependency-graph": "Dependency graph",
    "waiting-times": "Time between activities",
    "directly-follows": "Directly-follows graph",
    "fuzzy-model": "Fuzzy model",
    "concepts": "Concept hierarchy",
    "clusters": "The process by cluster",
    "cluster-concepts": "What each cluster means",
    "cluster-models": "The clusters' own processes, joined by hand-overs",
    "cluster-handovers": "Hand-overs between clusters",
    "profiles": "Activity profiles",
    "silhouettes": "Silhouette by number of clusters",
}
