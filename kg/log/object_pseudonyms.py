"""What becomes of a log's objects under pseudonyms. A type's ids are judged as a column of ids is."""

import dataclasses
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.arrays import Ints
from kg.log.eventlog import Attribute, Coded, EventLog
from kg.log.mentions import Mentions, words_of
from kg.log.objects import History, Links, Objects
from kg.log.treatments import CASE_IDS, Signs, Treatment, are_plain, may_be_people, numbers_among
from kg.words.lexicon import look_up

_OF_NAMES = re.compile(r"name|naam|\b(pre)?nom(bre)?\b")
_WEIGHED = 1000  # so many of a type's ids tell whether they are names


class IdColumn(NamedTuple):
    """An attribute that has the ids of a table's objects."""

    type: str
    split: Callable[[pa.Array], pa.ListArray]  # gives the ids in each cell


@dataclasses.dataclass(frozen=True)
class Wishes:
    """What the options say of a log's columns and types."""

    roles: Collection[str] = ()  # those that are to be kept, and "attributes" if those were chosen
    kept: Collection[str] = ()  # the types and attributes that are named
    of_originators: Collection[str] = ()  # the types whose objects are the originators
    twins: Collection[str] = ()  # the attributes that say the same as an id
    columns: Mapping[str, IdColumn] = dataclasses.field(default_factory=dict)


@dataclasses.dataclass(frozen=True)
class ObjectSigns:
    """What a log's objects show of who is a person. A log without objects shows nothing."""

    log: EventLog
    wishes: Wishes
    ids: dict[str, pa.Array]
    types: dict[str, Treatment]  # as the name and the ids of each suggest

    @classmethod
    def of(cls, log: EventLog, originators: pa.Array, wishes: Wishes) -> Self:
        def treatment(name: str, ids: pa.Array) -> Treatment:
            if log.objects and name == log.objects.case_type:
                return "case"
            if name in wishes.of_originators:
                return "people"
            signs = Signs.of_values(Attribute(name, "string", ids), log, originators)
            found = signs.treatment(f"{name.removesuffix('s')} id", originators, is_asked=name in wishes.kept)
            return "opaque" if found == "plain" else found

        by_type = ids_by_type(log.objects) if log.objects else {}
        return cls(log, wishes, by_type, {name: treatment(name, ids) for name, ids in by_type.items()})

    @property
    def people(self) -> list[str]:
        """Those who count as the originators do, such as all employees."""
        return [
            one for name, ids in self.ids.items() if self.types[name] == "people" for one in ids.to_pylist()
        ]

    @property
    def may_be_people(self) -> bool:
        return any(may_be_people(name) for name, treatment in self.types.items() if treatment != "case")

    @property
    def qualifiers(self) -> list[str]:
        links = (objects.links, objects.of_events) if (objects := self.log.objects) else ()
        return [name for own in links for name in own.qualifier.names.to_pylist()]

    def of_values(self, people: pa.Array) -> Iterator[dict[str, Signs]]:
        """Attributes of one name are one column, be they of events or of any type's objects."""
        return (
            {one.attribute.name: Signs.of_values(one.attribute, self.log, people)} for one in self._histories
        )

    def treatments(
        self, signs: Mapping[str, Signs], people: pa.Array, kept: Collection[str]
    ) -> tuple[dict[str, Treatment], dict[str, Treatment]]:
        """Of each column, and of each type. A type and the columns that have its ids get the same."""
        of_ids = {
            name: own for name, (own, _) in self.wishes.columns.items() if name in signs and own in self.ids
        }
        hashed = [numbers_among(ids, None) for name, ids in self.ids.items() if self.types[name] == "opaque"]

        def treatment(name: str, heading: str) -> Treatment:
            # A column of ids is lifted for its objects, whether or not it was chosen.
            is_asked = name in self.wishes.kept or (name in kept and name not in of_ids)
            found = signs[name].treatment(heading, people, is_asked=is_asked, hashed=hashed)
            return "opaque" if found == "plain" and name in self.wishes.twins else found

        columns, types = {name: treatment(name, name) for name in signs}, dict(self.types)
        if self.log.unit == "event" and columns[CASE_IDS] != "asked":
            columns[CASE_IDS] = "opaque"
        for one in self._histories:  # the "number" of a customer is a customer number
            if columns[name := one.attribute.name] == "plain":
                columns[name] = treatment(name, f"{one.type.removesuffix('s')} {name}")
        for name, own in of_ids.items():
            if types[own] not in ("people", "case") and columns[name] in ("people", "asked"):
                types[own] = columns[name]
        return columns | {name: types[own] for name, own in of_ids.items()}, types

    def names(self, mentions: Mentions, named: Collection[str]) -> Iterator[pa.Array]:
        """The ids and the names of objects that may be people, and the texts of the `named` attributes.

        Whatever a type is called, they may be people if most have no digit, and a word that is not English.
        """

        def is_name(text: str) -> bool:
            words = words_of(text)
            return all(map(str.isalpha, words)) and not all(map(look_up, words))

        columns = [(name, ids) for name, ids in self.ids.items() if self.types[name] != "case"]
        for history in self._histories:
            name, texts = history.attribute.name, arrays.distinct(history.attribute.values)
            if name in named or may_be_people(name):
                yield texts.filter(~are_plain(texts))
            elif _OF_NAMES.search(" ".join(words_of(name))):
                columns.append((history.type, texts.filter(~are_plain(texts))))
        for of_type, texts in columns:
            some = texts[:: len(texts) // _WEIGHED + 1].to_pylist()
            if may_be_people(of_type) or 2 * sum(map(is_name, some)) >= len(some):
                yield texts

    @property
    def _histories(self) -> tuple[History, ...]:
        return self.log.objects.histories if self.log.objects else ()


def ids_by_type(objects: Objects) -> dict[str, pa.Array]:
    """In the objects' order. Those that the log lacks come last, under the empty name."""
    firsts = arrays.run_starts(objects.type.codes)
    names = objects.type.text.take(firsts).to_pylist()
    sizes = np.diff(firsts, append=len(objects.ids))
    return {name or "": objects.ids.slice(*own) for name, *own in zip(names, firsts, sizes, strict=True)}


def types_in(objects: Objects, events: pa.Array, ids: pa.Array) -> pa.Array:
    """In a log without cases: for each event, the type of its object with this id. Types may share ids."""
    rows, links = objects.of_events.of_sources(arrays.numpy(pc.index_in(events, objects.events.field(0))))
    is_meant = arrays.numpy(pc.equal(objects.ids.take(links.target), ids.take(rows)))
    codes = np.full(len(ids), -1)
    np.maximum.at(codes, rows[is_meant], objects.type.codes[links.target[is_meant]])
    return objects.type.names.take(arrays.codes(codes))


def in_lists(cells: pa.Array, column: IdColumn, hide: Callable[[pa.Array], pa.Array]) -> pa.Array:
    """Each cell with what `hide` makes of its ids, sorted anew. One that has none counts as an id itself."""
    lists = column.split(cells)
    rows = pa.table({"cell": arrays.owners(lists), "id": hide(lists.flatten())})
    ids = arrays.whole(rows.sort_by([("cell", "ascending"), ("id", "ascending")])["id"])
    joined = pc.binary_join(arrays.lists(arrays.owners(lists), ids, len(cells)), ", ")
    return pc.replace_with_mask(joined, joined.is_null(), hide(cells.filter(joined.is_null())))


def with_labels(objects: Objects, heading: Callable[[str], str], label: Callable[[str], str]) -> Objects:
    """With other names for its types and attributes, and other labels for its qualifiers."""

    def history(one: History) -> History:
        attribute = dataclasses.replace(one.attribute, name=heading(one.attribute.name))
        return dataclasses.replace(one, type=heading(one.type), attribute=attribute)

    return _in_order(
        dataclasses.replace(
            objects,
            type=renamed(objects.type, heading),
            histories=tuple(map(history, objects.histories)),
            links=dataclasses.replace(objects.links, qualifier=renamed(objects.links.qualifier, label)),
            of_events=dataclasses.replace(
                objects.of_events, qualifier=renamed(objects.of_events.qualifier, label)
            ),
            case_type=objects.case_type and heading(objects.case_type),
            focus=objects.focus and heading(objects.focus),
        )
    )


def with_hashes(
    objects: Objects,
    ids: Callable[[pa.Array, str], pa.Array],
    case_ids: Callable[[pa.Array], pa.Array],
    attribute: Callable[[Attribute], Attribute],
) -> Objects:
    """With other ids, which `ids` gives for one type at a time, and other values."""
    cases, *places = objects.events.flatten()
    cases = arrays.recoded(cases, case_ids).dictionary_decode()
    return _in_order(
        dataclasses.replace(
            objects,
            ids=pa.concat_arrays(
                [objects.ids[:0], *(ids(own, name) for name, own in ids_by_type(objects).items())]
            ),
            histories=tuple(
                dataclasses.replace(one, attribute=attribute(one.attribute)) for one in objects.histories
            ),
            events=pa.StructArray.from_arrays([cases, *places], fields=objects.events.type),
        )
    )


def renamed(coded: Coded, change: Callable[[str], str]) -> Coded:
    """The new names are sorted in their own right."""
    names = Coded.of(arrays.strings(map(change, coded.names.to_pylist())))
    return Coded(np.append(names.codes, np.int32(-1))[coded.codes], names.names)


def _in_order(objects: Objects) -> Objects:
    """Numbered and sorted anew, so that no trace is left of the order of the real ids."""
    keys = pa.table({"type": arrays.codes(objects.type.codes), "id": objects.ids})
    order = arrays.numpy(pc.sort_indices(keys, [("type", "ascending"), ("id", "ascending")]))
    number: Ints = np.argsort(order).astype(np.int32)

    def history(one: History) -> History:
        rows = np.argsort(number[one.objects], stable=True)
        attribute = dataclasses.replace(one.attribute, values=one.attribute.values.take(rows))
        return History(one.type, attribute, number[one.objects][rows], one.since.take(rows))

    links, of_events = objects.links, objects.of_events
    histories = sorted(map(history, objects.histories), key=lambda one: (one.type, one.attribute.name))
    return dataclasses.replace(
        objects,
        type=Coded(objects.type.codes[order], objects.type.names),
        ids=objects.ids.take(order),
        histories=tuple(histories),
        links=Links.of(number[links.source], number[links.target], links.qualifier),
        of_events=Links.of(of_events.source, number[of_events.target], of_events.qualifier),
    )
