import collections

import pandas as pd
import pytest

import kg
from kg.ingest.options import ReadOptions
from kg.ingest.read import read_whole
from kg.ontology.popularity import default_threshold
from tests.public import public
from tests.support import DATA, ROOT, frame, rows, triples

TABLE1 = DATA / "reference" / "table1.csv"


def members(graph, concept_set):
    return {
        concept for concept, found in rows(graph.query("concepts"), "concept", "set") if found == concept_set
    }


def links(graph):
    return set(rows(graph.query("concepts"), "parent", "relation", "concept"))


def parents(graph):
    query = (
        "SELECT ?a ?parent ?rule { ?x rdfs:label ?a ; kg:linkRule ?rule "
        "; kg:parentConcept/skos:notation ?parent }"
    )
    return {activity: (parent, rule) for activity, parent, rule in rows(graph.query(query))}


@pytest.mark.parametrize("paper", [False, True])
def test_table_1_has_one_popular_activity_at_the_default_threshold(paper):
    graph = kg.build(TABLE1, paper=paper)
    assert rows(graph.query("SELECT ?e { ?run kg:popularityThreshold ?e }")) == [(3,)]
    assert (members(graph, "C1"), members(graph, "C2")) == (set(), {"RegisterAccountAssignment"})


def test_table_1_gives_the_papers_concepts_at_threshold_2(table1):
    popular = [
        "ConcretizeProject",
        "DenounceContract",
        "RegisterAccountAssignment",
        "RegisterModifyPerson",
        "RegisterNewCase",
    ]
    assert links(kg.open(table1)) == {
        (None, None, "BusinessProcess"),
        *(("BusinessProcess", "is based on", concept) for concept in popular),
        ("RegisterModifyPerson", "register", "Amendment"),
        ("RegisterAccountAssignment", "register", "Invoice"),
        ("RegisterAccountAssignment", "register", "ProvisionalContract"),
        ("RegisterAccountAssignment", "realiser", "AmenagementTemporaire"),
    }


def test_the_examples_independent_activity_is_in_c1_and_an_entry_point(example):
    graph = kg.open(example)
    assert members(graph, "C1") == {"ExportLedger"}
    assert set(graph.query("SELECT ?a { ?root kg:entryPoint/rdfs:label ?a }")["a"]) == {
        "ExportLedger",
        "RegisterNewCase",
    }


def test_a_parent_is_found_by_predecessors_then_by_successors_then_is_the_root():
    hub = [["Open file", "Read file", "Hub", step, "Close file"] for step in ("Pay bill", "Pay fine")]
    graph = kg.build(frame(*hub, ["Lone call", "Lone reply"]), model="dependency", popularity=2)
    found = parents(graph)
    assert found["Close file"] == found["Pay bill"] == ("Hub", "usual predecessors")
    assert found["Open file"] == found["Read file"] == ("Hub", "usual successors")
    assert found["Lone reply"] == ("BusinessProcess", "no popular activity nearby")


def test_a_tie_goes_to_the_smaller_label_and_starting_more_often_beats_a_predecessor():
    hubs = [["In", hub, out] for hub in ("Hub a", "Hub b") for out in ("Tied", "Starter", f"Out {hub}")]
    found = parents(kg.build(frame(*hubs, ["Starter"], ["Starter"]), model="dependency", popularity=3))
    assert found["Tied"] == ("Hub a", "usual predecessors")
    assert found["Starter"] == ("BusinessProcess", "no popular activity nearby")


def test_a_rare_activity_is_popular_only_under_the_papers_rule():
    log = frame(*[["Start", "Stop"]] * 30, *(["Start", "Rare", end] for end in "XY"))
    options = {"model": "dependency", "popularity": 2}
    assert members(kg.build(log, **options), "C2") == set()
    assert members(kg.build(log, paper=True, **options), "C2") == {"Rare"}


def test_an_activity_without_an_object_is_linked_by_order_unless_the_paper_is_followed():
    log = frame(*(["Create", "Submit", "Hub", end] for end in ("Approve", "CRP")))
    options = {"model": "dependency", "popularity": 2}
    assert links(kg.build(log, **options)) >= {
        ("Hub", "occurs with", "Create"),
        ("Hub", "is preceded by", "Submit"),
        ("Hub", "is followed by", "Approve"),
        ("Hub", "involves", "CRP"),
    }
    assert ("Hub", "approve", "Approve") in links(kg.build(log, paper=True, **options))


def test_an_activity_and_an_object_of_one_name_are_two_concepts():
    graph = kg.build(
        frame(
            *(["Open", "Payment", end] for end in ("Receive Payment", "Payment Created", "Creates Payment"))
        ),
        popularity=2,
        model="dependency",
    )
    assert {link for link in links(graph) if link[2] == "Payment"} == {
        ("BusinessProcess", "is based on", "Payment"),
        ("Payment", "receive", "Payment"),
        ("Payment", "create", "Payment"),
    }
    assert len(graph.query('SELECT DISTINCT ?class { ?class skos:notation "Payment" }')) == 2


def test_objects_are_under_what_their_names_say_they_are_kinds_of():
    labels = [
        "Sign provisional contract",
        "End contract",
        "Pay annual fee",
        "Pay late fee",
        "Send final invoice",
    ]
    query = (
        "SELECT ?kind ?of { ?x kg:rule 'business-objects' ; rdfs:label "
        "?kind ; rdfs:subClassOf/rdfs:label ?of }"
    )
    assert dict(rows(kg.build(frame(labels)).query(query))) == {
        "provisional contract": "contract",
        "annual fee": "fee",
        "late fee": "fee",
        **dict.fromkeys(["contract", "fee", "final invoice", "case of log"], "business object"),
    }


def test_each_activity_belongs_to_the_cluster_that_does_most_of_it_and_names_it():
    log = frame(
        *[["Test part", "Mend part"]] * 4, originator=["t1", "m1", "t2", "m2", "t3", "m1", "t1", "m2"]
    )
    query = "SELECT ?a ?name { ?x rdfs:label ?a ; kg:mainCluster/kg:clusterName ?name }"
    assert dict(rows(kg.build(log).query(query))) == {"Test part": "Test part", "Mend part": "Mend part"}


def test_a_rebuild_on_a_longer_log_keeps_the_classes_iris(example, tmp_path):
    log = pd.read_csv(ROOT / "examples" / "insurance.csv")
    kg.build(log[log["case"] <= 600], tmp_path, name="insurance")
    before, after = triples(tmp_path / "ontology.ttl"), triples(example / "ontology.ttl")
    changed = {
        triple.predicate.value.rpartition("#")[2]
        for triple in before ^ after
        if str(triple.subject)[0] == "<"
    }
    assert "type" not in changed
    assert len(before & after) > 0.8 * len(after)


def test_the_header_has_a_version_that_follows_the_settings_and_a_licence_if_given():
    query = "SELECT ?version ?licence { ?o owl:versionIRI ?version OPTIONAL { ?o dcterms:license ?licence } }"
    [(plain, none)], [(other, licence)] = (
        rows(kg.build(TABLE1, **o).query(query)) for o in ({}, {"license": "urn:mit"})
    )
    assert (plain != other, none, licence) == (True, None, "urn:mit")


def test_the_default_threshold_prefers_the_smaller_set_and_falls_back_to_2():
    assert default_threshold([9] * 6 + [5] * 2, activities=24) == 5
    assert default_threshold([2, 1, 0], activities=3) == 2


@pytest.mark.parametrize("name", ["receipt.xes.gz", "sepsis.xes.gz"])
def test_most_cases_of_a_child_hold_its_parent_too(name, public_build):
    log, _ = read_whole(public(f"logs/{name}"), ReadOptions())
    cases = collections.defaultdict(set)
    for case, activity in zip(log.case, log.activity.names.take(log.activity.codes).to_pylist(), strict=True):
        cases[activity].add(case)
    found = parents(kg.open(public_build(name)))
    shares = [
        len(cases[c] & cases[p]) / len(cases[c]) for c, (p, _) in found.items() if p != "BusinessProcess"
    ]
    assert min(shares) >= 0.75


def test_sepsis_gives_the_same_concepts_from_xes_and_from_csv(public_build):
    assert links(kg.open(public_build("sepsis.xes.gz"))) == links(
        kg.open(public_build("sepsis_semicolon.csv.gz"))
    )


def test_a_users_rule_reads_the_model_and_the_learned_classes(tmp_path):
    (tmp_path / "rule.rq").write_text(
        "CONSTRUCT { ?class rdfs:comment ?n } { SELECT ?class (COUNT(?entry) AS ?n) "
        "{ ?entry kg:performed/kg:concept ?class } GROUP BY ?class }"
    )
    graph = kg.build(TABLE1, rules=tmp_path)
    assert rows(graph.query("SELECT ?n { ?class skos:notation 'Invoice' ; rdfs:comment ?n }")) == [(2,)]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("CONSTRUCT {", "not valid SPARQL"),
        ("SELECT * { ?a kg:rank ?b }", "not a CONSTRUCT"),
        ("CONSTRUCT { ?a kg:rank 1 } { SERVICE <urn:elsewhere> { ?a kg:rank 1 } }", "SERVICE is not allowed"),
        ("CONSTRUCT WHERE { ?a kg:next ?b }", "not the events"),
    ],
)
def test_a_rule_that_cannot_work_is_refused(tmp_path, rule, message):
    (tmp_path / "rule.rq").write_text(rule)
    with pytest.raises(kg.InputError, match=message):
        kg.build(TABLE1, rules=tmp_path / "rule.rq")
