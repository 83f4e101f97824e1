"""The most unusual events, in the report."""

from collections.abc import Iterator

from kg.analyses.clusters.shown import all_clusters
from kg.web.facts import Facts
from kg.web.lettering import shown
from kg.web.views import Chapter, Listing, Prose, Views

_LEAD = (
    "Events that are unlikely for their originator's cluster. Unusual does not mean wrong: "
    "it may be cover for a colleague, a rare case or a change of role."
)


def _chapters(facts: Facts) -> Iterator[Chapter]:
    if not all_clusters(facts):
        return
    events = facts.rows("report/unusual")
    rows = [
        (shown(case, 60), facts.named(activity), shown(originator, 60), f"{score:.1f}", shown(reason))
        for case, activity, originator, score, reason, _ in map(dict.values, events)
    ]
    columns, total = ("Case", "Activity", "Originator", "#Score", "Reason"), events[0]["total"] if rows else 0
    lead = Prose(_LEAD, "Unusual events", alert="" if rows else "This log has none.")
    listing = Listing(
        "unusual", "The most unusual first", columns, rows, total, ["unusual-events"], len(rows), is_open=True
    )
    yield Chapter("Findings", "What stands out", [lead, listing], place=70)


VIEWS = Views(chapters=_chapters)
