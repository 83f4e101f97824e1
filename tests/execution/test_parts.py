"""Every command works on a folder whose events are in parts."""

import shutil

import httpx
import pytest

import kg
from kg.files import digest
from kg.folder.folder import Folder
from kg.folder.manifest import Manifest
from kg.jobs import validate
from tests import servers
from tests.support import LAYERS, run, triples
from tests.web.serve.running import serving

EVENTS = "SELECT (COUNT(*) AS ?events) { ?event a <https://w3id.org/log2kg#Event> }"


@pytest.fixture
def folder(parted, tmp_path):
    return shutil.copytree(parted, tmp_path / "out")


def test_a_query_and_the_endpoint_see_every_part(folder):
    assert run("query", folder, EVENTS, "--format", "csv").stdout.split() == ["events", "8222"]
    with serving(folder) as (_, address):
        answer = httpx.get(
            f"{address}sparql", params={"query": EVENTS}, headers={"Accept": "text/csv"}, timeout=60
        )
    assert answer.text.split() == ["events", "8222"]


def test_an_export_holds_the_triples_of_one_process(parted, example, tmp_path):
    assert run("export", parted, "-o", tmp_path / "all.nt").returncode == 0
    exported = {triple for triple in triples(tmp_path / "all.nt") if "/event/" in str(triple.subject)}
    assert exported == {
        t for t in triples(*(example / name for name in LAYERS)) if "/event/" in str(t.subject)
    }


def test_a_load_uploads_every_part(parted):
    with servers.oxigraph() as server:
        result = run("load", parted, server.graph_store)
        assert result.returncode == 0, result.stderr
        graph = Folder.open(parted).manifest.home.graph("events")
        assert server.select(EVENTS, graph) == [{"events": "8222"}]


def test_parts_are_validated_one_at_a_time_with_the_findings_of_the_whole(folder, monkeypatch):
    part = folder / "events" / "part-00001.ttl"
    part.write_text(part.read_text().replace("kg:position 2 ;", 'kg:position "2" ;', 5))
    manifest = Manifest.read(folder)
    manifest.files["events/part-00001.ttl"] = digest(part)  # as if the build had written the fault
    (folder / "build.json").write_bytes(manifest.to_json())
    whole = kg.validate(*Folder.open(folder).graph_files)

    together, read = [], validate._read
    monkeypatch.setattr(validate, "_read", lambda files: together.extend(files) or read(files))
    assert str(kg.validate(folder)) == str(whole)
    assert len({finding.focus for finding in whole.findings}) == 5
    assert [file.name for file in together] == list(LAYERS)


@pytest.mark.parametrize("edited", ["events/part-00000.ttl", "events.ttl"])
def test_an_edit_that_is_wrong_only_beside_another_part_is_found(folder, edited):
    last = (folder / "events" / "part-00002.ttl").read_text().splitlines()[-1].split()[0]
    with (folder / edited).open("a") as file:
        file.write(f"{last} kg:position 999 .\n")
    [finding] = kg.validate(folder).findings
    assert "exactly one position" in finding.message
