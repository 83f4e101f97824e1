"""Turn the English words of an action and an object into the names of a relation and of concepts."""

import re
from collections.abc import Sequence
from itertools import takewhile

from kg.ontology.labels import english
from kg.ontology.labels.english import Form
from kg.ontology.labels.words import Word, pieces
from kg.words import function_words as closed
from kg.words.lexicon import look_up, participle

Name = tuple[str, ...]

_LONGEST_ACRONYM = 5
# Longer runs of nouns are rarely one compound, so their last word is rarely their head.
_MOST_NOUNS = 3
_MOST_ADJECTIVES = 3


def relation_name(action: Sequence[Word]) -> str:
    """The action as a base verb phrase: `Sent back` gives `send back`."""
    parts: list[str] = []
    expects_verb, prefix = True, ""
    for word in action:
        if parts and word.conjunction:
            parts.append(word.conjunction)
            expects_verb = True
        if expects_verb and word.key in closed.PREFIXES and word is not action[-1]:
            prefix += word.key
        elif word.key in closed.ALL or english.is_adverb(word.key) or not expects_verb:
            parts.append(word.lower)
            expects_verb = expects_verb or word.key in closed.CONJUNCTIONS
        else:
            verb = english.verb(word.key)
            parts.append(prefix + (verb.base if verb else word.key))
            expects_verb, prefix = False, ""
    return " ".join(part for phrase in [*parts, prefix] for part in pieces(phrase))


def state_name(action: Sequence[Word], before: Sequence[Word]) -> str:
    """What the action leaves its object as: `Send back` gives `sent back`. Empty unless it is a verb.

    An adverb just `before` a participle belongs to the state: `FINAL_APPROVED`.
    """
    verbs = {word: verb for word in action if (verb := english.verb(word.key))}
    if not verbs or any(word.key == "to" for word in action):
        return ""
    parts = [word.lower for word in before[-1:] if english.is_adverb(word.key)]
    for word in action:
        parts += [word.conjunction] if word.conjunction and word is not action[0] else []
        if (verb := verbs.get(word)) is None or word.key in closed.PARTICLES | closed.PREFIXES:
            parts.append(word.lower)
        elif verb.form is Form.PARTICIPLE:
            parts.append(re.sub(r"^(\w+ly)\B", r"\1 ", word.lower) if " " in verb.base else word.lower)
        elif verb.form in (Form.BASE, Form.PRESENT) and verb.base not in closed.STATELESS:
            base, *particle = verb.base.split()
            parts += [participle(base), *particle]
        else:
            return ""
    return " ".join(parts)


def concept_name(words: Sequence[Word]) -> Name:
    """The words of a concept's name: no articles, the head noun singular, lower case but for acronyms."""
    words = _without_articles(words)
    head = None if _is_list(words) else len(_head_phrase(words)) - 1
    name: list[str] = []
    for index, word in enumerate(words):
        if index and word.conjunction:
            name.append(word.conjunction)
        if _is_acronym(word):
            name += pieces(word.text.removesuffix("s") if index == head else word.text)
        else:
            name += pieces(english.singular(word.lower) if index == head else word.lower)
    return tuple(name)


def broader_names(words: Sequence[Word], *, numbered: bool = False) -> tuple[Name, ...]:
    """What the object is a kind of, nearest first; nothing where its head noun is in doubt.

    `numbered` says that a number followed the object. Its last noun is then likely to be the
    number's, not the head: `advice aspect 2`.
    """
    words = _without_articles(words)
    if _is_list(words):
        return ()
    phrase = _head_phrase(words)
    has_modifying_noun = not all(_is_attribute(word.key) for word in phrase[:-1])
    if any(word.after_break for word in words[1:]) or (numbered and has_modifying_noun):
        return ()
    is_lone_noun = len(phrase) == 1 and len(phrase[0].key) > 3  # before a preposition, it is the head
    kinds = [phrase] if is_lone_noun else _kinds(phrase)
    own = concept_name(words)
    names = dict.fromkeys(concept_name(kind) for kind in kinds)
    return tuple(name for name in names if 0 < len(name) < len(own))


def _kinds(phrase: Sequence[Word]) -> list[Sequence[Word]]:
    """Adjectives go one by one, then the nouns before the last: signed sales contract, ..., contract."""
    if len(phrase) > 1 and phrase[-1].is_identifier:
        phrase = phrase[:-1]  # report Y is a report
    adjectives = len(list(takewhile(lambda word: _is_attribute(word.key), phrase[:-1])))
    nouns = phrase[adjectives:]
    if not 0 < len(nouns) <= _MOST_NOUNS or adjectives > _MOST_ADJECTIVES:
        return []
    if not all(english.is_noun(word.key) and not word.is_identifier for word in nouns):
        return []
    if any(word.key in closed.PRIVATIVES for word in phrase):
        return []
    # A plural or an adjective inside the run shows two phrases side by side: decision official permit.
    if any(english.singular(word.key) != word.key for word in nouns[:-1]):
        return []
    if any(look_up(word.key).adjective for word in nouns[1:-1]):
        return []
    return [*(phrase[start:] for start in range(adjectives + 1)), nouns[-1:]]


def _is_attribute(word: str) -> bool:
    verb = english.verb(word)
    if english.is_adverb(word) and word.endswith("ly"):
        return False
    return (
        bool(look_up(word).adjective)
        or english.is_adjective(word)
        or (verb is not None and verb.form is Form.PARTICIPLE)
    )


def _is_list(words: Sequence[Word]) -> bool:
    return any(word.key in closed.CONJUNCTIONS or word.conjunction for word in words[1:])


def _head_phrase(words: Sequence[Word]) -> Sequence[Word]:
    """The words before the first preposition."""
    return list(takewhile(lambda word: word.key not in closed.PREPOSITIONS, words))


def _without_articles(words: Sequence[Word]) -> list[Word]:
    """An article precedes its noun, so the `A` of `plan A` and of `type A form` stays."""
    return [
        word
        for index, word in enumerate(words)
        if word.key not in closed.ARTICLES
        or word is words[-1]
        or (len(word.key) == 1 and index > 0 and words[index - 1].key not in closed.PREPOSITIONS)
    ]


def _is_acronym(word: Word) -> bool:
    """Capitals alone do not tell: `CRP` is one, and the `ORDER` of `CREATE_ORDER` is not."""
    letters = word.text.removesuffix("s")
    if not letters.isupper() or word.key in closed.ALL - {"a"}:
        return False
    return (
        word.is_identifier
        or len(letters) <= 2
        or (len(letters) <= _LONGEST_ACRONYM and not look_up(word.key))
    )


def short_name(words: Name) -> str:
    """
    >>> short_name(("provisional", "IV", "contract"))
    'ProvisionalIVContract'
    """
    return "".join(word[:1].upper() + word[1:] for word in words)
