import json
import re

import pandas as pd
import pytest

import kg
from kg.execution.sites import InProcess
from kg.folder.folder import Folder
from kg.ingest.options import ReadOptions
from kg.jobs.intake import further_log
from kg.log.hashes import opaque, pseudonym
from kg.log.pseudonyms import KEY_VARIABLE
from tests.log.planted import IN_OBJECTS, STAFF, everything, found_in, planted_objects, planted_table
from tests.support import rows, run, triples

KEY = "a secret"
TYPES = ["Offer=offer", "Customer=customer", "Helper=helpers", "Clerk=resource"]
IDS = "SELECT ?type ?id { ?o kg:objectId ?id ; kg:objectType/rdfs:label ?type }"


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, KEY)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """A folder with the log, and its builds without pseudonyms and with."""
    folder = tmp_path_factory.mktemp("shop")
    log = planted_objects(folder / "shop.json")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(KEY_VARIABLE, KEY)
        kg.build(log, folder / "plain", originator="employees")
        kg.build(log, folder / "hidden", originator="employees", pseudonymize=True)
    return folder


def ids_of(graph, name):
    return {one for of_type, one in rows(graph.query(IDS)) if of_type == name}


def test_no_file_of_a_build_and_no_line_of_its_summary_has_anything_that_was_planted(shop):
    assert found_in(everything(shop / "plain"), IN_OBJECTS, missing=True) == []
    graph = kg.open(shop / "hidden")
    assert graph.conforms
    assert found_in(everything(shop / "hidden") + graph.summary().lower(), IN_OBJECTS) == []


def test_nor_has_what_lift_writes_or_prints_although_no_originator_is_named(shop, tmp_path):
    result = run("lift", shop / "shop.json", "-o", tmp_path / "e.nt", "--pseudonymize")
    assert pseudonym(STAFF[0], KEY.encode()) in everything(tmp_path), result.stderr
    assert found_in(everything(tmp_path) + result.stdout.lower(), IN_OBJECTS) == []


def test_an_object_that_is_an_originator_has_their_pseudonym(shop):
    found = kg.open(shop / "hidden").query(
        "SELECT DISTINCT ?id { ?e kg:originator/rdfs:label ?id ; kg:concerns/kg:objectId ?id }"
    )
    assert set(found["id"]) == {pseudonym(name, KEY.encode()) for name in STAFF}


def test_links_join_and_no_quantity_changes(shop):
    query = """SELECT ?id ?customer ?value ?since ?items {
        ?o kg:objectId ?id ; kg:linksTo [ kg:objectId ?customer ; kg:objectType/rdfs:label "customers" ] .
        ?v kg:valueOf ?o ; kg:attributeName "price" ; kg:attributeValue ?value .
        OPTIONAL { ?v kg:since ?since }
        ?e kg:concerns ?o ; ?p ?items . ?p kg:columnName "items" }"""
    before, after = (rows(kg.open(shop / name).query(query)) for name in ("plain", "hidden"))
    expected = [(opaque(one, KEY.encode()), opaque(of, KEY.encode()), *rest) for one, of, *rest in before]
    assert sorted(after, key=str) == sorted(expected, key=str) != []


def test_what_is_mined_has_the_same_counts(shop):
    plain, hidden = kg.open(shop / "plain"), kg.open(shop / "hidden")
    for query in ("object-summary", "object-types", "relations", "directly-follows", "business-rules"):
        before, after = (graph.query(query).select_dtypes("number") for graph in (plain, hidden))
        before, after = (own.drop(columns="rank", errors="ignore") for own in (before, after))
        assert sorted(rows(after), key=str) == sorted(rows(before), key=str) != []


def test_an_exception_names_its_object_and_event_as_they_are_published(shop):
    found = kg.open(shop / "hidden").query(
        "SELECT DISTINCT ?id { [] kg:breakingCase ?id ; kg:breakingEvent/kg:concerns/kg:objectId ?id }"
    )
    assert [*found["id"]] == [opaque("o-77007", KEY.encode())]


def test_objects_values_and_links_are_in_the_order_of_the_published_ids(shop, tmp_path):
    kg.lift(shop / "shop.json", tmp_path / "e.nt", pseudonymize=True)
    text = (tmp_path / "e.nt").read_text()
    for predicate in ("#objectId", "#linksTo", "attribute/price"):
        listed = re.findall(rf"^<\S*/entity/(orders\S*)> <\S*{predicate}> (\S+)", text, re.MULTILINE)
        assert listed == sorted(listed) != []


def test_an_events_number_does_not_show_the_hash_of_an_object_with_that_number(tmp_path):
    event = {"id": "1", "type": "A", "time": "2022-01-01", "relationships": [{"objectId": "1"}]}
    objects = [{"id": "1", "type": "customer"}, *({"id": one, "type": "user"} for one in ("Ann", "ann"))]
    (log := tmp_path / "log.json").write_text(json.dumps({"events": [event], "objects": objects}))
    graph = kg.build(log, pseudonymize=True)
    [[event_id]] = rows(graph.query("SELECT ?id { ?e kg:eventId ?id }"))
    assert len({event_id, "1", *graph.query(IDS)["id"]}) == 5


def test_a_further_log_is_checked_under_its_own_ids(shop, monkeypatch):
    log = shop / "shop.json"
    plain, hidden = (kg.open(shop / name).check(log) for name in ("plain", "hidden"))
    assert set(hidden["case"]) == {"o-77007"} and len(hidden) == len(plain)
    monkeypatch.setenv(KEY_VARIABLE, "another")
    with pytest.raises(kg.InputError, match=KEY_VARIABLE):
        kg.open(shop / "hidden").check(log)


@pytest.mark.parametrize("source", ["hidden", "hidden/events.ttl"])
def test_pseudonyms_stay_when_they_are_asked_for_again(shop, tmp_path, monkeypatch, source):
    monkeypatch.setenv(KEY_VARIABLE, "another")
    kg.lift(shop / source, tmp_path / "e.ttl", pseudonymize=True)
    kg.lift(shop / "hidden", tmp_path / "once.ttl")
    assert triples(tmp_path / "e.ttl") == triples(tmp_path / "once.ttl")


@pytest.mark.parametrize("is_stored", [False, True])
def test_in_a_table_an_id_has_one_form_in_its_column_in_a_list_and_as_an_object(tmp_path, is_stored):
    log, options = planted_table(), {"object": TYPES}
    if is_stored:
        kg.build(log, tmp_path / "plain", **options)
        log, options = tmp_path / "plain", {}
    graph = kg.build(log, out := tmp_path / "out", pseudonymize=True, **options)
    assert graph.conforms and found_in(everything(out) + graph.summary().lower(), IN_OBJECTS) == []
    assert (
        ids_of(graph, "Case")
        == {*graph.query("SELECT ?id { [] kg:caseId ?id }")["id"]}
        == {*map(str, range(60))}
    )
    assert ids_of(graph, "Clerk") == {pseudonym(name, KEY.encode()) for name in STAFF}
    assert ids_of(graph, "Offer") == {opaque(str(n), KEY.encode()) for n in range(60)}
    for of_type, column in (("Offer", "offer"), ("Customer", "customer"), ("Helper", "helpers")):
        found = graph.query(f"""SELECT ?e ?cell ?id {{
            ?p kg:columnName "{column}" . {{ ?e ?p ?cell }} UNION {{ ?e kg:case [ ?p ?cell ] }}
            ?e kg:concerns [ kg:objectId ?id ; kg:objectType/rdfs:label "{of_type}" ] }} ORDER BY ?id""")
        listed = found.groupby(["e", "cell"])["id"].agg(", ".join).reset_index()
        assert [*listed["cell"]] == [*listed["id"]] != []
    kg.lift(out, tmp_path / "again.ttl", pseudonymize=True)
    assert triples(tmp_path / "again.ttl") == triples(out / "events.ttl")


def test_a_further_table_has_the_builds_cells_and_its_own_ids(tmp_path):
    graph = kg.build(log := planted_table(), tmp_path, pseudonymize=True, object=TYPES)
    further = further_log(Folder.open(tmp_path), log[:5], ReadOptions(), InProcess(slice=None)).first
    [helpers] = (set(one.values.to_pylist()) for one in further.event_attributes if one.name == "helpers")
    assert helpers == {*graph.query('SELECT ?cell { ?p kg:columnName "helpers" . [] ?p ?cell }')["cell"]}
    assert "Mark Baker" in further.objects.ids.to_pylist()


def test_a_type_stays_only_if_its_column_is_asked_for():
    graph = kg.build(planted_table(), pseudonymize=True, object=TYPES, attributes=["offer", "amount"])
    assert ids_of(graph, "Offer") == {*map(str, range(60))}
    assert all(one.startswith("x-") for name in ("Customer", "Helper") for one in ids_of(graph, name))


def test_a_table_whose_people_are_only_objects_needs_no_originator():
    log = planted_table().drop(columns="resource")
    graph = kg.build(log, pseudonymize=True, object=TYPES[:2])
    assert "baker" not in graph.summary().lower()
    with pytest.raises(kg.InputError, match="no originators"):
        kg.build(log, pseudonymize=True, object=TYPES[:1])


def test_where_types_share_their_ids_an_unusual_event_names_the_object_that_it_is_about():
    events = [
        (str(n), label, who if (n, label) != (2, "Place") else "2")
        for n in range(1, 80)
        for label, who in (("Place", "1"), ("Pay", "2"))
    ]
    log = pd.DataFrame(events, columns=["order", "activity", "clerk"])
    options = {"case": "none", "object": ["Order=order", "Clerk=clerk"], "originator": "Clerk", "clusters": 2}
    found = kg.build(log, pseudonymize=True, **options).query("unusual-events")
    assert set(found["case"]) == {opaque("2", KEY.encode())}


def test_an_exception_names_an_object_as_it_is_published_although_a_case_has_the_same_id(tmp_path):
    rule = "For each “Offer” object, “Ask Volkov” happens only after “Offer to Baker”."
    (curation := tmp_path / "c.ttl").write_text(
        f'[] <https://w3id.org/log2kg#writtenRule> "{rule}" .', "utf-8"
    )
    graph = kg.build(planted_table(), pseudonymize=True, object=TYPES, curation=curation)
    found = graph.query('SELECT ?id { [] kg:exceptionTo/kg:status "written" ; kg:breakingCase ?id }')
    assert [*found["id"]] == [opaque("7", KEY.encode())]


def test_a_type_an_attribute_and_the_ids_of_events_stay_if_they_are_asked_for(shop, tmp_path):
    log, kept = shop / "shop.json", ["Orders", "born", "ocel:eid"]
    graph = kg.build(log, tmp_path, pseudonymize=True, attributes=kept)
    assert "o-77001" in ids_of(graph, "orders")
    # The patients' names are not read, so one that stands in a label is not known for a name.
    left = ["alice", "bruno", "chlo[eé]", "ashgrove", "1971-03-04", "77001"]
    assert found_in(everything(tmp_path), IN_OBJECTS) == left
