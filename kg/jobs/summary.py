"""The closing summary: what a build found, which columns it used and what it left out."""

import textwrap
from collections.abc import Iterable, Mapping

from kg.folder.folder import Folder
from kg.folder.manifest import BAD_ROWS, VALIDATION
from kg.ingest.account import Account
from kg.text import counted, printable


def of_build(folder: Folder) -> str:
    # Imported here because `kg lift` has no use for the views.
    from kg.web.facts import Facts
    from kg.web.page import all_views

    facts = Facts(folder)
    totals, notes = facts.totals, [note for _, note in facts.provenance("note")]
    is_caseless = bool(totals["mined_types"])
    if unmined := totals["events"] - totals["mined"]:
        reason = "a lifecycle such as start" + " or for want of an object that is mined" * is_caseless
        notes.insert(0, f"Lifted but not mined, for {reason}: {counted(unmined, 'event')}.")
    if BAD_ROWS in folder.manifest.files:
        notes.append(f"The bad rows are in {folder.path / BAD_ROWS}.")
    counts = [
        counted(totals["events"], "event"),
        counted(totals["cases"], "object") + " as cases" if is_caseless else counted(totals["cases"], "case"),
        counted(totals["activities"], "activity", "activities"),
        counted(totals["originators"], "originator"),
    ]
    verdict = "conforms" if facts.conforms else f"does NOT conform: see {folder.path / VALIDATION}"
    found = {title: lines for views in all_views() for title, lines in views.summary(facts).items()}
    reading = _reading(facts.provenance("column"), facts.provenance("left out"))
    opening = [f"{facts.name}: {', '.join(counts)}"]
    return _lines({"Log": opening, **reading, **found, "Notes": notes, "Validation": [verdict]})


def of_lift(account: Account) -> str:
    events = account.rows - sum(account.left_out.values())
    reading = _reading(account.columns.items(), account.left_out.items())
    return _lines({"Lifted": [counted(events, "event")], **reading, "Notes": account.notes})


def _reading(columns: Iterable[tuple[str, str]], left_out: Iterable[tuple[str, int]]) -> dict[str, list[str]]:
    return {
        "Columns": ["; ".join(f"{role}: {column}" for role, column in columns)],
        "Left out": [", ".join(f"{rows:,} {reason}" for reason, rows in left_out) or "no rows"],
    }


def _lines(sections: Mapping[str, Iterable[str]]) -> str:
    wrap, lines = textwrap.TextWrapper(96, break_long_words=False, break_on_hyphens=False).wrap, []
    for title, paragraphs in sections.items():
        wrapped = (line for paragraph in paragraphs for line in wrap(printable(paragraph)))
        lines += [f"{'' if at else title:<12}{line}" for at, line in enumerate(wrapped)]
    return "\n".join(lines)
