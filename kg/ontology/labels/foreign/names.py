"""Turn the words of an action and an object into names, in their own language."""

from collections.abc import Sequence
from itertools import dropwhile, takewhile

from kg.ontology.labels.foreign.grammar import PREPOSITIONS, TaggedWord, tokens_of
from kg.ontology.labels.foreign.languages import Language, Role
from kg.ontology.labels.foreign.morphology import is_known
from kg.ontology.labels.names import Name
from kg.ontology.labels.words import Word, pieces

_LONGEST_ACRONYM = 5


def relation_name(action: Sequence[Word], language: Language) -> str:
    """The action with its verbs in the infinitive: `nicht geprüft` gives `nicht prüfen`."""
    tokens = tokens_of(action, language)
    parts: list[str] = []
    for before, token in zip([None, *tokens], tokens, strict=False):
        verb = token.lexeme.verb
        expects_verb = before is None or before.role in {Role.NOT, Role.AND} or bool(token.word.conjunction)
        if before and token.word.conjunction:
            parts.append(language.conjunction(token.word.conjunction))
        parts.append(verb.base if verb and expects_verb and not token.role else token.word.lower)
    if len(parts) == 2 and parts[1] in language.prefixes:
        parts = [parts[1] + parts[0]]  # Lege ... an
    return " ".join(piece for part in parts for piece in pieces(part))


def concept_name(words: Sequence[Word], language: Language, *, singular: bool) -> Name:
    """The words of a concept's name: no articles, lower case but for acronyms, the head maybe singular."""
    return _name(_without_articles(words, language), language, singular=singular)


def broader_names(words: Sequence[Word], language: Language) -> tuple[Name, ...]:
    """What the object is a kind of, nearest first; nothing where its head noun is in doubt."""
    tokens = _without_articles(words, language)
    phrase, head = _head_phrase(tokens), _head(tokens, language)
    if head is None or len(head.word.key) <= 3 or not is_known(head.word.key, language):
        return ()
    if any(token.role is Role.NOT or token.word.key.startswith(language.privatives) for token in phrase):
        return ()
    if not language.head_first and not all(token.lexeme.is_adjective for token in phrase[:-1]):
        return ()
    own = _name(tokens, language, singular=True)
    names = dict.fromkeys(_name(kind, language, singular=True) for kind in (phrase, [head]))
    return tuple(name for name in names if len(name) < len(own))


def _name(tokens: Sequence[TaggedWord], language: Language, *, singular: bool) -> Name:
    is_free = len(_head_phrase(tokens)) == 1 or not language.adjectives_agree
    head = _head(tokens, language) if singular and is_free else None
    name: list[str] = []
    for token in tokens:
        word = token.word
        if name and word.conjunction:
            name.append(language.conjunction(word.conjunction))
        is_short = len(word.key) <= 2 or (
            len(word.key) <= _LONGEST_ACRONYM and not is_known(word.key, language)
        )
        if word.text.isupper() and not token.role and (is_short or word.is_identifier):
            name += pieces(word.text)
        else:
            name += pieces(token.lexeme.singular if token is head else word.lower)
    return tuple(name)


def _head(tokens: Sequence[TaggedWord], language: Language) -> TaggedWord | None:
    """The noun that the other words describe. A list has none, and nor has a topic with its description."""
    if any(
        token.role is Role.AND or token.word.conjunction or token.word.after_break for token in tokens[1:]
    ):
        return None
    phrase = _head_phrase(tokens)
    nouns = dropwhile(lambda token: token.word.key in language.prenominals, phrase)
    return next(nouns if language.head_first else reversed(phrase), None)


def _head_phrase(tokens: Sequence[TaggedWord]) -> list[TaggedWord]:
    return list(takewhile(lambda token: token.role not in PREPOSITIONS, tokens))


def _without_articles(words: Sequence[Word], language: Language) -> list[TaggedWord]:
    tokens = tokens_of(words, language)
    return [token for token in tokens if token.role is not Role.ARTICLE or token is tokens[-1]]
