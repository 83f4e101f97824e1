"""Text for pictures. Widths are estimated, never measured, so that no installed font can change a layout."""

import functools
import re
import unicodedata

from kg.text import printable

_EMS = {
    **dict.fromkeys("ijl'|", 0.23),
    **dict.fromkeys(" ftI.,:;!/\\[]", 0.28),
    **dict.fromkeys('r()-{}"·', 0.34),
    **dict.fromkeys("cksvxyzJ", 0.5),
    **dict.fromkeys("mM%", 0.86),
    **dict.fromkeys("W@…—→", 1.0),
}
# What XML cannot hold, and what would turn the text around a label back to front.
_UNSHOWABLE = re.compile("[\ufffe\uffff\u2028-\u202e\u2066-\u2069]")
_BREAK = re.compile(r"(?<=[ _/-])|(?<=[a-z])(?=[A-Z])")
_UNITS = ((31_557_600, "y"), (86_400, "d"), (3_600, "h"), (60, "min"), (1, "s"))


def shown(text: str, most: int = 200) -> str:
    r"""One line of bounded length, with control characters spelt out.

    >>> shown("Open\x0bdesk"), shown("abcdef", 4)
    ('Open\\x0bdesk', 'abc…')
    """
    text = text if len(text) <= most else text[: most - 1] + "…"
    if text.isprintable():
        return text
    return _UNSHOWABLE.sub(lambda match: ascii(match[0])[1:-1], printable(text))


@functools.cache
def _ems(character: str) -> float:
    if character in _EMS:
        return _EMS[character]
    if unicodedata.combining(character):
        return 0
    if unicodedata.east_asian_width(character) in "WF":
        return 1.02
    return 0.72 if character.isupper() else 0.57 if character.isascii() else 0.62


@functools.lru_cache(maxsize=4096)
def width(text: str, size: float) -> float:
    return sum(map(_ems, text)) * size


def wrap(text: str, room: float, size: float, *, lines: int = 3) -> list[str]:
    """Lines that fit the room, broken between words where that is possible.

    >>> wrap("RegisterAccountAssignment", 110, 13), wrap("x" * 99, 30, 10, lines=2)
    (['RegisterAccount', 'Assignment'], ['xxxxxx', 'xxxx…'])
    """
    filled, used = [""], 0.0
    for word in _BREAK.split(" ".join(shown(text, 160 * lines).split())):
        for piece in [word] if width(word.rstrip(), size) <= room else word:
            if filled[-1] and used + width(piece.rstrip(), size) > room:
                filled.append("")
                used = 0
            filled[-1] += piece
            used += width(piece, size)
    if len(filled) > lines:
        last = "".join(filled[lines - 1 : lines + 1])
        while last and width(last + "…", size) > room:
            last = last[:-1]
        filled[lines - 1 :] = [last + "…"]
    return [line.strip() for line in filled]


def fit(text: str, room: float, size: float) -> str:
    return wrap(text, room, size, lines=1)[0]


def duration(seconds: float | None) -> str:
    """
    >>> [duration(seconds) for seconds in (None, 0, 0.25, 90, -7200, 4e6)]
    ['', '0 s', '250 ms', '1.5 min', '-2 h', '46 d']
    """
    if seconds is None:
        return ""
    length, unit = next((u for u in _UNITS if abs(seconds) >= u[0]), (0.001, "ms") if seconds else (1, "s"))
    amount = seconds / length
    return f"{round(amount, 1 if abs(amount) < 10 else 0):g} {unit}"


def percent(part: float, whole: float = 1) -> str:
    """Never rounded to none or to all.

    >>> percent(1, 3), percent(1, 999), percent(998, 999), percent(0, 0)
    ('33%', '<1%', '>99%', '0%')
    """
    share = part / whole if whole else 0
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"
