"""Lifting: cases, events and the names that they refer to, as tables of triples."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.arrays import Ints
from kg.log.eventlog import Attribute, EventLog
from kg.log.object_lifting import ObjectLifting
from kg.log.traces import instants
from kg.rdf.nodes import Nodes, Turtle
from kg.rdf.terms import (
    TEXT,
    Terms,
    concatenate,
    date_times,
    iris,
    lexical,
    literals,
    property_names,
    seconds,
)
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
        self.has_cases, objects = sample.unit == "case", sample.objects
        of_objects = tuple(history.attribute for history in objects.histories) if objects else ()
        columns = sorted({one.name for one in sample.event_attributes + sample.case_attributes + of_objects})
        local = property_names(columns)
        self.properties = {column: self.attributes.iri + name for column, name in local.items()}
        self.objects = objects and ObjectLifting(home, objects, self.properties)
        self._steps = _steps(sample.activity.names)
        self.names = [
            Nodes(self.activities, KG.Activity, {RDFS.label: literals(sample.activity.names)}),
            Nodes(self.originators, KG.Originator, {RDFS.label: literals(sample.originator.names)}),
        ]
        declarations = Nodes(
            iris(self.attributes, list(local.values())),
            OWL.DatatypeProperty,
            {KG.columnName: lexical(columns)},
        )
        spaces = [home.namespace("case"), home.namespace("event"), self.attributes]
        self.head = [*self.names, declarations]  # what events refer to
        if self.objects:
            self.names.append(self.objects.names)
            self.head += [self.objects.names, *self.objects.declarations]
            spaces += self.objects.namespaces
        self.turtle = Turtle(self.names, *spaces)

    @property
    def own_terms(self) -> list[str]:
        """The properties that the log's attributes and qualifiers become."""
        return [*self.properties.values(), *(self.objects.terms if self.objects else ())]

    @property
    def run(self) -> Terms:
        return iris(self.home.own, ["run"])

    def lift(self, log: EventLog) -> list[Nodes]:
        cases = self.cases(log.case_ids, log.case_copies)
        events = self.events(cases.at(log.case), log.position)
        about_events = (
            {
                KG.case: cases.at(log.case),
                KG.position: literals(np.arange(log.position.max() + 1)).at(log.position),
            }
            if self.has_cases
            else {KG.eventId: literals(log.case_ids)}
        )
        about_events[KG.activity] = self.activities.at(log.activity.codes)
        if len(self.originators):
            about_events[KG.originator] = self.originators.at(log.originator.codes)
        if log.start is not None:
            about_events[KG.startTime] = date_times(log.start, log.start_utc_offset)
        if log.time is not None:
            about_events[KG.time] = date_times(log.time, log.utc_offset)
        if len(log.lifecycle.names):
            about_events[KG.lifecycle] = literals(log.lifecycle.names).at(log.lifecycle.codes)
            about_events[KG.leftOut] = literals([True]).at(np.where(log.mined, -1, 0))
        tables: list[Nodes] = []
        if self.has_cases:
            about_events[KG.next] = events.at(_following(log))
            about_cases = {
                KG.caseId: literals(log.case_ids),
                KG.length: literals(np.diff(log.offsets)),
                KG.variant: self._variants(log),
            }
            if log.time is not None:
                about_cases |= _period(log, about_events[KG.time], about_events.get(KG.startTime))
                about_events[KG.elapsed] = _seconds_since(_opened(log)[1][log.case], log)
            tables += self._tables(cases, KG.Case, about_cases, log.case_attributes)
        if not (self.objects and log.objects) or log.sequence is None:
            return [*tables, *self._tables(events, KG.Event, about_events, log.event_attributes)]
        about_events[KG.sequence] = literals(log.sequence + 1)
        if log.time is not None:
            about_events[KG.sinceStart] = _seconds_since(log.objects.first_instant, log)
        tables += self._tables(events, KG.Event, about_events, log.event_attributes)
        return [*tables, *self.objects.of_events(log.sequence, events)]

    def context(self, log: EventLog) -> list[Nodes]:
        """What the triples of a partition refer to, so that they can be validated by themselves."""
        if self.objects and log.sequence is not None:
            return [*self.names, self.objects.named_by(log.sequence)]
        return self.names

    def cases(self, ids: Any, copies: Any) -> Terms:
        """A further XES trace with an id that is taken has its ordinal appended."""
        first = iris(self.home.namespace("case"), ids)
        if not (repeated := np.asarray(copies) > 0).any():
            return first
        further = iris(self.home.namespace("case"), first, np.asarray(copies) + 1)
        return Terms(first.kind, pc.if_else(repeated, further.texts, first.texts))

    def events(self, cases: Terms, positions: Any) -> Terms:
        """In a log without cases, each event is held as one and has its name."""
        return iris(self.home.namespace("event"), cases, *[positions] * self.has_cases)

    def _tables(
        self, subjects: Terms, of_class: str, properties: dict[str, Terms], attributes: Sequence[Attribute]
    ) -> Iterator[Nodes]:
        lists = []
        for attribute in attributes:
            predicate = self.properties[attribute.name]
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


def _following(log: EventLog) -> Ints:
    """The row of the next mined event in the case, or -1."""
    mined = np.flatnonzero(log.mined)
    linked = log.case[mined[:-1]] == log.case[mined[1:]]
    following = np.full(len(log), -1)
    following[mined[:-1][linked]] = mined[1:][linked]
    return following


def _seconds_since(beginning: Ints | int, log: EventLog) -> Terms:
    return seconds((instants(log.time) - beginning).view(np.uint64))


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
