import pytest

import kg
from tests.support import frame, rows, run

PAST = frame(*["ABC"] * 8, *["ABD"] * 2, originator="r")


def test_the_likeliest_activity_comes_first_and_the_end_is_an_outcome():
    table = kg.build(PAST).predict(frame("AB", "ABC"), top=2)
    assert rows(table, "case", "rank", "activity")[:3] == [("c0", 1, "C"), ("c0", 2, "D"), ("c1", 1, "(end)")]
    assert table["probability"][0] == pytest.approx(0.8, abs=0.1)


def test_the_command_gives_the_same(tmp_path):
    kg.build(PAST, tmp_path / "out")
    frame("AB").to_csv(tmp_path / "running.csv", index=False)
    result = run("predict", tmp_path / "out", tmp_path / "running.csv", "--top", 1, "--format", "csv")
    header, row = result.stdout.splitlines()
    assert (header, row[:10]) == ("case,rank,activity,probability", "c0,1,C,0.7")


def test_cases_of_another_process_are_refused():
    with pytest.raises(kg.InputError, match="--activity"):
        kg.build(PAST).predict(frame("XY"))


def test_a_build_with_pseudonyms_needs_its_key(monkeypatch):
    monkeypatch.delenv("KG_PSEUDONYM_KEY", raising=False)
    with pytest.raises(kg.InputError, match="KG_PSEUDONYM_KEY"):
        kg.build(PAST, pseudonymize=True).predict(frame("AB", originator="r"))


def test_a_case_that_has_only_begun_is_predicted_alike_alone_and_among_others():
    graph = kg.build(frame(*["AABB"] * 5, lifecycle=["start", "complete"] * 10))
    alone = graph.predict(frame("A", lifecycle="start"), top=1)
    among = graph.predict(frame("A", "A", lifecycle=["start", "complete"]), top=1)
    assert rows(alone) == rows(among)[:1]
    assert list(alone["activity"]) == ["A"]
