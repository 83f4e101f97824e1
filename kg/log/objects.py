"""A log's objects: their types, the values that they have had, and their links to events and each other."""

import dataclasses
import functools
from typing import Self

import numpy as np
import pyarrow as pa

from kg import arrays
from kg.arrays import Ints, Mask
from kg.log.eventlog import Attribute, Coded


@dataclasses.dataclass(frozen=True)
class Links:
    """In the order of source, target and qualifier, and none twice."""

    source: Ints
    target: Ints
    qualifier: Coded  # the empty name for a link that has none

    @classmethod
    def of(cls, source: Ints, target: Ints, qualifier: Coded) -> Self:
        """
        >>> links = Links.of(np.array([1, 0, 1]), np.array([5, 6, 5]), Coded.of(pa.array(["of"] * 3)))
        >>> links.source.tolist(), links.target.tolist()
        ([0, 1], [6, 5])
        """
        order = np.lexsort((qualifier.codes, source.astype(np.int64) << 32 | target))
        order = order[arrays.changes(source[order], target[order], qualifier.codes[order])]
        ends = (end[order].astype(np.int32, copy=False) for end in (source, target))
        return cls(next(ends), next(ends), Coded(qualifier.codes[order], qualifier.names))

    def __len__(self) -> int:
        return len(self.source)

    def __getitem__(self, rows: Ints | Mask) -> "Links":
        qualifier = Coded(self.qualifier.codes[rows], self.qualifier.names)
        return Links(self.source[rows], self.target[rows], qualifier)

    @property
    def is_new_pair(self) -> Mask:
        """False for a pair's second qualifier."""
        return arrays.changes(self.source, self.target)

    def of_sources(self, sources: Ints) -> tuple[Ints, "Links"]:
        """The links of these sources, each with the place of its source among them."""
        firsts, ends = (np.searchsorted(self.source, sources + step) for step in (0, 1))
        return np.repeat(np.arange(len(sources)), ends - firsts), self[arrays.ranges(firsts, ends - firsts)]


@dataclasses.dataclass(frozen=True)
class History:
    """One attribute of one type, with a row for each value that an object has had: by object, then time."""

    type: str
    attribute: Attribute
    objects: Ints
    since: pa.StringArray  # an xsd:dateTime, or null for a value that was there from the start

    @property
    def successor(self) -> Ints:
        """For each row, that of the object's next later value, or -1 if it holds to the end."""
        moments = arrays.changes(self.objects, arrays.numpy(arrays.encoded(self.since).indices, -1))
        following = np.append(np.flatnonzero(moments), -1)[np.cumsum(moments)]
        return np.where(self.objects[following] == self.objects, following, -1)

    @property
    def changes(self) -> Mask:
        """The rows of objects that have had more than one value."""
        is_first = arrays.changes(self.objects)
        return ~(is_first & np.roll(is_first, -1))


@dataclasses.dataclass(frozen=True, kw_only=True)
class Objects:
    """Objects are numbered in the order of their types and ids, and events in that of their times."""

    type: Coded  # -1 for an object that a link names and the log lacks
    ids: pa.StringArray
    histories: tuple[History, ...]
    links: Links  # between objects
    of_events: Links  # from an event to an object
    events: pa.StructArray  # where each event is: its case's id and copy, and its position
    first_instant: int  # the time of the first event, in nanoseconds
    case_type: str | None = None  # the type whose objects are the log's cases, if it has cases
    focus: str | None = None  # in a log without cases, the one type that is to stand for them

    @functools.cached_property
    def types(self) -> list[str]:
        names: list[str] = self.type.names.to_pylist()
        return names

    def are_of(self, name: str) -> Mask:
        """By object. None is of a type that the log lacks."""
        return np.isin(self.type.codes, [code for code, own in enumerate(self.types) if own == name])

    def taking_part(self, name: str) -> Links:
        """From each event to its objects of a type, once for each pair."""
        return self.of_events[self.of_events.is_new_pair & self.are_of(name)[self.of_events.target]]

    def involved(self, name: str) -> Ints:
        """By event, how many objects of a type it has."""
        if name not in self._involved:
            counts = np.bincount(self.taking_part(name).source, minlength=len(self.events))
            self._involved[name] = counts.astype(np.int32)
        return self._involved[name]

    @functools.cached_property
    def _involved(self) -> dict[str, Ints]:
        return {}
