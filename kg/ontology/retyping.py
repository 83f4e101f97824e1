"""An expert's changes to the types. They come before anything is counted, so that the evidence follows."""

import dataclasses
from collections.abc import Iterator
from typing import Any

import pyoxigraph as ox

from kg.ingest.roles import spelling
from kg.log.lifting import Lifting
from kg.ontology.axioms import Axiom
from kg.ontology.corrections import Corrections
from kg.ontology.curation import Curation, is_own_label
from kg.ontology.interpretation import Interpretation
from kg.ontology.labels.names import Name
from kg.ontology.labels.things import name_of
from kg.ontology.naming import noun_key
from kg.options import suggestion
from kg.rdf.terms import iris
from kg.rdf.vocabulary import KG, OWL, RDFS


class Retyping:
    """Changes a reading. Each change is an entry, or the axiom that one would write for it in Protégé."""

    def __init__(self, reading: Interpretation, corrections: Corrections, lifting: Lifting) -> None:
        self._reading, self._corrections, self._lifting = reading, corrections, lifting
        self._first_words = dict(reading.words)
        self._now = {name: name for name in reading.words}  # what has become of each type
        objects = lifting.objects and lifting.objects.objects
        self._of_objects = {history.attribute.name for history in objects.histories} if objects else set()
        self._moved: dict[int, str] = {}
        self.dropped: set[str] = set()  # IRIs, of which the rules may still make some
        self.spent: set[Axiom] = set()  # they moved an attribute, and the rules state what follows from that

    def apply(self, curation: Curation) -> None:
        """Names come first, so that all else may use the new ones."""
        reading, axioms = self._reading, sorted(curation.axioms, key=str)
        classes = self._classes("object")
        for name, text in self._new_names(curation, classes):
            self._corrections.settle(reading.called, name, text)
        for name, text in sorted(reading.called.items()):
            for other in (other for other in sorted(self._now) if self._is_called(other, text)):
                self._merge(name, other)
        for subject, predicate, value in axioms:
            if predicate == OWL.equivalentClass and subject in classes and value in classes:
                self._merge(classes[subject], classes[value])
        self._move_by_axioms(axioms)
        self._move_by_entries(curation)
        reading.types = [self._moved.get(code, name) for code, name in enumerate(reading.types)]
        self._drop(curation)

    def _classes(self, kind: str) -> dict[Any, str]:
        return {ox.NamedNode(self._iri(kind, words)): name for name, words in self._first_words.items()}

    def _iri(self, kind: str, words: Name) -> str:
        space = self._lifting.home.namespace(kind)
        return f"{space.iri}{iris(space, [noun_key(words)]).texts[0]}"

    def _new_names(self, curation: Curation, classes: dict[Any, str]) -> list[tuple[str, str]]:
        labels: list[Any] = [
            a for a in curation.axioms if a.predicate == RDFS.label and is_own_label(a.object)
        ]
        renames = (
            (e[KG.forType], e[KG.curatedName])
            for e in curation.entries
            if {KG.forType, KG.curatedName} <= e.keys()
        )
        return [
            *sorted((classes[subject], text.value) for subject, _, text in labels if subject in classes),
            *((name, new) for texts, [new] in renames for name in map(self._type, texts) if name),
        ]

    def _is_called(self, name: str, text: str) -> bool:
        own = self._reading.called.get(name, name)
        return own == text or name_of(own) == name_of(text) != ()

    def _meant(self, text: str) -> Iterator[str]:
        """The types that an entry may mean: by the log's name, by the expert's, or by their words."""
        names = sorted(self._now)
        yield from (name for name in names if name == text)
        yield from (name for name in names if self._is_called(name, text))
        yield from (n for n, words in self._first_words.items() if noun_key(words) == noun_key(name_of(text)))

    def _type(self, text: str) -> str:
        if (name := next(self._meant(text), None)) is None:
            self._corrections.report(f"the log has no type {text!r}.{suggestion(text, self._now)}")
        return self._now[name] if name else ""

    def _target(self, text: str) -> str:
        """The type to move something to. One that the log lacks is made, if there are cases to know it by."""
        if text and self._lifting.has_cases and not any(self._meant(text)):
            self._reading.words[text], self._now[text] = name_of(text) or (text,), text
        return text and self._shaped(self._type(text))

    def _shaped(self, name: str) -> str:
        self._reading.called |= {name: self._reading.called.get(name, name)} if name else {}
        return name

    def _merge(self, one: str, other: str) -> None:
        """The one with ids stays. If both have them, both stay, with one class."""
        reading, name, into = self._reading, self._now[one], self._now[other]
        called = reading.called.get(into, into)
        if name in reading.with_ids and into not in reading.with_ids:
            name, into = into, name
        if (old := reading.words[name]) == (new := reading.words[into]):
            return
        reading.merged = {gone: into if own == name else own for gone, own in reading.merged.items()} | {
            old: into
        }
        reading.splits = [
            dataclasses.replace(s, object_words=new, broader=())
            if noun_key(s.object_words) == noun_key(old)
            else s
            for s in reading.splits
        ]
        reading.words = {own: new if words == old else words for own, words in reading.words.items()}
        reading.called |= {own: called for own, words in reading.words.items() if words == new}
        if name not in reading.with_ids:
            self._now = {first: into if own == name else own for first, own in self._now.items()}
            reading.types = [into if own == name else own for own in reading.types]
            reading.case_type = into if reading.case_type == name else reading.case_type

    def _move_by_axioms(self, axioms: list[Axiom]) -> None:
        """An activity's event class goes under a type's, and an attribute gets a type as its domain."""
        space = self._lifting.home.namespace("activity-event")
        names = iris(space, self._lifting.activities).texts.to_pylist()
        activities: dict[Any, int] = {ox.NamedNode(space.iri + name): code for code, name in enumerate(names)}
        columns = (item for item in self._lifting.properties.items() if item[0] not in self._of_objects)
        attributes: dict[Any, str] = {ox.NamedNode(iri): name for name, iri in columns}
        classes, of_events = self._classes("object"), self._classes("object-event")
        settle = self._corrections.settle
        for axiom in axioms:
            subject, predicate, value = axiom
            if predicate == RDFS.subClassOf and subject in activities and value in of_events:
                settle(self._moved, activities[subject], self._shaped(self._now[of_events[value]]))
            elif predicate in (RDFS.domain, KG.attributeOf) and subject in attributes and value in classes:
                settle(self._reading.owners, attributes[subject], self._shaped(self._now[classes[value]]))
                self.spent.add(axiom)

    def _move_by_entries(self, curation: Curation) -> None:
        report, settle, columns = self._corrections.report, self._corrections.settle, self._lifting.properties
        for code, entry in self._corrections.matches(KG.curatedType):
            settle(self._moved, code, self._target(entry[KG.curatedType][0]))
        for entry in curation.entries:
            for text in entry.get(KG.forAttribute, ()):
                if (name := spelling(text, columns)) is None:
                    report(f"the log has no attribute {text!r}.{suggestion(text, columns)}")
                elif KG.dropped in entry:
                    self.dropped.add(columns[name])
                elif name in self._of_objects:
                    report(f"the log states {name!r} of its objects, so it cannot go to another type.")
                else:
                    settle(self._reading.owners, name, self._target(entry[KG.curatedType][0]))

    def _drop(self, curation: Curation) -> None:
        """The activities of a thing that is dropped stand for themselves, as those without an object do."""
        reading = self._reading
        texts = (
            text for entry in curation.entries if KG.dropped in entry for text in entry.get(KG.forType, ())
        )
        self.dropped |= {self._iri("object", reading.words[name]) for name in map(self._type, texts) if name}
        wanted = self.dropped | curation.dropped_terms
        for code, (split, name) in enumerate(
            zip(reading.splits, reading.types, strict=True) if wanted else ()
        ):
            if split.object_words and (iri := self._iri("object", split.object_words)) in wanted:
                reading.splits[code] = dataclasses.replace(split, object_words=(), broader=())
                self.dropped.add(iri)
            if name and (iri := self._iri("object", reading.words[name])) in wanted:
                reading.types[code] = ""
                self.dropped.add(iri)
