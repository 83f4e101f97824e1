"""Every ontology is OWL 2 DL, coherent and tidy: by the OWL API, HermiT and the hygiene queries."""

import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import owlready2
import pyoxigraph as ox
import pytest

import kg
from kg.folder.bundle import bundle, for_reasoning
from kg.rdf.vocabulary import OWL, PREFIXES, RDF
from kg.validation.reasoner import reason
from tests import shop
from tests.ontology import fines
from tests.public import LOGS
from tests.support import DATA, LAYERS, ROOT, frame, require, run, store_of, triples

CORE = ROOT / "ontologies" / "kg.ttl"
PACKAGED = sorted(CORE.parent.glob("*.ttl"))
HYGIENE = sorted((ROOT / "queries" / "hygiene").glob("*.rq"))
AWKWARD = [
    "awkward-labels.csv",
    "control-characters.csv",
    "windows-1252.csv",
    "lifecycle.xes",
    "mixed-iso.csv",
]


def owl_api(program, *files):
    require(shutil.which("java") and list(Path("/usr/share/java").glob("owlapi*")), "Java with the OWL API")
    command = [
        "java",
        "-XX:TieredStopAtLevel=1",
        "-cp",
        "/usr/share/java/*",
        Path(__file__).with_name(f"{program}.java"),
    ]
    return subprocess.run([*command, *files], capture_output=True, text=True, check=True).stdout.splitlines()


def violations(*files):
    return owl_api("Profile", CORE, *files)


def untidy(*files):
    store = store_of(*files)
    return {(query.stem, row["entity"].value) for query in HYGIENE for row in store.query(query.read_text())}


def incoherent(*files, cases=0):
    require(shutil.which("java"), "Java")
    return reason(bundle(files, cases=cases).to_owlready())


def check(folder, scratch):
    (scratch / "bundle.owl").write_bytes(
        bundle([folder / f"{n}.ttl" for n in ("events", "model", "ontology")], cases=2).rdf_xml()
    )
    assert untidy(folder / "ontology.ttl") == set()
    assert violations(folder / "ontology.ttl", folder / "ontology.owl", scratch / "bundle.owl") == []
    assert incoherent(folder / "ontology.owl") == set()


def test_the_vocabulary_and_its_alignment_are_sound():
    assert untidy(*PACKAGED) == set()
    assert violations(*PACKAGED, ROOT / "examples" / "curation.ttl") == []
    assert incoherent(*PACKAGED) == set()


@pytest.mark.parametrize("path", sorted(set(PACKAGED) - {CORE}), ids=lambda path: path.stem)
def test_a_file_has_its_own_name_and_imports_only_the_core_which_the_catalog_finds(path):
    catalog = {
        entry.get("name"): entry.get("uri")
        for entry in ElementTree.parse(path.with_name("catalog-v001.xml")).getroot()
    }
    imports = [(t.subject.value, t.object.value) for t in triples(path) if t.predicate.value == OWL.imports]
    assert [(name, catalog.get(imported)) for name, imported in imports] == [
        (f"https://w3id.org/log2kg/{path.stem}", CORE.name)
    ]


def test_the_examples_ontology_is_sound(example, tmp_path):
    check(example, tmp_path)
    assert len(triples(example / "ontology.owl")) == len(triples(example / "ontology.ttl"))


@pytest.mark.parametrize("name", AWKWARD)
def test_the_ontology_of_an_awkward_log_is_sound(name, tmp_path):
    graph = kg.build(DATA / "cases" / name, tmp_path / "out")
    check(tmp_path / "out", tmp_path)
    assert graph.validate(reasoner=True).conforms


def test_labels_that_collide_with_each_other_and_the_vocabulary_still_give_a_sound_ontology(tmp_path):
    labels = [
        "Check event",
        "check",
        "Check",
        "case",
        "Open case",
        "involves risk",
        "Risk",
        "Business process",
        "?",
        "!",
    ]
    kg.build(frame(labels, labels[::-1]), tmp_path / "out")
    check(tmp_path / "out", tmp_path)


@pytest.mark.parametrize("name", LOGS)
def test_the_ontology_of_a_public_log_is_sound(name, public_build, tmp_path):
    check(public_build(name), tmp_path)


def test_the_checks_find_faults(tmp_path):
    faulty = tmp_path / "faulty.ttl"
    faulty.write_text(
        "".join(f"@prefix {prefix}: <{iri}> ." for prefix, iri in PREFIXES.items())
        + """<urn:o> a owl:Ontology . <urn:bare> a owl:Class ; kg:rule "undeclared" .
        <urn:a> a owl:Class ; rdfs:label "a ", "b" ; rdfs:subClassOf <urn:b> ; owl:disjointWith <urn:b> .
        <urn:b> a owl:Class ; rdfs:label "b" ."""
    )
    assert {query for query, _ in untidy(faulty)} == {query.stem for query in HYGIENE}
    assert any("undeclared" in line for line in violations(faulty))
    assert [str(finding.focus) for finding in incoherent(faulty)] == ["urn:a"]


def test_a_reasoner_classifies_events_by_activity_action_and_object_and_as_nothing_else():
    require(shutil.which("java"), "Java")
    graph = kg.build(frame(["Register provisional contract", "Sign contract", "Register invoice"]))
    ontology = graph.to_owlready(cases=1)
    owlready2.sync_reasoner_hermit(ontology.world, debug=0)
    first = ontology.world["https://w3id.org/log2kg/log/log/event/c0.1"]
    classes = {
        found.label.first()
        for kind in first.is_a
        for found in kind.ancestors()
        if found is not owlready2.Thing
    }
    assert classes == {
        "Register provisional contract (event)",
        "“register” event",
        "event concerning provisional contract",
        "event concerning contract",
        *("event with an action", "event with an object", "event", "event of “log”", "log element"),
    }


def inferred(document, *nodes):
    require(shutil.which("java"), "Java")
    world = for_reasoning(document).to_owlready().world
    owlready2.sync_reasoner_hermit(world, debug=0)
    above = (
        {found for kind in world[node].is_a for found in kind.ancestors()} - {owlready2.Thing}
        for node in nodes
    )
    return [{found.label.first() for found in own} for own in above]


def test_a_reasoner_finds_what_a_case_is_its_states_and_who_holds_a_role(tmp_path):
    kg.build(fines.log(), tmp_path, name="fines")
    document = bundle([tmp_path / layer for layer in LAYERS], cases=8)
    paid, cancelled, person = inferred(
        document, *(fines.HOME + n for n in ("case/f1", "case/f15", "originator/Olga%20Ott"))
    )
    assert (cancelled - paid, {"fine", "sent fine"} - paid) == ({"cancelled fine"}, set())
    assert person & {"officer", "clerk"} == {"officer"}


def test_a_reasoner_finds_an_objects_state_and_its_type_from_a_relation(tmp_path):
    log = shop.orders(tmp_path / "shop.json", count=30)
    log.write_text(log.read_text().replace('"place"', '"place order"'))
    kg.build(log, tmp_path / "out")
    check(tmp_path / "out", tmp_path)
    home = "https://w3id.org/log2kg/log/shop/"
    links = kg.open(tmp_path / "out").query(
        "SELECT ?p { ?p rdfs:domain/kg:typeName 'order' ; rdfs:range/kg:typeName 'item' }"
    )
    (tmp_path / "new.nt").write_text(
        f"<{home}a> <{links['p'][0]}> <{home}b> . <{home}b> <{RDF.type}> <{OWL.NamedIndividual}> .".replace(
            ". <", ".\n<"
        )
    )
    document = bundle([*(tmp_path / "out" / layer for layer in LAYERS), tmp_path / "new.nt"], cases=3)
    order = min(
        t.subject.value for t in document.triples if t.subject.value.startswith(f"{home}entity/order")
    )
    known, new = inferred(document, order, f"{home}b")
    assert ("placed order" in known, "Item" in new) == (True, True)


def test_an_inconsistent_edit_is_found_by_the_reasoner(table1, tmp_path):
    require(shutil.which("java"), "Java")
    edit = tmp_path / "edit.nt"
    home = "https://w3id.org/log2kg/log/table1"
    edit.write_text(
        str(
            ox.Triple(
                *map(ox.NamedNode, (f"{home}/event/1.1", f"{PREFIXES['rdf']}type", f"{home}/object/Invoice"))
            )
        )
        + " ."
    )
    assert run("validate", table1, edit).returncode == 0
    result = run("validate", table1, edit, "--reasoner")
    assert (result.returncode, "inconsistent" in result.stdout) == (1, True)


def test_the_reasoner_says_plainly_that_java_is_missing(table1):
    result = run("validate", table1, "--reasoner", env={"PATH": ""})
    assert (result.returncode, "needs Java" in result.stderr) == (2, True)


def test_a_log_called_case_with_an_infinite_value_is_exported_whole_and_reasoned_on(tmp_path):
    require(shutil.which("java"), "Java")
    graph = kg.build(frame("AB", "AB", ratio=["INF", "0.5", "1", "2"]), name="case")
    graph.export(tmp_path / "one.owl", cases=1)
    assert kg.validate(tmp_path / "one.owl", reasoner=True).conforms
