"""The edges of the process model that the concept rules read."""

from kg.analyses.protocol import Analysis
from kg.analyses.transitions.options import TransitionOptions

ANALYSIS = Analysis(__name__, TransitionOptions)
