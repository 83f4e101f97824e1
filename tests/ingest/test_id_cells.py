import pyarrow as pa
import pytest

from kg.ingest.id_cells import Ids


def listed(cells, separator=None):
    ids = Ids.of(pa.array(cells), separator)
    found = [[] for _ in cells]
    for row, name in zip(ids.rows, ids.names.take(ids.codes).to_pylist(), strict=True):
        found[row].append(name)
    return found


@pytest.mark.parametrize(
    "cell",
    [
        "a,b",
        "a;b",
        "a; b;",
        "a|b",
        "a\nb",
        "['a', 'b']",
        '["a","b"]',
        "[a, b]",
        "{a,b}",
        "['a' 'b']",
        "a,b,a",
    ],
)
def test_a_cell_may_list_several(cell):
    assert listed([cell, None, "c"]) == [["a", "b"], [], ["c"]]


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        ([["a,b", "NA", "c"], None], ["a,b", "c"]),
        (["i-1, i-2", "i-3"], ["i-1", "i-2"]),
        (["i-1 i-2", "i-3"], ["i-1", "i-2"]),
        (["101,102", "103"], ["101", "102"]),
        (["Echo, iPad Air", "Echo", "iPad Air"], ["Echo", "iPad Air"]),
        (["Acme, Inc., Beta", "Beta", "Acme, Inc."], ["Acme, Inc.", "Beta"]),
        (["Smith, John;Doe, Jane", "Roe, Ann"], ["Smith, John", "Doe, Jane"]),
        (["['Acme, Inc.', \"O'Brien\"]", "[]"], ["Acme, Inc.", "O'Brien"]),
        (['["caf\\u00e9", "b"]'], ["café", "b"]),
        (["[11.0, nan, 12]"], ["11", "12"]),
    ],
)
def test_a_list_is_cut_between_its_ids(cells, first):
    assert listed(cells)[0] == first


@pytest.mark.parametrize(
    "cells",
    [
        ["Acme, Inc.", "Beta, Inc.", "Gamma"],
        ["Smith, John", "Smith, Jane", "Doe, John"],
        ["1,001", "1,250", "999"],
        ["4500001|10", "4500001|20", "4500002|10"],
        ["travel permit 12", "travel permit 13"],
        ["007", "7", "7.5"],
    ],
)
def test_an_id_is_not_cut_without_evidence(cells):
    assert listed(cells) == [[cell] for cell in cells]


def test_a_known_separator_needs_no_evidence():
    assert listed(["Echo, Kindle"], ", ") == [["Echo", "Kindle"]]


def test_words_for_no_value_are_no_ids_and_11_is_11_however_written():
    cells = ["NA", "UNKNOWN", "Missing", " ", "-", "null", "11", "11.0", " 11.00"]
    assert listed(cells) == [[]] * 6 + [["11"]] * 3
