"""What is decided about the ids in a table: by the options, else by an earlier build, else by a search."""

import shlex
from collections.abc import Iterator

import numpy as np

from kg import arrays
from kg.errors import InputError
from kg.ingest.columns import Columns
from kg.ingest.id_columns import IdColumns
from kg.ingest.id_headings import Heading
from kg.ingest.id_search import Find, search
from kg.ingest.mapping import IdMapping, Mapping
from kg.ingest.options import WITHOUT
from kg.ingest.roles import spelling
from kg.ingest.usual_names import EVENT_IDS, USUAL_NAMES
from kg.log.relations import distinct_pairs
from kg.sources.raw import plain

_CASE = "Case"
_CHANCE = 0.01  # that an attribute goes with an id by accident


def found_in(table: IdColumns, columns: Columns, earlier: Mapping) -> list[Find]:
    """A log that has been read before shows nothing new."""
    is_settled = columns.options.object or earlier.roles or columns.is_settled
    return [] if is_settled else search(table, _case_type(table))


def planned(table: IdColumns, columns: Columns, earlier: Mapping, finds: list[Find]) -> IdMapping:
    """Of the columns that were named, those that have ids in this log."""
    named = columns.ids | {find.type: find.columns for find in finds}
    if not named and not (earlier.ids.types and columns.options.object != (WITHOUT,)):
        return IdMapping()
    case_type = next((name for name, own in named.items() if set(own) & set(table.of_case)), None)
    types = {
        name: [one for one in own if one in table and one not in table.of_case and len(table.ids(one))]
        for name, own in named.items()
    }
    _check(columns, types, table)
    if table.of_case:
        case_type = case_type or earlier.ids.case_type or _case_type(table) or _CASE
        types[case_type] = [table.of_case[0], *types.get(case_type, ())]
    types = {name: own for name, own in types.items() if own}
    of_ids = [column for own in types.values() for column in own]
    listing = (name for name, own in types.items() for one in own if _lists_originators(table, one))
    if earlier.ids.types and not columns.options.object:
        owners = {
            own: owner
            for name, old in earlier.ids.owners.items()
            if (owner := spelling(old, of_ids)) and (own := spelling(name, table.beside(owner)))
        }
    else:
        owners = dict(_owners(table, {name: own for name, own in types.items() if name != case_type}, of_ids))
    return IdMapping(
        types=types,
        case_type=case_type,
        separators={name: own for name in of_ids if (own := table.ids(name).separator)},
        owners=owners,
        event_id=None if table.of_case else _event_id(table, of_ids),
        originators=columns.originators or next(listing, None),
    )


def _check(columns: Columns, types: dict[str, list[str]], table: IdColumns) -> None:
    for name in columns.options.object_types():
        for column in columns.ids[name]:
            if column not in types[name] and column not in table.of_case:
                has_role = column not in table and column in table.mapping.headings
                fault = "holds the events' activities, times or lifecycles" if has_role else "has no ids"
                raise InputError(f"--object names {column!r}, which {fault}. Name another column.")


def _case_type(table: IdColumns) -> str | None:
    if not table.of_case:
        return None
    is_usual = plain(table.of_case[0]) in " ".join(USUAL_NAMES["case"]).split()
    return _CASE if is_usual else Heading.of(table.of_case[0]).type or _CASE


def _lists_originators(table: IdColumns, column: str) -> bool:
    return column in table.of_originator and table.ids(column).has_lists


def _owners(table: IdColumns, types: dict[str, list[str]], of_ids: list[str]) -> Iterator[tuple[str, str]]:
    """Each attribute goes to the coarsest id that determines it. A heading such as "Permit budget" needs
    no more than that the log does not contradict it.
    """
    taken = set(of_ids)
    keys = [(name, column) for name, own in types.items() for column in own]
    for name, column in sorted(keys, key=lambda key: len(table.ids(key[1]).names)):
        ids = table.by_id(table.ids(column))
        for other in table.beside(column):
            if other in taken or not (found := table.dependence(ids, other)) or found.conflicts:
                continue
            is_named = Heading.of(other).begins_with(Heading.of(name))
            if (is_named or found.is_beyond(_CHANCE)) and table.covers(ids, other):
                taken.add(other)
                yield other, column


def _event_id(table: IdColumns, of_ids: list[str]) -> str | None:
    named = (name for usual in EVENT_IDS.split() for name in table.attributes if plain(name) == usual)
    for name in named:
        ids, rows = table.ids(name), np.arange(len(table.log))
        if name not in of_ids and len(ids.names) == len(rows) and np.array_equal(ids.rows, rows):
            return name
    return None


def are_peers(table: IdColumns, finds: list[Find]) -> bool:
    """There are several types, and none is plainly the case: in every row, and fixing all the others."""
    columns = [table.ids(column) for find in finds for column in find.columns]
    is_repeated = any(
        plain(name) in EVENT_IDS.split()[:-1] and len(arrays.distinct(one.values)) < len(table.log)
        for name, one in table.attributes.items()
    )
    if len(finds) < 2 or is_repeated or any(ids.has_lists for ids in columns):
        return len(finds) > 1
    codes = [ids.by_row(len(table.log)) + 1 for ids in columns]
    return not any(
        case.all() and all(len(distinct_pairs(case, other)[0]) == case.max() for other in codes)
        for case in codes
    )


def notes_on(finds: list[Find], table: IdColumns) -> Iterator[str]:
    for find in finds:
        twins = f" The same id is in {_listed(find.twins)}." if find.twins else ""
        yield f"The values of {_listed(find.columns)} are objects of type {find.type}: {find.reason}.{twins}"
    if finds:
        example = shlex.quote(f"{finds[0].type}=COLUMN")
        yield (
            f"To choose the objects yourself, pass --object for each column, as in --object {example}. "
            f"For no objects, pass {'--object none' if table.of_case else '--case COLUMN --object none'}."
        )


def note_on_parts(finds: list[Find]) -> Iterator[str]:
    if finds:
        yield (
            f"The values of {_listed([column for find in finds for column in find.columns])} seem to be "
            "objects, and stay plain values in a log that is built in partitions. To have the objects, "
            "leave out --workers, --scheduler and --partitions."
        )


def _listed(columns: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(map(repr, columns[:-1])), repr(columns[-1])]))
