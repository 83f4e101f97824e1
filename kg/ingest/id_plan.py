"""What is decided about the ids in a table: by the options, else by an earlier build, else by a search."""

from collections.abc import Iterator

import numpy as np

from kg import arrays
from kg.errors import InputError
from kg.ingest.columns import Columns
from kg.ingest.event_ids import EventIds
from kg.ingest.id_columns import IdColumns
from kg.ingest.id_headings import Heading
from kg.ingest.id_search import Find, search
from kg.ingest.mapping import IdMapping, Mapping
from kg.ingest.options import WITHOUT
from kg.ingest.roles import spelling
from kg.ingest.times import SECOND
from kg.ingest.zones import DAY
from kg.log.eventlog import EventLog
from kg.log.relations import distinct_pairs
from kg.log.traces import instants
from kg.text import counted

_REPEATED = 0.1  # of the rows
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
    if usual := _case_type(table):
        case_type = case_type or earlier.ids.case_type or usual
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
        twins=[*earlier.ids.twins, *(twin for find in finds for twin in find.twins)],
        originators=columns.originators or next(listing, None),
    )


def _check(columns: Columns, types: dict[str, list[str]], table: IdColumns) -> None:
    for name in columns.options.object_types():
        for column in columns.ids[name]:
            if column not in types[name] and column not in table.of_case:
                has_role = column not in table and column in table.mapping.headings
                fault = "holds the events' activities, times or lifecycles" if has_role else "has no ids"
                raise InputError(f"--object names {column!r}, which {fault}. Name another column.")
            if column not in table.of_case and (number := table.rounded(column)):
                raise InputError(
                    f"The id {number!r} is a number that was rounded, as spreadsheets do, so several objects "
                    f"may have become one. Export the log again with {column!r} as text."
                )


def _case_type(table: IdColumns) -> str | None:
    return Heading.of(table.of_case[0]).type or "Case" if table.of_case else None


def _lists_originators(table: IdColumns, column: str) -> bool:
    return not table.of_case and column in table.of_originator and table.ids(column).has_lists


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


def are_peers(table: IdColumns, finds: list[Find], events: EventIds) -> bool:
    """There are several types, and none is plainly the case: in every row, and fixing all the others."""
    columns = [table.ids(column) for find in finds for column in find.columns]
    if len(finds) < 2 or events.repeats or any(ids.has_lists for ids in columns):
        return len(finds) > 1
    codes = [ids.by_row(len(table.log)) + 1 for ids in columns]
    return not any(
        case.all() and all(len(distinct_pairs(case, other)[0]) == case.max() for other in codes)
        for case in codes
    )


def notes_on(finds: list[Find], table: IdColumns) -> Iterator[str]:
    for reason in dict.fromkeys(find.reason for find in finds):
        places = [f"{_quoted(find.columns)} (type {find.type})" for find in finds if find.reason == reason]
        yield f"Objects were found in {_listed(places)}: {reason}."
    for find in filter(lambda find: find.twins, finds):
        yield f"The objects of {find.columns[0]!r} are also named in {_quoted(find.twins)}."
    if finds:
        without = "--object none" if table.of_case else "--case COLUMN with --object none"
        yield f"To choose the objects yourself, pass --object TYPE=COLUMN for each column, or {without}."


def note_on_repeats(log: EventLog) -> Iterator[str]:
    """Whether such rows are one event, only an event id could say."""
    assert log.objects
    assert log.sequence is not None
    if log.time is None or not ((times := instants(log.time)) % (DAY * SECOND)).any():
        return
    rows, links = np.argsort(log.sequence), log.objects.of_events
    is_same = ~arrays.changes(*(own[rows] for own in (times, log.activity.codes, log.originator.codes)))
    links = links[is_same[links.source] | np.roll(is_same, -1)[links.source]]
    pairs = links.source.astype(np.int64) << 32 | links.target
    shares = np.unique(links.source[np.isin(pairs - (1 << 32), pairs) & is_same[links.source]])
    if len(shares) >= _REPEATED * len(log):
        remedy = "name their column of event ids event_id" + ", and pass --case none" * (log.unit == "case")
        yield (
            f"{counted(len(shares), 'row')} repeat the activity, time, originator and an object of the row "
            f"before, and each counts as an event. If the table has a row for each object of an event, "
            f"{remedy}."
        )


def note_on_parts(finds: list[Find]) -> Iterator[str]:
    if finds:
        yield (
            f"The values of {_quoted([column for find in finds for column in find.columns])} seem to be "
            "objects, and stay plain values in a log that is built in partitions. To have the objects, "
            "leave out --workers, --scheduler and --partitions."
        )


def _quoted(columns: list[str]) -> str:
    return _listed([*map(repr, columns)])


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
