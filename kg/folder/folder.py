"""A build folder: its manifest, and its files as they are now."""

from collections.abc import Iterable
from pathlib import Path
from typing import Self

from kg.errors import InputError
from kg.folder.manifest import EVENT_PARTS, EVENTS, MODEL, ONTOLOGY, Manifest, Section, digest

LAYERS = ("events", "model", "ontology")


class Folder:
    def __init__(self, path: Path, manifest: Manifest) -> None:
        self.path = path
        self.manifest = manifest

    @classmethod
    def open(cls, path: Path) -> Self:
        return cls(path, Manifest.read(path))

    def layer(self, name: str) -> list[Path]:
        """The Turtle files of "events", "model" or "ontology". Events are one file, or one and its parts."""
        parts = sorted(file for file in self.manifest.files if file.startswith(EVENT_PARTS))
        paths = [
            self.path / file
            for file in {"events": [EVENTS, *parts], "model": [MODEL], "ontology": [ONTOLOGY]}[name]
        ]
        for path in paths:
            if not path.is_file():
                raise InputError(f"{path} is missing, so the graph is not whole. Build it again.")
        return paths

    @property
    def graph_files(self) -> list[Path]:
        return [path for name in LAYERS for path in self.layer(name)]

    @property
    def graph_bytes(self) -> int:
        return sum(path.stat().st_size for path in self.graph_files)

    def is_edited(self, name: str) -> bool:
        return (self.path / name).exists() and digest(self.path / name) != self.manifest.files[name]

    def sections(self, name: str) -> list[Section]:
        """Where each kind of triple stands in a Turtle file; nowhere known, if it was edited."""
        sections = self.manifest.sections.get(name, [])
        return sections if (self.path / name).exists() and not self.is_edited(name) else []

    def text(self, name: str, sections: Iterable[Section]) -> bytes:
        """Some sections of a file, as a Turtle document."""
        with (self.path / name).open("rb") as file:
            parts = [file.read(self.manifest.sections[name][0].start)]
            for section in sections:
                file.seek(section.start)
                parts.append(file.read(section.end - section.start))
        return b"".join(parts)
