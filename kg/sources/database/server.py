"""A database server, through SQLAlchemy. Only reading one imports this."""

import contextlib
import warnings
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from sqlalchemy.engine import ObjectKind

from kg.errors import InputError
from kg.sources.database.address import PASSWORD, USER, ServerAddress
from kg.sources.database.session import Fetching, Hint, Session

_DRIVERS = {
    "postgres": "postgresql+psycopg",
    "postgresql": "postgresql+psycopg",
    "mysql": "mysql+pymysql",
    "mariadb": "mariadb+pymysql",
    "oracle": "oracle+oracledb",
}
_READ_ONLY = {
    # Dates are taken as the server spells them, and a scan must not join another one midway.
    "postgresql": "SET TRANSACTION READ ONLY; SET LOCAL DateStyle = ISO; "
    "SET LOCAL synchronize_seqscans = off",
    "mysql": "START TRANSACTION READ ONLY",
    "mariadb": "START TRANSACTION READ ONLY",
    "oracle": "SET TRANSACTION READ ONLY",
}
# PostgreSQL's types whose text is wanted. Python's objects are slower, and hold no 'infinity'.
_AS_TEXT: dict[str, Hint] = {
    **dict.fromkeys(["timestamp", "timestamptz", "date", "time", "timetz", "interval", "numeric"], "typed"),
    "uuid": "typed",
    "json": "json",
    "jsonb": "json",
    "bpchar": "padded",
}
# From a database in SQL_ASCII, text would otherwise come as bytes.
_OF_POSTGRESQL = {"connect_timeout": "10", "client_encoding": "utf8"}


@contextlib.contextmanager
def connected(address: ServerAddress) -> Iterator[Session]:
    """In one transaction, which is read-only where the server has such, and is never committed."""
    try:
        connection = _engine(address).connect().execution_options(no_parameters=True)
    except InputError:
        raise
    except (sa.exc.SQLAlchemyError, TypeError, ValueError) as error:  # the last two for an unknown setting
        advice = f"Credentials come from ${USER} and ${PASSWORD}."
        raise InputError(f"{address.name} cannot be reached: {_said(error, address)}. {advice}") from None
    driver: Any = connection.dialect.dbapi
    with connection, warnings.catch_warnings():
        warnings.simplefilter("ignore", sa.exc.SAWarning)  # about types that it does not know
        try:
            with contextlib.ExitStack() as cursors:
                yield _ServerSession(connection, cursors)
        except (sa.exc.SQLAlchemyError, driver.Error) as error:
            raise InputError(f"{address.name} refused the query: {_said(error, address)}.") from None
        finally:  # hang up: to roll back, MySQL would first send all the rows that are left
            connection.invalidate()


def _engine(address: ServerAddress) -> sa.Engine:
    driver = _DRIVERS.get(address.scheme, address.scheme)
    settings = _OF_POSTGRESQL if driver.startswith("postgresql+psycopg") else {}
    place = address.host, address.port, address.database or None
    url = sa.URL.create(driver, address.user, address.password, *place, settings | address.settings)
    try:
        return sa.create_engine(url, poolclass=sa.NullPool)
    except sa.exc.NoSuchModuleError:
        raise InputError(
            f"{address.scheme}:// is no kind of database that SQLAlchemy knows here. An address begins with "
            "postgresql://, mysql://, mariadb://, mssql:// or oracle://, and a store's with http:// or https://."
        ) from None
    except ImportError as error:
        raise InputError(f"{address.scheme}:// needs its driver: {error}. Install that with pip.") from None


def _said(error: Exception, address: ServerAddress) -> str:
    """On one line, and without PostgreSQL's pointer into the query."""
    lines = address.scrubbed(str(getattr(error, "orig", None) or error)).splitlines()
    lines = [line.strip() for line in lines if not line.startswith("LINE ") and line.strip(" ^")]
    return " ".join(lines).rstrip(".")[:500]


class _ServerSession(Session):
    def __init__(self, connection: sa.Connection, cursors: contextlib.ExitStack) -> None:
        self._connection, self._cursors, self._catalogue = connection, cursors, sa.inspect(connection)
        self.is_guarded = connection.dialect.name in _READ_ONLY
        if self.is_guarded:
            connection.exec_driver_sql(_READ_ONLY[connection.dialect.name])

    def tables(self) -> dict[str, dict[str, str]]:
        """In MySQL and Oracle, the other schemas are other people's databases."""
        has_schemas = self._connection.dialect.name in ("postgresql", "mssql")
        own = {"information_schema", "INFORMATION_SCHEMA", "sys", self._catalogue.default_schema_name}
        schemas = [name for name in self._catalogue.get_schema_names() if has_schemas and name not in own]
        return {
            ".".join(filter(None, key)): {one["name"]: type(one["type"]).__name__ for one in columns}
            for schema in [None, *schemas]
            for key, columns in self._catalogue.get_multi_columns(schema, kind=ObjectKind.ANY).items()
        }

    def query_of(self, table: str) -> str | None:
        """An update moves a row, so a key that ends in a number shows the order better than storage does."""
        bare = table.replace('"', "").replace("`", "")
        for spelt in dict.fromkeys([bare, bare.lower()]):
            for schema, _, name in dict.fromkeys([("", "", spelt), spelt.rpartition(".")]):
                if name and self._catalogue.has_table(name, schema or None):
                    found = sa.Table(
                        name,
                        sa.MetaData(),
                        schema=schema or None,
                        autoload_with=self._connection,
                        resolve_fks=False,
                    )
                    key = list(found.primary_key)
                    is_counted = key and isinstance(key[-1].type, sa.Integer | sa.Numeric)
                    query = sa.select(sa.text("*")).select_from(found).order_by(*key if is_counted else ())
                    # With any other style of parameters, a % in a name would be doubled.
                    dialect: Any = type(self._connection.dialect)
                    return str(query.compile(dialect=dialect(paramstyle="named")))
        return None

    def run(self, query: str) -> Fetching:
        if self._connection.dialect.driver == "psycopg":
            own: Any = self._connection.connection.driver_connection
            return _through_psycopg(self._cursors.enter_context(own.cursor("log2kg")), query)
        result = self._connection.execution_options(stream_results=True).exec_driver_sql(query)
        return Fetching([*result.keys()], [None] * len(result.keys()), result.fetchmany)


def _through_psycopg(cursor: Any, query: str) -> Fetching:
    """A cursor with a name is the server's, which takes one statement and gives its rows in batches."""
    text = cursor.adapters.get_loader(cursor.adapters.types["text"].oid, cursor.format)
    hints = {cursor.adapters.types[name].oid: hint for name, hint in _AS_TEXT.items()}
    for number in hints:
        cursor.adapters.register_loader(number, text)
    columns = cursor.execute(query).description or []
    return Fetching(
        [one.name for one in columns], [hints.get(one.type_code) for one in columns], cursor.fetchmany
    )
