"""French and Dutch verbs, known by their affixes in words that English does not claim."""

import re
from collections.abc import Sequence

from kg.labels import english, function_words
from kg.labels.lexicon import look_up
from kg.labels.words import Word

_FRENCH_INFINITIVE = re.compile(r"[a-zà-ÿ]{3,}(?:er|ir|dre|ttre|uire|crire)|faire|lire")
_FRENCH_PARTICIPLE = re.compile(r"(?P<stem>[a-zà-ÿ]{3,}?)(?<![^aeinprsué]it)(?<!vit)ée?s?")
# Plural nouns end in -en too, so a Dutch (or German) infinitive needs a verbal prefix or suffix as well.
_DUTCH_PREFIX = "aan|af|be|door|goed|her|in|na|om|ont|op|over|terug|toe|uit|vast|ver"
_DUTCH_INFINITIVE = re.compile(
    rf"(?:{_DUTCH_PREFIX})[^aeiou]{{0,4}}[aeiou][a-zë]+(?<!ing)(?<!hed)en|[a-zë]{{3,}}(?:er|el|ig)en|[a-z]+ellen"
)
_DUTCH_PARTICIPLE = re.compile(rf"(?:{_DUTCH_PREFIX})?ge[a-zëï]{{3,}}[dt]|(?:ver|be|ont)[a-z]{{3,}}[lr]d")


def is_infinitive(word: str) -> bool:
    """Whether the word has the shape of a French or Dutch infinitive."""
    return is_dutch_infinitive(word) or (_is_foreign(word) and bool(_FRENCH_INFINITIVE.fullmatch(word)))


def is_dutch_infinitive(word: str) -> bool:
    """Whether the word has the shape of a Dutch infinitive, which may also follow its object."""
    return _is_foreign(word) and bool(_DUTCH_INFINITIVE.fullmatch(word))


def participle_base(word: str) -> str | None:
    """The infinitive of a French participle. A Dutch one is returned as it is: its stem is not regular.

    >>> participle_base("validée")
    'valider'
    """
    if not _is_foreign(word):
        return None
    if french := _FRENCH_PARTICIPLE.fullmatch(word):
        return french["stem"] + "er"
    return word if _DUTCH_PARTICIPLE.fullmatch(word) else None


def opens_with_french_verb(words: Sequence[Word]) -> bool:
    """Whether the first word is a French infinitive.

    Some are English nouns too (`Modifier`, `Payer`); then the other words decide.
    """
    if not words or not _FRENCH_INFINITIVE.fullmatch(first := words[0].key):
        return False
    if _is_foreign(first):
        return True
    rest = [word.key for word in words[1:]]
    cognate = any(look_up(stem).verb for stem in (first[:-1], first[:-2], first[:-3] + "y"))
    unknown = bool(rest) and all(_is_foreign(key) and len(key) > 3 for key in rest)
    return not function_words.FRENCH.isdisjoint(rest[:1]) or (cognate and unknown and english.is_agent(first))


def is_french(action: Sequence[Word], object: Sequence[Word]) -> bool:
    """Whether a French verb governs the object, whose head noun then comes first."""
    if action and _is_foreign(action[-1].key) and _FRENCH_PARTICIPLE.fullmatch(action[-1].key):
        return True
    return bool(action) and opens_with_french_verb([*action, *object])


def _is_foreign(word: str) -> bool:
    return not look_up(word) and word not in function_words.ALL and english.verb(word) is None
