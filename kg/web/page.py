"""report.html, and the overview that a graph shows of itself in a notebook."""

import dataclasses
import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jinja2

from kg.folder.folder import Folder
from kg.text import counted
from kg.web import cluster_maps, concept_maps, palette, process_maps, tables
from kg.web.facts import Facts, packaged
from kg.web.figure import Figure
from kg.web.figures import DRAWINGS, obstacle
from kg.web.lettering import percent, shown
from kg.web.selection import MAIN, MORE, Detail
from kg.web.svg import svg

_ASSETS = Path(__file__).with_name("assets")


@dataclasses.dataclass(frozen=True)
class View:
    """One of the figures that share a frame, and the choices that bring it up."""

    figure: Figure
    choices: dict[str, str] = dataclasses.field(default_factory=dict)


def report_html(folder: Folder) -> bytes:
    """One self-contained page. The same graph gives the same bytes."""
    facts = Facts(folder)
    found = tables.tables(facts)
    data = {
        "activities": tables.details(facts),
        "query": packaged("report/activities").text,
        "tables": {name: table.rows for name, table in found.items()},
    }
    return _render(
        "report.html",
        facts=facts,
        views=_views(facts),
        tables=found,
        data=data,
        clusters=[
            (cluster, concept_maps.meanings(facts, cluster)) for cluster in cluster_maps.main_clusters(facts)
        ],
        no_clusters=obstacle(facts, "clusters"),
        style=(_ASSETS / "report.css").read_text("utf-8"),
        script="\n".join(
            (_ASSETS / name).read_text("utf-8") for name in ("maps.js", "tables.js", "details.js")
        ),
    ).encode()


def overview_html(folder: Folder) -> str:
    """A fragment with the counts, the main concepts, the clusters and the process map."""
    facts = Facts(folder)
    return _render("overview.html", facts=facts, figure=process_maps.dependency_graph(facts))


def _views(facts: Facts) -> dict[str, list[View]]:
    process = _levels(facts, process_maps.dependency_graph, Arrows="Frequency")
    if facts.timed:
        process += _levels(facts, process_maps.waiting_times, Arrows=facts.totals["measure"].capitalize())
    views = {"dependency-graph": process, "fuzzy-model": _levels(facts, process_maps.fuzzy_model)}
    for name in ("concepts", "clusters", "cluster-concepts", "cluster-handovers", "profiles", "silhouettes"):
        if not obstacle(facts, name):
            views[name] = [View(DRAWINGS[name](facts))]
    if facts.clusters:
        views["cluster-models"] = [View(cluster_maps.cluster_models(facts), {"Cluster": "All"})]
    if len(facts.clusters) > 1:
        views["cluster-models"] += [
            View(cluster_maps.cluster_model(facts, cluster), {"Cluster": str(cluster.number)})
            for cluster in cluster_maps.main_clusters(facts)
        ]
    return views


def _levels(facts: Facts, draw: Callable[[Facts, Detail], Figure], **choices: str) -> list[View]:
    """The main paths and, if those leave something out, more."""
    main = View(draw(facts, MAIN), {"Detail": MAIN.name, **choices})
    return (
        [main, View(draw(facts, MORE), {"Detail": MORE.name, **choices})] if main.figure.omitted else [main]
    )


def _render(template: str, **context: Any) -> str:
    return _environment().get_template(template).render(context)


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,  # each template runs once, so compiling it quickly matters more
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters.update(
        shown=shown,
        counted=counted,
        percent=percent,
        number="{:,}".format,
        colour=palette.of_cluster,
        ink=palette.ink_on,
        svg=lambda figure: svg(figure.scene, figure.title),
    )
    return environment
