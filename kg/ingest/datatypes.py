"""One datatype for each further column: that of the only sound reading of all its values."""

import dataclasses
import re
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.ingest import times
from kg.ingest.options import DateOrder
from kg.log.eventlog import Datatype

# No leading zeros and no plus sign: 007 and +4930123 are codes.
_WHOLE = r"-?(0|[1-9]\d*)"
_DECIMAL = rf"{_WHOLE}(\.\d+)?|-?\.\d+"
_SPACES = " \xa0\u202f"
_PATTERNS = {
    "boolean": "(?i)true|false",
    "integer": _WHOLE,
    "decimal": _DECIMAL,
    # Nor is 12E3 a number: programs write a point or a signed exponent.
    "double": rf"{_DECIMAL}|-?\d+(\.\d+[eE][+-]?|[eE][+-])([0-2]?\d?\d|30[0-7])|NaN|nan|-?(INF|inf|Infinity)",
    "1,234.5": rf"{_DECIMAL}|-?[1-9]\d?\d?(,\d\d\d)+(\.\d+)?",
    "1.234,5": rf"({_WHOLE}|-?[1-9]\d?\d?([.{_SPACES}]\d\d\d)+)(,\d+)?",
    # Where one of these fits too, nothing shows what the marks mean: 100,200 may be a list.
    "maybe thousands": r"-?(0|[1-9]\d?\d?([.,]\d\d\d)?)",
    "no point": r"[-\d,]+",
    "no comma": rf"[-\d.{_SPACES}]+",
    "no space": r"[-\d.,]+",
}
_ORDERS: dict[str, DateOrder | None] = {"date": None, "dmy": "dmy", "mdy": "mdy", "ymd": "ymd"}
_NOT_DATES = r"[\d.]*\d{5}[\d.]*|\d+|\d\d?\.\d\d?\.\d\d|\d{8}[-_ ]\d+"  # counts, versions and serial numbers
_DATATYPES: dict[str, Datatype] = {"boolean": "boolean", "integer": "integer", "double": "double"}


@dataclasses.dataclass(frozen=True)
class Evidence:
    """What some values of a column say about its datatype. Evidence adds up."""

    fitting: frozenset[str]  # the readings that fit every value
    has_number: bool
    other: str | None  # the least value that is not a number

    @classmethod
    def of(cls, values: pa.StringArray) -> Self:
        values = pc.utf8_trim_whitespace(values)
        first = values[0].as_py()  # rules out most readings at no cost
        fitting = {
            name
            for name, pattern in _PATTERNS.items()
            if re.fullmatch(pattern, first) and arrays.matches(values, pattern).all()
        }
        if re.search(r"\d", first) and not re.fullmatch(_NOT_DATES, first):
            fitting.update(_orders(values))
        if "double" in fitting:
            return cls(frozenset(fitting), True, None)
        others = values.filter(~arrays.matches(values, _PATTERNS["double"]))
        return cls(frozenset(fitting), len(others) < len(values), pc.min(others).as_py())

    @classmethod
    def merged(cls, parts: list[Self]) -> Self:
        fitting, numbers, others = zip(*map(dataclasses.astuple, parts), strict=True)
        return cls(frozenset.intersection(*fitting), any(numbers), min(filter(None, others), default=None))


def _orders(values: pa.StringArray) -> list[str]:
    def fits(order: DateOrder | None) -> bool:
        return all(times.parse(some, order).valid.all() for some in (values[:1], values))

    if arrays.matches(values, _NOT_DATES).any():
        return []
    return list(_ORDERS) if fits(None) else [name for name, order in _ORDERS.items() if order and fits(order)]


@dataclasses.dataclass(frozen=True)
class Reading:
    """How a column's text becomes lexical forms of its datatype."""

    name: str = "text"
    doubt: str | None = None  # why a column that could be typed is not

    @classmethod
    def choose(
        cls,
        evidence: Evidence,
        *,
        declared: str | None,
        earlier: str | None,
        separators: frozenset[str | None],
        order: DateOrder | None,
    ) -> Self:
        """`declared` is the datatype that the format states, and `earlier` an earlier build's reading."""
        fitting = evidence.fitting
        # A store spells the decimal 2.0 as 2, and next month's amounts may all happen to be whole.
        for known in (declared if declared in ("decimal", "double") else None, earlier):
            if known in fitting or (known == "text" and declared in (None, "string")):
                return cls(str(known))
        if "date" in fitting or order in fitting:
            return cls("date" if "date" in fitting else str(order))
        if orders := sorted(fitting & _ORDERS.keys()):
            doubt = "its dates fit several orders, so pass --date-order to have them typed"
            return cls(orders[0]) if len(orders) == 1 else cls(doubt=doubt)
        if declared == "string":
            return cls()
        semicolons = ";" in separators  # between which numbers may have decimal commas
        is_number = not fitting.isdisjoint({"double", "1,234.5", "1.234,5"})
        if semicolons and len(separators) > 1 and is_number and "integer" not in fitting:
            return cls(doubt="only some of its files have semicolons, so its marks may differ in meaning")
        is_ambiguous = "maybe thousands" in fitting and "integer" not in fitting
        if is_ambiguous and (semicolons or "decimal" not in fitting):
            return cls(doubt="the mark in its numbers may set off thousands or decimals")
        allowed = ["boolean", "integer", "decimal", "double"]
        allowed += ["1,234.5"] * ("no point" not in fitting)
        allowed += ["1.234,5"] * ((semicolons or "no space" not in fitting) and "no comma" not in fitting)
        for name in allowed:
            if name in fitting:
                return cls(name)
        return cls(doubt=f"beside numbers it holds {evidence.other!r:.40}" if evidence.has_number else None)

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
        if self.name == "double":
            return pc.replace_substring_regex(
                pc.replace_substring(values, "nan", "NaN"), "inf|Infinity", "INF"
            )
        return pc.utf8_lower(values) if self.name == "boolean" else pc.replace_substring(values, ",", "")
