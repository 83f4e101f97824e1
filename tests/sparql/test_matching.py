import pytest

from kg.rdf.vocabulary import KG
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
