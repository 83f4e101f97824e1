"""Finds the views: the ontology's, and those of each analysis in the registry."""

from kg.analyses.registry import ANALYSES
from kg.errors import InputError
from kg.folder.folder import Folder
from kg.options import suggestion
from kg.web import concepts
from kg.web.catalogue import TITLES
from kg.web.facts import Facts
from kg.web.figure import Figure, NoFigureError
from kg.web.views import Views


def all_views() -> list[Views]:
    return [concepts.VIEWS, *(analysis.views.VIEWS for analysis in ANALYSES if analysis.views)]


def figure(folder: Folder, name: str) -> Figure:
    drawings = {known: draw for views in all_views() for known, draw in views.figures.items()}
    if name not in drawings:
        known = ", ".join(TITLES)
        raise InputError(f"There is no figure {name!r}.{suggestion(name, TITLES)} The figures are: {known}.")
    try:
        return drawings[name](Facts(folder))
    except NoFigureError as reason:
        raise NoFigureError(f"The figure {name} cannot be drawn. {reason}") from None
