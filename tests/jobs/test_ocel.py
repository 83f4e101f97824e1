import collections
import gzip
import json
import shutil
import zipfile
from datetime import datetime

import pytest

import kg
from tests.log.shop import SHOP, START, shop
from tests.public import public
from tests.support import DATA, frame, run

FIELDS = {
    "eventTypes": {"name", "attributes"},
    "objectTypes": {"name", "attributes"},
    "events": {"id", "type", "time", "attributes", "relationships"},
    "objects": {"id", "type", "attributes", "relationships"},
}
LISTED = {
    ("eventTypes", "attributes"): {"name", "type"},
    ("objectTypes", "attributes"): {"name", "type"},
    ("events", "attributes"): {"name", "value"},
    ("objects", "attributes"): {"name", "time", "value"},
    ("events", "relationships"): {"objectId", "qualifier"},
    ("objects", "relationships"): {"objectId", "qualifier"},
}


def exported(graph, path):
    """The document, which has the fields that the standard's schema asks for, and strings in all."""
    graph.export(path)
    document = json.loads(gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes())
    assert document.keys() == FIELDS.keys()
    for section, members in document.items():
        for member in members:
            assert member.keys() == FIELDS[section]
            for key, value in member.items():
                parts = value if (section, key) in LISTED else [{key: value}]
                assert all(part.keys() == LISTED.get((section, key), {key}) for part in parts)
                assert all(isinstance(text, str) for part in parts for text in part.values())
    return document


def facts(document, *sections):
    """All that a document says, in no order."""

    def plain(fields):
        own = {key: value for key, value in fields.items() if not isinstance(value, list)}
        return tuple(sorted((k, datetime.fromisoformat(v) if k == "time" else v) for k, v in own.items()))

    return collections.Counter(
        (section, plain(member), plain(part))
        for section in sections or FIELDS
        for member in document[section]
        for part in [{}, *member.get("attributes", ()), *member.get("relationships", ())]
    )


def by_id(members, key):
    return {member["id"]: [tuple(part.values()) for part in member[key]] for member in members}


def timed(*traces, **columns):
    log = frame(*traces, **columns)
    return log.assign(time=[f"2024-03-04T09:{minute // 2:02}:00Z" for minute in range(len(log))])


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    kg.build(shop(folder), folder / "out")
    return folder / "out"


@pytest.mark.parametrize("name", ["log.jsonocel", "log.json.gz"])
def test_nothing_is_lost_through_a_build_folder(built, tmp_path, name):
    document = exported(kg.open(built), tmp_path / name)
    assert facts(document) == facts(SHOP)
    assert [event["id"] for event in document["events"]] == [event["id"] for event in SHOP["events"]]


def test_nothing_is_lost_through_lifted_events(tmp_path):
    kg.lift(shop(tmp_path), tmp_path / "log.nt")
    assert facts(exported(kg.build(tmp_path / "log.nt"), tmp_path / "log.json")) == facts(SHOP)


def test_the_export_builds_to_the_same_events(built, tmp_path):
    kg.open(built).export(tmp_path / "shop.jsonocel")
    kg.build(tmp_path / "shop.jsonocel", tmp_path / "again")
    assert (tmp_path / "again" / "events.ttl").read_bytes() == (built / "events.ttl").read_bytes()


def test_slices_give_the_same_bytes(built, tmp_path, monkeypatch):
    kg.open(built).export(tmp_path / "whole.json")
    monkeypatch.setattr("kg.log.ocel_json._SLICE", 2)
    kg.open(built).export(tmp_path / "sliced.json")
    assert (tmp_path / "sliced.json").read_bytes() == (tmp_path / "whole.json").read_bytes()


def test_the_standards_example_comes_back(tmp_path):
    source = public("ocel/ocel20_example.jsonocel")
    document, members = exported(kg.build(source), tmp_path / "log.json"), ("events", "objects")
    assert facts(document, *members) == facts(json.loads(source.read_bytes()), *members)


def test_what_a_missing_object_links_to_is_kept(built, tmp_path):
    folder = shutil.copytree(built, tmp_path / "out")
    with (folder / "events.ttl").open("a") as events:
        events.write("entity:gone kg:linksTo entity:item.i1 .")
    objects = exported(kg.open(folder), tmp_path / "log.json")["objects"]
    assert by_id([one for one in objects if not one["type"]], "relationships") == {"gone": [("i1", "")]}
    missing = "SELECT ?id { [] a kg:MissingObject ; kg:objectId ?id ; kg:linksTo [] }"
    assert list(kg.build(tmp_path / "log.json").query(missing)["id"]) == ["gone"]


def test_a_case_becomes_an_object_with_its_attributes(tmp_path):
    log = timed("ab", "ba", user=["Ann", None, "Bo", "Ann"], region=["N", "N", None, None], cost=[1, 2, 3, 4])
    document = exported(kg.build(log), tmp_path / "log.json")
    assert document["objectTypes"] == [{"name": "case", "attributes": [{"name": "region", "type": "string"}]}]
    assert by_id(document["objects"], "attributes") == {"c0": [("region", START, "N")], "c1": []}
    events = [(e["id"], e["type"], e["relationships"][0]["objectId"]) for e in document["events"]]
    assert events == [("e1", "a", "c0"), ("e2", "b", "c0"), ("e3", "b", "c1"), ("e4", "a", "c1")]
    assert by_id(document["events"], "attributes")["e3"] == [("cost", "3"), ("user", "Bo")]


def test_traces_of_one_name_get_ids_of_their_own(tmp_path):
    event = (
        '<event><string key="concept:name" value="a"/><date key="time:timestamp" value="2024-03-04"/></event>'
    )
    traces = (f'<trace><string key="concept:name" value="{n}"/>{event}</trace>' for n in ("7", "7", "7 (2)"))
    (tmp_path / "log.xes").write_text(f"<log>{''.join(traces)}</log>")
    document = exported(kg.build(tmp_path / "log.xes"), tmp_path / "log.json")
    linked = [event["relationships"][0]["objectId"] for event in document["events"]]
    assert linked == [one["id"] for one in document["objects"]] == ["7", "7 (2)", "7 (2) (2)"]


def test_an_id_that_two_types_share_is_told_apart(built, tmp_path):
    turtle = (built / "events.ttl").read_text("utf-8").replace('objectId "o1"', 'objectId "i1"')
    (tmp_path / "log.ttl").write_text(turtle, "utf-8")
    links = by_id(exported(kg.build(tmp_path / "log.ttl"), tmp_path / "log.json")["objects"], "relationships")
    assert ("i1 (item)", "holds") in links["i1 (order)"]
    assert (links["i1 (item)"], "i1" in links) == ([], False)


def test_a_folder_of_the_first_format_exports_too(tmp_path):
    zipfile.ZipFile(DATA / "formats" / "1.zip").extractall(tmp_path)
    graph = kg.open(next(tmp_path.rglob("build.json")).parent)
    document, [summary] = exported(graph, tmp_path / "log.json"), graph.query("summary").itertuples()
    assert (len(document["events"]), len(document["objects"])) == (summary.events, summary.cases)


def test_the_command_counts_what_it_wrote_and_says_when_times_have_no_zone(built, example, tmp_path):
    zoned = run("export", built, "-o", tmp_path / "log", "--format", "ocel")
    assert (zoned.stdout, zoned.stderr) == (f"Wrote 6 events and 8 objects to {tmp_path / 'log'}.\n", "")
    assert "--timezone" in run("export", example, "-o", tmp_path / "log.json").stderr


def test_what_ocel_cannot_hold_is_refused(built, tmp_path):
    with pytest.raises(kg.InputError, match="each event a time"):
        kg.build(frame("ab")).export(tmp_path / "log.json")
    with pytest.raises(kg.InputError, match="--cases makes an OWL document"):
        kg.open(built).export(tmp_path / "log.json", cases=2)
    assert not (tmp_path / "log.json").exists()


def test_cases_that_are_objects_already_are_not_written_twice(tmp_path):
    log = timed("ab", "a", offer=["c1", "c1;y", None], region=[*"NNS"])
    document = exported(kg.build(log, object="Offer=offer"), tmp_path / "log.json")
    objects = {one["id"]: one["type"] for one in document["objects"]}
    assert objects == {"c0": "Case", "c1 (Case)": "Case", "c1 (Offer)": "Offer", "y": "Offer"}
    assert by_id(document["objects"], "attributes")["c1 (Case)"] == [("region", START, "S")]
    assert sorted(by_id(document["events"], "relationships")["e2"]) == [
        ("c0", ""),
        ("c1 (Offer)", ""),
        ("y", ""),
    ]
