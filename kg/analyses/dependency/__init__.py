"""Directly-follows counts, the dependency graph, and the activities that run in parallel."""

from kg.analyses.dependency.options import DependencyOptions
from kg.analyses.protocol import Analysis

ANALYSIS = Analysis(
    __name__,
    DependencyOptions,
    figures={
        "dependency-graph": "Dependency graph",
        "waiting-times": "Time between activities",
        "directly-follows": "Directly-follows graph",
    },
)
