"""A JSON document of any size, as batches of the members of its sections: `{"section": [member, ...], ...}`.

Only quotes and brackets are looked at here. The members are left for a real parser.
"""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kg import limits
from kg.arrays import Ints, Mask
from kg.errors import InputError
from kg.files import BLOCK


class Members(NamedTuple):
    """Consecutive lists or objects in one section."""

    section: str
    texts: list[bytes]
    gaps: list[bytes]  # what stands before each: a comma, and its key if the section is an object
    lines: Ints


def members(file: str, blocks: Iterator[bytes]) -> Iterator[Members]:
    """
    >>> [(m.section, m.texts) for m in members("log", iter([b'{"a": [{"b": "]"}, {}]}']))]
    [('a', [b'{"b": "]"}', b'{}'])]
    """
    # `text` begins outside strings and members, at this depth and on this line.
    text, depth, line, section = b"", 0, 1, ""
    # At least doubling what is left over keeps the time linear where one member spans many blocks.
    while more := b"".join(itertools.islice(blocks, 1 + len(text) // BLOCK)):
        text += more
        at, depths, opens = _brackets(text, depth)
        breaks = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))
        for deep in at[depths > limits.NESTING][:1]:
            raise limits.nested_too_deeply(file, line + int(np.searchsorted(breaks, deep)))
        level = depths + ~opens  # 1 for the document's own brackets, 2 for a section's, 3 for a member's
        starts, stops = at[(level == 3) & opens], at[(level == 3) & ~opens] + 1
        done = 0
        for outer in [*np.flatnonzero(level < 3).tolist(), None]:
            end = len(text) if outer is None else int(at[outer])
            own = slice(*np.searchsorted(stops, [done, end], "right"))
            if ends := stops[own].tolist():
                begins = starts[own].tolist()
                texts = list(map(text.__getitem__, map(slice, begins, ends)))
                gaps = list(map(text.__getitem__, map(slice, [done, *ends], begins)))
                yield Members(section, texts, gaps, line + np.searchsorted(breaks, begins))
                done = ends[-1]
            if outer is not None:
                if opens[outer]:
                    section = _key(text[done:end])
                done, depth = end + 1, int(depths[outer])
        text, line = text[done:], line + int(np.searchsorted(breaks, done))
    if depth or text.strip():
        raise InputError(
            f"{file}, line {line}: from here on the JSON is cut short, or lacks a quote or a bracket. "
            "Export or fetch the log again."
        )


def _brackets(text: bytes, depth: int) -> tuple[Ints, Ints, Mask]:
    """Where the brackets outside strings are, the depth behind each, and whether it opens."""
    unescaped = text.replace(b"\\\\", b"__").replace(b'\\"', b"__") if b"\\" in text else text
    codes = np.frombuffer(unescaped, np.uint8)
    curly = codes | 0x20  # "[" and "]" differ from "{" and "}" in this bit only
    marks = np.flatnonzero((codes == ord('"')) | (curly == ord("{")) | (curly == ord("}")))
    brackets = np.flatnonzero(codes[marks] != ord('"'))
    quotes_before = brackets - np.arange(len(brackets))
    at = marks[brackets[quotes_before % 2 == 0]]
    opens = curly[at] == ord("{")
    return at, depth + np.cumsum(np.where(opens, 1, -1)), opens


def _key(before: bytes) -> str:
    """The key with which this text ends. No key that matters here has a quote in it."""
    found = re.fullmatch(rb'([^"]*)"\s*:\s*', b'"'.join(before.rsplit(b'"', 2)[-2:]))
    return found[1].decode("unicode_escape", "replace") if found else ""
