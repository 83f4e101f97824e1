import collections
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.ingest.options import ReadOptions
from kg.sources.ocel.json_2 import MemberColumns
from kg.sources.ocel.json_members import members
from kg.sources.ocel.json_values import decode
from kg.sources.ocel.parts import OcelParts
from kg.sources.registry import classify
from tests.ingest.plain import load, refusal, values
from tests.sources.ocel.encodings import expected, found, json_2, raw_of

TIME = "2024-03-01T09:00:00Z"


def event(key, **more):
    return {"id": key, "type": "A", "time": TIME, "relationships": [{"objectId": "o"}]} | more


def log(*events, objects=({"id": "o", "type": "order"},)):
    """An event to a line, from line 2 on."""
    return '{"events": [\n' + ",\n".join(map(json.dumps, events)) + f'], "objects": {json.dumps(objects)}}}'


def valued(*given):
    return log(*(event(n, attributes=[{"name": "x", "value": value}]) for n, value in enumerate(given)))


TEXT = st.text('"\\[]{},:\n é', max_size=4)
MEMBER = st.dictionaries(TEXT, st.recursive(TEXT, lambda inner: st.lists(inner, max_size=2)), max_size=3)


@given(
    st.lists(MEMBER, max_size=4), st.lists(MEMBER, max_size=4), st.sampled_from([None, 1]), st.integers(1, 9)
)
def test_members_are_those_of_a_plain_parser_wherever_the_blocks_end(first, second, indent, size):
    text = json.dumps({"a": first, "note": '"[', "b": dict(enumerate(second))}, indent=indent).encode()
    batches = list(members("log", (text[at : at + size] for at in range(0, len(text), size))))
    own = [(batch.section, *one) for batch in batches for one in zip(batch.texts, batch.lines, strict=True)]
    assert [(section, json.loads(one)) for section, one, _ in own] == [("a", m) for m in first] + [
        ("b", m) for m in second
    ]
    assert all(one.split(b"\n")[0] in text.split(b"\n")[line - 1] for _, one, line in own)


SCALAR = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXT
VALUE = st.fixed_dictionaries(
    {}, optional={"name": st.sampled_from("ab"), "time": TEXT, "value": SCALAR | st.just('"value": 1')}
)
LINK = st.fixed_dictionaries({}, optional={"objectId": TEXT, "qualifier": st.none() | TEXT, "value": SCALAR})
OBJECT = st.fixed_dictionaries(
    {"id": st.sampled_from("xyz")},
    optional={
        "type": TEXT,
        "attributes": st.lists(VALUE, max_size=3),
        "relationships": st.none() | st.lists(LINK, max_size=2),
    },
)


@given(st.lists(OBJECT, min_size=1, max_size=4), st.sampled_from([None, 1]))
def test_arrow_reads_what_the_plain_parser_does(objects, indent):
    def read(columns):
        columns.add_objects(parts := OcelParts("log"), None)
        own = parts.raw().objects
        rows = (table.to_pylist() for table in (own.objects, own.values, own.links))
        return [collections.Counter(map(str, table)) for table in rows], own.datatypes

    quick = MemberColumns.by_arrow([json.dumps(one, indent=indent).encode() for one in objects])
    assert read(quick) == read(MemberColumns.of("log", decode(json.dumps(objects))))


@pytest.mark.parametrize(
    "style", [{"indent": 2}, {"sort_keys": True, "ensure_ascii": False}, {"separators": ",:"}]
)
def test_the_layout_does_not_matter(write, style):
    assert found(write(json_2(**style), "log.json")) == expected("2.0")


def test_a_log_of_many_batches_keeps_each_link_with_its_event(write):
    events = [event(n, relationships=[{"objectId": n + k} for k in range(n % 3)]) for n in range(15_000)]
    own = found(write(log(*events), "log.json"))["of_events"]
    assert own == {(str(n), str(n + k), None) for n in range(15_000) for k in range(n % 3)}


def test_ids_may_be_numbers_and_sections_absent_or_null(write):
    events = [
        event(1, relationships=[{"objectId": 7.0}, {"objectId": "7.0"}]),
        event(2, relationships=None, attributes=None),
    ]
    own = found(write(log(*events, objects=[{"id": 7, "type": 5}]), "log.json"))
    assert (own["of_events"], own["objects"]) == ({("1", "7", None), ("1", "7.0", None)}, {("7", "5", "7")})


@pytest.mark.parametrize(
    ("given", "typed"),
    [
        ([1, "2", None, float("nan")], ("integer", ["1", "2", None, None])),
        ([True, False], ("boolean", ["true", "false"])),
        ([1.5e12, 0.25], ("decimal", ["1500000000000", "0.25"])),
        ([1, True, "x"], ("string", ["1", "true", "x"])),
        ([[1, 2], 3], ("integer", [["1", "2"], ["3"]])),
    ],
)
def test_values_of_any_kind_may_share_a_name(write, given, typed):
    assert values(load(write(valued(*given), "log.json"))[0].event_attributes) == {"x": typed}


def test_nested_values_get_dotted_names_and_an_attribute_may_be_named_like_a_role(write):
    attributes = [{"name": "to", "value": {"city": "Ulm"}}, {"name": "ocel:activity", "value": "B"}]
    [own] = found(write(log(event(1, attributes=attributes)), "log.json"))["events"]
    assert (own["to.city"], own["ocel:activity"], own["ocel:activity (2)"]) == ("Ulm", "A", "B")


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (event("e2", time=None), "it has no time"),
        (event("e2", type=""), "it has no activity"),
        (event(None), "it has no id"),
        (event("e1", type="B"), "its id is that of another event, on line 2"),
        (event("e2", relationships=["o"]), "it does not have the form"),
        (event(["e2"]), "it does not have the form"),
        (event("e2", attributes={"x": 1}), "it does not have the form"),
        (event("\ud83d"), "it holds half of a surrogate pair"),
    ],
)
def test_a_bad_event_is_a_bad_row(write, bad, reason):
    path = write(log(event("e1"), bad, event("e3")), "log.json")
    assert f"log.json, line 3: {reason}" in refusal(path)
    read, account = load(path, skip_bad_rows=True)
    assert (len(read), len(read.objects.of_events.target), len(account.bad_rows)) == (2, 2, 1)


def test_an_event_under_a_taken_id_keeps_its_links_in_its_bad_row(write):
    path = write(log(event("e"), event("e", type="B", relationships=[{"objectId": "p"}])), "log.json")
    [bad] = raw_of(path).bad_rows
    assert json.loads(bad.row)["ocel:omap"] == [{"object": "p", "qualifier": None}]
    assert found(path)["of_events"] == {("e", "o", None)}


def test_an_event_that_is_stated_twice_counts_once_with_all_its_links(write):
    path = write(log(event("e"), event("e", relationships=[{"objectId": "p"}])), "log.json")
    assert found(path)["of_events"] == {("e", "o", None), ("e", "p", None)}
    assert load(path)[1].left_out["repeated events"] == 1


def test_a_key_that_version_1_has_twice_is_noticed(write):
    one, other = (json.dumps({"ocel:activity": name, "ocel:timestamp": TIME}) for name in "AB")
    path = write(f'{{"ocel:events": {{"e": {one}, "e": {other}}}}}', "log.json")
    assert "line 2: its id is that of another event, on line 1" in refusal(path)


def test_a_link_without_an_id_is_reported(write):
    raw = raw_of(write(log(event("e", relationships=[{"qualifier": "q"}])), "log.json"))
    assert len(raw.objects.of_events) == 0 and "lack an id were left out: log.json has 1." in raw.notes[0]


def test_broken_json_is_refused_with_its_line(write):
    text = log(event("e1"), event("e2")).replace('"e2",', '"e2"')
    assert "log.json, line 3: this is not OCEL's JSON (Expecting ',' delimiter" in refusal(
        write(text, "log.json")
    )
    assert "no events" in refusal(write("{}", "log.jsonocel"))


def test_another_encoding_must_be_named(write):
    path = write(log(event("e")).replace('"A"', '"Prüfen"').encode("cp1252"), "log.json")
    assert "line 2: this is not utf-8 text. Name its encoding" in refusal(path)
    assert found(path, encoding="cp1252")["events"][0]["ocel:activity"] == "Prüfen"


def test_json_lines_with_like_keys_are_no_ocel(write):
    line = json.dumps({"case": 1, "activity": "A", "events": [{"id": 1, "type": "x"}]})
    assert classify(write(f"{line}\n{line}\n", "log.json"), ReadOptions())[0].format == "JSON Lines"
