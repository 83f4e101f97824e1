"""The events of a build: each partition lifted, validated, written as Turtle and stored in columns."""

import dataclasses
import secrets
from collections.abc import Iterable, Iterator
from pathlib import Path

from kg.execution.sites import SLICE
from kg.folder.manifest import EVENT_PARTS, EVENTS, stored_part
from kg.folder.staging import Draft, Staging
from kg.jobs.reading import Intake
from kg.log.eventlog import EventLog
from kg.log.lifting import Lifting
from kg.log.pseudonyms import Pseudonyms
from kg.log.storage import StoredPart
from kg.rdf.nodes import Passage
from kg.validation.findings import Finding
from kg.validation.shapes import Shapes

_TITLE = "Lifting and validating the events"


def write_events(intake: Intake, stage: Staging, *, in_parts: bool) -> set[Finding]:
    """One file, or else one for the names and one for each partition, which is written where it is lifted."""
    writer = _Writer(intake.lifting, intake.pseudonyms, stage.scratch)
    head = intake.lifting.turtle.passage(*intake.lifting.head)
    if in_parts:
        stage.write_turtle(EVENTS, intake.lifting.turtle.header, [head])
        parts = intake.log.map(writer.write_partition, _TITLE)
    else:
        parts = iter([writer.write(intake.log.map(writer.lift, _TITLE), head)])
    findings: set[Finding] = set()
    for number, part in enumerate(parts):
        names = [f"{EVENT_PARTS}part-{number:05}.ttl" if in_parts else EVENTS, *stored_part(number)]
        for name, draft in zip(names, part.drafts, strict=True):
            stage.adopt(name, draft)
        findings |= part.findings
    return findings


@dataclasses.dataclass(frozen=True)
class _Lifted:
    log: EventLog
    passage: Passage
    findings: set[Finding]


@dataclasses.dataclass(frozen=True)
class _Written:
    drafts: list[Draft]  # the Turtle, the stored events and the stored objects
    findings: set[Finding]


@dataclasses.dataclass(frozen=True)
class _Writer:
    lifting: Lifting
    pseudonyms: Pseudonyms | None
    scratch: Path

    def lift(self, cases: EventLog) -> _Lifted:
        cases = self.pseudonyms.in_log(cases) if self.pseudonyms else cases
        tables = self.lifting.lift(cases)
        findings = Shapes.packaged("events").check([*self.lifting.names, *tables])
        return _Lifted(cases, self.lifting.turtle.passage(*tables), findings)

    def write_partition(self, partition: EventLog) -> _Written:
        return self.write(map(self.lift, partition.split(SLICE)))

    def write(self, slices: Iterable[_Lifted], *head: Passage) -> _Written:
        """Into files of this attempt's own: what a failed attempt wrote is never used."""
        turtle, events, objects = (self.scratch / f"draft-{secrets.token_hex(8)}" for _ in range(3))
        findings: set[Finding] = set()

        def passages() -> Iterator[Passage]:
            yield from head
            for lifted in slices:
                store(lifted.log)
                findings.update(lifted.findings)
                yield lifted.passage

        with StoredPart(events, objects).writing() as store:
            draft = Draft.of_turtle(turtle, self.lifting.turtle.header, passages())
        return _Written([draft, Draft.of(events), Draft.of(objects)], findings)
