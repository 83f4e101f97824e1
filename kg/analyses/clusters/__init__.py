"""Originators' profiles, and their clusters by k-means."""

import dataclasses
from typing import Literal

from kg.analyses.protocol import Analysis, Method
from kg.options import option

WEAK_SILHOUETTE = 0.25  # below this, clusters are hardly distinct


@dataclasses.dataclass(frozen=True, kw_only=True)
class ClusterOptions(Method):
    clusters: int | None = option(
        None, "The number of originator clusters, instead of the best by silhouette.", metavar="K", least=1
    )
    max_clusters: int | None = option(
        None, "The most clusters to try: 10, or 4 with --paper.", metavar="K", least=2
    )
    cluster_by: Literal["activities", "handovers", "both"] = option(
        "activities", "Cluster originators by what they do, by whom they exchange work with, or by both."
    )
    role: str | None = option(
        None,
        "The column with the originator's role; one called role or org:role by default.",
        metavar="COLUMN",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        self.by_default(max_clusters=4 if self.paper else 10)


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
