"""For each shape of a log: its template, and where its values lie."""

import dataclasses
import itertools
import re
import string
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple, Self

from kg import limits
from kg.errors import InputError
from kg.ingest.messages import wording
from kg.ingest.messages.decided import TextMapping
from kg.ingest.messages.names import names
from kg.ingest.messages.sentences import Sentence
from kg.ingest.messages.shapes import place
from kg.ingest.messages.templates import LineTemplate, Matcher, is_in_english, learn
from kg.sources.raw import plain

_ROUND = 5_000  # shapes are learned from so many at a time, the most frequent first
_REMEDY = "If it is a log, pass --pattern with a group (?P<activity>...) for the step."
_LETTERS = re.compile(r"([A-Za-z]+)")
_BLANKS = str.maketrans(string.ascii_letters, "q" * 26 + "Q" * 26)


class Recipe(NamedTuple):
    template: int
    names: tuple[str, ...]  # of its values
    bounds: tuple[int, ...]  # four numbers for each: where it begins and ends, as `place` gives them

    @classmethod
    def of(cls, template: int, sentence: Sentence) -> Self:
        slots = sentence.slots()
        bounds = (number for slot in slots for at in slot[1:] for number in place(sentence.shape, at))
        return cls(template, tuple(slot.name for slot in slots), tuple(bounds))


@dataclasses.dataclass(frozen=True)
class Cookbook:
    templates: list[LineTemplate]  # the earlier ones first
    recipes: dict[str, Recipe]  # by shape
    is_english: bool

    @classmethod
    def of(
        cls,
        counts: Mapping[str, int],
        earlier: TextMapping,
        spell: Callable[[str], str],
        reserved: Collection[str],
    ) -> Self:
        """No value gets a `reserved` name."""
        shapes = sorted(sorted(counts), key=counts.__getitem__, reverse=True)
        is_english = earlier.is_english if earlier.templates else is_in_english(shapes[:_ROUND])
        learner = _Learner(Matcher(earlier.templates, spell), is_english)
        recipes: dict[str, Recipe] = {}
        for start in range(0, len(shapes), _ROUND):
            recipes |= learner.recipes(shapes[start : start + _ROUND])

        known = len(earlier.templates)
        used = {number: sentence for number, sentence in learner.examples.items() if number >= known}
        named = names([*used.values()], taken=[one.activity for one in earlier.templates])
        new = (learner.new.templates[number - known] for number in used)
        templates = [dataclasses.replace(one, activity=name) for one, name in zip(new, named, strict=True)]
        numbers = dict(zip(used, itertools.count(known)))
        distinct = dict.fromkeys(recipes.values())
        before = itertools.chain(earlier.columns, *(one.columns for one in earlier.templates))
        spelt = _spellings([*before, *(name for one in distinct for name in one.names)], reserved)
        final = {
            one: Recipe(
                numbers.get(one.template, one.template), tuple(map(spelt.__getitem__, one.names)), one.bounds
            )
            for one in distinct
        }
        return cls(
            earlier.templates + templates, {shape: final[one] for shape, one in recipes.items()}, is_english
        )


class _Learner:
    """Learns templates from what those so far do not match. They are numbered after the known ones."""

    def __init__(self, known: Matcher, is_english: bool) -> None:
        self._known, self._is_english = known, is_english
        self.new = Matcher(())
        self.examples: dict[int, Sentence] = {}  # the first that each template matched
        self._vocabulary: set[str] = set()
        self._cache: dict[str, Recipe] = {}

    def recipes(self, shapes: Sequence[str]) -> dict[str, Recipe]:
        found = {shape: self._cache.get(self._blanked(shape)) for shape in shapes}
        sentences = [Sentence.of(shape, is_english=self._is_english) for shape in shapes if not found[shape]]
        matches = [*map(self._match, sentences)]
        if unknown := [one for one, match in zip(sentences, matches, strict=True) if not match]:
            self.new = Matcher([*self.new.templates, *learn(unknown, is_english=self._is_english)])
            if len(self.new.templates) > limits.ACTIVITIES:
                raise InputError(
                    f"The messages have no repeating pattern, or over {limits.ACTIVITIES:,} templates, "
                    f"which is the limit for activities. {_REMEDY}"
                )
            matches = [match or self._match(one) for one, match in zip(sentences, matches, strict=True)]
        for template, sentence in filter(None, matches):
            self.examples.setdefault(template, sentence)
            self._vocabulary.update(
                _LETTERS.findall(" ".join(b.text for b in sentence.bits if not b.is_value))
            )
            found[sentence.shape] = self._cache[self._blanked(sentence.shape)] = Recipe.of(template, sentence)
        return {shape: recipe for shape, recipe in found.items() if recipe}

    def _match(self, sentence: Sentence) -> tuple[int, Sentence] | None:
        if known := self._known.match(sentence):
            return known
        new = self.new.match(sentence)
        return new and (len(self._known.templates) + new[0], new[1])

    def _blanked(self, shape: str) -> str:
        """The same for shapes that differ only in names of equal length. A log may have a million names."""
        parts = _LETTERS.split(shape)
        for at in range(1, len(parts), 2):
            if parts[at] not in self._vocabulary and not wording.is_english(parts[at]):
                parts[at] = parts[at].translate(_BLANKS)
        return "".join(parts)


def check_repetition(file: str, shapes: Sequence[str], *, has_times: bool) -> None:
    """Of the first lines, so that a long text that is no log is refused at once.

    A program may say each thing once as it starts, so lines with times get the benefit of the doubt.
    """
    most = len(shapes) * (0.9 if has_times else 0.6)
    wordless = 0 if has_times else sum(not re.search(r"[^\W\d]{2}", shape) for shape in shapes)
    if len(shapes) >= limits.UNREPEATED_LINES and len(set(shapes)) + wordless > most:
        is_english = is_in_english(shapes)
        sentences = [Sentence.of(shape, is_english=is_english) for shape in dict.fromkeys(shapes)]
        if len(learn(sentences, is_english=is_english)) + wordless > most:
            raise InputError(
                f"{file} has no repeating pattern: few of its first {len(shapes):,} lines have the same "
                f"words. {_REMEDY}"
            )


def _spellings(names: Iterable[str], reserved: Collection[str]) -> dict[str, str]:
    """`orderId` and `order_id` are one column, spelt as the first is."""
    taken, first = set(map(plain, reserved)), dict[str, str]()
    return {
        name: first.setdefault(plain(name), f"message {name}" if plain(name) in taken else name)
        for name in dict.fromkeys(names)
    }
