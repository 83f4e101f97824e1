import re

import pandas as pd
import pytest

import kg
from kg.execution.sites import InProcess
from kg.folder.folder import Folder
from kg.ingest.options import ReadOptions
from kg.jobs.intake import further_log
from kg.log.pseudonyms import KEY_VARIABLE
from kg.log.storage import StoredPart
from tests.log.planted import FAULTS, OPTIONS, everything, found_in, planted_log
from tests.support import DATA, ROOT, frame, rows, run

EXAMPLE = ROOT / "examples" / "insurance.csv"


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "a secret")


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


def test_full_names_go_even_from_columns_that_are_asked_for_and_from_the_settings(tmp_path):
    log = frame(
        "AB",
        "AB",
        originator=["Annika Berg", "Bertram", "Bertram", "Annika Berg"],
        approver=["Bertram", "Outsider", "Annika Berg", "Bertram"],
        comment=["ask ANNIKA BERG first", "bertram@example.org", "Bertramstrasse", "fine"],
    ).replace({"case": {"c0": "Bertram-1"}})
    graph = kg.build(
        log, tmp_path, pseudonymize=True, where="approver=Bertram", attributes="approver,comment"
    )
    assert set(re.findall(r"annika|outsider|bertram\w*", everything(tmp_path))) == {"bertramstrasse"}
    joined = graph.query("SELECT ?e { ?e attribute:approver ?name . ?originator rdfs:label ?name }")
    assert len(joined) == 3


def test_lift_hides_names_and_bad_rows_keep_only_their_lines(tmp_path):
    kg.lift(DATA / "cases" / "bad-times.csv", tmp_path / "e.nt", pseudonymize=True, skip_bad_rows=True)
    assert "r1" not in everything(tmp_path)
    assert list(pd.read_csv(tmp_path / "e.nt.bad-rows.csv")["line"]) == [3, 6, 9]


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
    graph = kg.build(log, tmp_path, pseudonymize=True, attributes=["before", "note"])
    assert re.findall(r"1090\d+|田中", (tmp_path / "events.ttl").read_text("utf-8")) == ["109010"]
    assert len(graph.query("SELECT ?e { ?e attribute:before ?name . ?originator rdfs:label ?name }")) == 2


def test_a_log_without_originators_is_refused_while_other_columns_could_hold_names():
    with pytest.raises(kg.InputError, match="--originator"):
        kg.build(frame("AB", Bearbeiterin=["Ann", "Bea"]), pseudonymize=True, originator="none")


def test_the_originators_of_cases_that_a_filter_leaves_out_go_too(tmp_path):
    log = frame("AB", "A", originator=["Alice", "Alice", "Bobby"], approver=["Bobby", "nobody", "nobody"])
    kg.build(log, tmp_path, pseudonymize=True, ends_with="B")
    assert "bobby" not in everything(tmp_path)


def stored(folder):
    return StoredPart(*Folder.open(folder).stored_log()[0]).read()


def table(log):
    """Each event as text, without its case's id."""
    columns = {role: getattr(log, role).text for role in ("activity", "originator", "lifecycle")}
    columns |= {one.name: one.values for one in log.event_attributes}
    columns |= {one.name: one.values.take(log.case) for one in log.case_attributes}
    return pd.DataFrame({name: values.to_pylist() for name, values in sorted(columns.items())})


def test_no_file_of_a_build_and_no_line_of_its_summary_has_anything_that_was_planted(tmp_path):
    log = planted_log(tmp_path)
    options = {**OPTIONS, "curation": FAULTS / "pseudonyms-curation.ttl"}
    kg.build(log, tmp_path / "plain", **options)
    assert found_in(everything(tmp_path / "plain"), missing=True) == []
    graph = kg.build(log, tmp_path / "out", pseudonymize=True, **options)
    assert graph.conforms and len(graph.query("SELECT * { ?e kg:position 1 }")) == 12  # makes the index
    text = everything(tmp_path / "out") + graph.summary().lower()
    assert found_in(text) == [] and "leaver" not in text
    assert any("Team of p-" in cluster for cluster in graph.query("clusters")["cluster"])


def test_nor_has_anything_that_lift_writes_or_prints(tmp_path):
    (out := tmp_path / "out").mkdir()
    result = run("lift", planted_log(tmp_path), "-o", out / "e.nt", "--pseudonymize", "--skip-bad-rows")
    assert len(list(out.iterdir())) == 2, result.stderr
    assert found_in(everything(out) + result.stdout.lower()) == []


def test_lift_computes_no_fingerprint(tmp_path, monkeypatch):
    monkeypatch.delattr("hashlib.scrypt")
    kg.lift(frame("A", originator="Ann"), tmp_path / "e.nt", pseudonymize=True)
    assert "p-" in everything(tmp_path)


def test_the_summary_says_what_became_of_each_column():
    log = frame("AB", originator=["Ann", "Bob"], checked=["Bob", "Ann"], note=["so", "and so"], cost=[1, 2])
    log = pd.concat([log.assign(qty=["1", "2"]), log.assign(case="c1", qty=["3", "Start"])])
    summary = " ".join(kg.build(log, pseudonymize=True).summary().split())
    assert "only the text among them was replaced with hashes, in 'qty'." in summary
    assert "columns of people: 'checked'." in summary
    assert "replaced with hashes in 'note'." in summary
    assert "Kept, as quantities, times or codes: 'cost'." in summary


def test_a_column_that_is_asked_for_stays_and_so_do_the_labels_and_the_case_ids(tmp_path):
    log = frame(["Ask Moreau"], originator="Alice Moreau", mail="zed@corp.example").assign(case="Zed Young")
    graph = kg.build(log, tmp_path, pseudonymize=True, attributes=["mail", "Activity", "case"])
    assert set(table(stored(tmp_path)).iloc[0]) > {"Ask Moreau", "zed@corp.example"}
    assert stored(tmp_path).case_ids.to_pylist() == ["Zed Young"]
    assert "may name someone: the activities, the case ids, 'mail'." in " ".join(graph.summary().split())


def test_no_quantity_changes_although_small_numbers_are_originators(tmp_path):
    kg.build(log := FAULTS / "pseudonyms-quantity.csv", tmp_path, pseudonymize=True)
    assert list(table(stored(tmp_path))["quantity"]) == list(pd.read_csv(log, dtype=str)["quantity"])


def test_an_approvers_id_becomes_the_pseudonym_that_they_have_as_an_originator(tmp_path):
    kg.build(FAULTS / "pseudonyms-approver.csv", tmp_path, pseudonymize=True)
    assert not re.search(r"\b(56087\d|9900\d\d)\b", everything(tmp_path))
    events = table(stored(tmp_path))
    assert (sum(events["approver"] == events["originator"]), events["approver"].nunique()) == (1, 21)


def test_a_text_that_can_be_guessed_gives_no_pseudonym_away(tmp_path):
    log = frame(["Send Bill", "Pay"], originator=["Bill", "B"], grade=["B", "C"])
    kg.build(log, tmp_path, pseudonymize=True)
    events = table(stored(tmp_path))
    assert re.fullmatch(r"Send x-\w+", events["activity"][0]) and events["grade"][0].startswith("x-")
    assert not any(name[2:] in events["activity"][0] + events["grade"][0] for name in events["originator"])


def test_cases_that_are_people_do_not_keep_the_order_of_their_names(tmp_path):
    people = [name for name in ("Ann", "Bob", "Cyd", "Dee", "Eve") for _ in "AB"]
    kg.build(
        frame(*["AB"] * 5, originator=people, n=range(10)).assign(case=people), tmp_path, pseudonymize=True
    )
    log = stored(tmp_path)
    assert log.case_ids.to_pylist() == log.originator.names.to_pylist() == list(table(log)["originator"][::2])
    assert list(table(log)["activity"]) == ["AB"[int(n) % 2] for n in table(log)["n"]] == list("AB" * 5)


def test_names_that_only_another_column_has_go_from_labels_headings_and_curated_names(tmp_path, write):
    curation = write(
        """@prefix kg: <https://w3id.org/log2kg#> .
        [] kg:forMember "U1" ; kg:curatedName "Alice Moreau's team" .""",
        "curation.ttl",
    )
    columns = {
        "originator": ["U1", "U2", "U3"] * 5,
        "col7": ["Alice Moreau", "Bruno Kessler", "Ann Smith"] * 5,
        "reviewers": "Carla Jimenez; Zed Quillon",
        "Approved by Smith": 1,
    }
    log = frame(*[["Ask Jimenez", "Kessler review", "Pay"]] * 5, **columns)
    kg.build(log, out := tmp_path / "out", pseudonymize=True, curation=curation)
    assert not re.search("alice|moreau|kessler|smith|jimenez", everything(out))
    kg.build(log, out, pseudonymize=True, attributes="col7")
    assert list(table(stored(out))["col7"]) == columns["col7"]


def test_a_common_word_that_opens_a_label_or_is_in_a_heading_names_nobody(tmp_path):
    kept = ["Price change", "Bill customer", "Mark as paid", "mark_as_paid", "Change price"]
    hidden = [
        "Mark",
        "Mark's turn",
        "Mark approves",
        "Baker audit",
        "Ask Bill",
        "Bill review",
        "Moreau review",
    ]
    people = ["Bill Price", "Mark Baker", "Alice Moreau"] * 4
    kg.build(frame(kept + hidden, originator=people, **{"Unit Price": 1}), tmp_path, pseudonymize=True)
    events = table(stored(tmp_path))
    assert [label for label in events["activity"] if "x-" not in label] == kept and "Unit Price" in events


def test_a_column_that_repeats_the_labels_has_no_names_although_each_activity_has_its_own_originator(
    tmp_path,
):
    log = frame(*[["Drehen", "Schleifen"]] * 20, originator=["M1", "M2"] * 20)
    kg.build(log.assign(step=log["activity"]), tmp_path, pseudonymize=True)
    assert stored(tmp_path).activity.names.to_pylist() == ["Drehen", "Schleifen"]


def test_a_curation_file_goes_by_the_real_labels(write):
    curation = write(
        """@prefix kg: <https://w3id.org/log2kg#> .
        [] kg:forActivity "Ask Moreau" ; kg:curatedObject "advice of Moreau" .""",
        "curation.ttl",
    )
    graph = kg.build(frame(["Ask Moreau"], originator="Alice Moreau"), pseudonymize=True, curation=curation)
    assert re.fullmatch(r"advice of x-\w+", graph.query("labels")["object"][0])


@pytest.mark.parametrize("options", [{}, {"attributes": ["ascii", "note", "deputy"]}])
@pytest.mark.parametrize("again", [False, True])
def test_a_further_log_has_the_builds_published_form_and_its_own_case_ids(tmp_path, options, again):
    whole = pd.read_csv(planted_log(tmp_path), dtype=str).dropna(subset="activity").assign(n=range(36))
    options = {"attributes": [*options["attributes"], "n"]} if options else {}
    kg.build(whole, out := tmp_path / "out", pseudonymize=True, **options)
    if again:
        kg.build(out, out, pseudonymize=True)
    # Bruno Kessler does nothing in these rows, and is named in their labels and columns.
    part = whole[whole["originator"] != "Bruno Kessler"].assign(new="Zed")
    further = further_log(Folder.open(out), part, ReadOptions(), InProcess(slice=None)).first
    expected = table(stored(out)).set_index("n").loc[part["n"].astype(str)].sort_index()
    pd.testing.assert_frame_equal(table(further).set_index("n").sort_index(), expected)
    assert set(further.case_ids.to_pylist()) == set(part["case"])


@pytest.mark.parametrize(("label", "lacking"), [("Ask Moreau", "labels"), ("Ask", "column 'note'")])
def test_without_the_key_a_further_log_is_refused_wherever_it_would_differ(
    tmp_path, monkeypatch, label, lacking
):
    log = frame([label], originator="Alice Moreau", note="so")
    graph = kg.build(log, tmp_path, pseudonymize=True)
    monkeypatch.delenv(KEY_VARIABLE)
    with pytest.raises(kg.InputError, match=f"{lacking}.*{KEY_VARIABLE}"):
        further_log(Folder.open(tmp_path), log, ReadOptions(originator="none"), InProcess(slice=None))
    if label == "Ask":  # a prediction needs no other column
        assert graph.predict(log, originator="none")["activity"][0] == "(end)"


def test_a_build_of_lifted_pseudonyms_knows_which_columns_have_them(tmp_path):
    log = frame("AB", originator=["Ann", "Bob"], by=["Bob", "Zed"], note=["so", "3 or 4"], size=["2", "big"])
    kg.lift(log, tmp_path / "e.ttl", pseudonymize=True)
    kg.build(tmp_path / "e.ttl", out := tmp_path / "out")
    further = further_log(Folder.open(out), log, ReadOptions(), InProcess(slice=None)).first
    pd.testing.assert_frame_equal(table(further), table(stored(out)))
