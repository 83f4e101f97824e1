"""Every learned axiom is true of its log, by a check that agrees with a plain reading of OWL."""

import json

import pyarrow.parquet as pq
import pyoxigraph as ox
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kg
from kg.folder.folder import Folder
from kg.ingest.options import ReadOptions
from kg.ingest.read import read_whole
from kg.log.lifting import Lifting
from kg.ontology.axioms import Axiom, Expression, axioms_of
from kg.ontology.closed_world import Meanings, World
from kg.rdf.nodes import Nodes
from kg.rdf.terms import absolute, iris
from kg.rdf.vocabulary import KG, OWL, RDF, RDFS
from kg.validation.columns import tables_of
from tests import shop
from tests.ontology import fines
from tests.public import FOLDER, LOGS, public
from tests.support import DATA, ROOT, triples

OCEL = json.loads((FOLDER / "ocel" / "ocel.json").read_text()) if LOGS else {}
LOGICAL = (
    RDFS.subClassOf,
    OWL.equivalentClass,
    OWL.disjointWith,
    RDFS.domain,
    RDFS.range,
    RDFS.subPropertyOf,
)


def counterexamples(folder, tables):
    axioms = axioms_of(triples(folder / "ontology.ttl"))
    world = World(tables, Meanings(axioms))
    logical = [
        a for a in axioms if a.predicate in LOGICAL or a.object == ox.NamedNode(OWL.AllDisjointClasses)
    ]
    return {str(axiom): found[0] for axiom in logical if (found := world.counterexamples(axiom))}


def as_written(folder):
    return counterexamples(folder, [*tables_of(triples(folder / "events.ttl", folder / "model.ttl"))])


def as_stored(folder):
    """Lifting the stored log again takes a tenth of the time that parsing its Turtle does."""
    log, home = read_whole(folder, ReadOptions())[0], Folder.open(folder).manifest.home
    lifting, members = Lifting(home, log), pq.read_table(folder / "results" / "membership.parquet")
    clusters = {KG.cluster: iris(home.namespace("cluster"), members["cluster"])}
    people = Nodes(iris(home.namespace("originator"), members["originator"]), None, clusters)
    objects = lifting.objects.tables() if lifting.objects else ()
    return counterexamples(folder, [*lifting.head, *lifting.lift(log), *objects, people])


@pytest.mark.parametrize("name", LOGS)
def test_a_public_log_has_no_counterexample(name, public_build):
    assert as_stored(public_build(name)) == {}


@pytest.mark.parametrize("name", OCEL)
def test_a_public_log_of_objects_has_no_counterexample(name, tmp_path):
    kg.build(public(f"ocel/{name}"), tmp_path / "out")
    assert as_stored(tmp_path / "out") == {}


@pytest.mark.parametrize("options", [{}, {"pseudonymize": True}])
@pytest.mark.parametrize("log", ["fines", "table", "boxes", "lifecycle"])
def test_the_written_triples_of_a_small_log_have_no_counterexample(log, options, tmp_path):
    given = {
        "fines": fines.log(),
        "table": ROOT / "examples" / "orders.csv",
        "boxes": shop.boxes(tmp_path / "log.json"),
        "lifecycle": DATA / "cases" / "lifecycle.xes",
    }
    kg.build(given[log], tmp_path / "out", **options)
    assert as_written(tmp_path / "out") == {}


def test_the_ontology_of_one_log_has_counterexamples_in_another(tmp_path):
    log = fines.log()
    kg.build(log, tmp_path / "out", name="fines")
    log.loc[log["activity"] == "Payment", "vehicle"] = "B"
    kg.lift(log, tmp_path / "other.ttl", name="fines")
    found = counterexamples(tmp_path / "out", [*tables_of(triples(tmp_path / "other.ttl"))])
    assert sorted(text.split()[1] for text in found if text.startswith("attribute:vehicle")) == [
        "Domain",
        "Range",
    ]


NODES = [f"urn:n{number}" for number in range(4)]
some_nodes = st.sets(st.sampled_from(NODES), min_size=1)
pairs = st.sets(st.tuples(*[st.sampled_from(NODES)] * 2), min_size=1)


def blank(**parts):
    return Expression(frozenset((getattr(OWL, name), value) for name, value in parts.items()))


def restrictions(classes):
    properties = st.sampled_from([ox.NamedNode("urn:p"), blank(inverseOf=ox.NamedNode("urn:p"))])
    number = st.integers(0, 2).map(ox.Literal)
    return st.one_of(
        *(st.builds(blank, **{how: st.tuples(classes, classes)}) for how in ("unionOf", "intersectionOf")),
        st.builds(blank, complementOf=classes),
        *(
            st.builds(blank, onProperty=properties, **{how: classes})
            for how in ("someValuesFrom", "allValuesFrom")
        ),
        st.builds(blank, onProperty=properties, hasValue=st.sampled_from(NODES).map(ox.NamedNode)),
        *(
            st.builds(blank, onProperty=properties, onClass=classes, **{how: number})
            for how in ("minQualifiedCardinality", "maxQualifiedCardinality", "qualifiedCardinality")
        ),
    )


expressions = st.recursive(st.sampled_from(["urn:A", "urn:B"]).map(ox.NamedNode), restrictions, max_leaves=4)


def is_in(node, part, classes, links):
    if isinstance(part, ox.NamedNode):
        return node in classes[part.value]
    if listed := part[OWL.unionOf] or part[OWL.intersectionOf]:
        return (any if part[OWL.unionOf] else all)(is_in(node, one, classes, links) for one in listed)
    if other := part[OWL.complementOf]:
        return not is_in(node, other, classes, links)
    way = -1 if isinstance(part[OWL.onProperty], Expression) else 1
    values = [value for subject, value in (link[::way] for link in links) if subject == node]
    if value := part[OWL.hasValue]:
        return value.value in values
    filler = part[OWL.onClass] or part[OWL.someValuesFrom] or part[OWL.allValuesFrom]
    count = sum(is_in(value, filler, classes, links) for value in values)
    [(how, bound)] = (own for own in part.parts if own[0] not in (OWL.onProperty, OWL.onClass))
    number = int(bound.value) if isinstance(bound, ox.Literal) else None
    return {
        OWL.someValuesFrom: lambda: count > 0,
        OWL.allValuesFrom: lambda: count == len(values),
        OWL.minQualifiedCardinality: lambda: count >= number,
        OWL.maxQualifiedCardinality: lambda: count <= number,
        OWL.qualifiedCardinality: lambda: count == number,
    }[how]()


@settings(max_examples=150)
@given(some_nodes, some_nodes, pairs, expressions, expressions)
def test_the_check_finds_what_a_plain_reading_finds(a, b, links, narrow, wide):
    classes, links = {"urn:A": a, "urn:B": b}, sorted(links)
    tables = [Nodes(absolute(sorted(own)), name) for name, own in (classes | {RDF.value: NODES}).items()]
    tables.append(Nodes(absolute(s for s, _ in links), None, {"urn:p": absolute(o for _, o in links)}))
    plain = [n for n in NODES if is_in(n, narrow, classes, links) and not is_in(n, wide, classes, links)]
    assert World(tables, Meanings([])).counterexamples(Axiom(narrow, RDFS.subClassOf, wide)) == plain
