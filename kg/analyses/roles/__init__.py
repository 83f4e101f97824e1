"""Roles, and the activities of each."""

from kg.analyses.protocol import Analysis

ANALYSIS = Analysis(__name__, figures={"roles": "Roles and their activities"})
