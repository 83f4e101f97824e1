"""The rule book, in the closing summary and in the report."""

from collections.abc import Iterator

from kg.text import counted
from kg.web.facts import Facts, Fields
from kg.web.lettering import shown
from kg.web.views import Chapter, Listing, Prose, Views

MOST_TELLING = 8
LONGEST_TOLD = 150  # characters; a longer statement is a list, and is left to the book

_LEAD = (
    "What nearly every case obeys, and chance does not explain, the most telling first. "
    "An exception is a case that breaks a rule: an error, or a sign that the rule is not quite right."
)


def _evidence(rule: Fields) -> str:
    cut_off = f", {rule['unfinished']:,} unfinished" if rule["unfinished"] else ""
    return f"{rule['holds']:,} of {rule['applies']:,}{cut_off}"


def _summary(facts: Facts) -> dict[str, list[str]]:
    """The most telling rule of each kind comes before any second one."""
    rules = [rule for rule in facts.rows("business-rules") if rule["status"] != "rejected"]
    short = [rule for rule in rules if len(rule["statement"]) <= LONGEST_TOLD and rule["template"] != "known"]
    firsts = list({rule["kind"]: rule for rule in reversed(short)}.values())
    chosen = sorted(short, key=lambda rule: rule not in firsts)[:MOST_TELLING]
    told = [f"{rule['statement']} ({_evidence(rule)})" for rule in short if rule in chosen]
    if not told:
        return {"Rules": ["None but that of the known activities: a rule needs 20 cases."]} if rules else {}
    broken = sum(rule["holds"] < rule["applies"] for rule in rules)
    return {
        "Rules": [f"{counted(len(rules), 'rule')}, {broken:,} with exceptions (query business-rules):", *told]
    }


def _chapters(facts: Facts) -> Iterator[Chapter]:
    if rules := facts.rows("business-rules"):
        rows = [
            (shown(rule["statement"], 400), rule["kind"], _evidence(rule), rule["status"], rule["rule"])
            for rule in rules
        ]
        columns = ("Rule", "Kind", "#Holds in", "Status", "Id")
        listing = Listing(
            "rules", "The rule book", columns, rows, len(rows), ["business-rules"], is_open=True
        )
        yield Chapter("Rules", "What the system obeys", [Prose(_LEAD), listing], place=15)


VIEWS = Views(chapters=_chapters, summary=_summary)
