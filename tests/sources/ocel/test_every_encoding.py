"""What must hold of each encoding of OCEL, on a log of our own and on the public ones."""

import collections
import gzip
import json

import pytest

import kg
from kg.ingest.options import ReadOptions
from kg.sources.registry import SOURCES, classify
from tests.ingest.plain import refusal
from tests.public import public
from tests.sources.ocel.encodings import SAVED, expected, found
from tests.sources.test_archive import zipped
from tests.support import triples

TEXTS = [name for name in SAVED if name.endswith((".json", ".xml", ".csv"))]


def saved(write, name):
    content = SAVED[name][2]()
    return write(content, name) if "." in name else content


def test_every_source_of_objects_is_tried():
    assert {kind for kind, _, _ in SAVED.values()} == {kind.__name__ for kind in SOURCES if kind.has_objects}


@pytest.mark.parametrize("name", SAVED)
def test_it_is_known_by_its_content_and_gives_all_that_it_holds(write, name):
    kind, version, _ = SAVED[name]
    [source] = classify(given := saved(write, name), ReadOptions())
    assert (type(source).__name__, source.on_workers) == (kind, False)
    assert found(given) == expected(version)


def test_the_encodings_that_hold_the_same_give_the_same_graph(write, tmp_path):
    graphs = {}
    for name, (_, version, _) in SAVED.items():
        kg.lift(saved(write, name), tmp_path / f"{name}.nt", name="log")
        graph = triples(tmp_path / f"{name}.nt")
        assert graph == graphs.setdefault(version, graph), name
    assert len(graphs["2.0"]) > len(graphs["1.0"]) > len(graphs["flat"])


@pytest.mark.parametrize("name", [*TEXTS, "2.db"])
def test_it_may_be_packed_and_misnamed(write, name):
    content = saved(write, name).read_bytes()
    assert found(write(gzip.compress(content), "log.dat.gz")) == expected(SAVED[name][1])
    assert found(write(zipped({"log.txt": content, "README": "."}), "log.zip")) == expected(SAVED[name][1])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", TEXTS)
def test_text_may_have_a_byte_order_mark(write, name, encoding):
    assert found(write(SAVED[name][2]().encode(encoding), name)) == expected(SAVED[name][1])


@pytest.mark.parametrize("name", ["2.json", "1.json", "2.xml", "1.xml", "2.db", "1.db", "csv.zip"])
@pytest.mark.parametrize("share", [0.5, 0.7, 0.999])
def test_a_file_that_is_cut_short_is_refused(write, name, share):
    content = saved(write, name).read_bytes().rstrip()
    message = refusal(write(content[: min(int(len(content) * share), len(content) - 1)], name))
    assert name in message and "again" in message


@pytest.mark.parametrize("name", ["orders.ocel.csv", "orders.ocel.csv.gz", "orders.csv"])
def test_the_logs_name_has_no_suffix(write, name):
    assert classify(write(SAVED["2.csv"][2](), name), ReadOptions())[0].stem == "orders"


def test_the_public_logs_have_their_published_counts():
    for name, facts in json.loads(public("ocel/ocel.json").read_text()).items():
        own = found(public(f"ocel/{name}"))
        counts = [len(own[table]) for table in ("events", "objects", "of_events", "links")]
        assert counts == [facts[key] for key in ("events", "objects", "event_links", "object_links")], name
        by_type = collections.Counter(kind for _, kind, _ in own["objects"])
        assert by_type == facts.get("objects_by_type", by_type), name
