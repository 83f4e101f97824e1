"""Templates: the sentences that a program can write, found from those that it wrote.

Sentences that differ in one word are *siblings*. Whether that word is a value ("opened for root", "opened for
news") or says what happened ("order approved", "order rejected") depends on what the words are and on where
they stand, and only then on how many there are: a process has many steps, and each may be a single word.
"""

import collections
import dataclasses
import functools
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Self

from kg.ingest.messages import wording
from kg.ingest.messages.sentences import Sentence
from kg.ingest.messages.tokens import Part

OPEN = "*"  # among a template's words: any names may stand here
# No program has so many sentences that differ in one word; more, if that word may well be the step.
_MANY, _COUNTLESS = 40, 300

_Words = tuple[str, ...]


@dataclasses.dataclass(frozen=True, kw_only=True)
class LineTemplate:
    """Each field is plain JSON."""

    activity: str = ""
    text: str  # for people
    words: list[str]
    keys: list[str] = dataclasses.field(default_factory=list)  # if they tell it from another with these words
    columns: dict[str, str] = dataclasses.field(default_factory=dict)  # of the values that go by another name
    is_dropped: bool = False

    @classmethod
    def of(cls, sentence: Sentence, gaps: Iterable[int], keys: Sequence[str]) -> Self:
        words = list(sentence.words)
        for gap in sorted(gaps, reverse=True):
            words.insert(gap, OPEN)
        return cls(text=sentence.text(), words=words, keys=list(keys))


@dataclasses.dataclass(frozen=True)
class Matcher:
    templates: Sequence[LineTemplate]
    spell: Callable[[str], str] = str  # a word, as the templates have it

    def match(self, sentence: Sentence) -> tuple[int, Sentence] | None:
        """The number of its template, and the sentence with the words that are values there made so."""
        words, keys = [*map(self.spell, sentence.words)], tuple(map(self.spell, sentence.keys))
        ways: dict[_Words, tuple[int, ...]] = {(): ()}  # each beginning of a template, and the words left out
        for number, word in enumerate(words):
            on = {(*way, *step): out for way, out in ways.items() for step in ((word,), (OPEN, word))}
            if wording.may_be_a_value(sentence.words[number]):
                on |= {
                    way if way[-1:] == (OPEN,) else (*way, OPEN): (*out, number) for way, out in ways.items()
                }
            ways = {way: out for way, out in on.items() if way in self._beginnings}
        for way, out in sorted(ways.items(), key=lambda one: len(one[1])):
            for whole in ((way, keys), ((*way, OPEN), keys), (way, ()), ((*way, OPEN), ())):
                if whole in self._numbers:
                    return self._numbers[whole], sentence.without(out)
        return None

    @functools.cached_property
    def _numbers(self) -> dict[tuple[_Words, _Words], int]:
        return {(tuple(one.words), tuple(one.keys)): number for number, one in enumerate(self.templates)}

    @functools.cached_property
    def _beginnings(self) -> set[_Words]:
        return {words[: size + 1] for words, _ in self._numbers for size in range(len(words))}


def is_in_english(shapes: Iterable[str]) -> bool:
    """Judged by the words that many shapes share, since names and codes are in no language."""
    uses = collections.Counter(word for shape in shapes for word in set(re.findall(r"[^\W\d]{3,}", shape)))
    return sum(n for word, n in uses.items() if wording.is_english(word)) >= 0.5 * uses.total()


def learn(sentences: Sequence[Sentence], *, is_english: bool) -> list[LineTemplate]:
    """Templates that match all these sentences. They have no names yet."""
    groups: dict[_Words, _Group] = {}
    for rank, sentence in enumerate(sentences):
        _add(groups, _Group.of(sentence, rank))
    while changes := dict(_values(groups, is_english)):
        for group in [groups.pop(words).without(number) for words, number in changes.items()]:
            _add(groups, group)
    return [
        found for group in sorted(groups.values(), key=lambda one: one.rank) for found in group.templates()
    ]


@dataclasses.dataclass(frozen=True, eq=False)
class _Group:
    """Sentences with the same words."""

    sentence: Sentence
    rank: int
    filled: frozenset[int]  # the gaps between words in which some have a value
    open: frozenset[int]  # and those in which that is a name
    formats: Mapping[_Words, Sentence]  # by their keys, the first that has them

    @classmethod
    def of(cls, sentence: Sentence, rank: int) -> Self:
        formats = {sentence.keys: sentence} if sentence.keys else {}
        return cls(sentence, rank, sentence.gaps(Part.VALUE, Part.NAME), sentence.gaps(Part.NAME), formats)

    def without(self, number: int) -> Self:
        filled, opened = (
            frozenset({number, *(gap - (gap > number) for gap in gaps)}) for gaps in (self.filled, self.open)
        )
        formats = {keys: one.without([number]) for keys, one in self.formats.items()}
        return type(self)(self.sentence.without([number]), self.rank, filled, opened, formats)

    def templates(self) -> Iterator[LineTemplate]:
        """A logger that writes fields leaves out the empty ones, so further keys make no other template.

        They do if they are a part of the program's text: it writes `user= host=`, or wholly other keys.
        """
        are_apart = sum(len(set(keys)) for keys in self.formats) == len(set().union(*self.formats))
        formats = {keys: one for keys, one in self.formats.items() if are_apart or one.has_empty_key}
        for keys, sentence in formats.items() if len(formats) > 1 else ():
            yield LineTemplate.of(sentence, self.open, keys)
        yield LineTemplate.of(self.sentence, self.open, ())


def _add(groups: dict[_Words, _Group], new: _Group) -> None:
    if old := groups.get(new.sentence.words):
        first, second = sorted([old, new], key=lambda one: one.rank)
        formats = {**second.formats, **first.formats}
        new = _Group(first.sentence, first.rank, old.filled | new.filled, old.open | new.open, formats)
    groups[new.sentence.words] = new


def _values(groups: Mapping[_Words, _Group], is_english: bool) -> Iterator[tuple[_Words, int]]:
    """Sentences, each with the number of a word in it that is a value."""
    families: dict[tuple[_Words, int], list[_Group]] = collections.defaultdict(list)
    for words, group in groups.items():
        for number in range(len(words)):
            families[words[:number] + words[number + 1 :], number].append(group)
    for (others, number), siblings in sorted(families.items(), key=lambda one: len(one[1])):
        shorter = groups.get(others)
        if len(siblings) > 1 or (shorter and number in shorter.filled):
            for group in _with_values(siblings, number, shorter, is_english):
                yield group.sentence.words, number


def _with_values(
    siblings: list[_Group], number: int, shorter: _Group | None, is_english: bool
) -> list[_Group]:
    """The siblings in which this word is a value. `shorter` has their other words, and nothing more."""
    word = {one: one.sentence.words[number] for one in siblings}
    able = [one for one in siblings if wording.may_be_a_value(word[one])]
    says_more = siblings[0].sentence.says_more(number)
    if len(able) > (_MANY if is_english and says_more else _COUNTLESS):
        return able
    if not (is_english and says_more):
        return []
    cued = [one for one in able if one.sentence.is_cued(number)]
    able = [one for one in able if one in cued or not one.sentence.is_label(number)]
    strange = {one for one in able if not wording.is_english(word[one])}
    if shorter and number in shorter.filled:  # the word stands in the place of a plain value
        likely = [one for one in able if one in strange or one in cued]
        if instead := [one for one in likely if one.filled.isdisjoint({number, number + 1})]:
            return instead
    if 2 * len(able) <= len(siblings):
        return []
    are_things = len(cued) > 2 and 2 * sum(wording.is_a_thing(word[one]) for one in cued) > len(cued)
    if are_things or (len(cued) > 1 and not strange.isdisjoint(cued)):
        return cued
    return able if len(strange) > max(2, len(siblings) / 2) else []
