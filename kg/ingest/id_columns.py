"""A whole log's columns as ids, and what an id says about the other columns."""

import dataclasses
import math

import numpy as np
import pyarrow as pa

from kg import arrays
from kg.arrays import Column, Ints
from kg.ingest.cases import Cases
from kg.ingest.id_cells import Ids
from kg.ingest.mapping import Mapping
from kg.ingest.rounding import Rounding
from kg.ingest.rows import ATTRIBUTE
from kg.log.eventlog import Attribute, EventLog
from kg.log.relations import distinct_pairs

_COVERED = 0.9  # of a column's values, so many stand beside the id that determines them
_GLANCE = 1000  # rows


@dataclasses.dataclass(frozen=True)
class Dependence:
    """How well the rows that repeat an id agree in another column."""

    conflicts: int
    expected: float  # the conflicts that chance would give
    surprise: float  # -log of the chance that so many agree
    is_mutual: bool  # no two ids have the same value

    def is_beyond(self, chance: float) -> bool:
        return self.surprise > -math.log(chance)


class IdColumns:
    """Columns go by their headings. That of a case's attribute has a row for each case."""

    def __init__(self, log: EventLog, cases: Cases, mapping: Mapping, separators: dict[str, str]) -> None:
        self.log, self.cases, self.mapping, self._separators = log, cases, mapping, separators
        of_events = {one.name: one for one in log.event_attributes}
        of_cases = {one.name: one for one in log.case_attributes}
        self.attributes: dict[str, Attribute] = {
            name: of_cases[mapping.of_cases[name]] if name in mapping.of_cases else of_events[name]
            for name in mapping.readings
        }
        self.of_case, self.of_originator = (
            [name for names in mapping.roles.get(role, ()) for name in names]
            for role in ("case", "originator")
        )
        self._known: dict[str, Ids] = {}

    def __contains__(self, name: str) -> bool:
        return name in self.attributes or name in self.of_case or name in self.of_originator

    def is_of_cases(self, name: str) -> bool:
        return name in self.mapping.of_cases or name in self.of_case

    def written(self, name: str) -> pa.Array:
        """By event, as in the file: an attribute may have taken the list 11,12 for a decimal."""
        if name in self.attributes:
            return arrays.whole(self.cases.events[ATTRIBUTE + name])
        return self.log.originator.text

    def cells(self, name: str) -> Column:
        column = self.written(name)
        return column.take(self.cases.representatives(column)) if self.is_of_cases(name) else column

    def ids(self, name: str) -> Ids:
        if name not in self._known:
            self._known[name] = self._ids(name)
        return self._known[name]

    def rounded(self, name: str) -> str | None:
        """One of its ids that has lost digits, as 1.23457E+11 has."""
        return Rounding.of(self.ids(name).names).example(is_declared=False)

    def called(self, name: str) -> str:
        """Without the mark of a case's attribute."""
        return self.mapping.of_cases.get(name, name)

    def of_events(self, name: str) -> Ids:
        """Every event of a case has the case's ids."""
        ids = self.ids(name)
        if not self.is_of_cases(name):
            return ids
        sizes = np.diff(self.log.offsets)[ids.rows]
        rows = arrays.ranges(self.log.offsets[ids.rows], sizes)
        return dataclasses.replace(ids, rows=rows, codes=np.repeat(ids.codes, sizes))

    def beside(self, name: str) -> list[str]:
        """The other attributes that have a row for each of this column's, and one value in it."""
        return [
            other
            for other, attribute in self.attributes.items()
            if other != name
            and self.is_of_cases(other) == self.is_of_cases(name)
            and not pa.types.is_list(attribute.values.type)
        ]

    @staticmethod
    def by_id(ids: Ids) -> Ids:
        """Those that are alone in their cells, with each one's rows together."""
        alone = ids[ids.are_alone]
        return alone[np.argsort(alone.codes, stable=True)]

    def dependence(self, ids: Ids, other: str) -> Dependence | None:
        """For ids as `by_id` gives them. None if it is plain at a glance that there is none."""
        values = self.attributes[other].values
        if len(ids) > _GLANCE and _dependence(ids[:_GLANCE], values).conflicts > _GLANCE / 20:
            return None
        return _dependence(ids, values)

    def covers(self, ids: Ids, other: str) -> bool:
        values = self.attributes[other].values
        return bool(arrays.present(values)[ids.rows].sum() >= _COVERED * (len(values) - values.null_count))

    def _ids(self, name: str) -> Ids:
        if name in self.of_case:  # a case may well be called NA
            ids = arrays.encoded(self.log.case_ids)
            return Ids(np.arange(len(ids)), arrays.numpy(ids.indices), ids.dictionary)
        return Ids.of(self.cells(name), self._separators.get(name))


def _dependence(ids: Ids, column: pa.DictionaryArray) -> Dependence:
    values = arrays.numpy(column.indices.take(ids.rows), -1)
    codes, values = ids.codes[values >= 0], values[values >= 0]
    value_of = np.full(codes.max(initial=0) + 1, -1)
    value_of[codes] = values
    own, repeats = value_of[value_of >= 0], np.bincount(codes, minlength=1)[value_of >= 0] - 1
    _, kind, sharing = np.unique(own, return_inverse=True, return_counts=True)
    chance = sharing[kind] / max(len(own), 1)
    return Dependence(
        conflicts=int((value_of[codes] != values).sum()),
        expected=float(repeats @ (1 - chance)),
        surprise=float(repeats @ -np.log(chance)),
        is_mutual=len(sharing) >= 0.95 * len(own),
    )


def one_to_one(ones: Ints, others: Ints) -> float:
    """The share of the distinct pairs whose halves are in no other pair.

    >>> one_to_one(np.array([0, 0, 1, 2, 3, 3]), np.array([5, 5, 6, 7, 8, 9]))
    0.6
    """
    ones, others = distinct_pairs(ones, others)
    are_single = (np.bincount(ones)[ones] == 1) & (np.bincount(others)[others] == 1)
    return float(are_single.sum() / max(len(ones), 1))
