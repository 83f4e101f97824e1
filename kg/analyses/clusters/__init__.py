"""Originators' profiles, and their clusters by k-means."""

from kg.analyses.clusters.options import ClusterOptions
from kg.analyses.protocol import Analysis

WEAK_SILHOUETTE = 0.25  # below this, clusters are hardly distinct

ANALYSIS = Analysis(
    __name__,
    ClusterOptions,
    figures={
        "clusters": "The process by cluster",
        "cluster-concepts": "What each cluster means",
        "profiles": "Activity profiles",
        "silhouettes": "Silhouette by number of clusters",
    },
)
