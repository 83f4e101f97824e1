"""Predicting the next activity of running cases, from a sample of finished ones."""

from kg.analyses.protocol import Analysis

ANALYSIS = Analysis(__name__)
