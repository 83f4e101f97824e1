"""Each packaged constraint has a fault that makes it fire."""

import pyoxigraph as ox
import pytest
import rdflib
from rdflib import RDF, SH

from kg.rdf.vocabulary import PREFIXES
from kg.validation.columns import tables_of
from kg.validation.shapes import Shapes
from tests.support import LAYERS, ROOT, triples

NAMES = ("events", "model", "ontology")
SHAPES = rdflib.Graph()
for name in NAMES:
    SHAPES.parse(ROOT / "shapes" / f"{name}.ttl")

LINK = "rdfs:subClassOf [ owl:onProperty kg:involves ; owl:someValuesFrom"
# Each makes its own constraint fire, and no other.
FAULTS = {
    "TypedEvent": "INSERT { <urn:stray> kg:case ?case } WHERE { ?case a kg:Case }",
    "DependencyAgreesWithCounts": (
        "DELETE { ?p kg:dependency 0.5 } INSERT { ?p kg:dependency 0.4 } WHERE { ?p kg:dependency 0.5 }"
    ),
    "CountsAddUp": "DELETE { ?a kg:endCount 1 } INSERT { ?a kg:endCount 2 } WHERE { ?a kg:endCount 1 }",
    "ClusterSizeAgreesWithMembers": (
        "DELETE { ?c kg:size ?n } INSERT { ?c kg:size 99 } WHERE { ?c kg:size ?n }"
    ),
    "ModelHasRun": "DELETE WHERE { ?run a kg:Run }",
    "ConceptsReachRoot": (
        "DELETE { ?r owl:someValuesFrom ?c } WHERE { ?r owl:someValuesFrom ?c . ?c kg:conceptSet 'Cr' }"
    ),
    "LinksHaveNoCycle": (
        f"INSERT {{ ?a {LINK} ?root ] }} WHERE {{ ?a kg:conceptSet 'C2' . ?root kg:conceptSet 'C0' }}"
    ),
    "SubclassesHaveNoCycle": "INSERT { ?b rdfs:subClassOf ?a } WHERE { ?a kg:kindOf ?b . ?b kg:rule ?rule }",
    "RemainingConceptsAreLeaves": (
        f"INSERT {{ ?a {LINK} ?b ] }} WHERE {{ ?a skos:notation 'Invoice' . ?b skos:notation 'Amendment' }}"
    ),
    "EveryActivityIsPlaced": "DELETE WHERE { ?a kg:inSet 'Cr' }",
}
PROPERTIES = {
    f"{shape.fragment}-{SHAPES.value(prop, SH.message)}": (shape, prop)
    for shape, prop in SHAPES.subject_objects(SH.property)
}


def messages(statements):
    return {finding.message for finding in Shapes.packaged(*NAMES).check(tables_of(statements))}


def test_a_build_conforms_as_a_whole_and_file_by_file(table1):
    for files in (LAYERS, *([layer] for layer in LAYERS)):
        assert messages(triples(*(table1 / file for file in files))) == set()


def test_every_constraint_across_nodes_has_a_fault():
    assert {
        s.fragment for s in SHAPES.subjects(RDF.type, SH.NodeShape) if (s, SH.property, None) not in SHAPES
    } == set(FAULTS)


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_across_nodes_fires_its_constraint_alone(table1, name):
    graph = rdflib.Graph()
    for layer in LAYERS:
        graph.parse(table1 / layer)
    graph.update(FAULTS[name], initNs=PREFIXES)
    expected = SHAPES.value(rdflib.URIRef(f"https://w3id.org/log2kg/shapes#{name}"), SH.message)
    assert messages(ox.parse(graph.serialize(format="nt"), ox.RdfFormat.N_TRIPLES)) == {str(expected)}


@pytest.mark.parametrize("name", sorted(PROPERTIES))
def test_each_test_of_a_property_shape_fires_on_a_node_that_fails_it(name):
    shape, prop = PROPERTIES[name]
    node, others = ox.NamedNode("urn:node"), [ox.NamedNode("urn:one"), ox.NamedNode("urn:two")]
    path = SHAPES.value(prop, SH.path)
    inverse = SHAPES.value(path, SH.inversePath)
    predicate = ox.NamedNode(inverse or path)
    if of_class := SHAPES.value(shape, SH.targetClass):
        target = ox.Triple(node, ox.NamedNode(RDF.type), ox.NamedNode(of_class))
    elif subject_of := next(iter(set(SHAPES.objects(shape, SH.targetSubjectsOf)) - {path}), None):
        target = ox.Triple(node, ox.NamedNode(subject_of), others[0])
    elif object_of := SHAPES.value(shape, SH.targetObjectsOf):
        target = ox.Triple(others[0], ox.NamedNode(object_of), node)
    else:
        target = None  # a target only by having the property, so it cannot lack it

    def number(bound, step):
        return ox.Literal(
            str(SHAPES.value(prop, bound).toPython() + step),
            datatype=ox.NamedNode(SHAPES.value(prop, SH.datatype)),
        )

    faults = {
        SH.minCount: list,
        SH.maxCount: lambda: others,
        SH.minInclusive: lambda: [number(SH.minInclusive, -1)],
        SH.maxInclusive: lambda: [number(SH.maxInclusive, 1)],
        **dict.fromkeys(
            (SH.datatype, SH["class"], SH["in"], SH.pattern, SH.nodeKind), lambda: [ox.BlankNode()]
        ),
    }
    for test in set(SHAPES.predicates(prop)) - {SH.path, SH.message} - (set() if target else {SH.minCount}):
        values = [
            ox.Triple(v, predicate, node) if inverse else ox.Triple(node, predicate, v)
            for v in faults[test]()
        ]
        findings = Shapes.packaged(*NAMES).check(tables_of([*filter(None, [target]), *values]))
        component = SH[f"{test.fragment[0].upper()}{test.fragment[1:]}ConstraintComponent"]
        assert (str(SHAPES.value(prop, SH.message)), component) in {
            (f.message, f.component) for f in findings
        }
