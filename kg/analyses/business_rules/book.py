"""The rule book: the rules of the cases and of each type of object, with none said twice, and ranked."""

import collections
import dataclasses
import math
from collections.abc import Iterator
from typing import Self

import numpy as np

from kg.analyses import counts
from kg.analyses.business_rules import RuleOptions
from kg.analyses.business_rules.rule import BusinessRule
from kg.analyses.business_rules.rule_set import MOST_EXCEPTIONS, CountedRule, RuleSet
from kg.analyses.business_rules.sentences import statement
from kg.analyses.business_rules.templates import OF_EVENTS
from kg.analyses.study import Study
from kg.arrays import Mask
from kg.errors import InputError

# How much an expert wants to hear of a template, where that is not 1. A map of the process shows the others.
_INTEREST = {
    **dict.fromkeys(("timer", "only-when", "whenever"), 8),
    **dict.fromkeys(("deadline", "waiting-period", "scales", "four-eyes"), 6),
    **dict.fromkeys(("only-after", "followed-by", "excludes", "done-by", "role", "same-person"), 3),
    "known": 0,
}
_OF_ITS_TYPE = ("starts-with", "ends-with")  # these tell of a type's life, even if another's is alike


@dataclasses.dataclass(frozen=True)
class Book:
    entries: list[CountedRule]  # the expert's, then the most telling first, and lastly the rejected
    implied: list[BusinessRule]
    notes: list[str]

    @classmethod
    def of(cls, study: Study, options: RuleOptions) -> Self:
        log, verdicts = study.recorded, study.verdicts
        _require_types(log)
        sets = {
            name: RuleSet.of(
                scope.run([counts.ANALYSIS], options),
                verdicts.on(name),
                options.tolerance,
                log.lives.unsettled(name) if name else (),
            )
            for name, scope in _scopes(log)
        }
        entries = [
            dataclasses.replace(entry, rule=entry.rule.about(name))
            for name, own in sets.items()
            for entry in own.entries
            if (entry.status != "proposed" or not name or name in log.lives.living)
        ]
        entries = _without_echoes(entries, log) if len(sets) > 1 else entries
        some = study.published(next(log.sample.split(1)))
        attributes = [one.name for one in some.event_attributes + some.case_attributes]
        attributes += [one.attribute.name for one in some.objects.histories] if some.objects else []
        types = some.objects.types if some.objects else []
        notes = [*verdicts.unmatched(some.activity.names.to_pylist(), attributes, types)]
        if any(entry.applies - entry.holds > MOST_EXCEPTIONS for entry in entries):
            notes.append(
                f"Only {MOST_EXCEPTIONS:,} exceptions to a rule are listed. kg check gives them all."
            )
        implied = [rule.about(name) for name, own in sets.items() for rule in own.implied]
        return cls(_ranked(entries, {name: own.cases for name, own in sets.items()}), implied, notes)


def _require_types(log: Study) -> None:
    """An expert's rule that could not be judged would pass for one that is kept."""
    objects = log.sample.objects
    types = [name for name in objects.types if objects.involved(name).any()] if objects else []
    for rule, status in log.verdicts.by_id.values():
        lacks_cases = log.sample.unit == "event" and not rule.of_type and rule.template not in OF_EVENTS
        if status != "rejected" and (lacks_cases or rule.of_type not in ("", *types)):
            raise InputError(
                f"{statement(rule)!r} is about {repr(rule.of_type) if rule.of_type else 'cases'}, which have "
                f"no events in this log. Its types of object are {', '.join(map(repr, types)) or 'none'}, "
                "and a rule about one begins: For each “T” object, ..."
            )


def _scopes(log: Study) -> Iterator[tuple[str, Study]]:
    """The log itself, and the traces of each type that has a life, or that an expert speaks of."""
    yield "", log
    if objects := log.sample.objects:
        for name in objects.types:
            is_wanted = name in log.verdicts.types or (name in log.lives.living and name != objects.case_type)
            yield from [(name, log.of_type(name))] if is_wanted and objects.involved(name).any() else []


def _without_echoes(entries: list[CountedRule], log: Study) -> list[CountedRule]:
    """Items are confirmed and paid along with their order, so that is the order's rule and not theirs.

    Nor does a type repeat what the case or a coarser type says, unless it has those events to itself.
    """
    shared, single = _ownership(log, {entry.rule.of_type for entry in entries})
    kept: list[CountedRule] = []
    applies: dict[str, int] = {}  # by what a rule says
    for entry in sorted(entries, key=lambda one: (bool(one.rule.of_type), one.applies, one.rule.of_type)):
        rule, said = entry.rule, [part.about("").id for part in entry.rule.parts]
        named = {rule.first} if rule.template == "next-step" else {*rule.named_activities}
        is_own = named.isdisjoint(shared[rule.of_type])
        is_anothers = not is_own and named <= shared[rule.of_type] and any(named <= own for own in single)
        is_said = all(one in applies and not (is_own and entry.applies > applies[one]) for one in said)
        if entry.status != "proposed" or rule.template in _OF_ITS_TYPE or not (is_anothers or is_said):
            kept.append(entry)
            applies |= dict.fromkeys(said, entry.applies)
    return kept


def _ownership(log: Study, types: set[str]) -> tuple[dict[str, set[str]], list[set[str]]]:
    """For each type, the activities that several objects share, and those that always have just one."""
    whole = log.lives.log
    assert whole.objects
    assert whole.sequence is not None
    labels = log.published(next(whole.split(1))).activity.names

    def having(rows: Mask) -> set[str]:
        return {*labels.take(np.unique(whole.activity.codes[rows])).to_pylist()}

    counts = {name: whole.objects.involved(name)[whole.sequence] for name in types}
    single = [having(counts[name] == 1) - having(counts[name] != 1) for name in types]
    return {name: having(counts[name] > 1) for name in types}, single


def _ranked(entries: list[CountedRule], cases: dict[str, float]) -> list[CountedRule]:
    """A rule tells much if it governs many cases, chance would often break it, and a few cases do.

    The second of a template tells half as much as it would alone, and the third a third.
    """

    def telling(entry: CountedRule) -> float:
        bits = -math.log2(1 - min(entry.chance, 0.75))
        bits *= 1.5 if entry.holds < entry.applies else 1
        return round(
            _INTEREST.get(entry.rule.template, 1)
            * bits
            * math.pow(entry.holds / max(cases[entry.rule.of_type], 1), 0.25),
            9,
        )

    turns: collections.Counter[str] = collections.Counter()
    worth = {}
    for entry in sorted(entries, key=lambda entry: (-telling(entry), entry.rule.id)):
        turns[entry.rule.template] += 1
        worth[entry.rule.id] = telling(entry) / turns[entry.rule.template]
    place = {"written": 0, "accepted": 0, "proposed": 1, "rejected": 2}
    return sorted(entries, key=lambda entry: (place[entry.status], -worth[entry.rule.id], entry.rule.id))
