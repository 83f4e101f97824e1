"""Directly-follows counts, the dependency graph, and the activities that run in parallel."""

import dataclasses

from kg.analyses.protocol import Analysis, Method
from kg.options import option


@dataclasses.dataclass(frozen=True, kw_only=True)
class DependencyOptions(Method):
    dependency_threshold: float = option(
        0.3, "An edge needs a dependency measure above this.", metavar="-1..1", least=-1, most=1
    )
    min_count: int = option(1, "An edge needs to be seen this often.", metavar="N", least=1)
    length_two_loops: bool | None = option(
        None, "Keep retry loops (a, b, a) in the dependency graph. On unless --paper."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        self.by_default(length_two_loops=not self.paper)


ANALYSIS = Analysis(
    __name__,
    DependencyOptions,
    figures={
        "dependency-graph": "Dependency graph",
        "waiting-times": "Time between activities",
        "directly-follows": "Directly-follows graph",
    },
)
