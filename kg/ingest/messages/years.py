"""The times of a text log in a form that can be read, and with years where the log has none."""

import calendar
import dataclasses
import datetime
import itertools
from collections.abc import Mapping
from functools import partial
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.arrays import Ints
from kg.sources.text.log import rotation
from kg.sources.text.stamps import MONTH, YEARLESS

Where = tuple[str, int]  # a piece's file and first line

_MONTHS = MONTH.strip("(?:)").split("|")
_YEAR = 12 * 31  # days are counted as if each month had 31
_LEAP_DAY = 31 + 28
_RESPELLINGS = {
    r"^(\d\d)(\d\d)(\d\d)[T _-] ?(\d\d):?(\d\d):?(\d\d)\b": r"20\1-\2-\3 \4:\5:\6",
    r"^(\d{4})(\d\d)(\d\d)[T _-] ?(\d\d?:)": r"\1-\2-\3 \4",
    r"^(\d{6}) +(\d:)": r"20\1 0\2",
    r"(:\d\d?:\d\d?):(\d)$": r"\1.00\2",  # milliseconds that are written as a number
    r"(:\d\d?:\d\d?):(\d\d)$": r"\1.0\2",
    r"[|\t]": " ",
}


def respelt(times: pa.Array, forms: pa.Array) -> pa.Array:
    """`forms` are their outlines.

    >>> respelt(times := pa.array(["081109 203615", "20171223-2:5:29:6"]), times).to_pylist()
    ['2008-11-09 20:36:15', '2017-12-23 2:5:29.006']
    """
    for pattern, instead in _RESPELLINGS.items():
        if pc.any(pc.match_substring_regex(forms, pattern)).as_py():
            times = arrays.recoded(
                times, partial(pc.replace_substring_regex, pattern=pattern, replacement=instead)
            )
    return times.cast(pa.string())


@dataclasses.dataclass(frozen=True)
class Yearless:
    """The times of a piece that have no year."""

    rows: Ints
    days: Ints  # in the year, of each run of rows that are on one day
    sizes: Ints
    clocks: pa.Array

    @classmethod
    def of(cls, times: pa.Array, forms: pa.Array) -> Self | None:
        pattern = "|".join(YEARLESS)
        if not (
            arrays.matches(forms, pattern).any()
            and len(rows := np.flatnonzero(arrays.matches(times, pattern)))
        ):
            return None
        halves = pc.split_pattern(times.take(rows), " ", max_splits=1, reverse=True)
        dates, clocks = arrays.encoded(pc.list_element(halves, 0)), pc.list_element(halves, 1)
        month, day = pc.extract_regex(dates.dictionary, r"^(?P<m>\pL+|\d\d)[-./ ]*(?P<d>\d\d?)").flatten()
        numbers = arrays.only(month, arrays.matches(month, r"\d+")).cast(pa.int32())
        months = pc.coalesce(
            numbers, pc.add(pc.index_in(month, arrays.strings(_MONTHS)), pa.scalar(1, pa.int32()))
        )
        days = (arrays.numpy(months) - 1) * 31 + arrays.numpy(day.cast(pa.int32())) - 1
        starts = arrays.run_starts(days := days[arrays.numpy(dates.indices)])
        return cls(rows, days[starts], np.diff(starts, append=len(days)), clocks)

    def dated(self, times: pa.Array, years: Ints) -> pa.Array:
        dates = [
            f"{year}-{day // 31 + 1:02}-{day % 31 + 1:02}" for year, day in zip(years, self.days, strict=True)
        ]
        own = arrays.strings(dates).take(np.repeat(np.arange(len(dates)), self.sizes))
        is_yearless = np.isin(np.arange(len(times)), self.rows)
        return pc.replace_with_mask(times, is_yearless, pc.binary_join_element_wise(own, self.clocks, " "))


def years(days: Mapping[Where, Ints], first: int | None, saved: datetime.date) -> dict[Where, Ints]:
    """The year of each day. Unless the `first` is given, the log ends within a year before it was `saved`.

    A day is in whichever year puts it nearest to the day before. But where a log that is otherwise in
    order steps back by months, the year has turned.
    """
    counted: dict[Where, Ints] = {}
    for _, pieces in itertools.groupby(days, lambda where: rotation(where[0])[0]):
        own = {where: days[where] for where in pieces}
        steps = np.diff(joined := np.concatenate([*own.values()]), prepend=next(iter(own.values()))[0])
        are_back = (steps < -2) & (steps > -_YEAR // 2)
        is_in_order = are_back.sum() <= 1 + np.count_nonzero(steps) / 50 and (steps[are_back] < -31).all()
        back = 31 if is_in_order else _YEAR // 2
        start = joined[0]
        if counted:  # another program's log is of the same time
            start += _YEAR * round((next(iter(counted.values()))[0] - start) / _YEAR)
        ends = np.cumsum([*map(len, own.values())])
        counted |= zip(own, np.split(start + np.cumsum((steps + back) % _YEAR - back), ends), strict=False)
    every = np.concatenate([*counted.values()])
    if first is not None:
        base = first - every.min() // _YEAR
    else:
        base = saved.year + ((saved.month - 1) * 31 + saved.day - every.max()) // _YEAR
        for leap in (every[every % _YEAR == _LEAP_DAY] // _YEAR)[:1]:
            base = next(year for year in itertools.count(base, -1) if calendar.isleap(year + leap))
    return {where: base + own // _YEAR for where, own in counted.items()}
