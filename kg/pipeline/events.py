"""The events of a build: each partition lifted, validated and written."""

import dataclasses
import functools
from collections.abc import Iterator
from typing import Any, Self

import pyarrow as pa

from kg.eventlog.log import EventLog
from kg.eventlog.partitions import Partitions
from kg.pipeline.lift import Lifter
from kg.store.manifest import EVENTS
from kg.store.staging import Staging
from kg.validation.findings import Finding
from kg.validation.shapes import Shapes


@dataclasses.dataclass(frozen=True)
class _Lifted:
    turtle: list[pa.Buffer]
    findings: set[Finding]

    @classmethod
    def of(cls, part: EventLog, lifter: Lifter) -> Self:
        tables = lifter.tables(part)
        findings = Shapes.packaged("events").check([*lifter.lifting.names, *tables])
        return cls(list(lifter.turtle.write(*tables)), findings)


def write_events(log: Partitions, lifter: Lifter, stage: Staging) -> set[Finding]:
    findings: set[Finding] = set()

    def text() -> Iterator[Any]:
        yield from lifter.head(lifter.turtle)
        for lifted in log.map(
            functools.partial(_Lifted.of, lifter=lifter), "Lifting and validating the events"
        ):
            findings.update(lifted.findings)
            yield from lifted.turtle

    stage.write(EVENTS, text())
    return findings
