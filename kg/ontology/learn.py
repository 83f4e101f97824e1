"""`learn`: give the rules what they read, run them, and collect the ontology."""

import dataclasses
import functools
import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import pyoxigraph as ox

from kg import __version__, progress
from kg.analyses.counts.mine import TOTALS
from kg.analyses.study import Study
from kg.log.lifting import Lifting
from kg.log.pseudonyms import Pseudonyms
from kg.ontology.alignment import Glossary
from kg.ontology.amendments import Amended
from kg.ontology.anonymous import as_owl
from kg.ontology.axioms import axioms_of
from kg.ontology.corrections import Corrections
from kg.ontology.curation import Curation
from kg.ontology.interpretation import Interpretation
from kg.ontology.labels.split import split_labels
from kg.ontology.labels.things import read_labels
from kg.ontology.naming import Naming, readable
from kg.ontology.options import OntologyOptions
from kg.ontology.premises import Premises
from kg.ontology.retyping import Retyping
from kg.ontology.rules import Rule, RuleStore, built_in
from kg.rdf.document import Document
from kg.rdf.nodes import Nodes
from kg.rdf.vocabulary import DCTERMS, OWL, RDF, RDFS, Home

_NAMESPACES = (
    *("activity", "cluster", "concept", "object", "relation"),
    *("activity-event", "action-event", "object-event", "type", "state", "attribute", "link", "role-holder"),
)


@dataclasses.dataclass(frozen=True)
class Learned:
    document: Document
    premises: list[Nodes]  # what the rules read beyond the mined model; it belongs in the model's graph
    notes: list[str]


@dataclasses.dataclass(frozen=True)
class Guidance:
    """How to learn: the settings, and the user's files, which are read before any work is done."""

    options: OntologyOptions
    paper: bool
    curation: Curation
    own_rules: Sequence[Rule]
    glossary: Glossary


class Learner:
    """Reads a log's labels, for the analyses to count by. From their results it then learns the ontology."""

    def __init__(
        self, guidance: Guidance, lifting: Lifting, pseudonyms: Pseudonyms | None, *, case_type: str
    ) -> None:
        self._guidance, self._lifting, self._pseudonyms = guidance, lifting, pseudonyms
        self._curation = guidance.curation.under(pseudonyms) if pseudonyms else guidance.curation
        self._glossary = guidance.glossary.under(pseudonyms) if pseudonyms else guidance.glossary
        labels, objects = lifting.activity_names.to_pylist(), lifting.objects and lifting.objects.objects
        with_ids, case_type = (objects.types, objects.case_type or "") if objects else ([], case_type)
        splits = split_labels(labels, first_word=True) if guidance.paper else read_labels(labels, with_ids)
        self._corrections = Corrections(self._curation, labels, splits)
        self.reading = Interpretation.of(
            labels, self._corrections.splits, with_ids=with_ids, case_type=case_type
        )
        self._retyping = Retyping(self.reading, self._corrections, lifting)
        if self._curation.file:
            self._retyping.apply(self._curation)

    def learn(self, study: Study, tables: list[Nodes], *, made_from: Any) -> Learned:
        """`tables` are the model's triples. The ontology's version depends on what it is `made_from`."""
        guidance, home, [totals] = self._guidance, self._lifting.home, study[TOTALS].to_pylist()
        store = RuleStore(rules := [*built_in(), *guidance.own_rules])
        given = Premises(self._lifting, study, store, guidance.paper)
        premises = [
            *given.curated(self._corrections, self._pseudonyms),
            *Naming(self._lifting, self.reading, study).tables(),
        ]
        before: dict[str, Callable[[], Nodes]] = {  # these rules, since they need what earlier ones construct
            "c2-popular": lambda: given.popularity(guidance.options.popularity),
            "links": given.support,
            "matches": lambda: given.candidates(self._glossary),
        }
        with progress.step("Learning the ontology", len(rules)) as advance:
            store.add([*tables, *premises])
            for rule in rules:
                if premise := before.pop(rule.name, None):
                    premises.append(premise())
                    store.add(premises[-1:])
                store.run(rule)
                advance(1)
            _report_overruled(store, self._corrections)
            triples = self._amended(as_owl(store.constructed), study, tables)
        prefixes = {space.prefix: space.iri for space in (home.own, *map(home.namespace, _NAMESPACES))}
        header = self._header(home, totals, study.sample.unit, made_from)
        return Learned(Document.of(triples | set(header), prefixes), premises, self._corrections.notes)

    def _amended(self, learned: set[ox.Triple], study: Study, model: list[Nodes]) -> set[ox.Triple]:
        curation, retyping = self._curation, self._retyping
        for remark in curation.unused:
            self._corrections.note(remark)
        if not (curation.axioms or curation.dropped_axioms or curation.dropped_terms or retyping.dropped):
            return learned
        ontology = Amended(axioms_of(learned), self._corrections, self._lifting)
        ontology.drop(curation.dropped_terms, retyping.dropped, curation.dropped_axioms)
        ontology.add(curation.axioms - retyping.spent, study, functools.partial(self._lifted, study, model))
        return {triple for axiom in ontology.axioms for triple in axiom.triples()}

    def _lifted(self, study: Study, model: list[Nodes], terms: set[str]) -> list[Nodes]:
        lifting, pseudonyms = self._lifting, self._pseudonyms

        def wanted(tables: Iterable[Nodes]) -> list[Nodes]:
            return [own for table in tables if (own := table.only(terms)).terms]

        events = study.recorded.gather(
            lambda part: wanted(lifting.lift(pseudonyms.in_log(part.log) if pseudonyms else part.log))
        )
        return [*events, *wanted([*model, *(lifting.objects.tables() if lifting.objects else ())])]

    def _header(
        self, home: Home, totals: Mapping[str, int], unit: str, made_from: Any
    ) -> Iterator[ox.Triple]:
        curation, guidance = self._curation, self._guidance
        texts = (
            [rule.text for rule in guidance.own_rules],
            sorted(map(str, curation.axioms)),
            sorted(self._glossary.names.items()),
        )
        own = curation.entries, curation.dropped_axioms, sorted(curation.dropped_terms), *texts
        version = hashlib.sha256(repr((__version__, *made_from, *own)).encode()).hexdigest()[:16]
        title = f"The business logic of {readable(home.name)}"
        about: dict[str, ox.NamedNode | ox.Literal] = {
            RDFS.label: ox.Literal(title),
            DCTERMS.title: ox.Literal(title),
            DCTERMS.description: ox.Literal(
                f"The activities, business objects and roles of a process, learned by log2kg {__version__} "
                f"from {totals['events']:,} events {'in' if unit == 'case' else 'of'} "
                f"{totals['cases']:,} {unit}s."
            ),
            OWL.versionIRI: ox.NamedNode(f"{home.own.ontology}-{version}"),
        }
        if guidance.options.license:
            about[DCTERMS.license] = ox.NamedNode(guidance.options.license)
        ontology = ox.NamedNode(home.own.ontology)
        yield ox.Triple(ontology, ox.NamedNode(RDF.type), ox.NamedNode(OWL.Ontology))
        yield from (ox.Triple(ontology, ox.NamedNode(predicate), value) for predicate, value in about.items())


def _report_overruled(store: RuleStore, corrections: Corrections) -> None:
    overruled = """
        SELECT ?label WHERE {
          { ?activity kg:curatedParent ?parent FILTER NOT EXISTS { ?activity kg:linkRule "curation" } }
          UNION { ?activity kg:curatedSet ?set FILTER NOT EXISTS { ?activity kg:inSet ?set } }
          ?activity rdfs:label ?label
        } ORDER BY ?label"""
    for (label,) in store.ask(overruled):
        corrections.report(
            f"{label.value!r} cannot go where it says. Only mined activities have a set, "
            "and only one of Cr can be put under one of C1 or C2."
        )
