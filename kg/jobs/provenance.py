"""The run as triples: what it read, with which settings, and what it left out."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa

from kg import __version__, arrays
from kg.ingest.account import Account
from kg.ingest.roles import spelling
from kg.log.lifting import Lifting
from kg.log.pseudonyms import Pseudonyms
from kg.rdf.nodes import Nodes
from kg.rdf.terms import Terms, iris, lexical, literals
from kg.rdf.vocabulary import KG
from kg.sources.database import sql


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


def published(settings: Mapping[str, list[str]], pseudonyms: Pseudonyms) -> dict[str, list[str]]:
    """The settings with no name in them. A filter's value is treated as its column is."""

    def hidden(flag: str, text: str) -> str:
        if flag in ("starts-with", "ends-with"):
            return pseudonyms.in_text(text)
        if flag == "select":
            return pseudonyms.in_query(text)
        if flag == "sql":
            return sql.published(text, pseudonyms.in_query)
        if flag != "where":
            return text if flag == "name" or text.isdigit() else pseudonyms.in_heading(text)
        name, _, value = (part.strip() for part in text.partition("="))
        name, columns = pseudonyms.in_heading(name), pseudonyms.policy.columns
        treatment = columns[column] if (column := spelling(name, columns)) else "opaque"
        return f"{name}={value and pseudonyms.in_values(arrays.strings([value]), treatment)[0]}"

    return {flag: [hidden(flag, text) for text in texts] for flag, texts in settings.items()}


def about_run(lifting: Lifting, predicate: str, values: Terms) -> Nodes:
    """A triple for each value."""
    return Nodes(lifting.run.at([0] * len(values)), None, {predicate: values})
