"""Flagging: the events that are unlikely for their originator's cluster."""

from kg.analyses.protocol import Analysis

ANALYSIS = Analysis(__name__)
