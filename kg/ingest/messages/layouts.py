"""The header of a log's lines: which fields stand before the message, such as time, level, thread and logger.

A *layout* is a list of patterns, one for each field. It is learned from the left: a field is whatever nearly
all lines have next. A plain word might as well begin the message, so it counts only if something that is
surely a part of a header follows it.
"""

import collections
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.ingest.messages.outlines import outlines
from kg.sources.text.stamps import BEFORE, FIELD, GAP, MOST_FIELDS, STRONG, Stamp, begin_with

Layout = Sequence[str]
TIME, MESSAGE = "timestamp", "message"
_CONTEXT = "context"  # a field that is read as a part of the message, as `[order=17 user=ann]` is

_MOST = 0.9  # of the lines
_DOUBTFUL = 4  # so many plain words may stand in a row
_END = r"(?:[ \t|;,]+|$)"
_LEVELS = (
    "(?i:trace|debug|dbg|verbose|fine|finer|finest|config|info|inf|information|informational|notice|log|warn"
    "|warning|wrn|err|error|severe|failure|crit|critical|alert|emerg|fatal|panic|detail|statement|hint)"
)
_INSIDE = r"(?:[^\[\]]|\[[^\[\]]*\])*"
_WORD = rf"(?P<field>[^\s|;=]+){GAP}"
_TAG = (
    r"(?P<program>[\pL/][^\s:\[=]*?(?: [\pL(][^\s:\[=]*?)*?)"
    r"(?:\[(?P<pid>\d+)\](?: \(\S*\))?|\( *\d+\)):[ \t]*"
)
_PLAIN_TAG = r"(?P<program>[\pL/][^\s:\[=]*)(?:\[(?P<pid>\d+)\](?: \(\S*\))?| *\( *\d+\))? *:(?:[ \t]+|$)"
_ANY_TAG = f"(?:{_PLAIN_TAG}|{_TAG})"


class _Field(NamedTuple):
    patterns: tuple[str, ...]
    is_sure: bool = True  # no message begins so, and neither did the doubtful words before it
    is_last: bool = False  # only punctuation, brackets and the like may follow
    may_be_late: bool = False


_FIELDS = (
    _Field((rf"(?:-+|:|=*>+){_END}",), may_be_late=True),
    _Field((rf"\[?(?:{STRONG})\]?{_END}",)),
    _Field((r"(?P<level>[A-Z]{4,8}):(?P<logger>[\w.]+):",), is_last=True),
    _Field((rf"(?:[\[<(] *(?:\w+:)?(?P<level>{_LEVELS}|[A-Z]) *[\]>)]:?[ \t|]*)",), may_be_late=True),
    _Field((rf"(?P<level>{_LEVELS}|[VDIWEF])(?::?{_END}|/)",), may_be_late=True),
    _Field((r"(?P<host>[\w.@/-]+) ", _ANY_TAG), is_last=True),
    _Field((_ANY_TAG,), is_last=True),
    _Field((rf"(?P<number>-?\d+){_END}",), is_sure=False),
    _Field((rf"\[(?P<pid>\d+)\]:?{_END}",), is_sure=False),
    _Field((rf"\[(?P<number>\d+)\]:?{_END}",), is_sure=False, may_be_late=True),
    _Field(
        (rf"\[(?P<{_CONTEXT}>(?:[\w.-]+(?:=|: )|[a-z]+ \S*\d){_INSIDE})?\]:?[ \t|]*",), False, False, True
    ),
    _Field((rf"\[ *(?P<thread>{_INSIDE})\]:?[ \t|]*",), is_sure=False, may_be_late=True),
    _Field((rf"\((?P<thread>[^()]*)\):?{_END}",), is_sure=False, may_be_late=True),
    _Field((r"(?P<logger>\pL[\w$-]*\.[^\s=|]*[^\s:=|\]])\]?:?(?:[ \t|]+|$)",), is_sure=False, is_last=True),
    _Field((r"(?P<field>[^|\t=]*?) *[|\t][ \t]*",), may_be_late=True),
    _Field((r"(?P<logger>\pL[^\s=]*(?: [^\s=]+)??) +- +",), is_last=True),
    _Field((r"(?P<logger>\pL\w*)  +",), is_last=True),
    _Field((_WORD,), is_sure=False),
)
_AFTER_TIME = r'[\])"]?:?[ \t|;,]*'
_ANY_LAYOUT = (f"(?:{FIELD}{GAP}){{0,{MOST_FIELDS}}}?{BEFORE}(?P<{TIME}>{STRONG}){_AFTER_TIME}",)


def learn(lines: pa.Array) -> Layout:
    """
    >>> lines = pa.array(["09:05:07 WARN [main] a.B - Disk full", "09:05:08 INFO [io 2] c.D - Saved"])
    >>> {name: values[1].as_py() for name, values in cut(lines, learn(lines)).items()}
    {'timestamp': '09:05:08', 'level': 'INFO', 'thread': 'io 2', 'logger': 'c.D', 'message': 'Saved'}
    """
    if not (stamp := Stamp.of(lines)):
        return ["", *_fields(lines)]
    time = f"{BEFORE}(?P<{TIME}>{stamp.form}){_AFTER_TIME}"
    lines = lines.filter(begin_with(lines, first := f"(?:{FIELD}{GAP}){{{stamp.place}}}") & _has(lines, time))
    if _tells_the_step(lines, rest := _after(lines, first + time)):
        return [f"(?P<{_CONTEXT}>{first}){time}", *_fields(rest)]
    before = ""
    for _ in range(stamp.place):
        level = rf"\[?(?P<level>{_LEVELS}) *\]?:?{GAP}"
        is_level = begin_with(lines, _unnamed(before + level)).mean() >= _MOST
        before += level if is_level else f"(?P<field>{FIELD}){GAP}"
    return [before + time, *_fields(rest)]


def fits(lines: pa.Array, layout: Layout) -> bool:
    """A layout without a time would fit any log."""
    is_alike = bool(layout[0]) or not Stamp.of(lines)
    return is_alike and bool(begin_with(lines, _unnamed("".join(layout))).mean() >= 0.75)


def cut(lines: pa.Array, layout: Layout) -> dict[str, pa.Array]:
    """Each field, and lastly the message. A line may lack any field, and have its time in another way."""
    first, *others = layout
    pattern = first + "".join(f"(?:{field})?" for field in others)
    fields, rest = _extract(lines, pattern, _headers(lines, pattern))
    if layout != _ANY_LAYOUT and (odd := ~arrays.present(rest)).any():
        again = cut(lines.filter(odd), _ANY_LAYOUT)
        fields[TIME] = pc.replace_with_mask(fields[TIME], odd, again[TIME])
        rest = pc.replace_with_mask(rest, odd, again[MESSAGE])
    contexts = [fields.pop(name).fill_null("") for name in [*fields] if name.startswith(_CONTEXT)]
    message = pc.coalesce(rest, lines) if rest.null_count else rest
    return fields | {MESSAGE: pc.binary_join_element_wise(*contexts, message, " ") if contexts else message}


def cut_by(lines: pa.Array, pattern: str) -> dict[str, pa.Array]:
    """By a user's pattern. Unless it has a group for the message, that is what follows the match."""
    fields, rest = _extract(lines, pattern, arrays.encoded(lines))  # it may tell one digit from another
    return fields | {MESSAGE: pc.coalesce(fields.pop(MESSAGE, rest).fill_null(""), lines)}


def _fields(lines: pa.Array) -> Iterator[str]:
    """Those that follow the time."""
    doubtful: list[str] = []
    is_late = has_level = False
    while len(doubtful) <= _DOUBTFUL and len(lines):
        fitting = (one for one in _FIELDS if (one.may_be_late or not is_late) and _has_field(lines, one))
        if not (field := next((one for one in fitting if not (has_level and len(one.patterns) > 1)), None)):
            return
        rest = _after(lines, "".join(field.patterns))
        if "<level>" not in field.patterns[0] and _tells_the_step(lines, rest):
            return
        doubtful += field.patterns
        if field.is_sure or (len(doubtful) == 1 and field.patterns != (_WORD,)):
            yield from doubtful
            doubtful, is_late = [], is_late or field.is_last
        lines, has_level = rest, has_level or "<level>" in field.patterns[0]


def _has_field(lines: pa.Array, field: _Field) -> bool:
    pattern = "".join(field.patterns)
    if begin_with(lines, _unnamed(pattern)).mean() < _MOST:
        return False
    if _ANY_TAG not in field.patterns:
        return True
    # "Order A-17: shipped" has no program's name, and neither has "TraceID: 17".
    programs = _extract(lines, pattern, arrays.encoded(lines))[0]["program"].drop_null()
    are_ids = arrays.matches(programs, r".*(ID|Id|_id|\d\d)|(?i:id|case)|\pL+[-_]\d+")
    return bool(are_ids.mean() < 0.5)


def _tells_the_step(lines: pa.Array, rest: pa.Array) -> bool:
    """Whether what was cut off is all that tells one message from another, as in "[Approve] order=17"."""

    def kinds(texts: pa.Array) -> int:
        return len(pc.replace_substring_regex(texts, r"[^\s|]*[\d=][^\s|]*|\PL", "").unique())

    return (left := kinds(rest)) <= 5 and kinds(lines) >= max(3 * left, 4)


def _has(lines: pa.Array, pattern: str) -> arrays.Mask:
    return begin_with(lines, f".*?{_unnamed(pattern)}")


def _after(lines: pa.Array, pattern: str) -> pa.Array:
    """What follows it, in the lines that begin with it."""
    lines = lines.filter(begin_with(lines, _unnamed(pattern)))
    return pc.replace_substring_regex(lines, f"^(?:{_unnamed(pattern)})", "")


def _unnamed(pattern: str) -> str:
    return re.sub(r"\(\?P<\w+>", "(?:", pattern)


def _extract(
    lines: pa.Array, pattern: str, alike: pa.DictionaryArray
) -> tuple[dict[str, pa.Array], pa.Array]:
    """The groups, and what follows the match. Both are null in a line that does not begin with it.

    The pattern is tried on the few texts that are `alike` to the lines, as far as it can tell.
    """
    names: list[str] = re.findall(r"\(\?P<(\w+)>", pattern)
    numbers = itertools.count()
    numbered = re.sub(r"\(\?P<\w+>", lambda _: f"(?P<g{next(numbers)}>", pattern)
    whole, *groups = pc.extract_regex_span(alike.dictionary, f"^(?P<whole>{numbered})").flatten()
    codes, bounds = arrays.numpy(alike.indices), arrays.offsets(lines)

    def span(group: pa.Array) -> tuple[arrays.Ints, arrays.Ints]:
        start, size = (arrays.numpy(pc.list_element(group, at))[codes] for at in (0, 1))
        return bounds[:-1] + start, bounds[:-1] + start + size

    fields: dict[str, pa.Array] = {}
    uses = collections.Counter[str]()
    for name, group in zip(names, groups, strict=True):
        field = arrays.trimmed(arrays.between(lines, *span(group)))
        uses[name] += 1
        if name in fields and name in ("program", "pid"):  # of alternatives
            fields[name] = pc.coalesce(fields[name], field)
        else:
            fields[name if uses[name] == 1 else f"{name} {uses[name]}"] = field
    return fields, arrays.only(
        arrays.between(lines, span(whole)[1], bounds[1:]), arrays.present(whole)[codes]
    )


def _headers(lines: pa.Array, pattern: str) -> pa.DictionaryArray:
    """The outline of what it matches in each line. RE2 finds that much quicker than it does the groups."""
    alike = outlines(lines)
    texts, bounds = alike.dictionary, arrays.offsets(alike.dictionary)
    left = arrays.lengths(pc.replace_substring_regex(texts, f"^(?:{_unnamed(pattern)})", ""))
    # A line break stands for the message, so that a pattern sees the end of a line only where that is.
    headers = pc.binary_join_element_wise(
        arrays.between(texts, bounds[:-1], bounds[1:] - left), pc.if_else(left > 0, "\n", ""), ""
    )
    return headers.dictionary_encode().take(alike.indices)
