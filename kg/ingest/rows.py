"""From a piece's raw rows to its events, with every row that is not one accounted for."""

import collections
import dataclasses
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays, limits
from kg.arrays import Column, Ints, Mask
from kg.errors import InputError
from kg.execution.totals import total
from kg.ingest import times
from kg.ingest.columns import Columns
from kg.ingest.date_order import Example
from kg.ingest.options import DateOrder
from kg.ingest.usual_names import Role
from kg.sources.raw import EMPTY_ROWS, TRACE_NAME, BadRow, Raw
from kg.text import counted

ATTRIBUTE = "attribute:"  # prefixes in the table of events
CONDITION = "where:"
NAMED: tuple[Role, ...] = ("case", "activity", "originator", "lifecycle")
TIMED: tuple[Role, ...] = ("timestamp", "start_timestamp")

NO_VALUE = r"(?i)\s*(na|nan|nat|n/a|null|none|\\n|-)?\s*"

_LISTED = 10


@dataclasses.dataclass(frozen=True, kw_only=True)
class RowSurvey:
    """What became of some rows. Surveys add up, in file order."""

    rows: int
    left_out: collections.Counter[str]
    bad_rows: tuple[BadRow, ...]  # all of them if they are skipped, or else the first few
    bad_count: int
    zones: dict[str, Example]  # a "zoned" and an "unzoned" time, where there is one
    people: pa.StringArray  # the distinct originators, those of bad rows too
    notes: tuple[str, ...]

    @property
    def zoned(self) -> bool:
        return "zoned" in self.zones

    def check(self, columns: Columns) -> None:
        """Stop where the whole log's rows cannot be used as they are."""
        none_left = self.rows == self.bad_count + self.left_out.total()
        if self.bad_count and (none_left or not columns.options.skip_bad_rows):
            lines = [f"  {bad.file}, line {bad.line}: {bad.reason}" for bad in self.bad_rows[:_LISTED]]
            if self.bad_count > len(lines):
                lines.append(f"  and {self.bad_count - len(lines):,} more")
            used = ", ".join(f"{role} {column!r}" for role, column in columns.in_words().items())
            remedy = (
                f"No row is left, so check that these are the right columns: {used}."
                if none_left
                else "Correct the log, or pass --skip-bad-rows to set such rows aside and go on."
            )
            raise InputError("\n".join([f"{counted(self.bad_count, 'row')} cannot be read:", *lines, remedy]))
        if none_left:
            raise InputError(f"There are no events in {', '.join(columns.roles)}. Export the log again.")
        if len(self.zones) > 1:
            raise InputError(
                f"Some times have a zone, as {self.zones['zoned']} does, and some have none, as "
                f"{self.zones['unzoned']}. Pass --timezone with the zone of the latter, such as Europe/Paris."
            )


def interpret(raw: Raw, number: int, columns: Columns, order: DateOrder | None) -> tuple[pa.Table, RowSurvey]:
    """The events of the piece with this number, in a table whose schema all pieces share.

    Its rows may be regrouped at will as long as those with the same `case` stay together.
    """
    roles = columns.roles.get(raw.file, {})
    with_role = {name for names in roles.values() for name in names}
    for name, fault in raw.faults.items():
        if name in with_role or name in columns.attributes:
            raise InputError(fault)
    named = {role: arrays.recoded(columns.text(raw, role), arrays.trimmed) for role in NAMED}
    check_activities(named["activity"].dictionary, columns)
    verdicts = _Verdicts(raw, columns, named["case"], named["activity"])
    for role in NAMED + TIMED:
        verdicts.reject(columns.crowded(raw, role), f"it has several values for the {role}")
    verdicts.reject(~arrays.present(named["case"]), "it has no case id")
    verdicts.reject(~arrays.present(named["activity"]), "it has no activity")

    table: dict[str, Column] = {str(role): column for role, column in named.items()}
    parsed = {role: _times(raw, role, columns, order, verdicts) for role in TIMED if columns.has(role)}
    if set(roles.get("timestamp", ())) & set(roles.get("start_timestamp", ())):
        (_, end, fold), (_, start, _) = parsed["timestamp"], parsed["start_timestamp"]
        verdicts.reject(
            start.valid & (start.seconds > end.seconds + (0 if fold is None else fold)),
            "it runs past midnight, and its one date may be the start's or the end's (give each its own)",
        )
    zones: dict[str, Example] = {}
    for role, (text, found, fold) in parsed.items():
        table[role] = arrays.masked(found.instants(), found.valid)
        table[f"{role} offset"] = pa.array(found.utc_offset * found.valid)
        if fold is not None:
            table[f"{role} fold"] = pa.array(fold)
        for kind, rows in (("zoned", found.zoned), ("unzoned", ~found.zoned)):
            for row in np.flatnonzero(rows & found.valid & verdicts.kept)[:1]:
                zones = total([zones, {kind: Example(raw.file, int(raw.lines[row]), text[row].as_py())}])

    table["order"] = pa.array(np.arange(number << 32, (number << 32) + len(raw)))
    if columns.has_traces:  # which stay apart even if they share a name
        by_trace = roles.get("case") == (TRACE_NAME,)
        traces = raw.traces if by_trace else None
        table["trace"] = pa.array(np.full(len(raw), -1) if traces is None else (number << 32) + traces)
    limits.check_emptiness(raw.file, len(raw) * len(columns.attributes - raw.columns.keys()))
    for name in columns.attributes:
        column = None if name in with_role else raw.columns.get(name)
        table[ATTRIBUTE + name] = _attribute(column, len(raw), as_lists=name in columns.lists)
    for name, wanted in columns.conditions.items():
        table[CONDITION + name] = pa.array(_holds(raw.columns.get(name), wanted, len(raw)))

    events = pa.table(table)
    survey = verdicts.survey(zones, arrays.distinct(named["originator"]))
    return events if verdicts.kept.all() else events.filter(verdicts.kept), survey


def check_activities(names: pa.StringArray, columns: Columns) -> None:
    if len(names) > limits.ACTIVITIES:
        excess = f"more than {limits.ACTIVITIES:,} different values, which is the limit for activities"
        raise wrong_activities(names, columns, excess)


def wrong_activities(names: pa.StringArray, columns: Columns, excess: str) -> InputError:
    return InputError(
        f"{next(iter(columns.roles))}: the column {columns.in_words()['activity']!r} has {excess} "
        f"({', '.join(f'{name!r:.40}' for name in names[:3].to_pylist())}, ...). "
        "Pass --activity with a column that names each event's kind of step."
    )


class _Verdicts:
    """Which of a piece's rows are events, and why the others are not."""

    def __init__(
        self, raw: Raw, columns: Columns, case: pa.DictionaryArray, activity: pa.DictionaryArray
    ) -> None:
        self.raw = raw
        self.most = None if columns.options.skip_bad_rows else _LISTED
        self.bad_rows = list(raw.bad_rows)
        self.bad_count = len(raw.bad_rows)
        empty = ~(arrays.present(case) | arrays.present(activity))
        for column in raw.columns.values():
            rows = np.flatnonzero(empty)
            empty[rows] = _holds(column.take(rows), [""], len(rows))
        header = np.zeros(len(raw), np.bool_)
        if roles := columns.roles.get(raw.file):  # as in files joined with `cat`
            header = _holds(activity, ["+".join(roles["activity"])], len(raw))
            header = header & _holds(case, list(roles["case"]), len(raw)) if header.any() else header
        self.kept = ~(empty | header)
        self.left_out = collections.Counter(
            {EMPTY_ROWS: int(empty.sum()), "repeated headers": int(header.sum())}
        )

    def reject(self, rows: Mask, reason: str | Callable[[int], str]) -> None:
        found = np.flatnonzero(rows & self.kept)
        if not len(found):
            return
        self.kept[found] = False
        self.bad_count += len(found)
        listed = found[: self.most]
        for row, spelt in zip(listed.tolist(), self.raw.spelt(listed), strict=True):
            why = reason if isinstance(reason, str) else reason(row)
            self.bad_rows.append(BadRow(self.raw.file, int(self.raw.lines[row]), why, spelt))

    def survey(self, zones: dict[str, Example], people: pa.StringArray) -> RowSurvey:
        return RowSurvey(
            rows=len(self.raw) + len(self.raw.bad_rows) + self.raw.left_out.total(),
            left_out=self.raw.left_out + self.left_out,
            bad_rows=tuple(sorted(self.bad_rows)[: self.most]),
            bad_count=self.bad_count,
            zones=zones,
            people=people,
            notes=self.raw.notes,
        )


def _times(
    raw: Raw, role: Role, columns: Columns, order: DateOrder | None, verdicts: _Verdicts
) -> tuple[Column, times.Times, Ints | None]:
    text, options = columns.text(raw, role), columns.options
    found, fold = times.parse(text, order, options.time_unit), None
    absent = ~found.valid
    absent[absent] = arrays.matches(text.filter(absent).cast(pa.string()).fill_null(""), NO_VALUE)

    def saying(problem: str) -> Callable[[int], str]:
        return lambda row: f"{text[row].as_py()!r:.60} {problem}"

    def unreadable(row: int) -> str:
        if text[row].as_py().strip().replace(".", "", 1).isdecimal() and not options.time_unit:
            return saying(
                "is a number that could be several times (pass --time-unit excel for a spreadsheet's serial "
                "days, or s, ms, us or ns; write a date as 2024-03-04 09:00)"
            )(row)
        return saying("is not a date or time" + (f" (in the order {order})" if order else ""))(row)

    if role == "timestamp":
        verdicts.reject(absent, "it has no time")
    verdicts.reject(~found.valid & ~absent, unreadable)
    verdicts.reject(found.valid & ~found.fits_nanoseconds(), saying("is outside the years 1678 to 2261"))
    if options.timezone:
        found, fold = found.in_zone(options.timezone)
        skipped = saying(f"does not exist in {options.timezone}, where the clocks went forward")
        verdicts.reject(found.valid & ~found.zoned, skipped)
    return text, found, fold


def _attribute(column: Column | None, length: int, *, as_lists: bool) -> pa.Array:
    """Dictionary-encoded text or lists of text, in which what is blank is null."""
    column = pa.nulls(length, pa.string()) if column is None else column
    values = arrays.recoded(
        arrays.leaves(column), lambda text: arrays.only(text, arrays.present(arrays.trimmed(text)))
    )
    if not as_lists:
        return values
    rows = arrays.owners(column)[arrays.present(values)]
    return arrays.lists(rows, values.drop_null().dictionary_decode(), length)


def _holds(column: Column | None, wanted: list[str], length: int) -> Mask:
    """Which rows have one of these values, of which "" stands for none."""
    column = pa.nulls(length, pa.string()) if column is None else column
    values = arrays.recoded(arrays.leaves(column), arrays.trimmed)
    is_wanted = np.append(arrays.numpy(pc.is_in(values.dictionary, arrays.strings(wanted))), False)
    rows, holds = arrays.owners(column), np.full(length, "" in wanted)
    if "" in wanted:
        holds[rows[arrays.present(values)]] = False
    holds[rows[is_wanted[arrays.numpy(values.indices, -1)]]] = True
    return holds
