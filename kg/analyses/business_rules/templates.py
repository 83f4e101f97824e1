"""The templates: each one's sentence, and the events that break it.

A template's meaning is its query in `shapes/business-rules/`. The function here is its fast path.
"""

import dataclasses
import operator
from collections.abc import Callable
from decimal import Decimal
from typing import Literal

import numpy as np

from kg.analyses.business_rules.histories import SECOND, Histories, Values, listed
from kg.analyses.business_rules.rule import DAY, BusinessRule, Comparison, Condition
from kg.arrays import Floats, Ints, Mask
from kg.log.traces import NONE

Kind = Literal["order", "count", "time", "people", "data", "decision"]
Judged = tuple[Ints, Mask]  # the rows that a rule applies to, and which of them break it
Judge = Callable[[BusinessRule, Histories], Judged]

ABOUT = Decimal("0.1")  # how far from a factor is still about that factor

_RELATIONS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, ">=": operator.ge, ">": operator.gt}


@dataclasses.dataclass(frozen=True)
class Template:
    kind: Kind
    sentence: str  # the slots are those of `sentences`
    why: str  # said of an event that breaks it; `reasons` has further slots
    judge: Judge
    may_mend: bool  # whether a case that breaks it may yet come to keep it
    wants: str  # the slot of the activity whose absence breaks it
    of_object: str  # the sentence as it goes on after the name of a type

    @property
    def query(self) -> str:
        """The name of its file, which is that of its fast path."""
        return self.judge.__name__.strip("_").replace("_", "-")


TEMPLATES: dict[str, Template] = {}
# These judge each event by itself, and so need no cases.
OF_EVENTS = {
    "known",
    "done-by",
    "role",
    "values-at",
    "values",
    "records",
    "involves",
    "involves-at-least",
    "involves-at-most",
}


def judge(rule: BusinessRule, cases: Histories) -> Judged:
    return TEMPLATES[rule.template].judge(rule, cases)


def _template(
    name: str,
    kind: Kind,
    sentence: str,
    why: str,
    *,
    may_mend: bool = False,
    wants: str = "",
    of_object: str = "",
) -> Callable[[Judge], Judge]:
    of_object = of_object or sentence[0].lower() + sentence[1:]
    return lambda judge: (
        TEMPLATES.setdefault(name, Template(kind, sentence, why, judge, may_mend, wants, of_object)).judge
    )


@_template(
    "only-after", "order", "{second} happens only after {first}.", "No {first} came before.", wants="first"
)
def _only_after(rule: BusinessRule, cases: Histories) -> Judged:
    rows = cases.of(rule.second)
    return rows, cases.latest(cases.of(rule.first), rows) == NONE


@_template(
    "followed-by",
    "order",
    "Every {first} is followed, sooner or later, by {second}.",
    "No {second} follows.",
    may_mend=True,
    wants="second",
)
def _followed_by(rule: BusinessRule, cases: Histories) -> Judged:
    rows = cases.of(rule.first)
    return rows, cases.soonest(cases.of(rule.second), rows) == NONE


@_template(
    "excludes",
    "order",
    "A case with {first} has no {second}.",
    "The case has {second} too.",
    of_object="{first} rules out {second}.",
)
def _excludes(rule: BusinessRule, cases: Histories) -> Judged:
    rows = cases.of(rule.first)
    return rows, cases.count(cases.of(rule.second), rows) > 0


@_template(
    "needs",
    "order",
    "A case with {first} also has {second}.",
    "The case has no {second}.",
    may_mend=True,
    wants="second",
    of_object="{first} goes with {second}.",
)
def _needs(rule: BusinessRule, cases: Histories) -> Judged:
    rows = cases.of(rule.first)
    return rows, cases.count(cases.of(rule.second), rows) == 0


@_template("never-after", "order", "{second} never happens after {first}.", "{first} came before.")
def _never_after(rule: BusinessRule, cases: Histories) -> Judged:
    firsts, rows = cases.of(rule.first), cases.of(rule.second)
    rows = rows[cases.count(firsts, rows) > 0]
    return rows, cases.latest(firsts, rows) != NONE


@_template("none-after", "order", "After {first} there is no {any}.", "{activity} follows {first}.")
def _none_after(rule: BusinessRule, cases: Histories) -> Judged:
    firsts, rows = cases.of(rule.first), cases.of(rule.first, *rule.among)
    is_after = cases.latest(firsts, rows) != NONE
    applies = is_after | np.isin(rows, firsts, kind="table")
    return rows[applies], (is_after & ~_unlisted(rule, cases, rows)[1])[applies]


@_template(
    "alternates",
    "order",
    "{second} is repeated only with {first} in between.",
    "No {first} came since the last one.",
    wants="first",
)
def _alternates(rule: BusinessRule, cases: Histories) -> Judged:
    rows = cases.of(rule.second)
    again = np.diff(cases.case[rows]) == 0
    return rows[1:][again], cases.latest(cases.of(rule.first), rows[1:][again]) <= rows[:-1][again]


@_template(
    "starts-with",
    "order",
    "Every case starts with {any}.",
    "The case starts with {activity}.",
    of_object="the first step is {any}.",
)
def _starts_with(rule: BusinessRule, cases: Histories) -> Judged:
    return _unlisted(rule, cases, cases.firsts)


@_template(
    "ends-with",
    "order",
    "Every case ends with {any}.",
    "The case ends with {activity}.",
    may_mend=True,
    of_object="the last step is {any}.",
)
def _ends_with(rule: BusinessRule, cases: Histories) -> Judged:
    return _unlisted(rule, cases, cases.lasts)


@_template("next-step", "order", "The step after {first} can only be {any}.", "The next step is {next}.")
@_template("final", "order", "Nothing happens after {first}.", "The next step is {next}.")
def _next_step(rule: BusinessRule, cases: Histories) -> Judged:
    rows = cases.of(rule.first)
    following = (rows + 1) % max(len(cases), 1)
    return rows, ~cases.opens[following] & _unlisted(rule, cases, following)[1]


@_template("known", "order", "No activity exists but {known}.", "The build never saw {activity}.")
def _known(rule: BusinessRule, cases: Histories) -> Judged:
    return _unlisted(rule, cases, np.arange(len(cases)))


@_template(
    "always",
    "count",
    "Every case has {first}.",
    "The case has no {first}.",
    may_mend=True,
    wants="first",
    of_object="{first} happens at least once.",
)
def _always(rule: BusinessRule, cases: Histories) -> Judged:
    return cases.lasts, cases.count(cases.of(rule.first), cases.lasts) == 0


@_template(
    "at-most",
    "count",
    "{first} happens at most {times} in a case.",
    "The case has it {count}.",
    of_object="{first} happens at most {times}.",
)
def _at_most(rule: BusinessRule, cases: Histories) -> Judged:
    rows = cases.of(rule.first)
    case = cases.case[rows]
    return rows, np.arange(len(rows)) - np.searchsorted(case, case) >= int(rule.number)


@_template(
    "as-often",
    "count",
    "{first} happens as often as {second} in a case.",
    "The case has {first} {count}, and {second} {second_count}.",
    may_mend=True,
    of_object="{first} happens as often as {second}.",
)
def _as_often(rule: BusinessRule, cases: Histories) -> Judged:
    firsts, seconds = (cases.count(cases.of(label), cases.lasts) for label in (rule.first, rule.second))
    has_either = firsts + seconds > 0
    return cases.lasts[has_either], (firsts != seconds)[has_either]


@_template("involves", "count", "Every {activities} involves exactly {objects}.", "It involves {present}.")
@_template(
    "involves-at-least", "count", "Every {activities} involves at least {objects}.", "It involves {present}."
)
@_template(
    "involves-at-most", "count", "Every {activities} involves at most {objects}.", "It involves {present}."
)
def _involves(rule: BusinessRule, cases: Histories) -> Judged:
    rows, (least, most) = cases.of(*rule.activities), bounds(rule)
    counts = cases.involved(rule.involved, rows)
    return rows, (counts < int(least)) | (counts > int(most))


@_template("timer", "time", "{second} comes exactly {period} after {first}.", "It came after {wait}.")
@_template("deadline", "time", "{second} comes within {period} of {first}.", "It came after {wait}.")
@_template(
    "waiting-period", "time", "{second} comes at least {period} after {first}.", "It came after {wait}."
)
def _in_time(rule: BusinessRule, cases: Histories) -> Judged:
    since, rows = cases.spans(rule.first, rule.second)
    waits = cases.waits(since, rows, calendar=rule.calendar)
    least, most = (int(bound * SECOND) for bound in bounds(rule))
    return rows, (waits < least) | (waits > most)


@_template("done-by", "people", "Nobody but {people} does {activities}.", "{originator} did it.")
def _done_by(rule: BusinessRule, cases: Histories) -> Judged:
    rows = _signed(cases, *rule.activities)
    return rows, ~listed(cases.log.originator.names, rule.among)[cases.originator[rows]]


@_template(
    "four-eyes", "people", "{second} is never done by the same person as {first}.", "{originator} did both."
)
def _four_eyes(rule: BusinessRule, cases: Histories) -> Judged:
    return _did_first(rule, cases)


@_template(
    "same-person",
    "people",
    "{second} is always done by the same person as {first}.",
    "{originator} did it, and no {first}.",
)
def _same_person(rule: BusinessRule, cases: Histories) -> Judged:
    rows, did_first = _did_first(rule, cases)
    return rows, ~did_first


@_template("role", "people", "Nobody does {activities} unless their {attribute} is {any}.", "{recorded}.")
@_template("values-at", "data", "At {activities}, {attribute} is always {any}.", "{recorded}.")
def _values_at(rule: BusinessRule, cases: Histories) -> Judged:
    values, rows = cases.values(rule.attribute), cases.of(*rule.activities)
    return _unlisted_values(rule, values, rows[recorded(values, rows) != NONE])


@_template("values", "data", "{attribute} is always {any}.", "{recorded}.")
def _values(rule: BusinessRule, cases: Histories) -> Judged:
    values = cases.values(rule.attribute)
    rows = (
        cases.firsts[values.before[cases.firsts] != NONE]
        if values.of_case
        else np.flatnonzero(values.own != NONE)
    )
    return _unlisted_values(rule, values, rows)


@_template("records", "data", "{first} always records {all}.", "It lacks {lacking}.")
def _records(rule: BusinessRule, cases: Histories) -> Judged:
    rows = cases.of(rule.first)
    return rows, np.any([recorded(cases.values(name), rows) == NONE for name in rule.among], axis=0)


@_template(
    "constant",
    "data",
    "{attribute} never changes within a case.",
    "{change}.",
    of_object="{attribute} never changes.",
)
@_template(
    "fixed", "data", "A case keeps its {all} throughout.", "{change}.", of_object="no value of {all} changes."
)
def _constant(rule: BusinessRule, cases: Histories) -> Judged:
    applies, is_broken = np.zeros((2, len(cases)), np.bool_)
    for values in map(cases.values, rule.named_attributes):
        applies |= (recorded(values, np.arange(len(cases))) != NONE) & (values.before != NONE)
        is_broken |= values.changes
    return np.flatnonzero(applies), is_broken[applies]


@_template("scales", "data", "{first} multiplies {attribute} by about {factor}.", "{change}.")
def _scales(rule: BusinessRule, cases: Histories) -> Judged:
    rows, before, now = changes(cases, rule.first, rule.attribute)
    least, most = (float(factor) * before for factor in bounds(rule))
    return rows, (difference(now, least) < 0) | (difference(now, most) > 0)


@_template("only-when", "decision", "{first} happens only when {condition}.", "{known_before}.")
def _only_when(rule: BusinessRule, cases: Histories) -> Judged:
    rows = cases.of(rule.first)
    return rows, ~holds(rule.condition, cases, lambda values: values.before[rows])


@_template(
    "whenever",
    "decision",
    "After {first}, {second} follows whenever {condition}.",
    "{known_after}, and no {second} follows.",
    may_mend=True,
    wants="second",
)
def _whenever(rule: BusinessRule, cases: Histories) -> Judged:
    rows, is_unanswered = _followed_by(rule, cases)
    applies = holds(rule.condition, cases, lambda values: values.after[rows])
    return rows[applies], is_unanswered[applies]


def timer_slack(period: int) -> float:
    """A timer may be off by a twentieth, and by half a day at most."""
    return min(period / 20, DAY / 2)


def bounds(rule: BusinessRule) -> tuple[Decimal, Decimal]:
    """The least and the most that it allows: seconds, objects, or a factor."""
    number, endless = rule.number, Decimal(290 * 365 * DAY)
    if rule.template in ("deadline", "involves-at-most"):
        return Decimal(0), number
    if rule.template in ("waiting-period", "involves-at-least"):
        return number, endless
    slack = {"timer": Decimal(str(timer_slack(int(number)))), "scales": number * ABOUT}.get(rule.template, 0)
    return number - slack, number + slack


def recorded(values: Values, rows: Ints) -> Ints:
    """What these events record, which a value of the whole case counts for."""
    return (values.before if values.of_case else values.own)[rows]


def changes(cases: Histories, activity: str, attribute: str) -> tuple[Ints, Floats, Floats]:
    """Where an activity records a number in place of a positive one: the rows, the old and the new."""
    values, rows = cases.values(attribute), cases.of(activity)
    before, now = values.numbers[values.before[rows]], values.numbers[values.own[rows]]
    both = (before > 0) & ~np.isnan(now)
    return rows[both], before[both], now[both]


def difference(left: Floats, right: Floats | float) -> Floats:
    """Zero where decimals would be equal: in floats, 0.1 + 0.2 is not 0.3."""
    return np.where(np.isclose(left, right, rtol=4e-15, atol=0), 0, left - right)


def holds(condition: Condition, cases: Histories, at: Callable[[Values], Ints]) -> Mask:
    """`at` gives an attribute's codes at the moments in question."""
    terms = [_is_true(term, cases, at) for term in condition.terms]
    found: Mask = np.all(terms, axis=0) if condition.joint == "and" else np.any(terms, axis=0)
    return found


def _is_true(term: Comparison, cases: Histories, at: Callable[[Values], Ints]) -> Mask:
    if isinstance(term.value, str):
        codes = at(values := cases.values(term.attribute))
        gap = np.where(codes == NONE, np.nan, ~listed(values.names, (term.value,))[codes])
    else:
        left, *others = (values.numbers[at(values)] for values in map(cases.values, term.attributes))
        gap = difference(
            left, float(term.value) if isinstance(term.value, Decimal) else np.sum(others, axis=0)
        )
    is_true: Mask = np.abs(gap) > 0 if term.relation == "!=" else _RELATIONS[term.relation](gap, 0)
    return is_true


def _unlisted(rule: BusinessRule, cases: Histories, rows: Ints) -> Judged:
    return rows, ~listed(cases.log.activity.names, rule.among)[cases.activity[rows]]


def _unlisted_values(rule: BusinessRule, values: Values, rows: Ints) -> Judged:
    return rows, ~listed(values.names, rule.among)[recorded(values, rows)]


def _signed(cases: Histories, *labels: str) -> Ints:
    """The rows of these activities that have an originator."""
    rows = cases.of(*labels)
    return np.extract(cases.originator[rows] != NONE, rows)


def _did_first(rule: BusinessRule, cases: Histories) -> Judged:
    """Each `second` in a case with a `first`, and whether its originator did a `first` there."""
    firsts, rows = _signed(cases, rule.first), _signed(cases, rule.second)
    rows = rows[cases.count(firsts, rows) > 0]
    people = np.int64(len(cases.log.originator.names))
    doers, earlier = (cases.case[at] * people + cases.originator[at] for at in (rows, firsts))
    return rows, np.isin(doers, earlier)
