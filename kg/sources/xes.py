"""XES (IEEE 1849). Expat lists the elements, and their structure is worked out in columns."""

import bisect
import dataclasses
import functools
import itertools
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays, limits, progress
from kg.arrays import Column, Ints, Mask
from kg.errors import InputError
from kg.files import File
from kg.sources import top
from kg.sources.in_file import InFile
from kg.sources.protocol import Piece, Request
from kg.sources.raw import TRACE_NAME, TRACE_PREFIX, Paths, Raw, column_names, spread
from kg.sources.xml_document import XmlDocument, plainly

_NUMBER = r"-?(\d+\.?\d*|\.\d+)([eE][+-]?\d\d?\d?)?|-?(INF|inf|Infinity)"
_NAMES = r"(case:)?(concept|org|lifecycle|identity|time):.*"  # the standard's keys that hold no quantities
_WORDS = " (text)"


class Xes(InFile):
    format = "XES"
    suffixes = (".xes", ".xml")
    signature = rb"\s*<(\?xml|!|html|log\b)"
    cut = top.of_xes

    def pieces(self, request: Request) -> list[Piece]:
        return [functools.partial(read, self.file, self.told_encoding(request))]


def read(file: File, encoding: str | None) -> Raw:
    with progress.step(f"Parsing {file.name}", file.path.stat().st_size) as advance:
        elements = _Parser(file, encoding).parse(advance)
    parent = elements.parents()
    is_trace = elements.named("trace") & (elements.depth == 1)
    is_event = elements.named("event")
    events = np.flatnonzero(is_event)
    if len(astray := events[(elements.depth[events] > 1) & ~is_trace[parent[events]]]):
        raise InputError(
            f"{file.name}, line {elements.line(astray[0])}: XES allows an event only directly in a trace "
            "or in the log. Export the log again."
        )
    traces = np.searchsorted(np.flatnonzero(is_trace), parent[events], "right") - 1  # -1 in the log itself

    columns, datatypes = _attributes(file, elements, parent, is_event, "")
    of_traces, trace_datatypes = _attributes(file, elements, parent, is_trace, TRACE_PREFIX)
    of_traces[TRACE_NAME], nameless = _trace_names(of_traces.get(TRACE_NAME), int(is_trace.sum()))
    for name, column in of_traces.items():
        # An event's own "case:..." key, as tools that flatten logs leave it, yields its name to the trace's.
        if name in columns:
            columns[f"{name} (event)"] = columns[name]
        columns[name] = column.take(arrays.masked(traces, traces >= 0))

    empty = int(is_trace.sum()) - np.count_nonzero(np.bincount(traces[traces >= 0]))
    datatypes |= trace_datatypes
    apart = [name for name in columns if name.endswith(_WORDS) and name.removesuffix(_WORDS) in columns]
    notes = {
        f"Text under a key that holds numbers is lifted apart, as {', '.join(map(repr, apart))}.": len(apart),
        f"Empty traces are not cases: {file.name} has {empty:,}.": empty,
        f"Traces without a name are called by their number: {file.name} has {nameless:,}.": nameless,
    }
    return Raw(
        file=file.name,
        columns=columns,
        lines=elements.line(events),
        notes=tuple(note for note, count in notes.items() if count),
        datatypes=datatypes,
        traces=traces,
        classifiers={name: _keys(keys, columns) for name, keys in elements.classifiers.items()},
    )


@dataclasses.dataclass(frozen=True)
class _Elements:
    """Every element of the document, in order."""

    tag: pa.DictionaryArray
    key: pa.DictionaryArray
    value: pa.StringArray
    depth: Ints
    landmarks: Ints  # the events, the traces and whatever else is not a plain attribute,
    landmark_lines: Ints  # and their lines
    classifiers: dict[str, str]

    def named(self, *tags: str, among: Ints | slice = slice(None)) -> Mask:
        wanted = [tag.rpartition(":")[2] in tags for tag in self.tag.dictionary.to_pylist()]
        return np.take(wanted, arrays.numpy(self.tag.indices)[among])

    @functools.cached_property
    def has_value(self) -> Mask:
        return arrays.numpy(pc.binary_length(self.value)) > 0

    def line(self, at: Ints) -> Ints:
        return self.landmark_lines[np.searchsorted(self.landmarks, at, "right") - 1]

    @functools.cached_property
    def levels(self) -> list[Ints]:
        return arrays.groups(self.depth, int(self.depth.max()) + 1)

    def parents(self) -> Ints:
        parent = np.zeros(len(self.depth), np.int32)
        for above, level in itertools.pairwise(self.levels):
            children = np.diff(np.searchsorted(level, above), append=len(level))
            parent[level] = np.repeat(above, children)
        return parent


class _Parser:
    def __init__(self, file: File, encoding: str | None) -> None:
        self.file = file
        self.document = XmlDocument(file, encoding, "XES")
        self.document.expat.ordered_attributes = True
        self.classifiers: dict[str, str] = {}

    def parse(self, advance: progress.Advance) -> _Elements:
        tags: list[str] = []
        keys: list[str] = []
        values: list[str] = []
        closed: list[str] = []
        closed_before: list[int] = []
        landmarks: list[int] = []
        lines: list[int] = []
        parser, batches, depths, seen, depth = self.document.expat, [], [], 0, 0

        def start(tag: str, attributes: list[str]) -> None:  # runs millions of times
            match attributes:
                case ["key", key, "value", value]:
                    pass
                case _:
                    key, value = self._unusual(attributes, tag) if attributes else ("", "")
                    landmarks.append(seen + len(tags))
                    lines.append(parser.CurrentLineNumber)
            tags.append(tag)
            keys.append(key)
            values.append(value)
            closed_before.append(len(closed))

        parser.StartElementHandler, parser.EndElementHandler = start, closed.append
        for block in self.document.blocks(advance):
            try:
                self.document.feed(block)
            finally:  # that it is no XES at all is the better explanation of any fault
                if not seen and tags and (tags[0].rpartition(":")[2] != "log" or landmarks[:1] != [0]):
                    raise self.document.no_log(f"<{tags[0]}>")
            count = len(tags)
            depths.append(depth + np.arange(count) - np.fromiter(closed_before, np.int64, count))
            for deep in np.flatnonzero(depths[-1] > limits.NESTING):
                raise limits.nested_too_deeply(
                    self.file.name, lines[bisect.bisect(landmarks, seen + deep) - 1]
                )
            batches.append((_text(tags).dictionary_encode(), _text(keys).dictionary_encode(), _text(values)))
            seen, depth = seen + count, depth + count - len(closed)
            for pending in (tags, keys, values, closed, closed_before):
                pending.clear()

        tag, key, value = (arrays.whole(pa.chunked_array(column)) for column in zip(*batches, strict=True))
        depth_of = np.concatenate(depths, dtype=np.int8, casting="unsafe")
        return _Elements(tag, key, value, depth_of, np.array(landmarks), np.array(lines), self.classifiers)

    def _unusual(self, pairs: list[str], tag: str) -> tuple[str, str]:
        """The key and value of an element that has more, fewer or other XML attributes than those."""
        attributes = dict(zip(pairs[::2], pairs[1::2], strict=True))
        if tag.endswith("classifier") and attributes.get("scope", "event") == "event":
            self.classifiers[attributes.get("name", "")] = attributes.get("keys", "")
        return attributes.get("key", ""), attributes.get("value", "")


def _text(values: list[str]) -> pa.StringArray:
    """Faster than `arrays.strings`, and sound here because XML cannot hold a NUL."""
    return pc.split_pattern(arrays.strings(["\0".join(values)]), "\0").values[: len(values)]


def _attributes(
    file: File, elements: _Elements, parent: Ints, is_owner: Mask, prefix: str
) -> tuple[dict[str, Column], dict[str, str]]:
    """The attributes of the events or the traces, nested ones by dotted path, and their datatypes."""
    keys, key_names = arrays.numpy(elements.key.indices), elements.key.dictionary.to_pylist()
    owners = np.flatnonzero(is_owner)
    row, path = np.full(len(parent), -1, np.int32), np.zeros(len(parent), np.int32)
    row[owners] = np.arange(len(owners))
    is_attribute, is_reached = ~elements.named("trace", "event"), is_owner.copy()
    paths = Paths(file.name)
    for level in elements.levels[2:]:
        level = level[is_reached[parent[level]]]
        level = level[is_attribute[level]]
        above = parent[level]
        is_reached[level], row[level] = True, row[above]
        path[level] = paths.extended(path[above], keys[level], key_names)  # a list's <values> has no key

    cells = np.flatnonzero((path > 0) & elements.has_value)
    is_number, is_boolean = (
        elements.named("int", "float", among=cells),
        elements.named("boolean", among=cells),
    )
    values = plainly(elements.value.take(cells), is_number=is_number, is_boolean=is_boolean)
    if values.null_count:
        cells, values = cells[arrays.present(values)], values.drop_null()
    names, path = [prefix + name for name in paths.names], path[cells]
    is_number = elements.named("int", "float", among=cells)
    is_word = _words_among_numbers(values, is_number, names, path)
    if is_word.any():
        names, path = column_names([*names, *(name + _WORDS for name in names)]), path + len(names) * is_word
    is_string = elements.named("string", "id", among=cells)
    datatypes = {
        names[code]: datatype  # "integer" gives way to whatever wider datatype the numbers need
        for datatype, kept in (("integer", is_number), ("string", is_string | is_word))
        for code in np.flatnonzero(np.bincount(path[kept]))
    }
    return spread(file.name, names, path, row[cells], values, len(owners)), datatypes


def _words_among_numbers(values: pa.StringArray, is_number: Mask, names: list[str], path: Ints) -> Mask:
    """The values, such as "unknown", that would make text of the numbers that their key declares elsewhere.

    Numbers beside values such as M13 are codes like those, and stay with them.
    """

    def of_keys_with(cell: Mask) -> Mask:
        return np.bincount(path[cell], minlength=len(names)) > 0

    is_word: Mask = (of_keys_with(is_number) & ~arrays.matches(arrays.strings(names), _NAMES))[path]
    is_word[is_word] = ~arrays.matches(values.filter(is_word), _NUMBER)
    is_code = is_word.copy()
    is_code[is_word] = arrays.matches(values.filter(is_word), r"\w*\d\w*")
    is_word &= ~of_keys_with(is_code)[path]
    return is_word


def _trace_names(given: Column | None, count: int) -> tuple[Column, int]:
    """A name for every trace, and how many had none."""
    if given is not None and pa.types.is_list(given.type):
        return given, 0
    names = pa.nulls(count, pa.string()) if given is None else arrays.trimmed(given.cast(pa.string()))
    numbers = pa.array(np.arange(1, count + 1)).cast(pa.string())
    numbered = pc.binary_join_element_wise("trace", numbers, " ")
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
