"""What each column of a log is for, decided once from the surveys of all its pieces."""

import collections
import dataclasses
from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.arrays import Column, Mask
from kg.errors import InputError
from kg.execution.totals import total
from kg.ingest import clocks
from kg.ingest.column_survey import ColumnSurvey, joint_datatypes
from kg.ingest.id_headings import Heading
from kg.ingest.mapping import Mapping
from kg.ingest.options import WITHOUT, ReadOptions
from kg.ingest.roles import Roles, find_roles, flag, row_numbers, sorting_column, spelling, twins
from kg.ingest.usual_names import USUAL_NAMES, VAGUE_LIFECYCLES, Role
from kg.options import suggestion
from kg.sources.raw import TRACE_PREFIX, Raw, plain
from kg.sources.raw_objects import EVENT_ID


@dataclasses.dataclass(frozen=True, kw_only=True)
class Columns:
    options: ReadOptions
    roles: dict[str, Roles]  # by file, since one log's files may spell their headers differently
    twins: dict[
        str, dict[str, Role]
    ]  # by file, the columns that fit a role as well, and seem to say the same
    compared: dict[str, frozenset[str]]  # by file, the columns that have values and no role, but row numbers
    sorting: dict[str, str]  # by file, the column that orders equal times
    attributes: tuple[str, ...]  # the further columns to lift
    unlifted: tuple[str, ...]  # and the others
    lists: frozenset[str]
    datatypes: dict[str, str]  # as the formats declare them
    event_level: frozenset[str]  # columns that a format with traces puts on events
    has_traces: bool
    doubts_lifecycle: bool  # it was found under a name such as "status", which may as well be the case's
    separators: dict[str, frozenset[str | None]]  # those of the files in which each attribute has values
    samples: dict[str, tuple[str, ...]]  # a few values of each further column
    conditions: dict[str, list[str]]  # --where: the values wanted of each column
    notes: tuple[str, ...]
    ids: dict[str, list[str]]  # by type of object, the columns that the options or an earlier build name
    originators: str | None  # the one of those types that stands for them
    is_settled: bool  # the format says what each column is for
    of_objects: frozenset[str] = frozenset()  # the names of the objects' attributes
    clock_digits: frozenset[tuple[str, str, int]] = frozenset()  # what `digits_in` finds in the whole log

    @classmethod
    def decide(
        cls,
        surveys: Iterable[ColumnSurvey],
        options: ReadOptions,
        earlier: Mapping,
        of_objects: Iterable[str] = (),
    ) -> Self:
        """`of_objects` has the names of types and of their attributes, which `--attributes` may give too."""
        by_file = total({survey.file: survey} for survey in surveys)
        if not (files := [survey for survey in by_file.values() if not survey.is_empty]):
            raise _no_events(list(by_file.values()))
        known = list(dict.fromkeys(name for survey in files for name in survey.samples))
        ids = _id_columns(options, earlier, known)
        people = options.originator
        originators = (
            earlier.ids.originators if not people else None if people in known else spelling(people, ids)
        )
        if people and originators:
            options = dataclasses.replace(options, originator=WITHOUT)
        elif people and people != WITHOUT and not spelling(people, known):  # a type that is yet to be found
            named = (name for name in known if plain(Heading.of(name).type) == plain(people))
            options = dataclasses.replace(options, originator=next(named, people))
        roles = {survey.file: find_roles(survey, options, known, earlier) for survey in files}
        of_files = {survey.file: _without_a_role(survey, roles[survey.file]) for survey in files}
        further = sorted(total(of_files.values()))
        lifted_before = [name for name in further if name not in earlier.unlifted]
        chosen = _chosen(options.attributes, lifted_before, known, [*of_objects, *ids]) | {EVENT_ID}.union(
            *ids.values()
        )
        conditions: dict[str, list[str]] = {}
        for name, _, value in (condition.partition("=") for condition in options.where):
            conditions.setdefault(_column("--where", name.strip(), known), []).append(value.strip())
        unlifted = tuple(name for name in further if name not in chosen)
        notes = [f"These columns were not lifted: {', '.join(map(repr, unlifted))}."] if unlifted else []
        if not all(survey.is_ordered for survey in files):
            if not any("timestamp" in of_file for of_file in roles.values()):
                raise InputError(
                    "The events that --select gives have no order. Add ?timestamp, or an ORDER BY."
                )
            notes.append(
                "The query has no ORDER BY, so events with equal times are in the order of their other "
                "values."
            )
        sorting = {
            survey.file: key
            for survey in files
            if "timestamp" in roles[survey.file] and (key := sorting_column(survey, of_files[survey.file]))
        }
        notes += [f"Events with equal times follow {name!r}." for name in dict.fromkeys(sorting.values())]
        of_traced = (name for survey in files if survey.has_traces for name in survey.samples)
        return cls(
            options=options,
            roles=roles,
            twins={survey.file: twins(survey, roles[survey.file], options, earlier) for survey in files},
            compared={survey.file: of_files[survey.file] - row_numbers(survey) for survey in files},
            sorting=sorting,
            attributes=tuple(name for name in further if name in chosen),
            unlifted=unlifted,
            lists=total(survey.lists for survey in files),
            datatypes=joint_datatypes(*(survey.datatypes for survey in files)),
            event_level=frozenset(name for name in of_traced if not name.startswith(TRACE_PREFIX)),
            has_traces=any(survey.has_traces for survey in files),
            doubts_lifecycle=not (options.lifecycle or "lifecycle" in earlier.roles)
            and any(
                plain(n) in VAGUE_LIFECYCLES.split() for r in roles.values() for n in r.get("lifecycle", ())
            ),
            separators={
                name: frozenset(survey.separator for survey in files if survey.samples.get(name))
                for name in further
            },
            samples={name: total(survey.samples.get(name, ()) for survey in files) for name in further},
            conditions=conditions,
            notes=tuple(notes),
            ids=ids,
            originators=originators,
            is_settled=any(survey.roles for survey in files),
        )

    def has(self, role: Role) -> bool:
        return any(role in roles for roles in self.roles.values())

    def choices(self) -> dict[str, list[list[str]]]:
        """For each role, the different columns that give it in the files; none if it is turned off."""
        found = {
            role: dict.fromkeys(roles[role] for roles in self.roles.values() if role in roles)
            for role in USUAL_NAMES
        }
        return {
            role: list(map(list, choices)) or [[]]
            for role, choices in found.items()
            if choices or getattr(self.options, role) or role == "case"
        }

    def in_words(self) -> dict[str, str]:
        return {
            role: ", ".join(map(" + ".join, choices))
            for role, choices in self.choices().items()
            if choices[0]
        }

    def text(self, raw: Raw, role: Role) -> Column:
        """A role's values: null where a row lacks one of its columns or has several values in one."""
        names = self.roles.get(raw.file, {}).get(role, ())
        parts = [single(raw, name) for name in names]
        if role in ("case", "originator") and any(raw.datatypes.get(name) == "number" for name in names):
            # The numbers 11 and 11.0 are one id. As text they would be two.
            return arrays.recoded(parts[0], lambda ids: pc.replace_substring_regex(ids, r"\.0+$", ""))
        if len(parts) <= 1:
            return parts[0] if parts else pa.nulls(len(raw), pa.string())
        parts = [arrays.recoded(part, arrays.trimmed).dictionary_decode() for part in parts]
        if role != "activity":
            digits = max((n for *where, n in self.clock_digits if where == [raw.file, role]), default=6)
            return clocks.joined(pc.binary_join_element_wise(*parts[:-1], " "), parts[-1], digits)
        # XES joins a classifier's values with "+", and counts a missing one as empty.
        joined = pc.binary_join_element_wise(*parts, "+", null_handling="replace")
        return arrays.only(joined, arrays.present(pc.coalesce(*parts)))

    def digits_in(self, raw: Raw) -> frozenset[tuple[str, str, int]]:
        """The file, the role and how long its clocks of digits get: 905 is 09:05, but not beside 90500."""
        roles = self.roles.get(raw.file, {})
        joined = [role for role in roles if role.endswith("timestamp") and len(roles[role]) > 1]
        return frozenset((raw.file, r, clocks.most_digits(single(raw, roles[r][-1]))) for r in joined)

    def check_twins(self, raw: Raw) -> None:
        for twin, role in self.twins.get(raw.file, {}).items():
            names = (*self.roles[raw.file][role], twin)
            one, other = (single(raw, name).cast(pa.string()).fill_null("") for name in names)
            for row in np.flatnonzero(arrays.numpy(pc.not_equal(one, other)))[:1]:
                raise InputError(
                    f"{raw.file}: {' and '.join(map(repr, names))} fit equally well, and differ on line "
                    f"{raw.lines[row]}. Pass {flag(role)} with one of them."
                )

    def crowded(self, raw: Raw, role: Role) -> Mask:
        """The rows that have several values for a role."""
        crowded = np.zeros(len(raw), np.bool_)
        for name in self.roles.get(raw.file, {}).get(role, ()):
            if name in raw.columns and pa.types.is_list(raw.columns[name].type):
                crowded |= arrays.numpy(pc.list_value_length(raw.columns[name])) > 1
        return crowded


def _without_a_role(survey: ColumnSurvey, roles: Roles) -> frozenset[str]:
    return frozenset(name for name, samples in survey.samples.items() if samples).difference(*roles.values())


def single(raw: Raw, name: str) -> Column:
    if (column := raw.columns.get(name)) is None:
        return pa.nulls(len(raw), pa.string())
    if not pa.types.is_list(column.type):
        return column
    counts = arrays.numpy(pc.list_value_length(column))
    return pc.list_flatten(column).take(arrays.masked(np.cumsum(counts) - 1, counts == 1))


def _chosen(
    asked: Sequence[str], further: Sequence[str], known: Sequence[str], of_objects: Sequence[str]
) -> set[str]:
    if not asked or asked == (WITHOUT,):
        return set(() if asked else further)
    names = (part for name in asked for part in ([name] if name in known else name.split(",")))
    columns = (
        name for name in map(str.strip, names) if spelling(name, known) or not spelling(name, set(of_objects))
    )
    return {_column("--attributes", name, known) for name in columns}


def _id_columns(options: ReadOptions, earlier: Mapping, known: Sequence[str]) -> dict[str, list[str]]:
    if options.object == (WITHOUT,):
        return {}
    asked = {
        name: list(dict.fromkeys(_column("--object", column, known) for column in columns))
        for name, columns in options.object_types().items()
    }
    uses = collections.Counter(column for columns in asked.values() for column in columns)
    for column in (column for column, count in uses.items() if count > 1):
        raise InputError(f"--object gives the column {column!r} several types. Its ids can have only one.")
    before = {
        name: [own for column in columns if (own := spelling(column, known)) and own not in uses]
        for name, columns in earlier.ids.types.items()
    }
    return before | asked


def _column(flag: str, name: str, known: Sequence[str]) -> str:
    if (column := spelling(name, known)) is None:
        raise InputError(
            f"{flag} names {name!r}, which is not a column of the log.{suggestion(name, known)} "
            f"Its columns are {', '.join(map(repr, known)):.2000}."
        )
    return column


def _no_events(surveys: list[ColumnSurvey]) -> InputError:
    for bad in filter(None, (survey.first_bad_row for survey in surveys)):
        return InputError(
            f"{bad.file}, line {bad.line}: {bad.reason}. No other row can be read either: check that this is "
            "an event log, and pass --separator or --encoding if it is an unusual one."
        )
    return InputError(f"There are no events in {surveys[0].file}. Export the log again, with its rows.")
