"""An OCEL 2.0 bundle: a zip archive of CSV or Parquet tables, which its `ocel-meta.json` lists."""

import dataclasses
import json
from collections.abc import Iterator
from typing import Any

from kg import limits
from kg.errors import InputError
from kg.files import File
from kg.sources import archive
from kg.sources.delimited import Delimited
from kg.sources.header import Header
from kg.sources.ocel.parts import NUMBERS, OcelParts
from kg.sources.ocel.source import OcelFile
from kg.sources.ocel.tables import Batches, Relational
from kg.sources.options import SourceOptions
from kg.sources.parquet import Parquet
from kg.sources.protocol import Request
from kg.sources.raw import Raw

_NO_TITLES = Header(frozenset(), frozenset())


class OcelBundle(OcelFile):
    format = "OCEL bundle"
    signature = rb"PK\x03\x04"

    @classmethod
    def recognises(cls, file: File) -> bool:
        return file.member is None and archive.bundle_folder(archive.members(file)) is not None

    def parse(self, parts: OcelParts, request: Request) -> None:
        file, members = self.file, archive.members(self.file)
        folder = archive.bundle_folder(members)
        limits.check_inflation(file.name, file.path.stat().st_size, sum(one.file_size for one in members))
        unread = {member.filename: member for member in members}
        as_csv = Request(
            SourceOptions(separator=",", encoding=request.options.encoding or "utf-8"), _NO_TITLES
        )

        def inside(name: Any) -> File:
            if (member := unread.pop(f"{folder}{name}", None)) is None:
                raise InputError(
                    f"{file.name} lacks {name!r:.80}, which its {archive.OCEL_META} names, or has it for two "
                    "tables. Export the log again."
                )
            return archive.member_of(file, member)

        def rows(entry: Any, key: str) -> Batches:
            """The table that an entry of the list names under this key, if any."""
            numbers = [one["name"] for one in entry.get("attributes", ()) if one.get("type") in NUMBERS]
            return (
                _rows(inside(entry[key]), as_csv, dict.fromkeys(numbers, "number")) if entry.get(key) else ()
            )

        text = b"".join(inside(archive.OCEL_META).blocks())
        try:
            meta = json.loads(text)
            events, objects, relations = meta["eventTypes"], meta["objectTypes"], meta["relations"]
            tables = Relational(
                events=[(kind, rows(own, "file")) for kind, own in events.items()],
                objects=[
                    (kind, rows(own, key)) for kind, own in objects.items() for key in ("file", "changesFile")
                ],
                of_events=rows(relations, "e2o"),
                links=rows(relations, "o2o"),
            )
        except InputError:
            raise
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise InputError(
                f"{file.name}: its {archive.OCEL_META} does not list the tables as OCEL 2.0 does "
                f"({error!r:.200}). Export the log again."
            ) from None
        tables.read(parts)


def _rows(member: File, request: Request, declared: dict[str, str]) -> Iterator[Raw]:
    source = Parquet(member) if Parquet.match(member) else Delimited(member)
    for raw in (piece() for piece in source.pieces(request)):
        yield dataclasses.replace(raw, datatypes=declared | raw.datatypes)
