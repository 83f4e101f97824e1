"""For each shape of a log: its template, and where its values lie."""

import collections
import dataclasses
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple, Self

from kg import limits
from kg.errors import InputError
from kg.ingest.messages.decided import TextMapping
from kg.ingest.messages.names import names
from kg.ingest.messages.sentences import Sentence
from kg.ingest.messages.shapes import place
from kg.ingest.messages.templates import LineTemplate, Matcher, is_in_english, learn
from kg.sources.raw import plain

_ROUND = 5_000  # shapes are learned from so many at a time, the most frequent first


class Recipe(NamedTuple):
    template: int
    names: tuple[str, ...]  # of its values
    bounds: tuple[int, ...]  # four numbers for each: where it begins and ends, as `place` gives them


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
        shapes = sorted(counts, key=lambda shape: (-counts[shape], shape))
        is_english = earlier.is_english if earlier.templates else is_in_english(shapes[:_ROUND])
        known, templates = Matcher(earlier.templates, spell), list[LineTemplate]()
        examples: dict[int, Sentence] = {}
        recipes: dict[str, Recipe] = {}
        new = Matcher(())
        for start in range(0, len(shapes), _ROUND):
            sentences = [
                Sentence.of(shape, is_english=is_english) for shape in shapes[start : start + _ROUND]
            ]
            found = {
                one.shape: known.match(one) or _after(len(known.templates), new.match(one))
                for one in sentences
            }
            if unknown := [one for one in sentences if not found[one.shape]]:
                new = Matcher(templates := templates + learn(unknown, is_english=is_english))
                found |= {one.shape: _after(len(known.templates), new.match(one)) for one in unknown}
                _check(len(templates))
            for shape, match in found.items():
                assert match, "templates match what they were learned from"
                examples.setdefault(*match)
                recipes[shape] = _recipe(*match)
        own = {number: examples[number] for number in examples if number >= len(known.templates)}
        named = names([*own.values()], [one.activity for one in known.templates])
        templates = [
            dataclasses.replace(templates[number - len(known.templates)], activity=name)
            for number, name in zip(own, named, strict=True)
        ]
        numbers = {old: new for new, old in enumerate(own, len(known.templates))}
        spelt = _spellings(
            [*earlier.columns, *(name for one in recipes.values() for name in one.names)], reserved
        )
        recipes = {
            shape: Recipe(
                numbers.get(one.template, one.template), tuple(map(spelt.__getitem__, one.names)), one.bounds
            )
            for shape, one in recipes.items()
        }
        return cls([*known.templates, *templates], recipes, is_english)


def check_repetition(file: str, shapes: Sequence[str]) -> None:
    """Of the first lines, so that a long text that is no log is refused at once."""
    is_english = is_in_english(shapes)
    if len(shapes) >= limits.UNREPEATED_LINES and len(set(shapes)) > 0.9 * len(shapes):
        sentences = [Sentence.of(shape, is_english=is_english) for shape in shapes]
        if (count := len(learn(sentences, is_english=is_english))) > 0.9 * len(shapes):
            raise InputError(
                f"{file} has no repeating pattern: its first {len(shapes):,} lines have {count:,} different "
                "wordings. If it is a log, pass --pattern with a group (?P<activity>...) for the step."
            )


def _after(first: int, match: tuple[int, Sentence] | None) -> tuple[int, Sentence] | None:
    return match and (first + match[0], match[1])


def _recipe(template: int, sentence: Sentence) -> Recipe:
    slots = sentence.slots()
    bounds = (number for slot in slots for at in slot[1:] for number in place(sentence.shape, at))
    return Recipe(template, tuple(slot.name for slot in slots), tuple(bounds))


def _check(templates: int) -> None:
    if templates > limits.ACTIVITIES:
        raise InputError(
            f"The messages have no repeating pattern, or over {limits.ACTIVITIES:,} templates, which is the "
            "limit for activities. Pass --pattern with a group (?P<activity>...) that names each step."
        )


def _spellings(names: Sequence[str], reserved: Collection[str]) -> dict[str, str]:
    """`orderId` and `order_id` are one column, spelt as the first is."""
    first: dict[str, str] = {}
    taken = set(map(plain, reserved))
    for name in collections.Counter(names):
        first.setdefault(plain(name), f"message {name}" if plain(name) in taken else name)
    return {name: first[plain(name)] for name in set(names)}
