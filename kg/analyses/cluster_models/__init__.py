"""A process model per cluster, and the hand-overs that join these models into the whole."""

from kg.analyses.protocol import Analysis

ANALYSIS = Analysis(
    __name__,
    figures={
        "cluster-models": "The clusters' own processes, joined by hand-overs",
        "cluster-handovers": "Hand-overs between clusters",
    },
)
