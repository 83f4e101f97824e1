"""Split activity labels into an action and a business object."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from kg.ontology.labels import names, parts
from kg.ontology.labels.detection import LogLanguage
from kg.ontology.labels.english import Form
from kg.ontology.labels.foreign import grammar
from kg.ontology.labels.foreign import names as foreign_names
from kg.ontology.labels.foreign.languages import Language
from kg.ontology.labels.parts import LabelParts
from kg.ontology.labels.words import Word, quote, words_of
from kg.words import function_words as closed

_LONGEST_THING = 4  # words


@dataclass(frozen=True, slots=True)
class Split:
    """The parts of one label. The first five are its own words, and empty where it has none."""

    action: str
    object: str
    actor: str
    recipient: str
    code: str
    relation: str
    """The action as a lower-case base verb phrase."""
    object_words: tuple[str, ...]
    """The object as the words of a concept's name."""
    broader: tuple[tuple[str, ...], ...]
    """The names of what the object is a kind of, nearest first."""
    state: str
    """What the action leaves the object as, such as `sent`."""

    @property
    def acts_on_a_thing(self) -> bool:
        """Without an action the object may be anything, and a long one is the rest of a sentence."""
        nouns = [word for word in self.object_words if word not in closed.ALL]
        is_whole = not any(word.after_break for word in words_of(self.object)[1:])
        return bool(self.action) and 0 < len(nouns) <= _LONGEST_THING and is_whole


def split_labels(labels: Sequence[str], *, first_word: bool = False) -> list[Split]:
    """Split the labels of one log. Together they tell its language; beyond that, each is read alone.

    >>> [split] = split_labels(["Provisional contracts SIGNED by notary"])
    >>> split.relation, split.object_words, split.broader, split.actor
    ('sign', ('provisional', 'contract'), (('contract',),), 'notary')

    With `first_word`, the paper's rule applies: the first word is the action and the rest the object.
    """
    worded = [words_of(label) for label in labels]
    log, splits = LogLanguage.of(worded), []
    for words in worded:
        language = log.language_of(words)
        roles = _first_word_roles(words) if first_word else _roles(words, language)
        splits.append(_describe(roles, language, words))
    return splits


def curated_split(label: str, *, action: str, object: str, among: Sequence[str] = ()) -> Split:
    """The split of a label whose action and object an expert has given; either may be empty.

    >>> curated_split("IV Liquid", action="Administered", object="IV liquids").relation
    'administer'

    The label's actor, recipient and code stay, unless the expert has put their words to other use.
    `among` are the log's labels, which tell its language.
    """
    log, words = _language(tuple(among) or (label,)), words_of(label)
    found = _roles(words, log.language_of(words))
    roles = LabelParts(action=words_of(action), object=words_of(object))
    taken = {word.key for word in roles.action + roles.object}

    def unless_taken(words: Sequence[Word]) -> str:
        return quote(words) if taken.isdisjoint(word.key for word in words) else ""

    return replace(
        _describe(roles, log.language_of(roles.action + roles.object)),
        action=action,
        object=object,
        actor=unless_taken(found.actor),
        recipient=unless_taken(found.recipient),
        code=unless_taken(found.code),
    )


@lru_cache(maxsize=1)
def _language(labels: tuple[str, ...]) -> LogLanguage:
    return LogLanguage.of([words_of(label) for label in labels])


def _roles(words: Sequence[Word], language: Language | None) -> LabelParts:
    return grammar.assign_roles(words, language) if language else parts.assign_roles(words)


def _first_word_roles(words: Sequence[Word]) -> LabelParts:
    return LabelParts(action=list(words[:1]), object=list(words[1:]))


def _describe(roles: LabelParts, language: Language | None, words: Sequence[Word] = ()) -> Split:
    action, thing = roles.action + roles.preposition, roles.object
    if language:
        relation = foreign_names.relation_name(action, language)
        # With no verb to show that it is a noun phrase, a word that looks plural may be anything: bekken.
        name = foreign_names.concept_name(thing, language, singular=bool(action))
        broader = foreign_names.broader_names(thing, language)
        is_done = any(token.form is Form.PARTICIPLE for token in grammar.tokens_of(roles.action, language))
        state = " ".join(word.lower for word in roles.action) if is_done else ""
    else:
        numbered = bool(thing and roles.code) and roles.code[-1].position == thing[-1].position + 1
        relation, name = names.relation_name(action), names.concept_name(thing)
        broader = names.broader_names(thing, numbered=numbered)
        before = words[: roles.action[0].position] if roles.action else ()
        state = "" if roles.preposition else names.state_name(roles.action, before)
    return Split(
        action=quote(roles.action),
        object=quote(roles.object),
        actor=quote(roles.actor),
        recipient=quote(roles.recipient),
        code=quote(roles.code),
        relation=relation,
        object_words=name,
        broader=broader,
        state=state,
    )
