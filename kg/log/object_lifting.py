"""Objects, their values and their links, as tables of triples."""

from collections.abc import Iterator, Mapping

import numpy as np

from kg import arrays
from kg.arrays import Ints
from kg.log.objects import History, Links, Objects
from kg.rdf.nodes import Nodes
from kg.rdf.terms import Terms, absolute, iris, lexical, literals, property_names
from kg.rdf.vocabulary import KG, OWL, RDFS, XSD, Home, Namespace


class ObjectLifting:
    def __init__(self, home: Home, objects: Objects, attributes: Mapping[str, str]) -> None:
        """`attributes` has the property of each."""
        self._objects, self._attributes = objects, attributes
        self._entity, self._value = home.namespace("entity"), home.namespace("value")
        self._types = iris(home.namespace("type"), objects.type.names)
        self._of_events = _Qualifiers(home.namespace("concerns"), KG.concerns, objects.of_events)
        self._between = _Qualifiers(home.namespace("link"), KG.linksTo, objects.links)
        self.names = Nodes(self._types, KG.ObjectType, {RDFS.label: literals(objects.type.names)})
        self.declarations = [self._of_events.declarations, self._between.declarations]
        self.namespaces = [self._entity, self._value, self._of_events.namespace, self._between.namespace]
        self.terms = [*self._of_events.properties, *self._between.properties]

    def tables(self) -> Iterator[Nodes]:
        """All but the links from events."""
        objects, every = self._objects, self._iris(np.arange(len(self._objects.ids)))
        known, missing = np.flatnonzero(objects.type.codes >= 0), np.flatnonzero(objects.type.codes < 0)
        ids, types = literals(objects.ids), self._types.at(objects.type.codes[known])
        yield Nodes(every.at(known), KG.Object, {KG.objectId: ids.at(known), KG.objectType: types})
        yield Nodes(every.at(missing), KG.MissingObject, {KG.objectId: ids.at(missing)})
        for history in objects.histories:
            yield from self._values(history, every.at(history.objects))
        links = objects.links
        yield from self._between.tables(links, every.at(links.source), every.at(links.target))

    def of_events(self, sequence: Ints, events: Terms) -> Iterator[Nodes]:
        rows, links = self._objects.of_events.of_sources(sequence)
        named, places = np.unique(links.target, return_inverse=True)
        return self._of_events.tables(links, events.at(rows), self._iris(named).at(places))

    def named_by(self, sequence: Ints) -> Nodes:
        """What it takes to validate the links of some events apart from the objects."""
        named = np.unique(self._objects.of_events.of_sources(sequence)[1].target)
        return Nodes(self._iris(named), None, {KG.objectId: literals(self._objects.ids.take(named))})

    def _iris(self, numbers: Ints) -> Terms:
        types = self._objects.type.text.take(numbers).dictionary_decode().fill_null("")
        return iris(self._entity, types, self._objects.ids.take(numbers))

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


class _Qualifiers:
    """Each pair is joined by the general property, and by one for each qualifier that the log gives it."""

    def __init__(self, namespace: Namespace, general: str, links: Links) -> None:
        names = links.qualifier.names.to_pylist()
        local = property_names(names if any(names) else [])
        self.namespace, self._general = namespace, general
        self.properties = [namespace.iri + name for name in local.values()]
        about = {RDFS.subPropertyOf: absolute([general] * len(local)), KG.qualifier: lexical(list(local))}
        self.declarations = Nodes(iris(namespace, list(local.values())), OWL.ObjectProperty, about)

    def tables(self, links: Links, sources: Terms, targets: Terms) -> Iterator[Nodes]:
        qualified = arrays.groups(links.qualifier.codes, len(self.properties))
        general = self._general, np.flatnonzero(links.is_new_pair)
        for predicate, rows in (general, *zip(self.properties, qualified, strict=True)):
            yield Nodes(sources.at(rows), None, {predicate: targets.at(rows)})
