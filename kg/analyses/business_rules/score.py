"""How far a case is from the rules.

One skipped step can break ten rules. So the score counts what is wrong with a case, the activities that it
lacks and the events that should not be as they are, and gives the number of rules that notice little weight.
"""

from collections.abc import Iterable

import numpy as np

from kg.analyses.business_rules.histories import Histories
from kg.analyses.business_rules.rule import BusinessRule
from kg.analyses.business_rules.templates import TEMPLATES, judge
from kg.arrays import Floats, Ints, rounded

WRONG_EVENT = 0.5  # where a missing activity is 1
DOUBLING = 0.5  # for each doubling of the broken rules
RARE_STEP = 1 / 200  # a step is rare if the build saw it in no more than this share of its cases


def scores(rules: Iterable[BusinessRule], cases: Histories, rare_steps: Ints) -> Floats:
    """By case. Its `rare_steps` add less than 1/2, and any broken rule adds at least that."""
    size = len(cases.log.case_ids)
    broken, is_wrong = np.zeros(size), np.zeros(len(cases), np.bool_)
    lacking: dict[str, list[Ints]] = {}
    for rule in rules:
        rows, is_broken = judge(rule, cases)
        if not len(rows := rows[is_broken]):
            continue
        broken[cases.case[rows]] += 1
        if slot := TEMPLATES[rule.template].wants:
            wanted = getattr(rule, slot)
            lacking.setdefault(wanted, []).append(cases.case[rows[cases.count(cases.of(wanted), rows) == 0]])
        else:
            is_wrong[rows] = True
    missing = sum(np.bincount(np.unique(np.concatenate(found)), minlength=size) for found in lacking.values())
    wrong = np.bincount(cases.case[is_wrong], minlength=size)
    faults = missing + WRONG_EVENT * wrong + DOUBLING * np.log2(1 + broken)
    return rounded(faults + rare_steps / (rare_steps + 3) / 2, 3)
