"""What a business rule is: a template, and the things that fill its slots."""

import dataclasses
import hashlib
import itertools
import json
from decimal import Decimal
from typing import Literal

Relation = Literal["<", "<=", "=", "!=", ">=", ">"]

OPPOSITE: dict[Relation, Relation] = {"<": ">=", "<=": ">", "=": "!=", "!=": "=", ">=": "<", ">": "<="}
MINUTE, HOUR, DAY = 60, 3_600, 86_400

_SYMMETRIC = ("excludes", "as-often", "four-eyes")
_LISTS = {
    **dict.fromkeys(("starts-with", "ends-with", "next-step", "none-after"), "activities"),
    **dict.fromkeys(("records", "fixed"), "attributes"),
    "done-by": "people",
}


@dataclasses.dataclass(frozen=True)
class Comparison:
    """An attribute against a number, a text, or the sum of other attributes. It fails if one is unknown."""

    attribute: str
    relation: Relation
    value: Decimal | str | tuple[str, ...]

    @property
    def attributes(self) -> tuple[str, ...]:
        return self.attribute, *(self.value if isinstance(self.value, tuple) else ())

    @property
    def opposite(self) -> "Comparison":
        return dataclasses.replace(self, relation=OPPOSITE[self.relation])


@dataclasses.dataclass(frozen=True)
class Condition:
    terms: tuple[Comparison, ...] = ()
    joint: Literal["and", "or"] = "and"

    @property
    def attributes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for term in self.terms for name in term.attributes))


@dataclasses.dataclass(frozen=True)
class BusinessRule:
    """It names activities, people and attributes as the log does, so that it can be put to any log."""

    template: str
    first: str = ""
    second: str = ""
    _: dataclasses.KW_ONLY
    activities: tuple[str, ...] = ()  # in place of `first`, where a rule is about several
    attribute: str = ""
    among: tuple[str, ...] = ()  # the activities, people, attributes or values that it lists
    number: Decimal = Decimal(0)  # of times, of seconds, or a factor
    condition: Condition = Condition()

    @property
    def lists(self) -> str:
        """What the statement's list, if it has one, is a list of."""
        return _LISTS.get(self.template, "values")

    @property
    def named_activities(self) -> tuple[str, ...]:
        listed = self.among if self.lists == "activities" else ()
        return tuple(dict.fromkeys(filter(None, (self.first, self.second, *self.activities, *listed))))

    @property
    def named_attributes(self) -> tuple[str, ...]:
        listed = self.among if self.lists == "attributes" else ()
        return tuple(filter(None, (self.attribute, *listed, *self.condition.attributes)))

    @property
    def quantities(self) -> tuple[str, ...]:
        """The attributes that must be numbers."""
        compared = (term.attributes for term in self.condition.terms if not isinstance(term.value, str))
        return (self.attribute,) if self.template == "scales" else tuple(itertools.chain(*compared))

    @property
    def id(self) -> str:
        """From what it says about which things. More data may move its numbers and lists, but not this.

        >>> BusinessRule("deadline", "Order", "Ship", number=Decimal(DAY)).id
        'deadline-4287719ba5'
        """
        pair = sorted if self.template in _SYMMETRIC else list
        terms = [
            (*term.attributes, term.relation[0], term.value if isinstance(term.value, str) else "")
            for term in self.condition.terms
        ]
        things = [pair([self.first, self.second]), sorted(self.activities), self.attribute, sorted(terms)]
        return f"{self.template}-{hashlib.sha256(json.dumps(things).encode()).hexdigest()[:10]}"
