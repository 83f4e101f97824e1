"""Writing a build folder so that it holds the earlier build or the new one, and never loses a user's file."""

import contextlib
import dataclasses
import hashlib
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from kg.errors import InputError
from kg.files import digest
from kg.folder import swap
from kg.folder.folder import Folder
from kg.folder.locking import locked
from kg.folder.manifest import MANIFEST, Manifest, Section
from kg.rdf.vocabulary import Home

if TYPE_CHECKING:
    from kg.rdf.nodes import Passage


@dataclasses.dataclass(frozen=True)
class Draft:
    """A finished file, wherever it was written."""

    path: Path
    sha256: str
    sections: list[Section] = dataclasses.field(default_factory=list)

    @classmethod
    def of(cls, path: Path) -> Self:
        return cls(path, digest(path))

    @classmethod
    def of_turtle(cls, path: Path, header: bytes, passages: Iterable["Passage"]) -> Self:
        """Write a Turtle file. Passages in a row that have the same terms are one section."""
        hashed, sections = hashlib.sha256(header), list[Section]()
        with path.open("wb") as file:
            file.write(header)
            for passage in passages:
                start, triples, terms = file.tell(), passage.triples, sorted(passage.terms)
                for piece in passage.text:
                    hashed.update(piece)
                    file.write(piece)
                if sections and sections[-1].terms == terms:
                    start, triples = sections[-1].start, sections.pop().triples + triples
                sections.append(Section(start, file.tell(), terms, triples))
        return cls(path, hashed.hexdigest(), sections)


class Staging:
    """A build in the making, in a hidden folder inside the one that it is for."""

    def __init__(self, target: Path, work: Path) -> None:
        self._target = target
        self.path = work / swap.NEW
        self.path.mkdir()
        self.scratch = work / swap.SCRATCH  # for whatever is of no use afterwards
        self.scratch.mkdir()
        self._earlier = Manifest.read(target).files if (target / MANIFEST).exists() else {}
        self._unedited: dict[str, tuple[int, int]] = {}
        self._drafts: dict[str, Draft] = {}

    def write(self, name: str, pieces: Iterable[Any]) -> None:
        with self._place(name).open("wb") as file:
            file.writelines(pieces)
        self._drafts[name] = Draft.of(self.path / name)

    def write_turtle(self, name: str, header: bytes, passages: Iterable["Passage"]) -> None:
        self._drafts[name] = Draft.of_turtle(self._place(name), header, passages)

    def adopt(self, name: str, draft: Draft) -> None:
        """Take in a file from the scratch folder."""
        draft.path.rename(self._place(name))
        self._drafts[name] = draft

    def describe(self, home: Home, *, conforms: bool) -> Folder:
        """Write the manifest of the files so far, which makes a build folder of them."""
        drafts = sorted(self._drafts.items())
        sections = {name: draft.sections for name, draft in drafts if draft.sections}
        manifest = Manifest(home, conforms, sections, {name: draft.sha256 for name, draft in drafts})
        (self.path / MANIFEST).write_bytes(manifest.to_json())
        return Folder(self.path, manifest)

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
                    "Corrections in a --curation file survive every build; kg curate makes one of your edits."
                )
            self._unedited[name] = state

    def commit(self, manifest: Manifest) -> None:
        """Swap the files by renaming them, which needs no space. Whatever interrupts it, it is undone."""
        self.claim(manifest.files)
        swap.swap(self.path.parent, self._earlier, manifest.files)


@contextlib.contextmanager
def staging(target: Path) -> Iterator[Staging]:
    if target.exists() and not target.is_dir():
        raise InputError(f"{target} is a file. A build needs a folder.")
    with contextlib.ExitStack() as cleanup:
        if not target.exists():
            target.mkdir(parents=True, exist_ok=True)
            cleanup.callback(_remove_if_empty, target)
        try:
            cleanup.enter_context(locked(target, patience=1))
        except TimeoutError:
            raise InputError(
                f"Another build is writing to {target}. Wait for it to end, or build into another folder."
            ) from None
        swap.clear(target)  # of what a killed build has left
        cleanup.callback(swap.clear, target)
        yield Staging(target, Path(tempfile.mkdtemp(prefix=swap.WORK_PREFIX, dir=target)).absolute())


def _remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()


def copy(folder: Folder, target: Path) -> None:
    """Save a build elsewhere, with any edits, which are then as safe there as they are here."""
    if target.exists() and target.samefile(folder.path):
        return
    with staging(target) as stage:
        for name in (*folder.manifest.files, MANIFEST):
            (stage.path / name).parent.mkdir(exist_ok=True)
            shutil.copyfile(folder.path / name, stage.path / name)
        stage.commit(folder.manifest)
