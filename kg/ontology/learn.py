"""`learn`: give the rules what they read, run them, and collect the ontology."""

import dataclasses
import hashlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self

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
from kg.ontology.curation import Corrections, Curation
from kg.ontology.labels.split import split_labels
from kg.ontology.naming import naming, readable
from kg.ontology.options import OntologyOptions
from kg.ontology.rules import Rule, RuleStore, built_in
from kg.rdf.document import Document
from kg.rdf.nodes import Nodes
from kg.rdf.terms import Terms, iris, lexical, literals
from kg.rdf.vocabulary import DCTERMS, KG, OWL, RDF, RDFS, Home

_NAMESPACES = (
    *("activity", "cluster", "concept", "object", "relation"),
    *("action", "activity-event", "action-event", "object-event"),
)


@dataclasses.dataclass(frozen=True)
class Learned:
    document: Document
    premises: list[Nodes]  # what the rules read beyond the mined model; it belongs in the model's graph
    notes: list[str]


@dataclasses.dataclass(frozen=True)
class Learner:
    """How to learn: the settings, and the user's files, which are read before any work is done."""

    options: OntologyOptions
    paper: bool
    curation: Curation
    own_rules: Sequence[Rule]
    pseudonyms: Pseudonyms | None = None

    def under(self, pseudonyms: Pseudonyms) -> Self:
        return dataclasses.replace(self, curation=self.curation.under(pseudonyms), pseudonyms=pseudonyms)

    def learn(self, study: Study, tables: list[Nodes], lifting: Lifting, *, made_from: Any) -> Learned:
        """`tables` are the model's triples. The ontology's version depends on what it is `made_from`."""
        home, run, activities = lifting.home, lifting.run, lifting.activities
        labels, [totals] = study.activities.to_pylist(), study[TOTALS].to_pylist()
        root = iris(home.own, ["BusinessProcess"])
        corrections = Corrections(self.curation, labels, split_labels(labels, first_word=self.paper))
        rows = Rows(MEMBERSHIPS, study[MEMBERSHIPS])
        members = (rows.under(self.pseudonyms) if self.pseudonyms else rows).named(lifting).to_pydict()
        named = corrections.cluster_names(dict(zip(members["originator"], members["cluster"], strict=True)))
        names = {KG.curatedName: lexical(list(named.values()))}
        premises = [
            Nodes(run, None, {KG.rootConcept: root, KG.followsPaper: literals([self.paper])}),
            *naming(home, activities, labels, corrections.splits),
            *_curated(corrections, activities, root),
            Nodes(iris(home.namespace("cluster"), list(named)), None, names),
        ]

        degree, *rules = built_in()
        store = RuleStore([degree, *rules, *self.own_rules])
        with progress.step("Learning the ontology", len(rules) + len(self.own_rules)) as advance:
            store.add([*tables, *premises])
            store.run(degree)
            premises.append(self._popularity(store, run, totals["mined_cases"]))
            store.add(premises[-1:])
            for rule in (*rules, *self.own_rules):
                store.run(rule)
                advance(1)
        _report_overruled(store, corrections)

        prefixes = {space.prefix: space.iri for space in (home.own, *map(home.namespace, _NAMESPACES))}
        document = Document.of(
            store.constructed | set(self._header(home, totals, study.sample.unit, made_from)), prefixes
        )
        return Learned(document, premises, corrections.notes)

    def _popularity(self, store: RuleStore, run: Terms, mined_cases: int) -> Nodes:
        share = 0 if self.paper else popularity.MINIMUM_CASE_SHARE
        threshold = self.options.popularity
        if threshold is None:
            rows = store.ask("SELECT ?degree ?cases { [] kg:degree ?degree ; kg:caseCount ?cases }")
            degrees = [int(degree.value) for degree, cases in rows if int(cases.value) >= share * mined_cases]
            threshold = popularity.default_threshold(degrees, activities=len(rows))
        about = {KG.popularityThreshold: literals([threshold]), KG.minimumCaseShare: literals([float(share)])}
        return Nodes(run, None, about)

    def _header(
        self, home: Home, totals: Mapping[str, int], unit: str, made_from: Any
    ) -> Iterator[ox.Triple]:
        own = self.curation.entries, [rule.text for rule in self.own_rules]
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
        if self.options.license:
            about[DCTERMS.license] = ox.NamedNode(self.options.license)
        ontology = ox.NamedNode(home.own.ontology)
        yield ox.Triple(ontology, ox.NamedNode(RDF.type), ox.NamedNode(OWL.Ontology))
        yield from (ox.Triple(ontology, ox.NamedNode(predicate), value) for predicate, value in about.items())


def _curated(corrections: Corrections, activities: Terms, root: Terms) -> Iterator[Nodes]:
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
