"""A build folder: its manifest, and its files as they are now."""

import contextlib
import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

import pyoxigraph as ox

from kg.errors import InputError
from kg.files import digest
from kg.folder import manifest as names
from kg.folder import migration, swap
from kg.folder.manifest import Manifest, Section
from kg.rdf.parsing import load

if TYPE_CHECKING:
    import pyarrow as pa

T = TypeVar("T")

LAYERS = ("events", "model", "ontology")
_BESIDE_EVENTS = (names.MODEL, names.ONTOLOGY, names.MANIFEST)


class Folder:
    def __init__(self, path: Path, manifest: Manifest) -> None:
        self.path = path
        self.manifest = manifest
        self._manifest_state = self.state()  # of the files, when the manifest was last read

    @classmethod
    def open(cls, path: Path) -> Self:
        swap.settle(path)
        return cls(path, Manifest.read(path))

    def state(self) -> tuple[object, ...]:
        """Differs after a rebuild, and after an edit of the graph."""
        marks = []
        for path in (*self._event_files, *(self.path / name for name in _BESIDE_EVENTS)):
            with contextlib.suppress(FileNotFoundError):
                marks.append((path.name, path.stat().st_size, path.stat().st_mtime_ns))
        return tuple(marks)

    def steadily(self, read: Callable[[], T]) -> T:
        """What `read` gives of the folder as it is now. If a rebuild comes between, it is called again."""
        while True:
            if (state := self.state()) != self._manifest_state:
                self.manifest, self._manifest_state = self.open(self.path).manifest, state
            try:
                result = read()
            except Exception:
                if self.state() == state:
                    raise
            else:
                if self.state() == state:
                    return result

    def layer(self, name: str) -> list[Path]:
        """The Turtle files of "events", "model" or "ontology". Events are one file, or one and its parts."""
        paths = self._event_files if name == "events" else [self.path / f"{name}.ttl"]
        for path in paths:
            if not path.is_file():
                raise InputError(f"{path} is missing, so the graph is not whole. Build it again.")
        return paths

    @property
    def _event_files(self) -> list[Path]:
        parts = sorted(file for file in self.manifest.files if file.startswith(names.EVENT_PARTS))
        return [self.path / file for file in (names.EVENTS, *parts)]

    @property
    def graph_files(self) -> list[Path]:
        return [path for name in LAYERS for path in self.layer(name)]

    @property
    def graph_bytes(self) -> int:
        return sum(path.stat().st_size for path in self.graph_files)

    def built_digest(self, path: Path) -> str:
        return self.manifest.files.get(path.relative_to(self.path).as_posix(), "")

    def is_edited(self, path: Path) -> bool:
        return path.exists() and digest(path) != self.built_digest(path)

    def stored_log(self) -> list[tuple[Path, Path]]:
        """Each part's events and cases; none if a file is missing, or if one or the Turtle was edited."""
        stored = [self.path / file for file in self.manifest.files if file.startswith(names.STORED_LOG)]
        count = (len(stored) - len(self.stored_objects)) // 2
        parts = [(self.path / a, self.path / b) for a, b in map(names.stored_part, range(count))]
        is_whole = bool(stored) and all(map(Path.exists, stored))
        return parts if is_whole and not any(map(self.is_edited, stored + self._event_files)) else []

    @property
    def stored_objects(self) -> list[Path]:
        """None for a log without objects."""
        return [self.path / file for file in names.STORED_OBJECTS if file in self.manifest.files]

    def columns(self) -> dict[str, str]:
        """What the source called each role's column, unless the mapping is lost."""
        try:
            roles = self.mapping()["roles"]
        except InputError:
            return {}
        return {role: ", ".join(map(" + ".join, choices)) for role, choices in roles.items() if choices[0]}

    def mapping(self) -> dict[str, Any]:
        """How the log was read."""
        if self.manifest.format == 1:
            return migration.mapping(self._to_migrate(*self.layer("model")))
        fields: dict[str, Any] = json.loads(self._as_built(names.MAPPING).read_bytes())
        return fields

    def result(self, table: str) -> "pa.Table":
        """A table that an analysis fitted."""
        import pyarrow.parquet as pq

        if self.manifest.format > 1:
            return pq.read_table(self._as_built(names.result_file(table)))
        [model] = self.layer("model")
        if table == "membership":
            return migration.memberships(self._to_migrate(model))
        labels = self._as_built(names.EVENTS) if self.is_edited(model) else model
        return migration.precedents(self._as_built(migration.PREDICTOR), self._to_migrate(labels))

    def sections(self, name: str) -> list[Section]:
        """Where each kind of triple stands in the model or a file of events, as it was built."""
        if name not in self.manifest.sections:
            self.manifest.sections[name] = migration.event_sections(self.path / name)
        return self.manifest.sections[name]

    def text(self, name: str, sections: Iterable[Section]) -> bytes:
        """Some sections of a file, as a Turtle document."""
        with (self.path / name).open("rb") as file:
            parts = [file.read(self.sections(name)[0].start)]
            for section in sections:
                file.seek(section.start)
                parts.append(file.read(section.end - section.start))
        return b"".join(parts)

    def _to_migrate(self, path: Path) -> ox.Store:
        """At least what a migration asks of this file. Most of a large model is of no use to it."""
        store = ox.Store()
        if path.name == names.MODEL and not self.is_edited(path):
            wanted = (section for section in self.sections(path.name) if migration.TERMS & set(section.terms))
            store.load(self.text(path.name, wanted), ox.RdfFormat.TURTLE)
        else:
            load(store, path)
        return store

    def _as_built(self, name: str) -> Path:
        if not (path := self.path / name).exists() or self.is_edited(path):
            raise InputError(f"{path} is missing or was edited. Restore it, or build again from the log.")
        return path
