"""The published form of a log, in which keyed hashes stand for whatever could name someone."""

import dataclasses
import functools
import os
import re
import secrets
import urllib.parse
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Self, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kg import arrays
from kg.errors import InputError
from kg.execution.sites import Parts
from kg.execution.totals import total
from kg.log.eventlog import Attribute, Coded, EventLog
from kg.log.hashes import look_up_key, of_event, opaque, pseudonym
from kg.log.mentions import PSEUDONYM, Mention, Mentions
from kg.log.object_pseudonyms import (
    IdColumn,
    ObjectSigns,
    Wishes,
    in_lists,
    renamed,
    types_in,
    with_hashes,
    with_labels,
)
from kg.log.objects import Objects
from kg.log.treatments import CASE_IDS, IP_ADDRESS, Signs, Treatment, are_plain, as_ids
from kg.rdf.vocabulary import is_common
from kg.text import counted

KEY_VARIABLE = "KG_PSEUDONYM_KEY"

T = TypeVar("T")

_SERIAL = r"[^@]*\d[^@]*|[[:graph:]]{1,3}"  # a case id that has no digit may be anyone's name
_QUOTED = re.compile(r"""(?<!\w)(['"])((?:\\.|(?!\1).)*)(\1|\.$)""")  # as repr gives it, or cut short


def pseudonyms_of(names: pa.Array, key: bytes) -> pa.Array:
    return arrays.strings([pseudonym(name, key) for name in names.to_pylist()])


def are_pseudonyms(names: pa.Array) -> bool:
    return bool(arrays.matches(names, "p-[0-9a-f]{16}").all())


def is_published(log: EventLog, people: pa.Array) -> bool:
    """Whether its originators have pseudonyms already, or else its objects have hashes."""
    if len(people) or not log.objects:
        return bool(len(people)) and are_pseudonyms(people)
    return bool(arrays.matches(log.objects.ids, PSEUDONYM).any())


def key_from_environment() -> bytes | None:
    return os.fsencode(os.environ.get(KEY_VARIABLE, "")) or None


@dataclasses.dataclass(frozen=True)
class Policy:
    """What was decided for a whole log, as plain JSON that names nobody. A further log follows it too."""

    columns: dict[str, Treatment]  # of the case ids and each attribute, by its published name
    labels: dict[str, str]  # the activities, lifecycles and qualifiers that changed, by `look_up_key`
    headings: dict[str, str]  # likewise the names of attributes and of types
    types: dict[str, Treatment] = dataclasses.field(default_factory=dict)  # of the ids of each type's objects


@dataclasses.dataclass(frozen=True)
class Pseudonyms:
    key: bytes = dataclasses.field(repr=False)
    mentions: Mentions  # of the originators of all rows, left out or not
    originators: pa.Array = dataclasses.field(repr=False)  # the names that the log's codes stand for
    policy: Policy
    has_no_cases: bool = False
    objects: Objects | None = dataclasses.field(default=None, repr=False)  # the log's, as they were read
    id_columns: Mapping[str, IdColumn] = dataclasses.field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        log: Parts[EventLog],
        mentions: Mentions,
        *,
        wishes: Wishes,
        earlier: Policy | None,
        unused: Iterable[str] = (),
    ) -> Self:
        """What was decided `earlier`, when the same log was first put under pseudonyms, stands.

        The `unused` activities have no events, and are saved all the same.
        """
        sample, asked = log.first, wishes.roles
        of_objects = ObjectSigns.of(sample, arrays.strings(mentions.names), wishes)
        mentions = dataclasses.replace(
            mentions, names=[*dict.fromkeys([*mentions.names, *of_objects.people])]
        )
        people = arrays.strings(mentions.names)
        attributes = {one.name for one in sample.event_attributes + sample.case_attributes}
        if not len(people) and attributes and sample.unit == "case" and not of_objects.may_be_people:
            raise InputError(
                "--pseudonymize finds no originators, so it cannot tell whose names to look for. "
                "Name the column of people with --originator, or lift no others: --attributes none."
            )
        given, earlier = key_from_environment(), earlier or Policy({}, {}, {})
        labels = [
            label
            for role in ("activity", "lifecycle")
            if role not in asked
            for label in getattr(sample, role).names.to_pylist()
        ]
        labels += () if "activity" in asked else unused
        of_parts = log.map(lambda part: Signs.of_log(part, people), "Looking for names in other columns")
        signs = dict(sorted(total([*of_parts, *of_objects.of_values(people)]).items()))
        kept = {*(attributes if "attributes" in asked else ()), *([CASE_IDS] if "case" in asked else ())}
        columns, types = of_objects.treatments(signs, people, kept)
        named = {name for name, found in signs.items() if found.has_names(name, people)}
        others = _other_names(log, named & attributes, of_objects.names(mentions, named))
        mentions = dataclasses.replace(mentions, others=[*mentions.others, *others])
        key = given or secrets.token_bytes(32)
        new = cls(
            key,
            mentions,
            sample.originator.names,
            earlier,
            sample.unit == "event",
            sample.objects,
            wishes.columns,
        )
        policy = Policy(
            new._by_heading(columns) | earlier.columns,
            new._label_changes([*labels, *of_objects.qualifiers]) | earlier.labels,
            new._changes([*columns, *types], new.in_heading) | earlier.headings,
            new._by_heading(types) | earlier.types,
        )
        new = dataclasses.replace(new, policy=policy)
        notes = list(_notes(policy, new._by_heading(signs), asked))
        if policy.columns[CASE_IDS] == "plain" and (
            ids := total(log.map(new._ids_lost, "Reading the case ids"))
        ):
            notes.append(f"Replaced, since it could name someone: the id of {counted(ids, 'case')}.")
        if (
            not given
            and (len(people) or sample.objects)
            and not is_published(sample, sample.originator.names)
        ):
            notes.append(
                f"The pseudonyms are random. Set {KEY_VARIABLE} to a secret to get the same ones again."
            )
        return dataclasses.replace(new, notes=tuple(notes))

    def in_log(self, log: EventLog) -> EventLog:
        """The published form of a partition. Its cases are sorted anew if their order could name someone."""
        ids = self.in_case_ids(log.case_ids)
        published = dataclasses.replace(self.in_events(log), case_ids=ids, objects=self.published_objects)
        if ids.equals(log.case_ids) or log.unit == "event":  # those are in the order of their times
            return published
        return published.take(arrays.numpy(pc.sort_indices(ids)).astype(np.int64))

    def in_events(self, log: EventLog) -> EventLog:
        """All of that but the ids and the order of the cases, and the ids and values of the objects."""
        return dataclasses.replace(
            self.in_labels(log),
            originator=Coded(self.codes[log.originator.codes], self.names),
            event_attributes=tuple(map(self._in_attribute, log.event_attributes)),
            case_attributes=tuple(map(self._in_attribute, log.case_attributes)),
        )

    def in_labels(self, log: EventLog) -> EventLog:
        """The one step that comes before mining, since results quote labels. It may be taken twice."""
        if not (self.policy.labels or self.policy.headings):
            return log
        activity, lifecycle = (renamed(one, self.in_label) for one in (log.activity, log.lifecycle))
        return dataclasses.replace(
            log, activity=activity, lifecycle=lifecycle, objects=self._labelled_objects
        )

    def in_label(self, label: str) -> str:
        return self.policy.labels.get(look_up_key(label, self.key), label)

    @property
    def names(self) -> pa.Array:
        """Sorted in their own right: the order of the real names would give them away."""
        return self._originators.names

    @property
    def codes(self) -> NDArray[np.int32]:
        """The new code of each old one, and lastly -1 for none."""
        return np.append(self._originators.codes, np.int32(-1))

    def in_case_ids(self, ids: pa.Array) -> pa.Array:
        """In a log without cases they are the ids of its events."""
        if (treatment := self.policy.columns.get(CASE_IDS)) == "opaque":
            return arrays.strings([of_event(text, self.key) for text in ids.to_pylist()])
        if treatment != "plain":
            return pseudonyms_of(ids, self.key) if treatment == "people" else ids

        def names_someone(text: str) -> bool:
            # A few numbers that are both a case id and an originator are a coincidence.
            found = () if text.isdigit() else self.mentions.in_text(text)
            return any(one.is_sure or not text[one.start : one.end].isdigit() for one in found)

        is_serial = (arrays.matches(ids, _SERIAL) & ~arrays.matches(ids, IP_ADDRESS)).tolist()
        return arrays.strings(
            [
                text if stays and not names_someone(text) else pseudonym(text, self.key)
                for text, stays in zip(ids.to_pylist(), is_serial, strict=True)
            ]
        )

    def in_object_ids(self, ids: pa.Array, of_type: str) -> pa.Array:
        return self._in_ids(ids, self.policy.types.get(of_type, "case"))

    def in_trace_ids(self, ids: pa.Array, types: pa.Array | None, events: pa.StructArray) -> pa.Array:
        """Each is that of an object of its type, or of a case if that is null.

        Without `types` they are those of the traces that were mined, each of which has its event.
        """
        if types is None and self.has_no_cases and (objects := self._labelled_objects):
            types = types_in(objects, events.field(0), ids)
        if types is None:
            return self.in_case_ids(ids)
        for name in types.unique().to_pylist():
            rows = arrays.numpy(pc.is_in(types, arrays.strings([name])))
            own = ids.filter(rows)
            ids = pc.replace_with_mask(
                ids, rows, self.in_object_ids(own, name) if name else self.in_case_ids(own)
            )
        return ids

    def in_values(self, values: pa.Array, treatment: Treatment) -> pa.Array:
        """Texts of a column that is treated so."""
        if treatment == "case":
            return self.in_case_ids(values)
        if treatment == "people":
            spelt = (self._by_spelling.get(text.casefold(), text) for text in as_ids(values).to_pylist())
            return arrays.strings([pseudonym(name, self.key) for name in spelt])
        if treatment == "opaque":
            return arrays.strings([opaque(text, self.key) for text in as_ids(values).to_pylist()])
        is_text = ~are_plain(values)
        texts = values.filter(is_text).to_pylist()
        if treatment == "asked":
            hidden = [self._of_originators.in_text(text, lambda found: found.is_whole) for text in texts]
        else:
            hidden = [opaque(text, self.key) for text in texts]
        return pc.replace_with_mask(values, is_text, arrays.strings(hidden))

    def in_text(self, text: str, counts: Callable[[Mention], bool] = bool) -> str:
        """Each mention that counts is replaced, and texts that differed still do.

        Only a name that is beyond doubt gets its pseudonym: "p-… customer" would show which one is Bill.
        """
        pieces, done = [], 0
        for found in filter(counts, self.mentions.in_text(text)):
            name = text[found.start : found.end]
            is_exact = found.is_sure and self._by_spelling.get(name.casefold()) == name
            pieces += [text[done : found.start], (pseudonym if is_exact else opaque)(name, self.key)]
            done = found.end
        return "".join([*pieces, text[done:]])

    def in_heading(self, text: str) -> str:
        """For names of columns and files, and for settings: "Price" is not Mark Price, nor is 112 anyone."""
        return self.in_text(
            text,
            lambda one: (
                one.is_sure or one.is_likely or (one.is_whole and not text[one.start : one.end].isdigit())
            ),
        )

    def is_named_in(self, iri: str) -> bool:
        """Whether someone is, in an IRI of the user's own."""
        text = urllib.parse.unquote(iri)
        return not is_common(iri) and self.in_heading(text) != text

    def in_query(self, text: str) -> str:
        return self.in_text(text, lambda one: one.is_sure or one.is_whole)

    def in_notes(self, notes: Iterable[str], *, headings: Iterable[str], labels: Iterable[str]) -> list[str]:
        """Whatever else a note quotes comes from some cell, which may name anyone."""
        known = {name: self.in_heading(name) for name in headings} | {x: self.in_label(x) for x in labels}
        spelt = {spell(text): spell(hidden) for text, hidden in known.items() for spell in (repr, ascii)}

        def quoted(found: re.Match[str]) -> str:
            return spelt.get(found[0], found[0] if are_plain(arrays.strings([found[2]]))[0] else "'…'")

        return [self.in_heading(_QUOTED.sub(quoted, note)) for note in notes]

    def name_of(self, attribute: str) -> str:
        return self.policy.headings.get(look_up_key(attribute, self.key), attribute)

    def _in_ids(self, ids: pa.Array, treatment: Treatment) -> pa.Array:
        """Those that differ still do, even if only as "Ann" and "ann"."""
        if hide := {"people": pseudonym, "opaque": opaque}.get(treatment):
            return arrays.strings([hide(text, self.key) for text in ids.to_pylist()])
        return self.in_values(ids, treatment)

    def _in_attribute(self, attribute: Attribute) -> Attribute:
        name = self.name_of(attribute.name)
        treatment, column = self.policy.columns[name], attribute.values
        if treatment in ("plain", "asked") and attribute.datatype != "string":
            return dataclasses.replace(attribute, name=name)
        used = arrays.compacted(arrays.encoded(arrays.leaves(column)))
        if (of_ids := self.id_columns.get(attribute.name)) and treatment != "asked":
            values = in_lists(used.dictionary, of_ids, lambda ids: self._in_ids(ids, treatment))
        else:
            values = self.in_values(used.dictionary, treatment)
        values = values.take(used.indices)
        if pa.types.is_list(column.type):
            values = arrays.lists(arrays.owners(column), values, len(column))
        return Attribute(name, "string", values)

    def _by_heading(self, by_name: Mapping[str, T]) -> dict[str, T]:
        return {self.in_heading(name): value for name, value in by_name.items()}

    def _ids_lost(self, log: EventLog) -> int:
        return int(arrays.numpy(pc.not_equal(self.in_case_ids(log.case_ids), log.case_ids)).sum())

    def _label_changes(self, labels: list[str]) -> dict[str, str]:
        """A label opens with a capital anyway, so "Bob review" names someone only beside "Moreau review"."""
        found = ((label, one) for label in labels for one in self.mentions.in_text(label))
        after_names = {label[one.end :] for label, one in found if one.is_sure and not one.start}

        def hidden(label: str) -> str:
            return self.in_text(label, lambda one: not one.is_opening or label[one.end :] in after_names)

        return self._changes(labels, hidden)

    def _changes(self, texts: list[str], hide: Callable[[str], str]) -> dict[str, str]:
        """In the order of their keys, which says nothing of the texts."""
        return dict(
            sorted((look_up_key(text, self.key), new) for text in texts if (new := hide(text)) != text)
        )

    @functools.cached_property
    def _originators(self) -> Coded:
        return Coded.of(pseudonyms_of(self.originators, self.key))

    @functools.cached_property
    def _labelled_objects(self) -> Objects | None:
        if not (self.objects and (self.policy.labels or self.policy.headings)):
            return self.objects
        return with_labels(self.objects, self.name_of, self.in_label)

    @functools.cached_property
    def published_objects(self) -> Objects | None:
        objects = self._labelled_objects
        return objects and with_hashes(objects, self.in_object_ids, self.in_case_ids, self._in_attribute)

    @functools.cached_property
    def _of_originators(self) -> Self:
        return dataclasses.replace(self, mentions=dataclasses.replace(self.mentions, others=()))

    @functools.cached_property
    def _by_spelling(self) -> dict[str, str]:
        return {name.casefold(): name for name in sorted(self.mentions.names)}


def _other_names(log: Parts[EventLog], chosen: Collection[str], of_objects: Iterable[pa.Array]) -> list[str]:
    """Such as the full names beside logins. A column that repeats the labels has none."""

    def texts(part: EventLog) -> dict[str, pa.Array]:
        attributes = part.event_attributes + part.case_attributes
        return {one.name: arrays.distinct(one.values) for one in attributes if one.name in chosen}

    columns = total(log.map(texts, "Collecting names")).values() if chosen else ()
    labels = pa.concat_arrays([log.first.activity.names, log.first.lifecycle.names])
    names = (own.filter(~are_plain(own)) for own in columns if not arrays.numpy(pc.is_in(own, labels)).all())
    return sorted({name for own in (*names, *of_objects) for name in own.to_pylist()})


def _notes(policy: Policy, signs: Mapping[str, Signs], asked: Collection[str]) -> Iterator[str]:
    kinds: dict[str, list[str]] = {"asked": ["the activities"]} if "activity" in asked else {}
    for name, found in signs.items():
        kind = "mixed" if policy.columns[name] == "plain" and found.rows["text"] else policy.columns[name]
        if name != CASE_IDS or policy.columns[name] in ("people", "asked"):
            kinds.setdefault(kind, []).append(repr(name) if name else "the case ids")
    if policy.columns[CASE_IDS] == "opaque":
        kinds.setdefault("opaque", []).append("the event ids")
    for kind in sorted({*policy.types.values()}):
        types = [
            repr(name) if name else "missing objects" for name, own in policy.types.items() if own == kind
        ]
        kinds.setdefault(kind, []).append(f"the ids of {', '.join(types)}")
    sentences = {
        "people": "Replaced with pseudonyms too, as columns of people: {}.",
        "opaque": "Text and ids that could name someone were replaced with hashes in {}. To keep a column, "
        "name it with --attributes.",
        "mixed": "Quantities were kept, and only the text among them was replaced with hashes, in {}.",
        "plain": "Kept, as quantities, times or codes: {}.",
        "asked": "Kept as you asked, although they may name someone: {}.",
    }
    yield from (
        sentence.format(", ".join(kinds[kind])) for kind, sentence in sentences.items() if kind in kinds
    )
    if labels := sorted(policy.labels.values()):
        more = f" and {len(labels) - 3:,} more" if len(labels) > 3 else ""
        yield f"Names were replaced in the labels {', '.join(map(repr, labels[:3]))}{more}."
