"""Whatever takes a build further works on logs with objects, with and without cases."""

import collections
import shutil

import httpx
import pytest

import kg
from kg.folder.bundle import bundle
from kg.folder.folder import Folder
from kg.folder.layers import Layers
from kg.folder.manifest import INDEX
from kg.rdf.vocabulary import KG, VOID
from kg.sparql.answer import Answer
from kg.sparql.index import Index
from kg.sparql.query import Query, prefixes_of
from tests.log.shop import shop
from tests.ontology.test_owl import violations
from tests.remote.moving import contents, graph_of, load
from tests.support import LAYERS, frame, rows, store_of, triples
from tests.web.serve.running import serving

OBJECTS = "SELECT (COUNT(*) AS ?n) { ?object a kg:Object }"


def offers():
    """Two of the cases share an offer, and all their events are at two times."""
    log = frame("ab", "ab", "ba", offer=["x", "x;y", None, "y", "z", "z"], region=[*"NNSSNN"])
    return log.assign(time=["2024-03-04T09:00:00Z", "2024-03-04T10:00:00Z"] * 3, user="Ann")


@pytest.fixture(scope="module")
def with_cases(tmp_path_factory):
    kg.build(offers(), folder := tmp_path_factory.mktemp("offers"), object="Offer=offer")
    return folder


@pytest.fixture(scope="module")
def without_cases(tmp_path_factory):
    kg.build(shop(folder := tmp_path_factory.mktemp("shop")), folder)
    return folder


@pytest.fixture(params=["with_cases", "without_cases"])
def built(request):
    return request.getfixturevalue(request.param)


def ids(document, predicate):
    return {triple.object.value for triple in document.triples if triple.predicate.value == predicate}


@pytest.mark.parametrize("source", ["", "events.ttl"])
def test_cases_and_objects_are_mined_again_together(with_cases, tmp_path, source):
    again = kg.build(with_cases / source, tmp_path)
    for name in ("events.ttl", "business-rules.ttl", "log/object-ids.parquet"):
        assert (tmp_path / name).read_bytes() == (with_cases / name).read_bytes()
    for query in ("object-types", "relations", "business-rules"):
        assert rows(again.query(query)) == rows(kg.open(with_cases).query(query))


@pytest.mark.parametrize("source", ["", "events.ttl"])
def test_equal_times_keep_their_order_whatever_the_cases_are_called(tmp_path, monkeypatch, source):
    monkeypatch.setenv("KG_PSEUDONYM_KEY", "a key that is long enough for a test")
    log = frame(*["ab"] * 8, offer="x", time="2024-03-04T09:00:00Z", user="Ann")
    kg.build(log.assign(case=log["case"] + " of Ann"), tmp_path, object="Offer=offer", pseudonymize=True)
    order = "SELECT ?id { [] kg:case/kg:caseId ?id ; kg:sequence ?n } ORDER BY ?n"
    first = rows(kg.open(tmp_path).query(order))
    assert rows(kg.build(tmp_path / source).query(order)) == first != sorted(first)


def test_a_store_gets_every_triple_once_and_gives_the_log_back(oxigraph, built, tmp_path):
    loaded = load(built, oxigraph.graph_store).graphs
    sizes = oxigraph.select(f"SELECT ?n {{ GRAPH ?g {{ ?set <{VOID.subset}> [] ; <{VOID.triples}> ?n }} }}")
    assert loaded.items() <= contents(oxigraph).items()
    assert sum(loaded.values()) == int(sizes[0]["n"]) == len(graph_of(built))
    for query in ("object-summary", "object-attributes"):
        assert rows(kg.query(oxigraph.query, query)) == rows(kg.open(built).query(query))
    assert rows(kg.build(oxigraph.query).query("relations")) == rows(kg.open(built).query("relations"))


def test_objects_are_streamed_and_not_held(built):
    [events, *_] = Layers.of(Folder.open(built))
    assert {KG.objectId, KG.linksTo, KG.concerns}.isdisjoint(t.predicate.value for t in events.held)
    assert events.triples == len(triples(built / "events.ttl"))


@pytest.mark.parametrize(
    "pattern",
    [
        "?s a kg:MissingObject",
        "?s a kg:ObjectType",
        "?s a owl:ObjectProperty",
        "?s rdfs:subPropertyOf ?o",
        "?s kg:qualifier ?o",
        "?s kg:linksTo ?o",
        "?s kg:until ?o",
        "?s link:holds entity:item.i1",
        "?s concerns:by/kg:objectType type:clerk",
        "?s kg:attributeValue ?o",
    ],
)
def test_no_query_misses_objects(without_cases, pattern):
    folder, text = Folder.open(without_cases), f"SELECT * {{ {pattern} }}"
    whole = store_of(*(without_cases / layer for layer in LAYERS))
    expected = Answer.of(whole.query(text, prefixes=prefixes_of(folder.manifest.home))).rows
    assert expected
    assert collections.Counter(Index(folder).ask(Query(text).bound({})).rows) == collections.Counter(expected)


def test_a_query_about_types_reads_no_object(built, tmp_path):
    graph = kg.open(shutil.copytree(built, tmp_path / "out", ignore=shutil.ignore_patterns(INDEX)))
    assert all(len(graph.query(query)) for query in ("object-summary", "object-types", "relations"))
    assert not (tmp_path / "out" / INDEX).exists()


def test_the_endpoint_and_rdflib_have_the_objects(built):
    count = kg.open(built).query("object-summary")["objects"][0]
    with serving(built) as (_, address):
        answer = httpx.get(f"{address}sparql", params={"query": OBJECTS}, headers={"Accept": "text/csv"})
    [(in_rdflib,)] = kg.open(built).to_rdflib().query(OBJECTS)
    assert (answer.text.split(), int(in_rdflib)) == (["n", str(count)], count)


def test_an_edit_that_breaks_an_object_is_found(built, tmp_path):
    folder = shutil.copytree(built, tmp_path / "out")
    assert kg.validate(folder).conforms
    turtle = (folder / "events.ttl").read_text("utf-8")
    (folder / "events.ttl").write_text(
        turtle.replace("; kg:objectType type:", "; rdfs:seeAlso type:", 1), "utf-8"
    )
    assert "An object has exactly one type" in str(kg.validate(folder))


def test_an_owl_document_has_the_objects_of_its_first_events(without_cases, tmp_path):
    exported = kg.open(without_cases).export(tmp_path / "few.owl", cases=1)
    assert (exported.cases, "holds 1 event " in exported.note) == (1, True)
    document = bundle(Folder.open(without_cases).graph_files, cases=1)
    assert (ids(document, KG.eventId), ids(document, KG.objectId)) == ({"e9"}, {"o1", "i1", "i2", "ann"})
    assert ids(document, KG.attributeValue) == {"16.5", "14.25", "9"}
    assert kg.validate(tmp_path / "few.owl").conforms  # so no link leads to an object that was left out


def test_an_owl_document_has_the_objects_of_its_first_cases(with_cases):
    document = bundle(Folder.open(with_cases).graph_files, cases=1)
    assert (ids(document, KG.caseId), ids(document, KG.objectId)) == ({"c0"}, {"c0", "x", "y"})


def test_an_owl_document_is_owl_2_dl_and_consistent(built, tmp_path):
    kg.open(built).export(tmp_path / "all.owl")
    assert violations(tmp_path / "all.owl") == []
    assert kg.validate(built, reasoner=True).conforms
