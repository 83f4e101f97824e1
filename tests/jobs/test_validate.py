import gzip
import shutil

import pytest
import rdflib
from rdflib import SH

import kg
from tests.support import DATA, LAYERS, run

EVENT = "<urn:a> a <https://w3id.org/log2kg#Event> ."
SHAPES = """@prefix kg: <https://w3id.org/log2kg#> . @prefix sh: <http://www.w3.org/ns/shacl#> .
[] sh:targetClass kg:Event ; sh:property [ sh:path kg:lifecycle ; sh:minCount 1 ] ."""


def test_an_edit_that_breaks_the_shapes_gives_status_1_and_a_readable_finding(table1, tmp_path):
    folder = shutil.copytree(table1, tmp_path / "out")
    events = folder / "events.ttl"
    events.write_text(events.read_text().replace("kg:position 8 ;", 'kg:position "8" ;'))
    result = run("validate", folder, "--report", tmp_path / "report.ttl")
    assert result.returncode == 1
    assert "2 × Violation: An event has exactly one position" in result.stdout
    assert '<https://w3id.org/log2kg/log/table1/event/1.8>  →  "8"' in result.stdout
    report = rdflib.Graph().parse(tmp_path / "report.ttl")
    assert {node.rpartition("/")[2] for node in report.objects(None, SH.focusNode)} == {"1.8", "3.8"}


def test_a_users_shapes_apply_too_and_every_offender_is_counted(example, tmp_path):
    (tmp_path / "mine.ttl").write_text(SHAPES)
    validation = kg.open(example).validate(shapes=tmp_path / "mine.ttl")
    assert len({finding.focus for finding in validation.findings}) == 8222
    assert "8,222 × Violation: Fails sh:minCount 1." in str(validation)
    assert len(str(validation).splitlines()) < 10


def test_files_in_any_syntax_and_named_graphs_are_one_graph(table1, tmp_path):
    kg.lift(DATA / "reference" / "table1.csv", tmp_path / "events.nq.gz")
    assert gzip.decompress((tmp_path / "events.nq.gz").read_bytes()).count(b"graph/events>") > 100
    (tmp_path / "model.ttl").write_text((table1 / "model.ttl").read_text(), encoding="utf-8-sig")
    assert kg.validate(tmp_path / "events.nq.gz", tmp_path / "model.ttl", table1 / "ontology.owl").conforms


@pytest.mark.parametrize(
    ("data", "shapes", "message"),
    [
        ("<urn:a> <urn:b> <urn:c> .\n<urn:a> oops", None, "data.ttl, line 2"),
        ("<urn:a> <urn:b> <urn:c> .", None, "no log2kg term"),
        (EVENT, SHAPES.replace("sh:minCount 1", 'sh:pattern "("'), "cannot be used"),
        (
            EVENT,
            SHAPES.replace("sh:minCount 1", 'sh:sparql [ sh:select "SELECT $this { $this no:p 1 }" ]'),
            "cannot be used",
        ),
        ("<urn:a> <urn:b> <urn:c> .", "<urn:a> <urn:b> <urn:c> .", "would check nothing"),
        (
            EVENT,
            SHAPES.replace("minCount 1", 'minCount "x"'),
            "cannot be used",
        ),
    ],
)
def test_a_check_that_would_mean_nothing_is_refused(tmp_path, data, shapes, message):
    (tmp_path / "data.ttl").write_text(data)
    (tmp_path / "shapes.ttl").write_text(shapes or "")
    with pytest.raises(kg.InputError, match=message):
        kg.validate(tmp_path / "data.ttl", shapes=[tmp_path / "shapes.ttl"] if shapes else [])


def test_an_edit_of_the_ontology_in_rdf_xml_is_validated_too(table1, tmp_path):
    owl = shutil.copytree(table1, tmp_path / "out") / "ontology.owl"
    owl.write_text(owl.read_text("utf-8").replace(">C2</", ">C9</"), "utf-8")
    assert "concept sets are disjoint" in str(kg.validate(tmp_path / "out"))


@pytest.mark.parametrize("name", LAYERS)
def test_a_folder_that_has_lost_a_layer_does_not_pass(table1, tmp_path, name):
    (shutil.copytree(table1, tmp_path / "out") / name).write_text("")
    with pytest.raises(kg.InputError, match=f"{name} has lost its content"):
        kg.validate(tmp_path / "out")
