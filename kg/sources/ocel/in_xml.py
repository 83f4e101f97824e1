"""OCEL as XML. Version 2.0 has `<event id="e1">`, and 1.0 `<event><string key="id" value="e1"/>`."""

import collections
import re
from typing import Any

import numpy as np

from kg import arrays, limits, progress
from kg.files import File
from kg.sources.ocel.parts import NUMBERS, OcelParts
from kg.sources.ocel.source import OcelFile, ascii_head
from kg.sources.protocol import Request
from kg.sources.xml_document import XmlDocument, plainly

_SECTION = re.compile(rb"<(\w+:)?(object-types|event-types|objects|events|trace)[\s/>]|scope=.object\b")
_MAPS = ("attributes", "vmap", "ovmap")
_OWN = {"id": "id", "type": "type", "activity": "type", "time": "time", "timestamp": "time"}
_COLUMNS = {
    "events": ("event", "activity", "time", "line"),
    "cells": ("row", "attribute", "value", "datatype"),
    "objects": ("object", "type"),
    "values": ("object", "since", "attribute", "value", "datatype"),
    "of_events": ("row", "object", "qualifier"),
    "links": ("source", "target", "qualifier"),
}


class OcelXml(OcelFile):
    format = "OCEL XML"
    suffixes = (".xmlocel",)

    @classmethod
    def recognises(cls, file: File) -> bool:
        head = ascii_head(file).lstrip()
        first = head.startswith(b"<") and re.search(rb"<(\w+:)?log[\s>]", head) and _SECTION.search(head)
        return bool(first and first[2] != b"trace")

    def parse(self, parts: OcelParts, request: Request) -> None:
        document = XmlDocument(self.file, self.told_encoding(request), "OCEL")
        handlers = _Handlers(document)
        with progress.step(f"Parsing {parts.file}", self.file.path.stat().st_size) as advance:
            for block in document.blocks(advance):
                document.feed(block)
                handlers.hand_over(parts)


class _Handlers:
    """A member is a child of one of the log's sections: an event, an object, or the declaration of a type."""

    def __init__(self, document: XmlDocument) -> None:
        self._file, self._expat = document.file.name, document.expat
        self._expat.buffer_text = True
        self._expat.StartElementHandler, self._expat.EndElementHandler = self._start, self._end
        self._rows: dict[str, list[tuple[Any, ...]]] = collections.defaultdict(list)
        self._declared: dict[tuple[str, str | None, str], str] = {}  # by section, type and attribute
        self._events = 0
        self._path: list[str] = []  # the open elements' tags, or their keys in version 1.0

        # Of the open member:
        self._own: dict[str, str] = {}
        self._line = 0
        self._links: list[tuple[str | None, str | None]] = []
        self._values: list[tuple[str | None, str, list[str], str | None]] = []  # time, name, text, datatype

    def _start(self, tag: str, attributes: dict[str, str]) -> None:  # runs millions of times
        path, get = self._path, attributes.get
        tag = tag.rpartition(":")[2].lower()
        path.append(get("key", "" if tag == "values" else tag).removeprefix("ocel:"))
        depth = len(path)
        if depth == 3:
            self._own, self._line = attributes, self._expat.CurrentLineNumber
            self._links, self._values = [], []
        elif depth > limits.NESTING:
            raise limits.nested_too_deeply(self._file, self._expat.CurrentLineNumber)
        elif depth < 3:
            pass
        elif "object-id" in attributes or (depth == 5 and path[3] == "objects"):
            self._links.append((get("object-id", get("id")), get("qualifier", get("relationship"))))
        elif "name" in attributes:
            text = [get("value", "")]
            self._values.append((get("time"), attributes["name"], text, get("type")))
            self._expat.CharacterDataHandler = text.append
        elif "value" not in attributes:
            pass
        elif path[3] == "omap":
            self._links.append((attributes["value"], get("qualifier")))
        elif depth == 4 and path[3] in _OWN:
            self._own[_OWN[path[3]]] = attributes["value"]
        else:
            name = ".".join(filter(None, path[4 if path[3] in _MAPS else 3 :]))
            self._values.append((get("timestamp"), name, [attributes["value"]], tag))

    def _end(self, _: str) -> None:
        self._expat.CharacterDataHandler = None
        if len(self._path) == 3:
            self._close(self._path[1])
        self._path.pop()

    def _close(self, section: str) -> None:
        rows, get = self._rows, self._own.get
        key, kind = get("id"), get("type")
        values = [
            (time, name, "".join(text), datatype or self._declared.get((section, kind, name), ""))
            for time, name, text, datatype in self._values
        ]
        if section == "events":
            rows["events"].append((key, kind, get("time"), self._line))
            rows["cells"] += [(self._events, *value[1:]) for value in values]
            rows["of_events"] += [(self._events, *link) for link in self._links]
            self._events += 1
        elif section == "objects":
            rows["objects"].append((key, kind))
            rows["values"] += [(key, *value) for value in values]
            rows["links"] += [(key, *link) for link in self._links]
        elif section == "o2o":  # as pm4py adds them to version 1.0
            rows["links"].append((get("source"), get("target"), get("qualifier")))
        elif section.endswith("-types"):
            declared = section.removesuffix("-types") + "s"
            self._declared |= {(declared, get("name"), name): datatype for _, name, _, datatype in values}

    def hand_over(self, parts: OcelParts) -> None:
        """The members that have been closed."""
        for table, rows in self._rows.items():
            if not rows:
                continue
            columns: dict[str, Any] = dict(zip(_COLUMNS[table], zip(*rows, strict=True), strict=True))
            if datatypes := columns.pop("datatype", None):
                is_number, is_boolean = np.isin(datatypes, NUMBERS), np.isin(datatypes, ["boolean"])
                value = plainly(arrays.strings(columns["value"]), is_number=is_number, is_boolean=is_boolean)
                columns |= {"value": value, "is_number": is_number}
            parts.add(table, **columns)
        self._rows.clear()
