"""What a single word can be, and which verb it comes from, by simplemma's tables of forms and lemmas.

The tables have no parts of speech. A lemma is a verb if it is conjugated: `valider` has `validez`, and
`dossier` has no `dossiez`.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain, combinations, islice

from kg.ontology.labels.english import Form, Verb
from kg.ontology.labels.foreign.languages import GERMAN, Endings, Language

_MOST_ACCENTS = 3
_MOST_SPELLINGS = 250
_LONGEST_WORD = 40


@dataclass(frozen=True, slots=True)
class Lexeme:
    """What the lexicon says of a word. `verb` and `singular` have accents only if the word needed none."""

    verb: Verb | None
    singular: str
    is_noun: bool
    """For a form of a verb, whether it is a noun too: `pedido`, `plaatsen`."""
    is_adjective: bool


def is_known(word: str, language: Language) -> bool:
    """Whether a lower-case word is in the language, even if it was typed without its accents."""
    return bool(_spelling(word, language) or _prefixed(word, language))


@lru_cache(maxsize=1 << 15)
def read(word: str, language: Language) -> Lexeme:
    """
    >>> read("geprueft", GERMAN).verb.base, read("aufträge", GERMAN).singular
    ('pruefen', 'auftrag')
    """
    spelt = _spelling(word, language)
    if spelt is None or spelt in language.opaque:
        return Lexeme(None if spelt else _prefixed(word, language), word, bool(spelt), is_adjective=False)

    def as_typed(lemma: str) -> str:
        return lemma if spelt == word else _without_accents(lemma, language)

    verb = _verb(spelt, language)
    return Lexeme(
        verb=verb and Verb(as_typed(verb.base), verb.form),
        singular=as_typed(_singular(spelt, language)),
        is_noun=_is_noun(spelt, verb, language),
        is_adjective=_is_adjective(spelt, language),
    )


def _verb(word: str, language: Language) -> Verb | None:
    if _is_infinitive(word, language):
        return Verb(word, Form.BASE)
    lemma = _lemma(word, language) or word
    if word in {lemma + "d", lemma + "de"} or word.endswith(("ant", "ndo")):
        return None  # a present participle
    if re.search(language.participle + "$", word):
        # A feminine form may lead to the masculine one, and that to the verb: reçue, reçu, recevoir.
        masculines = (word, word.removesuffix("s").removesuffix("e"))
        guesses = (base for form in masculines for base in _related(form, language.participles))
        bases = (*guesses, lemma, _lemma(lemma, language) or "")
        if base := next((base for base in bases if _is_infinitive(base, language)), None):
            return Verb(base, Form.PARTICIPLE)
    if _is_infinitive(lemma, language):
        return Verb(lemma, Form.PRESENT) if re.search(language.finite + "$", word) else None
    for base in _related(word, language.action_nouns):
        if _is_infinitive(base, language):
            return Verb(base, Form.NOUN)
    # The lexicon gives one lemma, and for `signe` and `firma` that is the noun.
    return Verb(word + "r", Form.PRESENT) if _is_infinitive(word + "r", language) else None


def _is_infinitive(word: str, language: Language) -> bool:
    return any(_lemma(form, language) == word for form in _related(word, language.conjugations))


def _prefixed(word: str, language: Language) -> Verb | None:
    """A verb that the lexicon lacks, made of one that it has: `nabellen`, `nagebeld`."""
    for prefix in filter(word.startswith, language.prefixes):
        rest = word.removeprefix(prefix).lstrip("-")
        verb = _verb(rest, language) if len(rest) > 4 else None
        if verb and verb.form in {Form.BASE, Form.PARTICIPLE}:
            return Verb(prefix + verb.base, verb.form)
    return None


def _is_noun(word: str, verb: Verb | None, language: Language) -> bool:
    if language is GERMAN:  # any infinitive may be written as a noun, so that says nothing
        return not (verb and verb.form is Form.BASE) and _lemma(word.capitalize(), language) is not None
    if verb is None or verb.form is not Form.BASE:
        return word in {_lemma(word, language), _lemma(word + "en", language)}
    return _lemma(word + "s", language) == word or (
        not language.head_first and _lemma(word, language) != word
    )


def _is_adjective(word: str, language: Language) -> bool:
    """A Dutch or German one is known by being inflected: `neue` and `nieuwe` are forms of other words."""
    related = list(_related(word, language.adjectives))
    if language.head_first:
        return any(_lemma(other, language) for other in related)
    return _lemma(word, language) in related


def _singular(word: str, language: Language) -> str:
    if language is GERMAN:
        return (_lemma(word.capitalize(), language) or word).lower()
    lemma = _lemma(word, language) or word
    if not word.endswith(("s", "x") if language.head_first else ("s", "en")):
        return word
    # The lemma of a plural may be a verb or a masculine: reçus, empleadas.
    if word.endswith("s") and lemma != word and not word.startswith(lemma) and _lemma(word[:-1], language):
        return word[:-1]
    return word if _is_infinitive(lemma, language) else lemma


def _related(word: str, endings: Endings) -> Iterator[str]:
    return (word.removesuffix(ending) + other for ending, other in endings if word.endswith(ending))


@lru_cache(maxsize=1 << 15)
def _spelling(word: str, language: Language) -> str | None:
    """The word as the lexicon spells it: `realiser` is `réaliser`."""
    spellings = chain([word], _accented(word, language) if word.isascii() else ())
    for spelling in islice(spellings, _MOST_SPELLINGS):
        if _lemma(spelling, language) or (language is GERMAN and _lemma(spelling.capitalize(), language)):
            return spelling
    return None


def _accented(word: str, language: Language) -> Iterator[str]:
    """The words that this one could stand for, those with the fewest accents first."""
    if len(word) > _LONGEST_WORD:
        return
    changes = [
        (at, plain, letter)
        for plain, letter in language.accents
        for at in range(len(word))
        if word.startswith(plain, at)
    ]
    for count in range(1, _MOST_ACCENTS + 1):
        for chosen in combinations(changes, count):
            if len({at for at, _, _ in chosen}) == count:
                spelling = word
                for at, plain, letter in sorted(chosen, reverse=True):
                    spelling = spelling[:at] + letter + spelling[at + len(plain) :]
                yield spelling


def _without_accents(word: str, language: Language) -> str:
    for plain, letter in language.accents:
        word = word.replace(letter, plain)
    return word


def _lemma(word: str, language: Language) -> str | None:
    lemma = _table(language.code).get(word)
    return lemma and lemma.replace("_", "")  # a Dutch verb's particle is marked: goed_keuren


@cache
def _table(code: str) -> Mapping[str, str]:
    if not code:
        return {}
    # Searched in its packed form, which takes half the time to load and a sixth of the memory.
    from simplemma.strategies.dictionaries import StreamDictionaryFactory

    return StreamDictionaryFactory().get_dictionary(code)
