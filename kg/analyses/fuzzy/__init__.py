"""The Fuzzy Miner of Günther and van der Aalst (BPM 2007), as ProM 5 computes it."""

from kg.analyses.fuzzy.options import FuzzyOptions
from kg.analyses.protocol import Analysis

ANALYSIS = Analysis(__name__, FuzzyOptions, figures={"fuzzy-model": "Fuzzy model"})
