"""How often each activity and originator occurs, and how long activities take."""

from kg.analyses.protocol import Analysis

ANALYSIS = Analysis(__name__)
