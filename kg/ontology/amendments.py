"""The axioms that an expert drops from the learned ontology, and those that they add."""

import collections
import re
from collections.abc import Callable, Iterable, Iterator, Set

import pyoxigraph as ox

from kg.analyses.study import Study
from kg.log.lifting import Lifting
from kg.ontology.axioms import OF_CLASSES, Axiom, Expression, Part, short
from kg.ontology.corrections import Corrections
from kg.ontology.curation import is_own_label
from kg.ontology.declarations import declarations
from kg.ontology.objections import clashes, contradictions, doubts
from kg.options import suggestion
from kg.rdf.nodes import Nodes
from kg.rdf.vocabulary import DEFAULT_BASE, KG, OWL, RDF, RDFS, SKOS, definitions

_TRUE = ox.Literal(True)


class Amended:
    """Whatever cannot be done is reported through the corrections."""

    def __init__(self, learned: set[Axiom], corrections: Corrections, lifting: Lifting) -> None:
        self.axioms, self._learned = set(learned), learned
        self._corrections, self._lifting, self._home = corrections, lifting, lifting.home

    def drop(self, terms: Set[str], retyped: Set[str], sentences: Iterable[str]) -> None:
        """A class takes its states and its class of events along. What was under it moves up.

        The `retyped` terms are dropped too, and may be gone already.
        """
        for iri in sorted(terms - retyped - self._terms()):
            self._corrections.report(f"the ontology has no {short(iri)} to drop.")
        nodes: set[Part] = {*map(ox.NamedNode, terms | retyped)}
        nodes |= {s for s, p, o in self.axioms if p in (KG.stateOf, KG.eventsOf) and o in nodes}
        iris = {node.value for node in nodes if isinstance(node, ox.NamedNode)}
        gone = {axiom for axiom in self.axioms if not axiom.iris.isdisjoint(iris)} | self._quoted(sentences)
        gone |= self._rest_of_links(gone)
        gone |= {axiom for axiom in self.axioms if axiom.annotated in gone}
        self.axioms -= gone
        parents = collections.defaultdict(set)
        for child, predicate, parent in gone:
            if predicate == RDFS.subClassOf and isinstance(parent, ox.NamedNode):
                parents[child].add(parent)

        def heirs(parent: Part) -> Iterator[Part]:
            yield from (
                (one for above in parents[parent] for one in heirs(above)) if parent in nodes else [parent]
            )

        for child in parents.keys() - nodes:
            self.axioms |= {
                Axiom(child, RDFS.subClassOf, one) for p in parents[child] & nodes for one in heirs(p)
            }
        self._mark(axiom.subject for axiom in gone if axiom.subject not in nodes)

    def add(self, wanted: Iterable[Axiom], study: Study, lifted: Callable[[set[str]], list[Nodes]]) -> None:
        """All that the log does not contradict. A label or a definition replaces the learned one."""
        added = [*self._fitting(wanted)]
        checked = dict(contradictions(added, self._learned, lifted))
        added = self._without(added, {axiom: reason for axiom, reason in checked.items() if reason})
        added = self._without(added, dict(clashes(added, self.axioms)))
        remarks = {axiom: "cannot be checked on the log." for axiom in added if axiom in checked}
        for axiom, remark in (remarks | dict(doubts(added, self._learned, study))).items():
            self._corrections.note(f"“{axiom}” is added, but {remark}")
        own = {(s, p) for s, p, o in added if p in (RDFS.label, SKOS.definition) and is_own_label(o)}
        self.axioms = {axiom for axiom in self.axioms if axiom[:2] not in own}
        self._loosen({one for axiom in added for one in axiom.spellings})
        self._mark(axiom.subject for axiom in added)
        self.axioms |= {*added}
        self.axioms |= declarations(added, self.axioms)

    def _terms(self) -> set[str]:
        return {subject.value for subject, _, _ in self.axioms if isinstance(subject, ox.NamedNode)}

    def _fitting(self, added: Iterable[Axiom]) -> Iterator[Axiom]:
        """Those that speak only of what there is."""
        people = self._home.namespace("originator").iri
        known = {
            *self._terms(),
            *self._lifting.own_terms,
            *(people + name for name in self._lifting.originators.texts.to_pylist()),
        }
        known |= {triple.subject.value for triple in definitions()}
        logged = {s for s, p, o in self.axioms if p == RDF.type and o == ox.NamedNode(OWL.NamedIndividual)}
        for axiom in sorted(added, key=str):
            absent = [
                iri
                for iri in sorted(axiom.iris - known)
                if iri.startswith((self._home.iri, DEFAULT_BASE, KG.iri))
            ]
            if absent and not absent[0].startswith((self._home.iri, KG.iri)):
                self._left_out(
                    axiom, f"it is about another log, whose IRIs do not begin with <{self._home.iri}>."
                )
            elif absent:
                name = short(absent[0])
                self._left_out(axiom, f"the ontology has no {name}.{suggestion(name, map(short, known))}")
            elif axiom.predicate == RDFS.label and axiom.subject in logged:
                self._left_out(axiom, "that label is the log's own. Label its class, or use skos:altLabel.")
            else:
                yield axiom

    def _without(self, added: list[Axiom], reasons: dict[Axiom, str]) -> list[Axiom]:
        for axiom, reason in reasons.items():
            self._left_out(axiom, reason)
        return [axiom for axiom in added if axiom not in reasons and axiom.annotated not in reasons]

    def _left_out(self, axiom: Axiom, reason: str) -> None:
        self._corrections.note(f"“{axiom}” is left out: {reason}")

    def _quoted(self, sentences: Iterable[str]) -> set[Axiom]:
        """A sentence may leave out the prefixes, if it then fits only one axiom."""
        found: set[Axiom] = set()
        by_text = collections.defaultdict(set)
        for axiom in self.axioms if sentences else ():
            for text in map(str, axiom.spellings):
                by_text[text].add(axiom)
                by_text[re.sub(r"[\w-]+:(?=\S)", "", text)].add(axiom)
        for sentence in sentences:
            if len(meant := by_text.get(sentence, set())) == 1:
                found |= meant
            else:
                near = suggestion(sentence, map(str, meant) if meant else by_text)
                self._corrections.report(f"the ontology has {len(meant) or 'no'} axioms “{sentence}”.{near}")
        return found

    def _rest_of_links(self, gone: set[Axiom]) -> set[Axiom]:
        """A link of the map is said in several ways, and dropping one drops all."""
        hanging = {(o, s) for s, p, o in self.axioms if p == KG.parentConcept}
        concept = {s: o for s, p, o in self.axioms if p == KG.concept}

        def link(axiom: Axiom) -> tuple[Part, Part] | None:
            subject, predicate, value = axiom
            if predicate == KG.parentConcept:
                return value, concept.get(subject, subject)
            end = value[OWL.someValuesFrom] if isinstance(value, Expression) else value
            return (subject, end) if (subject, end) in hanging else None

        cut = {*map(link, gone)} - {None}
        return {axiom for axiom in self.axioms if cut and link(axiom) in cut}

    def _loosen(self, added: set[Axiom]) -> None:
        """A term that equals one from outside covers more than this log, so what was learned of this log
        is said of its members here, and no longer of the whole class or property."""
        shared = {
            s
            for s, p, o in added
            if p in (OWL.equivalentClass, OWL.equivalentProperty)
            and isinstance(o, ox.NamedNode)
            and not o.value.startswith(self._home.iri)
        }
        here = {
            s: o
            for s, p, o in self.axioms
            if s in shared and p == OWL.equivalentClass and isinstance(o, Expression)
        }
        for axiom in [axiom for axiom in self.axioms if axiom.subject in shared]:
            term, predicate, value = axiom
            is_local = isinstance(value, Expression) or value == ox.NamedNode(KG.Case)
            if predicate in (RDFS.domain, RDFS.range) or (predicate in OF_CLASSES and is_local):
                self.axioms.remove(axiom)
                if term in here:
                    self.axioms.add(
                        Axiom(here[term], RDFS.subClassOf, term if value == here[term] else value)
                    )

    def _mark(self, subjects: Iterable[Part]) -> None:
        ours = (s for s in subjects if isinstance(s, ox.NamedNode) and s.value.startswith(self._home.iri))
        self.axioms |= {Axiom(subject, KG.curated, _TRUE) for subject in ours}
