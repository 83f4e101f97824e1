"""French and Dutch verbs, known by their affixes in words that English does not claim."""

import re
from collections.abc import Sequence
from dataclasses import replace

from kg.ontology.labels import english, function_words
from kg.ontology.labels.lexicon import look_up
from kg.ontology.labels.words import Word

_FRENCH_INFINITIVE = re.compile(r"[a-zà-ÿ]{3,}(?:er|(?<!a)ir|dre|ttre|uire|crire)|faire|lire")
# Without a final e, -ité ends nouns: qualité.
_FRENCH_PARTICIPLE = re.compile(r"(?P<stem>[a-zà-ÿ]{3,}?)(?:ée|(?<!it)é)s?")
# Plural nouns end in -en too, so a Dutch (or German) infinitive needs a verbal prefix or suffix as well.
_DUTCH_PREFIX = "aan|af|be|door|goed|her|in|na|om|ont|op|over|terug|toe|uit|vast|ver"
_DUTCH_INFINITIVE = re.compile(
    rf"(?:{_DUTCH_PREFIX})[^aeiou]{{0,4}}[aeiou][a-zë]+(?<!ing)(?<!hed)en|[a-zë]{{3,}}(?:er|el|ig)en|[a-z]+ellen"
)
_DUTCH_PARTICIPLE = re.compile(rf"(?:{_DUTCH_PREFIX})?ge[a-zëï]{{3,}}[dt]|(?:ver|be|ont)[a-z]{{2,}}e[lr]d")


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
    rest = words[1:]
    has_cognate = any(look_up(stem) for stem in (first[:-1], first[:-2], first[:-3] + "y"))
    if _is_foreign(first):
        return bool(rest) or has_cognate
    return _has_french_word(rest) or (has_cognate and english.is_agent(first) and is_foreign_label(rest))


def is_french(action: Sequence[Word], object: Sequence[Word]) -> bool:
    """Whether the object is a French phrase, whose head noun comes first."""
    if any(_is_foreign(word.key) and _FRENCH_PARTICIPLE.fullmatch(word.key) for word in action):
        return True
    return _has_french_word(object) or (bool(action) and opens_with_french_verb([*action, *object]))


def is_foreign_label(words: Sequence[Word]) -> bool:
    """Whether at least half of the longer words are not English."""
    keys = [word.key for word in words if len(word.key) > 3 and not word.is_identifier]
    unknown = [key for key in keys if _is_foreign(key) and not english.is_adjective(key)]
    return bool(keys) and 2 * len(unknown) >= len(keys)


def glossed(words: Sequence[Word]) -> list[Word]:
    """The words, with function words such as the Dutch `door` keyed by their English meaning."""
    opens_in_english = bool(words) and english.verb(words[0].key) is not None
    if opens_in_english or not any(len(word.key) > 3 and _is_foreign(word.key) for word in words):
        return list(words)
    return [replace(word, key=function_words.HOMOGRAPHS.get(word.key, word.key)) for word in words]


def _has_french_word(words: Sequence[Word]) -> bool:
    return any(word.key in function_words.FRENCH and not word.text.isupper() for word in words[:-1])


def _is_foreign(word: str) -> bool:
    return not look_up(word) and word not in function_words.ALL and english.verb(word) is None
