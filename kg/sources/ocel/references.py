"""The cells in which a table names an event's objects. RE2 takes them apart."""

import json
import re
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.arrays import Column, Ints, Mask
from kg.sources.ocel.json_values import decode
from kg.sources.ocel.parts import without_zero_fraction

_IN_QUOTES = r'''"(?:[^"\\\x00]|\\[^\x00])*"'''
_QUOTED = rf"""{_IN_QUOTES}|'(?:[^'\\\x00]|\\[^\x00])*'"""
# NumPy writes `np.str_('o1')` for an item, and no commas between those of an array.
_ITEM = rf"""[\s,]*(?:np\.\w+\(({_QUOTED}|[^)\x00]*)\)|({_QUOTED}|[^\s,'"\x00][^,\x00]*))[\s,]*"""
_LIST = r"(?s)\[(.*)\]|\{(.*)\}|\((.*)\)|set\(\)"
_ESCAPE = re.compile(
    r"""\\(?:([\\/'"nrt])|((?:x|u[0-9a-fA-F]{2}|U000[0-9a-fA-F]{3})[0-9a-fA-F]{2}))""", re.ASCII
)
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}

_NAME = r"(?:[^/#{\\\x00]|\\[^\x00])"
_REFERENCE = (
    rf"(?P<object>\s*{_NAME}+)(?:#(?P<qualifier>(?:{_NAME}|#)*))?"
    rf'(?P<values>\{{(?:[^"{{}}\x00]|{_IN_QUOTES})*\}})?\s*'
)


class References(NamedTuple):
    table: pa.Table  # `row`, `object`, and what else the form has
    is_sound: Mask  # of each cell


def listed(column: Column) -> References:
    r"""Version 1.0: a list, or the text that Python or JSON has for one. Other text is one id.

    >>> listed(arrays.strings(["['a, b', \"it's\", 7]", " ", "c", "[]"])).table.to_pydict()
    {'row': [0, 0, 0, 2], 'object': ['a, b', "it's", '7', 'c']}
    """
    if pa.types.is_list(column.type):
        rows, ids, is_sound = arrays.owners(column), arrays.leaves(column), np.ones(len(column), np.bool_)
    else:
        cells = arrays.trimmed(arrays.whole(column).cast(pa.string()))
        is_list = arrays.matches(cells, _LIST)
        inner = pc.replace_substring_regex(arrays.only(cells, is_list), f"^(?:{_LIST})$", r"\1\2\3")
        is_sound = np.where(
            is_list, arrays.matches(inner, rf"(?:{_ITEM})*\s*"), ~arrays.matches(cells, r"(?s)\[\s*['\"].*")
        )
        rows, items = _split(arrays.only(inner, is_sound), _ITEM, r"\1\2")
        items = arrays.recoded(items, _unquoted).dictionary_decode()
        single = np.flatnonzero(~is_list & is_sound)
        rows, ids = np.append(rows, single), pa.concat_arrays([items, cells.take(single)])
    ids = arrays.trimmed(arrays.whole(ids).cast(pa.string()))
    return References(pa.table({"row": rows.astype(np.int64), "object": ids}).drop_null(), is_sound)


def qualified(column: Column) -> References:
    r"""Version 2.0: `id#qualifier{"attribute": "value"}`, with `/` between several and `\` as the escape.

    >>> qualified(arrays.strings([r'a\/1#paid/b{"x": "/"}'])).table.to_pydict()
    {'row': [0, 0], 'object': ['a/1', 'b'], 'qualifier': ['paid', None], 'values': [None, '{"x": "/"}']}
    """
    cells = arrays.trimmed(arrays.whole(column).cast(pa.string()))
    one = re.sub(r"\?P<\w+>", "?:", _REFERENCE)
    is_sound = arrays.matches(cells, f"{one}(?:/{one})*") | ~arrays.present(cells)
    rows, items = _split(arrays.only(cells, is_sound), f"({one})/?", r"\1")
    ids, qualifiers, values = map(arrays.trimmed, pc.extract_regex(items, f"^{_REFERENCE}$").flatten())
    ids, qualifiers = (pc.replace_substring_regex(text, r"\\([/#{\\])", r"\1") for text in (ids, qualifiers))
    broken = [text for text in arrays.distinct(values).to_pylist() if not _is_json(text)]
    is_sound[rows[arrays.numpy(pc.is_in(values, arrays.strings(broken))) | ~arrays.present(ids)]] = False
    return References(
        pa.table({"row": rows, "object": ids, "qualifier": qualifiers, "values": values}), is_sound
    )


def maps(values: Column) -> list[Any]:
    found: list[Any] = decode(f"[{','.join(values.to_pylist())}]")
    return found


def _is_json(text: str) -> bool:
    try:
        json.dumps(decode(text), ensure_ascii=False, default=bytes.decode).encode()
    except (ValueError, RecursionError):
        return False
    return True


def _split(cells: pa.StringArray, item: str, kept: str) -> tuple[Ints, pa.StringArray]:
    """The row of each match of `item`, and what is `kept` of it. The cells hold nothing but matches."""
    lists = pc.split_pattern(pc.replace_substring_regex(cells, item, kept + "\0"), "\0")
    items = arrays.trimmed(lists.flatten())
    return arrays.owners(lists)[arrays.present(items)].astype(np.int64), items.drop_null()


def _unquoted(items: pa.StringArray) -> pa.StringArray:
    """Python's `nan` and `None` are gaps, and the number 11.0 is the id 11."""
    items = without_zero_fraction(arrays.only(items, ~arrays.matches(items, "nan|None|null")))
    plain = pc.replace_substring_regex(items, r"""(?s)^['"](.*)['"]$""", r"\1")
    escaped = pa.array(arrays.matches(items, r"""(?s)['"].*\\.*"""))
    return pc.replace_with_mask(
        plain, escaped, arrays.strings(list(map(_unescaped, plain.filter(escaped).to_pylist())))
    )


def _unescaped(text: str) -> str:
    r"""
    >>> _unescaped(r"it\'s \xe9 \ud83d\ude00 C:\\dir\d")
    "it's é 😀 C:\\dir\\d"
    """
    text = _ESCAPE.sub(
        lambda found: chr(int(found[2][1:], 16)) if found[2] else _CONTROLS.get(found[1], found[1]), text
    )
    return text.encode("utf-16", "surrogatepass").decode(
        "utf-16", "replace"
    )  # JSON spells some characters as two
