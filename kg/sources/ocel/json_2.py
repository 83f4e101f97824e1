"""The events and objects of OCEL 2.0 JSON, which have one form.

Arrow reads a batch in which ids are strings and values are scalars, several times quicker than `json` does.
"""

from typing import Any, NamedTuple, Self

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from kg import arrays
from kg.arrays import Ints
from kg.sources.ocel.json_values import field, identified, named_values, names, nested
from kg.sources.ocel.parts import OcelParts
from kg.sources.table import positional

_OWN = ("id", "type", "time")
_ATTRIBUTE = pa.struct(dict.fromkeys(["name", "time", "value", "\0"], pa.string()))
_LINK = pa.struct(dict.fromkeys(["objectId", "qualifier"], pa.string()))
_FORM = pa.schema(
    dict.fromkeys(_OWN, pa.string()) | {"attributes": pa.list_(_ATTRIBUTE), "relationships": pa.list_(_LINK)}
)
# Arrow would round numbers, and refuse them beside strings. So each becomes a string, under a key of its own.
_UNQUOTED = r'"value"\s*:\s*(-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false)'
_QUOTED = r'"\\u0000":"\1"'


class MemberColumns(NamedTuple):
    ids: pa.StringArray
    types: pa.StringArray
    times: pa.StringArray
    of_values: Ints  # each value's member
    since: pa.StringArray
    values: dict[str, Any]  # `attribute`, `value` and `is_number`
    of_links: Ints
    targets: pa.StringArray
    qualifiers: pa.StringArray

    @classmethod
    def of(cls, file: str, members: list[Any]) -> Self:
        listed, owners = nested(members, "attributes")
        at, values = named_values(file, names(listed, "name"), field(listed, "value"))
        links, of_links = nested(members, "relationships")
        ids, types, times = (names(members, key) for key in _OWN)
        targets, qualifiers = names(links, "objectId"), names(links, "qualifier")
        return cls(
            ids,
            types,
            times,
            owners[at],
            names(listed, "time").take(at),
            values,
            of_links,
            targets,
            qualifiers,
        )

    @classmethod
    def by_arrow(cls, texts: list[bytes]) -> Self | None:
        """None if the members need `of`."""
        text = arrays.content(
            pc.replace_substring_regex(pa.array([b"".join(texts)], pa.large_binary()), _UNQUOTED, _QUOTED)
        )
        try:
            table = pa.json.read_json(
                pa.BufferReader(text),
                pa.json.ReadOptions(use_threads=False, block_size=min(text.size + 1, 1 << 30)),
                pa.json.ParseOptions(_FORM, newlines_in_values=True, unexpected_field_behavior="ignore"),
            )
            table.validate(full=True)  # the reader does not check that strings are UTF-8
        except pa.ArrowException:
            return None
        ids, types, times, listed, links = map(arrays.whole, table.columns)
        if len(ids) != len(texts) or arrays.trimmed(ids).null_count:
            return None
        attribute, since, quoted, unquoted = listed.flatten().flatten()
        values = {
            "attribute": attribute,
            "value": pc.coalesce(quoted, positional(unquoted)),
            "is_number": pc.invert(pc.is_in(attribute, attribute.filter(quoted.is_valid()))),
        }
        return cls(
            ids,
            types,
            times,
            arrays.owners(listed),
            since,
            values,
            arrays.owners(links),
            *links.flatten().flatten(),
        )

    def add_events(self, parts: OcelParts, lines: Ints) -> None:
        rows = parts.add_events(event=self.ids, activity=self.types, time=self.times, line=lines)
        parts.add("cells", row=rows[self.of_values], **self.values)
        parts.add("of_events", row=rows[self.of_links], object=self.targets, qualifier=self.qualifiers)

    def add_objects(self, parts: OcelParts, lines: Ints) -> None:
        parts.add("objects", object=identified(self.ids), type=self.types)
        parts.add("values", object=self.ids.take(self.of_values), since=self.since, **self.values)
        parts.add(
            "links", source=self.ids.take(self.of_links), target=self.targets, qualifier=self.qualifiers
        )


SECTIONS = {"events": MemberColumns.add_events, "objects": MemberColumns.add_objects}
