"""The last step of reading: a partition's cases become a log, with its objects if it has any."""

import dataclasses
from collections.abc import Iterable

import pyarrow as pa

from kg import arrays
from kg.errors import InputError
from kg.execution.totals import total
from kg.ingest.account import Account
from kg.ingest.assembly import assemble
from kg.ingest.cases import Cases
from kg.ingest.columns import Columns
from kg.ingest.event_ids import EventIds
from kg.ingest.id_columns import IdColumns
from kg.ingest.id_objects import with_ids
from kg.ingest.id_plan import are_peers, found_in, note_on_parts, note_on_repeats, notes_on, planned
from kg.ingest.mapping import IdMapping, Mapping
from kg.ingest.object_roles import focused
from kg.ingest.objects import joined, with_objects
from kg.ingest.options import WITHOUT
from kg.ingest.roles import spelling
from kg.ingest.rows import ROW
from kg.log.eventlog import EventLog
from kg.sources.raw_objects import RawObjects

_NO_OBJECTS = (
    "The log has no cases, and no column clearly holds the ids of objects. Name them with "
    "--object TYPE=COLUMN, or pass --case with the column of case ids."
)
_NO_CASES = "No column gives every row one case, so the log has no cases, and its objects are mined instead."


@dataclasses.dataclass(frozen=True)
class Completed:
    """What was learned of the objects."""

    ids: IdMapping = dataclasses.field(default_factory=IdMapping)
    notes: tuple[str, ...] = ()
    people: tuple[pa.StringArray, ...] = ()  # in each column of a type that stands for the originators
    repeats: int = 0  # the rows that are a further part of an event

    def in_account(self, account: Account) -> Account:
        if self.repeats:
            left_out = account.left_out | {"rows that only add objects to an event": self.repeats}
            account = dataclasses.replace(account, left_out=left_out)
        if not self.people:
            return account
        people = total([account.people, *self.people]).sort()
        columns = {"originator": ", ".join(self.ids.types[self.ids.originators or ""])}
        return dataclasses.replace(account, people=people, columns=account.columns | columns)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Completion:
    columns: Columns
    mapping: Mapping
    earlier: Mapping
    names: dict[str, pa.StringArray]
    zoned: bool
    stated: list[RawObjects]  # by the sources
    case: str | None  # as it was asked for
    in_parts: bool
    is_guess: bool  # that the log has no cases
    share: int | None  # the events of each part that it makes

    def __call__(self, part: Cases) -> tuple[Iterable[EventLog], Completed]:
        log = assemble(part, self.mapping, self.names, zoned=self.zoned)
        if self.stated:
            rows = arrays.numpy(part.events[ROW]) if log.unit == "case" else None
            log, notes = with_objects(log, joined(self.stated), self.columns.options, rows)
            found = Completed(notes=tuple(notes))
        else:
            log, found = self._with_ids(IdColumns(log, part, self.mapping, self.earlier.ids.separators))
        if log.unit == "event" and (log := focused(log, self._focus(found.ids))).objects:
            found = dataclasses.replace(found, ids=dataclasses.replace(found.ids, focus=log.objects.focus))
        return log.split(self.share), found

    def _with_ids(self, table: IdColumns) -> tuple[EventLog, Completed]:
        finds = found_in(table, self.columns, self.earlier)
        events = None if table.of_case else EventIds.of(table)
        names_a_type = self.case and not spelling(self.case, dict.fromkeys(self.mapping.headings))
        if (
            events
            and self.is_guess
            and not (self.columns.ids or names_a_type or are_peers(table, finds, events))
        ):
            raise InputError(_NO_OBJECTS)
        if self.in_parts:
            return table.log, Completed(notes=tuple(note_on_parts(finds)))
        if not (plan := planned(table, self.columns, self.earlier, finds)).types:
            if table.of_case:
                return table.log, Completed()
            raise InputError(_NO_OBJECTS)
        people = (table.ids(column).names for column in plan.types.get(plan.originators or "", ()))
        plan = dataclasses.replace(plan, event_id=events.column if events else None)
        log = with_ids(table, plan, events)
        notes = [*[_NO_CASES] * (self.is_guess and not names_a_type), *notes_on(finds, table)]
        notes += () if plan.event_id else note_on_repeats(log)
        return log, Completed(plan, tuple(notes), tuple(people), events.repeats if events else 0)

    def _focus(self, ids: IdMapping) -> str | None:
        """A type may be called by its column."""
        if not self.case or self.case == WITHOUT:
            return None if self.case else self.earlier.ids.focus
        types = {column: name for name, columns in ids.types.items() for column in columns}
        return spelling(self.case, ids.types) or types.get(spelling(self.case, types) or "", self.case)
