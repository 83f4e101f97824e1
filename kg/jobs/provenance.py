"""The run as triples: what it read, with which settings, and what it left out."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa

from kg import __version__, arrays
from kg.ingest.account import Account
from kg.log.lifting import Lifting
from kg.rdf.nodes import Nodes
from kg.rdf.terms import Terms, iris, lexical, literals
from kg.rdf.vocabulary import KG


def provenance(lifting: Lifting, account: Account, settings: Mapping[str, Sequence[str]]) -> Iterator[Nodes]:
    facts: dict[str, Any] = {
        KG.logName: lifting.home.name,
        KG.softwareVersion: __version__,
        KG.inputDigest: account.digest,
        KG.rowCount: account.rows,
    }
    yield Nodes(lifting.run, KG.Run, {predicate: literals([fact]) for predicate, fact in facts.items()})
    yield about_run(lifting, KG.inputFile, lexical(account.files))
    for kind, of_class, predicate, entries in (
        ("column", KG.ColumnChoice, KG.value, {role: [name] for role, name in account.columns.items()}),
        ("omission", KG.Omission, KG.rowCount, {why: [rows] for why, rows in account.left_out.items()}),
        ("setting", KG.Setting, KG.value, settings),
    ):
        if entries:
            records, values = iris(lifting.home.namespace(kind), list(entries)), pa.array(entries.values())
            yield about_run(lifting, KG.records, records)
            yield Nodes(records, of_class, {KG.name: lexical(list(entries))})
            yield Nodes(records.at(arrays.owners(values)), None, {predicate: literals(values.flatten())})


def about_run(lifting: Lifting, predicate: str, values: Terms) -> Nodes:
    """A triple for each value."""
    return Nodes(lifting.run.at([0] * len(values)), None, {predicate: values})
