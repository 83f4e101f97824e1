import re

import pandas as pd
import pyarrow.parquet as pq
import pytest

import kg
from kg.log.pseudonyms import KEY_VARIABLE
from tests.support import DATA, ROOT, frame, rows

EXAMPLE = ROOT / "examples" / "insurance.csv"


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "a secret")


def everything(folder):
    """All the text of its files, the compressed ones too."""
    files = [path for path in folder.rglob("*") if path.is_file()]
    stored = [str(pq.read_table(path).to_pylist()) for path in files if path.suffix == ".parquet"]
    return "".join([*stored, *(path.read_bytes().decode(errors="ignore") for path in files)]).lower()


def test_the_model_and_the_clusters_stay_and_no_name_does(example, tmp_path):
    plain, hidden = kg.open(example), kg.build(EXAMPLE, tmp_path, pseudonymize=True)
    text = everything(tmp_path)
    assert not any(name.lower() in text for name in plain.query("clusters")["originator"])
    assert "a secret" not in text
    for query in ("directly-follows", "fuzzy-model", "concepts", "cluster-models"):
        assert hidden.query(query).equals(plain.query(query))
    by_event = (
        "SELECT ?e ?who ?n { ?e kg:originator ?o . ?o rdfs:label ?who ; kg:cluster/kg:number ?n } ORDER BY ?e"
    )
    before, after = plain.query(by_event), hidden.query(by_event)
    assert before["n"].equals(after["n"])
    pseudonym = dict(zip(before["who"], after["who"], strict=True))
    for query in ("suggestions", "unusual-events"):
        renamed = plain.query(query).replace({"originator": pseudonym})
        assert set(rows(hidden.query(query))) == set(rows(renamed))
    assert hidden.predict(EXAMPLE).equals(plain.predict(EXAMPLE))


def test_the_order_of_the_real_names_does_not_show(tmp_path):
    kg.build(EXAMPLE, tmp_path, pseudonymize=True)
    for file, pattern in (("events.ttl", "^originator:(\\S+)"), ("model.ttl", "^profile:([^.]+)")):
        listed = re.findall(pattern, (tmp_path / file).read_text(), re.MULTILINE)
        assert listed == sorted(listed) != []


def test_names_go_from_other_columns_from_text_and_from_the_settings(tmp_path):
    log = frame(
        "AB",
        "AB",
        originator=["Annika Berg", "Bertram", "Bertram", "Annika Berg"],
        approver=["Bertram", "Outsider", "Annika Berg", "Bertram"],
        comment=["ask ANNIKA BERG first", "bertram@example.org", "Bertramstrasse", "fine"],
    ).replace({"case": {"c0": "Bertram-1"}})
    graph = kg.build(log, tmp_path, pseudonymize=True, where="approver=Bertram")
    assert set(re.findall(r"annika|outsider|bertram\w*", everything(tmp_path))) == {"bertramstrasse"}
    joined = graph.query("SELECT ?e { ?e attribute:approver ?name . ?originator rdfs:label ?name }")
    assert len(joined) == 3


def test_lift_hides_names_and_bad_rows_keep_only_their_lines(tmp_path):
    kg.lift(DATA / "cases" / "bad-times.csv", tmp_path / "e.nt", pseudonymize=True, skip_bad_rows=True)
    assert "r1" not in everything(tmp_path)
    assert list(pd.read_csv(tmp_path / "e.nt.bad-rows.csv")["line"]) == [3, 6]


def test_pseudonyms_depend_on_the_key_and_are_random_without_one(monkeypatch):
    def pseudonym():
        return kg.build(frame("A", originator="Ann"), pseudonymize=True).query("clusters")["originator"][0]

    keyed = {pseudonym(), pseudonym()}
    monkeypatch.delenv(KEY_VARIABLE)
    assert (len(keyed), len(keyed | {pseudonym(), pseudonym()})) == (1, 3)


def test_numeric_ids_go_in_any_spelling_and_names_from_text_without_spaces(tmp_path):
    log = frame(
        "ABCD",
        originator=["10900", "10901", "田中", "10900"],
        before=["", "10900.0", "10901.0", "7.0"],
        note=["田中さんが確認", "by 10901さん", "", "109010"],
    )
    graph = kg.build(log, tmp_path, pseudonymize=True)
    assert re.findall(r"1090\d+|田中", (tmp_path / "events.ttl").read_text("utf-8")) == ["109010"]
    assert len(graph.query("SELECT ?e { ?e attribute:before ?name . ?originator rdfs:label ?name }")) == 2


def test_a_log_without_originators_is_refused_while_other_columns_could_hold_names():
    with pytest.raises(kg.InputError, match="--originator"):
        kg.build(frame("AB", Bearbeiterin=["Ann", "Bea"]), pseudonymize=True, originator="none")


def test_the_originators_of_cases_that_a_filter_leaves_out_go_too(tmp_path):
    log = frame("AB", "A", originator=["Alice", "Alice", "Bobby"], approver=["Bobby", "nobody", "nobody"])
    kg.build(log, tmp_path, pseudonymize=True, ends_with="B")
    assert "bobby" not in everything(tmp_path)
