"""Rules about how many objects of each type an activity involves."""

import collections
from collections.abc import Iterator
from decimal import Decimal

from kg.analyses.business_rules.evidence import LEAST_CASES, Proposal, may_be_kept
from kg.analyses.business_rules.rule import BusinessRule
from kg.analyses.business_rules.sample import Sample


def of_objects(sample: Sample) -> Iterator[Proposal]:
    """Only "some" and "one" are proposed. Chance is how the type takes part in all events."""
    objects = sample.log.objects
    for name in objects.types if objects else ():
        assert objects
        everywhere = objects.involved(name)
        none, several = float((everywhere == 0).mean()), float((everywhere > 1).mean())
        groups = collections.defaultdict(list)
        for label in sorted(sample.common):
            counts = sample.involved(name, rows := sample.own(label))
            has_some, has_one_at_most = (
                may_be_kept(sample.cases(rows), sample.cases(rows[wrong]), sample.tolerance)
                for wrong in (counts == 0, counts > 1)
            )
            if has_some:
                groups["involves" if has_one_at_most else "involves-at-least"].append(label)
            elif has_one_at_most and (counts == 1).sum() >= LEAST_CASES:
                groups["involves-at-most"].append(label)
        chances = {"involves": none + several, "involves-at-least": none, "involves-at-most": several}
        for template, labels in groups.items():
            rule = BusinessRule(template, activities=tuple(labels), involved=name, number=Decimal(1))
            # Where the log has no cases, that every event has such an object is what stands in for them.
            if chances[template] or (sample.log.unit == "event" and template != "involves-at-most"):
                yield Proposal(rule, chances[template])
