"""The run as triples: what it read, with which settings, and what it found and left out."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa

from kg import __version__
from kg.analyses.study import Model
from kg.ingest.account import Account
from kg.rdf.nodes import Nodes
from kg.rdf.terms import Terms, iris, lexical, literals
from kg.rdf.vocabulary import KG, Home


@dataclasses.dataclass(frozen=True)
class Provenance:
    home: Home
    account: Account
    settings: Mapping[str, Sequence[str]]

    @property
    def run(self) -> Terms:
        return iris(self.home.own, ["run"])

    def tables(self, model: Model) -> Iterator[Nodes]:
        facts: dict[str, Any] = {
            KG.logName: self.home.name,
            KG.softwareVersion: __version__,
            KG.inputDigest: self.account.digest,
            KG.rowCount: self.account.rows,
            KG.eventCount: model.events,
            KG.caseCount: model.cases,
            KG.activityCount: len(model.activities),
            KG.originatorCount: len(model.originators),
            KG.minedEventCount: model.mined_events,
            KG.minedCaseCount: model.mined_cases,
            KG.firstTime: model.first_time,
            KG.lastTime: model.last_time,
            KG.timeMeasure: "waiting time" if model.has_starts else "elapsed time",
        }
        yield Nodes(self.run, KG.Run, {predicate: literals([fact]) for predicate, fact in facts.items()})
        yield self.each(KG.inputFile, lexical(self.account.files))
        yield from self._records("column", KG.ColumnChoice, KG.value, self.account.columns)
        yield from self._records("omission", KG.Omission, KG.rowCount, self.account.left_out)
        yield from self._records("setting", KG.Setting, KG.value, self.settings)

    def each(self, predicate: str, values: Terms) -> Nodes:
        """A triple about the run for each value."""
        return Nodes(self.run.at([0] * len(values)), None, {predicate: values})

    def _records(
        self, kind: str, of_class: str, predicate: str, entries: Mapping[str, Any]
    ) -> Iterator[Nodes]:
        records = iris(self.home.namespace(kind), list(entries))
        values = pa.array(
            [entry if isinstance(entry, list | tuple) else [entry] for entry in entries.values()]
        )
        if entries:
            yield self.each(KG.records, records)
            yield Nodes(records, of_class, {KG.name: lexical(list(entries))})
            yield Nodes(
                records.at(values.value_parent_indices()), None, {predicate: literals(values.flatten())}
            )
