"""One writer to a folder at a time, among all processes. The system frees the lock of one that is killed."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

LOCK = ".log2kg.lock"


@contextlib.contextmanager
def locked(folder: Path, *, patience: float = -1) -> Iterator[None]:
    """Raises TimeoutError after `patience` seconds; by default it waits for as long as it takes."""
    import filelock

    with filelock.FileLock(folder / LOCK, timeout=patience):
        try:
            yield
        finally:
            # Whoever waits on a deleted file starts anew. Windows refuses, and there filelock deletes it.
            with contextlib.suppress(OSError):
                (folder / LOCK).unlink()
