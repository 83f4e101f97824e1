"""The two sources of SQL, which differ only in how they are opened."""

import abc
import contextlib
import dataclasses
import itertools
import re
from collections.abc import Iterator

from kg import limits, progress
from kg.errors import InputError
from kg.files import File, joint_digest
from kg.sources.database import catalogue, sql, sqlite
from kg.sources.database.address import ServerAddress, is_address
from kg.sources.database.cells import raw_of
from kg.sources.database.session import Fetching, Session
from kg.sources.protocol import Contents, Match, Request, Source, in_memory
from kg.sources.raw import UNTYPED, VARCHAR, Raw

_BATCH, _SAMPLE = 1 << 18, 1 << 16  # cells
_UNORDERED = "The query has no ORDER BY, so events with equal times are in the order that the database chose."


class Database(Source):
    format = "SQL"
    _name: str

    @abc.abstractmethod
    def _opened(self) -> contextlib.AbstractContextManager[Session]: ...

    @property
    def names(self) -> list[str]:
        return [self._name.rpartition("/")[2]]

    def divide(self, request: Request) -> Contents:
        asked = request.options.sql or request.earlier.get("sql", "")
        if asked == sql.WITHHELD:
            raise InputError("The build has pseudonyms, and kept no query that may name someone. Pass --sql.")
        with self._opened() as session, progress.step(f"Fetching the rows of {self._name}"):
            batches = self._batches(session.run(self._query(session, asked, request)), request)
            raws = [*itertools.islice(batches, 2 if request.is_sample else None)]
        if not raws:
            raise InputError(f"--sql finds no rows in {self._name}. Check the query.")
        if not any(_has_types(raw) for raw in raws):  # as where a CSV file was imported
            raws = [dataclasses.replace(raw, datatypes=dict.fromkeys(raw.columns, UNTYPED)) for raw in raws]
        if sql.is_query(asked) and not re.search(r"(?i)\border\s+by\b", asked):
            raws[0] = dataclasses.replace(raws[0], notes=(*raws[0].notes, _UNORDERED))
        is_whole = not request.is_sample or len(raws) == 1
        return Contents(
            [*map(in_memory, raws)], joint_digest([raw.digest() for raw in raws]), is_whole=is_whole
        )

    def _query(self, session: Session, asked: str, request: Request) -> str:
        if sql.is_query(asked):
            return sql.single(asked, is_guarded=session.is_guarded)
        if asked and (query := session.query_of(asked.strip())):
            return query
        sql.refuse_writing(asked)
        raise catalogue.choice(self._name, session.tables(), request.header, asked)

    def _batches(self, fetching: Fetching, request: Request) -> Iterator[Raw]:
        """A sample's second batch is one row, which shows that there are more."""
        limits.check_columns(self._name, len(fetching.names))
        size, line = (_SAMPLE if request.is_sample else _BATCH) // max(len(fetching.names), 1), 1
        while rows := fetching.fetch(1 if request.is_sample and line > 1 else size):
            yield raw_of(rows, fetching, self._name, line)
            line += len(rows)


def _has_types(raw: Raw) -> bool:
    filled = (name for name, column in raw.columns.items() if column.null_count < len(column))
    return any(raw.datatypes.get(name) != VARCHAR for name in filled)


class SqliteFile(Database):
    def __init__(self, file: File) -> None:
        self._file, self._name = file, file.name
        self.files, self.stem = [file], file.stem

    @classmethod
    def match(cls, given: object) -> Match:
        return (
            Match.CERTAIN if isinstance(given, File) and given.head.startswith(sqlite.SIGNATURE) else Match.NO
        )

    @contextlib.contextmanager
    def _opened(self) -> Iterator[Session]:
        with sqlite.opened(self._file) as connection:
            yield sqlite.SqliteSession(connection)


class DatabaseServer(Database):
    def __init__(self, address: str) -> None:
        self._address = ServerAddress.of(address)
        self._name = self.stem = self._address.name

    @classmethod
    def match(cls, given: object) -> Match:
        return Match.CERTAIN if is_address(given) else Match.NO

    def _opened(self) -> contextlib.AbstractContextManager[Session]:
        try:
            from kg.sources.database.server import connected
        except ImportError:
            raise InputError("A database server needs the sql extra: pip install 'log2kg[sql]'.") from None
        return connected(self._address)
