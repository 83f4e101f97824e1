import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg import arrays
from kg.sources.ocel.references import listed, qualified
from tests.ingest.plain import load, refusal, values
from tests.sources.ocel.encodings import SAVED, found, frames

TIME = "2024-03-01T09:00:00Z"
NAME = st.text("a1 ,'\"\\/#{}[]\n\x7fé😀", min_size=1, max_size=5).map(lambda name: f"x{name}x")


def version_1(write, *cells, **columns):
    own = {"ocel:activity": "A", "ocel:timestamp": TIME, "ocel:type:order": cells} | columns
    return write(pd.DataFrame(own).to_csv(index=False))


def version_2(write, *rows):
    return write(pd.DataFrame(rows, columns=["id", "activity", "timestamp", "ot:order"]).to_csv(index=False))


@given(st.lists(NAME, max_size=3), st.sampled_from([repr, json.dumps, lambda ids: repr(tuple(ids))]))
def test_a_list_gives_back_its_ids(ids, spell):
    table, is_sound = listed(arrays.strings([spell(ids)]))
    assert (table["object"].to_pylist(), is_sound.tolist()) == (ids, [True])


@given(st.lists(st.tuples(NAME, NAME, st.dictionaries(NAME, NAME).map(json.dumps)), max_size=3))
def test_references_give_back_their_parts(references):
    escapes = {ord(mark): "\\" + mark for mark in "/#{\\"}
    cell = "/".join(f"{key.translate(escapes)}#{how.translate(escapes)}{own}" for key, how, own in references)
    table, is_sound = qualified(arrays.strings([cell]))
    assert ([tuple(row.values())[1:] for row in table.to_pylist()], is_sound.tolist()) == (references, [True])


@pytest.mark.parametrize(
    "cell", ["[1, b]", "['1' 'b']", "{'1', 'b'}", "[np.int64(1), np.str_('b')]", "[1.0, nan, b]"]
)
def test_lists_are_spelt_in_many_ways(cell):
    assert listed(arrays.strings([cell])).table["object"].to_pylist() == ["1", "b"]


def test_types_may_share_ids_and_events_may_have_none(write):
    log, _ = load(version_1(write, "['1']", "['2']", **{"ocel:type:item": ["['1']", "['3']"]}))
    assert (log.objects.ids.to_pylist(), log.objects.of_events.target.tolist()) == (
        ["1", "3", "1", "2"],
        [0, 2, 1, 3],
    )


def test_a_second_file_may_hold_the_objects(write):
    events, objects = (
        write(SAVED["1.csv"][2]()),
        write(frames()["objects"].to_csv(index=False), "objects.csv"),
    )
    log, _ = load([events, objects])
    assert (len(log), len(log.objects.ids), len(log.objects.histories)) == (3, 4, 3)


def test_a_file_with_semicolons_may_have_decimal_commas(write):
    text = f"ocel:eid;ocel:activity;ocel:timestamp;ocel:type:order;kg\ne;A;{TIME};['a', 'b'];3,5\n\n"
    assert values(load(write(text))[0].event_attributes) == {"kg": ("decimal", ["3.5"])}


def test_values_in_an_events_row_hold_from_its_time(write):
    assert found(version_2(write, ("e", "A", TIME, 'o#q{"n": 1.50}')))["values"] == {("o", "n", TIME, "1.50")}


@pytest.mark.parametrize("cell", ["a//b", "#q", 'a{"n": 1', "a{n}", "a\\", 'a{"n": "\\ud83d"}'])
def test_a_cell_that_does_not_parse_is_a_bad_row(write, cell):
    path = version_2(write, ("e", "A", TIME, "o"), ("f", "A", TIME, f"p/{cell}"))
    assert "log.csv, line 3: its 'ot:order' is not a list of objects" in refusal(path)
    assert load(path, skip_bad_rows=True)[0].objects.ids.to_pylist() == ["o"]


def test_a_list_that_is_cut_short_and_half_an_event_are_bad_rows(write):
    assert "line 3: its 'ocel:type:order' is not a list" in refusal(version_1(write, "['a']", "['a', 'b"))
    assert "line 3: it has no activity" in refusal(
        version_2(write, ("e", "A", TIME, "o"), ("f", "", TIME, "o"))
    )
