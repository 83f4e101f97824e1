"""The ids in a column's cells, each of which may list several."""

import contextlib
import dataclasses
import json
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.arrays import Column, Ints, Mask
from kg.ingest.event_times import NO_VALUE

_BRACKETED = r"(?s)\[.*\]|\{.*\}"
_NO_ID = rf"{NO_VALUE}|unknown|missing|undefined|empty|nil|<na>|#n/a|n\.a\.|\?+|-+"
_SEPARATORS = (";", "|", "\n", ",", ", ", " ")
_PLAIN = (";", "|", "\n", ",")  # these are seldom within an id
_CUT = "\x1f"
_KEPT = "\x1e"  # stands for a comma that separates nothing
_OF_A_NAME = r"(?i),( (?:inc|ltd|llc|llp|plc|corp|co|gmbh|jr|sr|s\.a|n\.a)\b)"
_THOUSANDS = r"\d\d?\d?(,\d\d\d)*"
_WEIGHED = 2000  # cells


@dataclasses.dataclass(frozen=True)
class Ids:
    """An entry for each id in each cell, in the order of the rows.

    >>> ids = Ids.of(pa.array(["11;12", "NA", "['12']", "11.0"]))
    >>> ids.rows.tolist(), ids.names.take(ids.codes).to_pylist()
    ([0, 0, 2, 3], ['11', '12', '12', '11'])
    """

    rows: Ints
    codes: Ints
    names: pa.StringArray
    separator: str | None = None  # at which text was cut

    @classmethod
    def of(cls, column: Column, separator: str | None = None) -> Self:
        """The cells show their separator, unless it is given."""
        leaves = arrays.compacted(arrays.encoded(arrays.leaves(column)))
        cells = pc.utf8_trim_whitespace(leaves.dictionary)
        if not pa.types.is_list(column.type):
            separator = separator or _separator(cells.filter(~arrays.matches(cells, _BRACKETED)))
            cells = _listed(cells, separator)
        parts = arrays.recoded(arrays.leaves(cells), _cleaned)
        owners, codes = arrays.owners(cells), arrays.numpy(parts.indices, -1)
        kept = np.sort(np.unique(owners.astype(np.int64) << 32 | codes + 1, return_index=True)[1])
        kept = kept[codes[kept] >= 0]
        sizes = np.bincount(owners[kept], minlength=len(cells) + 1)  # the last is that of an empty cell
        cell = arrays.numpy(leaves.indices, -1)
        places = arrays.ranges((np.cumsum(sizes) - sizes)[cell], sizes[cell])
        rows = np.repeat(arrays.owners(column).astype(np.int32), sizes[cell])
        return cls(rows, codes[kept][places], parts.dictionary, separator)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, entries: Ints | Mask | slice) -> Self:
        return dataclasses.replace(self, rows=self.rows[entries], codes=self.codes[entries])

    def by_row(self, length: int) -> Ints:
        """For ids that are alone in their cells: the code in each row, or -1."""
        codes = np.full(length, -1, np.int32)
        codes[self.rows] = self.codes
        return codes

    @property
    def are_alone(self) -> Mask:
        """The entries that have their cell to themselves."""
        is_first = arrays.changes(self.rows)
        return is_first & np.roll(is_first, -1)

    @property
    def has_lists(self) -> bool:
        return not self.are_alone.all()


def _listed(cells: pa.StringArray, separator: str | None) -> pa.ListArray:
    if (is_bracketed := arrays.matches(cells, _BRACKETED)).any():
        inner = pc.utf8_trim_whitespace(pc.utf8_slice_codeunits(cells, 1, -1))
        quoted = pc.replace_substring_regex(
            pc.utf8_slice_codeunits(inner, 1, -1), r"""['"][\s,]+['"]""", _CUT
        )
        bare = pc.replace_substring_regex(inner, "[,;]", _CUT)
        inner = pc.if_else(arrays.matches(inner, r"""(?s)['"].*['"]"""), _unescaped(quoted), bare)
        return pc.split_pattern(pc.if_else(is_bracketed, inner, _marked(cells, separator)), _CUT)
    return pc.split_pattern(_marked(cells, separator), _CUT)


def _marked(cells: pa.StringArray, separator: str | None) -> pa.StringArray:
    """With `_CUT` between the ids. "Acme, Inc." stays whole in a list with commas."""
    if not separator:
        return cells
    if "," in separator:
        cells = pc.replace_substring_regex(cells, ",( )" if separator == "," else _OF_A_NAME, rf"{_KEPT}\1")
    return pc.replace_substring(pc.replace_substring(cells, separator.strip(" ") or " ", _CUT), _KEPT, ",")


def _unescaped(cells: pa.StringArray) -> pa.StringArray:
    """JSON may write "é" as an escape."""

    def unescaped(text: str) -> str:
        with contextlib.suppress(ValueError):
            return str(json.loads(f'"{text}"', strict=False)).encode().decode()
        return text

    is_escaped = pc.match_substring(cells, "\\")
    changed = arrays.strings(map(unescaped, cells.filter(is_escaped).to_pylist()))
    return pc.replace_with_mask(cells, is_escaped, changed)


def _cleaned(ids: pa.StringArray) -> pa.StringArray:
    """pandas writes 11.0 for 11 once a column has a gap."""
    ids = pc.replace_substring_regex(pc.utf8_trim_whitespace(ids), r"^(\d+)\.0+$", r"\1")
    return arrays.only(ids, ~arrays.matches(ids, _NO_ID))


def _separator(cells: pa.StringArray) -> str | None:
    found = (one for one in _SEPARATORS if _separates(one, cells))
    first = next(found, None)
    return ", " if first == "," and _separates(", ", cells) else first


def _separates(separator: str, cells: pa.StringArray) -> bool:
    holds = arrays.numpy(pc.match_substring(cells, separator))
    if not holds.any():
        return False
    lists = pc.split_pattern(_marked(cells.filter(holds)[:_WEIGHED], separator), _CUT)
    sizes = arrays.numpy(pc.list_value_length(lists))
    lists, sizes = lists.filter(sizes > 1), sizes[sizes > 1]
    parts = _cleaned(lists.flatten())
    if not len(known := parts.drop_null().unique()):
        return False
    shapes = pc.replace_substring_regex(known, r"\d+", "0").unique()
    are_alike = len(shapes) == 1 and "0" in shapes[0].as_py()
    if separator == " ":
        return are_alike and shapes[0].as_py() != "0"
    if _are_thousands(cells, parts):
        return False
    if are_alike and (shapes[0].as_py() != "0" or len(pc.binary_length(known).unique()) == 1):
        return True
    # Unlike the halves of "Smith, John", the ids of a list also stand alone, or in another place.
    is_first = arrays.changes(arrays.owners(lists))
    firsts, others = (parts.filter(some).drop_null().unique() for some in (is_first, ~is_first))
    if _mostly_in(known, cells) or _mostly_in(firsts, others):
        return True
    is_compound = holds.all() and len(sizes) > 2 and np.ptp(sizes) == 0  # as 4500001|10 is
    return (separator in _PLAIN or are_alike) and not is_compound


def _mostly_in(ids: pa.StringArray, others: pa.StringArray) -> bool:
    return bool(2 * arrays.numpy(pc.is_in(ids, others)).sum() > len(ids))


def _are_thousands(cells: pa.StringArray, parts: pa.StringArray) -> bool:
    """1,001 is one id, and 101,102 two."""
    are_grouped = arrays.matches(cells, f"{_THOUSANDS}|{_NO_ID}").all()
    return bool(are_grouped and not arrays.matches(parts.drop_null(), r"[1-9]\d\d").all())
