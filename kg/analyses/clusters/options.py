"""The settings of the clustering."""

import dataclasses
from typing import Literal

from kg.analyses.protocol import Method
from kg.options import option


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

    def __post_init__(self) -> None:
        super().__post_init__()
        self.by_default(max_clusters=4 if self.paper else 10)
