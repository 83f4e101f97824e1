"""Originators' profiles, and their clusters by k-means."""

from kg.analyses.clusters.options import ClusterOptions
from kg.analyses.protocol import Analysis

ANALYSIS = Analysis(__name__, ClusterOptions)
