"""The table of activities."""

from collections.abc import Iterator

from kg.web.facts import Facts
from kg.web.views import Chapter, Listing, Views


def _chapters(facts: Facts) -> Iterator[Chapter]:
    rows = [
        (facts.named(name), f"{a.events:,}", f"{a.cases:,}", f"{a.starts:,}", f"{a.ends:,}")
        for name, a in facts.activities.items()
    ]
    columns = "Activity", "#Events", "#Cases", "#Starts", "#Ends"
    listing = Listing("activities", "Activities", columns, rows, len(rows), ["activities"])
    yield Chapter("Process", "How the work flows", [listing], place=11)


VIEWS = Views(chapters=_chapters)
