"""RDF files, strictly parsed."""

import codecs
import contextlib
import gzip
import io
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import pyoxigraph as ox

from kg.errors import InputError
from kg.progress import Advance

FORMATS = {
    ".ttl": ox.RdfFormat.TURTLE,
    ".nt": ox.RdfFormat.N_TRIPLES,
    ".nq": ox.RdfFormat.N_QUADS,
    ".trig": ox.RdfFormat.TRIG,
    ".jsonld": ox.RdfFormat.JSON_LD,
    ".rdf": ox.RdfFormat.RDF_XML,
    ".owl": ox.RdfFormat.RDF_XML,
}


def suffix_of(path: Path) -> str:
    """
    >>> suffix_of(Path("out/Events.NT.gz"))
    '.nt'
    """
    return Path(path.name.lower().removesuffix(".gz")).suffix


def quads(path: Path) -> Iterator[ox.Quad]:
    """The file's statements. Its blank nodes are no other file's."""
    with _opened(path) as file:
        yield from ox.parse(file, FORMATS[suffix_of(path)], base_iri=_base(path), rename_blank_nodes=True)


def load(store: ox.Store, path: Path, advance: Advance = lambda size: None) -> None:
    """Add the file's statements to a store, telling `advance` of the bytes read."""
    with _opened(path) as file:
        watched: Any = _Watched(file, advance)
        store.bulk_load(watched, FORMATS[suffix_of(path)], base_iri=_base(path))


class _Watched(io.BufferedIOBase):
    def __init__(self, file: IO[bytes], advance: Advance) -> None:
        self._file = file
        self._advance = advance

    def read(self, size: int | None = -1) -> bytes:
        data = self._file.read(-1 if size is None else size)
        self._advance(len(data))
        return data


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[Any]:
    if suffix_of(path) not in FORMATS:
        raise InputError(
            f"{path}: the name of an RDF file must end in one of {', '.join(FORMATS)}, or that and .gz."
        )
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        try:
            if file.read(3) != codecs.BOM_UTF8:  # Windows editors add this mark, and the parser refuses it
                file.seek(0)
            yield file
        except SyntaxError as error:
            where = f", line {error.lineno}" if error.lineno else ""
            raise InputError(f"{path}{where}: {error.msg}. Correct the file.") from None
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise InputError(f"{path} is not a whole gzip file: {error}") from None


def _base(path: Path) -> str:
    return path.absolute().as_uri()
