"""Runs SPARQL on an embedded store, without letting it reach the network."""

import contextlib
import dataclasses
import re
import string
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pyoxigraph as ox

from kg.errors import InputError
from kg.sparql.answer import Answer, Row

_ESCAPED_LETTER = re.compile(r"\\\\|\\(?:u|U0000)00([46][1-9a-fA-F]|[57][0-9aA])")
_NO_SERVICE = (
    "SERVICE is not allowed, because it would send the log's data to another address. "
    "To federate, put the graph in a store of your own with kg load."
)


def opened(index: Path) -> ox.Store:
    try:
        return ox.Store.read_only(str(index))
    except (OSError, RuntimeError) as error:
        raise InputError(
            f"The index cannot be read ({error}). Delete {index.parent}, and ask again."
        ) from None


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
    plain = _ESCAPED_LETTER.sub(lambda escape: chr(int(escape[1], 16)) if escape[1] else escape[0], sparql)
    lowered = plain.lower()
    if "service" not in lowered:
        return
    # The misspelling must be new and keep the case, or an undeclared prefix could turn into a declared one.
    if not (letter := next((c for c in string.ascii_lowercase if f"ser{c}ice" not in lowered), None)):
        raise InputError(_NO_SERVICE)
    misspelt = re.sub("(?ai)(?<=ser)v(?=ice)", lambda v: letter if v[0] == "v" else letter.upper(), plain)
    try:
        ox.Store().query(misspelt, prefixes=prefixes)
    except SyntaxError:
        if _first_fault(misspelt, prefixes) == _first_fault(plain, prefixes):
            raise
        raise InputError(_NO_SERVICE) from None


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
