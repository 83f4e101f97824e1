"""How often work passes from one originator to another."""

from kg.analyses.protocol import Analysis

ANALYSIS = Analysis(__name__)
