"""One datatype for each further column: that of the only sound reading of all its values."""

import dataclasses
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc

from kg.eventlog import arrays, times
from kg.eventlog.log import Datatype
from kg.eventlog.options import DateOrder

# No leading zeros and no plus sign: 007 and +4930123 are codes.
_WHOLE = r"-?(0|[1-9]\d*)"
_DECIMAL = rf"{_WHOLE}(\.\d+)?|-?\.\d+"
_PATTERNS = {
    "boolean": "(?i)true|false",
    "integer": _WHOLE,
    "decimal": _DECIMAL,
    # Nor is 12E3 a number: programs write a point or a signed exponent.
    "double": rf"{_DECIMAL}|-?\d+(\.\d+[eE][+-]?|[eE][+-])[0-2]?\d?\d|NaN|-?INF",
    "1,234.5": rf"{_DECIMAL}|-?[1-9]\d?\d?(,\d\d\d)+\.\d+",
    "1.234,5": rf"{_WHOLE}(,\d+)?|-?[1-9]\d?\d?([. \xa0\x{{202f}}]\d\d\d)+,\d+",
    "maybe thousands": r"-?(0|[1-9]\d?\d?([.,]\d\d\d)?)",
}
_ORDERS: dict[str, DateOrder | None] = {"date": None, "dmy": "dmy", "mdy": "mdy", "ymd": "ymd"}
_NOT_DATES = r"[\d.]*\d{5}[\d.]*|\d+|\d\d?\.\d\d?\.\d\d|\d{8}[-_ ]\d+"  # counts, versions and serial numbers
_DATATYPES: dict[str, Datatype] = {"boolean": "boolean", "integer": "integer", "double": "double"}


def readings(values: pa.StringArray) -> frozenset[str]:
    """The readings that fit all these values. Those of several sets of values combine by intersection."""
    values = pc.utf8_trim_whitespace(values)
    fitting = [*_PATTERNS, *_ORDERS]
    for some in (values[:8], values):  # most readings fail at once
        fitting = [reading for reading in fitting if _fits(reading, some)]
    return frozenset(fitting)


def _fits(reading: str, values: pa.StringArray) -> bool:
    if reading in _PATTERNS:
        return bool(arrays.matches(values, _PATTERNS[reading]).all())
    return not arrays.matches(values, _NOT_DATES).any() and bool(
        times.parse(values, _ORDERS[reading]).valid.all()
    )


@dataclasses.dataclass(frozen=True)
class Reading:
    """How a column's text becomes lexical forms of its datatype."""

    name: str = "text"
    doubt: str | None = None  # why a column that could be typed is not

    @classmethod
    def choose(
        cls, fitting: frozenset[str], *, declared_text: bool, semicolons: bool, order: DateOrder | None
    ) -> Self:
        if "date" in fitting or order in fitting:
            return cls("date" if "date" in fitting else str(order))
        if orders := sorted(fitting & _ORDERS.keys()):
            doubt = "its dates fit several orders, so pass --date-order to have them typed"
            return cls(orders[0]) if len(orders) == 1 else cls(doubt=doubt)
        if declared_text:
            return cls()
        if semicolons and "maybe thousands" in fitting and "integer" not in fitting:
            return cls(doubt="the mark in its numbers may set off thousands or decimals")
        allowed = ["boolean", "integer", "decimal", "double", "1,234.5", *["1.234,5"] * semicolons]
        return cls(next((name for name in allowed if name in fitting), "text"))

    @property
    def datatype(self) -> Datatype:
        if self.name in _ORDERS:
            return "dateTime"
        return "string" if self.name == "text" else _DATATYPES.get(self.name, "decimal")

    def lexical(self, values: pa.StringArray, timezone: str | None) -> pa.StringArray:
        if self.name == "text":
            return values
        values = pc.utf8_trim_whitespace(values)
        if self.name in _ORDERS:
            found = times.parse(values, _ORDERS[self.name])
            return (found.in_zone(timezone)[0] if timezone else found).lexical()
        if self.name == "1.234,5":
            return pc.replace_substring(pc.replace_substring_regex(values, r"[^\d,-]", ""), ",", ".")
        return pc.utf8_lower(values) if self.name == "boolean" else pc.replace_substring(values, ",", "")
