"""OCEL as JSON: version 2.0, version 1.0, and 1.0 with the qualifiers and changes that pm4py adds to it."""

import codecs
import itertools
import json
import re
from collections.abc import Callable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays, limits, progress
from kg.arrays import Ints
from kg.errors import InputError
from kg.files import File
from kg.sources.ocel.json_members import Members, members
from kg.sources.ocel.json_values import as_names, attributes, decode, field, named_values, names, nested
from kg.sources.ocel.parts import ACTIVITY, CHANGED, OBJECT_ID, OBJECT_TYPE, QUALIFIER, TIMESTAMP, OcelParts
from kg.sources.ocel.source import OcelFile, ascii_head
from kg.sources.protocol import Request
from kg.sources.raw import BadRow

_LINES = re.compile(rb"[^\n]*\}\s*\n\s*\{")  # one whole object, and then another
_DECLARED = re.compile(rb'"ocel:(global-\w+|events|objects)"\s*:|"(object|event)Types"\s*:\s*\[\s*[]{]')
_LISTED = (rb'"(events|objects)"\s*:\s*\[\s*\{', rb'"id"\s*:', rb'"type"\s*:')
_AROUND_KEY = b" \t\r\n,:"
_WRONG_SHAPE = (TypeError, pa.ArrowInvalid, UnicodeEncodeError)


class OcelJson(OcelFile):
    format = "OCEL JSON"
    suffixes = (".jsonocel",)

    @classmethod
    def recognises(cls, file: File) -> bool:
        head = ascii_head(file).lstrip()
        if not head.startswith(b"{") or _LINES.match(head):
            return False
        return bool(_DECLARED.search(head)) or all(re.search(sign, head) for sign in _LISTED)

    def parse(self, parts: OcelParts, request: Request) -> None:
        with progress.step(f"Parsing {parts.file}", self.file.path.stat().st_size) as advance:
            blocks = _utf8(self.file, self.told_encoding(request), advance)
            for batch in members(parts.file, blocks):
                if read := _SECTIONS.get(batch.section):
                    _take(parts, read, *_parsed(parts.file, batch), batch)


def _utf8(file: File, encoding: str | None, advance: progress.Advance) -> Iterator[bytes]:
    encoding = encoding or json.detect_encoding(file.head)
    if encoding == "utf-8":
        blocks = file.blocks(advance)
        yield next(blocks).removeprefix(codecs.BOM_UTF8)
        yield from blocks
        return
    try:
        yield from map(str.encode, codecs.iterdecode(file.blocks(advance), encoding))
    except UnicodeError:
        raise _wrong_encoding(file.name, encoding) from None


def _wrong_encoding(where: str, encoding: str) -> InputError:
    return InputError(
        f"{where}: this is not {encoding} text. Name its encoding with --encoding, or save it as UTF-8."
    )


def _parsed(file: str, batch: Members) -> tuple[list[Any], list[Any]]:
    """The members' keys, which are null in a list, and the members."""
    keys = [key or b"null" for key in map(bytes.strip, batch.gaps, itertools.repeat(_AROUND_KEY))]
    try:
        found = decode((b"[[%b],[%b]]" % (b",".join(keys), b",".join(batch.texts))).decode())
    except ValueError:
        found = [[], []]
    if len(found[0]) != len(keys):
        for key, text, line in zip(keys, batch.texts, batch.lines.tolist(), strict=True):
            _check(file, line, key)
            _check(file, line, text)
    return found[0], found[1]


def _check(file: str, line: int, text: bytes) -> None:
    try:
        decode(text.decode())
    except json.JSONDecodeError as error:
        fault, near = error.msg.removesuffix(" at"), error.doc[max(error.pos - 30, 0) : error.pos + 30]
        raise InputError(
            f"{file}, line {line + error.lineno - 1}: this is not OCEL's JSON ({fault}, near {near!r}). "
            "Export the log again."
        ) from None
    except UnicodeDecodeError as error:
        line += text.count(b"\n", 0, error.start)
        raise _wrong_encoding(f"{file}, line {line}", "utf-8") from None


def _take(parts: OcelParts, read: "_Reader", keys: list[Any], found: list[Any], batch: Members) -> None:
    """Add the members. If one has a shape that OCEL does not allow, halve the batch until it is found."""
    try:
        with parts.all_or_nothing():
            read(parts, keys, found, batch.lines)
    except _WRONG_SHAPE as error:
        if len(found) > 1:
            for half in (slice(len(found) // 2), slice(len(found) // 2, None)):
                rest = Members(batch.section, batch.texts[half], batch.gaps[half], batch.lines[half])
                _take(parts, read, keys[half], found[half], rest)
            return
        reason = f"it does not have the form that OCEL gives the members of {batch.section!r}"
        if isinstance(error, UnicodeEncodeError):
            reason = "it holds half of a surrogate pair, which is no character"
        text = (batch.gaps[0].lstrip(_AROUND_KEY) + batch.texts[0]).decode()
        parts.bad_rows.append(BadRow(parts.file, int(batch.lines[0]), reason, text))
        if len(parts.bad_rows) > limits.MISSHAPEN:
            first = parts.bad_rows[0]
            raise InputError(
                f"{parts.file} has more than {limits.MISSHAPEN:,} events or objects that cannot be read, "
                "which is the limit. Export the log again. "
                f"The first is on line {first.line}: {first.reason}."
            ) from None


def _events(parts: OcelParts, _: list[Any], events: list[Any], lines: Ints) -> None:
    rows = parts.add_events(
        event=names(events, "id"), activity=names(events, "type"), time=names(events, "time"), line=lines
    )
    owners, _, cells = _listed_attributes(parts.file, events)
    parts.add("cells", row=rows[owners], **cells)
    links, owners = nested(events, "relationships")
    parts.add(
        "of_events", row=rows[owners], object=names(links, "objectId"), qualifier=names(links, "qualifier")
    )


def _objects(parts: OcelParts, _: list[Any], objects: list[Any], lines: Ints) -> None:
    ids, types = _identified(names(objects, "id")), names(objects, "type")
    parts.add("objects", object=ids, type=types)
    owners, since, cells = _listed_attributes(parts.file, objects)
    parts.add("values", object=ids.take(owners), since=since, **cells)
    links, owners = nested(objects, "relationships")
    parts.add(
        "links", source=ids.take(owners), target=names(links, "objectId"), qualifier=names(links, "qualifier")
    )


def _listed_attributes(file: str, members: list[Any]) -> tuple[Ints, pa.StringArray, dict[str, Any]]:
    """Each value's member and time, and the values."""
    listed, owners = nested(members, "attributes")
    at, cells = named_values(file, names(listed, "name"), field(listed, "value"))
    return owners[at], names(listed, "time").take(at), cells


def _events_1(parts: OcelParts, keys: list[Any], events: list[Any], lines: Ints) -> None:
    rows = parts.add_events(
        event=_ids(keys, events), activity=names(events, ACTIVITY), time=names(events, TIMESTAMP), line=lines
    )
    owners, cells = attributes(parts.file, field(events, "ocel:vmap"))
    parts.add("cells", row=rows[owners], **cells)
    links, owners = nested(events, "ocel:typedOmap")
    qualified = pa.table({"row": rows[owners], "object": names(links, OBJECT_ID)})
    parts.add("of_events", row=rows[owners], object=qualified["object"], qualifier=names(links, QUALIFIER))
    links, owners = nested(events, "ocel:omap")  # which repeats the qualified ones
    plain = pa.table({"row": rows[owners], "object": as_names(links)})
    plain = (
        plain.filter(~arrays.numpy(pc.is_in(_pairs(plain), _pairs(qualified)))) if len(qualified) else plain
    )
    parts.add("of_events", row=plain["row"], object=plain["object"])


def _pairs(links: pa.Table) -> pa.Array:
    return arrays.whole(pc.binary_join_element_wise(links["row"].cast(pa.string()), links["object"], " "))


def _objects_1(parts: OcelParts, keys: list[Any], objects: list[Any], lines: Ints) -> None:
    ids, types = _identified(_ids(keys, objects)), names(objects, OBJECT_TYPE)
    parts.add("objects", object=ids, type=types)
    owners, cells = attributes(parts.file, field(objects, "ocel:ovmap"))
    parts.add("values", object=ids.take(owners), **cells)
    links, owners = nested(objects, "ocel:o2o")
    parts.add(
        "links",
        source=ids.take(owners),
        target=names(links, OBJECT_ID),
        qualifier=names(links, QUALIFIER),
    )


def _changes_1(parts: OcelParts, _: list[Any], changes: list[Any], lines: Ints) -> None:
    changed = names(changes, CHANGED)
    at, cells = named_values(parts.file, changed, list(map(dict.get, changes, changed.to_pylist())))
    about = {"object": OBJECT_ID, "since": TIMESTAMP}
    parts.add("values", **{column: names(changes, key).take(at) for column, key in about.items()}, **cells)


def _ids(keys: list[Any], members: list[Any]) -> pa.StringArray:
    """Version 1.0 lists its members under their ids, and some writers put the id inside."""
    return pc.coalesce(as_names(keys), names(members, "ocel:id"))


def _identified(ids: pa.StringArray) -> pa.StringArray:
    if arrays.trimmed(ids).null_count:
        raise TypeError("an object needs an id")
    return ids


_Reader = Callable[[OcelParts, list[Any], list[Any], Ints], None]
_SECTIONS: dict[str, _Reader] = {
    "events": _events,
    "objects": _objects,
    "ocel:events": _events_1,
    "ocel:objects": _objects_1,
    "ocel:objectChanges": _changes_1,
}
