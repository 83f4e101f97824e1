"""Ids that have been through a spreadsheet or a float, which drops digits and so makes several into one."""

import dataclasses
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays

_KEPT = 15  # the digits that a spreadsheet keeps
_SCIENTIFIC = r"\d([.,]\d+)?[eE]\+\d\d"
_SHORTENED = r"\d(\.\d\d?)?e\+(0\d|1[0-4])"  # R writes 100000 as 1e+05, and loses nothing
_LONG = rf"[1-9]\d{{{_KEPT},}}"
_ZEROS = 3  # fewer may be chance


@dataclasses.dataclass(frozen=True)
class Rounding:
    """The signs that some ids were rounded. They add up."""

    scientific: pa.StringArray  # the least id such as 4.71002E+11
    padded: pa.StringArray  # the least few that have only zeros after the digits that are kept
    unpadded: int  # how many have other digits there
    longest: pa.StringArray

    @classmethod
    def of(cls, ids: pa.StringArray) -> Self:
        ids = ids.filter(arrays.matches(ids, f"{_SCIENTIFIC}|{_LONG}"))
        is_long = arrays.matches(ids, _LONG)
        long, scientific = ids.filter(is_long), ids.filter(~is_long & ~arrays.matches(ids, _SHORTENED))
        decimals = pc.utf8_length(pc.replace_substring_regex(scientific, r"^\d[.,]?|[eE].*", ""))
        exponent = pc.utf8_slice_codeunits(scientific, -2).cast(pa.int32())
        lacks_digits = pc.or_(pc.less(decimals, exponent), pc.greater(exponent, _KEPT))
        return cls(
            scientific.filter(lacks_digits).sort()[:1],
            long.filter(arrays.matches(long, rf"\d{{{_KEPT - 1}}}[1-9]0+")).sort()[:_ZEROS],
            int((~arrays.matches(long, rf"\d{{{_KEPT}}}0+")).sum()),
            long.sort()[-1:],
        )

    def example(self, *, is_declared: bool) -> str | None:
        """An id that was rounded, if any was. `is_declared` if their file holds them as too narrow floats."""
        zeros = sum(len(padded) - _KEPT for padded in self.padded.to_pylist())
        signs = [self.scientific, *[self.padded] * (zeros >= _ZEROS and not self.unpadded)]
        if example := min((found for sign in signs for found in sign.to_pylist()), default=None):
            return str(example)
        return max(self.longest.to_pylist(), default=None) if is_declared else None
