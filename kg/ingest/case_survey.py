"""What all partitions of a log must agree on, and each partition's `EventLog` once they do."""

import collections
import dataclasses
import unicodedata
from collections.abc import Iterator
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays, limits
from kg.arrays import Column, Integers
from kg.errors import InputError
from kg.ingest.cases import Cases, mined
from kg.ingest.columns import Layout
from kg.ingest.datatypes import Evidence, Reading
from kg.ingest.options import DateOrder
from kg.ingest.roles import without_case_prefix
from kg.ingest.rows import ATTRIBUTE, NAMED, NO_VALUE, TIMED, check_activities, wrong_activities
from kg.log.eventlog import Attribute, Coded, EventLog
from kg.options import suggestion


@dataclasses.dataclass(frozen=True, kw_only=True)
class Census:
    """The evidence that needs whole cases. Censuses of disjoint cases add up, in any order."""

    counts: collections.Counter[str]
    left_out: collections.Counter[str]
    names: dict[str, pa.StringArray]  # by role, and the activities before filtering as "unfiltered"
    evidence: dict[str, Evidence]  # of each column that has a value
    varying: frozenset[str]  # the columns that change within some case
    null_like: frozenset[tuple[str, str]]  # the roles and names that may stand for no value

    @classmethod
    def of(cls, cases: Cases, layout: Layout) -> Self:
        events = cases.events
        counts = cases.row_order + collections.Counter(
            events=len(events),
            cases=len(cases.ids),
            dropped=cases.dropped,
            copies=int(np.count_nonzero(cases.copies)),
            mined=int(mined(arrays.encoded(events["lifecycle"])).sum()),
        )
        if "timestamp fold" in events.column_names:
            counts["repeated"] = int(np.count_nonzero(arrays.numpy(events["timestamp fold"])))
        if layout.has("start_timestamp"):
            counts["reversed"] = int(
                arrays.numpy(pc.greater(events["start_timestamp"], events["timestamp"])).sum()
            )
        values = {name: _distinct(events[ATTRIBUTE + name]) for name in layout.attributes}
        names: dict[str, pa.StringArray] = {role: _distinct(events[role]) for role in NAMED[1:]}
        return cls(
            counts=counts,
            left_out=cases.left_out,
            names={"unfiltered": cases.activities, **names},
            evidence={name: Evidence.of(found) for name, found in values.items() if len(found)},
            varying=frozenset(
                name for name in layout.attributes if name in layout.event_level or _varies(cases, name)
            ),
            null_like=frozenset(
                (role, name)
                for role, found in {"case": cases.ids, **names}.items()
                for name in found.filter(arrays.arrow(arrays.matches(found, NO_VALUE))).to_pylist()
            ),
        )

    def __add__(self, other: Self) -> Self:
        shared = self.evidence.keys() & other.evidence.keys()
        return type(self)(
            counts=self.counts + other.counts,
            left_out=self.left_out + other.left_out,
            names={
                role: pa.concat_arrays([own, other.names[role]]).unique() for role, own in self.names.items()
            },
            evidence=self.evidence
            | other.evidence
            | {n: self.evidence[n] + other.evidence[n] for n in shared},
            varying=self.varying | other.varying,
            null_like=self.null_like | other.null_like,
        )

    def decide(self, layout: Layout, order: DateOrder | None, *, zoned: bool) -> "Schema":
        self._check(layout)
        readings = {
            name: Reading.choose(
                self.evidence[name],
                declared_text=name in layout.declared_text,
                separators=layout.separators[name],
                order=order,
            )
            for name in layout.attributes
            if name in self.evidence
        }
        # Where every case is one event, being constant within cases says nothing.
        telling = self.counts["events"] > self.counts["cases"]
        constant = [n for n in readings if n not in self.varying and (telling or without_case_prefix(n) != n)]
        uses = collections.Counter(map(without_case_prefix, constant))
        return Schema(
            names={role: self.names[role].sort() for role in NAMED[1:]},
            readings=readings,
            case_level={n: short if uses[short := without_case_prefix(n)] == 1 else n for n in constant},
            mine_all=not self.counts["mined"],
            zoned=zoned,
            timezone=layout.options.timezone,
            notes=tuple(self._notes(readings)),
        )

    def _check(self, layout: Layout) -> None:
        check_activities(self.names["activity"], layout)
        counts = self.counts
        if (
            len(self.names["activity"]) == counts["events"] > limits.UNREPEATED_ACTIVITIES
            and counts["cases"] > 1
        ):
            raise wrong_activities(self.names["activity"], layout, "a different value on every row")
        if counts["moved"] and counts["disordered"] > counts["ascending"]:
            raise InputError(
                f"{next(iter(layout.roles))}: some cases step back within an hour that the clocks repeated "
                f"in {layout.options.timezone}, and the log's rows are not oldest first, so their order "
                "does not show which pass is meant. Export them oldest first or with offsets, or leave "
                "out --timezone to order them by the clock."
            )
        known = self.names["unfiltered"].to_pylist()
        for flag, wanted in (
            ("--starts-with", layout.options.starts_with),
            ("--ends-with", layout.options.ends_with),
        ):
            for name in wanted:
                if name not in known:
                    raise InputError(
                        f"{flag} names {name!r}, which is no activity of the log.{suggestion(name, known)}"
                    )
        if not self.counts["events"]:
            reasons = ", ".join(f"{count:,} {reason}" for reason, count in sorted(self.left_out.items()))
            raise InputError(f"No case passes the filters ({reasons}). Widen or remove them.")

    def _notes(self, readings: dict[str, Reading]) -> Iterator[str]:
        counted = {
            "dropped": f"The filters kept {self.counts['cases']:,} of the cases and dropped {{:,}}.",
            "copies": "Traces that repeat an earlier trace's name are cases of their own: there are {:,}.",
            "repeated": "Times in an hour that the clocks repeated were put in its first pass, unless the "
            "order of their case's rows showed the second: there are {:,}.",
            "reversed": "Events that start after they end were kept as they are: there are {:,}.",
        }
        yield from (note.format(self.counts[kind]) for kind, note in counted.items() if self.counts[kind])
        for name, reading in readings.items():
            if reading.doubt:
                yield f"The column {name!r} stays text: {reading.doubt}."
        for role, name in sorted(self.null_like):
            yield f"The {role} {name!r} is taken as a name. If it stands for no value, empty those cells."
        alike = collections.defaultdict(list)
        for name in sorted(self.names["activity"].to_pylist()):
            alike[unicodedata.normalize("NFKC", name).casefold().rstrip(".")].append(name)
        for names in [names for names in alike.values() if len(names) > 1][:3]:
            yield f"These activities differ only in spelling, and stay apart: {', '.join(map(ascii, names))}."


@dataclasses.dataclass(frozen=True, kw_only=True)
class Schema:
    """The names, datatypes and levels of a whole log."""

    names: dict[str, pa.StringArray]
    readings: dict[str, Reading]
    case_level: dict[str, str]  # column -> the name of the case attribute
    mine_all: bool
    zoned: bool
    timezone: str | None
    notes: tuple[str, ...]

    def assemble(self, cases: Cases) -> EventLog:
        events = cases.events
        kind = pa.timestamp("ns", "UTC" if self.zoned else None)
        time, start = (
            arrays.whole(events[role]).view(kind) if role in events.column_names else None for role in TIMED
        )
        of_events, of_cases = [], []
        for name, reading in self.readings.items():
            column = arrays.whole(events[ATTRIBUTE + name])
            if name in self.case_level:
                column = column.take(arrays.arrow(_representatives(column, cases.offsets)))
                of_cases.append(self._attribute(self.case_level[name], column, reading))
            else:
                of_events.append(self._attribute(name, column, reading))
        return EventLog(
            case_ids=cases.ids,
            case_copies=cases.copies.astype(np.int32),
            offsets=cases.offsets.astype(np.int64),
            activity=self._coded(events, "activity"),
            originator=self._coded(events, "originator"),
            lifecycle=self._coded(events, "lifecycle"),
            mined=mined(arrays.encoded(events["lifecycle"])) | self.mine_all,
            time=time,
            start=start,
            event_attributes=tuple(of_events),
            case_attributes=tuple(of_cases),
        )

    def _coded(self, events: pa.Table, role: str) -> Coded:
        own = arrays.encoded(events[role])
        places = arrays.numpy(pc.index_in(own.dictionary, self.names[role]), -1)
        return Coded(np.append(places, np.int32(-1))[arrays.numpy(own.indices, -1)], self.names[role])

    def _attribute(self, name: str, column: pa.Array, reading: Reading) -> Attribute:
        used = arrays.compacted(arrays.encoded(arrays.leaves(column)))
        values = arrays.recoded(used, lambda text: reading.lexical(text, self.timezone))
        if pa.types.is_list(column.type):
            values = arrays.lists(
                arrays.numpy(pc.list_parent_indices(column)), values.dictionary_decode(), len(column)
            )
        return Attribute(name, reading.datatype, values)


def _distinct(column: Column) -> pa.StringArray:
    return arrays.compacted(arrays.encoded(arrays.leaves(column))).dictionary


def _representatives(column: pa.Array, offsets: Integers) -> Integers:
    """For each case, the last row that has a value, or else its first row."""
    if len(offsets) == 1 or not column.null_count:
        return offsets[:-1]
    filled = np.where(arrays.present(column), np.arange(len(column)), 0)
    return np.maximum(np.maximum.reduceat(filled, offsets[:-1]), offsets[:-1])


def _varies(cases: Cases, name: str) -> bool:
    """Whether some case has two values. A gap counts as one, unless the column is marked as the case's."""
    column = arrays.whole(cases.events[ATTRIBUTE + name])
    if pa.types.is_list(column.type):
        column = pc.binary_join(column, arrays.string("\0"))
    codes = arrays.numpy(arrays.encoded(column).indices, -1)
    differs = codes != np.repeat(codes[_representatives(column, cases.offsets)], np.diff(cases.offsets))
    return bool((differs if without_case_prefix(name) == name else differs & (codes >= 0)).any())
