"""The figures' names and titles, apart from their code so that `kg --help` need not import it."""

from kg.analyses.registry import ANALYSES

TITLES = {name: title for analysis in ANALYSES for name, title in analysis.figures.items()}
TITLES["concepts"] = "Concept hierarchy"
