"""What an expert has said of rules. A verdict quotes its rule in full, so it needs no earlier build."""

import dataclasses
from collections.abc import Collection, Iterable, Iterator
from typing import Literal, Self

from kg import arrays
from kg.analyses.business_rules.rule import BusinessRule, Comparison
from kg.analyses.business_rules.sentences import parse, statement
from kg.errors import InputError
from kg.log.pseudonyms import Pseudonyms
from kg.options import suggestion

Status = Literal["proposed", "accepted", "rejected", "written"]


@dataclasses.dataclass(frozen=True)
class Verdicts:
    by_id: dict[str, tuple[BusinessRule, Status]] = dataclasses.field(default_factory=dict)

    @classmethod
    def of(cls, sentences: Iterable[tuple[str, Status]]) -> Self:
        return cls._of((parse(sentence), status) for sentence, status in sorted(sentences))

    def parts(self, *statuses: Status) -> set[str]:
        """The ids of all that has one of these statuses. A verdict on a list is one on each thing in it."""
        return {part.id for rule, status in self.by_id.values() if status in statuses for part in rule.parts}

    @property
    def types(self) -> set[str]:
        """Those whose objects some rule is about."""
        return {rule.of_type for rule, _ in self.by_id.values() if rule.of_type}

    def on(self, of_type: str) -> Self:
        """Those on one type of object, as if its objects were cases; or those on cases, for no type."""
        return self._of((r.about(""), status) for r, status in self.by_id.values() if r.of_type == of_type)

    def under(self, pseudonyms: Pseudonyms, activities: Collection[str]) -> Self:
        """For the published log, which has these activities. What it lacks may name someone too."""

        def activity(label: str) -> str:
            published = pseudonyms.in_label(label)
            return published if published in activities else pseudonyms.in_text(label)

        def attribute(name: str) -> str:
            published = pseudonyms.name_of(name)
            return published if published in pseudonyms.policy.columns else pseudonyms.in_heading(name)

        def values(name: str, texts: Iterable[str]) -> tuple[str, ...]:
            treatment = pseudonyms.policy.columns.get(attribute(name), "opaque") if name else "people"
            return tuple(pseudonyms.in_values(arrays.strings(texts), treatment).to_pylist())

        def term(one: Comparison) -> Comparison:
            value = tuple(map(attribute, one.value)) if isinstance(one.value, tuple) else one.value
            value = values(one.attribute, [value])[0] if isinstance(value, str) else value
            return Comparison(attribute(one.attribute), one.relation, value)

        def hidden(rule: BusinessRule) -> BusinessRule:
            each = {"activities": activity, "attributes": attribute}.get(rule.lists)
            return dataclasses.replace(
                rule,
                first=activity(rule.first),
                second=activity(rule.second),
                activities=tuple(map(activity, rule.activities)),
                attribute=attribute(rule.attribute),
                involved=pseudonyms.in_heading(rule.involved),
                of_type=pseudonyms.in_heading(rule.of_type),
                among=tuple(map(each, rule.among)) if each else values(rule.attribute, rule.among),
                condition=dataclasses.replace(rule.condition, terms=tuple(map(term, rule.condition.terms))),
            )

        return self._of((hidden(rule), status) for rule, status in self.by_id.values())

    def unmatched(self, activities: list[str], attributes: list[str], types: list[str]) -> Iterator[str]:
        """A note for each rule that names something which the log lacks: it may be misspelt."""
        for rule, _ in self.by_id.values():
            for kind, named, known in (
                ("activity", rule.named_activities, activities),
                ("attribute", rule.named_attributes, attributes),
                ("type of object", tuple(filter(None, (rule.of_type, rule.involved))), types),
            ):
                for name in (name for name in named if name not in known):
                    near = suggestion(name, known)
                    yield f"The curated rule {rule.id} names the {kind} {name!r}, which the log lacks.{near}"

    @classmethod
    def _of(cls, verdicts: Iterable[tuple[BusinessRule, Status]]) -> Self:
        """A rule that is rejected may be written again with other numbers, but none can have two verdicts."""
        by_id: dict[str, tuple[BusinessRule, Status]] = {}
        for rule, status in sorted(verdicts, key=lambda verdict: verdict[1] == "rejected"):
            earlier, was = by_id.setdefault(rule.id, (rule, status))
            is_replaced = status == "rejected" and earlier != rule
            if not is_replaced and (earlier, was) != (rule, status):
                raise InputError(
                    f"Two verdicts are on one rule: {statement(earlier)!r} is {was}, and {statement(rule)!r} "
                    f"is {status}. Keep one."
                )
        return cls(by_id)
