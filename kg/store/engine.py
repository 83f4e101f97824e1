"""Runs SPARQL on an embedded store, without letting it reach the network."""

import contextlib
import dataclasses
import re
from collections.abc import Iterable, Iterator
from typing import Any

import pyoxigraph as ox

from kg.errors import InputError
from kg.store.answer import Answer, Row

# Each letter may be written as a code point escape.
_SERVICE = re.compile(
    "".join(rf"({c}|\\u(?:0000)?00(?:{ord(c):x}|{ord(c.upper()):x}))" for c in "service"), re.IGNORECASE
)


def evaluate(store: ox.Store, sparql: str, prefixes: dict[str, str], **dataset: Any) -> Answer:
    """The streamed answer. `dataset` is pyoxigraph's `default_graph` and `named_graphs`."""
    with _explained():
        _refuse_service(sparql, prefixes)
        answer = Answer.streamed(store.query(sparql, prefixes=prefixes, **dataset))
    return dataclasses.replace(answer, rows=_rows(answer.rows))


def check(sparql: str, prefixes: dict[str, str]) -> None:
    """Raise what `evaluate` would for a query that is not valid or not allowed, with no data at hand."""
    evaluate(ox.Store(), sparql, prefixes)


def _refuse_service(sparql: str, prefixes: dict[str, str]) -> None:
    """SERVICE is a query's only way out: in Oxigraph, FROM names a stored graph, and LOAD is an update.

    The engine's own parser is the judge. Misspelling the word everywhere leaves a literal, IRI, name or
    comment valid, and a keyword not.
    """
    misspelt = _SERVICE.sub(lambda word: "".join((*word.groups()[:3], "q", *word.groups()[4:])), sparql)
    if misspelt == sparql:
        return
    try:
        ox.Store().query(misspelt, prefixes=prefixes)
    except SyntaxError:
        if _first_fault(misspelt, prefixes) == _first_fault(sparql, prefixes):
            raise
        raise InputError(
            "SERVICE is not allowed, because it would send the log's data to another address. "
            "To federate, put the graph in a store of your own with kg load."
        ) from None


def _first_fault(sparql: str, prefixes: dict[str, str]) -> str | None:
    """Where the parser stops. No query ends in "!", so this never runs one."""
    try:
        ox.Store().query(sparql + "\n!", prefixes=prefixes)
    except SyntaxError as error:
        return str(error)
    return None


def _rows(rows: Iterable[Row]) -> Iterator[Row]:
    with _explained():
        yield from rows


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (SyntaxError, UnicodeError) as error:
        # Where the parser could go on in many ways, it lists whole ranges of Unicode.
        fault = re.sub(r"(?s): expected .{120,}", ": this is not expected here", str(error))
        raise InputError(
            f"The query is not a valid SPARQL SELECT, ASK, CONSTRUCT or DESCRIBE: {fault}"
        ) from None
    except RuntimeError as error:
        raise InputError(f"The query failed: {error}") from None
