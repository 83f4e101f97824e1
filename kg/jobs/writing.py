"""The events of a build: each partition lifted, validated and written."""

import dataclasses
import functools
import secrets
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self

import pyarrow as pa

from kg.execution.sites import SLICE, Partitions
from kg.folder.manifest import EVENT_PARTS, EVENTS
from kg.folder.staging import Staging, write_file
from kg.jobs.lift import Lifter
from kg.log.eventlog import EventLog
from kg.validation.findings import Finding
from kg.validation.shapes import Shapes

_TITLE = "Lifting and validating the events"


@dataclasses.dataclass(frozen=True)
class _Lifted:
    turtle: list[pa.Buffer]
    findings: set[Finding]

    @classmethod
    def of(cls, part: EventLog, lifter: Lifter) -> Self:
        tables = lifter.tables(part)
        findings = Shapes.packaged("events").check([*lifter.lifting.names, *tables])
        return cls(list(lifter.turtle.write(*tables)), findings)


@dataclasses.dataclass(frozen=True)
class _Part:
    """A partition's Turtle, in a file of this attempt's own: what a failed attempt wrote is never used."""

    draft: Path
    sha256: str
    findings: set[Finding]

    @classmethod
    def of(cls, log: EventLog, lifter: Lifter, scratch: Path) -> Self:
        draft, findings = scratch / f"part-{secrets.token_hex(8)}", set[Finding]()
        slices = (_Lifted.of(cases, lifter) for cases in log.split(SLICE))
        return cls(draft, write_file(draft, _text([lifter.turtle.header], slices, findings)), findings)


def write_events(log: Partitions, lifter: Lifter, stage: Staging) -> set[Finding]:
    """Write one file, in this process."""
    findings: set[Finding] = set()
    slices = log.map(functools.partial(_Lifted.of, lifter=lifter), _TITLE)
    stage.write(EVENTS, _text(lifter.head(lifter.turtle), slices, findings))
    return findings


def write_parts(log: Partitions, lifter: Lifter, stage: Staging) -> set[Finding]:
    """Write the names to one file, and have each partition written to another where it is lifted."""
    findings: set[Finding] = set()
    stage.write(EVENTS, lifter.head(lifter.turtle))
    parts = log.map(functools.partial(_Part.of, lifter=lifter, scratch=stage.scratch), _TITLE)
    for number, part in enumerate(parts):
        stage.adopt(f"{EVENT_PARTS}part-{number:05}.ttl", part.draft, part.sha256)
        findings |= part.findings
    return findings


def _text(head: Iterable[Any], slices: Iterable[_Lifted], findings: set[Finding]) -> Iterator[Any]:
    """The pieces of a file. What is wrong with them is added to `findings` as they go by."""
    yield from head
    for lifted in slices:
        findings |= lifted.findings
        yield from lifted.turtle
