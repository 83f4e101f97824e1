"""Writing a build folder so that it holds the earlier build or the new one, and never loses a user's file."""

import contextlib
import hashlib
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from kg.errors import InputError
from kg.folder.folder import Folder
from kg.folder.manifest import INDEX, MANIFEST, Manifest, digest

_PREFIX = ".staging-"


def write_file(path: Path, pieces: Iterable[Any]) -> str:
    """Write buffers to a file and return its SHA-256."""
    hashed = hashlib.sha256()
    with path.open("wb") as file:
        for piece in pieces:
            hashed.update(piece)
            file.write(piece)
    return hashed.hexdigest()


class Staging:
    """A build in the making, in a hidden folder inside the one that it is for."""

    def __init__(self, target: Path, work: Path) -> None:
        self._target = target
        self._aside = work / "old"
        self._earlier = Manifest.read(target).files if (target / MANIFEST).exists() else {}
        self._unedited: dict[str, tuple[int, int]] = {}
        self.path = work / "new"
        self.path.mkdir()
        self.scratch = work / "scratch"  # for whatever is of no use afterwards
        self.scratch.mkdir()
        self.files: dict[str, str] = {}

    def write(self, name: str, pieces: Iterable[Any]) -> None:
        self.files[name] = write_file(self._place(name), pieces)

    def adopt(self, name: str, draft: Path, sha256: str) -> None:
        """Take in a file that another process wrote to the scratch folder."""
        draft.rename(self._place(name))
        self.files[name] = sha256

    def _place(self, name: str) -> Path:
        (path := self.path / name).parent.mkdir(exist_ok=True)
        return path

    def claim(self, names: Iterable[str]) -> None:
        """Refuse to go on if one of these names, or of the earlier build's, is a user's work."""
        for name in sorted({*names, *self._earlier}):
            if not (path := self._target / name).exists():
                continue
            if name not in self._earlier:
                raise InputError(
                    f"{path} was not written by log2kg. Move it away, or build into another folder."
                )
            state = (path.stat().st_mtime_ns, path.stat().st_size)
            if self._unedited.get(name) != state and digest(path) != self._earlier[name]:
                raise InputError(
                    f"{path} was edited after it was built, and a new build would overwrite it. "
                    "Move it away, or build into another folder. "
                    "Corrections in a --curation file survive every build."
                )
            self._unedited[name] = state

    def commit(self, manifest: Manifest) -> None:
        """Swap the files by renaming them, which needs no space. Whatever interrupts it, it is undone."""
        (self.path / MANIFEST).write_bytes(manifest.to_json())
        self.claim(manifest.files)
        ours = (MANIFEST, INDEX, *self._earlier) if self._earlier else ()
        leaving = [name for name in ours if (self._target / name).exists()]
        moves = [(self._target / name, self._aside / name) for name in leaving]
        moves += [(self.path / name, self._target / name) for name in (*manifest.files, MANIFEST)]
        for _, destination in moves:
            destination.parent.mkdir(parents=True, exist_ok=True)
        begun = []
        try:
            for source, destination in moves:
                begun.append((source, destination))
                source.rename(destination)
        except BaseException:
            for source, destination in reversed(begun):
                if not source.exists():
                    destination.rename(source)
            raise
        for folder in {(self._target / name).parent for name in self._earlier} - {self._target}:
            with contextlib.suppress(OSError):  # it is still in use
                folder.rmdir()


@contextlib.contextmanager
def staging(target: Path) -> Iterator[Staging]:
    if target.exists() and not target.is_dir():
        raise InputError(f"{target} is a file. A build needs a folder.")
    is_new = not target.exists()
    target.mkdir(parents=True, exist_ok=True)
    work = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=target)).absolute()
    try:
        yield Staging(target, work)
        for abandoned in target.glob(f"{_PREFIX}*/new"):  # by builds that were killed outright
            shutil.rmtree(abandoned.parent, ignore_errors=True)
    finally:
        shutil.rmtree(work, ignore_errors=True)
        if is_new and not any(target.iterdir()):
            target.rmdir()


def copy(folder: Folder, target: Path) -> None:
    """Save a build elsewhere, with any edits, which are then as safe there as they are here."""
    if target.exists() and target.samefile(folder.path):
        return
    with staging(target) as stage:
        for name in folder.manifest.files:
            (stage.path / name).parent.mkdir(exist_ok=True)
            shutil.copyfile(folder.path / name, stage.path / name)
        stage.commit(folder.manifest)
