"""OCEL in memory: pm4py's object, or a DataFrame with a column for each type of object."""

from typing import Any

import pandas as pd
import pyarrow as pa

from kg.files import joint_digest
from kg.sources import table
from kg.sources.ocel import flat
from kg.sources.ocel.parts import ACTIVITY, CHANGED, OBJECT_ID, OBJECT_TYPE, QUALIFIER, TIMESTAMP, OcelParts
from kg.sources.ocel.tables import read_pm4py_tables
from kg.sources.protocol import Contents, Match, Request, Source
from kg.sources.raw_objects import EVENT_ID

_FRAMES = ("events", "objects", "relations", "o2o", "object_changes")
# The object may have other names for its columns, which it keeps in these attributes.
_NAMES = {
    "event_id_column": EVENT_ID,
    "event_activity": ACTIVITY,
    "event_timestamp": TIMESTAMP,
    "object_id_column": OBJECT_ID,
    "object_type_column": OBJECT_TYPE,
    "qualifier": QUALIFIER,
    "changed_field": CHANGED,
}


class OcelObject(Source):
    format = "pm4py OCEL"
    has_objects = True

    def __init__(self, ocel: Any) -> None:
        self._ocel = ocel

    @classmethod
    def match(cls, given: object) -> Match:
        frames = (getattr(given, name, None) for name in _FRAMES[:3])
        is_own = not isinstance(given, pd.DataFrame) and all(
            isinstance(frame, pd.DataFrame) for frame in frames
        )
        return Match.CERTAIN if is_own else Match.NO

    def divide(self, request: Request) -> Contents:
        usual = {getattr(self._ocel, attribute, name): name for attribute, name in _NAMES.items()}
        usual |= {f"{own}_2": f"{name}_2" for own, name in usual.items() if name == OBJECT_ID}
        raws = {
            name: table.read(frame.rename(columns=usual).reset_index(drop=True), f"the OCEL's {name}")
            for name in _FRAMES
            if (frame := getattr(self._ocel, name, None)) is not None
        }
        read_pm4py_tables(parts := OcelParts("the OCEL"), {name: [raw] for name, raw in raws.items()})
        if count := len(getattr(self._ocel, "e2e", ())):
            parts.notes.append(
                f"Links between events are no part of OCEL, and are left out: there are {count:,}."
            )
        return Contents.of(parts.raw(), digest=joint_digest([raw.digest() for raw in raws.values()]))


class OcelFrame(Source):
    format = "OCEL DataFrame"
    has_objects = True

    def __init__(self, frame: pa.Table | pd.DataFrame) -> None:
        self._frame = frame

    @classmethod
    def match(cls, given: object) -> Match:
        if not isinstance(given, pa.Table | pd.DataFrame):
            return Match.NO
        names = given.column_names if isinstance(given, pa.Table) else given.columns
        return Match.CERTAIN if flat.is_header(list(map(str, names))) else Match.NO

    def divide(self, request: Request) -> Contents:
        raw = table.read(self._frame)
        flat.read(parts := OcelParts(raw.file), [raw])
        return Contents.of(parts.raw(), digest=raw.digest())
