"""Split activity labels into an action and a business object."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from kg.ontology.labels import foreign
from kg.ontology.labels.names import broader_names, concept_name, relation_name
from kg.ontology.labels.parts import LabelParts, assign_roles
from kg.ontology.labels.words import Word, quote, words_of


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


def split_labels(labels: Sequence[str], *, first_word: bool = False) -> list[Split]:
    """Split each label, regardless of the others, so that a longer log renames no concept.

    >>> [split] = split_labels(["Provisional contracts SIGNED by notary"])
    >>> split.relation, split.object_words, split.broader, split.actor
    ('sign', ('provisional', 'contract'), (('contract',),), 'notary')

    With `first_word`, the paper's rule applies: the first word is the action and the rest the object.
    """
    assign = _first_word_roles if first_word else assign_roles
    return [_describe(assign(words_of(label))) for label in labels]


def curated_split(label: str, *, action: str, object: str) -> Split:
    """The split of a label whose action and object an expert has given; either may be empty.

    >>> curated_split("IV Liquid", action="Administered", object="IV liquids").relation
    'administer'

    The label's actor, recipient and code stay, unless the expert has put their words to other use.
    """
    found = assign_roles(words_of(label))
    roles = LabelParts(action=words_of(action), object=words_of(object))
    taken = {word.key for word in roles.action + roles.object}

    def unless_taken(words: Sequence[Word]) -> str:
        return quote(words) if taken.isdisjoint(word.key for word in words) else ""

    return replace(
        _describe(roles),
        action=action,
        object=object,
        actor=unless_taken(found.actor),
        recipient=unless_taken(found.recipient),
        code=unless_taken(found.code),
    )


def _first_word_roles(words: Sequence[Word]) -> LabelParts:
    return LabelParts(action=list(words[:1]), object=list(words[1:]))


def _describe(roles: LabelParts) -> Split:
    french = foreign.is_french(roles.action, roles.object)
    numbered = bool(roles.object and roles.code) and roles.code[-1].position == roles.object[-1].position + 1
    return Split(
        action=quote(roles.action),
        object=quote(roles.object),
        actor=quote(roles.actor),
        recipient=quote(roles.recipient),
        code=quote(roles.code),
        relation=relation_name(roles.action + roles.preposition),
        object_words=concept_name(roles.object, french=french),
        broader=broader_names(roles.object, french=french, numbered=numbered),
    )
