"""The whole graph in a store on disk, which is made once and used only while it is as it was made."""

import contextlib
import hashlib
import secrets
import shutil
from pathlib import Path

import pyoxigraph as ox

from kg import progress
from kg.folder.folder import Folder
from kg.folder.locking import LOCK, locked
from kg.rdf.parsing import load


def index_in(cache: Path, folder: Folder) -> Path | None:
    """A sound index of the folder, which any process may open read-only; None if none can be written here."""
    if index := _sound(cache, folder):
        return index
    with contextlib.ExitStack() as stack:
        try:
            if cache.is_file():
                cache.unlink()
            cache.mkdir(exist_ok=True)
            stack.enter_context(locked(cache))
        except OSError:
            return None
        return _sound(cache, folder) or _made(cache, folder)  # another process may have been quicker


def filled(store: ox.Store, folder: Folder) -> ox.Store:
    with progress.step("Indexing the events, once", folder.graph_bytes) as advance:
        for path in folder.graph_files:
            load(store, path, advance)
    return store


def _sound(cache: Path, folder: Folder) -> Path | None:
    state = folder.state()
    with contextlib.suppress(OSError):  # there is none, or it is being deleted
        for index in cache.glob("[!.]*"):
            if index.is_dir() and index.name == _seal(index, state):
                return index
    return None


def _made(cache: Path, folder: Folder) -> Path:
    for stale in set(cache.iterdir()) - {cache / LOCK}:
        shutil.rmtree(stale, ignore_errors=True)
    state, draft = folder.state(), cache / f".{secrets.token_hex(8)}"
    try:
        filled(ox.Store(draft), folder).optimize()
        return draft.rename(cache / _seal(draft, state))
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _seal(index: Path, state: object) -> str:
    """An index's name, which no longer fits once one of its files or the graph's has been touched.

    Opening it would be no test: Oxigraph opens some damaged stores, and then never ends a query.
    """
    files = {file.name: file.stat() for file in index.iterdir()}
    marks = sorted((name, at.st_size, at.st_mtime_ns, at.st_ctime_ns) for name, at in files.items())
    return hashlib.sha256(repr((ox.__version__, state, marks)).encode()).hexdigest()[:16]
