"""The suggestions in the report or, if they are too many to read, each cluster's typical work."""

from collections.abc import Iterator

from kg.analyses.clusters.shown import all_clusters, work_of
from kg.rdf.vocabulary import KG
from kg.web.facts import Facts
from kg.web.lettering import percent, shown
from kg.web.views import Chapter, Listing, Prose, Views

_LEAD = Prose("Activities that an originator's cluster mates perform and they have not.", "Suggestions")
_TOO_MANY = "There are too many for this page, which shows them by cluster. For all, run"


def _chapters(facts: Facts) -> Iterator[Chapter]:
    if not all_clusters(facts):
        return
    if facts.has_few(KG.Suggestion):
        listing = _suggestions(facts)
        lead = _LEAD if listing.total else _LEAD._replace(alert="This log has none.")
    else:
        lead, listing = _LEAD._replace(alert=_TOO_MANY, query="suggestions"), _typical_work(facts)
    yield Chapter("Findings", "What stands out", [lead, listing._replace(is_open=True)], place=71)


def _suggestions(facts: Facts) -> Listing:
    rows = [
        (shown(row["originator"], 60), facts.named(row["activity"]), percent(row["support"]))
        for row in sorted(facts.rows("suggestions"), key=lambda row: -row["support"])
    ]
    columns = "Originator", "Has not performed", "#Mates who have"
    return Listing("suggestions", "The best supported first", columns, rows, len(rows), ["suggestions"])


def _typical_work(facts: Facts) -> Listing:
    rows = [
        (f"cluster {cluster.number}", facts.named(work.activity), f"{work.times:,}")
        for cluster in all_clusters(facts)[:500]
        for work in work_of(facts, cluster)[:3]
    ]
    columns = "Cluster", "Activity", "#Events"
    return Listing("suggestions", "Work that is typical of each cluster", columns, rows, len(rows))


VIEWS = Views(chapters=_chapters)
