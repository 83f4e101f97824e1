import collections
import random

import pyoxigraph as ox
import pytest

from kg.rdf.vocabulary import KG, PREFIXES, RDF
from kg.resources import RULES
from kg.sparql.answer import Answer
from kg.sparql.matching import terms_matched


@pytest.mark.parametrize(
    "query",
    [
        "ASK { ?a a kg:Activity FILTER NOT EXISTS { ?e kg:next ?a } }",
        "ASK { ?a a kg:Activity FILTER EXISTS { ?x kg:rank 1 FILTER(?x = 1 || EXISTS { ?e kg:next ?a }) } }",
        "SELECT (EXISTS { ?e kg:next ?a } AS ?x) { ?a a kg:Activity }",
        "SELECT ?a { ?a a kg:Activity } ORDER BY (EXISTS { ?e kg:next ?a })",
        "SELECT ?a { ?a a kg:Activity } GROUP BY ?a HAVING (SUM(IF(EXISTS { ?e kg:next ?a }, 1, 0)) > 0)",
        "ASK { { SELECT ?a { ?a kg:rank|^kg:next+ ?b } } MINUS { ?a a kg:Activity } }",
        "PREFIX other: <https://w3id.org/log2kg#> ASK { OPTIONAL { [] other:next [] } }",
    ],
)
def test_a_property_is_never_overlooked(query):
    terms = terms_matched(query)
    assert terms is None or KG.next in terms


@pytest.mark.parametrize(
    "pattern", ["?s ?p 1", "?s a ?class", "?s !kg:rank ?o", "?s kg:rank* ?o", "?s a/kg:rank ?o"]
)
def test_a_pattern_that_can_match_any_triple_needs_the_whole_graph(pattern):
    assert terms_matched(f"ASK {{ {pattern} }}") is None


@pytest.mark.parametrize(
    "query",
    [
        "ASK { ?s rdf:type ?class }",
        "ASK { ?s ^rdf:type ?o }",
        "ASK { ?s a kg:Case, ?class }",
        "ASK { ?s kg:rank? ?o OPTIONAL { ?s kg:size 1 } }",
        "ASK { ?s kg:rank* ?o . ?o kg:size* ?s }",
        "ASK { ?s kg:rank (1 2) }",
        "ASK { <<?s kg:next ?o>> kg:rank 1 }",
        "ASK { ?s kg:rank 1 {| kg:next ?o |} }",
        "ASK { ?s kg:rank ?o FILTER(?o<2)?s?p?o.FILTER(?o>1) }",
        "PREFIX : <urn:x:> ASK { ?s a:Case }",
        "DESCRIBE ?s { SELECT ?s { ?s kg:rank 1 } }",
        "ASK { ?s kg:rank",
        "ASK " + "{" * 5000,
    ],
    ids=lambda query: query[:60],
)
def test_what_is_in_doubt_needs_the_whole_graph(query):
    assert terms_matched(query) is None


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("CONSTRUCT { ?s kg:next ?o } { ?s kg:rank ?o }", "rank"),
        ("CONSTRUCT WHERE { ?s kg:rank ?o }", "rank"),
        ("ASK { ?s kg:rank kg:Event, -1.5, 'a'@en, 'b'^^kg:next ; rdf:type kg:Case ; }", "rank Case"),
        ("ASK { VALUES (?a ?b) { (kg:next UNDEF) } [ kg:rank [ a kg:Case ] ] } VALUES ?c { 1 }", "rank Case"),
        ("ASK { ?s a kg:Case ; kg:rank* ?o FILTER(?o != kg:next) }", "Case rank"),
        ("PREFIXrdfs:<https://w3id.org/log2kg#> ASK { ?s rdfs:next ?o }", "next"),
        ("BASE <https://w3id.org/log2kg> PREFIX : <#> ASK { ?s <#rank>/:size ?o }", "rank size"),
    ],
)
def test_only_what_a_pattern_asks_for_is_needed(query, names):
    assert terms_matched(query) == {KG.iri + name for name in names.split()}


@pytest.mark.parametrize("path", sorted(RULES.glob("*.rq")), ids=lambda path: path.stem)
def test_no_built_in_rule_needs_the_whole_model(path):
    assert terms_matched(path.read_text("utf-8")) is not None


def random_pattern(pick, depth=2):
    def node():
        return pick(["?a", "?a", "?b", "$b", "?c", "kg:n1", "[]", f"[ kg:p{pick('123')} ?c ]"])

    def step():
        return pick(["", "", "^"]) + f"kg:p{pick('123456')}" + pick(["", "", "", "*", "?", "+"])

    def verb_and_object():
        path = pick([step(), step(), f"{step()}/{step()}", f"({step()}|{step()})", "?p"])
        return pick([f"{path} {node()}", f"{path} {node()}, {node()}", f"a kg:n{pick('12')}"])

    triples = f"{node()} {verb_and_object()}" + pick(["", f" ; {verb_and_object()}"])
    if not depth:
        return triples
    inner = random_pattern(pick, depth - 1)
    around = [
        "",
        ". %s",
        "OPTIONAL { %s }",
        "MINUS { %s }",
        "FILTER NOT EXISTS { %s }",
        "{ SELECT ?a { %s } }",
    ]
    return f"{triples} {pick(around).replace('%s', inner)}"


def test_the_triples_with_the_matched_terms_give_the_whole_graph_s_answer():
    pick = random.Random(0).choice
    nodes = [ox.NamedNode(f"{KG.iri}n{n}") for n in range(9)]
    verbs = [ox.NamedNode(iri) for iri in (RDF.type, *(f"{KG.iri}p{n}" for n in range(7)))]
    quads = [ox.Quad(pick(nodes), pick(verbs), pick(nodes)) for _ in range(30)]
    quads += [ox.Quad(node, verbs[0], pick(nodes[1:3])) for node in nodes[:5]]

    def answer(query, quads):
        (store := ox.Store()).extend(quads)
        return collections.Counter(Answer.of(store.query(query, prefixes=PREFIXES)).rows)

    compared = 0
    for _ in range(2000):
        query = f"SELECT ?a ?b ?c {{ {random_pattern(pick, pick([0, 1, 2]))} }}"
        if (terms := terms_matched(query)) is not None:
            part = [q for q in quads if (q.object if q.predicate == verbs[0] else q.predicate).value in terms]
            whole = answer(query, quads)
            assert answer(query, part) == whole, query
            compared += bool(whole)
    assert compared > 200
