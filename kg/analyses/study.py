"""Runs the analyses on a log, and gives each the traces and the tables of those before it."""

import functools
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import pyarrow as pa

from kg import arrays, progress
from kg.analyses.business_rules.verdicts import Verdicts
from kg.analyses.objects.subjects import Subjects
from kg.analyses.protocol import Analysis, Method
from kg.analyses.tables import Result, Rows, Table
from kg.analyses.tally import Tally
from kg.execution.sites import InMemory, Parts
from kg.execution.totals import total
from kg.log.eventlog import EventLog
from kg.log.lives import Lives
from kg.log.objects import Objects
from kg.log.pseudonyms import Pseudonyms
from kg.log.traces import Traces

Gathered = TypeVar("Gathered")


class Study:
    def __init__(
        self,
        log: Parts[EventLog],
        *,
        pseudonyms: Pseudonyms | None = None,
        verdicts: Verdicts | None = None,
        subjects: Subjects | None = None,
    ) -> None:
        self._log = log
        self.recorded = self  # that of the log itself, if this one is of its objects' traces
        self._pseudonyms = pseudonyms
        self.verdicts, self.subjects = verdicts or Verdicts(), subjects or Subjects()
        self.sample = log.first  # some cases, with the names and columns that all share
        self.activities = self.sample.activity.names
        self.originators = self.sample.originator.names
        self.results: dict[str, Result] = {}
        self._of_types: dict[str, Study] = {}

    @classmethod
    def of_log(cls, log: Parts[EventLog], **given: Any) -> "Study":
        """In a log without cases, the traces of its objects stand for them."""
        recorded = cls(log, **given)
        if recorded.sample.unit != "event":
            return recorded
        study = recorded._on(recorded.lives.as_cases())
        study.recorded = recorded
        return study

    @property
    def published(self) -> Callable[[EventLog], EventLog]:
        """For a result that quotes the log in its own text: some cases as they are lifted."""
        return self._pseudonyms.in_events if self._pseudonyms else lambda log: log

    @property
    def published_objects(self) -> Objects | None:
        return self._pseudonyms.published_objects if self._pseudonyms else self.sample.objects

    def published_name(self, attribute: str) -> str:
        return self._pseudonyms.name_of(attribute) if self._pseudonyms else attribute

    @functools.cached_property
    def lives(self) -> Lives:
        return Lives(self._log)

    def of_type(self, name: str) -> "Study":
        """That of the traces of one type of object, which must have events."""
        if name not in self._of_types:
            self._of_types[name] = self._on(self.lives.of(name))
        return self._of_types[name]

    def seen_as(self, change: Callable[[EventLog], EventLog]) -> "Study":
        """That of other traces, which are made of each set of whole cases."""
        return self._of(self._log.seen_as(change))

    def _on(self, traces: EventLog) -> "Study":
        """They stay one part, so that what several of them share can be counted once."""
        return self._of(InMemory([traces]))

    def _of(self, log: Parts[EventLog]) -> "Study":
        return Study(log, pseudonyms=self._pseudonyms, verdicts=self.verdicts, subjects=self.subjects)

    def run(self, analyses: Iterable[Analysis], options: Method) -> "Study":
        for analysis in (analysis for analysis in analyses if analysis.name not in self.results):
            with progress.step(f"Mining: {analysis.name.replace('_', ' ')}"):
                self.results[analysis.name] = analysis.miner.mine(self, options)
        return self

    def gather(self, step: Callable[[Traces], Gathered]) -> Gathered:
        """One pass over the events: the `total` of what a step finds in each set of whole cases."""
        return total(self._log.map(lambda log: step(Traces(log)), "Reading the traces"))

    @property
    def tables(self) -> list[Rows]:
        return [rows for result in self.results.values() for rows in result.tables]

    def __getitem__(self, table: Table) -> pa.Table:
        return {rows.table: rows.data for rows in self.tables}[table]

    def tally(self, table: Table) -> Tally:
        """An earlier table's column "count", by its key."""
        data = self[table]
        return Tally(tuple(arrays.numpy(data[name]) for name in table.key), arrays.numpy(data["count"]))
