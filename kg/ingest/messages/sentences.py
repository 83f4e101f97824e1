"""A shape as words and values. Messages with the same words, whatever lies between them, say the same."""

import collections
import dataclasses
import enum
import functools
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple, Self

from kg.ingest.messages import wording
from kg.ingest.messages.shapes import SAYS, STEP_KEYS, VALUE

VAGUE = "value"  # the name of a value that nothing names
_MOST_TOKENS = 400  # the rest of a message is one value
_MOST_WORDS = 40  # and so is what follows so many words
_NUMBERED = 3  # further values of one name in one message are a list

_TOKEN = re.compile(
    rf"""{VALUE}|(?<![\w{SAYS}])(["'])[^\W\d][^"'{VALUE}=]{{0,60}}\1(?!\w)|\w+(?:[.'’/$-]\w+)*|[()\[\]{{}}]"""
)
_UNIT = re.compile(r"[KMGT]i?B|[kK]?B|bytes?|[mnµ]?s|(?:milli)?sec(?:ond)?s?|min(?:ute)?s?|EUR|USD|GBP|CHF")
_LITERAL = re.compile(
    r"(?i:true|false|null|nil)|None|[\w.-]+\.(?:com|net|org|edu|gov|local|internal|(?:com?|net|org|edu)\.\w\w"
    r"|de|fr|uk|nl|cn|jp|ru|br|txt|csv|pdf|xml|json|xlsx?|docx?|zip|gz|jar|png|jpe?g|exe|dll)"
)
_PERSON = re.compile(
    r"(?i)by|von|par|por|user(name)?|login|account|customer|client|employee|agent|clerk|patient|member|owner"
    r"|operator|benutzer|utilisateur|usuario|mrs?|ms|dr"
)
_PLACE = re.compile("(?i)for|from|to|at|in|on|with|host|name")
_STATE = re.compile(f"(?i).*({STEP_KEYS}|state|status|type|result|error|reason)")
_SERIAL = re.compile("(?i)id|no|nr|number|name")


class Kind(enum.Enum):
    WORD = enum.auto()
    KEY = enum.auto()  # as in key=value
    UNIT = enum.auto()
    VALUE = enum.auto()
    NAME = enum.auto()  # a value that looks like a word, and may be any other word in the next message


class _Token(NamedTuple):
    kind: Kind
    text: str
    start: int
    end: int
    before: str  # what stands between it and the token before


class _Slot(NamedTuple):
    name: str
    start: int
    end: int


@dataclasses.dataclass(frozen=True)
class Sentence:
    """
    >>> sentence = Sentence.of("Order • sent to Zoltan in • ms, mode=•".replace("•", VALUE), is_english=True)
    >>> sentence.words, [slot.name for slot in sentence.slots()]
    (('Order', 'sent', 'to', 'in'), ['order', 'to', 'ms', 'mode'])
    >>> sentence.text()
    'Order <*> sent to <*> in <*> ms, mode=<*>'
    """

    shape: str
    tokens: tuple[_Token, ...]

    @classmethod
    def of(cls, shape: str, *, is_english: bool) -> Self:
        tokens = [*_tokens(shape, is_english)]
        if not any(token.kind is Kind.WORD for token in tokens):  # then the keys are all that it says
            tokens = [one._replace(kind=Kind.WORD) if one.kind is Kind.KEY else one for one in tokens]
        return cls(shape, tuple(tokens))

    @functools.cached_property
    def places(self) -> list[int]:
        """Those of its words among its tokens."""
        return [at for at, token in enumerate(self.tokens) if token.kind is Kind.WORD]

    @functools.cached_property
    def words(self) -> tuple[str, ...]:
        return tuple(self.tokens[at].text for at in self.places)

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(token.text for token in self.tokens if token.kind is Kind.KEY)

    @property
    def has_empty_key(self) -> bool:
        return bool(re.search(r"\w= \w+=", self.shape))

    def gaps(self, *kinds: Kind) -> frozenset[int]:
        """Before which words, by number, it has a token of these kinds that no key names."""
        found, words = set(), 0
        for token in self.tokens:
            words += token.kind is Kind.WORD
            if token.kind in kinds and "=" not in token.before:
                found.add(words)
        return frozenset(found)

    def without(self, numbers: Collection[int]) -> Self:
        """With these of its words taken for values."""
        gone = {self.places[number] for number in numbers}
        tokens = (one._replace(kind=Kind.NAME) if at in gone else one for at, one in enumerate(self.tokens))
        return dataclasses.replace(self, tokens=tuple(tokens)) if gone else self

    def is_label(self, number: int) -> bool:
        """Whether a word only says what the value after it is, as "order" and "by" do."""
        at = self.places[number]
        word, after = self.tokens[at].text, self.tokens[at + 1 : at + 2]
        if not (after and _is_value(after[0]) and re.fullmatch(r"""[ :=#(\['"$]*""", after[0].before)):
            return False
        return wording.is_preposition(word) or wording.is_noun(word)

    def is_cued(self, number: int) -> bool:
        """Whether a word stands where values do: in quotes, after "name:", "to" or "for product"."""
        at = self.places[number]
        token, before = self.tokens[at], [one.text for one in self.tokens[max(at - 2, 0) : at]]
        if token.text[0] in "\"'":
            return not (before and _STATE.fullmatch(before[-1]))
        if not at or self.tokens[at - 1].kind is not Kind.WORD or _STATE.fullmatch(before[-1]):
            return False
        if token.before != " ":
            after = self.tokens[at + 1 : at + 2]
            is_alone = not after or after[0].before != " " or after[0].kind is Kind.KEY
            return is_alone and bool(re.fullmatch(r" ?: ?| ?[(\[]", token.before))
        is_labelled = (
            len(before) == 2 and before[0] in ("for", "of", "in", "with") and wording.is_noun(before[1])
        )
        return is_labelled or bool(_PERSON.fullmatch(before[-1]) or _PLACE.fullmatch(before[-1]))

    def slots(self) -> list[_Slot]:
        """Its values, each with a name of its own."""
        slots: list[_Slot] = []
        uses = collections.Counter[str]()
        for at, token in enumerate(self.tokens):
            if not _is_value(token):
                continue
            if at and _is_value(self.tokens[at - 1]) and _goes_on(self.tokens[at - 1], token):
                slots[-1] = slots[-1]._replace(end=token.end)
                continue
            uses[name := self._name(at)] += 1
            name = name if uses[name] == 1 else f"{name} {min(uses[name], _NUMBERED)}"
            slots.append(_Slot(name, token.start, token.end))
        return slots

    def text(self) -> str:
        """As people write a template."""
        text = self.shape
        for slot in reversed(self.slots()):
            text = f"{text[: slot.start]}<*>{text[slot.end :]}"
        return " ".join(text.replace(SAYS, "=").split())

    def _name(self, at: int) -> str:
        token, (first, last) = self.tokens[at], [None, None, *self.tokens[max(at - 2, 0) : at]][-2:]
        after = next(iter(self.tokens[at + 1 : at + 2]), None)
        is_near = re.fullmatch(rf"""[ :={SAYS}#(\[{{'"$]*""", token.before)
        label = last.text.strip("\"'") if last and is_near and last.kind in (Kind.WORD, Kind.KEY) else ""
        if last and label and (last.kind is Kind.KEY or "=" in token.before):
            return label
        if after and after.kind is Kind.UNIT and not wording.is_noun(label):
            return after.text
        if last and first and _SERIAL.fullmatch(label) and last.before == " " and wording.is_noun(first.text):
            label = f"{first.text} {label}"
        if wording.is_noun(label):
            return label.lower() if label.split()[0].istitle() else label
        if label.lower() == "by":
            return "user"
        if after and after.kind is Kind.WORD and after.before == " " and _is_plural(after.text):
            return after.text
        return label.lower() if wording.is_preposition(label) else VAGUE


def _is_value(token: _Token) -> bool:
    return token.kind in (Kind.VALUE, Kind.NAME)


def _is_plural(word: str) -> bool:
    return word.endswith("s") and wording.is_noun(word)


def _goes_on(last: _Token, token: _Token) -> bool:
    """As a surname does, or the next item of a list of words."""
    is_word = token.text != VALUE and bool(re.fullmatch(",? ", token.before))
    return not token.before or (is_word and (last.text != VALUE or "=" in last.before))


def _tokens(shape: str, is_english: bool) -> Iterator[_Token]:
    """A *structure*, such as `Seat(row=4, tags=[aisle])` or JSON, has only keys and values."""
    last, depth, words = _Token(Kind.UNIT, "", 0, 0, ""), 0, 0
    for count, found in enumerate(_TOKEN.finditer(shape)):
        text, (start, end) = found[0], found.span()
        before, after = shape[last.end : start], shape[end : end + 3]
        if count > _MOST_TOKENS or words > _MOST_WORDS:
            yield _Token(Kind.VALUE, VALUE, start, len(shape), "\n")
            return
        if text in "([{":
            depth += bool(depth) or _opens_a_structure(shape, start, last)
            continue
        if text in ")]}":
            depth = max(depth - 1, 0)
            continue
        if text == VALUE:
            kind = Kind.VALUE
        elif re.match(f" ?=(?![=>])|{SAYS}", after) or (depth and after.startswith(":")):
            kind = Kind.KEY
        elif depth:
            says = not words and last.kind is Kind.KEY and re.fullmatch(STEP_KEYS, last.text.strip("\"'"))
            kind = Kind.WORD if says else Kind.VALUE
        else:
            kind = _kind(text, before, after, last, is_english)
        words += kind is Kind.WORD
        yield (last := _Token(kind, text, start, end, before))


def _opens_a_structure(shape: str, at: int, last: _Token) -> bool:
    before = shape[last.end : at]
    if last.kind is Kind.KEY or (last.kind is Kind.VALUE and "=" in last.before and not before):
        return (SAYS not in before and not re.search(r"= ", before)) or before.startswith(" ")
    if shape[at] == "[":
        return last.kind is Kind.WORD and bool(re.fullmatch(": ?", before)) and _is_plural(last.text)
    return bool(re.match(r'\{ ?"|[({]\w+=' if not before else r'\{ ?"|\{[\w\x01]+[=:]', shape[at : at + 60]))


def _kind(word: str, before: str, after: str, last: _Token, is_english: bool) -> Kind:
    if _is_value(last) and before in ("", " ") and _UNIT.fullmatch(word):
        return Kind.UNIT
    if _LITERAL.fullmatch(word) or (last.kind is Kind.KEY and before == " = "):
        return Kind.VALUE
    if before != " " or (re.match(f":? ?#?{VALUE}|:", after) and not word.istitle()):
        return Kind.WORD
    is_strange = not wording.is_english(word) and (is_english or word.istitle())
    is_title = word.istitle() and wording.may_be_a_value(word)
    is_title |= word.isupper() and last.text == "user"
    if last.kind is Kind.WORD and _PERSON.fullmatch(last.text):
        is_name = (is_strange or (is_title and last.text.islower())) and (is_english or last.text.islower())
    elif last.kind is Kind.WORD and _PLACE.fullmatch(last.text):
        is_name = is_english and is_strange and (is_title or last.text in ("for", "from"))
    elif last.kind is Kind.NAME:
        is_name = is_title and last.text.istitle()
    else:
        is_name = is_english and is_strange and is_title and "=" in last.before
    return Kind.NAME if is_name else Kind.WORD
