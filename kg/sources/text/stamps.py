"""Where and in what form the lines of a text log have their times. A line that has one begins a record."""

import dataclasses
import re
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.arrays import Mask
from kg.errors import InputError

MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_WEEKDAY = "(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? )?"
_NAME = r"\pL{3,4}\.?"  # of a month, in any language
CLOCK = r"\d\d?:\d\d?:\d\d?(?:[.,:]\d+)?"
_ZONE = r"(?: [AP]M\b)?(?:Z\b| ?[+-]\d\d:?\d\d\b|[+-]\d\d\b| (?:UTC|GMT|CES?T|EES?T|[EMP][SD]T|JST)\b)?"

DATED = (
    rf"\d{{4}}[-/.]\d\d?[-/.]\d\d?[T _|\t-]\d\d?[:.]\d\d(?:[:.]\d\d(?:[.,:]\d+)?)?{_ZONE}",
    rf"\d\d?[-/.]\d\d?[-/.]\d\d(?:\d\d)?,? (?:{CLOCK}|\d\d?:\d\d){_ZONE}",
    rf"{_WEEKDAY}\d\d?[-/ ]{_NAME}[-/ ]\d{{4}}[: ]{CLOCK}{_ZONE}",
    rf"{_WEEKDAY}{MONTH} +\d\d?(?:,? \d{{4}},? {CLOCK}{_ZONE}| {CLOCK}(?: [A-Z]{{3,4}})? [12]\d{{3}}\b)",
    rf"(?:[12]\d)?\d\d[01]\d[0-3]\d(?:[T _-] ?{CLOCK}|[T _-][0-2]\d[0-5]\d[0-5]\d\b(?:\.\d+)?){_ZONE}",
)
YEARLESS = (rf"{MONTH} +\d\d? {CLOCK}", rf"[01]\d[-./]?[0-3]\d {CLOCK}")
# Any number may look like seconds since 1970, so these two count only in a log that has nothing better.
_WEAK = (r"1\d{9}(?:\.\d+|\d{3})?\b", CLOCK)
STRONG = "|".join(DATED + YEARLESS)

FIELD, GAP = r"[^\s|;]+", r"[ \t|;]+"
# What may touch a time: syslog's priority, a bracket, logfmt's key, or glog's letter for the level.
BEFORE = r'(?:<\d+>|[\[(]|(?:t|ts|time|timestamp)="?|[IWEF])?'
MOST_FIELDS = 6  # before the time


@dataclasses.dataclass(frozen=True)
class Stamp:
    """
    >>> Stamp.of(pa.array(["web1 INFO Mar  4 09:05:07 started", "  with 2 threads"])).place
    2
    """

    place: int  # so many fields come before it
    form: str

    @classmethod
    def of(cls, lines: pa.Array) -> Self | None:
        """The first place at which lines have times. Further in, most must: a message may quote a time."""
        lines = lines.filter(arrays.matches(lines, r"(?s)\S.*"))
        for place in range(MOST_FIELDS + 1):
            before = f"^(?:{FIELD}{GAP}){{{place}}}{BEFORE}"
            if not begin_with(lines, f"{before}(?:{STRONG}|{'|'.join(_WEAK)})").any():
                continue
            found = {form: begin_with(lines, before + form) for form in DATED + YEARLESS + _WEAK}
            form = max(found, key=lambda form: found[form].sum())
            opens = not place and form not in _WEAK and found[form][:3].any()
            if opens or found[form].mean() >= (0.5 if place or form in _WEAK else 0.1):
                return cls(place, form)
        return None

    @property
    def opening(self) -> str:
        """What the first line of a record begins with. A program may change the form of its times."""
        return f"^(?:{FIELD}{GAP}){{0,{self.place}}}{BEFORE}(?:{self.form}|{STRONG})"


def begin_with(lines: pa.Array, pattern: str) -> Mask:
    return arrays.numpy(pc.match_substring_regex(lines, f"^(?:{pattern})"))


def users_pattern(pattern: str) -> str:
    r"""`--pattern` as Arrow takes it, in which a group has a name or captures nothing.

    >>> print(users_pattern(r"(?<level>(IN|ERR)\w+) [(]\("))
    (?P<level>(?:IN|ERR)\w+) [(]\(
    """
    respelt = {"(": "(?:", "(?<": "(?P<"}
    parts = r"\\.|\[\^?\]?(?:\\.|\[:\w+:\]|[^\]])*\]|\(\?<(?=\w)|\((?!\?)"
    pattern = re.sub(parts, lambda found: respelt.get(found[0], found[0]), pattern)
    try:
        groups = pc.extract_regex(arrays.strings([""]), pattern).type
    except pa.ArrowInvalid as error:
        raise InputError(
            f"--pattern cannot be used: {error}. The syntax is RE2's, which is Python's without "
            "look-around and back-references."
        ) from None
    if not 0 < len(groups) == len(set(groups.names)):
        raise InputError(
            "--pattern needs groups with names, each used once, as in "
            r"'(?P<timestamp>\S+ \S+) (?P<level>\w+) (?P<message>.*)'."
        )
    return pattern
