"""The cases on which rules are looked for. What is found there is then counted on the whole log.

Each activity is studied on a fair draw of its own cases, so a rare one has all of them and a common one a
few thousand. The draw goes by a hash of the case's id, and so is the same for any partitioning.
"""

import dataclasses
import functools
import re
from collections.abc import Container, Sequence
from typing import Self

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from kg import arrays
from kg.analyses.business_rules.evidence import LEAST_CASES, is_beyond_chance, may_be_kept
from kg.analyses.business_rules.histories import Histories
from kg.analyses.business_rules.rule import BusinessRule
from kg.analyses.business_rules.templates import judge
from kg.analyses.counts.mine import MINED_ACTIVITIES, TOTALS
from kg.analyses.study import Study
from kg.analyses.tally import Tally
from kg.arrays import Floats, Ints, Mask
from kg.log.eventlog import EventLog
from kg.log.traces import NONE, Traces

MOST_ACTIVITIES = 300  # the commonest, about which rules are looked for
MOST_CASES = 4_000  # of an activity
MOST_EVENTS = 1_000_000  # above which an activity gets fewer cases, if cases are long and activities many
MOST_ATTRIBUTES = 40  # those that most cases have

_VARIANT = re.compile(r"(?i)variant(.index)?")  # a mining tool's name for the way that the case went


class Sample(Histories):
    def __init__(
        self,
        log: EventLog,
        drawn: Mask,
        tolerance: float,
        rejected: Container[str],
        unfit: Container[str],
    ) -> None:
        super().__init__(log)
        self.tolerance = tolerance
        self.rejected = rejected  # the ids of rules that must not stand for others
        self._unfit = unfit  # the attributes that were not known all along, or that a logger added
        self.drawn = drawn[self.rows]  # whether the event's case was drawn for the event's activity

    @classmethod
    def of_study(
        cls, study: Study, tolerance: float, rejected: Container[str], unfit: Container[str]
    ) -> Self:
        draw = study.gather(functools.partial(_Draw.of, odds=_odds(study)))
        order = np.lexsort((np.concatenate([log.case_copies for log in draw.logs]), draw.lots))
        log = EventLog.joined(draw.logs)
        return cls(
            study.published(log.take(order)), draw.drawn[log.rows_of(order)], tolerance, rejected, unfit
        )

    @functools.cached_property
    def common(self) -> list[str]:
        """The activities that have enough cases, the commonest first."""
        cases = {label: self.cases(self.of(label)) for label in self.labels}
        enough = (label for label in self.labels if cases[label] >= LEAST_CASES)
        return sorted(enough, key=lambda label: -cases[label])[:MOST_ACTIVITIES]

    @functools.cached_property
    def columns(self) -> list[str]:
        """The attributes to study, those with most values first."""
        useful = (
            one
            for one in self.attributes.values()
            if one.datatype != "dateTime" and not _VARIANT.fullmatch(one.name) and one.name not in self._unfit
        )
        gaps = {one.name: one.values.null_count / max(len(one.values), 1) for one in useful}
        of_cases = {one.name for one in self.log.case_attributes}
        return sorted(gaps, key=lambda name: (name in of_cases, gaps[name], name))[:MOST_ATTRIBUTES]

    def describes_activities(self, name: str) -> bool:
        """Whether an attribute, such as a code or a department, mostly follows from the activity."""
        own = self.values(name).own
        uses = Tally.of(self.activity[own != NONE], own[own != NONE])
        if len(firsts := arrays.run_starts(uses.keys[0])) <= 3:
            return False
        # The values that one would guess wrongly, knowing the activity and not knowing it.
        knowing = uses.counts.sum() - np.maximum.reduceat(uses.counts, firsts).sum()
        return bool(2 * knowing < uses.counts.sum() - uses.by(uses.keys[1]).counts.max())

    def holds_people(self, name: str) -> bool:
        values = self.values(name)
        are_originators = arrays.numpy(pc.is_in(values.names, self.log.originator.names))
        return not values.is_number and 2 * int(are_originators.sum()) > len(values.names)

    def own(self, label: str) -> Ints:
        """An activity's rows, in the cases that were drawn for it."""
        rows = self.of(label)
        return rows[self.drawn[rows]]

    def bears_out(self, rule: BusinessRule, chance: float) -> bool:
        rows, is_broken = judge(rule, self)
        drawn = self.drawn[rows]
        applies, broken = self.cases(rows[drawn]), self.cases(rows[drawn & is_broken])
        return bool(
            may_be_kept(applies, broken, self.tolerance) and is_beyond_chance(applies, broken, chance)
        )

    def first_rows(self, labels: Sequence[str]) -> Ints:
        """A row for each of these activities: by case, where it first occurs, or NONE."""
        found = np.full((len(labels), len(self.log.case_ids)), NONE, np.int32)
        for own, label in zip(found, labels, strict=True):
            rows = self.first_of_each_case(self.of(label))
            own[self.case[rows]] = rows
        return found


def _odds(study: Study) -> Floats:
    """By activity, the share of its cases to draw."""
    [totals], mined = study[TOTALS].to_pylist(), study[MINED_ACTIVITIES]
    cases = np.zeros(len(study.activities))
    cases[arrays.numpy(mined["activity"])] = arrays.numpy(mined["cases"])
    common = np.argsort(-cases, stable=True)[:MOST_ACTIVITIES]
    length, wanted = totals["events"] / totals["cases"], float(MOST_CASES)
    if totals["events"] > MOST_EVENTS:
        wanted = np.clip(MOST_EVENTS / length / len(common), 5 * LEAST_CASES, MOST_CASES)
    odds = np.zeros(len(cases))
    odds[common] = wanted / np.maximum(cases[common], 1)
    return odds


@dataclasses.dataclass(frozen=True)
class _Draw:
    logs: list[EventLog]
    lots: Floats  # by case
    drawn: Mask  # by event

    @classmethod
    def of(cls, traces: Traces, odds: Floats) -> Self:
        log = traces.log
        lots = pd.util.hash_array(log.case_ids.to_numpy(zero_copy_only=False), categorize=False) / 2.0**64
        drawn = lots[log.case] < odds[log.activity.codes]
        cases = np.flatnonzero(np.logical_or.reduceat(drawn & log.mined, log.offsets[:-1]))
        return cls([log.take(cases)], lots[cases], drawn[log.rows_of(cases)])

    @classmethod
    def merged(cls, parts: Sequence[Self]) -> Self:
        lots, drawn = [part.lots for part in parts], [part.drawn for part in parts]
        return cls([log for part in parts for log in part.logs], np.concatenate(lots), np.concatenate(drawn))
