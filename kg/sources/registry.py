"""The kinds of source, and which of them each thing is that a user points at."""

import collections
import glob
import itertools
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from kg.errors import InputError
from kg.files import File, readable
from kg.rdf.parsing import FORMATS
from kg.remote.options import is_url
from kg.sources.archive import OCEL_META, log_in
from kg.sources.built import Built
from kg.sources.database.address import is_address, sqlite_path
from kg.sources.database.source import Database, DatabaseServer, SqliteFile
from kg.sources.delimited import Delimited
from kg.sources.excel import Workbook
from kg.sources.jsonl import JsonLines
from kg.sources.ocel.in_bundle import OcelBundle
from kg.sources.ocel.in_frames import OcelFrame, OcelObject
from kg.sources.ocel.in_json import OcelJson
from kg.sources.ocel.in_sqlite import OcelDatabase
from kg.sources.ocel.in_table import OcelTable
from kg.sources.ocel.in_xml import OcelXml
from kg.sources.options import SourceOptions
from kg.sources.parquet import Parquet
from kg.sources.protocol import Match, Source
from kg.sources.rdf.at_endpoint import AtEndpoint
from kg.sources.rdf.in_files import RdfFiles
from kg.sources.table import InTable
from kg.sources.text.log import TABLES, TextLog, in_order
from kg.sources.xes import Xes

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

# Of two that match equally well, the earlier wins.
SOURCES: tuple[type[Source], ...] = (
    OcelObject,
    OcelFrame,
    InTable,
    DatabaseServer,
    AtEndpoint,
    Built,
    RdfFiles,
    OcelDatabase,
    SqliteFile,
    OcelBundle,
    OcelJson,
    OcelXml,
    OcelTable,
    Parquet,
    Workbook,
    Xes,
    JsonLines,
    TextLog,
    Delimited,
)

Given: TypeAlias = "str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | pd.DataFrame | pa.Table"


def classify(given: Given, options: SourceOptions) -> list[Source]:
    """The sources of one log, in the order of their rows."""
    items: Sequence[Any] = given if isinstance(given, list | tuple) else [given]
    items = [sqlite_path(item) or item for item in items]
    if len(items) > 1 and any(map(_is_remote, items)):
        raise InputError(
            "An endpoint or a server must be the only source of a log. Give one URL and nothing else."
        )
    if not items or (len(items) > 1 and not all(isinstance(item, str | os.PathLike) for item in items)):
        raise _no_log(given)
    sources = in_order([_source(item, options) for item in _with_files(items)])
    graphs = [source for source in sources if isinstance(source, Built | RdfFiles)]
    if graphs and len(graphs) < len(sources):
        raise InputError("RDF and other formats cannot be read as one log. Lift the others first: kg lift.")
    if options.select and not graphs and not isinstance(sources[0], AtEndpoint):
        raise InputError(f"--select needs an endpoint, or a file that ends in one of {', '.join(FORMATS)}.")
    if options.sql and not any(isinstance(source, Database) for source in sources):
        raise InputError("--sql needs an SQLite file, or an address such as postgresql://host/database.")
    if len(graphs) > 1 or (graphs and options.select):  # an event's triples may be in several files
        return [RdfFiles(*(file for source in graphs for file in source.graph(whole=bool(options.select))))]
    return sources


def default_name(sources: Sequence[Source]) -> str:
    """The file's stem; for several files, the words that their stems begin with, short of any number."""
    stems = [source.stem for source in sources]
    if len(set(stems)) > 1:  # a month's file added to the others must not rename the log
        words = zip(*(re.findall(r"[^\W\d_]+|.", stem) for stem in stems), strict=False)
        shared = "".join(word[0] for word in itertools.takewhile(lambda word: len(set(word)) == 1, words))
        return re.split(r"\d", shared)[0].strip("-_. ") or "log"
    return stems[0]


def _source(given: object, options: SourceOptions) -> Source:
    matches = {kind: kind.match(given) for kind in SOURCES}
    if options.sql:
        del matches[OcelDatabase]
    if options.separator:
        del matches[TextLog]
    elif options.pattern and isinstance(given, File) and given.suffix not in TABLES:
        matches[TextLog] = Match.BY_NAME
    if not matches[best := max(matches, key=matches.__getitem__)]:
        raise _no_log(given)
    return best(given)


def _is_remote(given: object) -> bool:
    return is_url(given) or is_address(given)


def _no_log(given: object) -> InputError:
    return InputError(f"A log is a path, several paths, a DataFrame or pm4py's OCEL, not {given!r:.80}.")


def _with_files(items: Sequence[Any]) -> Iterator[object]:
    """With each path or glob as its files, and none twice. A folder stays a path."""
    if _is_remote(items[0]) or not isinstance(items[0], str | os.PathLike):
        yield from items
        return
    paths = {path.resolve(): path for pattern in items for path in _paths(os.fspath(pattern))}
    uses = collections.Counter(path.name for path in paths.values())
    for resolved, path in paths.items():
        name = os.fsencode(path.name if uses[path.name] == 1 else path).decode(errors="replace")
        yield path if path.is_dir() else log_in(File(resolved, name))


def _paths(pattern: str) -> list[Path]:
    path = Path(os.path.expanduser(pattern))  # noqa: PTH111 (Path.expanduser raises on Excel's "~$x.xlsx")
    with readable(pattern):
        if Built.match(path):
            return [path]
        if (path / OCEL_META).is_file():
            raise InputError(
                f"{pattern} is an OCEL bundle that was unpacked. Name its zip archive, or zip it."
            )
        if path.is_dir():
            inside = path / ("**/*.parquet" if path.suffix == ".parquet" else "*.csv")
            raise InputError(f"{pattern} is a folder. Name the files in it, as in '{inside}'.")
        matched = [path] if path.exists() else map(Path, sorted(glob.glob(str(path), recursive=True)))  # noqa: PTH207
        if not (found := [match for match in matched if match.is_file()]):
            raise InputError(f"There is no file {pattern}. Check the path.")
    return found
