"""Why an event breaks a rule, in words."""

import dataclasses
from collections.abc import Callable, Iterable
from decimal import Decimal

import pyarrow as pa

from kg import arrays
from kg.analyses.business_rules.histories import SECOND, Histories, Values
from kg.analyses.business_rules.rule import DAY, HOUR, MINUTE, BusinessRule
from kg.analyses.business_rules.sentences import duration, filled, joined, quoted, slots_of, times
from kg.analyses.business_rules.templates import TEMPLATES, recorded
from kg.arrays import Ints
from kg.log.traces import NONE


def reasons(rule: BusinessRule, cases: Histories, rows: Ints) -> list[str]:
    why, facts = TEMPLATES[rule.template].why, _Facts(rule, cases, rows)
    why = why.replace("The case", "The object") if rule.of_type else why
    columns = {slot: getattr(facts, slot)() for slot in slots_of(why) if hasattr(facts, slot)}
    pattern = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return [filled(why, rule, **own) for own in pattern] if columns else [filled(why, rule)] * len(rows)


@dataclasses.dataclass(frozen=True)
class _Facts:
    """Each method fills the slot of its name, for each of the rows."""

    rule: BusinessRule
    cases: Histories
    rows: Ints

    def activity(self) -> Iterable[str]:
        return _named(self.cases.log.activity.names, self.cases.activity[self.rows])

    def next(self) -> Iterable[str]:
        return _named(self.cases.log.activity.names, self.cases.activity[self.rows + 1])

    def originator(self) -> Iterable[str]:
        return _named(self.cases.log.originator.names, self.cases.originator[self.rows])

    def count(self) -> Iterable[str]:
        return map(times, self.cases.count(self.cases.of(self.rule.first), self.rows).tolist())

    def second_count(self) -> Iterable[str]:
        return map(times, self.cases.count(self.cases.of(self.rule.second), self.rows).tolist())

    def present(self) -> Iterable[str]:
        return (str(count or "none") for count in self.cases.involved(self.rule.involved, self.rows).tolist())

    def wait(self) -> Iterable[str]:
        since = self.cases.latest(self.cases.of(self.rule.first), self.rows)
        return map(
            _length, (self.cases.waits(since, self.rows, calendar=self.rule.calendar) // SECOND).tolist()
        )

    def recorded(self) -> Iterable[str]:
        return self._said(self.rule.attribute, lambda values: recorded(values, self.rows))

    def change(self) -> Iterable[str]:
        said: dict[int, str] = {}
        for name in self.rule.named_attributes:
            values = self.cases.values(name)
            rows = self.rows[values.changes[self.rows] | bool(self.rule.attribute)]
            old, new = (_spelt(values, codes[rows]) for codes in (values.before, values.own))
            said |= {
                row: f"{quoted(name)} went from {a} to {b}" for row, a, b in zip(rows, old, new, strict=True)
            }
        return map(said.__getitem__, self.rows)

    def lacking(self) -> Iterable[str]:
        names = [*map(quoted, self.rule.among)]
        gaps = zip(
            *(recorded(self.cases.values(name), self.rows) == NONE for name in self.rule.among), strict=True
        )
        return (
            joined([name for name, lacks in zip(names, own, strict=True) if lacks], "and") for own in gaps
        )

    def known_before(self) -> Iterable[str]:
        return self._known(lambda values: values.before[self.rows])

    def known_after(self) -> Iterable[str]:
        return self._known(lambda values: values.after[self.rows])

    def _known(self, at: Callable[[Values], Ints]) -> Iterable[str]:
        said = (self._said(name, at) for name in self.rule.condition.attributes)
        return (joined(own, "and") for own in zip(*said, strict=True))

    def _said(self, name: str, at: Callable[[Values], Ints]) -> Iterable[str]:
        values = self.cases.values(name)
        return [f"{quoted(name)} was {value}" for value in _spelt(values, at(values))]


def _named(names: pa.StringArray, codes: Ints) -> Iterable[str]:
    return map(quoted, names.take(codes).to_pylist())


def _spelt(values: Values, codes: Ints) -> list[str]:
    texts = values.names.take(arrays.codes(codes)).to_pylist()
    return ["unknown" if text is None else text if values.is_number else quoted(text) for text in texts]


def _length(seconds: int) -> str:
    """
    >>> _length(10 * DAY + 75), _length(0)
    ('10 days, 1 minute and 15 seconds', 'no time')
    """
    parts = (
        seconds // DAY * DAY,
        seconds % DAY // HOUR * HOUR,
        seconds % HOUR // MINUTE * MINUTE,
        seconds % MINUTE,
    )
    return joined([duration(Decimal(part)) for part in parts if part], "and") or "no time"
