"""Starting a local cluster, or joining one that exists."""

import contextlib
import logging
import os
import pkgutil
import signal
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import dask.config
from dask.utils import format_bytes, parse_bytes
from distributed import Client, LocalCluster
from distributed.comm.addressing import resolve_address
from distributed.system import MEMORY_LIMIT
from distributed.utils import silence_logging_cmgr

from kg import __version__
from kg.errors import InputError
from kg.execution.dask.tasks import Workers
from kg.execution.options import ExecutionOptions

_LEAST_MEMORY = 300_000_000  # a worker's libraries take most of this
_VERSION = "kg:__version__"


@contextlib.contextmanager
def connect(
    options: ExecutionOptions, client: Client | None, scratch: Path, *, sealed: bool = False
) -> Iterator[Workers]:
    """The cluster that the options or the client name. After the block, no task of it is running."""
    if options.workers:
        with _local(options.workers, options.memory_limit, scratch) as own:
            yield Workers(own, scratch, sealed=sealed)
        return
    with contextlib.nullcontext(client) if client else _joined(str(options.scheduler)) as shared:
        workers = Workers(shared, scratch, sealed=sealed)
        workers.threads()
        _check_versions(shared)
        try:
            yield workers
        finally:
            workers.stop()


@contextlib.contextmanager
def _local(workers: int, memory_limit: str | None, scratch: Path) -> Iterator[Client]:
    settings: dict[str, object] = {
        "temporary-directory": str(scratch),
        "distributed.scheduler.http.routes": [],
        "distributed.worker.http.routes": [],
        # Dask's default gives each freed array back to the system, and the next one faults it in again.
        "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
        # Workers hold no results worth spilling, so one that paused to free memory would never resume.
        **{f"distributed.worker.memory.{reaction}": False for reaction in ("target", "spill", "pause")},
    }
    limit = _memory_per_worker(workers, memory_limit)
    with dask.config.set(settings):
        try:
            cluster = LocalCluster(  # type: ignore[no-untyped-call]
                n_workers=workers,
                threads_per_worker=1,
                memory_limit=limit,
                host="127.0.0.1",
                dashboard_address=None,
                scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},  # it takes a port even so: not 8787
                preload=[__name__],
                silence_logs=logging.CRITICAL,
            )
        except RuntimeError as error:
            raise InputError(
                "The workers did not start. Each imports the script that began the build, so a script "
                'must build under `if __name__ == "__main__":`.'
            ) from error
        with cluster, Client(cluster, set_as_default=False) as client:  # type: ignore[no-untyped-call]
            yield client


def dask_setup(worker: object) -> None:
    """Dask runs this in each local worker as it starts. The terminal belongs to the build."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the build stops its workers itself
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())  # or readers would draw their own bars


def _memory_per_worker(workers: int, memory_limit: str | None) -> int:
    try:
        limit: int = parse_bytes(memory_limit) if memory_limit else MEMORY_LIMIT * 3 // 4 // workers
    except ValueError:
        raise InputError(f"--memory-limit must be a size such as 2GB, not {memory_limit!r}.") from None
    if limit < _LEAST_MEMORY:
        remedy = "Raise --memory-limit." if memory_limit else "Ask for fewer --workers."
        raise InputError(f"A worker needs 300MB or more, and each would have {format_bytes(limit)}. {remedy}")
    return limit


@contextlib.contextmanager
def _joined(address: str) -> Iterator[Client]:
    try:
        resolve_address(address)  # a client that is given a malformed one takes a minute to give up
        client = Client(address, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address} ({error}). "
            "Give the address that `dask scheduler` printed, such as tcp://HOST:8786."
        ) from None
    with silence_logging_cmgr(logging.CRITICAL), client:  # it logs a traceback if the scheduler goes away
        yield client


def _check_versions(client: Any) -> None:
    """Asks with a function of the standard library, since log2kg may be what is missing."""
    found = client.run(pkgutil.resolve_name, _VERSION, on_error="return")
    try:
        found[client.scheduler.address] = client.run_on_scheduler(pkgutil.resolve_name, _VERSION)
    except ImportError as error:
        found[client.scheduler.address] = error
    for address, version in found.items():
        if version != __version__ and not isinstance(version, OSError):  # a worker may just have left
            has = f"log2kg {version}" if isinstance(version, str) else "no log2kg"
            raise InputError(
                f"The Dask process at {address} has {has}. Install log2kg {__version__}, with its dask "
                "extra, on the scheduler and on every worker."
            )
