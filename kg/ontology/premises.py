"""What Python works out for the rules: an expert's word, and figures that SPARQL is slow at."""

import collections
import dataclasses
import re
from collections.abc import Iterator

import numpy as np

from kg.analyses.clusters.mine import MEMBERSHIPS
from kg.analyses.counts.mine import TOTALS
from kg.analyses.study import Study
from kg.analyses.tables import Rows
from kg.log.lifting import Lifting
from kg.log.pseudonyms import Pseudonyms
from kg.ontology.alignment import Glossary
from kg.ontology.corrections import ROOT, Corrections
from kg.ontology.popularity import MINIMUM_CASE_SHARE, default_threshold
from kg.ontology.rules import RuleStore
from kg.ontology.support import support
from kg.rdf.nodes import Nodes
from kg.rdf.terms import absolute, iris, lexical, literals
from kg.rdf.vocabulary import KG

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
      MINUS { [] kg:roleClass ?term ; kg:clusterName [] }  # it is named after an activity
      { ?term rdfs:label|kg:typeName ?name }
      UNION
      { ?term rdfs:label ?own ; kg:attributeOf/rdfs:label ?owner BIND(CONCAT(?owner, " ", ?own) AS ?name) }
    }"""


@dataclasses.dataclass(frozen=True)
class Premises:
    lifting: Lifting
    study: Study
    store: RuleStore  # with what the rules have constructed so far
    paper: bool

    def curated(self, corrections: Corrections, pseudonyms: Pseudonyms | None) -> Iterator[Nodes]:
        lifting, study = self.lifting, self.study
        activities, root = lifting.activities, iris(lifting.home.own, [ROOT])
        yield Nodes(lifting.run, None, {KG.rootConcept: root, KG.followsPaper: literals([self.paper])})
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
        members = (rows.under(pseudonyms) if pseudonyms else rows).named(lifting).to_pydict()
        named = corrections.cluster_names(dict(zip(members["originator"], members["cluster"], strict=True)))
        clusters = iris(lifting.home.namespace("cluster"), list(named))
        yield Nodes(clusters, None, {KG.curatedName: lexical(list(named.values()))})

    def popularity(self, threshold: int | None) -> Nodes:
        share = 0 if self.paper else MINIMUM_CASE_SHARE
        mined_cases = self.study[TOTALS]["mined_cases"][0].as_py()
        if threshold is None:
            rows = self.store.ask("SELECT ?degree ?cases { [] kg:degree ?degree ; kg:caseCount ?cases }")
            degrees = [int(degree.value) for degree, cases in rows if int(cases.value) >= share * mined_cases]
            threshold = default_threshold(degrees, activities=len(rows))
        about = {KG.popularityThreshold: literals([threshold]), KG.minimumCaseShare: literals([float(share)])}
        return Nodes(self.lifting.run, None, about)

    def support(self) -> Nodes:
        """Each activity gets that of its link, which it may share with others."""
        links = collections.defaultdict(set)
        for code, parent, *link in self.store.ask(_LINKS):
            links[frozenset([int(parent.value)] if parent else ()), *link].add(int(code.value))
        pairs = [(parent, frozenset(codes)) for (parent, *_), codes in links.items()]
        codes = np.array([code for _, own in pairs for code in own], int)
        order = np.argsort(codes)
        cases, both = np.repeat(support(self.study, pairs), [len(own) for _, own in pairs], axis=0)[order].T
        about = {KG.linkCaseCount: literals(both), KG.linkSupport: literals(both / cases, places=4)}
        return Nodes(self.lifting.activities.at(codes[order]), None, about)

    def candidates(self, glossary: Glossary) -> Nodes:
        names = collections.defaultdict(set)
        for term, sort, name in self.store.ask(_ALIGNABLE) if glossary.names else ():
            names[term.value, sort.value].add(re.sub(r" \(\w+( \d+)?\)$", "", name.value))
        found = [
            one for (term, sort), own in sorted(names.items()) for one in glossary.candidates(term, sort, own)
        ]
        about = {
            KG.ownTerm: absolute(one.ours for one in found),
            KG.otherTerm: absolute(one.theirs for one in found),
            KG.matchScore: literals([float(one.score) for one in found]),
        }
        return Nodes(iris(self.lifting.home.namespace("candidate"), np.arange(len(found)) + 1), None, about)
