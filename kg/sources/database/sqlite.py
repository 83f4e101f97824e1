"""An SQLite file, which is left exactly as it is."""

import contextlib
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from pathlib import Path

from kg.errors import InputError
from kg.files import File
from kg.sources.database.session import Fetching, Hint, Session

SIGNATURE = b"SQLite format 3\0"

_LEAST_PAGE = 512  # their size is at byte 16 of the header
_WAL_MODE = b"\2\2"  # at byte 18 of the header
_STEPS = 1 << 20  # of SQLite's machine, between two chances for Ctrl-C


def beside(file: File, ending: str) -> Path | None:
    path = file.path.with_name(file.path.name + ending)
    return path if path.is_file() and path.stat().st_size else None


@contextlib.contextmanager
def opened(file: File) -> Iterator[sqlite3.Connection]:
    """In a transaction, so that all tables are from one moment."""
    try:
        with _located(file) as uri, contextlib.closing(sqlite3.connect(uri, uri=True)) as connection:
            connection.set_progress_handler(lambda: None, _STEPS)
            connection.execute("PRAGMA trusted_schema = OFF")
            connection.execute("BEGIN")
            yield connection
    except sqlite3.Error as error:
        if (code := getattr(error, "sqlite_errorcode", None)) == sqlite3.SQLITE_INTERRUPT:
            raise KeyboardInterrupt from None
        if code in (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_BUSY):
            raise InputError(f"{file.name} refused the query: {error!s:.300}.") from None
        raise InputError(
            f"{file.name} cannot be read as an SQLite database ({error!s:.200}). Export or fetch it again."
        ) from None


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


@contextlib.contextmanager
def _located(file: File) -> Iterator[str]:
    """In WAL mode even a reader would make two files beside the database, unless they are there already."""
    with contextlib.ExitStack() as stack:
        path, log, flags = file.path, beside(file, "-wal"), "mode=ro"
        if file.is_packed or (log and not beside(file, "-shm")):
            path = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "log"
            with path.open("wb") as copy:
                copy.writelines(file.blocks())
            if log:
                shutil.copyfile(log, f"{path}-wal")
        elif not log and file.head[18:20] == _WAL_MODE:
            flags += "&immutable=1"
        if path.stat().st_size % max(int.from_bytes(file.head[16:18]), _LEAST_PAGE):
            raise sqlite3.DatabaseError("it is cut short")  # SQLite would fill its last page with zeros
        yield f"{path.as_uri()}?{flags}"


class SqliteSession(Session):
    is_guarded = True

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def names(self) -> list[str]:
        found = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
        return [name for (name,) in self._connection.execute(found)]

    def tables(self) -> dict[str, dict[str, str]]:
        return {name: self._declared(name) for name in self.names()}

    def query_of(self, table: str) -> str | None:
        """Without NOT INDEXED, rows may come in the order of an index that has all their columns."""
        alike = (name for name in self.names() if table.lower() in (name.lower(), quoted(name).lower()))
        return next((f"SELECT * FROM {quoted(name)} NOT INDEXED" for name in alike), None)

    def run(self, query: str) -> Fetching:
        """Truths are stored as 0 and 1. Only a view of the query tells which columns were declared so."""
        view = "the query"
        with contextlib.suppress(sqlite3.OperationalError):  # the query itself has the plainer message
            self._connection.execute(f"CREATE TEMP VIEW {quoted(view)} AS {query}")
        declared = dict(enumerate(self._declared(view).values()))
        cursor = self._connection.execute(query)
        names = [name for name, *_ in cursor.description]
        hints: list[Hint | None] = [
            "boolean" if declared.get(at, "").upper().startswith("BOOL") else None for at in range(len(names))
        ]
        return Fetching(names, hints, cursor.fetchmany)

    def _declared(self, table: str) -> dict[str, str]:
        """Nothing for a view that is broken, or a virtual table whose module is absent."""
        with contextlib.suppress(sqlite3.OperationalError):
            return dict(self._connection.execute("SELECT name, type FROM pragma_table_info(?)", [table]))
        return {}
