"""What a reader hands on of a log's objects, beside its rows of events: four tables of text."""

import dataclasses
from typing import Any, Self

import pyarrow as pa

EVENT_ID = "ocel:eid"  # the column of raw rows by which links name their events

# Tables name an object by its key. That is its id wherever no two types share one, as in OCEL.
COLUMNS = {
    "objects": ("object", "type", "id"),
    "values": ("object", "attribute", "since", "value"),  # `since` is null for "from the start"
    "of_events": ("event", "object", "qualifier"),
    "links": ("source", "target", "qualifier"),
}


@dataclasses.dataclass(frozen=True, kw_only=True)
class RawObjects:
    """Columns hold strings, plain or dictionary-encoded. A row may repeat, and may name what is not there.

    An object whose type is null is known only by its id.
    """

    objects: pa.Table
    values: pa.Table
    of_events: pa.Table
    links: pa.Table
    # By type and attribute, what the format says of the values, as `Raw.datatypes` does of a column's.
    datatypes: dict[tuple[str, str], str] = dataclasses.field(default_factory=dict)
    case_type: str | None = None  # the type whose objects are the log's cases, if it has cases

    @classmethod
    def of(cls, **given: Any) -> Self:
        """A table that is not given is empty."""
        empty = {name: dict.fromkeys(own, pa.array([], pa.string())) for name, own in COLUMNS.items()}
        return cls(**{name: pa.table(columns) for name, columns in empty.items()} | given)
