"""Queries run in worker processes, because only ending a process stops one that Oxigraph has begun.

pebble does not serve as well: its pool starts all 16 workers at once (300 MB, where one takes 32 MB), and
its process for each call adds 35 to 80 ms to a query that takes 1 ms.
"""

import contextlib
import dataclasses
import faulthandler
import functools
import io
import multiprocessing
import queue
import signal
import sys
import time
from collections.abc import Iterator
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import IO, Any

import pyoxigraph as ox

from kg.errors import InputError
from kg.sparql import engine, formats
from kg.sparql.query import Query
from kg.web.serve.options import ServeOptions

_GRACE = 5  # seconds past the limit, after which a worker whose server is gone ends itself


class StoppedError(Exception):
    """A query was stopped before it had answered."""


@dataclasses.dataclass(frozen=True)
class QueryJob:
    query: Query
    result_format: str | None  # for a SELECT or ASK; None if the client accepts none
    graph_format: str | None  # likewise for a CONSTRUCT or DESCRIBE
    default_graphs: list[str]
    named_graphs: list[str]


class QueryPool:
    """Each query has a process to itself, which is kept for a later one unless it had to be stopped."""

    def __init__(self, options: ServeOptions) -> None:
        self._options = options
        self._idle: queue.LifoQueue[tuple[BaseProcess, Connection]] = queue.LifoQueue()

    def run(self, job: QueryJob, index: Path, prefixes: dict[str, str], output: IO[bytes]) -> str | None:
        """Write the whole answer and return its format, or None if the job has no format that suits it."""
        with self._worker() as worker:
            deadline = time.monotonic() + self._options.timeout
            worker.send((job, index, prefixes))
            while isinstance(message := self._receive(worker, deadline), bytes):
                output.write(message)
        if isinstance(message, InputError):
            raise message
        return message

    def _receive(self, worker: Connection, deadline: float) -> bytes | str | InputError | None:
        if (left := deadline - time.monotonic()) <= 0 or not worker.poll(left):
            raise StoppedError(
                f"The query was stopped after {self._options.timeout:g} s. "
                "Narrow it, or start kg serve with a greater --timeout."
            )
        message: bytes | str | InputError | None = worker.recv()
        return message

    @contextlib.contextmanager
    def _worker(self) -> Iterator[Connection]:
        try:
            process, connection = self._idle.get_nowait()
        except queue.Empty:
            process, connection = self._start()
        try:
            yield connection
        except BaseException as error:
            process.kill()
            process.join()
            connection.close()
            if isinstance(error, EOFError | ConnectionError):
                raise StoppedError(
                    "The query ended its worker: it nests too deeply, or needs more than --memory, "
                    f"{self._options.memory} MB."
                ) from None
            raise
        self._idle.put((process, connection))

    def _start(self) -> tuple[BaseProcess, Connection]:
        context = multiprocessing.get_context("spawn")  # the server has threads, so it must not fork
        ours, theirs = context.Pipe()
        with theirs:
            process = context.Process(target=_work, args=(theirs, self._options), daemon=True)
            process.start()
        ours.recv()  # it is ready: the time to start is not the query's
        return process, ours


def _work(server: Connection, options: ServeOptions) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which then ends its workers
    server.send(None)
    opened = functools.lru_cache(maxsize=1)(engine.opened)
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (options.memory << 20, options.memory << 20))
    with contextlib.suppress(EOFError, ConnectionError):  # the server is gone
        while True:
            job, index, prefixes = server.recv()
            faulthandler.dump_traceback_later(options.timeout + _GRACE, exit=True)
            try:
                with io.BufferedWriter(_Sender(server), 1 << 16) as output:
                    outcome: str | InputError | None = _answer(opened(index), prefixes, job, output)
            except InputError as error:
                outcome = error
            faulthandler.cancel_dump_traceback_later()
            server.send(outcome)


def _answer(store: ox.Store, prefixes: dict[str, str], job: QueryJob, output: IO[bytes]) -> str | None:
    dataset = {}
    if job.default_graphs or job.named_graphs:
        try:
            dataset["default_graph"] = list(map(ox.NamedNode, job.default_graphs))
            dataset["named_graphs"] = list(map(ox.NamedNode, job.named_graphs))
        except ValueError as error:
            raise InputError(f"A graph must be named by an absolute IRI: {error}") from None
    job.query.check_names(lambda text: engine.evaluate(store, text, prefixes, **dataset))
    answer = engine.evaluate(store, job.query.text, prefixes, **dataset)
    if format := job.graph_format if answer.form == "graph" else job.result_format:
        formats.write(answer, format, output)
    return format


class _Sender(io.RawIOBase):
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._connection.send(bytes(data))
        return len(data)
