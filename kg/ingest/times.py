"""Dates and times as people and programs write them, parsed a column at a time.

Values that differ only in their digits share a *shape*, and a column has few shapes. A regular
expression finds the fields of each shape once; NumPy then reads those fields from all its values.
"""

import dataclasses
import functools
import re
from collections.abc import Collection, Iterator
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kg import arrays
from kg.arrays import Column, Ints, Mask
from kg.ingest import date_words, time_forms, zones
from kg.ingest.options import DateOrder, TimeUnit
from kg.ingest.zones import DAY
from kg.rdf.terms import spelt_zones, utc_offsets

SECOND = 1_000_000_000
UNPADDED = "no leading zeros"

_SLICE = 1 << 17
_LONGEST = 200  # bytes; a browser adds the name of its zone
_SHAPE = bytes.maketrans(b"123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ", b"000000000abcdefghijklmnopqrstuvwxyz")
_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_UNITS_BY_DIGITS = {9: "s", 10: "s", 13: "ms", 16: "us", 19: "ns"}
_LIKE_A_DATE = 1_970_000_000  # from here on, ten digits may be 2024030409 or 2403040905
_YEARS = (-719_162 * DAY, 2_932_897 * DAY)  # 1 to 9999
_EXCEL_EPOCH = -25_569 * DAY  # 30 December 1899


@dataclasses.dataclass(frozen=True)
class Times:
    """Parsed values: since 1970 in UTC where `zoned`, and otherwise by the wall clock."""

    seconds: NDArray[np.int64]
    nanoseconds: NDArray[np.int32]
    valid: Mask
    zoned: Mask
    counted: Mask  # given as a number since 1970, which is an instant on no particular clock
    utc_offset: NDArray[np.int16]  # the minutes east of UTC of the clock that they were written by

    @classmethod
    def invalid(cls, count: int) -> Self:
        kinds: list[type] = [np.int64, np.int32, bool, bool, bool, np.int16]
        return cls(*(np.zeros(count, kind) for kind in kinds))

    def fits_nanoseconds(self) -> Mask:
        """Between the years 1678 and 2261."""
        return (self.seconds >= -9_214_560_000) & (self.seconds < 9_214_646_400)

    def instants(self) -> NDArray[np.int64]:
        return self.seconds * SECOND + self.nanoseconds

    def clock(self) -> NDArray[np.int64]:
        """The seconds since 1970 on the clock that they were written by."""
        return self.seconds + 60 * self.utc_offset.astype(np.int64)

    def in_zone(self, zone: str) -> tuple["Times", NDArray[np.int32]]:
        """With wall-clock times placed in a zone. Those that its clocks skipped stay as they are.

        A time that its clocks showed twice is taken as the first; the array holds the seconds to the second.
        """
        local = self.valid & ~self.zoned
        before, after = zones.offsets(np.where(local, self.seconds, 0), zone)
        placed = local & (before >= after)
        seconds, fold = self.seconds - before * placed, (before - after) * placed
        utc_offset = np.where(placed, before // 60, self.utc_offset).astype(np.int16)
        instants = pa.array(seconds[self.counted], pa.timestamp("s", zones.named(zone)))
        utc_offset[self.counted] = utc_offsets(instants)
        moved = dataclasses.replace(self, seconds=seconds, zoned=self.zoned | placed, utc_offset=utc_offset)
        return moved, fold.astype(np.int32)

    def lexical(self) -> pa.StringArray:
        """As xsd:dateTime."""
        minutes, suffixes = spelt_zones(self.utc_offset * self.zoned)
        clock = pa.array(self.seconds + 60 * minutes.astype(np.int64), pa.timestamp("s")).cast(pa.string())
        digits = pc.utf8_lpad(pa.array(self.nanoseconds).cast(pa.string()), 9, "0")
        text = pc.binary_join_element_wise(clock, digits, ".")
        text = pc.replace_substring(pc.utf8_rtrim(pc.utf8_rtrim(text, "0"), "."), " ", "T")
        return pc.binary_join_element_wise(text, pc.if_else(self.zoned, suffixes.cast(pa.string()), ""), "")


def parse(
    text: Column,
    order: DateOrder | None = None,
    unit: TimeUnit | None = None,
    languages: Collection[str] = (),
) -> Times:
    """Times from text. Without an `order`, a date that needs one is not valid, and likewise for `languages`.

    >>> parse(arrays.strings(["5.3.24 1:05 PM", "2024-03-05T09:00+01:00"]), "dmy").lexical().to_pylist()
    ['2024-03-05T13:05:00', '2024-03-05T09:00:00+01:00']
    """
    times = Times.invalid(len(text))
    for start, values in _slices(text):
        if (iso := _iso(values)) is not None:
            rows = slice(start, start + len(values))
            times.seconds[rows], times.nanoseconds[rows] = np.divmod(
                arrays.numpy(iso.view(pa.int64())), SECOND
            )
            times.valid[rows], times.zoned[rows] = arrays.present(iso), iso.type.tz is not None
            if iso.type.tz:
                times.utc_offset[rows] = _iso_offsets(values)
            continue
        found = (shape.read_in(languages) for shape in _shapes(values, start, numbers=unit is not None))
        for shape in filter(None, found):
            at = shape.rows
            read = shape.count(unit) if shape.has("count") else shape.moment(order)
            times.seconds[at], times.nanoseconds[at], times.valid[at], times.zoned[at] = read
            times.counted[at], times.utc_offset[at] = shape.has("count") and read[3], shape.utc_offset
    return times


def shapes(text: Column) -> Iterator["Shape"]:
    """The values that are not all in ISO 8601, whose reading may depend on the rest of the log."""
    for start, values in _slices(text):
        if _iso(values) is None:
            yield from _shapes(values, start, numbers=False)


@dataclasses.dataclass(frozen=True)
class Shape:
    """Values that have their fields in the same places."""

    rows: Ints
    characters: NDArray[np.uint8]  # a row for each value
    places: list[int]  # the columns that hold digits
    fields: re.Match[str]
    readings: dict[str, re.Match[str]]  # the fields, by each language that has the words

    def read_in(self, languages: Collection[str]) -> Self | None:
        """None if they disagree: "listopad" is October in Croatian, and November in Polish."""
        if "" in self.readings:
            return self
        found = [self.readings[one] for one in languages if one in self.readings] or [*self.readings.values()]
        meanings = {(fields.groupdict().get("name", "")[:3], fields["half"]) for fields in found}
        return dataclasses.replace(self, fields=found[0]) if len(meanings) == 1 else None

    def has(self, field: str) -> bool:
        return bool(self._word(field))

    def spelling(self) -> set[str]:
        """The habits that tell one program's dates from another's, where the order is open."""
        habits = {self.fields.string[self.fields.end("first") :][:1], f"year {self._word('last')}"}
        if self.has("hour"):
            habits.add("12 hours" if self.has("half") else "24 hours")
        for field in ("first", "middle"):
            if (self.number(field) < 10).any():
                habits.add(UNPADDED if len(self._word(field)) == 1 else "leading zeros")
        return habits

    def number(self, field: str) -> NDArray[np.int64]:
        """0 where the shape lacks the field."""
        value = np.zeros(len(self.rows), np.int64)
        before = self.fields.string.count("0", 0, self.fields.start(field)) if self.has(field) else 0
        for place in self.places[before : before + len(self._word(field))]:
            value *= 10
            value += self.characters[:, place] - ord("0")
        return value

    def days(self, order: DateOrder | None) -> tuple[NDArray[np.int64], Mask]:
        """The days since 1970, and which are real dates."""
        names = {"d": "day", "m": "month", "y": "year"}
        if self.has("first"):
            names = dict(zip(order or "dmy", ("first", "middle", "last"), strict=True))
        year, month, day = (self.number(names[part]) for part in "ymd")
        if self.has("name"):
            month += time_forms.MONTH_NUMBERS[self._word("name")]
        if len(self._word(names["y"])) == 2:
            year += np.where(year < 69, 2000, 1900)  # as POSIX has it
        starts = _month_starts()
        at = np.clip(12 * year + month - 1, 0, len(starts) - 2)
        days = starts[at] + day - 1
        readable = len(self._word(names["y"])) > 1 and (order is not None or not self.has("first"))
        return days, (year > 0) & (month > 0) & (month <= 12) & (day > 0) & (days < starts[at + 1]) & readable

    @functools.cached_property
    def utc_offset(self) -> NDArray[np.int64]:
        """In minutes."""
        minutes = 60 * self.number("zone_hour") + self.number("zone_minute")
        if not self.has("sign"):
            return minutes + 60 * time_forms.ZONES.get(self._word("zone"), 0)
        return -minutes if self._word("sign") == "-" else minutes

    def moment(self, order: DateOrder | None) -> tuple[Ints, Ints, Mask, bool]:
        days, valid = self.days(order)
        hour, minute, second = map(self.number, ("hour", "minute", "second"))
        if self.has("half"):
            valid &= hour <= 12
            hour = hour % 12 + 12 * (self._word("half") == "p")
        clock = 3600 * hour + 60 * minute + second
        valid &= (minute < 60) & (second <= 60) & (clock <= DAY)  # 23:59:60 and 24:00 exist
        seconds = DAY * days + clock - 60 * self.utc_offset
        valid &= (np.abs(self.utc_offset) < 24 * 60) & (seconds >= _YEARS[0]) & (seconds < _YEARS[1])
        return seconds, self._nanoseconds(), valid, self.has("sign") or self.has("zone")

    def count(self, unit: TimeUnit | None) -> tuple[Ints, Ints, Mask, bool]:
        """Numbers as times. Their unit is plain from their size if they lie between 1973 and 2032."""
        count, fraction = self.number("count"), self._nanoseconds()
        if unit == "excel":
            seconds, milliseconds = np.divmod((fraction * DAY + 500_000) // 1_000_000, 1000)
            plausible = (count >= 0) & (count < 10**6)
            return _EXCEL_EPOCH + DAY * count + seconds, milliseconds * 1_000_000, plausible, False
        known = unit or _UNITS_BY_DIGITS.get(len(self._word("count")))
        per_second = _PER_SECOND[known or "s"]
        seconds, rest = np.divmod(count, per_second)
        valid = (count >= 0) & (known is not None)  # nineteen digits can overflow
        if unit is None and known == "s":
            valid &= count < _LIKE_A_DATE
        return seconds, (rest * SECOND + fraction) // per_second, valid, True

    def _nanoseconds(self) -> NDArray[np.int64]:
        return self.number("fraction") * int(10 ** (9 - len(self._word("fraction"))))

    def _word(self, field: str) -> str:
        return self.fields.groupdict().get(field) or ""


def _slices(text: Column) -> Iterator[tuple[int, pa.StringArray]]:
    for start in range(0, len(text), _SLICE):
        yield start, arrays.whole(text.slice(start, _SLICE).cast(pa.string()))


def _iso(values: pa.StringArray) -> pa.TimestampArray | None:
    """Arrow's own reading, where every value is in ISO 8601 and all or none have a zone."""
    for kind in (pa.timestamp("ns"), pa.timestamp("ns", "UTC")):
        try:
            values[:16].cast(kind)  # a cast that fails on every value is slow
            times = values.cast(kind)
        except pa.ArrowInvalid:
            continue
        # Older versions of Arrow let the years that nanoseconds cannot hold wrap round, 9999 to 1816.
        first, last = (bound or "1970" for bound in pc.min_max(values).as_py().values())
        return times if first >= "1678" and last < "2262" else None
    return None


def _iso_offsets(values: pa.StringArray) -> Ints | int:
    """The minutes east of UTC that ISO times end with, which Arrow's reading leaves out."""
    if pc.all(pc.ends_with(values, "Z")).as_py():
        return 0
    tails = pc.binary_slice(values.view(pa.binary()), -6).view(pa.string()).dictionary_encode()
    midnights = pc.replace_substring_regex(tails.dictionary, "^[^Z+-]*", "1970-01-01T00", max_replacements=1)
    seconds = midnights.cast(pa.timestamp("s", "UTC")).view(pa.int64())
    return arrays.numpy(pc.divide(seconds, -60).take(tails.indices))


def _shapes(values: pa.StringArray, start: int, *, numbers: bool) -> Iterator[Shape]:
    """With `numbers`, 20240305 is a count and not a date."""
    values = pc.utf8_trim_whitespace(values.fill_null(""))
    _, offsets, data = values.buffers()
    masked = pa.py_buffer(data.to_pybytes().translate(_SHAPE))
    shapes = pa.Array.from_buffers(pa.binary(), len(values), [None, offsets, masked]).dictionary_encode()
    members = arrays.groups(arrays.numpy(shapes.indices), len(shapes.dictionary))
    for shape, rows in zip(shapes.dictionary.to_pylist(), members, strict=True):
        if (
            len(shape) < _LONGEST
            and b"0" in shape
            and (readings := _readings(shape.decode(), numbers=numbers))
        ):
            characters = np.frombuffer(arrays.content(values.take(rows)), np.uint8).reshape(len(rows), -1)
            places = [place for place, byte in enumerate(shape) if byte == ord("0")]
            yield Shape(start + rows, characters, places, next(iter(readings.values())), readings)


def _readings(shape: str, *, numbers: bool) -> dict[str, re.Match[str]]:
    """By language; under "" where there are no words, or English ones."""
    number, shape = time_forms.NUMBER.fullmatch(shape), time_forms.plain(shape)
    found = number if number and numbers else time_forms.fields(shape) or number
    return {"": found} if found else date_words.fields(shape)


@functools.cache
def _month_starts() -> NDArray[np.int64]:
    """The day since 1970 on which each month begins, from January of the year 0."""
    return np.arange("0000-01", "10000-02", dtype="datetime64[M]").astype("datetime64[D]").astype(np.int64)
