"""The process map in the report, and the table of directly-follows pairs."""

from collections.abc import Iterator
from functools import partial

from kg.analyses.dependency import maps
from kg.web.facts import Facts
from kg.web.lettering import duration
from kg.web.views import Chapter, Frame, Listing, Prose, Views

_LEAD = Prose(
    "The dependency graph. An arrow means that one activity leads to the other much more often than the "
    "reverse, or that the two form a retry loop.",
    hint="Click an activity for its figures. Drag to pan; hold Ctrl and scroll to zoom.",
)


def _chapters(facts: Facts) -> Iterator[Chapter]:
    measure = facts.totals["measure"]
    drawings = {"Frequency": partial(maps.dependency_graph, facts)}
    if maps.is_timed(facts):
        drawings[measure.capitalize()] = partial(maps.waiting_times, facts)
    frame = Frame.of_details("dependency-graph", drawings, facts.setting("dependency-threshold"))
    yield Chapter("Process", "How the work flows", [_LEAD, frame], place=10)

    # An activity's panel takes its neighbours from these rows.
    paths = maps.successions(facts)
    rows = (
        (facts.named(source), facts.named(target), f"{times:,}", f"{score:.3f}", duration(wait), rule or "")
        for source, target, times, score, rule, wait in paths
    )
    columns = "From", "To", "#Times", "#Dependency", f"#Median {measure}", "Edge by"
    listing = Listing("paths", "Directly-follows pairs", columns, rows, len(paths), ["directly-follows"])
    yield Chapter("Process", "How the work flows", [listing._replace(most=5_000)], place=12)


VIEWS = Views(
    figures={
        "dependency-graph": maps.dependency_graph,
        "waiting-times": maps.waiting_times,
        "directly-follows": maps.directly_follows,
    },
    chapters=_chapters,
    notebook=lambda facts: [maps.dependency_graph(facts)],
)
