"""What a business rule is: a template, and the things that fill its slots."""

import dataclasses
import hashlib
import itertools
import json
from collections.abc import Container
from decimal import Decimal
from typing import Literal

Relation = Literal["<", "<=", "=", "!=", ">=", ">"]

OPPOSITE: dict[Relation, Relation] = {"<": ">=", "<=": ">", "=": "!=", "!=": "=", ">=": "<", ">": "<="}
MINUTE, HOUR, DAY = 60, 3_600, 86_400

_SYMMETRIC = ("excludes", "as-often", "four-eyes")
_OF_EACH = ("none-after", "records", "fixed")  # these say the same of each thing on their list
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
    number: Decimal = Decimal(0)  # of times, of seconds or of objects, or a factor
    calendar: bool = False  # whether those seconds are days of the calendar
    condition: Condition = Condition()
    involved: str = ""  # the type of object that it counts
    of_type: str = ""  # the type whose objects it is about, in place of cases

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

    def about(self, of_type: str) -> "BusinessRule":
        return dataclasses.replace(self, of_type=of_type)

    @property
    def parts(self) -> list["BusinessRule"]:
        """One for each activity or attribute, if it says the same of several."""
        if self.template == "none-after":
            return [
                BusinessRule("never-after", self.first, second, of_type=self.of_type) for second in self.among
            ]
        return [self._of((one,)) for one in self._several] or [self]

    def without(self, ids: Container[str]) -> "BusinessRule | None":
        """What is left of it without the parts that have these ids."""
        is_left = [part.id not in ids for part in self.parts]
        if all(is_left) or not any(is_left):
            return self if all(is_left) else None
        return self._of(tuple(itertools.compress(self._several, is_left)))

    @property
    def _several(self) -> tuple[str, ...]:
        return self.among if self.template in _OF_EACH else self.activities

    def _of(self, several: tuple[str, ...]) -> "BusinessRule":
        if self.template in _OF_EACH:
            return dataclasses.replace(self, among=several)
        return dataclasses.replace(self, activities=several)

    @property
    def id(self) -> str:
        """From what it says about which things. More data may move its numbers, but not this.

        >>> BusinessRule("deadline", "Order", "Ship", number=Decimal(DAY)).id
        'deadline-4287719ba5'
        """
        pair = sorted if self.template in _SYMMETRIC else list
        terms = [
            (*term.attributes, term.relation[0], term.value if isinstance(term.value, str) else "")
            for term in self.condition.terms
        ]
        things = [pair([self.first, self.second]), sorted(self._several), self.attribute, sorted(terms)]
        things += [[self.involved, self.of_type]] if self.involved or self.of_type else []
        return f"{self.template}-{hashlib.sha256(json.dumps(things).encode()).hexdigest()[:10]}"
