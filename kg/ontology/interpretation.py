"""What a log's labels are taken to mean: their parts, and the type of object that each is about."""

import dataclasses
import re
from collections.abc import Collection, Sequence
from typing import Self

from kg.analyses.objects.subjects import Subject, Subjects
from kg.ontology.labels.names import Name
from kg.ontology.labels.split import Split
from kg.ontology.labels.things import initials, name_of
from kg.ontology.labels.words import words_of
from kg.ontology.types import Typing, is_of
from kg.words import function_words as closed


@dataclasses.dataclass
class Interpretation:
    """A type goes by the name that the log or its labels give it, whatever the expert calls it."""

    labels: Sequence[str]
    splits: list[Split]
    types: list[str]  # of each label, or the empty name
    words: dict[str, Name]  # of each type's class
    with_ids: Sequence[str]  # the types whose objects the log has
    case_type: str  # empty if the events must tell
    # What the expert has said:
    called: dict[str, str] = dataclasses.field(default_factory=dict)  # for each type that they have shaped
    merged: dict[Name, str] = dataclasses.field(default_factory=dict)  # a class, and the type that took it in
    owners: dict[str, str] = dataclasses.field(default_factory=dict)  # an attribute, and its type

    @classmethod
    def of(
        cls, labels: Sequence[str], splits: Sequence[Split], *, with_ids: Sequence[str], case_type: str
    ) -> Self:
        typing = Typing.of(labels, splits, known=with_ids, case_type=case_type)

        def spelt_out(split: Split, words: Name) -> Split:
            is_short = len(words) > 1 and split.object_words == (initials(words),)  # "PO"
            is_whole = words and name_of(f"{split.action} of {split.object}") == name_of(" ".join(words))
            return (
                dataclasses.replace(split, object_words=words, broader=()) if is_short or is_whole else split
            )

        own = [
            spelt_out(s, typing.names.get(name, ())) for s, name in zip(splits, typing.of_labels, strict=True)
        ]
        if typing.are_statuses:
            own = [
                _as_status(label, split) if name == typing.case_type else split
                for label, split, name in zip(labels, own, typing.of_labels, strict=True)
            ]
        return cls(labels, own, [*typing.of_labels], {**typing.names}, with_ids, typing.case_type)

    @property
    def states(self) -> list[str]:
        """In which each activity leaves an object of its type, if its label says."""
        pairs = zip(self.splits, self.types, strict=True)
        return [split.state if name and is_of(split, self.words[name]) else "" for split, name in pairs]

    def subjects(self, identifiers: Collection[str], incidental: Collection[str] = ()) -> Subjects:
        def subject(label: str, split: Split, name: str) -> Subject:
            is_on_it = name and (split.state or split.acts_on_a_thing) and is_of(split, self.words[name])
            verb = split.relation if is_on_it else ""
            return Subject(name, verb in closed.BEGINNING, verb in closed.CREATING, _performer(label, split))

        return Subjects(
            of_activities=[*map(subject, self.labels, self.splits, self.types)],
            case_type=self.case_type,
            owners=self.owners,
            identifiers=identifiers,
            incidental=incidental,
        )


def _as_status(label: str, split: Split) -> Split:
    """A label such as `New` or `Waiting for parts` is the name of a state as it stands."""
    if split.action and not split.action.lower().endswith("ing"):
        return split
    state = " ".join(word.lower for word in words_of(label))
    return dataclasses.replace(split, state=state, object_words=(), broader=())


def _performer(label: str, split: Split) -> str:
    """The actor, unless it only sends something, or is a key such as `by name`."""
    if not (name := name_of(split.actor)) or split.relation in closed.SEEKING or name[-1] in closed.ASPECTS:
        return ""
    return "" if re.search(rf"(?i)from[\W_]*(the[\W_]+)?{re.escape(split.actor)}", label) else split.actor
