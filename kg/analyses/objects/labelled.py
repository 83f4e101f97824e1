"""The types that labels alone show. A case's events about one of them are taken for its life."""

import collections
import dataclasses
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from kg import arrays
from kg.analyses.counts.mine import ACTIVITIES, MINED_ACTIVITIES, TOTALS
from kg.analyses.objects.life_cycle import LifeCycle
from kg.analyses.objects.subjects import CASE
from kg.analyses.objects.tables import Record
from kg.analyses.protocol import Method
from kg.analyses.study import Study
from kg.analyses.tally import Tally
from kg.arrays import Ints, Mask
from kg.log.eventlog import EventLog

NEARLY_ALL = 0.9  # of the cases have what they are about
MOST = 2 / 3  # of them begin with it


class LabelledTypes:
    def __init__(self, study: Study, options: Method) -> None:
        objects, subjects = study.sample.objects, study.subjects.of_activities
        self._study = study
        self._mined = {row["activity"]: row for row in study[MINED_ACTIVITIES].to_pylist()}
        self._own: dict[str, list[int]] = collections.defaultdict(list)
        for activity in self._mined if subjects and study.recorded is study else ():
            if (name := subjects[activity].type) and not (objects and name in objects.types):
                self._own[name].append(activity)
        self._living = sorted(name for name, own in self._own.items() if len(own) > 1)
        self.life, self._copies = LifeCycle([], []), Tally.of(np.zeros(0, int), np.zeros(0, int))
        if self._living:
            self._mine(options)

    @property
    def case_type(self) -> str:
        """What most cases begin with and nearly all have, if they create it or end with it too."""
        study, objects = self._study, self._study.sample.objects
        if (given := objects.case_type if objects else study.subjects.case_type) and given != CASE:
            return given
        cases, subjects = study[TOTALS]["mined_cases"][0].as_py(), study.subjects.of_activities
        for name, own in self._own.items():
            starts, ends = (sum(self._mined[one][end] for one in own) for end in ("starts", "ends"))
            births = sum(self._mined[one]["starts"] for one in own if subjects[one].begins)
            if max(births, min(starts, ends)) >= MOST * cases and self._spread(name)[0] >= NEARLY_ALL * cases:
                return name
        return given or (CASE if study.recorded is study else "")

    def types(self) -> Iterator[Record]:
        objects, events = self._study.sample.objects, self._study[ACTIVITIES]["events"].to_pylist()
        [totals], case_type = self._study[TOTALS].to_pylist(), self.case_type
        names = {*self._own, case_type, *self._study.subjects.owners.values()}
        for name in sorted(names - {"", *(objects.types if objects else ())}):
            own = self._own.get(name, [])
            cases, most = self._spread(name) if own else (None, None)
            row = {"type": name, "events": sum(events[one] for one in own), "cases": cases}
            if name == case_type:
                row |= {"events": row["events"] or totals["events"], "cases": totals["cases"]}
            yield row | {"has_life": name in self._living, "most_per_case": most}

    def _spread(self, name: str) -> tuple[int, int | None]:
        """The cases that have the type, and the most lives in one if that is more than one."""
        if name not in self._living:
            return self._mined[self._own[name][0]]["cases"], None
        copies = self._copies[self._copies.keys[0] == self._living.index(name)]
        return int(copies.counts[0]), len(copies) if len(copies) > 1 else None

    def _mine(self, options: Method) -> None:
        """An activity has one type, so the lives of all types can be mined as one log."""
        subjects = self._study.subjects.of_activities
        codes = {name: code for code, name in enumerate(self._living)}
        types = np.array([codes.get(subject.type, -1) for subject in subjects], np.int16)
        creates = np.array([subject.creates for subject in subjects])
        lives = self._study.seen_as(lambda log: _lives(log, types, creates))
        found = LifeCycle.of(lives, options)
        self.life = LifeCycle(
            [row | {"type": subjects[row["activity"]].type, "objects": None} for row in found.stages],
            [row | {"type": subjects[row["source"]].type} for row in found.steps],
        )
        self._copies = lives.gather(
            lambda traces: Tally.of(types[traces.activity[traces.opens]], traces.log.case_copies)
        )


def _lives(log: EventLog, types: Ints, creates: Mask) -> EventLog:
    """A trace for each life, whose copy is its number in the case. `types` and `creates` are by activity."""
    kind = types[log.activity.codes]
    rows = np.flatnonzero(log.mined & (kind >= 0))
    rows = rows[np.argsort(kind[rows], stable=True)]
    opens = arrays.changes(kind[rows], log.case[rows])
    life = _numbered(opens, log.activity.codes[rows], creates)
    if life.any():
        order = np.lexsort((life, np.cumsum(opens)))
        rows, life = rows[order], life[order]
    firsts = np.flatnonzero(opens | arrays.changes(life))
    bare = dataclasses.replace(log, event_attributes=(), case_attributes=(), objects=None, sequence=None)
    return dataclasses.replace(
        bare.at(rows),
        case_ids=pa.nulls(len(firsts), pa.string()),
        case_copies=life[firsts].astype(np.int32),
        offsets=np.append(firsts, len(rows)),
    )


def _numbered(opens: Mask, activity: Ints, creates: Mask) -> Ints:
    """Which life of its case each event is in, where a case creates several objects of one type.

    A life begins with the activity that began the first, if that occurs as often. What comes between it and
    the creation still happens to the object before:

    >>> select, create, send, cancel = range(4)
    >>> events = np.array([select, create, send, select, cancel, create, send])
    >>> _numbered(np.arange(7) == 0, events, np.arange(4) == create).tolist()
    [0, 0, 0, 1, 0, 1, 1]
    """
    trace, firsts, is_creation = np.cumsum(opens) - 1, np.flatnonzero(opens), creates[activity]
    creations = np.bincount(trace[is_creation], minlength=len(firsts))
    if creations.max(initial=0) < 2:
        return np.zeros(len(activity), np.int32)

    def so_far(marked: Mask) -> Ints:
        running = np.cumsum(marked)
        return np.asarray(running - (running - marked)[firsts][trace])

    is_beginning = activity == activity[firsts][trace]
    is_beginning &= (np.bincount(trace[is_beginning]) == creations)[trace]
    begun = np.where(is_beginning, so_far(is_beginning), so_far(is_creation))
    return np.where(begun > 0, begun - 1, 0)
