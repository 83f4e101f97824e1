"""What the log, and logic alone, have against the axioms that an expert adds."""

import collections
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

import pyoxigraph as ox

from kg.analyses.study import Study
from kg.ontology.axioms import BOUNDS, Axiom, Expression, Part, short
from kg.ontology.closed_world import Meanings, UncheckableError, World
from kg.ontology.support import support
from kg.rdf.nodes import Nodes
from kg.rdf.vocabulary import KG, OWL, RDF, RDFS, definitions, is_common
from kg.text import counted

_LOGICAL = (RDFS.subClassOf, RDFS.subPropertyOf, RDFS.domain, RDFS.range, RDF.type)
_PROPERTIES = {ox.NamedNode(OWL.ObjectProperty), ox.NamedNode(OWL.DatatypeProperty)}


def contradictions(
    added: Sequence[Axiom], learned: Collection[Axiom], lifted: Callable[[set[str]], list[Nodes]]
) -> Iterator[tuple[Axiom, str | None]]:
    """Each axiom that is false of the log, with the reason, or that cannot be checked, with None.

    `lifted` gives the log's triples that have some classes and properties.
    """
    kinds = [
        *((s, o) for s, p, o in learned if p == RDF.type),
        *((t.subject, t.object) for t in definitions()),
    ]
    terms = {term.value for term, _ in kinds if isinstance(term, ox.NamedNode)}
    properties = {term for term, kind in kinds if kind in _PROPERTIES}
    yield from ((axiom, None) for axiom in added if ox.NamedNode(axiom.predicate) in properties)
    logical = [axiom for axiom in added if axiom.predicate in _LOGICAL or axiom.predicate.startswith(OWL.iri)]
    meanings, elsewhere = Meanings(learned, logical), _recorded_elsewhere(learned)
    world = World(lifted(meanings.terms(logical)) if logical else [], meanings)
    for axiom in logical:
        try:
            if found := world.counterexamples(checked := _as_recorded(axiom, elsewhere)):
                yield axiom, f"the log contradicts it {counted(len(found), 'time')}, as at {short(found[0])}."
            elif (
                checked.predicate in (RDFS.subClassOf, OWL.disjointWith)
                and all(iri in terms or is_common(iri) for iri in axiom.iris)
                and not world.members(axiom.subject).surely.any()
            ):
                yield axiom, None  # it is about the log, and holds only for want of members
        except UncheckableError:
            yield axiom, None


def clashes(added: Sequence[Axiom], learned: Collection[Axiom]) -> Iterator[tuple[Axiom, str]]:
    """Each axiom by which a class is under two that are disjoint. If it can be the disjointness, it is."""
    under = collections.defaultdict(set)
    for subject, predicate, value in (one for axiom in (*learned, *added) for one in axiom.spellings):
        if predicate in (RDFS.subClassOf, OWL.equivalentClass):
            for parent in (isinstance(value, Expression) and value[OWL.intersectionOf]) or [value]:
                under[parent].add(subject)

    def all_under(top: Part) -> set[Part]:
        found, new = set(), {top}
        while new:
            found |= new
            new = set().union(*(under[one] for one in new)) - found
        return found

    for axiom in (*added, *sorted(filter(_disjoint, learned), key=str)) if added else ():
        seen: set[Part] = set()
        for below in map(all_under, _disjoint(axiom)):
            if empty := sorted(one.value for one in seen & below if isinstance(one, ox.NamedNode)):
                links = (one for one in added if one.predicate in (RDFS.subClassOf, OWL.equivalentClass))
                culprits = (
                    [axiom] if axiom in added else [one for one in links if one.subject in seen & below]
                )
                yield from ((one, f"{short(empty[0])} could then have no members.") for one in culprits)
                break
            seen |= below


def doubts(added: Sequence[Axiom], learned: Collection[Axiom], study: Study) -> Iterator[tuple[Axiom, str]]:
    """A class that the log has no members of is known by its activities, so an axiom can be held against
    the cases. That proves nothing: a case may have several objects of a type, or one that is not logged."""
    codes = {label: code for code, label in enumerate(study.activities.to_pylist())}
    activities: dict[Part, frozenset[int]] = collections.defaultdict(frozenset)
    for subject, predicate, value in learned:
        if predicate == KG.sourceLabel and isinstance(value, ox.Literal):
            activities[subject] |= {codes[value.value]}
    of_cases = {value for _, predicate, value in learned if predicate == KG.caseClass}
    defined = {subject for subject, predicate, _ in learned if predicate == OWL.equivalentClass}
    type_of = {s: o for s, p, o in learned if p == KG.stateOf and s not in defined}
    claims = []
    for axiom in added:
        subject, predicate, value = axiom
        are_states = subject in type_of and type_of[subject] == type_of.get(value)
        if are_states and predicate in (RDFS.subClassOf, OWL.disjointWith):
            claims.append((axiom, activities[subject], activities[value]))
        elif predicate in (RDFS.subClassOf, OWL.equivalentClass) and (
            subject in activities or subject in of_cases
        ):
            other = _needed(value, is_a=subject in of_cases and predicate == RDFS.subClassOf)
            if other in activities:
                claims.append(
                    (axiom, frozenset() if subject in of_cases else activities[subject], activities[other])
                )
    counts = support(study, [claim[1:] for claim in claims]).tolist() if claims else []
    for (axiom, _, _), (cases, both) in zip(claims, counts, strict=True):
        if (kept := cases - both if axiom.predicate == OWL.disjointWith else both) < cases:
            yield axiom, f"the log shows it in only {kept:,} of {counted(cases, 'case')}."


def _recorded_elsewhere(learned: Collection[Axiom]) -> set[tuple[Part, Part]]:
    """Each type with an attribute of which the events or the cases hold the values."""
    shared = {s for s, p, o in learned if p == RDFS.domain and isinstance(o, Expression)}
    owned = [(o, s) for s, p, o in learned if p == KG.attributeOf and s in shared]
    owners = collections.Counter(attribute for _, attribute in owned)
    return {pair for pair in owned if owners[pair[1]] == 1}


def _as_recorded(axiom: Axiom, elsewhere: Collection[tuple[Part, Part]]) -> Axiom:
    """That an invoice's currency is always EUR shows in the events that record it."""
    subject, predicate, value = axiom
    if not isinstance(value, Expression) or (subject, value[OWL.onProperty]) not in elsewhere:
        return axiom
    one = value[OWL.hasValue]
    values = value[OWL.allValuesFrom] if one is None else Expression(frozenset({(OWL.oneOf, (one,))}))
    if predicate != RDFS.subClassOf or not values:
        raise UncheckableError
    return Axiom(value[OWL.onProperty], RDFS.range, values)


def _disjoint(axiom: Axiom) -> Sequence[Any]:
    subject, predicate, value = axiom
    if isinstance(subject, Expression) and value == ox.NamedNode(OWL.AllDisjointClasses):
        predicate, value = OWL.disjointUnionOf, subject[OWL.members]
    if predicate == OWL.disjointUnionOf and isinstance(value, tuple):
        return value
    return (subject, value) if predicate == OWL.disjointWith else ()


def _needed(value: Part, *, is_a: bool) -> Any:
    if not isinstance(value, Expression):
        return value if is_a else None
    least = (n for how, n in value.parts if BOUNDS.get(how) in ("min", "exactly"))
    is_needed = any(isinstance(n, ox.Literal) and n.value != "0" for n in least)
    return value[OWL.onClass] if is_needed else value[OWL.someValuesFrom]
