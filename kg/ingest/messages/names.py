"""An activity's name for each template: as few of its words as tell it from the others."""

import collections
import itertools
import re
from collections.abc import Collection, Iterator, Sequence

from kg.ingest.messages import wording
from kg.ingest.messages.sentences import Sentence
from kg.ingest.messages.shapes import SAYS

_SHORT, _LONG = 8, 16  # words
_LONGEST = 120  # characters
_NO_WORDS = "Other"


def names(sentences: Sequence[Sentence], taken: Collection[str]) -> list[str]:
    """A different one for each. Of those that want the same name, the first gets it.

    >>> shapes = ["Case \x01: SendQuote by \x01", "Received block \x01 of size \x01 from \x01"]
    >>> names([Sentence.of(shape, is_english=True) for shape in shapes], taken=())
    ['SendQuote', 'Received block']
    """
    uses = collections.Counter(word.lower() for one in sentences for word in set(_labels(one)))
    usual = {word for word, count in uses.items() if count >= 0.5 * len(sentences)}
    used, found = {name.casefold() for name in taken}, []
    for sentence in sentences:
        found.append(next(name for name in _choices(sentence, usual) if name.casefold() not in used))
        used.add(found[-1].casefold())
    return found


def _labels(sentence: Sentence) -> list[str]:
    return [word for number, word in enumerate(sentence.words) if sentence.is_label(number)]


def _choices(sentence: Sentence, usual: Collection[str]) -> Iterator[str]:
    gist = _spelt(_gist(sentence, usual)[:_SHORT])
    yield gist
    yield (whole := _spelt(sentence.words[:_LONG]))
    if sentence.keys:
        yield f"{gist} ({sentence.keys[-1]})"
    yield from (f"{whole} ({number})" for number in itertools.count(2))


def _gist(sentence: Sentence, usual: Collection[str]) -> list[str]:
    """Without the words that only lead up to a value, or that nearly every message has before one."""
    tokens = [sentence.tokens[at] for at in sentence.places]
    kept: list[int] = []
    for number, token in enumerate(tokens):
        if not sentence.is_label(number):
            kept.append(number)
            continue
        is_joined = kept[-1:] == [number - 1] and sentence.places[number - 1] == sentence.places[number] - 1
        if is_joined and token.before == " " and not wording.is_preposition(token.text):
            if not wording.is_preposition(tokens[number - 1].text):
                kept.append(number)
            else:
                kept.pop()
        elif not number and not wording.is_preposition(token.text):
            kept.append(number)
    if said := [number for number in kept if SAYS in tokens[number].before]:
        kept = [number for number in kept if number >= said[0]]
    words = [tokens[number].text for number in kept]
    own = [tokens[n].text for n in kept if not (sentence.is_label(n) and tokens[n].text.lower() in usual)]
    is_opened = bool(kept) and not kept[0] and sentence.is_label(0) and tokens[0].text.lower() in usual
    if sum(len(wording.parts(word)) for word in own) > 1:
        words = words[1:] if is_opened else words if len(own) > 1 or len(wording.parts(own[0])) < 2 else own
    return words or list(sentence.words)


def _spelt(words: Sequence[str]) -> str:
    words = [re.sub(r"^(?:[a-z]\w*\.){2,}(?=[A-Z])", "", word.strip("\"'")) for word in words]  # a package
    while len(words) > 1 and wording.is_function(words[-1]) and words[-1].lower() not in ("in", "not"):
        words.pop()
    return " ".join(words)[:_LONGEST].strip() or _NO_WORDS
