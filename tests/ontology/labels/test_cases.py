import json

import kg
from tests.support import DATA, rows

CASES = DATA / "cases"
EXPECTED = json.loads((CASES / "cases.json").read_text("utf-8"))


def splits(graph):
    return {label: parts for label, *parts in rows(graph.query("labels"), "activity", "action", "object")}


def test_a_noun_that_opens_a_label_is_not_its_action():
    found = splits(kg.build(CASES / "noun-first-labels.csv"))
    expected = EXPECTED["noun-first-labels.csv"]["labels"]
    assert {label: found[label] for label in expected} == expected


def test_no_english_rule_changes_a_spanish_word(tmp_path):
    found = splits(kg.build(CASES / "foreign-words.csv", tmp_path))
    assert found["Revision final"][1] == "Revision final"
    assert [found[f"{verb} factura"] for verb in ("Aprobar", "Pagar", "Recibir")] == [
        [verb, "factura"] for verb in ("Aprobar", "Pagar", "Recibir")
    ]
    ontology = (tmp_path / "ontology.ttl").read_text("utf-8")
    assert "ClienteSoli" in ontology
    assert not any(text in ontology for text in EXPECTED["foreign-words.csv"]["ontology_lacks"])
