"""Real triple stores and a database, each started empty on free loopback ports and stopped afterwards."""

import contextlib
import dataclasses
import os
import shutil
import signal
import socket
import subprocess
import sysconfig
import tempfile
import time
import zipfile
from pathlib import Path

import httpx
import sqlalchemy as sa

from tests.support import require

CLIENT = httpx.Client(timeout=120, trust_env=False, limits=httpx.Limits(max_keepalive_connections=0))

_JARS = Path("/usr/share/java")
# Debian's jars name no dependencies.
_JENA_NEEDS = (
    "commons-cli commons-codec commons-compress commons-csv commons-io commons-lang3 dexx.collection gson "
    "guava httpclient httpclient-cache httpcore jackson-annotations jackson-core jackson-databind "
    "jakarta.json-api jcl-over-slf4j jsonld-java protobuf slf4j-api slf4j-nop thrift titanium-json-ld"
)
_VIRTUOSO_INI = """\
[Database]
DatabaseFile = virtuoso.db
TransactionFile = virtuoso.trx
ErrorLogFile = virtuoso.log
xa_persistent_file = virtuoso.pxa
[TempDatabase]
DatabaseFile = temporary.db
TransactionFile = temporary.trx
[Parameters]
ServerPort = 127.0.0.1:{sql_port}
DisableUnixSocket = 1
NumberOfBuffers = 20000
MaxDirtyBuffers = 15000
CheckpointInterval = 0
TransactionAfterImageLimit = {transaction_bytes}
[HTTPServer]
ServerPort = 127.0.0.1:{port}
ServerThreads = 10
MaxKeepAlives = 10
[SPARQL]
ResultSetMaxRows = {max_rows}
"""


@dataclasses.dataclass(frozen=True)
class Server:
    query: str  # open to all
    update: str
    graph_store: str
    user: str | None = None  # with the password, for Digest on the other two addresses
    password: str | None = None

    @property
    def auth(self):
        """The credentials, for httpx."""
        return httpx.DigestAuth(self.user, self.password) if self.user else None

    @property
    def env(self):
        """The credentials, for `kg`."""
        return {"KG_STORE_USER": self.user, "KG_STORE_PASSWORD": self.password} if self.user else {}

    def put(self, graph, turtle):
        """Make this Turtle the content of a named graph, or with None of the default one."""
        where = {"graph": graph} if graph else {"default": ""}
        headers = {"Content-Type": "text/turtle"}
        CLIENT.put(
            self.graph_store, params=where, content=turtle, headers=headers, auth=self.auth
        ).raise_for_status()

    def select(self, query, *graphs):
        """The rows of a SELECT on these graphs, as dicts of text."""
        form = {"query": query, "default-graph-uri": list(graphs)}
        response = CLIENT.post(self.query, data=form, headers={"Accept": "application/sparql-results+json"})
        rows = response.raise_for_status().json()["results"]["bindings"]
        return [{name: term["value"] for name, term in row.items()} for row in rows]

    def answers(self):
        try:
            return CLIENT.get(self.query, params={"query": "ASK {}"}).is_success
        except httpx.TransportError:
            return False


@dataclasses.dataclass(frozen=True)
class Postgres:
    port: int
    user: str = "clerk_of_tests"  # who may do anything
    password: str = "s3cr:et/of@tests"

    @property
    def address(self):
        return f"postgresql://127.0.0.1:{self.port}/postgres"

    @property
    def env(self):
        return {"KG_DB_USER": self.user, "KG_DB_PASSWORD": self.password}

    @property
    def engine(self):
        url = sa.URL.create(
            "postgresql+psycopg", self.user, self.password, "127.0.0.1", self.port, "postgres"
        )
        return sa.create_engine(url, poolclass=sa.NullPool)

    def run(self, statements):
        """Commit them, and give the rows of the first if it has any."""
        with self.engine.begin() as connection:
            result = connection.execution_options(no_parameters=True).exec_driver_sql(statements)
            return [*map(tuple, result)] if result.returns_rows else None

    def put(self, table, frame):
        frame.to_sql(table, self.engine, index=False, if_exists="replace")

    def answers(self):
        try:
            return bool(self.run("SELECT 1"))
        except sa.exc.OperationalError:
            return False


@contextlib.contextmanager
def postgres():
    """PostgreSQL with no Unix socket. It refuses to run as root, and Debian keeps it off the path."""
    installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/postgres"))
    program = Path(require(shutil.which("postgres") or next(iter(installed), None), "PostgreSQL"))
    server, account = (
        Postgres(*free_ports(1)),
        {"user": "nobody"} if os.name == "posix" and not os.getuid() else {},
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "password").write_text(server.password)
        for path in (folder, folder / "password") if account else ():
            shutil.chown(path, **account)
        flags = ["-U", server.user, "--pwfile=password", "--auth=scram-sha-256", "--no-sync", "--no-locale"]
        command = [program.with_name("initdb"), "-D", "data", "-E", "UTF8", *flags]
        subprocess.run(command, cwd=folder, check=True, capture_output=True, **account)
        settings = ["--unix_socket_directories=", "--fsync=off", "--timezone=UTC"]
        command = [program, "-D", "data", "-h", "127.0.0.1", "-p", str(server.port), *settings]
        # Killed, it would leave its child processes and its shared memory behind.
        with _running(command, folder, server, stop=signal.SIGINT, **account):
            yield server


@contextlib.contextmanager
def oxigraph(*flags):
    """Oxigraph's server, in memory unless the flags say otherwise."""
    found = shutil.which("oxigraph", path=sysconfig.get_path("scripts")) or shutil.which("oxigraph")
    program = require(found, "Oxigraph's server")
    [port] = free_ports(1)
    root = f"http://127.0.0.1:{port}"
    server = Server(f"{root}/query", f"{root}/update", f"{root}/store")
    with tempfile.TemporaryDirectory() as folder:
        command = [program, "serve", "--bind", f"127.0.0.1:{port}", *map(str, flags)]
        with _running(command, Path(folder), server):
            yield server


@contextlib.contextmanager
def virtuoso(*, max_rows=10_000, transaction_bytes=50_000_000):
    """Virtuoso with the account of a new database. The default limits are those of its stock setup."""
    program = require(shutil.which("virtuoso-t"), "Virtuoso")
    port, sql_port = free_ports(2)
    root = f"http://127.0.0.1:{port}"
    server = Server(f"{root}/sparql", f"{root}/sparql-auth", f"{root}/sparql-graph-crud-auth", "dba", "dba")
    with tempfile.TemporaryDirectory() as folder:
        settings = _VIRTUOSO_INI.format(
            port=port, sql_port=sql_port, max_rows=max_rows, transaction_bytes=transaction_bytes
        )
        Path(folder, "virtuoso.ini").write_text(settings)
        with _running([program, "-f", "-c", "virtuoso.ini"], Path(folder), server):
            yield server


@contextlib.contextmanager
def jena():
    """Jena's TDB2 on disk, at the addresses that Fuseki would give it."""
    [port] = free_ports(1)
    root = f"http://127.0.0.1:{port}/ds"
    server = Server(f"{root}/query", f"{root}/update", f"{root}/data")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command = [*java_with_jena(folder), Path(__file__).with_name("JenaServer.java"), str(port), "tdb2"]
        with _running(command, folder, server):
            yield server


def java_with_jena(scratch):
    """The command `java` with Debian's Jena on its class path. It needs the folder `scratch` while it runs.

    Add a Java source file, or one of Jena's own commands such as `shacl.shacl`, and the arguments.
    """
    java = require((_JARS / "jena-core.jar").exists() and shutil.which("java"), "Java with Jena")
    # Jena does not start without Xerces' messages, and looks for them where Debian's jar does not have them.
    with zipfile.ZipFile(_JARS / "jena-core.jar") as jar:
        for name in jar.namelist():
            if "/xerces/" in name and name.endswith(".properties"):
                jar.extract(name, scratch)
    jars = [*sorted(_JARS.glob("jena-*[a-z].jar")), _JARS / "jena-tdb2.jar"]
    jars += [_JARS / f"{name}.jar" for name in _JENA_NEEDS.split()]
    path = os.pathsep.join(map(str, [*jars, Path(scratch, "org/apache/jena/ext").resolve()]))
    return [java, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", path]


def free_ports(count):
    with contextlib.ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [one.getsockname()[1] for one in sockets]


@contextlib.contextmanager
def _running(command, folder, server, stop=None, **account):
    log = folder / "output.log"
    with log.open("wb") as output:
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output, **account)
    try:
        deadline = time.monotonic() + 120
        while not server.answers():
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command[0]} did not start:\n{log.read_text()}")
            time.sleep(0.05)
        yield
    finally:
        # Its data is thrown away, so it need not write it out.
        process.send_signal(stop) if stop else process.kill()
        process.wait()
