"""Numbers as people and programs write them, with a decimal point or a decimal comma."""

import contextlib
import dataclasses
from collections.abc import Iterator
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays

POINT, COMMA = MARKS = (".", ",")
PERHAPS_COMMA = "?"  # settles nothing, but forbids taking the point for granted

_SPACES = " \xa0\u2009\u202f'\u2019"  # and apostrophes: these only ever set off thousands
_MINUS = "-\u2212"


def _written(mark: str, other: str) -> str:
    whole = rf"\d+|[1-9]\d?\d?(([{other}]\d\d\d)+|([{_SPACES}]\d\d\d)+)"
    if mark == POINT:
        whole += r"|[1-9]\d?(,\d\d)+,\d\d\d"  # as in India
    digits = rf"(({whole})([{mark}]\d*)?|[{mark}]\d+)"
    in_accounts = rf"{digits} ?[{_MINUS}]|\({digits}\)"  # 45,50- and (45.50) are negative
    return rf"[{_MINUS}+]?({digits}([eE][+-]?\d\d?\d?)?|INF|inf|Infinity)|{in_accounts}"


WRITTEN = {POINT: _written(POINT, COMMA), COMMA: _written(COMMA, POINT)}
NUMBER = "|".join(WRITTEN.values())

_SHAPE = bytes.maketrans(b"23456789", b"11111111")
_CANONICAL = r"-?(0|[1-9]\d*)(\.\d+)?"
# Of lexical forms. Oxigraph's integers have 64 bits and its decimals 18 places: beyond that, SUM is empty and
# FILTER drops the row.
_SIZES = {
    "integer": r"-?\d{1,19}",
    "decimal": r"-?\d{1,19}(\.\d{1,18}0*)?",
    "double": ".*",
    "any integer": r"-?\d+(\.0+)?",
    "any decimal": r"[-\d.]+",
}
_SUMS = {"integer": 2.0**63, "decimal": 2.0**127 / 10**18}  # and so it is where a sum gets this far
_GREAT = r"-?\d{10,}(\.\d+)?"  # no log has enough smaller numbers for that
_TRAITS = {
    "point": r".*\..*",
    "comma": ".*,.*",
    "plus": r"\+.*",
    "minus": rf"[{_MINUS}(].*|.*[{_MINUS}]",
    "grouped": rf".*[,{_SPACES}].*",
    "code": rf"[{_MINUS}+(]?(0\d.*|\d+[eE]\d+|,.*|.*[.,])",  # 007, 12E3, "3."
    "open": r"\D?[1-9]\d?\d?[.,]\d\d\d\D*",  # 1.250
    "list": r"\d+|\d(,\d)+|[1-9]\d?(,[1-9]\d*)+|[1-9]\d*(,[1-9]\d\d+)+",  # not 0,75 or 3,05 or 120,5
    "cents": r"\d+(,\d\d)?",
    "triples": r"[1-9]\d\d([, ][1-9]\d\d)*",
    "serial": r"\d\d\d([. ]\d\d\d){2,}",  # an IP address or a telephone number
    "footnote": r"\(\d+\)",
    "long": r"\d{16,}",
}


@dataclasses.dataclass(frozen=True)
class Spelling:
    """How some numbers are written. Spellings add up."""

    every: frozenset[str]  # the traits of all of them
    some: frozenset[str]
    sizes: frozenset[tuple[str, str]]  # each decimal mark and size with which all of them can be read
    greatest: dict[str, float]  # by each of those marks, without its sign; 0 if all are small

    @classmethod
    def of(cls, numbers: pa.StringArray) -> Self:
        _, offsets, data = (numbers := pa.concat_arrays([numbers])).buffers()
        masked = pa.py_buffer(data.to_pybytes().translate(_SHAPE))  # a column has few shapes
        shapes = pa.Array.from_buffers(pa.string(), len(numbers), [None, offsets, masked]).unique()
        found = {name: arrays.matches(shapes, pattern) for name, pattern in _TRAITS.items()}
        sizes = frozenset((mark, size) for mark in MARKS for size in _sizes(numbers, shapes, mark))
        return cls(
            frozenset(name for name in found if found[name].all()),
            frozenset(name for name in found if found[name].any()),
            sizes,
            {mark: _greatest(numbers, shapes, mark) for mark in MARKS if (mark, "double") in sizes},
        )

    @classmethod
    def merged(cls, parts: list[Self]) -> Self:
        every, some, sizes, greatest = zip(*map(dataclasses.astuple, parts), strict=True)
        marks = [mark for mark in MARKS if all(mark in one for one in greatest)]
        return cls(
            frozenset.intersection(*every),
            frozenset().union(*some),
            frozenset.intersection(*sizes),
            {mark: max(one[mark] for one in greatest) for mark in marks},
        )

    @property
    def marks(self) -> set[str]:
        """The decimal marks with which they can be read."""
        return {mark for mark, _ in self.sizes}

    @property
    def are_codes(self) -> bool:
        """Like 007, +4930123 or 192.168.100.200, which would lose something as numbers."""
        only_plus = self.some & {"plus", "minus"} == {"plus"}
        return "code" in self.some or only_plus or not self.every.isdisjoint({"serial", "footnote"})

    def can_be_summed(self, mark: str, datatype: str, count: int) -> bool:
        return datatype not in _SUMS or self.greatest[mark] * count < _SUMS[datatype]

    @property
    def may_be_lists(self) -> bool:
        """Like 101,102 and 103, which have nothing that amounts would have by chance."""
        return "triples" in self.every and "grouped" in self.some

    def shown(self, separators: frozenset[str | None]) -> set[str]:
        """The decimal mark that they prove to be in use, if any.

        1.250.300 may be a version, unless the file's separator leaves the comma free. 3,4 and 10,20 may be
        lists, unless it is a semicolon, or it leaves the comma free and all have two decimals.
        """
        if self.are_codes or len(self.marks) != 1:
            return set()
        is_list, is_free = "list" in self.every, separators.isdisjoint({",", None})
        if self.marks == {POINT}:
            return set() if is_list else {POINT}
        if is_list and separators != {";"}:
            hints = is_free + ("cents" in self.every)
            return [set(), {PERHAPS_COMMA}, {COMMA}][hints]
        return {COMMA} if is_free or "comma" in self.some else set()


def _sizes(numbers: pa.StringArray, shapes: pa.StringArray, mark: str) -> Iterator[str]:
    if not arrays.matches(shapes, WRITTEN[mark]).all():
        return
    forms = lexical(shapes, mark)
    for size in (size for size, pattern in _SIZES.items() if arrays.matches(forms, pattern).all()):
        with contextlib.suppress(pa.ArrowInvalid):
            if size == "integer" and arrays.matches(forms, r"-?\d{19}").any():
                lexical(numbers, mark).cast(pa.int64())
            yield size


def _greatest(numbers: pa.StringArray, shapes: pa.StringArray, mark: str) -> float:
    if not arrays.matches(lexical(shapes, mark), _GREAT).any():
        return 0
    forms = lexical(numbers, mark)
    return float(pc.max(pc.abs(forms.filter(arrays.matches(forms, _GREAT)).cast(pa.float64()))).as_py())


def lexical(numbers: pa.StringArray, mark: str) -> pa.StringArray:
    """As XSD writes them, with every digit.

    >>> lexical(arrays.strings(["1.300,25", "45,50-", "+007", "1,5E-05"]), COMMA).to_pylist()
    ['1300.25', '-45.50', '7', '1.5E-05']
    """
    if (canonical := arrays.matches(numbers, _CANONICAL if mark == POINT else r"-?(0|[1-9]\d*)")).all():
        return numbers
    text = numbers.filter(~canonical)
    for pattern, replacement in (
        (rf"[{COMMA if mark == POINT else POINT}{_SPACES})]|^\+", ""),
        (",", "."),
        (rf"^[(\x{{2212}}](.*)|^(.*)[{_MINUS}]$", r"-\1\2"),
        (r"^(-?)0*(\d)", r"\1\2"),
        (r"^(-?)\.", r"\10."),
        (r"\.($|[eE])", r"\1"),
        ("inf|Infinity", "INF"),
    ):
        text = pc.replace_substring_regex(text, pattern, replacement)
    return pc.replace_with_mask(numbers, pa.array(~canonical), text)
