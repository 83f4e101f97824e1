"""Which of a database's tables look like logs, by the names and the types of their columns."""

import re
import shlex
from collections.abc import Mapping
from typing import NamedTuple

from kg.errors import UndecidedError
from kg.options import suggestion
from kg.sources.header import Header
from kg.sources.raw import plain

_TIME = re.compile(
    r"(?i:(^|[\W_])(at|on|ts|dt)|(time|date|stamp|datum)(_?utc)?)$|[a-z](At|On)$|^(?i:date)[_ A-Z]"
)
_BOOKKEEPING = re.compile("updated|modified|birth|due|expir|valid")  # a time that is no step
_STEP = re.compile(
    "(activity|action|event|operation|op|step|task|transition|message|msg)(name|type|code|id)?$"
)
_STATE = re.compile(".*(status|state|type|kind|stage)(name|code|id)?$")
_HISTORY = re.compile("log|audit|hist|event|journal|trail|change|transition|activit")
_LISTED = 20


class _Likeness(NamedTuple):
    rank: int  # the likeliest log has the lowest
    table: str
    evidence: str


def choice(
    database: str, tables: Mapping[str, Mapping[str, str]], header: Header, asked: str | None
) -> UndecidedError:
    """The refusal for want of a table, or of the one that was `asked` for."""
    found = sorted(filter(None, (_likeness(name, columns, header) for name, columns in tables.items())))
    problem = f"has no table {asked!r:.80}.{suggestion(asked, tables)}" if asked else "is a database."
    lines = [f"{database} {problem} Pass --sql with a table's name, a query or a query's file."]
    lines += ["These tables look like logs:" if found else "No table looks like a log."]
    lines += [f"  --sql {shlex.quote(one.table)}{one.evidence}" for one in found[:_LISTED]]
    if others := sorted(tables.keys() - {one.table for one in found[:_LISTED]}):
        more = f" and {len(others) - _LISTED:,} more" * (len(others) > _LISTED)
        lines.append(f"Other tables: {', '.join(map(repr, others[:_LISTED]))}{more}.")
    return UndecidedError("\n".join(lines), "sql", found[0].table if found and not asked else None)


def _likeness(table: str, columns: Mapping[str, str], header: Header) -> _Likeness | None:
    times = [name for name, kind in columns.items() if re.search("(?i)date|time", kind) or _TIME.search(name)]
    times = [name for name in times if not _BOOKKEEPING.search(plain(name))] or times[:1]
    others = {name: plain(name) for name in columns if name not in times}
    has_case, is_history = not header.case.isdisjoint(others.values()), bool(_HISTORY.search(table.lower()))
    steps = [name for name, word in others.items() if word in header.activity]
    steps += [
        name for name, word in others.items() if _STEP.match(word) or (is_history and _STATE.match(word))
    ]
    if steps and (times or has_case):
        timed = f", times in {times[0]!r}" if times else ""
        return _Likeness(2 - has_case - is_history, table, f": activities in {steps[0]!r}{timed}")
    if len(times) > 1:
        return _Likeness(3, table, f" --wide: steps in {', '.join(map(repr, times)):.200}")
    return _Likeness(4, table, f": times in {times[0]!r}") if times and is_history else None
