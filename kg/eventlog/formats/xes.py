"""XES (IEEE 1849). Expat lists the elements, and their structure is worked out in columns."""

import codecs
import dataclasses
import functools
import re
from collections.abc import Iterator
from xml.parsers import expat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import progress
from kg.errors import InputError
from kg.eventlog import arrays, limits
from kg.eventlog.arrays import Column, Integers, Mask
from kg.eventlog.file import BLOCK, File, Span
from kg.eventlog.options import ReadOptions
from kg.eventlog.raw import TRACE_PREFIX, Piece, Raw, spread

_TRACE_NAME = TRACE_PREFIX + "concept:name"


def divide(file: File, options: ReadOptions, size: int | None) -> list[Piece]:
    return [functools.partial(read, file, options.encoding)]


def read(file: File, encoding: str | None) -> Raw:
    with progress.step(f"Parsing {file.name}", file.path.stat().st_size) as advance:
        elements = _Parser(file, encoding).parse(advance)
    parent = elements.parents()
    is_trace = elements.named("trace") & (elements.depth == 1)
    is_event = elements.named("event") & ((elements.depth == 1) | is_trace[parent])
    if len(astray := np.flatnonzero(elements.named("event") & ~is_event)):
        raise InputError(
            f"{file.name}, line {elements.line(astray[0])}: XES allows an event only directly in a trace "
            "or in the log. Export the log again."
        )
    events = np.flatnonzero(is_event)
    traces = np.where(is_trace, np.cumsum(is_trace) - 1, -1)[parent[events]]

    columns, text = _attributes(file, elements, parent, is_event, "")
    of_traces, trace_text = _attributes(file, elements, parent, is_trace, TRACE_PREFIX)
    of_traces[_TRACE_NAME], nameless = _trace_names(of_traces.get(_TRACE_NAME), int(is_trace.sum()))
    for name, column in of_traces.items():
        # An event's own "case:..." key, as tools that flatten logs leave it, yields its name to the trace's.
        if name in columns:
            columns[f"{name} (event)"] = columns[name]
        columns[name] = column.take(arrays.arrow(traces, traces >= 0))

    empty = int(is_trace.sum()) - np.count_nonzero(np.bincount(traces[traces >= 0]))
    notes = {
        f"Empty traces are not cases: {file.name} has {empty:,}.": empty,
        f"Traces without a name are called by their number: {file.name} has {nameless:,}.": nameless,
    }
    return Raw(
        file=file.name,
        columns=columns,
        lines=elements.line(events),
        notes=tuple(note for note, count in notes.items() if count),
        declared_text=frozenset(text | trace_text),
        traces=traces,
        classifiers={name: _keys(keys, columns) for name, keys in elements.classifiers.items()},
    )


@dataclasses.dataclass(frozen=True)
class _Elements:
    """Every element of the document, in order."""

    tag: pa.DictionaryArray
    key: pa.DictionaryArray
    value: pa.ChunkedArray
    depth: Integers
    landmarks: Integers  # the elements that are not attributes,
    landmark_lines: Integers  # and their lines
    classifiers: dict[str, str]

    def named(self, *tags: str) -> Mask:
        wanted = [tag.rpartition(":")[2] in tags for tag in self.tag.dictionary.to_pylist()]
        return np.array(wanted)[arrays.numpy(self.tag.indices)]  # type: ignore[no-any-return]

    def line(self, at: Integers) -> Integers:
        return self.landmark_lines[np.searchsorted(self.landmarks, at, "right") - 1]

    @functools.cached_property
    def levels(self) -> list[Integers]:
        return arrays.groups(self.depth, int(self.depth.max()) + 1)

    def parents(self) -> Integers:
        parent = np.zeros(len(self.depth), np.int64)
        for above, level in zip(self.levels, self.levels[1:], strict=False):
            parent[level] = above[np.searchsorted(above, level) - 1]
        return parent


class _Parser:
    def __init__(self, file: File, encoding: str | None) -> None:
        self.file = file
        self.encoding = encoding
        self.expat = expat.ParserCreate("utf-8" if encoding else None)
        self.expat.StartDoctypeDeclHandler = self._check_doctype
        self.landmarks: list[int] = []
        self.landmark_lines: list[int] = []
        self.classifiers: dict[str, str] = {}

    def parse(self, advance: progress.Advance) -> _Elements:
        parser, landmark_lines = self.expat, self.landmark_lines
        cells: list[str] = []  # each element's tag, key and value
        closed: list[str] = []
        closed_before: list[int] = []
        batches, depths, seen, depth, fed = [], [], 0, 0, 0

        def start(tag: str, attributes: dict[str, str]) -> None:
            nonlocal cells
            if "key" in attributes:
                cells += (tag, attributes["key"], attributes.get("value", ""))
            else:
                self.landmarks.append(seen + len(closed_before))
                landmark_lines.append(parser.CurrentLineNumber)
                cells += (tag, "", "")
                if attributes or len(landmark_lines) == 1:
                    self._declare(tag.rpartition(":")[2], attributes)
            closed_before.append(len(closed))

        parser.StartElementHandler, parser.EndElementHandler = start, closed.append
        for block in self._blocks(advance):
            self._feed(block)
            fed += len(block)
            if fed - parser.CurrentByteIndex > 6 * limits.FIELD_BYTES:  # &quot; takes six bytes
                raise limits.field_too_long(self.file.name, parser.CurrentLineNumber)
            count = len(closed_before)
            depths.append(depth + np.arange(count) - np.array(closed_before, np.int64))
            for deep in np.flatnonzero(depths[-1] > limits.NESTING):
                at = np.searchsorted(self.landmarks, seen + deep, "right") - 1
                raise limits.nested_too_deeply(self.file.name, landmark_lines[at])
            batches.append(_columns(cells))
            seen, depth = seen + count, depth + count - len(closed)
            cells.clear(), closed.clear(), closed_before.clear()  # type: ignore[func-returns-value]

        tags, keys, values = (pa.chunked_array(column) for column in zip(*batches, strict=True))
        return _Elements(
            tag=arrays.whole(tags),
            key=arrays.whole(keys),
            value=values,
            depth=np.concatenate(depths),
            landmarks=np.array(self.landmarks),
            landmark_lines=np.array(landmark_lines),
            classifiers=self.classifiers,
        )

    def _blocks(self, advance: progress.Advance) -> Iterator[bytes]:
        """The document, and then an empty block to end it."""
        if self.encoding:
            data = Span(self.file, codecs.lookup(self.encoding).name).utf8()
            yield from (data[start : start + BLOCK] for start in range(0, len(data), BLOCK))
        else:
            yield from self.file.blocks(advance)
        yield b""

    def _feed(self, block: bytes) -> None:
        try:
            self.expat.Parse(block, not block)
        except InputError:
            raise
        except expat.ExpatError as error:
            raise InputError(
                f"{self.file.name}, line {error.lineno}: this is not well-formed XES "
                f"({expat.ErrorString(error.code)}). Export the log again, or pass --encoding if the file "
                "declares the wrong one."
            ) from None
        except (LookupError, ValueError):  # pyexpat reads only UTF-8, UTF-16 and single-byte encodings
            raise InputError(
                f"{self.file.name}, line 1: the XML parser lacks the declared encoding. "
                "Name it with --encoding."
            ) from None
        if not block and self.landmarks[:1] != [0]:
            raise self._not_xes("an attribute")

    def _declare(self, tag: str, attributes: dict[str, str]) -> None:
        if len(self.landmarks) == 1 and tag != "log":
            raise self._not_xes(f"<{tag}>")
        if tag == "classifier" and attributes.get("scope", "event") == "event":
            self.classifiers[attributes.get("name", "")] = attributes.get("keys", "")

    def _check_doctype(self, name: str, system: str | None, public: str | None, subset: bool) -> None:
        if name.lower() == "html":
            raise self._not_xes("a web page")
        if system or subset:
            raise InputError(
                f"{self.file.name}, line {self.expat.CurrentLineNumber}: a DOCTYPE can define entities that "
                "exhaust memory or read other files, and XES needs none. Remove it."
            )

    def _not_xes(self, found: str) -> InputError:
        return InputError(
            f"{self.file.name} is not an XES log: it holds {found} in place of <log>. "
            "Download or export the log itself."
        )


def _columns(cells: list[str]) -> tuple[pa.DictionaryArray, pa.DictionaryArray, pa.StringArray]:
    text = pc.split_pattern(arrays.strings(["\0".join(cells)]), "\0").values  # XML cannot hold a NUL
    tag, key, value = (text.take(arrays.arrow(np.arange(at, len(cells), 3))) for at in range(3))
    return tag.dictionary_encode(), key.dictionary_encode(), value


def _attributes(
    file: File, elements: _Elements, parent: Integers, is_owner: Mask, prefix: str
) -> tuple[dict[str, Column], set[str]]:
    """The attributes of the events or the traces, nested ones by dotted path, and which are strings."""
    keys, key_names = arrays.numpy(elements.key.indices), elements.key.dictionary.to_pylist()
    row = np.where(is_owner, np.cumsum(is_owner) - 1, -1)
    path = np.zeros(len(row), np.int64)
    paths = {"": 0}
    is_attribute = ~elements.named("trace", "event")
    for level in elements.levels[2:]:
        level = level[is_attribute[level] & (row[parent[level]] >= 0)]
        row[level] = row[parent[level]]
        steps = arrays.arrow(path[parent[level]] * len(key_names) + keys[level]).dictionary_encode()
        known, codes = list(paths), []
        for step in steps.dictionary.to_pylist():
            outer, key = divmod(step, len(key_names))
            name = ".".join(filter(None, [known[outer], key_names[key]]))  # a list's <values> has no key
            codes.append(paths.setdefault(name, len(paths)))
        limits.check_columns(file.name, len(paths))
        path[level] = np.array(codes, np.int64)[arrays.numpy(steps.indices)]

    names = [prefix + name for name in paths]
    cells = np.flatnonzero((path > 0) & (arrays.numpy(pc.binary_length(elements.value)) > 0))
    text = np.unique(path[cells[elements.named("string", "id")[cells]]])
    values = arrays.whole(elements.value.take(arrays.arrow(cells)))
    columns = spread(names, path[cells], row[cells], values, int(is_owner.sum()))
    return columns, {names[code] for code in text}


def _trace_names(given: Column | None, count: int) -> tuple[Column, int]:
    """A name for every trace, and how many had none."""
    if given is not None and pa.types.is_list(given.type):
        return given, 0
    names = pa.nulls(count, pa.string()) if given is None else arrays.trimmed(given.cast(pa.string()))
    numbers = arrays.arrow(np.arange(1, count + 1)).cast(pa.string())
    numbered = pc.binary_join_element_wise(arrays.string("trace"), numbers, arrays.string(" "))
    return pc.coalesce(names, numbered).dictionary_encode(), names.null_count


def _keys(declared: str, columns: dict[str, Column]) -> tuple[str, ...]:
    """A classifier's keys. One with spaces belongs in single quotes, which older tools leave out."""
    words = [quoted or plain for quoted, plain in re.findall(r"'([^']*)'|(\S+)", declared)]
    keys = []
    while words:
        size = next((size for size in range(len(words), 1, -1) if " ".join(words[:size]) in columns), 1)
        keys.append(" ".join(words[:size]))
        del words[:size]
    return tuple(keys)
