"""Curation of the domain model: by entries, by ordinary OWL, and by edits made in an editor."""

import pyoxigraph as ox
import pytest

import kg
from kg.ontology.axioms import axioms_of
from tests.log.shop import shop
from tests.ontology import fines
from tests.ontology.test_owl import incoherent, owl_api, violations
from tests.ontology.test_types import grouped
from tests.support import ROOT, frame, rows, run, triples

CREATE, SEND = (f"<{fines.HOME}activity-event/{verb}%20Fine>" for verb in ("Create", "Send"))


class Curated:
    def __init__(self, folder, text, log=None, **options):
        self.folder, file = folder / "out", folder / "curation.ttl"
        if text is not None:
            file.write_text(fines.turtle(text), "utf-8")
        log, curation = fines.log() if log is None else log, file if file.exists() else None
        self.graph = kg.build(log, self.folder, name="fines", curation=curation, **options)
        assert self.graph.conforms
        self.axioms = {*map(str, axioms_of(triples(self.folder / "ontology.ttl")))}
        notes = self.graph.query("SELECT ?note { ?run kg:note ?note }")["note"]
        self.notes = [note for note in notes if "curation.ttl" in note]

    def of_types(self, query, column):
        return grouped(self.graph.query(query), "type", column)


@pytest.mark.parametrize(
    "text",
    ['[] kg:forType "appeal" ; kg:curatedName "Objection" .', 'object:Appeal rdfs:label "Objection"@en .'],
)
def test_a_type_is_renamed_in_its_queries_and_labels_and_keeps_its_iri(text, tmp_path):
    built = Curated(tmp_path, text)
    assert (set(built.graph.query("life-cycles")["type"]), built.notes) == ({"Fine", "Objection"}, [])
    assert 'object-event:Appeal rdfs:label "event concerning Objection"' in built.axioms
    assert sum(axiom.startswith("object:Appeal rdfs:label") for axiom in built.axioms) == 1


@pytest.mark.parametrize(
    "text",
    ['[] kg:forType "Penalty" ; kg:curatedName "Fine" .', "object:Penalty owl:equivalentClass object:Fine ."],
)
def test_a_merged_type_is_counted_anew_and_its_iri_stays_as_another_name(text, tmp_path):
    built = Curated(tmp_path, text)
    assert ("Fine", "Send Fine", "Add penalty", 10) in rows(
        built.graph.query("life-cycles"), "type", "source", "target", "count"
    )
    assert ("Fine", "add") in rows(built.graph.query("concepts"), "concept", "relation")
    assert ("object:Penalty EquivalentTo object:Fine" in built.axioms, built.notes) == (True, [])


def test_two_types_with_ids_merge_into_one_class_of_which_no_cardinality_is_claimed(tmp_path):
    built = Curated(
        tmp_path, '[] kg:forType "Parcel" ; kg:curatedName "Order" .', ROOT / "examples" / "orders.csv"
    )
    own = {axiom for axiom in built.axioms if axiom.startswith(("object:Order Sub", "object:Order Eq"))}
    assert (
        "object:Order EquivalentTo (kg:objectType value type:Order) or (kg:objectType value type:Parcel)"
        in own
    )
    assert not any("exactly" in axiom for axiom in own)
    assert incoherent(*(built.folder / name for name in ("events.ttl", "ontology.ttl")), cases=12) == set()


@pytest.mark.parametrize(
    "text",
    [
        '[] kg:forActivity "Payment" ; kg:curatedType "Fine" . '
        '[] kg:forAttribute "Postage" ; kg:curatedType "Appeal" .',
        "activity-event:Payment rdfs:subClassOf object-event:Fine . "
        "attribute:postage rdfs:domain object:Appeal .",
    ],
)
def test_an_activity_and_an_attribute_move_to_another_type(text, tmp_path):
    built = Curated(tmp_path, text)
    assert "Payment" in built.of_types("life-cycles", "target")["Fine"]
    assert (built.of_types("object-attributes", "attribute")["Appeal"], built.notes) == (
        {"court", "postage"},
        [],
    )


def test_moving_to_a_type_that_the_log_lacks_makes_it(tmp_path):
    built = Curated(tmp_path, '[] kg:forActivity "Payment" ; kg:curatedType "Bank transfer" .')
    assert built.of_types("object-activities", "activity")["Bank transfer"] == {"Payment"}


@pytest.mark.parametrize(
    ("text", "gone"),
    [
        ('[] kg:forType "Appeal" ; kg:dropped true .', "object:Appeal"),
        ("object:Appeal kg:dropped true .", "object-event:Appeal"),
        ("object:Fine kg:dropped true .", "state:Fine"),
        ('[] kg:forAttribute "postage" ; kg:dropped true .', "attribute:postage"),
        ("state:Fine.sent kg:dropped true .", "state:Fine.sent"),
        ("concept:Payment kg:dropped true .", "concept:Payment"),
        (f"<{fines.HOME}concept/Send%20Fine> kg:dropped true .", "concept:Send Fine"),
        ('[] kg:droppedAxiom "attribute:amount Range xsd:integer" .', "attribute:amount Range"),
        ('[] kg:droppedAxiom "Fine.created nextState Fine.sent" .', "state:Fine.created kg:nextState"),
    ],
)
def test_what_is_dropped_is_mentioned_nowhere(text, gone, tmp_path):
    built = Curated(tmp_path, text)
    assert ([axiom for axiom in built.axioms if gone in axiom], built.notes) == ([], [])


def test_a_dropped_property_is_no_relation(tmp_path):
    log = shop(tmp_path)
    before = kg.build(log, name="fines").query(
        "SELECT ?p ?name { [] kg:linkProperty ?p ; kg:relationName ?name }"
    )
    iri, name = rows(before)[0]
    built = Curated(tmp_path, f"<{iri}> kg:dropped true .", log)
    assert set(before["name"]) - set(built.graph.query("relations")["relation"]) == {name}


def test_a_dropped_link_leaves_its_concept_without_a_parent(tmp_path):
    built = Curated(tmp_path, '[] kg:droppedAxiom "concept:Appeal to Judge relation:add object:Penalty" .')
    assert ("Penalty", None) in rows(built.graph.query("concepts"), "concept", "parent")
    assert [axiom for axiom in built.axioms if "Penalty" in axiom and "concept:" in axiom] == []


def test_added_axioms_and_annotations_are_kept_with_the_declarations_that_they_need(tmp_path):
    built = Curated(
        tmp_path,
        """object:Fine rdfs:subClassOf my:Sanction ; rdfs:label "Boete"@nl ; my:source "Traffic Act" ;
            skos:definition "A sum to be paid." ; owl:disjointWith object:Appeal .
        my:High owl:equivalentClass
            [ a owl:Restriction ; owl:onProperty attribute:amount ; owl:hasValue 80 ] .
        object:Appeal rdfs:subClassOf
            [ a owl:Restriction ; owl:onProperty my:against ; owl:someValuesFrom object:Fine ] .
        attribute:amount a owl:FunctionalProperty ; owl:equivalentProperty my:sum .""",
    )
    assert built.notes == []
    assert built.axioms >= {
        "object:Fine SubClassOf my:Sanction",
        *(
            'object:Fine rdfs:label "fine"',
            'object:Fine rdfs:label "Boete"@nl',
            "object:Fine kg:curated true",
        ),
        *(
            "my:High EquivalentTo attribute:amount value 80",
            "object:Appeal SubClassOf my:against some object:Fine",
        ),
        *(
            "my:Sanction Type owl:Class",
            "my:against Type owl:ObjectProperty",
            "my:sum Type owl:DatatypeProperty",
        ),
    }
    assert [a for a in built.axioms if a.startswith("object:Fine skos:def")] == [
        'object:Fine skos:definition "A sum to be paid."'
    ]
    assert violations(built.folder / "ontology.owl") == []


@pytest.mark.parametrize(
    ("text", "note", "is_kept"),
    [
        (f"{CREATE} rdfs:subClassOf {SEND} .", "contradicts it 60 times, as at event:f0.1", False),
        (
            "object:Fine rdfs:subClassOf state:Fine.cancelled .",
            "contradicts it 50 times, as at case:f0",
            False,
        ),
        ("state:Fine.sent owl:disjointWith state:Fine.cancelled .", "contradicts it 10 times", False),
        ("attribute:postage rdfs:range xsd:integer .", "contradicts it 60 times", False),
        (
            "attribute:amount rdfs:range "
            "[ owl:onDatatype xsd:integer ; owl:withRestrictions ( [ xsd:maxInclusive 87 ] ) ] .",
            "contradicts it 2 times",
            False,
        ),
        ("attribute:vehicle a owl:InverseFunctionalProperty .", "contradicts it", False),
        (
            "object:Fine rdfs:subClassOf [ owl:onProperty my:has ; owl:someValuesFrom object:Appeal ] .",
            "shows it in only 20 of 60 cases",
            True,
        ),
        ("object:Fine owl:hasKey ( attribute:amount ) .", "cannot be checked", True),
        (
            "object:Fine rdfs:subClassOf [ owl:onProperty attribute:amount ; owl:hasValue 80 ] .",
            "contradicts it",
            False,
        ),
        (
            "object:Fine rdfs:subClassOf [ owl:onProperty attribute:amount ; owl:minCardinality 1 ] .",
            "cannot be checked",
            True,
        ),
        (
            "object:Fine owl:disjointUnionOf ( state:Fine.sent state:Fine.cancelled ) .",
            "contradicts it",
            False,
        ),
        ("object:Appeal owl:disjointWith object:Penalty .", "cannot be checked", True),
        ("my:ticket attribute:amount 'high' .", "cannot be checked", True),
        (
            "object:Fine rdfs:subClassOf [ a owl:Restriction ; owl:onProperty my:has ] .",
            "has no effect",
            False,
        ),
        (
            "[] a owl:Axiom ; owl:annotatedProperty rdfs:subClassOf ; rdfs:comment 'x' .",
            "has no effect",
            False,
        ),
        ("object:Fien rdfs:subClassOf my:Sanction .", "Did you mean 'object:Fine'", False),
        ("<https://w3id.org/log2kg/log/other/object/Fine> rdfs:comment 'x' .", "about another log", False),
        (f"<{fines.HOME}activity/Payment> rdfs:label 'Pay' .", "the log's own", False),
        ("<urn:o> a owl:Ontology ; owl:imports <urn:p> .", "imports nothing", False),
        ("[] my:remark 'stray' .", "has no effect", False),
        ("object:Gone kg:dropped true .", "no object:Gone to drop", False),
        (
            '[] kg:droppedAxiom "attribute:amount Range xsd:integr" .',
            "Did you mean 'attribute:amount Range",
            False,
        ),
        ('[] kg:forType "Apeal" ; kg:curatedName "X" .', "Did you mean 'Appeal'", False),
        ('[] kg:forAttribute "amout" ; kg:curatedType "Fine" .', "Did you mean 'amount'", False),
    ],
)
def test_nothing_is_ignored_in_silence(text, note, is_kept, tmp_path):
    built = Curated(tmp_path, text + " object:Fine rdfs:comment 'Checked.' .")
    assert [note in own for own in built.notes] == [True]
    stated = {*map(str, axioms_of(ox.parse(fines.turtle(text), ox.RdfFormat.TURTLE)))}
    assert bool(stated & built.axioms) == is_kept


def test_a_disjointness_that_empties_a_class_is_left_out(tmp_path):
    text = "object:Appeal rdfs:subClassOf my:Letter, my:Act . my:Letter rdfs:subClassOf my:Thing ."
    built = Curated(tmp_path, text + " my:Thing owl:disjointWith my:Act .")
    assert ["left out: object:Appeal could then have no" in note for note in built.notes] == [True]
    assert "object:Appeal SubClassOf my:Act" in built.axioms


def test_states_without_members_are_held_against_the_cases(tmp_path):
    lives = [["Open claim", "Send offer", "Accept offer"]] * 3 + [
        ["Open claim", "Send offer", "Cancel offer"]
    ]
    text = "state:Offer.sent owl:disjointWith state:Offer.cancelled ."
    built = Curated(tmp_path, text, frame(*lives))
    assert ["shows it in only 3 of 4 cases" in note for note in built.notes] == [True]


def test_an_axiom_is_checked_on_dask_too(tmp_path):
    built = Curated(tmp_path, f"{CREATE} rdfs:subClassOf {SEND} .", workers=1, partitions=3)
    assert ["contradicts it 60 times" in note for note in built.notes] == [True]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("object:Fine rdfs:subClassOf _:a . _:a owl:complementOf _:a .", "circle"),
        (
            "object:Fine rdfs:subClassOf " + "[ owl:complementOf " * 70 + "my:A" + " ]" * 70 + " .",
            "nested deeper",
        ),
        ('object:Fine rdfs:label "A", "B" .', "disagree about 'Fine'"),
        ('[] kg:forType "Fine" ; kg:dropped false .', "must be true"),
    ],
)
def test_a_faulty_file_is_refused(text, message, tmp_path):
    with pytest.raises(kg.InputError, match=message):
        Curated(tmp_path, text)


def test_no_name_gets_past_the_pseudonyms_through_an_axiom(tmp_path):
    text = """object:Fine rdfs:comment "Ask Olga Ott." . <urn:x/Carl%20Cho> a my:Clerk .
        originator:Cleo%20Cruz a my:Clerk . object:Fine my:by "Olga Ott"^^xsd:token .
        [] kg:droppedAxiom "Omar Oz Type Clerk" ."""
    built = Curated(tmp_path, text, pseudonymize=True)
    written = "".join(path.read_text("utf-8") for path in built.folder.glob("*.*"))
    assert ([name for name in ("Olga", "Carl", "Cleo", "Omar") if name in written], len(built.notes)) == (
        [],
        3,
    )


def edit(folder, update):
    store = ox.Store()
    store.extend(ox.parse(path=folder / "ontology.owl", format=ox.RdfFormat.RDF_XML))
    store.update(fines.turtle("").replace("@prefix", "PREFIX").replace("> .", ">") + update)
    store.dump(edited := folder.parent / "edited.rdf", ox.RdfFormat.RDF_XML, from_graph=ox.DefaultGraph())
    return edited


def test_saving_through_the_owl_api_is_no_edit(tmp_path, example):
    kg.build(ROOT / "examples" / "orders.csv", tmp_path / "out")
    for folder in (example, tmp_path / "out"):
        owl_api("Resave", folder / "ontology.owl", tmp_path / "saved.owl")
        result = run("curate", folder, tmp_path / "saved.owl", "-o", tmp_path / "curation.ttl")
        assert (result.stdout.startswith("There is no edit"), (tmp_path / "curation.ttl").exists()) == (
            True,
            False,
        )


def test_edits_become_curation_that_gives_the_edited_ontology_round_after_round(tmp_path):
    built, file = (
        Curated(tmp_path, '# Mine.\n[] kg:forMember "Olga Ott" ; kg:curatedName "Street" .'),
        tmp_path / "curation.ttl",
    )
    relabel = (
        "DELETE WHERE { object:Appeal rdfs:label ?old } ; INSERT DATA { object:Appeal rdfs:label '%s' } ;"
    )
    move = """DELETE WHERE { attribute:postage kg:attributeOf ?old } ;
        INSERT DATA { attribute:postage kg:attributeOf %s } ;"""
    first = """DELETE WHERE { state:Fine.sent ?p ?o } ; DELETE WHERE { ?s ?p state:Fine.sent } ;
        DELETE DATA { attribute:amount rdfs:range xsd:integer } ;
        INSERT DATA { object:Fine rdfs:subClassOf my:Sanction,
            [ owl:onProperty my:p ; owl:allValuesFrom my:Q ] }"""
    built.graph.curate(file, edit(built.folder, relabel % "objection" + move % "object:Appeal" + first))
    built = Curated(tmp_path, None)
    assert built.axioms >= {"object:Fine SubClassOf my:Sanction", "object:Fine SubClassOf my:p only my:Q"}
    assert not any("Fine.sent" in axiom or "amount Range" in axiom for axiom in built.axioms)
    assert built.of_types("object-attributes", "attribute")["objection"] == {"court", "postage"}

    second = "DELETE DATA { object:Fine rdfs:subClassOf my:Sanction }"
    built.graph.curate(file, edit(built.folder, relabel % "protest" + move % "object:Fine" + second))
    built = Curated(tmp_path, None)
    assert built.of_types("object-attributes", "attribute")["protest"] == {"court"}
    assert ("object:Fine SubClassOf my:Sanction" in built.axioms, built.notes) == (False, [])
    assert "# Mine." in file.read_text()


def test_a_changed_iri_becomes_an_equivalence(tmp_path):
    built = Curated(tmp_path, None)
    text = (built.folder / "ontology.owl").read_text("utf-8")
    (built.folder / "ontology.owl").write_text(
        text.replace(f"{fines.HOME}object/Appeal", "urn:my#Objection"), "utf-8"
    )
    curated = built.graph.curate(tmp_path / "edits.ttl")
    assert ([*map(str, axioms_of(triples(curated.path)))], curated.dropped) == (
        ["object:Appeal EquivalentTo urn:my:Objection"],
        0,
    )


def test_another_ontology_is_not_taken_for_an_edit(tmp_path, example, table1):
    with pytest.raises(kg.InputError, match="not this build's ontology"):
        kg.open(table1).curate(tmp_path / "curation.ttl", example / "ontology.owl")
