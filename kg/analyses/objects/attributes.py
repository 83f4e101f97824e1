"""Each attribute: what holds it, which activities set it, whose it is, and its values if they are a list."""

import collections
import dataclasses
from collections.abc import Iterator
from typing import Self

import numpy as np
import pyarrow as pa

from kg import arrays
from kg.analyses.counts.mine import TOTALS
from kg.analyses.objects.tables import ATTRIBUTES, HOLDERS, LISTS, SETTERS, TYPE_ATTRIBUTES, Record, rows_of
from kg.analyses.study import Study
from kg.analyses.tables import Rows
from kg.analyses.tally import Tally
from kg.log.eventlog import Attribute, EventLog
from kg.log.objects import Objects

MOST_LISTED = 10
LEAST_USES = 3  # of each value of a list. As many values as were seen once or twice may be yet unseen
LEAST_VALUES = 20  # for each value of a list
LONGEST_LISTED = 60
EVERYWHERE = 0.9  # what so many of the events have describes events, and no object


@dataclasses.dataclass(frozen=True)
class _Use:
    """How some cases or objects use one attribute."""

    holders: frozenset[str]
    datatypes: frozenset[str]
    count: int
    values: collections.Counter[str] | None  # None unless they are a few texts
    setters: Tally  # events by activity

    @classmethod
    def of(cls, attribute: Attribute, holder: str, log: EventLog | None = None) -> Self:
        leaves = arrays.leaves(attribute.values)
        values = _few(leaves) if attribute.datatype == "string" else None
        setters = log.activity.codes[arrays.present(attribute.values)] if log else np.zeros(0, np.int32)
        count = len(leaves) - leaves.null_count
        return cls(frozenset([holder]), frozenset([attribute.datatype]), count, values, Tally.of(setters))

    @classmethod
    def merged(cls, parts: list[Self]) -> Self:
        few = [part.values for part in parts if part.values is not None]
        values = sum(few, collections.Counter[str]())
        return cls(
            frozenset().union(*(part.holders for part in parts)),
            frozenset().union(*(part.datatypes for part in parts)),
            sum(part.count for part in parts),
            values if len(few) == len(parts) and len(values) <= MOST_LISTED else None,
            Tally.merged([part.setters for part in parts]),
        )

    @property
    def datatype(self) -> str | None:
        return min(self.datatypes) if len(self.datatypes) == 1 else None

    @property
    def closed_list(self) -> list[str]:
        if not self.values or len(self.values) < 2 or self.count < LEAST_VALUES * len(self.values):
            return []
        are_words = all(value.isprintable() and len(value) <= LONGEST_LISTED for value in self.values)
        return sorted(self.values) if are_words and min(self.values.values()) >= LEAST_USES else []


def _few(texts: pa.Array) -> collections.Counter[str] | None:
    text = arrays.encoded(texts)
    uses = np.bincount(arrays.numpy(text.indices, -1) + 1)[1:]
    used = text.dictionary.take(np.flatnonzero(uses)).dictionary_encode()  # a value may be there twice
    if len(used.dictionary) > MOST_LISTED:
        return None
    times = np.bincount(arrays.numpy(used.indices), uses[uses > 0]).astype(np.int64)
    return collections.Counter(dict(zip(used.dictionary.to_pylist(), times.tolist(), strict=True)))


def attributes(study: Study, case_type: str) -> list[Rows]:
    """As they are lifted, so under any pseudonyms."""
    objects, published = study.published_objects, study.published
    found = collections.defaultdict(list)
    for name, use in study.recorded.gather(lambda traces: _uses(published(traces.log))).items():
        found[name].append(use)
    for history in objects.histories if objects else ():
        found[history.attribute.name].append(
            _Use.of(history.attribute, "object" if history.type else "missing")
        )
    uses = {name: use for name in sorted(found) if (use := _Use.merged(found[name])).count}
    events = study[TOTALS]["events"][0].as_py()
    owned = [*_of_objects(objects)] if objects else []
    for name, use in uses.items():
        if "object" not in use.holders and (owner := _owner(study, name, use, case_type, events)):
            owned.append({"type": owner, "attribute": name, "datatype": use.datatype or "string"})
    setters = (
        {"attribute": name, "activity": activity, "events": times}
        for name, use in uses.items()
        if use.setters.counts.sum() < events
        for activity, times in zip(use.setters.keys[0], use.setters.counts, strict=True)
    )
    return [
        rows_of(TYPE_ATTRIBUTES, owned),
        rows_of(
            ATTRIBUTES,
            (
                {"attribute": n, "property": n, "datatype": u.datatype, "values": u.count}
                for n, u in uses.items()
            ),
        ),
        rows_of(
            HOLDERS, ({"attribute": n, "holder": h} for n, use in uses.items() for h in sorted(use.holders))
        ),
        rows_of(LISTS, ({"attribute": n, "value": v} for n, use in uses.items() for v in use.closed_list)),
        rows_of(SETTERS, setters),
    ]


def _uses(log: EventLog) -> dict[str, _Use]:
    uses = {one.name: _Use.of(one, "case") for one in log.case_attributes}
    for one in log.event_attributes:
        use = _Use.of(one, "event", log)
        uses[one.name] = _Use.merged([use, uses[one.name]]) if one.name in uses else use
    return uses


def _of_objects(objects: Objects) -> Iterator[Record]:
    for history in filter(lambda history: history.type, objects.histories):
        firsts = arrays.changes(history.objects)
        yield {
            "type": history.type,
            "attribute": history.attribute.name,
            "datatype": history.attribute.datatype,
            "objects": int(firsts.sum()),
            "changing": int((firsts & history.changes).sum()),
        }


def _owner(study: Study, name: str, use: _Use, case_type: str, events: int) -> str:
    """The one type of the activities that set it, else that of the cases. Empty if it is the events'."""
    subjects = study.subjects
    if name in subjects.owners:
        return subjects.owners[name]
    if name in (*subjects.identifiers, *subjects.incidental) or not case_type or "missing" in use.holders:
        return ""
    if "case" in use.holders:
        return case_type
    types = {subjects.of_activities[one].type for one in use.setters.keys[0] if subjects.of_activities}
    if use.setters.counts.sum() >= EVERYWHERE * events:
        return ""
    return (len(types) == 1 and types.pop()) or case_type
