"""The days that databases and spreadsheets write where they have no date, such as 1900-01-01."""

import dataclasses
from typing import Self

import numpy as np

from kg.arrays import Ints

_USUAL = np.array(
    [
        *(
            "0001-01-01",
            "1601-01-01",
            "1753-01-01",
            "1800-01-01",
        ),  # the least of .NET, Windows and SQL Server
        *("1899-12-30", "1899-12-31", "1900-01-01", "1901-01-01", "1904-01-01"),  # a spreadsheet's 0
        *("1969-12-31", "1970-01-01"),  # Unix's 0, on any clock
        *("2079-06-06", "2099-01-01", "2099-12-31", "2100-01-01", "2199-12-31"),
        *("2999-12-31", "3000-01-01", "4712-12-31", "9999-01-01", "9999-12-31"),
    ],
    "datetime64[D]",
).astype(np.int64)
_FAR = 3653  # days: ten years


@dataclasses.dataclass(frozen=True)
class DaySurvey:
    """The days, since 1970, of some of a log's times. Surveys add up."""

    usual: frozenset[int] = frozenset()  # those that are often placeholders
    bounds: frozenset[int] = frozenset()  # the first and last of the others

    @classmethod
    def of(cls, days: Ints) -> Self:
        if not len(days):
            return cls()
        is_usual = np.isin(days, _USUAL[(days.min() <= _USUAL) & (days.max() >= _USUAL)])
        others = days[~is_usual]
        bounds = (int(others.min()), int(others.max())) if len(others) else ()
        return cls(frozenset(np.unique(days[is_usual]).tolist()), frozenset(bounds))

    def placeholders(self) -> frozenset[int]:
        """Those far from the rest of the log. A simulation may well begin on 1970-01-01."""
        if not self.bounds:
            return frozenset()
        near = range(min(self.bounds) - _FAR, max(self.bounds) + _FAR)
        return frozenset(day for day in self.usual if day not in near)
