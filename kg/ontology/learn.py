"""`learn`: give the rules what they read, run them, and collect the ontology."""

import collections
import dataclasses
import functools
import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pyoxigraph as ox

from kg import __version__, progress
from kg.analyses.clusters.mine import MEMBERSHIPS
from kg.analyses.counts.mine import TOTALS
from kg.analyses.study import Study
from kg.analyses.tables import Rows
from kg.log.lifting import Lifting
from kg.log.pseudonyms import Pseudonyms
from kg.ontology import popularity
from kg.ontology.alignment import Glossary
from kg.ontology.amendments import Amended
from kg.ontology.anonymous import as_owl
from kg.ontology.axioms import axioms_of, short
from kg.ontology.curation import ROOT, Corrections, Curation
from kg.ontology.interpretation import Interpretation
from kg.ontology.labels.split import split_labels
from kg.ontology.labels.things import read_labels
from kg.ontology.naming import Naming, readable
from kg.ontology.objections import contradictions, doubts
from kg.ontology.options import OntologyOptions
from kg.ontology.retyping import Retyping
from kg.ontology.rules import Rule, RuleStore, built_in
from kg.ontology.support import support
from kg.rdf.document import Document
from kg.rdf.nodes import Nodes
from kg.rdf.terms import absolute, iris, lexical, literals
from kg.rdf.vocabulary import DCTERMS, KG, OWL, RDF, RDFS, Home

_NAMESPACES = (
    *("activity", "cluster", "concept", "object", "relation"),
    *("activity-event", "action-event", "object-event", "type", "state", "attribute", "link", "role-holder"),
)
_LINKS = """
    SELECT ?code ?parent ?concept ?relation WHERE {
      [] kg:labelOrder ?code ; kg:concept ?concept ; kg:linkRelation ?relation ; kg:parentConcept ?above
      OPTIONAL { [] kg:activityClass ?above ; kg:labelOrder ?parent }
    }"""
_ALIGNABLE = """
    SELECT ?term ?sort ?name WHERE {
      VALUES (?rule ?sort) {
        ("business-objects" "class") ("roles" "class") ("attributes" "attribute") ("qualifiers" "link")
      }
      ?term kg:rule ?rule .
      { ?term rdfs:label|kg:typeName ?name }
      UNION
      { ?term rdfs:label ?own ; kg:attributeOf/rdfs:label ?owner BIND(CONCAT(?owner, " ", ?own) AS ?name) }
    }"""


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
        home, [totals] = self._lifting.home, study[TOTALS].to_pylist()
        premises = [*self._curated(study), *Naming(self._lifting, self.reading, study).tables()]
        rules = [*built_in(), *self._guidance.own_rules]
        store = RuleStore(rules)
        # Some premises can be worked out only from what earlier rules have constructed.
        before = {
            "c2-popular": lambda: self._popularity(store, totals["mined_cases"]),
            "links": lambda: self._support(store, study),
            "matches": lambda: self._candidates(store),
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

    def _curated(self, study: Study) -> Iterator[Nodes]:
        lifting, corrections = self._lifting, self._corrections
        activities, root = lifting.activities, iris(lifting.home.own, [ROOT])
        yield Nodes(
            lifting.run, None, {KG.rootConcept: root, KG.followsPaper: literals([self._guidance.paper])}
        )
        splits = corrections.resplit
        about = {
            KG.curatedAction: lexical([split.action for split in splits.values()]),
            KG.curatedObject: lexical([split.object for split in splits.values()]),
        }
        yield Nodes(activities.at(list(splits)), None, about)
        sets = corrections.sets
        yield Nodes(activities.at(list(sets)), None, {KG.curatedSet: lexical(list(sets.values()))})
        children = activities.at(list(corrections.parents))
        parents = np.array([-1 if code is None else code for code in corrections.parents.values()], dtype=int)
        yield Nodes(children, None, {KG.curatedParent: activities.at(parents)})
        yield Nodes(children, None, {KG.curatedParent: root.at(np.where(parents < 0, 0, -1))})
        rows = Rows(MEMBERSHIPS, study[MEMBERSHIPS])
        members = (rows.under(self._pseudonyms) if self._pseudonyms else rows).named(lifting).to_pydict()
        named = corrections.cluster_names(dict(zip(members["originator"], members["cluster"], strict=True)))
        clusters = iris(lifting.home.namespace("cluster"), list(named))
        yield Nodes(clusters, None, {KG.curatedName: lexical(list(named.values()))})

    def _popularity(self, store: RuleStore, mined_cases: int) -> Nodes:
        share = 0 if self._guidance.paper else popularity.MINIMUM_CASE_SHARE
        threshold = self._guidance.options.popularity
        if threshold is None:
            rows = store.ask("SELECT ?degree ?cases { [] kg:degree ?degree ; kg:caseCount ?cases }")
            degrees = [int(degree.value) for degree, cases in rows if int(cases.value) >= share * mined_cases]
            threshold = popularity.default_threshold(degrees, activities=len(rows))
        about = {KG.popularityThreshold: literals([threshold]), KG.minimumCaseShare: literals([float(share)])}
        return Nodes(self._lifting.run, None, about)

    def _support(self, store: RuleStore, study: Study) -> Nodes:
        """Each activity gets that of its link, which it may share with others."""
        links = collections.defaultdict(set)
        for code, parent, *link in store.ask(_LINKS):
            links[frozenset([int(parent.value)] if parent else ()), *link].add(int(code.value))
        pairs = [(parent, frozenset(codes)) for (parent, *_), codes in links.items()]
        codes = np.array([code for _, own in pairs for code in own], int)
        order = np.argsort(codes)
        cases, both = np.repeat(support(study, pairs), [len(own) for _, own in pairs], axis=0)[order].T
        about = {KG.linkCaseCount: literals(both), KG.linkSupport: literals(both / cases, places=4)}
        return Nodes(self._lifting.activities.at(codes[order]), None, about)

    def _candidates(self, store: RuleStore) -> Nodes:
        glossary, names = self._guidance.glossary, collections.defaultdict(set)
        for term, sort, name in store.ask(_ALIGNABLE) if glossary.names else ():
            names[term.value, sort.value].add(re.sub(r" \(\w+( \d+)?\)$", "", name.value))
        found = [
            one for (term, sort), own in sorted(names.items()) for one in glossary.candidates(term, sort, own)
        ]
        about = {
            KG.ownTerm: absolute(one.ours for one in found),
            KG.otherTerm: absolute(one.theirs for one in found),
            KG.matchScore: literals([float(one.score) for one in found]),
        }
        return Nodes(iris(self._lifting.home.namespace("candidate"), np.arange(len(found)) + 1), None, about)

    def _amended(self, learned: set[ox.Triple], study: Study, model: list[Nodes]) -> set[ox.Triple]:
        curation, corrections, retyping = self._curation, self._corrections, self._retyping
        for remark in curation.unused:
            corrections.note(remark)
        if not (curation.axioms or curation.dropped_axioms or curation.dropped_terms or retyping.dropped):
            return learned
        for iri in sorted(
            curation.dropped_terms - retyping.dropped - {str(triple.subject)[1:-1] for triple in learned}
        ):
            corrections.report(f"the ontology has no {short(iri)} to drop.")
        ontology = Amended(before := axioms_of(learned), corrections, self._lifting.home)
        ontology.drop(curation.dropped_terms | retyping.dropped, curation.dropped_axioms)
        people, space = self._lifting.originators, self._lifting.home.namespace("originator")
        individuals = {
            *self._lifting.own_terms,
            *(space.iri + name for name in people.texts.to_pylist()),
        }
        added = [*ontology.fitting(curation.axioms - retyping.spent, individuals)]
        for axiom, reason in [*contradictions(added, before, functools.partial(self._lifted, study, model))]:
            corrections.note(
                f"“{axiom}” is left out: {reason}" if reason else f"“{axiom}” cannot be checked on the log."
            )
            added = [other for other in added if not reason or axiom not in (other, other.annotated)]
        for axiom, reason in doubts(added, before, study):
            corrections.note(f"“{axiom}” is added, but {reason}")
        ontology.add(added)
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
            sorted(guidance.glossary.names.items()),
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
