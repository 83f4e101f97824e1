"""What the log has against the axioms that an expert adds."""

import collections
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

import pyoxigraph as ox

from kg.analyses.study import Study
from kg.ontology.axioms import BOUNDS, Axiom, Expression, Part, short
from kg.ontology.closed_world import Meanings, UncheckableError, World
from kg.ontology.support import support
from kg.rdf.nodes import Nodes
from kg.rdf.vocabulary import KG, OWL, RDF, RDFS
from kg.text import counted

_LOGICAL = (RDFS.subClassOf, RDFS.subPropertyOf, RDFS.domain, RDFS.range, RDF.type)


def contradictions(
    added: Sequence[Axiom], learned: Collection[Axiom], lifted: Callable[[set[str]], list[Nodes]]
) -> Iterator[tuple[Axiom, str | None]]:
    """Each axiom that is false of the log, with the reason, or that cannot be checked, with None.

    `lifted` gives the log's triples that have some classes and properties.
    """
    logical = [axiom for axiom in added if axiom.predicate in _LOGICAL or axiom.predicate.startswith(OWL.iri)]
    meanings = Meanings(learned, logical)
    world = World(lifted(meanings.terms(logical)) if logical else [], meanings)
    for axiom in logical:
        try:
            if found := world.counterexamples(axiom):
                yield axiom, f"the log contradicts it {counted(len(found), 'time')}, as at {short(found[0])}."
        except UncheckableError:
            yield axiom, None


def doubts(added: Sequence[Axiom], learned: Collection[Axiom], study: Study) -> Iterator[tuple[Axiom, str]]:
    """A class that the log has no members of is known by its activities, so "A has some B" can be held
    against the cases. One that has A and no B proves nothing, since its B may not be logged."""
    codes = {label: code for code, label in enumerate(study.activities.to_pylist())}
    activities: dict[Part, set[int]] = collections.defaultdict(set)
    for subject, predicate, value in learned:
        if predicate == KG.sourceLabel and isinstance(value, ox.Literal):
            activities[subject].add(codes[value.value])
    of_cases = {value for _, predicate, value in learned if predicate == KG.caseClass}
    claims = [
        (
            axiom,
            frozenset(() if axiom.subject in of_cases else activities[axiom.subject]),
            frozenset(activities[other]),
        )
        for axiom in added
        if axiom.predicate in (RDFS.subClassOf, OWL.equivalentClass)
        and (axiom.subject in activities or axiom.subject in of_cases)
        and (
            other := _needed(
                axiom.object, is_a=axiom.subject in of_cases and axiom.predicate == RDFS.subClassOf
            )
        )
        in activities
    ]
    counts = support(study, [claim[1:] for claim in claims]).tolist() if claims else []
    for (axiom, _, _), (cases, kept) in zip(claims, counts, strict=True):
        if kept < cases:
            yield axiom, f"the log shows it in only {kept:,} of {counted(cases, 'case')}."


def _needed(value: Part, *, is_a: bool) -> Any:
    if not isinstance(value, Expression):
        return value if is_a else None
    least = (n for how, n in value.parts if BOUNDS.get(how) in ("min", "exactly"))
    is_needed = any(isinstance(n, ox.Literal) and n.value != "0" for n in least)
    return value[OWL.onClass] if is_needed else value[OWL.someValuesFrom]
