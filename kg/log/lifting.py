"""Lifting: cases, events and the names that they refer to, as tables of triples."""

import collections
import hashlib
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.arrays import Ints
from kg.log.eventlog import Attribute, EventLog
from kg.log.traces import instants
from kg.rdf.nodes import Nodes, Turtle
from kg.rdf.terms import TEXT, Terms, concatenate, date_times, iris, lexical, literals, seconds
from kg.rdf.vocabulary import KG, OWL, RDFS, XSD, Home

_ARROW = " → "
_LONGEST_VARIANT = 1 << 16  # bytes; parsers limit the length of a literal


class Lifting:
    """Lifts the partitions of one log. Any of them serves as `sample`, since they share their names."""

    def __init__(self, home: Home, sample: EventLog) -> None:
        self.home = home
        self.activity_names, self.originator_names = sample.activity.names, sample.originator.names
        self.activities = iris(home.namespace("activity"), sample.activity.names)
        self.originators = iris(home.namespace("originator"), sample.originator.names)
        self.attributes = home.namespace("attribute")
        columns = sorted({attribute.name for attribute in sample.event_attributes + sample.case_attributes})
        self._properties = _property_names(columns)
        self._steps = _steps(sample.activity.names)
        self.names = [
            Nodes(self.activities, KG.Activity, {RDFS.label: literals(sample.activity.names)}),
            Nodes(self.originators, KG.Originator, {RDFS.label: literals(sample.originator.names)}),
        ]
        declarations = Nodes(
            iris(self.attributes, [self._properties[column] for column in columns]),
            OWL.DatatypeProperty,
            {KG.columnName: lexical(columns)},
        )
        self.head = [*self.names, declarations]  # what events refer to
        self.turtle = Turtle(self.names, home.namespace("case"), home.namespace("event"), self.attributes)

    @property
    def attribute_terms(self) -> list[str]:
        return [self.attributes.iri + name for name in self._properties.values()]

    @property
    def run(self) -> Terms:
        return iris(self.home.own, ["run"])

    def lift(self, log: EventLog) -> list[Nodes]:
        cases = self.cases(log.case_ids, log.case_copies)
        events = self.events(cases.at(log.case), log.position)
        mined = np.flatnonzero(log.mined)
        linked = log.case[mined[:-1]] == log.case[mined[1:]]
        following = np.full(len(log), -1)
        following[mined[:-1][linked]] = mined[1:][linked]

        about_events = {
            KG.case: cases.at(log.case),
            KG.position: literals(np.arange(log.position.max() + 1)).at(log.position),
            KG.activity: self.activities.at(log.activity.codes),
        }
        if len(self.originators):
            about_events[KG.originator] = self.originators.at(log.originator.codes)
        if log.start is not None:
            about_events[KG.startTime] = date_times(log.start, log.start_utc_offset)
        if log.time is not None:
            about_events[KG.time] = date_times(log.time, log.utc_offset)
        if len(log.lifecycle.names):
            about_events[KG.lifecycle] = literals(log.lifecycle.names).at(log.lifecycle.codes)
            about_events[KG.leftOut] = literals([True]).at(np.where(log.mined, -1, 0))
        about_events[KG.next] = events.at(following)

        about_cases = {
            KG.caseId: literals(log.case_ids),
            KG.length: literals(np.diff(log.offsets)),
            KG.variant: self._variants(log),
        }
        if log.time is not None:
            about_cases |= _period(log, about_events[KG.time], about_events.get(KG.startTime))
            about_events[KG.elapsed] = seconds(
                (instants(log.time) - _opened(log)[1][log.case]).view(np.uint64)
            )
        return [
            *self._tables(cases, KG.Case, about_cases, log.case_attributes),
            *self._tables(events, KG.Event, about_events, log.event_attributes),
        ]

    def cases(self, ids: Any, copies: Any) -> Terms:
        """A further XES trace with an id that is taken has its ordinal appended."""
        first = iris(self.home.namespace("case"), ids)
        if not (repeated := np.asarray(copies) > 0).any():
            return first
        further = iris(self.home.namespace("case"), first, np.asarray(copies) + 1)
        return Terms(first.kind, pc.if_else(repeated, further.texts, first.texts))

    def events(self, cases: Terms, positions: Any) -> Terms:
        return iris(self.home.namespace("event"), cases, positions)

    def _tables(
        self, subjects: Terms, of_class: str, properties: dict[str, Terms], attributes: Sequence[Attribute]
    ) -> Iterator[Nodes]:
        lists = []
        for attribute in attributes:
            predicate = self.attributes.iri + self._properties[attribute.name]
            values, datatype = attribute.values, XSD.iri + attribute.datatype
            if pa.types.is_list(values.type):
                many = {predicate: lexical(values.flatten(), datatype)}
                lists.append(Nodes(subjects.at(arrays.owners(values)), None, many))
            else:
                properties[predicate] = lexical(values, datatype)
        yield Nodes(subjects, of_class, properties)
        yield from lists

    def _variants(self, log: EventLog) -> Terms:
        bounds = np.append(0, np.cumsum(log.mined))[log.offsets]
        traces = pa.LargeListArray.from_arrays(bounds, self._steps.take(log.activity.codes[log.mined]))
        variants = pc.binary_join(traces, pa.scalar(_ARROW, TEXT))
        sizes = pc.binary_length(variants).to_numpy()
        if (long := sizes > _LONGEST_VARIANT).any():
            shortened = pa.array(map(_shortened, variants.filter(long).to_pylist()), TEXT)
            variants = pc.replace_with_mask(variants, long, shortened)
        return lexical(pc.if_else(sizes > 0, variants, None))


def _period(log: EventLog, times: Terms, starts: Terms | None) -> dict[str, Terms]:
    """When each case opens and closes. An event's start may lie before the first event's end."""
    assert log.time is not None
    first, last = log.offsets[:-1], log.offsets[1:] - 1
    ends, (begins, opened), opening = instants(log.time), _opened(log), times.at(first)
    if starts is not None:
        earliest = np.flatnonzero(begins == opened[log.case])
        rows = earliest[np.searchsorted(earliest, first)]
        spelt = pc.if_else(opened < ends[rows], starts.texts.take(rows), times.texts.take(rows))
        opening = Terms(XSD.dateTime, spelt)
    nanoseconds = (ends[last] - opened).view(np.uint64)  # more than 292 years overflow the signed type
    return {KG.opened: opening, KG.closed: times.at(last), KG.duration: literals(nanoseconds / 1e9, places=6)}


def _opened(log: EventLog) -> tuple[Ints, Ints]:
    """The instant at which each event begins, and each case."""
    begins = instants(log.time)
    if log.start is not None:
        begins = np.where(arrays.present(log.start), np.minimum(instants(log.start), begins), begins)
    return begins, np.minimum.reduceat(begins, log.offsets[:-1])


def _steps(labels: pa.Array) -> pa.Array:
    """The labels as they stand in a variant: quoted where they could pass for two, or for a quoted one."""
    labels = labels.cast(TEXT)
    quoted = concatenate(['"', pc.replace_substring(labels, '"', '""'), '"'])
    return pc.if_else(pc.match_substring_regex(labels, '→|^"'), quoted, labels)


def _shortened(variant: str) -> str:
    return f"{variant[:1000]} … sha256:{hashlib.sha256(variant.encode()).hexdigest()}"


def _property_names(columns: Sequence[str]) -> dict[str, str]:
    """A name for each column that is easy to type in SPARQL and is an XML name, as RDF/XML demands.

    >>> _property_names(["Service Type", "Service_Type", "org:group", "2nd coût"])
    {'Service Type': 'Service_Type_ce3e00b3', 'Service_Type': 'Service_Type', 'org:group': 'org_group', \
'2nd coût': '_2nd_cout'}
    """
    plain = {}
    for column in columns:
        unaccented = "".join(c for c in unicodedata.normalize("NFKD", column) if not unicodedata.combining(c))
        is_plain = column.isascii() and column.isidentifier()
        name = column if is_plain else "_".join(re.findall("[A-Za-z0-9]+", unaccented))
        plain[column] = name if name.isidentifier() else "_" + name
    uses = collections.Counter(plain.values())
    return {
        column: name
        if name == column or (uses[name] == 1 and name != "_")
        else f"{name.rstrip('_')}_{hashlib.sha256(column.encode()).hexdigest()[:8]}"
        for column, name in plain.items()
    }
