"""The sections of OCEL 1.0 JSON, with the qualifiers, links and changes that pm4py adds to it."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.arrays import Ints
from kg.sources.ocel.json_values import as_names, attributes, field, identified, named_values, names, nested
from kg.sources.ocel.parts import ACTIVITY, CHANGED, OBJECT_ID, OBJECT_TYPE, QUALIFIER, TIMESTAMP, OcelParts


def _events(parts: OcelParts, keys: list[Any], events: list[Any], lines: Ints) -> None:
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


def _objects(parts: OcelParts, keys: list[Any], objects: list[Any], lines: Ints) -> None:
    ids, types = identified(_ids(keys, objects)), names(objects, OBJECT_TYPE)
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


def _changes(parts: OcelParts, _: list[Any], changes: list[Any], lines: Ints) -> None:
    changed = names(changes, CHANGED)
    at, cells = named_values(parts.file, changed, list(map(dict.get, changes, changed.to_pylist())))
    about = {"object": OBJECT_ID, "since": TIMESTAMP}
    parts.add("values", **{column: names(changes, key).take(at) for column, key in about.items()}, **cells)


def _ids(keys: list[Any], members: list[Any]) -> pa.StringArray:
    """Version 1.0 lists its members under their ids, and some writers put the id inside."""
    return pc.coalesce(as_names(keys), names(members, "ocel:id"))


SECTIONS = {"ocel:events": _events, "ocel:objects": _objects, "ocel:objectChanges": _changes}
