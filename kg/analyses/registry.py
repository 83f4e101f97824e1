"""The analyses that every build runs."""

import importlib

from kg.analyses.protocol import Analysis

# In the order in which they run: one may read the tables of those before it.
NAMES = (
    "counts",
    "dependency",
    "fuzzy",
    "transitions",
    "handovers",
    "clusters",
    "cluster_models",
    "suggestions",
    "unusual",
    "prediction",
)
ANALYSES: list[Analysis] = [importlib.import_module(f"kg.analyses.{name}").ANALYSIS for name in NAMES]
