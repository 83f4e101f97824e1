"""A wide table's rows as those of an ordinary log, which is then read as any other."""

import collections
import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.arrays import Column, Ints
from kg.errors import InputError
from kg.execution.totals import total
from kg.ingest import clocks
from kg.ingest.column_survey import ColumnSurvey
from kg.ingest.columns import single
from kg.ingest.event_times import NO_VALUE
from kg.ingest.id_headings import Heading
from kg.ingest.mapping import Mapping, Step
from kg.ingest.options import WITHOUT, ReadOptions
from kg.ingest.roles import spelling, usual
from kg.ingest.wide.moments import Moments
from kg.ingest.wide.steps import Samples, dated, steps_in
from kg.sources.held import Held
from kg.sources.raw import EMPTY_ROWS, ROUNDED, Raw, column_names
from kg.text import counted

_NEW = ("step", "step time", "step originator", "row")
_FILLED = 0.9  # the share of rows in which a column of case ids has one


class Unpivoted(NamedTuple):
    sources: list[Held]
    options: ReadOptions  # which name the new columns
    steps: list[Step]  # in their usual order
    notes: list[str]


def unpivot(sources: list[Held], options: ReadOptions, earlier: Mapping) -> Unpivoted:
    """The further log of a build from a wide table may have a row for each event, and is then left so."""
    raws = [raw for source in sources for raw in source.raws]
    samples = total(ColumnSurvey.of(raw).samples for raw in raws)
    if not options.wide and (
        options.activity or not any(spelling(s.time[0], samples) for s in earlier.steps)
    ):
        return Unpivoted(sources, options, [], [])
    _check(raws, options)
    steps = _checked(raws, steps_in(samples, options, earlier))
    moments = Moments.of([_times(raws, step) for step in steps], options)
    is_settled = not options.timestamp and {one.activity for one in earlier.steps} >= {
        one.activity for one in steps
    }
    order = [*range(len(steps))] if is_settled else moments.usual_order()
    rows, of_steps, text, moved = moments.events(order)

    activity, time, originator, row = column_names([*samples, *_NEW])[-len(_NEW) :]
    spent = {name for step in steps for name in step.columns}
    case = _case(raws, [name for name in samples if name not in spent], np.unique(rows), options, earlier)
    names = arrays.strings(step.activity for step in steps)
    new = {activity: pa.DictionaryArray.from_arrays(of_steps.astype(np.int32), names), time: text}
    if has_people := any(step.originator for step in steps):
        people = arrays.encoded(pa.concat_arrays([_whole(raws, step.originator) for step in steps]))
        new[originator] = people.take(of_steps * moments.clock.shape[1] + rows)
    if not case:
        new[row] = pa.array(rows + 1).cast(pa.string())
    made = _rows(raws, rows, new, spent - {case}, {originator: [step.originator for step in steps]})
    sources = [dataclasses.replace(one, raws=[next(made) for _ in one.raws]) for one in sources]

    notes = [f"Each row is a case, with {counted(len(steps), 'step')} in its columns of times."]
    notes += _notes(raws, steps, moments, moved, case, _others(samples, spent, options))
    roles: dict[str, Any] = {"case": case or row, "activity": activity, "timestamp": time}
    options = dataclasses.replace(options, **roles, originator=originator if has_people else WITHOUT)
    return Unpivoted(sources, options, [steps[at] for at in order], notes)


def _check(raws: list[Raw], options: ReadOptions) -> None:
    if any(raw.objects or raw.roles or raw.traces is not None for raw in raws):
        raise InputError(f"{raws[0].file} holds events, and --wide is for a table of cases. Leave it out.")
    if options.activity or options.start_timestamp or WITHOUT in (options.case, *options.timestamp):
        raise InputError(
            "With --wide each row is a case, and each column of times an activity. So leave out --activity, "
            f"--start-timestamp and {WITHOUT!r}; to choose the steps, give --timestamp for each."
        )


def _checked(raws: list[Raw], steps: list[Step]) -> list[Step]:
    if not steps:
        raise InputError(
            f"{raws[0].file}: --wide finds no column with the times of a step. Give --timestamp for each of "
            f"those, from these:\n{ColumnSurvey.of(raws[0]).listing()}"
        )
    for raw in raws:
        for name in (name for step in steps for name in step.columns if name in raw.columns):
            if name in raw.faults:
                raise InputError(raw.faults[name])
            if pa.types.is_list(raw.columns[name].type):
                raise InputError(f"{raw.file}: {name!r} has several values in a row, and a step takes one.")
    return steps


def _whole(raws: Sequence[Raw], name: str | None) -> pa.StringArray:
    """A column through all the pieces, in which what is blank is null."""
    parts = [single(raw, name or "").cast(pa.string()) for raw in raws]
    return arrays.trimmed(pa.concat_arrays([*map(arrays.whole, parts)]))


def _times(raws: list[Raw], step: Step) -> pa.StringArray:
    day, *others = (_whole(raws, name) for name in step.time)
    day = arrays.only(day, arrays.numpy(pc.not_equal(day, step.time[0])))  # as in files joined with `cat`
    for clock in others:
        day = pc.coalesce(clocks.joined(day, clock, clocks.most_digits(clock) or 6), day)
    return day


def _case(raws: list[Raw], free: list[str], rows: Ints, options: ReadOptions, earlier: Mapping) -> str | None:
    """The column that is named so; else one with an id's heading, or the first, if its values differ."""
    before = earlier.roles.get("case", [[]])[0]
    if options.case:
        return spelling(options.case, free) or options.case
    if named := (spelling(before[0], free) if before else None) or usual("case", free):
        return named
    headings = {name: Heading.of(name) for name in free}
    ids = [
        name for name, own in headings.items() if (own.says_id or own.says_number) and not own.names_people
    ]
    first = [name for name in free[:1] if name == next(iter(raws[0].columns))]
    for name in ids + first:
        is_filled = arrays.present(_whole(raws, name))[rows].sum() >= _FILLED * len(rows)
        if is_filled and not _repeats(raws, name, rows):
            return name
    return None


def _repeats(raws: list[Raw], name: str, rows: Ints) -> int:
    """How many of these rows have the value of an earlier one in their file. Exports may well overlap."""
    files = [raw.file for raw in raws]
    file = np.repeat([files.index(own) for own in files], [*map(len, raws)])[rows]
    codes = arrays.numpy(arrays.encoded(_whole(raws, name)).indices, -1)[rows]
    keys = (file << 32 | codes)[codes >= 0]
    return len(keys) - len(pc.unique(keys))


def _rows(
    raws: list[Raw],
    rows: Ints,
    new: dict[str, pa.Array],
    spent: set[str],
    origins: dict[str, list[str | None]],
) -> Iterator[Raw]:
    """Each piece with a row for each of its events. `rows` has their rows in the whole table."""
    start = 0
    for raw in raws:
        first, last = np.searchsorted(rows, [start, start + len(raw)])
        own, start = rows[first:last] - start, start + len(raw)
        kept = {name: _repeated(column, own) for name, column in raw.columns.items() if name not in spent}
        datatypes = {name: kind for name, kind in raw.datatypes.items() if name in kept} | {
            name: kind
            for name, columns in origins.items()
            for kind in ("number", ROUNDED)
            if kind in (raw.datatypes.get(column or "") for column in columns)
        }
        yield dataclasses.replace(
            raw,
            columns=kept | {name: _compact(column[first:last]) for name, column in new.items()},
            lines=raw.lines[own],
            left_out=raw.left_out + _without_events(raw, own),
            datatypes=datatypes,
        )


def _repeated(column: Column, rows: Ints) -> Column:
    return column.take(rows) if pa.types.is_list(column.type) else _compact(arrays.encoded(column).take(rows))


def _compact(column: pa.Array) -> pa.Array:
    return arrays.compacted(column) if pa.types.is_dictionary(column.type) else column


def _without_events(raw: Raw, rows: Ints) -> collections.Counter[str]:
    idle = np.flatnonzero(np.bincount(rows, minlength=len(raw)) == 0)
    is_filled = np.zeros(len(idle), np.bool_)
    for column in (column.take(idle) for column in raw.columns.values()):
        is_filled[arrays.owners(column)[arrays.lengths(column) > 0]] = True
    return collections.Counter(
        {"rows with no step": int(is_filled.sum()), EMPTY_ROWS: int((~is_filled).sum())}
    )


def _others(samples: Samples, spent: set[str], options: ReadOptions) -> list[str]:
    """The columns of dates that were not taken for steps, unless the user chose."""
    rest = {name: values for name, values in samples.items() if name not in spent}
    return [] if options.timestamp else [*dated(rest, options)]


def _notes(
    raws: list[Raw], steps: list[Step], moments: Moments, moved: Ints, case: str | None, others: list[str]
) -> Iterator[str]:
    if others:
        yield (
            f"These times are no steps, and stay attributes: {', '.join(map(repr, others))}. "
            "To choose the steps, give --timestamp for each."
        )
    if not case:
        yield "No column has a different id in each row, so the cases are numbered. To name one, pass --case."
    if case and (again := _repeats(raws, case, np.flatnonzero(moments.is_event.any(axis=0)))):
        yield f"Rows that repeat an id in {case!r} add their steps to that case: there are {again:,}."
    if moments.placeholders:
        yield f"A placeholder such as 1900-01-01 makes no event: there are {moments.placeholders:,}."
    if len(moved):
        yield (
            f"There are only days in {', '.join(repr(steps[at].time[0]) for at in moved)}. On the day of an "
            "earlier step such a step was given that one's time, so that it follows it."
        )
    uses = collections.Counter(step.originator for step in steps)
    for step, is_event in zip(steps, moments.is_event, strict=True):
        if step.originator and uses[step.originator] == 1:
            named = _whole(raws, step.originator).filter(~is_event).drop_null()
            if lost := int(
                (~arrays.matches(named, NO_VALUE) & arrays.numpy(pc.not_equal(named, step.originator))).sum()
            ):
                yield f"A name in {step.originator!r} beside no time makes no event: there are {lost:,}."
