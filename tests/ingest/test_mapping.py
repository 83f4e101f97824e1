"""A further log is read as the build read its own."""

import pandas as pd
import pytest

import kg
from kg.folder.folder import Folder
from kg.ingest.options import ReadOptions
from kg.jobs.reading import further_log
from kg.log.pseudonyms import KEY_VARIABLE
from tests.ingest.plain import clock, names, traces, values
from tests.support import frame, rows, run


@pytest.fixture
def reads(write, tmp_path):
    """Builds the first text, and gives the second as that build reads it."""

    def reads(first, second, *, then=None, **options):
        kg.build(write(first, "first.csv"), tmp_path / "out", **options)
        given = write(second, "second.csv")
        return further_log(Folder.open(tmp_path / "out"), given, ReadOptions(**then or {}), people=None)

    return reads


def test_the_command_takes_a_file_with_the_builds_columns(write, tmp_path):
    kg.build(write("ref,step\n1,A\n1,B\n"), tmp_path / "out", case="ref", activity="step")
    result = run("predict", tmp_path / "out", write("Export\nSTEP,Ref\nA,9\n", "running.csv"), "--top", 1)
    assert result.stdout.splitlines()[-1].split()[:3] == ["9", "1", "B"], result.stderr


def test_the_builds_columns_win_over_usual_names_and_options_over_both(reads):
    text = "case,ref,activity,resource,approver\nx,1,A,Ann,Bea\n"
    log = reads(text, text, case="ref", originator="approver")
    assert (traces(log), names(log.originator)) == ({"1": ["A"]}, ["Bea"])
    assert traces(reads(text, text, case="ref", then={"case": "case"})) == {"x": ["A"]}


def test_a_column_keeps_its_job_when_the_one_that_had_a_role_is_missing(reads):
    log = reads("case,activity,user,by\n1,A,Ann,Bea\n", "case,activity,user\n1,A,Ann\n", originator="by")
    assert (names(log.originator), list(values(log.event_attributes))) == ([None], ["user"])


def test_a_role_that_was_turned_off_stays_off_and_a_column_stays_unlifted(reads):
    text = "case,activity,time,note\n1,B,2024-03-02,x\n1,A,2024-03-01,y\n"
    log = reads(text, text, timestamp="none", attributes="none")
    assert (traces(log), log.event_attributes) == ({"1": ["B", "A"]}, ())


def test_dates_keep_their_order_and_their_zone(reads):
    first, second = (f"case,activity,time\n1,A,{day} 09:00\n" for day in ("03/13/2024", "01/02/2024"))
    assert clock(reads(first, second, timezone="Europe/Paris").time) == ["2024-01-02T08:00:00+00:00"]


def test_attributes_keep_their_datatype_and_their_level(reads):
    header = "case;activity;cost;code;region\n"
    log = reads(header + "1;A;1.200,50;x;N\n1;B;3;y;N\n", header + "2;A;1.250;7;S\n")
    assert values(log.event_attributes) == {"code": ("string", ["7"]), "cost": ("decimal", ["1250"])}
    assert values(log.case_attributes) == {"region": ("string", ["S"])}


def test_the_options_of_a_format_apply_to_that_format_only(write, tmp_path):
    options = {"separator": "#", "encoding": "cp1250"}
    graph = kg.build(write("case#activity\n1#Żądanie\n1#B\n".encode("cp1250")), **options)
    same = write("case#activity\n2#Żądanie\n".encode("cp1250"), "same.csv")
    other = write('{"case": 2, "activity": "Żądanie"}', "other.jsonl")
    assert [graph.predict(log)["activity"][0] for log in (same, other)] == ["B", "B"]


def test_a_select_is_kept_although_its_file_is_gone(write):
    log = write("<urn:c:1> <urn:did> <urn:A> , <urn:B> .", "log.ttl")
    query = write("SELECT ?case ?activity { ?case <urn:did> ?activity } ORDER BY ?activity", "events.rq")
    graph = kg.build(log, select=str(query))
    query.unlink()
    assert graph.predict(write("<urn:c:2> <urn:did> <urn:A> .", "running.ttl"))["activity"][0] == "B"


def test_a_build_of_a_build_keeps_the_first_ones_mapping_and_key(tmp_path, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "right")
    log = pd.DataFrame({"ref": list("1122"), "step": list("ABAC"), "user": ["Ann", "Ann", "Bob", "Bob"]})
    first = kg.build(log, tmp_path, case="ref", activity="step", pseudonymize=True)
    again = kg.build(tmp_path)
    assert rows(again.predict(log[::2])) == rows(first.predict(log[::2]))
    monkeypatch.setenv(KEY_VARIABLE, "wrong")
    with pytest.raises(kg.InputError, match="does not give the build's pseudonyms"):
        again.predict(log)


def test_a_wrong_key_is_refused_and_names_that_are_pseudonyms_need_none(tmp_path, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "right")
    log = frame("AB", "AC", originator=["Ann", "Ann", "Bob", "Bob"])
    graph = kg.build(log, tmp_path, pseudonymize=True)
    expected = rows(graph.predict(log))
    assert len(graph.predict(frame("A", originator="A newcomer"))) == 3
    monkeypatch.setenv(KEY_VARIABLE, "wrong")
    with pytest.raises(kg.InputError, match=f"{KEY_VARIABLE} does not give"):
        graph.predict(log)
    assert rows(graph.predict(tmp_path / "events.ttl")) == expected
