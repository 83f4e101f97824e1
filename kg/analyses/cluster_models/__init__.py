"""A process model per cluster, and the hand-overs that join these models into the whole."""

from kg.analyses.protocol import Analysis

ANALYSIS = Analysis(__name__)
