"""A shape as words and values. Messages with the same words, whatever lies between them, say the same."""

import collections
import dataclasses
import functools
import re
from collections.abc import Collection
from typing import NamedTuple, Self

from kg.ingest.messages import wording
from kg.ingest.messages.shapes import SAYS, VALUE
from kg.ingest.messages.tokens import PERSON, PLACE, STATE, Bit, Part, bits
from kg.sources.raw import plain

VAGUE = "value"  # the name of a value that nothing names
NUMBERED = 3  # from so many on, the values of one name in one message are a list

_NEAR = re.compile(rf"""[ :={SAYS}#(\[{{'"$]*""")  # what may stand between a label and its value
_SERIAL = re.compile("(?i)ids?|no|nr|number|names?")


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
    bits: tuple[Bit, ...]

    @classmethod
    def of(cls, shape: str, *, is_english: bool) -> Self:
        found = [*bits(shape, is_english=is_english)]
        if not any(bit.part is Part.WORD for bit in found):  # then the keys are all that it says
            found = [bit._replace(part=Part.WORD) if bit.part is Part.KEY else bit for bit in found]
        return cls(shape, tuple(found))

    @functools.cached_property
    def places(self) -> list[int]:
        """Those of its words among its bits."""
        return [at for at, bit in enumerate(self.bits) if bit.part is Part.WORD]

    @functools.cached_property
    def words(self) -> tuple[str, ...]:
        return tuple(self.bits[at].text for at in self.places)

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(bit.text for bit in self.bits if bit.part is Part.KEY)

    @property
    def has_empty_key(self) -> bool:
        return bool(re.search(r"\w= \w+=", self.shape))

    def gaps(self, *parts: Part) -> frozenset[int]:
        """Before which words, by number, it has one of these that no key names."""
        found, words = set(), 0
        for bit in self.bits:
            words += bit.part is Part.WORD
            if bit.part in parts and "=" not in bit.before:
                found.add(words)
        return frozenset(found)

    def without(self, numbers: Collection[int]) -> Self:
        """With these of its words taken for values."""
        gone = {self.places[number] for number in numbers}
        changed = (bit._replace(part=Part.NAME) if at in gone else bit for at, bit in enumerate(self.bits))
        return dataclasses.replace(self, bits=tuple(changed)) if gone else self

    def is_label(self, number: int) -> bool:
        """Whether a word only says what the value after it is, as "order" and "by" do."""
        word, after = self.words[number], self._bit(self.places[number] + 1)
        is_near = after.is_value and bool(_NEAR.fullmatch(after.before))
        return is_near and (wording.is_preposition(word) or self._is_noun(self.places[number]))

    def is_cued(self, number: int) -> bool:
        """Whether a word stands where values do: in quotes, after "name:", "to" or "for product"."""
        first, last, bit, after = (self._bit(self.places[number] + step) for step in (-2, -1, 0, 1))
        if STATE.fullmatch(last.text):
            return False
        if bit.text[0] in "\"'" or last.part is not Part.WORD:
            return bit.text[0] in "\"'"
        if bit.before != " ":
            is_alone = after.before != " " or after.part is Part.KEY
            return is_alone and bool(re.fullmatch(r" ?: ?| ?[(\[]", bit.before))
        is_apart = first.text in ("for", "of", "in", "with") or (
            first.is_value and self.says_more(number - 1, number)
        )
        is_labelled = is_apart and wording.is_a_thing(last.text)
        return is_labelled or bool(PERSON.fullmatch(last.text) or PLACE.fullmatch(last.text))

    def says_more(self, *numbers: int) -> bool:
        """Whether it would still say what happened without these words."""
        others = (number for number in range(len(self.words)) if number not in numbers)
        return any(not (wording.is_function(self.words[one]) or self.is_label(one)) for one in others)

    def slots(self) -> list[_Slot]:
        """Its values, each with a name of its own."""
        slots: list[_Slot] = []
        uses = collections.Counter[str]()
        for at, bit in enumerate(self.bits):
            if bit.is_value and _goes_on(self._bit(at - 1), bit):
                slots[-1] = slots[-1]._replace(end=bit.end)
            elif bit.is_value:
                uses[key := plain(name := self._name(at))] += 1
                name = name if uses[key] == 1 else f"{name} {min(uses[key], NUMBERED)}"
                slots.append(_Slot(name, bit.start, bit.end))
        return slots

    def text(self) -> str:
        """As people write a template."""
        text = self.shape
        for slot in reversed(self.slots()):
            text = f"{text[: slot.start]}<*>{text[slot.end :]}"
        return " ".join(text.replace(SAYS, "=").split())

    def _bit(self, at: int) -> Bit:
        return self.bits[at] if 0 <= at < len(self.bits) else Bit(Part.ASIDE, "", 0, 0, "")

    def _is_noun(self, at: int) -> bool:
        """ "SendQuote" ends in one, and is none where it opens a message."""
        first, *others = wording.parts(word := self.bits[at].text) or [""]
        is_step = not at and others and wording.is_verb(first) and not _SERIAL.fullmatch(others[-1])
        return wording.is_noun(word) and not is_step

    def _name(self, at: int) -> str:
        """By its key, else by the noun before it, its unit, the plural after it or its preposition."""
        first, last, bit, after = (self._bit(at + step) for step in (-2, -1, 0, 1))
        is_labelled = last.part in (Part.WORD, Part.KEY) and _NEAR.fullmatch(bit.before)
        label = last.text.strip("\"'") if is_labelled else ""
        if label.lower() == "by":
            return "user"
        if label and (last.part is Part.KEY or "=" in bit.before):
            return label
        if _SERIAL.fullmatch(label) and last.before == " " and wording.is_noun(first.text):
            label = f"{first.text} {label}"
        if label and self._is_noun(at - 1):
            return label.lower() if label.split()[0].istitle() else label
        is_plural = after.part is Part.WORD and after.text.endswith("s") and wording.is_noun(after.text)
        if after.text and after.before in ("", " ") and (is_plural or after.part is Part.ASIDE):
            return after.text
        return label.lower() if wording.is_preposition(label) else VAGUE


def _goes_on(last: Bit, bit: Bit) -> bool:
    """As a surname does, or the next item of a list of words."""
    is_word = bit.text != VALUE and bit.before in (" ", ", ")
    return last.is_value and (not bit.before or (is_word and (last.text != VALUE or "=" in last.before)))
