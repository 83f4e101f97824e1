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
    "objects",
    "roles",
    "business_rules",
    "prediction",
)
ANALYSES: list[Analysis] = [importlib.import_module(f"kg.analyses.{name}").ANALYSIS for name in NAMES]
# The title of every figure, here so that `kg --help` need not import the views. The last is the ontology's.
TITLES = {name: title for one in ANALYSES for name, title in one.figures.items()}
TITLES["concepts"] = "Concept hierarchy"
