"""What a log's labels and headings are about. The ontology reads them, and the analyses count by that."""

import dataclasses
from collections.abc import Collection, Mapping, Sequence

CASE = "Case"  # the type of the cases, where nothing says what they are about


@dataclasses.dataclass(frozen=True)
class Subject:
    """What one label says."""

    type: str = ""  # of the object that it is about
    begins: bool = False  # that object's life, as "submit" does
    creates: bool = False  # so each of its events has a new object
    actor: str = ""


@dataclasses.dataclass(frozen=True, kw_only=True)
class Subjects:
    of_activities: Sequence[Subject] = ()  # by code
    case_type: str = ""  # empty if the events must tell
    owners: Mapping[str, str] = dataclasses.field(default_factory=dict)  # an expert's type for an attribute
    identifiers: Collection[str] = ()  # the attributes that hold the ids of objects
    incidental: Collection[str] = ()  # those that a logger adds, which belong to no object and obey no rule
