"""The renames that put a new build in an earlier one's place, and their undoing, even after a kill.

The earlier files move to the work folder's `old/`, and those in its `new/` move out. The manifest goes last,
in one step, so the swap is half done exactly while `old/` exists and `new/` still has its manifest.
"""

import contextlib
import os
import shutil
from collections.abc import Collection
from pathlib import Path

from kg.folder.locking import locked
from kg.folder.manifest import INDEX, MANIFEST, Manifest

WORK_PREFIX = ".staging-"
NEW, OLD, SCRATCH = "new", "old", "scratch"


def swap(work: Path, leaving: Collection[str], coming: Collection[str]) -> None:
    (work / OLD).mkdir()
    for name in leaving:
        _move(name, work.parent, work / OLD)
    if leaving:
        _drop_index(work.parent / INDEX)  # only now, so that a query which loses it sees why, and waits
    for name in (*coming, MANIFEST):
        _move(name, work / NEW, work.parent)


def clear(folder: Path) -> None:
    """Remove the work folders, and first undo a swap that is half done. The caller holds the lock."""
    for work in filter(_is_ours, list(folder.glob(f"{WORK_PREFIX}*"))):
        if _is_half_done(work):
            for name in Manifest.read(work / NEW).files:
                if not (work / NEW / name).exists():
                    _move(name, folder, work / NEW)
            for path in [path for path in (work / OLD).rglob("*") if path.is_file()]:
                _move(path.relative_to(work / OLD).as_posix(), work / OLD, folder)
            (work / NEW / MANIFEST).unlink()
        shutil.rmtree(work, ignore_errors=True)


def settle(folder: Path) -> None:
    """Wait for a swap that is under way, or undo one whose build was killed."""
    while any(map(_is_half_done, folder.glob(f"{WORK_PREFIX}*"))):
        with contextlib.suppress(TimeoutError), locked(folder, patience=0.1):
            clear(folder)


def _drop_index(cache: Path) -> None:
    """All but its lock, which a query may hold."""
    for index in cache.glob("*"):
        shutil.rmtree(index, ignore_errors=True)
    with contextlib.suppress(OSError):
        cache.rmdir()


def _is_ours(work: Path) -> bool:
    return work.is_dir() and {part.name for part in work.iterdir()} <= {NEW, OLD, SCRATCH}


def _is_half_done(work: Path) -> bool:
    # Unlike Path.exists, this does not raise on the work folder of another user's build.
    return all(map(os.path.exists, (work / OLD, work / NEW / MANIFEST)))


def _move(name: str, source: Path, destination: Path) -> None:
    """Move a file if it is there. Its subfolder, such as `log/`, comes and goes with its files."""
    if not (source / name).exists():
        return
    (destination / name).parent.mkdir(parents=True, exist_ok=True)
    (source / name).replace(destination / name)
    if "/" in name:
        with contextlib.suppress(OSError):  # it holds more
            (source / name).parent.rmdir()
