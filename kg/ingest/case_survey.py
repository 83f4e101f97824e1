"""What only whole cases show, and all partitions of a log must agree on: names, datatypes and levels."""

import collections
import dataclasses
import shlex
import unicodedata
from collections.abc import Iterator
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays, limits
from kg.errors import InputError
from kg.ingest.cases import Cases
from kg.ingest.columns import Columns
from kg.ingest.datatypes import Dossier, Evidence, Reading
from kg.ingest.event_times import NO_VALUE
from kg.ingest.mapping import Mapping
from kg.ingest.options import DateOrder
from kg.ingest.roles import spelling, without_case_prefix
from kg.ingest.rounding import Rounding
from kg.ingest.rows import ATTRIBUTE, NAMED, check_activities, wrong_activities
from kg.ingest.usual_names import Role
from kg.log.lifecycle import mined
from kg.options import suggestion
from kg.sources.raw import ROUNDED, SETTLED
from kg.sources.raw_objects import EVENT_ID


@dataclasses.dataclass(frozen=True, kw_only=True)
class CaseSurvey:
    """The evidence that needs whole cases. Surveys of disjoint cases add up, in any order."""

    counts: collections.Counter[str]
    left_out: collections.Counter[str]
    names: dict[str, pa.StringArray]  # by role, and the activities before filtering as "unfiltered"
    evidence: dict[str, Evidence]  # of each column that has a value
    filled: collections.Counter[str]  # how many values each has
    varying: frozenset[str]  # the columns that change within some case
    null_like: frozenset[tuple[str, str]]  # the roles and names that may stand for no value
    rounding: Rounding  # of the case ids

    @classmethod
    def of(cls, cases: Cases, columns: Columns) -> Self:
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
        if columns.has("start_timestamp"):
            is_reversed = pc.greater(events["start_timestamp"], events["timestamp"])
            counts["reversed"] = int(arrays.numpy(is_reversed).sum())
        values = {name: arrays.distinct(events[ATTRIBUTE + name]) for name in columns.attributes}
        names: dict[str, pa.StringArray] = {role: arrays.distinct(events[role]) for role in NAMED[1:]}
        return cls(
            counts=counts,
            left_out=cases.left_out,
            names={"unfiltered": cases.activities, **names},
            evidence={name: Evidence.of(found) for name, found in values.items() if len(found)},
            filled=collections.Counter(
                {name: pc.count(arrays.leaves(events[ATTRIBUTE + name])).as_py() for name in values}
            ),
            varying=frozenset(
                name for name in columns.attributes if name in columns.event_level or _varies(cases, name)
            ),
            null_like=frozenset(
                (role, name)
                for role, found in {"case": cases.ids[: None if columns.has("case") else 0], **names}.items()
                for name in found.filter(arrays.matches(found, NO_VALUE)).to_pylist()
            ),
            rounding=Rounding.of(cases.ids),
        )

    def decide(
        self, columns: Columns, order: DateOrder | None, earlier: Mapping
    ) -> tuple[Mapping, list[str]]:
        """The last decisions, with all that were made before them; and the notes on these."""
        self._check(columns)
        self._check_ids(columns, "case", self.rounding)
        self._check_ids(columns, "originator", Rounding.of(self.names["originator"]))
        options = columns.options
        readings = self._readings(columns, order, earlier)

        def is_of_cases(name: str) -> bool:
            if not columns.has("case") or name == EVENT_ID:
                return False
            if name in earlier.readings:
                return name in earlier.of_cases
            # Where every case is one event, being constant within cases says nothing.
            return self.counts["events"] > self.counts["cases"] or without_case_prefix(name) != name

        constant = [name for name in readings if name not in self.varying and is_of_cases(name)]
        uses = collections.Counter(map(without_case_prefix, constant))
        mine_all = earlier.mine_all if "lifecycle" in earlier.roles else None
        mapping = Mapping(
            roles=columns.choices(),
            readings={name: reading.name for name, reading in readings.items()},
            unlifted=list(columns.unlifted),
            of_cases={n: short if uses[short := without_case_prefix(n)] == 1 else n for n in constant},
            mine_all=not self.counts["mined"] if mine_all is None else mine_all,
            date_order=order,
            time_unit=options.time_unit,
            timezone=options.timezone,
        )
        return mapping, list(self._notes(readings))

    def _readings(self, columns: Columns, order: DateOrder | None, earlier: Mapping) -> dict[str, Reading]:
        def dossier(name: str, evidence: Evidence) -> Dossier:
            return Dossier(
                name=name,
                count=self.filled[name],
                evidence=evidence,
                declared=columns.datatypes.get(name),
                earlier=Reading(earlier.readings[name]) if name in earlier.readings else None,
                separators=columns.separators[name],
                order=order,
            )

        lifted = {
            name: dossier(name, self.evidence[name]) for name in columns.attributes if name in self.evidence
        }
        unseen = columns.samples if self.counts["dropped"] else columns.unlifted
        glimpses = (dossier(name, Evidence.of(arrays.strings(columns.samples[name]))) for name in unseen)
        # Files with the same separator are taken to come from one program.
        marks: dict[frozenset[str | None], set[str]] = collections.defaultdict(set)
        for one in (*lifted.values(), *glimpses):
            marks[one.separators] |= one.shown
        asked = _asked(columns)
        return {
            name: one.overruled(asked[name], marks[one.separators])
            if name in asked
            else one.reading(marks[one.separators])
            for name, one in lifted.items()
        } | {name: Reading() for name in lifted if name == EVENT_ID}

    def _check(self, columns: Columns) -> None:
        counts, activities, options = self.counts, self.names["activity"], columns.options
        check_activities(activities, columns)
        if len(activities) == counts["events"] > limits.UNREPEATED_ACTIVITIES and counts["cases"] > 1:
            raise wrong_activities(activities, columns, "a different value on every row")
        if counts["moved"] and counts["disordered"] > counts["ascending"]:
            raise InputError(
                f"{next(iter(columns.roles))}: some cases step back within an hour that the clocks repeated "
                f"in {columns.options.timezone}, and the log's rows are not oldest first, so their order "
                "does not show which pass is meant. Export them oldest first or with offsets, or leave "
                "out --timezone to order them by the clock."
            )
        known = self.names["unfiltered"].to_pylist()
        for flag, wanted in {"--starts-with": options.starts_with, "--ends-with": options.ends_with}.items():
            for name in (name for name in wanted if name not in known):
                near = suggestion(name, known)
                raise InputError(f"{flag} names {name!r}, which is no activity of the log.{near}")
        if not self.counts["events"]:
            reasons = ", ".join(f"{count:,} {reason}" for reason, count in sorted(self.left_out.items()))
            raise InputError(f"No case passes the filters ({reasons}). Widen or remove them.")

    def _check_ids(self, columns: Columns, role: Role, rounding: Rounding) -> None:
        files = {name: file for file, roles in columns.roles.items() for name in roles.get(role, ())}
        declared = set(map(columns.datatypes.get, files))
        if declared == {SETTLED} or not files.keys().isdisjoint(_asked(columns)):
            return
        if found := rounding.example(is_declared=ROUNDED in declared):
            column, file = next(iter(files.items()))
            raise InputError(
                f"{file}{' or another file' * (len(columns.roles) > 1)}: the {role} {found!r} is a number "
                f"that was rounded, as spreadsheets do, so several {role}s may have become one. Export the "
                f"log again with {column!r} as text. If the ids are right as they are, pass "
                f"--type {shlex.quote(column + '=string')}."
            )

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


def _asked(columns: Columns) -> dict[str, str]:
    """The datatypes that `--type` gives, by column. A column with a role holds names, which are strings."""
    further, asked = [*columns.attributes, *columns.unlifted], {}
    with_role = [name for roles in columns.roles.values() for names in roles.values() for name in names]
    for name, datatype in columns.options.datatypes().items():
        column = spelling(name, dict.fromkeys(further + with_role))
        if column is None and name in columns.of_objects:
            continue
        if column is None or (column not in further and datatype != "string"):
            raise InputError(
                f"--type names {name!r}, which is not an attribute of the log.{suggestion(name, further)} "
                f"Its attributes are {', '.join(map(repr, further)) or 'none':.2000}."
            )
        asked[column] = datatype
    return asked


def _varies(cases: Cases, name: str) -> bool:
    """Whether some case has two values. A gap counts as one, unless the column is marked as the case's."""
    column = arrays.whole(cases.events[ATTRIBUTE + name])
    if pa.types.is_list(column.type):
        column = pc.binary_join(column, "\0")
    codes = arrays.numpy(arrays.encoded(column).indices, -1)
    differs = codes != np.repeat(codes[cases.representatives(column)], np.diff(cases.offsets))
    return bool((differs if without_case_prefix(name) == name else differs & (codes >= 0)).any())
