"""OCEL as one table in a file: CSV above all, and any other format that holds a table."""

import dataclasses
import re

from kg.files import File
from kg.sources import archive, parquet
from kg.sources.delimited import Delimited
from kg.sources.excel import Workbook
from kg.sources.jsonl import JsonLines
from kg.sources.ocel import flat
from kg.sources.ocel.parts import OcelParts
from kg.sources.ocel.source import OcelFile, ascii_head
from kg.sources.parquet import Parquet
from kg.sources.protocol import Match, Request, Source

_FORMATS: tuple[type[Source], ...] = (Parquet, Workbook, JsonLines, Delimited)
_TOP = 5  # the lines among which the header is looked for
_OF_A_WORKBOOK = ("xl/sharedStrings.xml", "xl/worksheets/sheet1.xml")  # where its first texts are


class OcelTable(OcelFile):
    format = "OCEL table"
    signature = Workbook.signature

    def __init__(self, file: File) -> None:
        super().__init__(file)
        self._table = max(_FORMATS, key=lambda kind: kind.match(file))(file)

    @classmethod
    def recognises(cls, file: File) -> bool:
        if Parquet.match(file) is Match.CERTAIN:
            return flat.is_header(parquet.column_names(file))
        if file.member is None and (members := archive.members(file)):
            heads = (archive.member_of(file, one).head for one in members if one.filename in _OF_A_WORKBOOK)
            return flat.is_header(re.findall(r">([^<]+)</t>", b"".join(heads).decode(errors="replace")))
        head = ascii_head(file).lstrip()
        lines = [] if head.startswith(b"<") else head.splitlines()[:_TOP]
        return any(flat.is_header(re.split(r'[,;\t|"]', line.decode(errors="replace"))) for line in lines)

    def parse(self, parts: OcelParts, request: Request) -> None:
        request = dataclasses.replace(request, is_sample=False)
        flat.read(parts, (piece() for piece in self._table.divide(request).pieces))
