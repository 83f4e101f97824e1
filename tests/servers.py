"""Real triple stores, each started empty on free loopback ports and stopped afterwards."""

import contextlib
import dataclasses
import os
import shutil
import socket
import subprocess
import sysconfig
import tempfile
import time
import zipfile
from pathlib import Path

import httpx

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
def _running(command, folder, server):
    log = folder / "output.log"
    with log.open("wb") as output:
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 120
        while not _answers(server):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command[0]} did not start:\n{log.read_text()}")
            time.sleep(0.05)
        yield
    finally:
        process.kill()  # its data is thrown away, so it need not write it out
        process.wait()


def _answers(server):
    try:
        return CLIENT.get(server.query, params={"query": "ASK {}"}).is_success
    except httpx.TransportError:
        return False
