"""A build folder, and as much of it in an embedded store as a query can match."""

import functools
import hashlib
import os
import shutil
import tempfile
from collections.abc import Collection
from pathlib import Path
from typing import Self

import pyoxigraph as ox

from kg import progress
from kg.errors import InputError
from kg.rdf.parsing import load
from kg.rdf.vocabulary import is_about_events
from kg.store.manifest import EVENT_PARTS, EVENTS, INDEX, MODEL, ONTOLOGY, Manifest, digest

LAYERS = ("events", "model", "ontology")


class Folder:
    def __init__(self, path: Path, manifest: Manifest) -> None:
        self.path = path
        self.manifest = manifest
        self._unloaded = list(manifest.sections)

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

    def store(self, terms: Collection[str] | None) -> ox.Store:
        """A store whose default graph has at least every triple with one of these classes or properties."""
        if terms is None or any(map(is_about_events, terms)):
            return self.index
        store = self._without_events
        if wanted := [section for section in self._unloaded if not set(section.terms).isdisjoint(terms)]:
            with (self.path / MODEL).open("rb") as file:
                text = [file.read(self.manifest.sections[0].start)]
                for section in wanted:
                    file.seek(section.start)
                    text.append(file.read(section.end - section.start))
            store.load(b"".join(text), ox.RdfFormat.TURTLE, lenient=True)
            self._unloaded = [section for section in self._unloaded if section not in wanted]
        return store

    @functools.cached_property
    def _without_events(self) -> ox.Store:
        store = ox.Store()
        [model], [ontology] = self.layer("model"), self.layer("ontology")
        load(store, ontology)
        if self.is_edited(MODEL):  # so the sections have moved
            load(store, model)
            self._unloaded = []
        return store

    @functools.cached_property
    def index(self) -> ox.Store:
        """The whole graph. It is indexed on disk when first needed, and again when a file has changed."""
        if not os.access(self.path, os.W_OK):
            return self._filled(ox.Store())
        return ox.Store.read_only(str(self.index_path()))

    def index_path(self) -> Path:
        """The folder of an up-to-date index, which any number of processes may open read-only."""
        state = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in self.graph_files]
        cache = self.path / INDEX
        index = cache / hashlib.sha256(repr((ox.__version__, state)).encode()).hexdigest()[:16]
        if not index.exists():
            cache.mkdir(exist_ok=True)
            with tempfile.TemporaryDirectory(dir=cache, prefix=".") as work:
                self._filled(ox.Store(Path(work, "index"))).optimize()
                try:
                    Path(work, "index").rename(index)
                except OSError:
                    if not index.exists():  # else another process was quicker
                        raise
            for stale in set(cache.glob("[!.]*")) - {index}:
                shutil.rmtree(stale, ignore_errors=True)
        return index

    def _filled(self, store: ox.Store) -> ox.Store:
        with progress.step("Indexing the events, once", self.graph_bytes) as advance:
            for path in self.graph_files:
                load(store, path, advance)
        return store
