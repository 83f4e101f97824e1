import shutil

import owlready2
import pytest

import kg
from kg.folder.bundle import bundle, for_reasoning
from kg.ontology.axioms import axioms_of
from kg.rdf.document import Document
from tests.ontology import fines
from tests.ontology.test_owl import violations
from tests.support import LAYERS, require, rows, run, store_of, triples

MY = "https://example.org/my#"
OWN = """
my:C1 a owl:Class ; rdfs:label "Traffic ticket" ; skos:altLabel "fine", "citation" .
my:Appeals a owl:Class . my:AppealFee a owl:Class . my:Vehicle a owl:Class .
my:Old a owl:Class ; rdfs:label "fine" ; owl:deprecated true .
my:PoliceOfficer a owl:Class .
my:hasAmount a owl:DatatypeProperty . my:appealCourt a owl:DatatypeProperty .
"""


@pytest.fixture
def own(tmp_path):
    (tmp_path / "own.ttl").write_text(fines.turtle(OWN))
    return tmp_path / "own.ttl"


def test_types_attributes_and_roles_are_matched_by_names_and_synonyms(own, tmp_path):
    graph = kg.build(fines.log(), tmp_path / "out", name="fines", align=own)
    assert {
        term: (match.removeprefix(MY), score) for term, match, score, _ in rows(graph.query("matches"))
    } == {
        "appeal": ("Appeals", 1),
        "amount": ("hasAmount", 1),
        "court": ("appealCourt", 1),
        "fine": ("C1", 0.9),
        "officer": ("PoliceOfficer", 0.6),
    }
    assert violations(tmp_path / "out" / "ontology.owl") == []


def test_a_term_that_names_someone_is_no_match_under_pseudonyms(own):
    own.write_text(fines.turtle("my:OlgaOtt a owl:Class ; rdfs:label 'appeal' . my:Fine a owl:Class ."))
    assert [*kg.build(fines.log(), align=own, pseudonymize=True).query("matches")["match"]] == [f"{MY}Fine"]


def test_terms_that_share_a_match_go_under_it(own, tmp_path):
    own.write_text(
        fines.turtle("my:Sanction a owl:Class ; skos:altLabel 'fine', 'penalty' . my:Appeal a owl:Class .")
    )
    kg.build(fines.log(), tmp_path / "out", align=own)
    run("query", tmp_path / "out", "equivalences", "-o", tmp_path / "own.ttl", check=True)
    assert sorted(map(str, axioms_of(triples(own)))) == [
        "object:Appeal EquivalentTo my:Appeal",
        "object:Fine SubClassOf my:Sanction",
        "object:Penalty SubClassOf my:Sanction",
    ]


def test_a_file_without_terms_is_refused(own):
    own.write_text(fines.turtle("my:a my:b my:c ."))
    with pytest.raises(kg.InputError, match="declares no class"):
        kg.build(fines.log(), align=own)


def test_two_aligned_logs_answer_in_the_ontologys_terms_and_neither_lends_the_other_its_facts(own, tmp_path):
    other = (
        fines.log(30).replace("Fine", "Citation", regex=True).rename(columns={"amount": "citation amount"})
    )
    other["citation amount"] += 0.5
    files = []
    for name, log in (("north", fines.log()), ("south", other)):
        kg.build(log, tmp_path / name, name=name, align=own)
        run("query", tmp_path / name, "equivalences", "-o", tmp_path / f"{name}.ttl", check=True)
        kg.build(log, tmp_path / name, name=name, curation=tmp_path / f"{name}.ttl")
        files += [tmp_path / name / layer for layer in LAYERS]
    query = fines.turtle("").replace("@prefix", "PREFIX").replace("> .", ">") + (
        "SELECT (COUNT(*) AS ?n) { ?event kg:activity/kg:actsOn/owl:equivalentClass my:C1 ; ?amount ?value . "
        "?amount owl:equivalentProperty my:hasAmount }"
    )
    assert [row["n"].value for row in store_of(*files).query(query)] == ["90"]

    require(shutil.which("java"), "Java")
    both = {
        triple for some in (files[:3], files[3:]) for triple in for_reasoning(bundle(some, cases=1)).triples
    }
    world = Document([*both], {}).to_owlready().world
    owlready2.sync_reasoner_hermit(world, debug=0)
    assert len([*world[f"{MY}C1"].instances()]) == 2
