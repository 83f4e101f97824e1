"""What each part of a shape is, as far as one message shows: a word, a key, a unit or a value."""

import enum
import re
from collections.abc import Iterator
from typing import NamedTuple

from kg.ingest.messages import wording
from kg.ingest.messages.shapes import SAYS, STEP_KEYS, VALUE

_MOST_TOKENS, _MOST_WORDS = 200, 40  # the rest of a message is one value

PERSON = re.compile(
    r"(?i)by|von|par|por|user(name)?|login|account|customer|client|employee|agent|clerk|patient|member|owner"
    r"|operator|benutzer|utilisateur|usuario|mrs?|ms|dr"
)
PLACE = re.compile("(?i)for|from|to|at|in|on|with|host|name")
STATE = re.compile(f"(?i).*({STEP_KEYS}|state|status|type|result|error|reason)")  # what follows says much

_TOKEN = re.compile(
    rf"""{VALUE}|(?<![\w{SAYS}])(["'])[^\W\d][^"'{VALUE}=]{{0,60}}\1(?!\w)"""
    r"|\w[\w\u0300-\u036f]*(?:[.'’/$-][\w\u0300-\u036f]+)*(?:\(s\))?|[()\[\]{}]"
)
_BRACKET = re.compile(r"[()\[\]{}]")
_KEYED = re.compile(rf"""\{{ ?["']|\{{[\w{VALUE}]+[=:]|(?<=\w)\(\w+=""")
UNIT = re.compile(r"[KMGT]i?B|[kK]?B|bytes?|[mnµ]?s|(?:milli)?sec(?:ond)?s?|min(?:ute)?s?|EUR|USD|GBP|CHF")
_LITERAL = re.compile(
    r"(?i:true|false|null|nil)|None|(?:com|org|net)(?:\.[a-z_]+){2,}"
    r"|[\w.-]+\.(?:com|net|org|edu|gov|local|internal|(?:com?|net|org|edu)\.\w\w|de|fr|uk|nl|cn|jp|ru|br"
    r"|txt|csv|pdf|xml|json|xlsx?|docx?|zip|gz|jar|png|jpe?g|exe|dll)"
)
_CALLED = re.compile(r"(?i).*(?<!event)(?<!step)(?<!activity)(?<!task)name|user|login|customer|owner")


class Part(enum.Enum):
    WORD = enum.auto()
    KEY = enum.auto()  # as in key=value
    ASIDE = enum.auto()  # a unit, or the type of a structure: it belongs to the value beside it
    VALUE = enum.auto()
    NAME = enum.auto()  # a value that looks like a word, and may be any other word in the next message


class Bit(NamedTuple):
    part: Part
    text: str
    start: int
    end: int
    before: str  # what stands between it and the one before

    @property
    def is_value(self) -> bool:
        return self.part is Part.VALUE or self.part is Part.NAME


def bits(shape: str, *, is_english: bool) -> Iterator[Bit]:
    """A *structure*, such as `Seat(row=4, tags=[aisle])` or JSON, has only keys and values.

    A list is one value, and so is whatever is nested in a structure.
    """
    last, is_inside, words, at = Bit(Part.ASIDE, "", 0, 0, ""), False, 0, 0
    for _ in range(_MOST_TOKENS):
        if words > _MOST_WORDS or not (found := _TOKEN.search(shape, at)):
            break
        text, (start, at) = found[0], found.span()
        before = shape[last.end : start]
        if text in ")]}":
            is_inside = False
        elif text not in "([{":
            part = _in_structure(found, last, words) if is_inside else _part(found, last, is_english)
            words += part is Part.WORD
            yield (last := Bit(part, text, start, at, before))
        elif not is_inside and _KEYED.match(shape, start):
            is_inside = True
        elif is_inside or _opens_a_value(text, before, last):
            end = _closing(shape, start)
            is_bare = bool(before) or not last.is_value  # and not the rest of Seat(...)
            if inner := shape[start + is_bare : end + (not is_bare)]:
                yield (last := Bit(Part.VALUE, VALUE, start + is_bare, start + is_bare + len(inner), before))
            at = end + 1
    if found := _TOKEN.search(shape, at):
        yield Bit(Part.VALUE, VALUE, found.start(), len(shape), "\n")


def _opens_a_value(bracket: str, before: str, last: Bit) -> bool:
    if last.is_value:
        return not before and "=" in last.before
    is_listed = bracket == "[" and before in (":", ": ") and not re.fullmatch(STEP_KEYS, last.text.lower())
    return before.strip() == "=" or (is_listed and last.part is Part.WORD)


def _closing(shape: str, start: int) -> int:
    depth = 0
    for found in _BRACKET.finditer(shape, start):
        if not (depth := depth + (1 if found[0] in "([{" else -1)):
            return found.start()
    return len(shape)


def _in_structure(found: re.Match[str], last: Bit, words: int) -> Part:
    """A message that is all JSON may say what happened under a key such as "event"."""
    if found[0] != VALUE and found.string.startswith(("=", SAYS, ":", " :"), found.end()):
        return Part.KEY
    says = not words and last.part is Part.KEY and re.fullmatch(STEP_KEYS, last.text.strip("\"'"))
    return Part.WORD if says and found[0] != VALUE else Part.VALUE


def _part(found: re.Match[str], last: Bit, is_english: bool) -> Part:
    word, shape, end = found[0], found.string, found.end()
    if word == VALUE:
        return Part.VALUE
    before = shape[last.end : found.start()]
    if shape.startswith(("=", SAYS), end) and not shape.startswith(("==", "=>"), end):
        return Part.KEY
    if last.is_value and before in ("", " ") and UNIT.fullmatch(word):
        return Part.ASIDE
    if before in (":", ": ") and _KEYED.match(shape, end):
        return Part.ASIDE
    if _LITERAL.fullmatch(word) or (before.strip() == "=" and before != "= " and last.part is Part.WORD):
        return Part.VALUE
    is_name = _is_a_name(word, before, shape[end : end + 6], last, is_english)
    return Part.NAME if is_name and wording.may_be_a_value(word.title()) else Part.WORD


def _is_a_name(word: str, before: str, after: str, last: Bit, is_english: bool) -> bool:
    """Whether it is one even if no other message has another there, as after "by" or "user"."""
    is_strange = not wording.is_english(word) and (is_english or word.istitle())
    is_alone = not re.match(r" (?!(by|from|on|to|at)\b)\w|[:(]", after)
    if before in (":", ": "):
        is_called = _CALLED.fullmatch(last.text) or (is_strange and last.text.lower().endswith("type"))
        return last.part is Part.WORD and bool(is_called) and (is_alone or word.istitle())
    if before != " " or (re.match(f":? ?#?{VALUE}|:| =", after) and not word.istitle()):
        return False
    if last.part is Part.NAME:
        return word.istitle() and last.text.istitle()
    if last.part is Part.WORD and PERSON.fullmatch(last.text):
        is_login = word.isupper() or (is_alone and last.before == " " and not wording.is_a_command(word))
        is_plain = word.istitle() or (last.text == "user" and is_login)
        return (is_strange and is_english) or (last.text.islower() and (is_strange or is_plain))
    if last.part is Part.WORD and PLACE.fullmatch(last.text):
        return is_english and is_strange and (word.istitle() or last.text in ("for", "from"))
    return is_english and is_strange and word.istitle() and "=" in last.before  # user=Alice Moreau
