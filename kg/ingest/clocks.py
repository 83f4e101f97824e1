"""Times that are spread over two columns: one of days, and one of times of day."""

import re
from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.arrays import Column
from kg.sources.raw import plain

CLOCK = r"\d\d?(:| ?h ?)\d\d"
DIGITS = r"([01]?\d|2[0-3])[0-5]\d[0-5]\d$"  # SAP's 090500, from which a spreadsheet drops the zero
DOTTED = r"([01]?\d|2[0-3])\.[0-5]\d(\.[0-5]\d)?"
LOOSE = r"\d{1,6}([.,]\d+)?(\.\d\d)? ?(?i:[ap]m|uhr|h)?$"  # 9, 905, 9.05, 9 AM, or a day's fraction
# The day that Access, Excel, SQL Server and others put before a time of day, and what parts it from that.
NO_DAY = (
    r"(1899[-/]12[-/]3[01]|(12/3[01]/|3[01][-/.]12[-/.])1899|(0001|1900|1904|1970)[-/]01[-/]0[01]"
    r"|0?[01][-/.]0?[01][-/.](0001|1900|1904|1970))(,? |T|$)"
)

# How the name of a column of days becomes that of its clock. The short ones are SAP's: ERDAT, CPUDT, AEDAT.
_RENAMINGS = {
    "date": "time hour heure",
    "day": "time",
    "datum": "zeit uhrzeit tijd",
    "fecha": "hora",
    "data": "hora ora",
    "dat": "zet tim uhr",
    "dt": "tm",
}
NAMES = " ".join(_RENAMINGS.values())


def namesakes(day: str, columns: Iterable[str]) -> list[str]:
    """The columns that are called as this day's clock would be.

    >>> namesakes("UDATE", ["ERZET", "UTIME"]), namesakes("ERDAT", ["ERZET", "UTIME"])
    (['UTIME'], ['ERZET'])
    """
    names = {plain(day).replace(old, new) for old, news in _RENAMINGS.items() for new in news.split()}
    return [column for column in columns if plain(column) in names - {plain(day)}]


def is_clock(column: str) -> bool:
    """Whether a name is one for times of day, whatever day they belong to."""
    return plain(column).endswith(tuple(NAMES.split())) and not is_duration(column)


def is_duration(column: str) -> bool:
    return bool(re.search("duration|elapsed|spent|wait|dauer|duur|durée|duraci", plain(column)))


def most_digits(clock: Column) -> int:
    """The length of the longest clock that is written as digits alone."""
    values = arrays.trimmed(arrays.distinct(clock))
    return int(pc.max(pc.binary_length(values.filter(arrays.matches(values, r"\d{1,6}")))).as_py() or 0)


def joined(day: Column, clock: Column, digits: int) -> pa.StringArray:
    """The two as one time. A clock of digits has lost its leading zeros if it has fewer than the longest.

    >>> joined(arrays.strings(["2024-03-04 00:00:00"] * 2), arrays.strings(["70500", "500"]), 5).to_pylist()
    ['2024-03-04 07:05:00', '2024-03-04 00:05:00']
    """

    def without_midnight(days: pa.StringArray) -> pa.StringArray:
        """A bar stands before the zone, if there is one."""
        midnight = r"[ T](?:00?:00(?::00(?:\.0+)?)?|12:00(?::00)? ?AM)"
        days = pc.replace_substring_regex(days, rf"{midnight} ?(Z|UTC|[+-][\d:]+)$", r"|\1")
        return pc.replace_substring_regex(days, f"{midnight}$", "")

    def with_colons(clocks: pa.StringArray) -> pa.StringArray:
        clocks = pc.replace_substring_regex(clocks, f"^{NO_DAY}", "")
        padded = pc.utf8_rpad(pc.utf8_lpad(clocks, digits + digits % 2, "0"), 4, "0")
        spelt = pc.utf8_rtrim(pc.replace_substring_regex(padded, r"(\d\d)", r"\1:"), ":")
        return pc.if_else(arrays.matches(clocks, r"\d{1,6}"), spelt, clocks)

    parts = arrays.recoded(day, without_midnight), arrays.recoded(clock, with_colons)
    both = pc.binary_join_element_wise(*(part.dictionary_decode() for part in parts), " ")
    has_zones = arrays.matches(parts[0].dictionary, r".*\|.*").any()
    return pc.replace_substring_regex(both, r"\|(\S+)( .*)", r"\2\1") if has_zones else both
