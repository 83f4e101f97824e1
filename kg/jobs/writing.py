"""The events of a build: each partition lifted, validated, written as Turtle and stored in columns."""

import secrets
from collections.abc import Iterable, Iterator
from pathlib import Path

from kg.execution.sites import SLICE
from kg.folder.manifest import EVENT_PARTS, EVENTS, stored_part
from kg.folder.staging import Draft, Staging
from kg.jobs.intake import Intake
from kg.log.eventlog import EventLog
from kg.log.storage import StoredPart
from kg.rdf.nodes import Passage
from kg.validation.findings import Finding
from kg.validation.shapes import Shapes
from kg.validation.traces import Census, census

_TITLE = "Lifting and validating the events"
_Lifted = tuple[EventLog, Passage, set[Finding], Census]
_Written = tuple[list[Draft], set[Finding], Census]  # the files: the Turtle, the events and their objects


def write_events(intake: Intake, stage: Staging, *, in_parts: bool) -> tuple[set[Finding], Census]:
    """One file, or else one for the names and one for each partition, which is written where it is lifted."""
    lifting, pseudonyms, scratch = intake.lifting, intake.pseudonyms, stage.scratch

    def lift(cases: EventLog) -> _Lifted:
        cases = pseudonyms.in_log(cases) if pseudonyms else cases
        tables = lifting.lift(cases)
        found = Shapes.packaged("events").check([*lifting.context(cases), *tables])
        return cases, lifting.turtle.passage(*tables), found, census(tables)

    header, head = lifting.turtle.header, [lifting.turtle.passage(*lifting.head)]
    findings, written = set[Finding](), Census()
    if lifting.objects:
        objects = [*lifting.objects.tables()]
        findings |= Shapes.packaged("events").check([*lifting.names, *objects])
        head.append(lifting.turtle.passage(*objects))
    if in_parts:
        stage.write_turtle(EVENTS, header, head)
        parts = intake.log.map(lambda part: _write(scratch, header, map(lift, part.split(SLICE))), _TITLE)
    else:
        parts = iter([_write(scratch, header, intake.log.map(lift, _TITLE), *head)])
    for number, (drafts, found, counted) in enumerate(parts):
        names = [f"{EVENT_PARTS}part-{number:05}.ttl" if in_parts else EVENTS, *stored_part(number)]
        for name, draft in zip(names, drafts, strict=True):
            stage.adopt(name, draft)
        findings |= found
        written += counted
    return findings, written


def _write(scratch: Path, header: bytes, slices: Iterable[_Lifted], *head: Passage) -> _Written:
    """Into files of this attempt's own: what a failed attempt wrote is never used."""
    turtle, events, objects = (scratch / f"draft-{secrets.token_hex(8)}" for _ in range(3))
    findings, written = set[Finding](), Census()

    def passages() -> Iterator[Passage]:
        yield from head
        for cases, passage, found, counted in slices:
            store(cases)
            findings.update(found)
            written.update(counted)
            yield passage

    with StoredPart(events, objects).writing() as store:
        draft = Draft.of_turtle(turtle, header, passages())
    return [draft, Draft.of(events), Draft.of(objects)], findings, written
