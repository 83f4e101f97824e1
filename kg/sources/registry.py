"""From what the user points at to pieces that can be read anywhere, in any order."""

import codecs
import collections
import functools
import glob
import hashlib
import importlib
import itertools
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import pyarrow as pa

from kg.errors import InputError
from kg.files import File, readable
from kg.ingest.options import ReadOptions
from kg.sources.raw import Piece

if TYPE_CHECKING:
    import pandas as pd

Source: TypeAlias = "str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | pd.DataFrame | pa.Table"

_FORMATS = {
    "delimited": (".csv", ".tsv", ".tab", ".txt"),
    "xes": (".xes", ".xml"),
    "jsonl": (".jsonl", ".ndjson", ".json", ".log"),
    "excel": (".xlsx", ".xlsm"),
    "parquet": (".parquet", ".pq"),
}
_SUPPORTED = "CSV, TSV, XES, JSON Lines, xlsx or Parquet"
_OTHER_FORMATS = {
    "a zip archive": rb"PK\x03\x04",
    "an old or encrypted Excel workbook": rb"\xd0\xcf\x11\xe0",
    "compressed with something other than gzip": rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|\x1f\x8b",
    "an SQLite database (OCEL is not supported)": rb"SQLite format 3",
    "a PDF document": rb"%PDF-",
}
_OCEL = re.compile(
    rb'\s*(\{.*?"(ocel:(global-log|global-event|events|objects)"\s*:|(object|event)Types"\s*:\s*\[\s*[]{]'
    rb'|relationships"\s*:\s*\[\s*\{\s*"(objectId|qualifier)")'
    rb"|<.*?<(object-types|event-types|objects|events)[\s/>])",
    re.DOTALL,
)


def divide(source: Source, options: ReadOptions, *, size: int | None = None) -> list[Piece]:
    """The source's pieces in file order. Where the format allows, none is much over `size` bytes."""
    if not (found := files(source)):
        from kg.sources import table

        return [functools.partial(table.read, source)]
    return [piece for file in found for piece in pieces_of(file, options, size)]


def pieces_of(file: File, options: ReadOptions, size: int | None) -> list[Piece]:
    with readable(file.name):
        reader = importlib.import_module(f"kg.sources.{format_of(file)}")
        pieces: list[Piece] = reader.divide(file, options, size)
    return pieces


def files(source: Source) -> list[File]:
    """The files that a source names, each once; none for a table in memory."""
    if isinstance(source, pa.Table) or hasattr(source, "iloc"):
        return []
    patterns: Sequence[Any] = source if isinstance(source, list | tuple) else [source]
    if not patterns or not all(isinstance(pattern, str | os.PathLike) for pattern in patterns):
        raise InputError(f"A log is a path, several paths or a DataFrame, not {source!r:.80}.")
    paths = {path.resolve(): path for pattern in patterns for path in _paths(os.fspath(pattern))}
    uses = collections.Counter(path.name for path in paths.values())
    return [
        File(resolved, _printable(path.name if uses[path.name] == 1 else str(path)))
        for resolved, path in paths.items()
    ]


def digest(found: Sequence[File]) -> str:
    digests = []
    for file in found:
        with file.path.open("rb") as stream:
            digests.append(hashlib.file_digest(stream, "sha256").hexdigest())
    return joint_digest(digests)


def joint_digest(digests: Sequence[str]) -> str:
    """One file's SHA-256, or that of several files' digests in order."""
    return digests[0] if len(digests) == 1 else hashlib.sha256("".join(digests).encode()).hexdigest()


def default_name(source: Source) -> str:
    """The file's stem; for several files, the words that their stems begin with, short of any number."""
    stems = [_stem(_printable(file.path.name)) for file in files(source)]
    if len(set(stems)) > 1:  # a month's file added to the others must not rename the log
        words = zip(*(re.findall(r"[^\W\d_]+|.", stem) for stem in stems), strict=False)
        shared = "".join(word[0] for word in itertools.takewhile(lambda word: len(set(word)) == 1, words))
        return re.split(r"\d", shared)[0].strip("-_. ") or "log"
    return stems[0] if stems else "log"


def _stem(name: str) -> str:
    suffixes = "|".join(re.escape(suffix) for known in _FORMATS.values() for suffix in known)
    return re.sub(rf"(?i)({suffixes})?(\.gz)?$", "", name) or "log"


def _printable(name: str) -> str:
    return os.fsencode(name).decode(errors="replace")


def _paths(pattern: str) -> list[Path]:
    path = Path(os.path.expanduser(pattern))  # noqa: PTH111 (Path.expanduser raises on Excel's "~$x.xlsx")
    with readable(pattern):
        if path.is_dir():
            inside = path / ("**/*.parquet" if path.suffix == ".parquet" else "*.csv")
            raise InputError(f"{pattern} is a folder. Name the files in it, as in '{inside}'.")
        matched = [path] if path.exists() else map(Path, sorted(glob.glob(str(path), recursive=True)))  # noqa: PTH207
        if not (found := [match for match in matched if match.is_file()]):
            raise InputError(f"There is no file {pattern}. Check the path.")
    return found


def format_of(file: File) -> str:
    """The reader's name, by the content where that is plain, since exports are often misnamed."""
    head = file.head().removeprefix(codecs.BOM_UTF8)
    suffix = Path(file.name.lower().removesuffix(".gz")).suffix
    if suffix.endswith("ocel") or _OCEL.match(head[:65536]):
        raise InputError(
            f"{file.name} is an object-centric log (OCEL), which is not supported. "
            "Flatten it on one object type and export that as XES or CSV."
        )
    if not head.strip():
        raise InputError(f"{file.name} is empty. Export the log again.")
    if head.startswith(b"PAR1\x15") or (head.startswith(b"PAR1") and suffix in _FORMATS["parquet"]):
        return "parquet"
    if head.startswith(b"PK\x03\x04") and suffix in _FORMATS["excel"]:
        return "excel"
    for kind, signature in _OTHER_FORMATS.items():
        if re.match(signature, head):
            raise InputError(f"{file.name} is {kind}. Unpack it or save it as {_SUPPORTED}.")
    if re.match(rb"\s*<(\?xml|!|html|log\b)", head):
        return "xes"
    if re.match(rb'\s*(\[\s*)?\{\s*"', head):
        return "jsonl"
    named = (name for name, suffixes in _FORMATS.items() if suffix in suffixes and suffix != ".log")
    return next(named, "jsonl" if re.search(rb'\n\{\s*"[^"]', head) else "delimited")  # below a banner
