"""The clusters in the report, in a build's closing summary and in a notebook."""

import collections
from collections.abc import Iterator
from pathlib import Path

from markupsafe import Markup

from kg.analyses.clusters import charts, maps
from kg.analyses.clusters.shown import NO_CLUSTERS, all_clusters, main_clusters, work_of
from kg.rdf.vocabulary import KG
from kg.text import counted
from kg.web.facts import Activity, Facts
from kg.web.figure import Figure
from kg.web.lettering import shown
from kg.web.templates import render
from kg.web.views import Block, Chapter, Frame, Listing, Prose, Views

_HERE = Path(__file__).parent


def _chapters(facts: Facts) -> Iterator[Chapter]:
    if not all_clusters(facts):
        yield Chapter("Clusters", "Who does what", [Prose(NO_CLUSTERS)], place=40)
        return
    blocks: list[Block] = [_cards(facts), _members(facts)]
    blocks += [*_titled("clusters", maps.process(facts)), *_titled("cluster-concepts", maps.concepts(facts))]
    yield Chapter("Clusters", "Who does what", blocks, place=40)

    lead = "A heat map of activity profiles. In a clear cluster, the members' columns look alike."
    blocks = [
        Prose(lead, hint="Point at a column for its name."),
        Frame("profiles", [charts.profiles(facts)]),
    ]
    if not facts.has_few(KG.ProfileEntry):
        blocks.append(Prose("For every originator's profile, run", query="who-does-what"))
    if charts.trials(facts):
        blocks += _titled("silhouettes", charts.silhouettes(facts))
    yield Chapter("Profiles", "How distinct the clusters are", blocks, place=60)


def _titled(name: str, figure: Figure) -> list[Block]:
    return [Prose(heading=figure.title), Frame(name, [figure])]


def _cards(facts: Facts) -> Markup:
    cards = [(c, maps.meanings(facts, c), work_of(facts, c)) for c in main_clusters(facts)]
    return render(
        _HERE / "cards.html", cards=cards, total=len(all_clusters(facts)), mined=facts.totals["mined"]
    )


def _members(facts: Facts) -> Listing:
    rows = (
        (shown(name, 60), f"cluster {cluster}", f"{events:,}")
        for name, cluster, events in map(dict.values, facts.rows("report/clusters-members"))
    )
    total = sum(cluster.size for cluster in all_clusters(facts))
    return Listing("members", "Originators", ("Originator", "Cluster", "#Events"), rows, total, ["clusters"])


def _summary(facts: Facts) -> dict[str, list[str]]:
    sizes = collections.Counter(row["cluster"] for row in facts.rows("clusters"))
    return {"Clusters": [f"{label} ({counted(size, 'originator')})" for label, size in sizes.items()]}


def _details(facts: Facts, activity: Activity) -> dict[str, str]:
    number = activity.cluster
    return {"Cluster": shown(f"{number}: {all_clusters(facts)[number - 1].name}", 60)} if number else {}


VIEWS = Views(
    figures={
        "clusters": maps.process,
        "cluster-concepts": maps.concepts,
        "profiles": charts.profiles,
        "silhouettes": charts.silhouettes,
    },
    chapters=_chapters,
    summary=_summary,
    totals=lambda facts: {"Clusters": len(all_clusters(facts))},
    details=_details,
    notebook=lambda facts: [render(_HERE / "notebook.html", clusters=all_clusters(facts))],
)
