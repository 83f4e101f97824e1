"""The closing summary: what a build found, which columns it used and what it left out."""

import collections
import textwrap
from collections.abc import Iterable, Mapping
from typing import Any

from kg.folder.folder import Folder
from kg.folder.manifest import BAD_ROWS, VALIDATION
from kg.ingest.account import Account
from kg.sparql.index import Index
from kg.sparql.query import Query
from kg.text import counted, printable

_SETS = {"C1": "independent", "C2": "popular", "Cr": "remaining"}


def of_build(folder: Folder) -> str:
    index = Index(folder)

    def rows(name: str) -> list[dict[str, Any]]:
        return index.ask(Query.find(name)).records()

    [totals] = rows("summary")
    facts = collections.defaultdict(list)
    for row in rows("provenance"):
        facts[row["kind"]].append((row["name"], row["value"]))
    concepts = {(row["set"], row["concept"]) for row in rows("concepts")}
    sizes = collections.Counter(concept_set for concept_set, _ in concepts)
    clusters = collections.Counter(row["cluster"] for row in rows("clusters"))
    notes = [note for _, note in facts["note"]]
    if unmined := sum(row["lifted"] - row["events"] for row in rows("activities")):
        notes.insert(0, f"Lifted but not mined, for a lifecycle such as start: {counted(unmined, 'event')}.")
    if BAD_ROWS in folder.manifest.files:
        notes.append(f"The bad rows are in {folder.path / BAD_ROWS}.")
    counts = [
        counted(totals["events"], "event"),
        counted(totals["cases"], "case"),
        counted(totals["activities"], "activity", "activities"),
        counted(totals["originators"], "originator"),
    ]
    return _lines(
        {
            "Log": [f"{folder.manifest.home.name}: {', '.join(counts)}"],
            **_reading(facts["column"], facts["left out"]),
            "Concepts": [", ".join(f"{sizes[name]:,} {meaning} ({name})" for name, meaning in _SETS.items())],
            "Popular": filter(None, [", ".join(sorted(name for in_set, name in concepts if in_set == "C2"))]),
            "Clusters": [f"{name} ({counted(size, 'originator')})" for name, size in clusters.items()],
            "Notes": notes,
            "Validation": [
                "conforms"
                if folder.manifest.conforms
                else f"does NOT conform: see {folder.path / VALIDATION}"
            ],
        }
    )


def of_lift(account: Account) -> str:
    events = account.rows - sum(account.left_out.values())
    reading = _reading(account.columns.items(), account.left_out.items())
    return _lines({"Lifted": [counted(events, "event")], **reading, "Notes": account.notes})


def _reading(
    columns: Iterable[tuple[str, str]], left_out: Iterable[tuple[str, int]]
) -> dict[str, Iterable[str]]:
    return {
        "Columns": ["; ".join(f"{role}: {column}" for role, column in columns)],
        "Left out": [", ".join(f"{rows:,} {reason}" for reason, rows in left_out) or "no rows"],
    }


def _lines(sections: Mapping[str, Iterable[str]]) -> str:
    lines = []
    for title, paragraphs in sections.items():
        wrapped = (
            textwrap.wrap(printable(p), 96, break_long_words=False, break_on_hyphens=False)
            for p in paragraphs
        )
        lines += [
            f"{'' if at else title:<12}{line}" for at, line in enumerate(line for p in wrapped for line in p)
        ]
    return "\n".join(lines)
