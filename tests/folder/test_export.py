import collections
import gzip
import json
from xml.etree import ElementTree

import pyoxigraph as ox
import pytest
import rdflib

import kg
from kg.folder.export import export
from kg.folder.folder import Folder
from kg.folder.layers import Layers
from kg.folder.options import ExportOptions
from kg.rdf.parsing import FORMATS, quads
from kg.rdf.vocabulary import KG, RDF, VOID, Home
from tests.remote.moving import edited, graph_of, in_parts
from tests.support import DATA, run

HOME = Home.of("orders")
WHOLE = [suffix for suffix in FORMATS if suffix != ".owl"]


def exported(folder, path, **options):
    export(Folder.open(folder), path, ExportOptions(**options))
    return list(quads(path))


def canonical(triples):
    dataset = ox.Dataset(ox.Quad(*triple) for triple in triples)
    dataset.canonicalize(ox.CanonicalizationAlgorithm.UNSTABLE)
    return set(dataset)


def without_description(found):
    datasets = {quad.subject for quad in found if quad.object == ox.NamedNode(VOID.Dataset)}
    return [quad.triple for quad in found if quad.subject not in datasets]


def assert_is_the_graph(found, folder):
    triples = without_description(found)
    assert len(triples) == len(set(triples))
    assert canonical(triples) == canonical(graph_of(folder))


@pytest.mark.parametrize("suffix", [*WHOLE, ".nq.gz", ".jsonld.gz"])
def test_every_format_holds_each_triple_of_the_build_once(orders, tmp_path, suffix):
    assert_is_the_graph(exported(orders(), tmp_path / f"all{suffix}"), orders())


@pytest.mark.parametrize("suffix", [".nq", ".trig", ".jsonld"])
def test_each_layer_has_a_named_graph_that_the_description_counts(orders, tmp_path, suffix):
    found = exported(orders(), tmp_path / f"all{suffix}")
    sizes = collections.Counter(quad.graph_name.value for quad in found)
    assert sizes.pop(HOME.graph("description"))
    assert sizes.keys() == {HOME.graph(layer) for layer in ("events", "model", "ontology")}
    described = {q.subject.value: int(q.object.value) for q in found if q.predicate.value == VOID.triples}
    assert described == {**sizes, HOME.own.dataset: sizes.total()}


@pytest.mark.parametrize("log", ["awkward-labels.csv", "control-characters.csv"])
def test_awkward_text_parses_strictly_in_every_format(tmp_path, log):
    kg.build(DATA / "cases" / log, folder := tmp_path / "out")
    for suffix in FORMATS:
        found = exported(folder, path := tmp_path / f"all{suffix}")
        if FORMATS[suffix] == ox.RdfFormat.RDF_XML:
            assert ElementTree.parse(path).getroot().tag.endswith("RDF")
            assert len(rdflib.Graph().parse(path, format="xml")) == len(set(found))
        else:
            assert_is_the_graph(found, folder)


def test_triples_are_counted_rightly_whatever_the_literals_hold(tmp_path):
    notes = ["a ; b", 'say " ; " twice', "ends in \\", '\\" ;', "two\nlines", ["x;", "y"]]
    rows = [{"case": "c", "activity": "A;", "note": note} for note in notes]
    (log := tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, rows)))
    kg.build(log, tmp_path / "out")
    for layer in Layers.of(Folder.open(tmp_path / "out")):
        parsed = (ox.parse(batch.turtle, ox.RdfFormat.TURTLE) for batch in layer.batches(1500))
        assert layer.triples == sum(len(list(triples)) for triples in parsed)


@pytest.mark.parametrize("suffix", [".ttl", ".nq"])
def test_edited_files_are_exported_as_they_now_stand(orders, tmp_path, suffix):
    folder = edited(
        orders(),
        tmp_path / "out",
        events='BASE <urn:test:>\n_:a rdfs:comment """two ;\nlines""" ;\n rdfs:seeAlso [ a kg:Case ] . # ;',
        ontology='_:a rdfs:comment "another node" .',
    )
    assert_is_the_graph(exported(folder, tmp_path / f"all{suffix}"), folder)


def test_an_event_that_an_edit_restates_in_the_model_is_still_in_one_graph(orders, tmp_path):
    event = HOME.namespace("event").iri + "c0.1"
    folder = edited(orders(), tmp_path / "out", model=f'<{event}> a kg:Event ; rdfs:comment "odd" .')
    assert_is_the_graph(exported(folder, tmp_path / "all.nq"), folder)


def test_events_in_parts_are_one_layer(orders, tmp_path):
    assert_is_the_graph(exported(in_parts(orders(), tmp_path / "out"), tmp_path / "all.trig"), orders())


def test_a_syntax_error_in_an_edited_file_is_named_and_writes_nothing(orders, tmp_path):
    folder = edited(orders(), tmp_path / "out", events="event:c0.1 kg:position .")
    with pytest.raises(kg.InputError, match=r"events\.ttl, line \d+"):
        exported(folder, tmp_path / "all.nt")
    assert not (tmp_path / "all.nt").exists()


def test_the_same_build_gives_the_same_bytes_and_two_builds_share_no_blank_node(orders, tmp_path):
    for name, folder in (("a", orders()), ("b", orders()), ("c", orders(name="bills"))):
        exported(folder, tmp_path / f"{name}.nq.gz")
    a, b, c = ((tmp_path / f"{name}.nq.gz").read_bytes() for name in "abc")
    assert a == b
    ours, theirs = ({w for w in gzip.decompress(text).split() if w.startswith(b"_:")} for text in (a, c))
    assert ours
    assert ours.isdisjoint(theirs)


def test_an_owl_file_holds_the_first_cases_and_says_how_many(orders, tmp_path):
    result = run("export", orders(), "-o", tmp_path / "few.owl", "--cases", 3)
    assert (result.returncode, "holds 3 cases" in result.stderr) == (0, True)
    is_a_case = (ox.NamedNode(RDF.type), ox.NamedNode(KG.Case))
    assert sum((q.predicate, q.object) == is_a_case for q in quads(tmp_path / "few.owl")) == 3


def test_the_format_option_overrides_the_extension(orders, tmp_path):
    export(Folder.open(orders()), tmp_path / "dump.txt", ExportOptions(format="nquads"))
    assert_is_the_graph(list(ox.parse(path=tmp_path / "dump.txt", format=ox.RdfFormat.N_QUADS)), orders())


@pytest.mark.parametrize(
    ("name", "options", "remedy"), [("all.csv", {}, "--format"), ("all.nq", {"cases": 5}, ".owl or .ttl")]
)
def test_an_output_that_fits_no_format_is_refused(orders, tmp_path, name, options, remedy):
    with pytest.raises(kg.InputError, match=remedy):
        exported(orders(), tmp_path / name, **options)


def test_no_file_of_the_build_is_overwritten(orders, tmp_path):
    folder = edited(orders(), tmp_path / "out")
    (tmp_path / "link.ttl").symlink_to(folder / "model.ttl")
    for path in (
        folder / "events.ttl",
        folder / "ontology.owl",
        folder / "build.json",
        tmp_path / "link.ttl",
    ):
        with pytest.raises(kg.InputError, match="part of the build"):
            exported(folder, path, format="turtle")
    assert_is_the_graph(exported(folder, folder / "all.ttl"), orders())
