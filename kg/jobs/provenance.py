"""The run as triples: what it read, with which settings, and what it left out."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa

from kg import __version__
from kg.ingest.account import Account
from kg.log.lifting import Lifting
from kg.rdf.nodes import Nodes
from kg.rdf.terms import Terms, iris, lexical, literals
from kg.rdf.vocabulary import KG


@dataclasses.dataclass(frozen=True)
class Provenance:
    lifting: Lifting
    account: Account
    settings: Mapping[str, Sequence[str]]

    def tables(self) -> Iterator[Nodes]:
        facts: dict[str, Any] = {
            KG.logName: self.lifting.home.name,
            KG.softwareVersion: __version__,
            KG.inputDigest: self.account.digest,
            KG.rowCount: self.account.rows,
        }
        yield Nodes(
            self.lifting.run, KG.Run, {predicate: literals([fact]) for predicate, fact in facts.items()}
        )
        yield self.each(KG.inputFile, lexical(self.account.files))
        yield from self._records("column", KG.ColumnChoice, KG.value, self.account.columns)
        yield from self._records("omission", KG.Omission, KG.rowCount, self.account.left_out)
        yield from self._records("setting", KG.Setting, KG.value, self.settings)

    def each(self, predicate: str, values: Terms) -> Nodes:
        """A triple about the run for each value."""
        return Nodes(self.lifting.run.at([0] * len(values)), None, {predicate: values})

    def _records(
        self, kind: str, of_class: str, predicate: str, entries: Mapping[str, Any]
    ) -> Iterator[Nodes]:
        records = iris(self.lifting.home.namespace(kind), list(entries))
        values = pa.array(
            [entry if isinstance(entry, list | tuple) else [entry] for entry in entries.values()]
        )
        if entries:
            yield self.each(KG.records, records)
            yield Nodes(records, of_class, {KG.name: lexical(list(entries))})
            yield Nodes(
                records.at(values.value_parent_indices()), None, {predicate: literals(values.flatten())}
            )
