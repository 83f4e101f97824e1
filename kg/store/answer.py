"""The result of a query."""

import dataclasses
import datetime
from collections.abc import Callable
from typing import Any, Self

import pyoxigraph as ox

from kg.rdf.vocabulary import XSD

_READERS: dict[str, Callable[[str], Any]] = {
    XSD.integer: int,
    XSD.decimal: float,
    XSD.double: float,
    XSD.boolean: lambda text: text in ("true", "1"),
    XSD.dateTime: datetime.datetime.fromisoformat,
}


@dataclasses.dataclass(frozen=True)
class Answer:
    variables: list[str]
    rows: list[tuple[Any, ...]]

    @classmethod
    def of(cls, result: Any) -> Self:
        return cls([variable.value for variable in result.variables], [tuple(row) for row in result])

    def records(self) -> list[dict[str, Any]]:
        """The rows with Python values: text, numbers, booleans, times, and None where unbound."""
        return [dict(zip(self.variables, map(_value, row), strict=True)) for row in self.rows]


def _value(term: Any) -> Any:
    if isinstance(term, ox.Literal):
        return _READERS.get(term.datatype.value, str)(term.value)
    return term and term.value
