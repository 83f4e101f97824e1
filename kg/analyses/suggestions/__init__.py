"""Completing behaviour: what an originator's cluster mates do that they have not done."""

from kg.analyses.protocol import Analysis

ANALYSIS = Analysis(__name__)
