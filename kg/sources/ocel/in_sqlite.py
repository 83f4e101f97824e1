"""OCEL in an SQLite database, which is left exactly as it is."""

import dataclasses
import re
import sqlite3
from collections.abc import Iterator

import pandas as pd

from kg import limits
from kg.errors import InputError
from kg.files import File, digest, joint_digest
from kg.sources import table
from kg.sources.database.sqlite import SIGNATURE, SqliteSession, beside, opened, quoted
from kg.sources.ocel.parts import OcelParts
from kg.sources.ocel.source import OcelFile
from kg.sources.ocel.tables import Batches, Relational, TableRows, read_pm4py_tables
from kg.sources.protocol import Contents, Request
from kg.sources.raw import Raw

_VERSION_2 = ("event", "object", "event_object", "event_map_type", "object_map_type")
_VERSION_1 = ("events", "objects", "relations")
_BATCH = 1 << 18  # cells


class OcelDatabase(OcelFile):
    format = "OCEL SQLite"
    signature = rb"SQLite format 3\0"

    @classmethod
    def recognises(cls, file: File) -> bool:
        if not file.head.startswith(SIGNATURE):
            return False
        with opened(file) as connection:
            names = {name.lower() for name in SqliteSession(connection).names()}
        return "event_map_type" in names or names >= set(_VERSION_1)

    def divide(self, request: Request) -> Contents:
        contents, log = super().divide(request), beside(self.file, "-wal")
        return (
            dataclasses.replace(contents, digest=joint_digest([contents.digest, digest(log)]))
            if log
            else contents
        )

    def parse(self, parts: OcelParts, request: Request) -> None:
        with opened(self.file) as connection:
            _Database(connection, parts).read()


class _Database:
    """Only stored tables are read: a view could compute rows without end."""

    def __init__(self, connection: sqlite3.Connection, parts: OcelParts) -> None:
        self._connection, self._parts = connection, parts
        stored = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0")
        self._names = {name.lower(): name for (name,) in stored}

    def read(self) -> None:
        if self._names.keys() >= set(_VERSION_2):
            Relational(
                events=self._of_types("event"),
                objects=self._of_types("object"),
                of_events=self._rows("event_object"),
                links=self._rows("object_object"),
                event_list=self._rows("event"),
                object_list=self._rows("object"),
            ).read(self._parts)
        elif self._names.keys() >= set(_VERSION_1):
            read_pm4py_tables(self._parts, {name: self._rows(name) for name in _VERSION_1})
        else:
            own = ", ".join(map(repr, self._names.values())) or "none"
            raise InputError(
                f"{self._parts.file} is an SQLite database, but no OCEL: that has the tables "
                f"{', '.join(_VERSION_2)} (2.0) or {', '.join(_VERSION_1)} (1.0), and its tables are "
                f"{own:.300}. To read one as a log, pass --sql."
            )

    def _of_types(self, kind: str) -> list[tuple[str, Batches]]:
        tables: dict[str, str] = {}
        for raw in self._rows(f"{kind}_map_type"):
            batch = TableRows(self._parts, raw)
            names, endings = (
                batch.take(name).fill_null("").to_pylist() for name in ("ocel_type", "ocel_type_map")
            )
            for name, ending in zip(names, endings, strict=True):
                if tables.setdefault(own := f"{kind}_{ending}".lower(), name) != name:
                    raise InputError(
                        f"{self._parts.file} keeps the types {tables[own]!r} and {name!r} in one table, "
                        f"{own!r}. Export the log again."
                    )
        return [(name, self._rows(own)) for own, name in tables.items()]

    def _rows(self, name: str) -> Iterator[Raw]:
        """None, if there is no such table."""
        if not (stored := self._names.get(name)):
            return
        where, line = f"{self._parts.file}:{stored}", 1
        columns = self._connection.execute("SELECT name, type FROM pragma_table_info(?)", [stored]).fetchall()
        limits.check_columns(where, len(columns))
        values = ", ".join(_value(column, declared) for column, declared in columns)
        # Without NOT INDEXED, a table of links may come in the order of its key.
        cursor = self._connection.execute(f"SELECT {values} FROM {quoted(stored)} NOT INDEXED")
        while rows := cursor.fetchmany(_BATCH // len(columns)):
            frame = pd.DataFrame(rows, columns=[column for column, _ in columns], dtype=object)
            yield table.read(frame, where, line)
            line += len(rows)


def _value(column: str, declared: str) -> str:
    """SQLite stores truths as 0 and 1, and one column may hold an id as 7 and as 7.0."""
    name = quoted(column)
    if declared.upper().startswith("BOOL"):
        return f"CASE {name} WHEN 1 THEN 'true' WHEN 0 THEN 'false' ELSE {name} END"
    if re.fullmatch("(?i)ocel.*id", column):
        whole = f"CAST({name} AS INTEGER)"
        return f"CASE WHEN typeof({name}) = 'real' AND {name} = {whole} THEN {whole} ELSE {name} END"
    return name
