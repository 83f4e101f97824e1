"""Running one step over many items as Dask tasks, and stopping them again."""

import collections
import concurrent.futures
import contextlib
import functools
import itertools
import os
import pickle
import secrets
import socket
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from distributed import KilledWorker

from kg import progress
from kg.errors import InputError
from kg.execution.dask.scratch import get, put
from kg.execution.sites import Item, Outcome

PATIENCE = 120  # seconds that a cluster may be without workers, or take to finish its tasks after a failure
_AHEAD = 3  # tasks per thread: enough to keep it busy while an earlier result is awaited
_LARGEST_SHARE = 32 << 20
_GROWTH = 32  # a thread's memory, as a multiple of the text that it is given at once
_RUNNING = "running"  # a file without which no task starts


class Workers:
    """Dask workers, and a scratch folder that they share with this process."""

    def __init__(self, client: Any, scratch: Path, *, sealed: bool = False) -> None:
        self.scratch = scratch
        self.key = secrets.token_bytes(32) if sealed else None  # of the files there; it is never stored
        self._client = client
        self._unfinished: set[Any] = set()
        (scratch / _RUNNING).touch()

    @functools.cached_property
    def share(self) -> int:
        """How many bytes of a log one task takes on."""
        with self._connected():
            shares: dict[str, int] = self._client.run(_share, on_error="ignore")
        return min(shares.values(), default=_LARGEST_SHARE)

    def require(self, files: Sequence[Path]) -> None:
        """Stop unless every worker can read these files."""
        with self._connected():
            faults: dict[str, str | None] = self._client.run(_unreadable, files, on_error="ignore")
        for fault in filter(None, faults.values()):
            raise InputError(f"{fault} Put the log on storage that every worker has under the same path.")

    def threads(self) -> int:
        """How many tasks can run at once. If none can, it waits for a worker."""
        deadline = time.monotonic() + PATIENCE
        while True:
            with self._connected():
                threads: int = sum(self._client.nthreads().values())
            if threads:
                return threads
            if time.monotonic() > deadline:
                raise InputError(
                    f"The cluster has had no workers for {PATIENCE} seconds. "
                    f"Start some with: dask worker {self._client.scheduler.address}"
                )
            time.sleep(0.2)

    def map(self, step: Callable[[Item], Outcome], items: Sequence[Item], title: str) -> Iterator[Outcome]:
        """Each item's result, in order. `step` must be picklable and free to rerun."""
        # As a file, the step and all that it holds reach each worker once, and outlive any of them.
        shelved = put(self.scratch / f"step-{secrets.token_hex(8)}", step, self.key)
        window = _AHEAD * self.threads()
        futures = (self._submit(shelved, item, title) for item in items)
        with progress.step(title, len(items)) as advance:
            ahead = collections.deque(itertools.islice(futures, window))
            while ahead:
                result: Outcome = self._result(ahead.popleft(), title)
                ahead.extend(itertools.islice(futures, 1))
                advance(1)
                yield result

    def stop(self) -> None:
        """Let no further task start, and wait for the running ones, which Dask cannot interrupt."""
        (self.scratch / _RUNNING).unlink()
        deadline = time.monotonic() + PATIENCE
        while not all(future.done() for future in self._unfinished) and time.monotonic() < deadline:
            time.sleep(0.05)
        for future in self._unfinished:
            future.release()

    def _submit(self, step: Path, item: object, title: str) -> Any:
        key = f"{title.lower().replace(' ', '_')}-{secrets.token_hex(16)}"
        with self._connected():
            # Dask would search an item that is not opaque for keys and nested tasks.
            future = self._client.submit(_run, step, pickle.dumps((item, self.key)), key=key)
        self._unfinished.add(future)
        return future

    def _result(self, future: Any, title: str) -> Any:
        while True:
            try:
                result = future.result(timeout=5)
            except (KilledWorker, MemoryError):
                raise _out_of_memory(title) from None
            except concurrent.futures.CancelledError:
                raise _lost() from None
            except TimeoutError:
                if future.status == "error":  # the task's own
                    raise
                self.threads()
            else:
                self._unfinished.remove(future)
                return result

    @contextlib.contextmanager
    def _connected(self) -> Iterator[None]:
        if self._client.status != "running":
            raise _lost()
        try:
            yield
        except OSError:
            raise _lost() from None


def _run(step: Path, given: bytes) -> Any:
    if not os.access(step.parent / _RUNNING, os.W_OK):
        raise InputError(
            f"A worker on {socket.gethostname()} cannot write to {step.parent}. Build into a folder that "
            "every worker has under the same path, and run the workers as the same user."
        )
    item, key = pickle.loads(given)
    return _step(step, key)(item)


_step = functools.lru_cache(maxsize=1)(get)


def _unreadable(files: Sequence[Path]) -> str | None:
    missing = (file for file in files if not os.access(file, os.R_OK))
    return next((f"A worker on {socket.gethostname()} cannot read {file}." for file in missing), None)


def _share(dask_worker: Any) -> int:
    limit: int | None = dask_worker.memory_manager.memory_limit
    threads: int = dask_worker.state.nthreads
    return min(_LARGEST_SHARE, limit // threads // _GROWTH) if limit else _LARGEST_SHARE


def _lost() -> InputError:
    return InputError("The connection to the Dask scheduler was lost. See that it runs, and build again.")


def _out_of_memory(title: str) -> InputError:
    return InputError(
        f"Workers kept dying while {title.lower()}, most likely for lack of memory. Give each more "
        "(--memory-limit), or divide the log further (--partitions). These are never divided, and must fit "
        "in one worker: a case, a Parquet row group, an XES or xlsx file, and a text file that is in UTF-16, "
        "has a space after each separator or, under --pseudonymize, is packed. Save such a file as several, "
        "or as plain UTF-8 CSV."
    )
