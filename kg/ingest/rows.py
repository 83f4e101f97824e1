"""From a piece's raw rows to its events, with every row that is not one accounted for."""

import collections
import dataclasses

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays, limits
from kg.arrays import Column, Mask
from kg.errors import InputError, UndecidedError
from kg.execution.totals import total
from kg.ingest.columns import Columns
from kg.ingest.date_order import Example
from kg.ingest.direction import Direction
from kg.ingest.event_times import UNREADABLE, Calendar, EventTimes, Reason
from kg.ingest.placeholders import DaySurvey
from kg.ingest.time_forms import EXAMPLES
from kg.ingest.usual_names import Role
from kg.log.lifecycle import mined
from kg.sources.raw import EMPTY_ROWS, TRACE_NAME, BadRow, Raw
from kg.text import counted

ATTRIBUTE = "attribute:"  # prefixes in the table of events
CONDITION = "where:"
FILE = "file"  # the number of each row's file, where several may overlap
ROW = "row"  # orders the rows of different cases; in a log without cases, their numbers from 1
SORTING_KEY = "sorting"
NAMED: tuple[Role, ...] = ("case", "activity", "originator", "lifecycle")
TIMED: tuple[Role, ...] = ("timestamp", "start_timestamp")

_LISTED = 10


@dataclasses.dataclass(frozen=True, kw_only=True)
class RowSurvey:
    """What became of some rows. Surveys add up, in file order."""

    rows: int
    left_out: collections.Counter[str]
    bad_rows: tuple[BadRow, ...]  # all of them if they are skipped, or else the first few
    bad_count: int
    zones: dict[str, Example]  # a "zoned" and an "unzoned" time, where there is one
    days: DaySurvey
    directions: dict[str, Direction]  # by file
    running: int  # the events that have a start and no end
    placeholders: dict[str, Example]  # by role, one that was taken for no time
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
            if any(UNREADABLE in bad.reason for bad in self.bad_rows[:_LISTED]):
                lines.append(f"Times are read in forms such as {'; '.join(EXAMPLES)}.")
            used = ", ".join(f"{role} {column!r}" for role, column in columns.in_words().items())
            remedy = (
                f"No row is left, so check that these are the right columns: {used}."
                if none_left
                else "Correct the log, or pass --skip-bad-rows to set such rows aside and go on."
            )
            message = "\n".join([f"{counted(self.bad_count, 'row')} cannot be read:", *lines, remedy])
            raise InputError(message) if none_left else UndecidedError(message, "skip_bad_rows", True)
        if none_left:
            raise InputError(f"There are no events in {', '.join(columns.roles)}. Export the log again.")
        if len(self.zones) > 1:
            raise UndecidedError(
                f"Some times have a zone, as {self.zones['zoned']} does, and some have none, as "
                f"{self.zones['unzoned']}. Pass --timezone with the zone of the latter, such as "
                "Europe/Paris.",
                "timezone",
                "UTC",
            )


def interpret(raw: Raw, number: int, columns: Columns, calendar: Calendar) -> tuple[pa.Table, RowSurvey]:
    """The events of the piece with this number, in a table whose schema all pieces share.

    Its rows may be regrouped at will as long as those with the same `case` stay together.
    """
    roles = columns.roles.get(raw.file, {})
    with_role = {name for names in roles.values() for name in names}
    for name, fault in raw.faults.items():
        if name in with_role or name in columns.attributes:
            raise InputError(fault)
    columns.check_twins(raw)
    named = {role: arrays.recoded(columns.text(raw, role), arrays.trimmed) for role in NAMED}
    check_activities(named["activity"].dictionary, columns)
    verdicts = _Verdicts(raw, columns, named["case"], named["activity"])
    for role in NAMED + TIMED:
        verdicts.reject(columns.crowded(raw, role), f"it has several values for the {role}")
    if columns.has("case"):
        verdicts.reject(~arrays.present(named["case"]), "it has no case id")
    else:  # all is put in order as one case
        named["case"] = pa.DictionaryArray.from_arrays(np.zeros(len(raw), np.int32), [""])
    verdicts.reject(~arrays.present(named["activity"]), "it has no activity")

    table: dict[str, Column] = {str(role): column for role, column in named.items()}
    parsed = {role: _times(raw, role, columns, calendar, verdicts) for role in TIMED if columns.has(role)}
    if set(roles.get("timestamp", ())) & set(roles.get("start_timestamp", ())):
        end, start = parsed["timestamp"], parsed["start_timestamp"]
        verdicts.reject(
            start.times.valid & end.times.valid & (start.times.seconds > end.times.seconds + end.fold),
            "it runs past midnight, and its one date may be the start's or the end's (give each its own)",
        )
    for role, one in parsed.items():
        table[role] = arrays.masked(one.times.instants(), one.times.valid)
        table[f"{role} offset"] = pa.array(one.times.utc_offset * one.times.valid)
        if columns.options.timezone:
            table[f"{role} fold"] = pa.array(one.fold)
    running = _begun_only(table, has_starts="timestamp" in roles and "start_timestamp" in roles)
    if parsed:
        end = parsed["timestamp"]
        verdicts.reject(end.placeholder & ~running, end.saying("is a placeholder for no date"))
        verdicts.reject(~end.times.valid & ~running, "it has no time")

    table["order"] = pa.array(np.arange(number << 32, (number << 32) + len(raw)))
    if columns.has_traces:  # which stay apart even if they share a name
        by_trace = roles.get("case") == (TRACE_NAME,)
        traces = raw.traces if by_trace else None
        table["trace"] = pa.array(np.full(len(raw), -1) if traces is None else (number << 32) + traces)
    if columns.sorting:
        table[SORTING_KEY] = _sorting_key(raw.columns.get(columns.sorting.get(raw.file, "")), len(raw))
    further = columns.attributes
    if parsed and len(columns.roles) > 1:  # rows are compared on every column, lifted or not
        further += columns.unlifted
        table[FILE] = pa.array(np.full(len(raw), [*columns.roles, raw.file].index(raw.file), np.int32))
    limits.check_emptiness(raw.file, len(raw) * len(further - raw.columns.keys()))
    for name in further:
        column = None if name in with_role else raw.columns.get(name)
        table[ATTRIBUTE + name] = _attribute(column, len(raw), as_lists=name in columns.lists)
    for name, wanted in columns.conditions.items():
        table[CONDITION + name] = pa.array(_holds(raw.columns.get(name), wanted, len(raw)))

    events = pa.table(table)
    events = events if verdicts.kept.all() else events.filter(verdicts.kept)
    return events, RowSurvey(
        rows=len(raw) + len(raw.bad_rows) + raw.left_out.total(),
        left_out=raw.left_out + verdicts.left_out,
        bad_rows=tuple(sorted(verdicts.bad_rows)[: verdicts.most]),
        bad_count=verdicts.bad_count,
        zones=total([{}, *(one.zones(verdicts.kept) for one in parsed.values())]),
        days=total([DaySurvey(), *(one.days for one in parsed.values())]),
        directions={raw.file: Direction.of(number, events)} if parsed and raw.is_ordered else {},
        running=int((running & verdicts.kept).sum()),
        placeholders={
            role: example
            for role, one in parsed.items()
            for example in one.first(one.placeholder & verdicts.kept)
        },
        people=arrays.distinct(named["originator"]),
        notes=raw.notes,
    )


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
            if header.any():
                header &= _holds(case, list(roles.get("case", [""])), len(raw))
        self.kept = ~(empty | header)
        self.left_out = collections.Counter(
            {EMPTY_ROWS: int(empty.sum()), "repeated headers": int(header.sum())}
        )

    def reject(self, rows: Mask, reason: str | Reason) -> None:
        found = np.flatnonzero(rows & self.kept)
        if not len(found):
            return
        self.kept[found] = False
        self.bad_count += len(found)
        listed = found[: self.most]
        for row, spelt in zip(listed.tolist(), self.raw.spelt(listed), strict=True):
            why = reason if isinstance(reason, str) else reason(row)
            self.bad_rows.append(BadRow(self.raw.file, int(self.raw.lines[row]), why, spelt))


def _times(raw: Raw, role: Role, columns: Columns, calendar: Calendar, verdicts: _Verdicts) -> EventTimes:
    found = EventTimes.of(raw, columns.text(raw, role), columns.options, calendar)
    for rows, reason in found.faults():
        verdicts.reject(rows, reason)
    return found


def _begun_only(table: dict[str, Column], *, has_starts: bool) -> Mask:
    """Make start events of the rows that have a start and no end, and say which they are."""
    if not has_starts or not table["timestamp"].null_count:
        return np.zeros(len(table["case"]), np.bool_)
    lifecycle = table["lifecycle"]
    is_done = arrays.present(lifecycle) & mined(lifecycle)
    running = ~arrays.present(table["timestamp"]) & arrays.present(table["start_timestamp"]) & ~is_done
    for name in [name for name in table if name.startswith("timestamp")]:
        table[name] = pc.if_else(running, table[f"start_{name}"], table[name])
    starts = arrays.only(pa.repeat("start", len(running)), running)
    table["lifecycle"] = arrays.encoded(pc.coalesce(lifecycle.dictionary_decode(), starts))
    return running


def _sorting_key(column: Column | None, length: int) -> pa.Array:
    """The column's numbers. A row without one comes last."""
    if column is None or pa.types.is_list(column.type):
        return pa.array(np.full(length, np.inf))
    text = arrays.recoded(column, lambda text: pc.replace_substring(arrays.trimmed(text), ",", "."))
    numbers = arrays.only(text.dictionary, arrays.matches(text.dictionary, r"-?\d+(\.\d+)?"))
    return numbers.cast(pa.float64()).take(text.indices).fill_null(np.inf)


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
