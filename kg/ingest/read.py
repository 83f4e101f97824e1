"""Reading a log: the chain of stages, which is the same in one process and on a cluster.

A stage works on one piece or one partition. What it must know of the whole log comes from a *survey* of each,
and surveys add up. The decisions made from them are the `Mapping`; the `Account` tells the user.

    source    -> pieces -> Raw    ColumnSurvey   which column is what
                           Raw    DateSurvey     the order of day and month, the language
                           Raw    RowSurvey      bad rows, zones, directions; the events are regrouped by case
    partition -> Cases            CaseSurvey     names, datatypes, levels
                 Cases -> EventLog
    whole log -> its objects, if it has any
"""

import collections
import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import pyarrow as pa

from kg import arrays
from kg.errors import InputError
from kg.execution.sites import InProcess, Parts, Site
from kg.execution.totals import total
from kg.files import joint_digest
from kg.ingest.account import Account
from kg.ingest.assembly import assemble
from kg.ingest.case_survey import CaseSurvey
from kg.ingest.cases import Cases, arrange
from kg.ingest.column_survey import ColumnSurvey
from kg.ingest.columns import Columns
from kg.ingest.date_order import IN_WORDS, DateSurvey
from kg.ingest.direction import Direction, newest_first, oldest_first
from kg.ingest.event_times import Calendar
from kg.ingest.mapping import Mapping, of_a_format
from kg.ingest.object_roles import focused, with_people
from kg.ingest.objects import joined, with_objects
from kg.ingest.options import WITHOUT, DateOrder, ReadOptions
from kg.ingest.overlap import without_copies
from kg.ingest.roles import header_of
from kg.ingest.rows import RowSurvey, interpret
from kg.log.eventlog import EventLog
from kg.rdf.vocabulary import Home
from kg.sources.protocol import UNPACKED, Piece, Request, Source
from kg.sources.raw import Raw
from kg.sources.raw_objects import RawObjects
from kg.sources.registry import Given, classify
from kg.text import counted

_BAD_ROWS = pa.schema({"file": pa.string(), "line": pa.int64(), "reason": pa.string(), "row": pa.string()})


@dataclasses.dataclass(frozen=True)
class Ingested:
    log: Parts[EventLog]
    mapping: Mapping
    account: Account
    home: Home | None  # where the log lived before, if log2kg made its source


def read(
    sources: Sequence[Source],
    options: ReadOptions,
    site: Site,
    earlier: Mapping | None = None,
    placeholders: frozenset[int] = frozenset(),
) -> Ingested:
    """Every decision that needs the whole log is made here, once; those of an `earlier` build stand.

    A few things show only once they are past, such as which days are `placeholders`. Such a log is read
    again, so that no other pays for a survey of them.
    """
    earlier = earlier or Mapping()
    if site.scratch and any(source.has_objects for source in sources):
        raise InputError(
            "A log with objects cannot be built in partitions, since an object's events may be in any of "
            "them. Leave out --workers, --scheduler and --partitions."
        )
    if site.scratch and not all(source.on_workers for source in sources):
        whole = read(sources, options, InProcess(slice=None), earlier)
        share = site.part_size(len(whole.log.first))
        return dataclasses.replace(whole, log=site.hold(whole.log.first.split(share)))

    size = site.piece_size([file.path for source in sources for file in source.files])
    request = partial(Request, options, header_of(options, earlier), size, site.unpacking)
    requests = [(source, request(earlier.formats.get(source.format, {}))) for source in sources]
    pieces, origins = site.hold(requests).replace(_divide, "Dividing the files")
    people = options.originator or next(iter(earlier.roles.get("originator", [[]])[0]), None)
    raws, parsed_pieces = pieces.replace(partial(_parse, people=people), "Parsing the log")
    of_columns, of_objects = [one for one, _ in parsed_pieces], [one for _, one in parsed_pieces if one]
    del parsed_pieces
    if 0 < len(of_objects) < len(of_columns):
        raise InputError("Logs with objects and logs without cannot be read as one. Give files of one kind.")
    is_caseless = any(survey.roles.get("case") == () for survey in of_columns)
    for unpacked in site.scratch.glob(f"{UNPACKED}*") if site.scratch else ():
        unpacked.unlink()
    completed = dataclasses.replace(earlier.completing(options), case=None if is_caseless else options.case)
    columns = Columns.decide(of_columns, completed, earlier)
    their_attributes = (
        name for one in of_objects for name in arrays.distinct(one.values["attribute"]).to_pylist()
    )

    dates, clock_digits = _survey_dates(raws, columns)
    columns = dataclasses.replace(columns, clock_digits=clock_digits, of_objects=frozenset(their_attributes))
    order = columns.options.date_order or dates.decide()

    parsed = sum(survey.size for survey in of_columns)  # a compressed file's own size says little
    events, of_rows = raws.regroup(
        partial(interpret, columns=columns, calendar=Calendar(order, dates.languages, placeholders)),
        "Regrouping the events",
        by="case",
        size=parsed,
    )
    rows = total(of_rows)
    if rows.days.placeholders() != placeholders:
        del events
        return read(sources, options, site, earlier, rows.days.placeholders())
    rows.check(columns)

    zoned, turned = rows.zoned, newest_first(rows.directions.values(), events)
    step = partial(_arrange, columns=columns, zoned=zoned, turned=turned, order=order)
    cases, of_cases = events.replace(step, "Sorting the cases")
    survey, seen = total(one for one, _ in of_cases), total(counts for _, counts in of_cases)
    if columns.doubts_lifecycle and not seen["progress"] and survey.counts["events"] > survey.counts["cases"]:
        del cases  # a status that never follows a piece of work is the case's own
        return read(sources, dataclasses.replace(options, lifecycle=WITHOUT), site, earlier, placeholders)
    mapping, notes = survey.decide(columns, order, earlier)
    names = {role: found.sort() for role, found in survey.names.items()}
    share = None if site.scratch else site.part_size(survey.counts["events"])  # workers keep their parts

    def typed(part: Cases) -> tuple[Iterable[EventLog], list[str]]:
        log, notes = assemble(part, mapping, names, zoned=zoned), list[str]()
        if of_objects:
            log, notes = with_objects(log, joined(of_objects), columns.options)
        if log.unit == "event":
            log = focused(log, None if options.case == WITHOUT else options.case)
        return log.split(share), notes

    log, [on_objects, *_] = cases.replace(typed, "Typing the attributes")
    of_objects.clear()
    pa.default_memory_pool().release_unused()

    notes = [
        *dict.fromkeys(rows.notes),
        *columns.notes,
        *notes,
        *on_objects,
        *_notes(rows, len(turned), seen),
    ]
    if order:
        notes.append(f"Dates were read {IN_WORDS[order]}.")
    if not columns.has("timestamp"):
        notes.append("The log has no times, so events keep the order of its rows.")
    copies = collections.Counter({"rows that another file has too": seen["copies"]})
    left_out = {
        **dict(sorted((rows.left_out + survey.left_out + copies).items())),
        "bad rows": rows.bad_count,
    }
    digests, homes = zip(*origins, strict=True)
    account = Account(
        files=tuple(name for source in sources for name in source.names),
        digest=joint_digest(digests),
        columns=columns.in_words(),
        rows=rows.rows,
        left_out={reason: count for reason, count in left_out.items() if count},
        notes=tuple(notes),
        people=rows.people.sort(),
        bad_rows=pa.Table.from_pylist([bad._asdict() for bad in rows.bad_rows], _BAD_ROWS),
    )
    formats = {source.format: of_a_format(options) for source in sources}
    return Ingested(log, dataclasses.replace(mapping, formats=formats), account, homes[0])


def read_whole(
    given: Given, options: ReadOptions, earlier: Mapping | None = None
) -> tuple[EventLog, Account]:
    """The log as one partition in this process."""
    ingested = read(classify(given, options), options, InProcess(slice=None), earlier)
    return ingested.log.first, ingested.account


def _divide(asked: tuple[Source, Request]) -> tuple[Iterable[Piece], tuple[str, Home | None]]:
    source, request = asked
    contents = source.divide(request)
    return contents.pieces, (contents.digest, contents.home)


def _parse(piece: Piece, *, people: str | None) -> tuple[list[Raw], tuple[ColumnSurvey, RawObjects | None]]:
    raw = with_people(piece(), people)
    return [raw], (ColumnSurvey.of(raw), raw.objects)


def _survey_dates(raws: Parts[Raw], columns: Columns) -> tuple[DateSurvey, frozenset[tuple[str, str, int]]]:
    found = list(
        raws.map(lambda raw: (DateSurvey.of(raw, columns), columns.digits_in(raw)), "Surveying the dates")
    )
    return total(dates for dates, _ in found), total(digits for _, digits in found)


def _arrange(
    events: pa.Table, *, columns: Columns, zoned: bool, turned: list[Direction], order: DateOrder | None
) -> tuple[list[Cases], tuple[CaseSurvey, collections.Counter[str]]]:
    places = oldest_first(arrays.numpy(events["order"]), turned)
    events = events.drop_columns("order").append_column("order", pa.array(places))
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
