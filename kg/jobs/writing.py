"""The events of a build: each partition lifted, validated, written as Turtle and stored in columns."""

import itertools
import secrets
from collections.abc import Iterable, Iterator
from pathlib import Path

from kg.execution.sites import SLICE
from kg.folder.manifest import EVENT_PARTS, EVENTS, STORED_OBJECTS, stored_part
from kg.folder.staging import Draft, Staging
from kg.jobs.intake import Intake
from kg.jobs.preamble import preamble
from kg.log.eventlog import EventLog
from kg.log.lifting import Lifting
from kg.log.storage import StoredObjects, StoredPart
from kg.rdf.nodes import Passage
from kg.validation.findings import Finding
from kg.validation.shapes import Shapes
from kg.validation.traces import Census, census

_TITLE = "Lifting and validating the events"
_Lifted = tuple[EventLog, Passage, set[Finding], Census]
_Written = tuple[list[Draft], set[Finding], Census]  # the files: the Turtle, the events and their cases


def write_events(intake: Intake, stage: Staging, *, in_parts: bool) -> tuple[set[Finding], Census]:
    """One file, or else one for the names and one for each partition, which is written where it is lifted."""
    lifting, pseudonyms, scratch = intake.lifting, intake.pseudonyms, stage.scratch

    def lift(cases: EventLog) -> _Lifted:
        cases = pseudonyms.in_log(cases) if pseudonyms else cases
        tables = lifting.lift(cases)
        found = Shapes.packaged("events").check([*lifting.context(cases), *tables])
        return cases, lifting.turtle.passage(*tables), found, census(tables)

    findings, written = set[Finding](), Census()
    header = lifting.turtle.header
    head = itertools.chain([lifting.turtle.passage(*preamble(intake))], _objects(lifting, stage, findings))
    if in_parts:
        stage.write_turtle(EVENTS, header, head)
        parts = intake.log.map(lambda part: _write(scratch, header, map(lift, part.split(SLICE))), _TITLE)
    else:
        parts = iter([_write(scratch, header, intake.log.map(lift, _TITLE), head)])
    for number, (drafts, found, counted) in enumerate(parts):
        names = [f"{EVENT_PARTS}part-{number:05}.ttl" if in_parts else EVENTS, *stored_part(number)]
        for name, draft in zip(names, drafts, strict=True):
            stage.adopt(name, draft)
        findings |= found
        written += counted
    return findings, written


def _objects(lifting: Lifting, stage: Staging, findings: set[Finding]) -> Iterator[Passage]:
    """Stores the objects and gives their Turtle, a slice at a time. Their faults are added to `findings`."""
    if not (own := lifting.objects):
        return
    drafts = [_draft(stage.scratch) for _ in STORED_OBJECTS]
    StoredObjects(*drafts).write(own.objects)
    for name, draft in zip(STORED_OBJECTS, drafts, strict=True):
        stage.adopt(name, Draft.of(draft))
    for numbers in own.slices():
        tables = [*own.lift(numbers)]
        findings |= Shapes.packaged("events").check([own.names, own.linked_from(numbers), *tables])
        yield lifting.turtle.passage(*tables)


def _draft(scratch: Path) -> Path:
    return scratch / f"draft-{secrets.token_hex(8)}"


def _write(scratch: Path, header: bytes, slices: Iterable[_Lifted], head: Iterable[Passage] = ()) -> _Written:
    """Into files of this attempt's own: what a failed attempt wrote is never used."""
    turtle, *stored = (_draft(scratch) for _ in range(3))
    findings, written = set[Finding](), Census()

    def passages() -> Iterator[Passage]:
        yield from head
        for cases, passage, found, counted in slices:
            store(cases)
            findings.update(found)
            written.update(counted)
            yield passage

    with StoredPart(*stored).writing() as store:
        draft = Draft.of_turtle(turtle, header, passages())
    return [draft, *map(Draft.of, stored)], findings, written
