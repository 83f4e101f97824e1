"""What each column of a log is for, decided once from the outlines of all its pieces."""

import dataclasses
from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.arrays import Column, Mask
from kg.errors import InputError
from kg.ingest.column_survey import Outline
from kg.ingest.options import NONE, ReadOptions
from kg.ingest.roles import Roles, find_roles, spelling
from kg.ingest.usual_names import SORTING, Role, plain
from kg.options import suggestion
from kg.sources.raw import TRACE_PREFIX, Raw


@dataclasses.dataclass(frozen=True, kw_only=True)
class Layout:
    options: ReadOptions
    roles: dict[str, Roles]  # by file, since one log's files may spell their headers differently
    attributes: tuple[str, ...]  # the further columns to lift
    lists: frozenset[str]
    declared_text: frozenset[str]
    event_level: frozenset[str]  # columns that XES puts on events
    has_traces: bool
    separators: dict[str, frozenset[str | None]]  # those of the files in which each attribute has values
    conditions: dict[str, list[str]]  # --where: the values wanted of each column
    notes: tuple[str, ...]

    @classmethod
    def decide(cls, outlines: Iterable[Outline], options: ReadOptions) -> Self:
        by_file: dict[str, Outline] = {}
        for outline in outlines:
            by_file[outline.file] = by_file[outline.file] + outline if outline.file in by_file else outline
        if not (files := [outline for outline in by_file.values() if not outline.is_empty]):
            raise _no_events(list(by_file.values()))
        known = list(dict.fromkeys(name for outline in files for name in outline.samples))
        roles = {outline.file: find_roles(outline, options, known) for outline in files}
        further = sorted(
            {
                name
                for outline in files
                for name, samples in outline.samples.items()
                if samples and not any(name in columns for columns in roles[outline.file].values())
            }
        )
        chosen = _chosen(options.attributes, further, known)
        conditions: dict[str, list[str]] = {}
        for name, _, value in (condition.partition("=") for condition in options.where):
            conditions.setdefault(_column("--where", name.strip(), known), []).append(value.strip())
        dropped = ", ".join(repr(name) for name in further if name not in chosen)
        notes = [f"These columns were not lifted: {dropped}."] if dropped else []
        notes += [
            f"Events with equal times keep the order of their rows, whatever {name!r} says: sort by it first."
            for name in further
            if plain(name) == SORTING
        ]
        of_xes = (name for outline in files if outline.is_xes for name in outline.samples)
        return cls(
            options=options,
            roles=roles,
            attributes=tuple(name for name in further if name in chosen),
            lists=frozenset().union(*(outline.lists for outline in files)),
            declared_text=frozenset().union(*(outline.declared_text for outline in files)),
            event_level=frozenset(name for name in of_xes if not name.startswith(TRACE_PREFIX)),
            has_traces=any(outline.is_xes for outline in files),
            separators={
                name: frozenset(outline.separator for outline in files if outline.samples.get(name))
                for name in further
            },
            conditions=conditions,
            notes=tuple(notes),
        )

    def has(self, role: Role) -> bool:
        return any(role in roles for roles in self.roles.values())

    def columns(self) -> dict[str, str]:
        """The columns behind each role, in words."""
        used: dict[str, dict[str, None]] = {}
        for roles in self.roles.values():
            for role, columns in roles.items():
                used.setdefault(role, {})[" + ".join(columns)] = None
        return {role: ", ".join(names) for role, names in used.items()}

    def text(self, raw: Raw, role: Role) -> Column:
        """A role's values: null where a row lacks one of its columns or has several values in one."""
        names = self.roles.get(raw.file, {}).get(role, ())
        parts = [_single(raw, name) for name in names]
        if role in ("case", "originator") and not raw.declared_numbers.isdisjoint(names):
            # The numbers 11 and 11.0 are one id. As text they would be two.
            return arrays.recoded(parts[0], lambda ids: pc.replace_substring_regex(ids, r"\.0+$", ""))
        if len(parts) <= 1:
            return parts[0] if parts else pa.nulls(len(raw), pa.string())
        parts = [arrays.recoded(part, arrays.trimmed).dictionary_decode() for part in parts]
        if role != "activity":
            clock = pc.replace_substring_regex(parts.pop(), r"^(\d\d)(\d\d)(\d\d)$", r"\1:\2:\3")  # SAP's
            return pc.binary_join_element_wise(*parts, clock, arrays.string(" "))
        # XES joins a classifier's values with "+", and counts a missing one as empty.
        joined = pc.binary_join_element_wise(*parts, arrays.string("+"), null_handling="replace")
        return arrays.only(joined, arrays.present(pc.coalesce(*parts)))

    def crowded(self, raw: Raw, role: Role) -> Mask:
        """The rows that have several values for a role."""
        crowded = np.zeros(len(raw), np.bool_)
        for name in self.roles.get(raw.file, {}).get(role, ()):
            if name in raw.columns and pa.types.is_list(raw.columns[name].type):
                crowded |= arrays.numpy(pc.list_value_length(raw.columns[name])) > 1
        return crowded


def _single(raw: Raw, name: str) -> Column:
    if (column := raw.columns.get(name)) is None:
        return pa.nulls(len(raw), pa.string())
    if not pa.types.is_list(column.type):
        return column
    counts = arrays.numpy(pc.list_value_length(column))
    return pc.list_flatten(column).take(arrays.arrow(np.cumsum(counts) - 1, counts == 1))


def _chosen(asked: Sequence[str], further: Sequence[str], known: Sequence[str]) -> set[str]:
    if not asked or asked == (NONE,):
        return set(() if asked else further)
    names = (part for name in asked for part in ([name] if name in known else name.split(",")))
    return {_column("--attributes", name.strip(), known) for name in names}


def _column(flag: str, name: str, known: Sequence[str]) -> str:
    if (column := spelling(name, known)) is None:
        raise InputError(
            f"{flag} names {name!r}, which is not a column of the log.{suggestion(name, known)} "
            f"Its columns are {', '.join(map(repr, known)):.2000}."
        )
    return column


def _no_events(outlines: list[Outline]) -> InputError:
    for bad in filter(None, (outline.first_bad_row for outline in outlines)):
        return InputError(
            f"{bad.file}, line {bad.line}: {bad.reason}. No other row can be read either: check that this is "
            "an event log, and pass --separator or --encoding if it is an unusual one."
        )
    return InputError(f"There are no events in {outlines[0].file}. Export the log again, with its rows.")
