"""`kg inspect`: how a log would be read, without building."""

import re
import shlex
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import pyarrow as pa

from kg import arrays
from kg.execution.totals import total
from kg.ingest.column_survey import ColumnSurvey
from kg.ingest.datatypes import Reading
from kg.ingest.date_order import IN_WORDS
from kg.ingest.listing import listing
from kg.ingest.read import Ingested, RawLog
from kg.ingest.rehearsal import Doubt, Rehearsal
from kg.jobs.options import InspectOptions
from kg.rdf.terms import date_times
from kg.sources.registry import Given, classify
from kg.text import counted

_EXAMPLES, _LONGEST = 3, 36
_LISTING = re.compile(r"( Pass [^.]* with one of these.*)?:\n  ['\"].*", re.DOTALL)  # the rows above have it


class _Row(NamedTuple):
    kind: str
    subject: str = ""
    reading: str = ""
    detail: str = ""


def inspect(given: Given, options: InspectOptions) -> pa.Table:
    sources = classify(given, options)
    if options.rows:
        return listing(sources, options)
    rehearsal = Rehearsal(sources, options)
    rehearsal.run()
    return pa.Table.from_pylist([row._asdict() for row in _rows(rehearsal)])


def _rows(rehearsal: Rehearsal) -> Iterator[_Row]:
    parsed, ingested = rehearsal.parsed, rehearsal.ingested
    yield from _sources(rehearsal)
    if parsed:
        samples = total(ColumnSurvey.of(raw).samples for raw in parsed.raws)
        uses = _uses(ingested) if ingested else {}
        for name, values in samples.items():
            yield _Row(
                "column",
                name,
                uses.get(name, "" if values and not ingested else "no values"),
                _examples(values),
            )
        yield from _activities(parsed)
        for role, found in rehearsal.candidates.items():
            for one in found:
                spread = f"{counted(one.values, 'value')}, each in {one.rows / one.values:,.1f} rows"
                yield _Row("candidate", one.column, role, spread)
    if ingested:
        yield from _times(ingested)
        for reason, count in ingested.account.left_out.items():
            yield _Row("left out", "", counted(count, "row"), reason)
        yield from (_Row("note", detail=note) for note in ingested.account.notes)
    for doubt in rehearsal.doubts:
        message = doubt.message.splitlines()[-1] if doubt.option == "wide" else doubt.message
        first, *others = _LISTING.sub("", message).splitlines()
        assumed = "" if doubt.guess is None else "a guess"
        if doubt.option == "date_order" and not rehearsal.is_whole:
            others.append("A later date may settle this, so pass the option only if a build asks for it.")
        yield _Row("doubt" if doubt.option else "fault", _flags(doubt), assumed, first)
        yield from (_Row("doubt" if doubt.option else "fault", detail=line.strip()) for line in others)
    yield _verdict(rehearsal)


def _sources(rehearsal: Rehearsal) -> Iterator[_Row]:
    for sample in rehearsal.samples:
        rows = counted(sum(map(len, sample.raws)), "row")
        extent = f"all {rows}" if sample.contents.is_whole else f"a sample: the first {rows}"
        yield _Row("source", ", ".join(sample.names[:_EXAMPLES]), sample.format, extent)
    if unread := len(rehearsal.sources) - len(rehearsal.samples):
        yield _Row("source", detail=f"{counted(unread, 'source')} not read")


def _uses(ingested: Ingested) -> dict[str, str]:
    """What becomes of each column."""
    mapping = ingested.mapping
    uses = dict.fromkeys(mapping.unlifted, "not lifted")
    for name, reading in mapping.readings.items():
        uses[name] = (
            f"{'case' if name in mapping.of_cases else 'event'} attribute, {Reading(reading).datatype}"
        )
    uses |= {name: f"ids of {of_type}" for of_type, own in mapping.ids.types.items() for name in own}
    return uses | {name: role for role, choices in mapping.roles.items() for own in choices for name in own}


def _activities(parsed: RawLog) -> Iterator[_Row]:
    """Those that no column holds as they are."""
    for step in parsed.steps:
        by = f"by {step.originator!r}" if step.originator else ""
        yield _Row("step", " + ".join(step.time), step.activity, by)
    if messages := parsed.messages:
        templates = sorted(
            zip(messages.lines, messages.decided.templates, strict=True), key=lambda one: -one[0]
        )
        for lines, template in templates:
            yield _Row("template", counted(lines, "line"), template.activity, template.text)
        for thread in messages.candidates if messages.decided.case or messages.doubt else ():
            yield _Row("candidate", thread.name, "case", str(thread).removeprefix(f"{thread.name!r}: "))


def _times(ingested: Ingested) -> Iterator[_Row]:
    log, mapping = ingested.log.first, ingested.mapping
    if log.time is None:
        return
    instants = arrays.numpy(log.time.view(pa.int64()))
    ends = [instants.argmin(), instants.argmax()]
    offsets = None if log.utc_offset is None else log.utc_offset[ends]
    first, last = date_times(log.time.take(ends), offsets).spread().to_pylist()
    zone = f"in {mapping.timezone}" if mapping.timezone else "with offsets" if log.time.type.tz else "no zone"
    habits = [mapping.date_order and IN_WORDS[mapping.date_order], mapping.time_unit, zone]
    column = ingested.account.columns["timestamp"]
    yield _Row("times", column, ", ".join(filter(None, habits)), f"from {first} to {last}")


def _verdict(rehearsal: Rehearsal) -> _Row:
    caveat = "" if rehearsal.is_whole or not rehearsal.samples else " Later rows may differ."
    if not rehearsal.ingested:
        return _Row("build", "", "refused", f"Settle the last point above.{caveat}")
    log = rehearsal.ingested.log.first
    cases = f" in {counted(len(log.case_ids), 'case')}" if log.unit == "case" else ""
    activities = counted(len(log.activity.names), "activity", "activities")
    found = f"{counted(len(log), 'event')}{cases}, of {activities}."
    if not rehearsal.doubts:
        return _Row("build", "", "ready", found + caveat)
    flags = " ".join(map(_flags, rehearsal.doubts))
    return _Row("build", "", "needs options", f"With {flags}: {found}{caveat}")


def _flags(doubt: Doubt) -> str:
    """As they are typed."""
    flag = doubt.option and "--" + doubt.option.replace("_", "-")
    if doubt.guess is None or doubt.guess is True:
        return flag
    values = doubt.guess if isinstance(doubt.guess, tuple) else [doubt.guess]
    return " ".join(f"{flag} {shlex.quote(value)}" for value in values)


def _examples(values: Iterable[str]) -> str:
    return ", ".join(
        repr(value if len(value) <= _LONGEST else value[: _LONGEST - 1] + "…")
        for value in [*dict.fromkeys(values)][:_EXAMPLES]
    )
