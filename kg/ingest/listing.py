"""A log's events as they are read, in the order of its rows and before they are sorted into cases."""

import contextlib
import dataclasses
import logging
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from kg.arrays import Column
from kg.errors import InputError, UndecidedError
from kg.execution.totals import total
from kg.ingest.column_survey import ColumnSurvey
from kg.ingest.columns import Columns
from kg.ingest.date_order import DateSurvey
from kg.ingest.event_times import Calendar, EventTimes
from kg.ingest.mapping import Mapping
from kg.ingest.options import WITHOUT, FilterOptions, ReadOptions
from kg.ingest.read import parse
from kg.ingest.rows import TIMED, interpret
from kg.sources.protocol import Source
from kg.sources.raw import BadRow, Raw, column_names
from kg.text import counted

_LOG = logging.getLogger("kg")
_ONLY_ACTIVITIES: dict[str, Any] = dict.fromkeys(("case", *TIMED, "originator", "lifecycle"), WITHOUT)
_NO_CALENDAR = Calendar(None, frozenset(), frozenset())


def listing(sources: Sequence[Source], options: ReadOptions) -> pa.Table:
    """`line`, `activity`, the `file` if there are several, and the other fields as text."""
    for given in (one for one in FilterOptions.declared() if getattr(options, one.name)):
        raise InputError(f"{given.flag} keeps whole cases, and --rows knows none. Leave one of them out.")
    raws, options, *_ = parse(sources, options)
    surveys = [*map(ColumnSurvey.of, raws)]
    bare = dataclasses.replace(options, **_ONLY_ACTIVITIES, skip_bad_rows=True)
    columns = Columns.decide(surveys, bare, Mapping())
    timed, calendar = _timed(raws, surveys, options) or (columns, _NO_CALENDAR)
    # What is not lifted is left out here, so `interpret` need not prepare any field.
    fields, columns = set(columns.attributes), dataclasses.replace(columns, attributes=(), unlifted=())
    own = ["line", "activity", *["file"] * (len(columns.roles) > 1)]
    tables, bad_rows = [], list[BadRow]()
    for raw in raws:
        events, survey = interpret(raw, 0, columns, _NO_CALENDAR)
        rows, further = events["order"], dict(_fields(raw, fields, timed, calendar))
        first = [pa.array(raw.lines, pa.int64()).take(rows), _flat(events["activity"])]
        first += [pa.repeat(raw.file, len(rows))] * ("file" in own)
        values = [*first, *(_flat(column).take(rows) for column in further.values())]
        tables.append(pa.table(values, column_names([*own, *further])))
        bad_rows += survey.bad_rows
    for bad in bad_rows[:1]:
        many = counted(len(bad_rows), "bad row")
        _LOG.warning("Left out: %s. The first is %s, line %d: %s.", many, bad.file, bad.line, bad.reason)
    return pa.concat_tables(tables, promote_options="default")


def _timed(
    raws: list[Raw], surveys: list[ColumnSurvey], options: ReadOptions
) -> tuple[Columns, Calendar] | None:
    """How times are read, unless that is in doubt."""
    with contextlib.suppress(UndecidedError):
        options = dataclasses.replace(options, case=WITHOUT, originator=WITHOUT, lifecycle=WITHOUT)
        columns = Columns.decide(surveys, options, Mapping())
        columns = dataclasses.replace(columns, clock_digits=total(map(columns.digits_in, raws)))
        dates = total(DateSurvey.of(raw, columns) for raw in raws)
        return columns, Calendar(options.date_order or dates.decide(), dates.languages, frozenset())
    return None


def _fields(raw: Raw, wanted: set[str], timed: Columns, calendar: Calendar) -> Iterator[tuple[str, Column]]:
    """A time is in ISO 8601 where it can be read. One that was joined stands in the place of its clock."""
    roles = timed.roles.get(raw.file, {})
    times = {roles[role][-1]: role for role in TIMED if role in roles}
    for name, column in raw.columns.items():
        if role := times.get(name):
            read = EventTimes.of(raw, timed.text(raw, role), timed.options, calendar).times
            yield name, pc.if_else(read.valid, read.lexical(), _flat(column))
        elif name in wanted:
            yield name, column


def _flat(column: Column) -> Column:
    return pc.binary_join(column, "; ") if pa.types.is_list(column.type) else column.cast(pa.string())
