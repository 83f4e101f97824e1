"""Objects, their values and their links, as tables of triples."""

import dataclasses
import itertools
from collections.abc import Iterator, Mapping

import numpy as np
import pyarrow.compute as pc

from kg import arrays
from kg.arrays import Ints
from kg.execution.sites import SLICE
from kg.log.objects import History, Links, Objects
from kg.rdf.nodes import Nodes
from kg.rdf.terms import Terms, absolute, iris, lexical, literals, property_names
from kg.rdf.vocabulary import KG, OWL, RDFS, XSD, Home, Namespace


class ObjectLifting:
    def __init__(self, home: Home, objects: Objects, attributes: Mapping[str, str]) -> None:
        """`attributes` has the property of each."""
        self.objects, self._attributes = objects, attributes
        self._entity, self._value = home.namespace("entity"), home.namespace("value")
        self._types = iris(home.namespace("type"), objects.type.names)
        self._of_events = _Qualifiers(home.namespace("concerns"), KG.concerns, objects.of_events)
        self._between = _Qualifiers(home.namespace("link"), KG.linksTo, objects.links)
        self.names = Nodes(self._types, KG.ObjectType, {RDFS.label: literals(objects.type.names)})
        self.declarations = [self._of_events.declarations, self._between.declarations]
        self.namespaces = [self._entity, self._value, self._of_events.namespace, self._between.namespace]
        self.link_properties = self._between.properties  # by qualifier
        self.terms = [*self._of_events.properties.values(), *self.link_properties.values()]

    def slices(self) -> list[Ints]:
        """The objects' numbers, as many at a time as it is best to lift."""
        return np.split(np.arange(len(self.objects.ids)), np.arange(SLICE, len(self.objects.ids), SLICE))

    def tables(self) -> Iterator[Nodes]:
        """All but the links from events."""
        return itertools.chain.from_iterable(map(self.lift, self.slices()))

    def lift(self, numbers: Ints) -> Iterator[Nodes]:
        """One of the slices, with its values and the links from it."""
        own, ids = self._iris(numbers), literals(self.objects.ids.take(numbers))
        codes = self.objects.type.codes[numbers]
        known, missing = np.flatnonzero(codes >= 0), np.flatnonzero(codes < 0)
        about = {KG.objectId: ids.at(known), KG.objectType: self._types.at(codes[known])}
        yield Nodes(own.at(known), KG.Object, about)
        yield Nodes(own.at(missing), KG.MissingObject, {KG.objectId: ids.at(missing)})
        for whole in self.objects.histories:
            if len((history := between(whole, numbers[0], numbers[-1])).objects):
                yield from self._values(history, own.at(history.objects - numbers[0]))
        rows, links = self.objects.links.of_sources(numbers)
        yield from self._between.tables(links, own.at(rows), self._targets(links))

    def of_events(self, sequence: Ints, events: Terms) -> Iterator[Nodes]:
        rows, links = self.objects.of_events.of_sources(sequence)
        return self._of_events.tables(links, events.at(rows), self._targets(links))

    def named_by(self, sequence: Ints) -> Nodes:
        """What it takes to validate the links of some events apart from the objects."""
        return self._named(self.objects.of_events.of_sources(sequence)[1])

    def linked_from(self, numbers: Ints) -> Nodes:
        """What it takes to validate the links of some objects apart from the others."""
        return self._named(self.objects.links.of_sources(numbers)[1])

    def _named(self, links: Links) -> Nodes:
        named = np.unique(links.target)
        return Nodes(self._iris(named), None, {KG.objectId: literals(self.objects.ids.take(named))})

    def _targets(self, links: Links) -> Terms:
        named, places = np.unique(links.target, return_inverse=True)
        return self._iris(named).at(places)

    def _iris(self, numbers: Ints) -> Terms:
        """The type and the id, or a missing object's id alone."""
        ids = iris(self._entity, self.objects.ids.take(numbers))
        typed = iris(self._entity, self._types.at(self.objects.type.codes[numbers]), ids)
        return Terms(self._entity, pc.coalesce(typed.texts, ids.texts))

    def _values(self, history: History, owners: Terms) -> Iterator[Nodes]:
        """The latest is the object's own. Each has a node too, unless it is the only one and has no time."""
        attribute, successor = history.attribute, history.successor
        values, latest = (
            lexical(attribute.values, XSD.iri + attribute.datatype),
            np.flatnonzero(successor < 0),
        )
        yield Nodes(owners.at(latest), None, {self._attributes[attribute.name]: values.at(latest)})
        rows = np.flatnonzero(arrays.present(history.since) | (successor >= 0))
        since, names = lexical(history.since, XSD.dateTime), lexical([attribute.name]).at(0 * rows)
        about = {
            KG.valueOf: owners.at(rows),
            KG.attributeName: names,
            KG.attributeValue: values.at(rows),
            KG.since: since.at(rows),
            KG.until: since.at(successor[rows]),
        }
        subjects = iris(self._value, owners.at(rows), names, arrays.places(history.objects)[rows] + 1)
        yield Nodes(subjects, KG.ObjectValue, about)


def between(history: History, first: int, last: int) -> History:
    """That of some objects."""
    rows = slice(*np.searchsorted(history.objects, np.array([first, last + 1], history.objects.dtype)))
    attribute = dataclasses.replace(history.attribute, values=history.attribute.values[rows])
    return History(history.type, attribute, history.objects[rows], history.since[rows])


class _Qualifiers:
    """Each pair is joined by the general property, and by one for each qualifier that the log gives it."""

    def __init__(self, namespace: Namespace, general: str, links: Links) -> None:
        names = links.qualifier.names.to_pylist()
        local = property_names(names if any(names) else [])
        self.namespace, self._general = namespace, general
        self.properties = {qualifier: namespace.iri + name for qualifier, name in local.items()}
        about = {RDFS.subPropertyOf: absolute([general] * len(local)), KG.qualifier: lexical(list(local))}
        self.declarations = Nodes(iris(namespace, list(local.values())), OWL.ObjectProperty, about)

    def tables(self, links: Links, sources: Terms, targets: Terms) -> Iterator[Nodes]:
        qualified = arrays.groups(links.qualifier.codes, len(self.properties))
        general = self._general, np.flatnonzero(links.is_new_pair)
        for predicate, rows in (general, *zip(self.properties.values(), qualified, strict=True)):
            yield Nodes(sources.at(rows), None, {predicate: targets.at(rows)})
