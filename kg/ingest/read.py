"""Reading a log: the chain of stages, which is the same in one process and on a cluster.

A stage works on one piece or one partition. What it must know of the whole log comes from a *survey* of each,
and surveys add up. The decisions made from them are the `Mapping`; the `Account` tells the user.

    source    -> pieces -> Raw    FirstLines     whether the rows are messages, for `messages/read.py`
                           Raw    ColumnSurvey   which column is what
                           Raw    DateSurvey     the order of day and month, the language
                           Raw    RowSurvey      bad rows, zones, directions; the events are regrouped by case
    partition -> Cases            CaseSurvey     names, datatypes, levels
                 Cases -> EventLog
    whole log -> its objects: those that the source states, or the ids in its columns
"""

import collections
import dataclasses
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.errors import InputError, UndecidedError
from kg.execution.sites import InProcess, Parts, Site
from kg.execution.totals import total
from kg.files import joint_digest
from kg.ingest.account import Account
from kg.ingest.case_survey import CaseSurvey
from kg.ingest.caseless import is_caseless, lacks_cases
from kg.ingest.cases import NO_CASES_TO_FILTER, Cases, arrange
from kg.ingest.column_survey import ColumnSurvey
from kg.ingest.columns import Columns
from kg.ingest.completion import Completion
from kg.ingest.date_order import IN_WORDS, DateSurvey
from kg.ingest.direction import Direction, newest_first, oldest_first
from kg.ingest.event_times import Calendar
from kg.ingest.mapping import Mapping, Step, of_a_format
from kg.ingest.messages.edits import NO_EDITS, TemplateEdits
from kg.ingest.messages.read import Messages, read_messages
from kg.ingest.messages.samples import FirstLines
from kg.ingest.object_roles import as_asked
from kg.ingest.options import WITHOUT, DateOrder, FilterOptions, ReadOptions
from kg.ingest.overlap import without_copies
from kg.ingest.roles import header_of, usual
from kg.ingest.rows import ROW, RowSurvey, interpret
from kg.ingest.wide.steps import advice, repeats_cases
from kg.ingest.wide.unpivot import unpivot
from kg.log.eventlog import EventLog
from kg.rdf.vocabulary import Home
from kg.sources.held import Held
from kg.sources.protocol import UNPACKED, Piece, Request, Source
from kg.sources.raw import Raw
from kg.sources.raw_objects import RawObjects
from kg.sources.registry import Given, classify
from kg.sources.text.log import TextLog
from kg.text import counted

_BAD_ROWS = pa.schema({"file": pa.string(), "line": pa.int64(), "reason": pa.string(), "row": pa.string()})
_NOT_IN_PARTS = (
    "A log with objects cannot be built in partitions, since an object's events may be in any of them. "
    "Leave out --workers, --scheduler and --partitions."
)

_Origin = tuple[str, Home | None]  # a source's digest, and its home if it has one


@dataclasses.dataclass(frozen=True)
class Ingested:
    log: Parts[EventLog]
    mapping: Mapping
    account: Account
    home: Home | None  # where the log lived before, if log2kg made its source


class RawLog(NamedTuple):
    """A log that has been through the stages before any column has a role."""

    raws: list[Raw]
    options: ReadOptions  # with the columns that are known to have one
    messages: Messages | None
    steps: Sequence[Step]
    read_on: Callable[[], Ingested]  # the other stages, once


@dataclasses.dataclass(frozen=True, kw_only=True)
class _Task:
    sources: Sequence[Source]
    options: ReadOptions
    site: Site
    earlier: Mapping
    in_parts: bool  # the log is for workers, even if this process reads it
    placeholders: frozenset[int] = frozenset()
    edits: TemplateEdits = NO_EDITS
    messages: Messages | None = None
    steps: Sequence[Step] = ()  # of a wide table
    notes: Sequence[str] = ()  # on those


class _Parsed(NamedTuple):
    """What a piece shows of itself."""

    columns: ColumnSurvey
    objects: RawObjects | None
    is_caseless: bool
    lacks_cases: bool
    firsts: dict[str, FirstLines]


def read(
    sources: Sequence[Source],
    options: ReadOptions,
    site: Site,
    earlier: Mapping | None = None,
    edits: TemplateEdits = NO_EDITS,
) -> Ingested:
    """Every decision that needs the whole log is made here, once; those of an `earlier` build stand."""
    earlier = earlier or Mapping()
    task = _Task(
        sources=sources, options=options, site=site, earlier=earlier, in_parts=bool(site.scratch), edits=edits
    )
    has_objects = options.object or earlier.ids.types or any(source.has_objects for source in sources)
    if task.in_parts and (options.case == WITHOUT or (has_objects and options.object != (WITHOUT,))):
        raise InputError(_NOT_IN_PARTS)
    task = _with_events(task)
    if not task.in_parts or all(source.on_workers for source in task.sources):
        return _read(task)
    whole = _read(dataclasses.replace(task, site=InProcess(slice=None)))
    share = site.part_size(len(whole.log.first))
    return dataclasses.replace(whole, log=site.hold(whole.log.first.split(share)))


def read_whole(
    given: Given, options: ReadOptions, earlier: Mapping | None = None
) -> tuple[EventLog, Account]:
    """The log as one partition in this process."""
    ingested = read(classify(given, options), options, InProcess(slice=None), earlier)
    return ingested.log.first, ingested.account


def parse(sources: Sequence[Source], options: ReadOptions) -> RawLog:
    """The first stages of `read`, in this process."""
    task = _Task(sources=sources, options=options, site=InProcess(None), earlier=Mapping(), in_parts=False)
    raws, pieces, origins, messages = _parse_all(task := _with_events(task))
    return RawLog(
        [*raws.map(lambda raw: raw, "Gathering the rows")],
        messages.options if messages else task.options,
        messages,
        task.steps,
        partial(_read_on, task, raws, pieces, origins, messages),
    )


def _with_events(task: _Task) -> _Task:
    """A wide table is read in this process, since it takes all its rows to tell which column has the ids."""
    if not (task.options.wide or task.earlier.steps):
        return task
    tables = [Held.of(source, _request(task, source)) for source in task.sources]
    return dataclasses.replace(task, **unpivot(tables, task.options, task.earlier)._asdict())


def _request(task: _Task, source: Source, size: int | None = None, scratch: Path | None = None) -> Request:
    before = task.earlier.formats.get(source.format, {})
    return Request(task.options, header_of(task.options, task.earlier), size, scratch, before)


def _read(task: _Task) -> Ingested:
    return _read_on(task, *_parse_all(task))


def _read_on(
    task: _Task, raws: Parts[Raw], pieces: list[_Parsed], origins: list[_Origin], messages: Messages | None
) -> Ingested:
    """A table that lacks cases is tried as a log of objects. If it is none, its case column is in error."""
    if messages:
        if messages.doubt:
            raise UndecidedError(
                messages.doubt, "case", next((one.name for one in messages.candidates), WITHOUT)
            )
        task = dataclasses.replace(task, options=messages.options, messages=messages)
        survey = partial(_survey, options=task.options, earlier=task.earlier)
        raws, pieces = raws.replace(lambda raw: survey(messages.events(raw)), "Choosing the events")
    if task.in_parts and any(piece.objects for piece in pieces):
        raise InputError(_NOT_IN_PARTS)
    if any(piece.is_caseless for piece in pieces):
        return _interpret(task, raws, pieces, origins, caseless="said")
    if not any(piece.lacks_cases for piece in pieces):
        return _interpret(task, raws, pieces, origins)
    if task.options.object:
        return _interpret(task, raws, pieces, origins, caseless="guessed")
    trial = dataclasses.replace(task, site=InProcess(slice=None), in_parts=False) if task.in_parts else task
    trial = dataclasses.replace(trial, options=dataclasses.replace(task.options, **vars(FilterOptions())))
    some = [raws.first] if task.site.scratch else raws.map(lambda raw: raw, "Looking for ids")
    try:
        ingested = _interpret(trial, trial.site.hold(some), pieces, origins, caseless="guessed")
    except InputError:
        ingested = None
    if ingested and task.in_parts:
        raise InputError(f"No column gives every row one case, and several hold ids. {_NOT_IN_PARTS}")
    if ingested and trial.options != task.options:
        raise InputError(NO_CASES_TO_FILTER)
    return ingested or _interpret(task, raws, pieces, origins)


def _parse_all(task: _Task) -> tuple[Parts[Raw], list[_Parsed], list[_Origin], Messages | None]:
    site, options, earlier = task.site, task.options, task.earlier
    size = site.piece_size([file.path for source in task.sources for file in source.files])
    requests = [(source, _request(task, source, size, site.unpacking)) for source in task.sources]
    pieces, origins = site.hold(requests).replace(_divide, "Dividing the files")
    step = partial(_parse, options=options, earlier=earlier)
    are_small = all(isinstance(source, TextLog) for source in task.sources)
    raws, parsed = pieces.replace(step, "Parsing the log", are_small=are_small)
    if len({piece.objects is None for piece in parsed}) > 1:
        raise InputError("Logs with objects and logs without cannot be read as one. Give files of one kind.")
    for unpacked in site.scratch.glob(f"{UNPACKED}*") if site.scratch else ():
        unpacked.unlink()
    firsts = total([{}, *(piece.firsts for piece in parsed)])
    raws, messages = read_messages(raws, firsts, task.sources, options, earlier, task.edits)
    return raws, parsed, origins, messages


def _interpret(
    task: _Task,
    raws: Parts[Raw],
    pieces: list[_Parsed],
    origins: list[_Origin],
    *,
    caseless: Literal["said", "guessed"] | None = None,
) -> Ingested:
    """A few things show only once they are past, such as which days are placeholders. Such a log is read
    again, so that no other pays for a survey of them.
    """
    options, earlier, site = task.options, task.earlier, task.site
    columns, dates = _decide_columns(task, raws, pieces, has_cases=not caseless)
    order = columns.options.date_order or dates.decide()
    events, of_rows = raws.regroup(
        partial(interpret, columns=columns, calendar=Calendar(order, dates.languages, task.placeholders)),
        "Regrouping the events",
        by="case",
        size=sum(piece.columns.size for piece in pieces),  # a compressed file's own size says little
    )
    rows = total(of_rows)
    if rows.days.placeholders() != task.placeholders:
        del events
        return _read(dataclasses.replace(task, placeholders=rows.days.placeholders()))
    rows.check(columns)

    turned = newest_first(rows.directions.values(), events)
    step = partial(_arrange, columns=columns, zoned=rows.zoned, turned=turned, order=order)
    cases, of_cases = events.replace(step, "Sorting the cases")
    survey, seen = total(one for one, _ in of_cases), total(counts for _, counts in of_cases)
    if columns.doubts_lifecycle and not seen["progress"] and survey.counts["events"] > survey.counts["cases"]:
        del cases  # a status that never follows a piece of work is the case's own
        return _read(dataclasses.replace(task, options=dataclasses.replace(options, lifecycle=WITHOUT)))
    mapping, on_values = survey.decide(columns, order, earlier)

    if survey.counts["events"] == survey.counts["cases"] and not caseless:
        on_values += filter(None, [_if_wide(task, pieces)])

    completion = Completion(
        columns=columns,
        mapping=mapping,
        earlier=earlier,
        names={role: found.sort() for role, found in survey.names.items()},
        zoned=rows.zoned,
        stated=[piece.objects for piece in pieces if piece.objects],
        case=options.case,
        in_parts=task.in_parts,
        is_guess=caseless == "guessed",
        share=None if site.scratch else site.part_size(survey.counts["events"]),  # workers keep their parts
    )
    log, [completed, *_] = cases.replace(completion, "Typing the attributes")
    pieces.clear()
    completion.stated.clear()
    pa.default_memory_pool().release_unused()

    on_messages, text = (
        (task.messages.notes, task.messages.decided) if task.messages else (task.edits.unused, None)
    )
    notes = [*task.notes, *on_messages, *on_values, *completed.notes, *_notes(rows, len(turned), seen)]
    notes += [f"Dates were read {IN_WORDS[order]}."] if order else []
    account = _account(task, origins, columns, rows, survey.left_out, seen["copies"], notes)
    formats = {source.format: of_a_format(options) for source in task.sources}
    mapping = dataclasses.replace(mapping, ids=completed.ids, formats=formats, text=text, steps=[*task.steps])
    return Ingested(log, account=completed.in_account(account), mapping=mapping, home=origins[0][1])


def _decide_columns(
    task: _Task, raws: Parts[Raw], pieces: list[_Parsed], *, has_cases: bool
) -> tuple[Columns, DateSurvey]:
    options = task.earlier.completing(task.options)
    if not has_cases:
        is_stated = any(piece.columns.roles.get("case") == () for piece in pieces)
        options = dataclasses.replace(options, case=None if is_stated else WITHOUT)
    stated = [piece.objects for piece in pieces if piece.objects]
    of_objects = frozenset(
        name for own in stated for name in arrays.distinct(own.values["attribute"]).to_pylist()
    )
    types = (name for own in stated for name in arrays.distinct(own.objects["type"]).to_pylist())
    try:
        columns = Columns.decide(
            (piece.columns for piece in pieces), options, task.earlier, [*of_objects, *types]
        )
    except UndecidedError as error:
        if not (wide := _if_wide(task, pieces)) or repeats_cases(raws.first, options):
            raise
        has_activities = options.activity or usual("activity", pieces[0].columns.samples)
        remedy = (error.option, error.guess) if has_activities else ("wide", True)
        raise UndecidedError(f"{error}\n{wide}", *remedy) from None
    found = list(
        raws.map(lambda raw: (DateSurvey.of(raw, columns), columns.digits_in(raw)), "Surveying the dates")
    )
    columns = dataclasses.replace(columns, clock_digits=total(own for _, own in found), of_objects=of_objects)
    return columns, total(dates for dates, _ in found)


def _if_wide(task: _Task, pieces: list[_Parsed]) -> str | None:
    if (
        task.steps
        or task.messages
        or any(piece.columns.has_traces or piece.columns.roles for piece in pieces)
    ):
        return None
    return advice(total(piece.columns.samples for piece in pieces))


def _account(
    task: _Task,
    origins: list[_Origin],
    columns: Columns,
    rows: RowSurvey,
    filtered: collections.Counter[str],
    copies: int,
    notes: list[str],
) -> Account:
    if not columns.has("timestamp"):
        notes = [*notes, "The log has no times, so events keep the order of its rows."]
    reasons = rows.left_out + filtered + collections.Counter({"rows that another file has too": copies})
    left_out = {**dict(sorted(reasons.items())), "bad rows": rows.bad_count}
    return Account(
        files=tuple(name for source in task.sources for name in source.names),
        digest=joint_digest([digest for digest, _ in origins]),
        columns=columns.in_words(),
        rows=rows.rows,
        left_out={reason: count for reason, count in left_out.items() if count},
        notes=(*dict.fromkeys(rows.notes), *columns.notes, *notes),
        people=rows.people.sort(),
        bad_rows=pa.Table.from_pylist([bad._asdict() for bad in rows.bad_rows], _BAD_ROWS),
    )


def _divide(asked: tuple[Source, Request]) -> tuple[Iterable[Piece], _Origin]:
    source, request = asked
    contents = source.divide(request)
    return contents.pieces, (contents.digest, contents.home)


def _parse(piece: Piece, *, options: ReadOptions, earlier: Mapping) -> tuple[list[Raw], _Parsed]:
    return _survey(as_asked(piece(), options, earlier), options=options, earlier=earlier)


def _survey(raw: Raw, *, options: ReadOptions, earlier: Mapping) -> tuple[list[Raw], _Parsed]:
    doubts = is_caseless(raw, options, earlier), lacks_cases(raw, options, earlier)
    return [raw], _Parsed(ColumnSurvey.of(raw), raw.objects, *doubts, FirstLines.of(raw, options, earlier))


def _arrange(
    events: pa.Table, *, columns: Columns, zoned: bool, turned: list[Direction], order: DateOrder | None
) -> tuple[list[Cases], tuple[CaseSurvey, collections.Counter[str]]]:
    places = pa.array(oldest_first(arrays.numpy(events["order"]), turned))
    rows = places if columns.has("case") else pc.rank(events["order"])
    events = events.drop_columns("order").append_column("order", places).append_column(ROW, rows)
    events, seen = without_copies(events, columns, order)
    cases = arrange(events, columns, zoned=zoned)
    if columns.doubts_lifecycle:
        seen["progress"] = cases.progress()
    return [cases] if len(cases.ids) else [], (CaseSurvey.of(cases, columns), seen)


def _notes(rows: RowSurvey, turned: int, seen: collections.Counter[str]) -> Iterator[str]:
    """They name no file, since that may be called after a person."""
    if turned:
        files = counted(turned, "file")
        yield f"The newest rows come first in {files}, so those with equal times were read bottom up."
    if rows.running:
        yield f"Activities that have started and not ended are start events: there are {rows.running:,}."
    for example in rows.placeholders.values():
        yield f"Placeholders such as {example.value!r} were read as no time."
    if seen["copies"]:
        yield "The files overlap, and a row that is in several of them counts once."
    if seen["near copies"]:
        yield (
            "Rows that share their case, activity and time with a row of another file, and differ in some "
            f"other column, were kept: there are {seen['near copies']:,}."
        )
