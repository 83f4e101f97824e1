"""An activity's name for each template: the few words that say what happened, and tell it from others."""

import collections
import itertools
import re
from collections.abc import Collection, Sequence

from kg.ingest.messages import wording
from kg.ingest.messages.sentences import Sentence
from kg.ingest.messages.shapes import SAYS
from kg.ingest.messages.tokens import Part

_SHORT, _LONG = 8, 16  # words
_LONGEST = 120  # characters
_USUAL = 0.8  # of the templates: a word that so many have tells none from another
_NO_WORDS = "Other"

_Phrase = list[int]  # the numbers of words that only spaces part


def names(sentences: Sequence[Sentence], taken: Collection[str]) -> list[str]:
    r"""A different one for each: the shortest that no other would have.

    >>> shapes = ["Case \1: SendQuote by \1", "Case \1: received block \1 of size \1 from \1"]
    >>> names([Sentence.of(shape, is_english=True) for shape in shapes], taken=())
    ['SendQuote', 'received block']
    """
    uses = collections.Counter(word for one in sentences for word in {word.lower() for word in one.words})
    usual = {word for word, count in uses.items() if count >= max(_USUAL * len(sentences), 2)}
    choices = [_choices(sentence, usual) for sentence in sentences]
    wanted = collections.Counter((rank, name) for own in choices for rank, name in enumerate(own))
    used, found = {name.casefold() for name in taken}, []
    for own in choices:
        unrivalled = (name for rank, name in enumerate(own) if wanted[rank, name] == 1)
        numbered = (f"{own[0]} ({number})" for number in itertools.count(2))
        options = itertools.chain(unrivalled, own[:1], numbered)
        found.append(next(name for name in options if name.casefold() not in used))
        used.add(found[-1].casefold())
    return found


def _choices(sentence: Sentence, usual: Collection[str]) -> list[str]:
    """From the shortest on."""
    phrases = _telling(sentence, _phrases(sentence), usual)
    is_tagged = len(phrases) > 1 and len(phrases[0]) == 1 and _mark_after(sentence, phrases[0][0]) == ":"
    own = phrases[is_tagged:]
    gist = [*filter(None, (_gist(sentence, one, is_first=not at) for at, one in enumerate(own)))] or own
    short = _spelt(sentence, gist, _SHORT)
    whole = _spelt(sentence, _phrases(sentence), _LONG)
    by_key = f"{short} ({sentence.keys[-1]})" if sentence.keys else short
    return [short, _spelt(sentence, gist, _LONG), _spelt(sentence, phrases, _LONG), by_key, whole]


def _mark_after(sentence: Sentence, number: int) -> str | None:
    """What parts a word from the value or key that comes next; None if a word does, or nothing."""
    after = sentence.bits[sentence.places[number] + 1 :][:1]
    return after[0].before.strip()[:1] if after and after[0].part is not Part.WORD else None


def _phrases(sentence: Sentence) -> list[_Phrase]:
    """From where a key such as `event=` says that the step is named, if one does."""
    phrases: list[_Phrase] = []
    for number, at in enumerate(sentence.places):
        if number and sentence.places[number - 1] == at - 1 and sentence.bits[at].before == " ":
            phrases[-1].append(number)
        else:
            phrases.append([number])
    said = (at for at, own in enumerate(phrases) if SAYS in sentence.bits[sentence.places[own[0]]].before)
    return phrases[next(said, 0) :]


def _telling(sentence: Sentence, phrases: list[_Phrase], usual: Collection[str]) -> list[_Phrase]:
    """Without those that nearly all messages have. But "Order" stays in "Order shipped"."""
    words = sentence.words
    own = [
        n for one in phrases for n in one if not (words[n].lower() in usual or wording.is_function(words[n]))
    ]
    if sum(len(wording.parts(words[number])) for number in own) < 2:
        return phrases
    said = [number for number in own if not sentence.is_label(number)]
    if usual and len(said) == 1 and len(wording.parts(words[said[0]])) > 1:
        return [said]
    return [phrase for phrase in phrases if not {*own}.isdisjoint(phrase)]


def _gist(sentence: Sentence, phrase: _Phrase, *, is_first: bool) -> _Phrase:
    """Without the words that only lead up to a value: "of size", "from", "travel date:"."""
    if (mark := _mark_after(sentence, phrase[-1])) is None:
        return phrase
    words = [sentence.words[number] for number in phrase]
    is_label = sentence.is_label(phrase[-1]) and not wording.is_preposition(words[-1])
    if not is_first and (len(phrase) == is_label or (len(phrase) <= 4 and mark in (":", "="))):
        return []
    size = len(phrase) - (is_label and len(phrase) > 1 and wording.is_preposition(words[-2]))
    size -= size > 0 and wording.is_function(words[size - 1])
    while size and wording.is_function(words[size - 1]) and not wording.is_particle(words[size - 1]):
        size -= 1
    return phrase[:size]


def _spelt(sentence: Sentence, phrases: list[_Phrase], most: int) -> str:
    """Whole phrases as far as they fit, with a mark where the message has one."""
    name, room = "", most
    for phrase in phrases:
        if name and len(phrase) > room and room < most / 2:
            break
        words = [_bare(sentence.words[number]) for number in phrase[:room]]
        while len(phrase) > len(words) > 1 and wording.is_function(words[-1]):
            words.pop()
        before = sentence.bits[sentence.places[phrase[0]]].before
        mark = ": " if re.search(r"[:\]]|- ", before) else ", " if re.search(r"[,;.(\[]", before) else " "
        name += (mark if name else "") + " ".join(words)
        if (room := room - len(phrase)) <= 0:
            break
    return name[:_LONGEST].strip() or _NO_WORDS


def _bare(word: str) -> str:
    """Without its quotes, or a class without its package."""
    return re.sub(r"^(?:[a-z]\w*\.){2,}(?=[A-Z])", "", word.strip("\"'"))
