"""Runs SPARQL on an embedded store, without letting it reach the network."""

import contextlib
import dataclasses
import re
from collections.abc import Iterable, Iterator
from typing import Any

import pyoxigraph as ox

from kg.errors import InputError
from kg.sparql.answer import Answer, Row
from kg.sparql.service import refuse_service


def evaluate(store: ox.Store, sparql: str, prefixes: dict[str, str], **dataset: Any) -> Answer:
    """The streamed answer. `dataset` is pyoxigraph's `default_graph` and `named_graphs`."""
    with _explained():
        refuse_service(sparql, prefixes)
        answer = Answer.streamed(store.query(sparql, prefixes=prefixes, **dataset))
    return dataclasses.replace(answer, rows=_rows(answer.rows))


def check(sparql: str, prefixes: dict[str, str]) -> None:
    """Raise what `evaluate` would for a query that is not valid or not allowed, with no data at hand."""
    evaluate(ox.Store(), sparql, prefixes)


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
