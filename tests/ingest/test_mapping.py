"""A further log is read as the build read its own."""

import pandas as pd
import pytest

import kg
from kg.execution.sites import InProcess
from kg.folder.folder import Folder
from kg.ingest.options import ReadOptions
from kg.jobs.intake import further_log
from kg.log.pseudonyms import KEY_VARIABLE
from tests.ingest.plain import clock, names, traces, values
from tests.support import frame, rows, run


@pytest.fixture
def reads(write, tmp_path):
    """Builds the first text, and gives the second as that build reads it."""

    def reads(first, second, *, then=None, **options):
        kg.build(write(first, "first.csv"), tmp_path / "out", **options)
        given = write(second, "second.csv")
        return further_log(
            Folder.open(tmp_path / "out"), given, ReadOptions(**then or {}), InProcess(slice=None)
        ).first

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


def test_a_datatype_that_was_asked_for_holds_for_the_next_file(reads):
    first, second = (
        "case,activity,zip,n,m,id\n1,A,1011,1,1,1\n",
        "case,activity,zip,n,m,id\n2,A,5,007,x,007\n",
    )
    assert values(reads(first, second, type=["zip=string", "n=integer", "m=integer"]).event_attributes) == {
        "id": ("string", ["007"]),
        "m": ("string", ["x"]),
        "n": ("integer", ["7"]),
        "zip": ("string", ["5"]),
    }


def test_a_datatype_that_is_asked_for_in_mining_again_holds_for_the_files_own_notation(write, tmp_path):
    kg.build(write("case;activity;zip;n;cost\n1;A;1011;8;3,75\n"), tmp_path / "out")
    kg.build(tmp_path / "out", tmp_path / "out", type=["zip=string", "n=decimal"])
    log = write("case;activity;zip;n\n2;A;5;1.250\n", "next.csv")
    read = further_log(Folder.open(tmp_path / "out"), log, ReadOptions(), InProcess(slice=None)).first
    assert values(read.event_attributes) == {"n": ("decimal", ["1250"]), "zip": ("string", ["5"])}


def test_whole_numbers_keep_the_notation_of_their_neighbours(reads):
    log = reads("case\tactivity\tcount\tcost\n1\tA\t800\t3,75\n", "case\tactivity\tcount\n2\tA\t1.250\n")
    assert values(log.event_attributes) == {"count": ("integer", ["1250"])}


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
    with pytest.raises(kg.InputError, match=r"not (give )?the build's"):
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


def test_a_missing_role_and_skipped_rows_are_reported(reads, caplog):
    reads(
        "case,activity,by\n1,A,Ann\n",
        "case,activity\n1,A\n2,\n",
        originator="by",
        then={"skip_bad_rows": True},
    )
    assert caplog.messages == [
        "This log lacks the originator, which the build had in 'by'.",
        "Left out: 1 bad row.",
    ]


def test_a_usual_name_gives_the_activity_where_the_builds_column_is_missing(reads):
    assert traces(reads("case,step,activity\n1,A,x\n", "case,activity\n1,A\n", activity="step")) == {
        "1": ["A"]
    }


@pytest.mark.parametrize("source", ["lifted.ttl", "built"])
def test_a_role_stays_off_in_a_source_that_settles_its_own(tmp_path, source):
    log = frame("AB", lifecycle=["start", "complete"])
    kg.build(log, tmp_path / "out", lifecycle="none")
    (kg.lift if "." in source else kg.build)(log, tmp_path / source)
    read = further_log(
        Folder.open(tmp_path / "out"), tmp_path / source, ReadOptions(), InProcess(slice=None)
    ).first
    assert read.mined.tolist() == [True, True]


def test_a_select_gives_way_to_log2kgs_own_vocabulary(write, tmp_path):
    select = "SELECT ?case ?activity { ?case <urn:did> ?activity } ORDER BY ?activity"
    graph = kg.build(write("<urn:c:1> <urn:did> <urn:A> , <urn:B> .", "log.ttl"), select=select)
    kg.lift(frame("A"), tmp_path / "running.ttl")
    assert graph.predict(tmp_path / "running.ttl")["activity"][0] == "B"


def test_what_mining_again_changes_holds_for_the_next_file(write, tmp_path):
    log = write("case,activity,time,cost,region\n1,A,2024-01-02 09:00,1,N\n1,B,2024-01-02 10:00,2,N\n")
    kg.build(log, tmp_path / "out")
    again = kg.build(tmp_path / "out", tmp_path / "out", timezone="Europe/Paris", attributes="cost")
    read = further_log(Folder.open(tmp_path / "out"), log, ReadOptions(), InProcess(slice=None)).first
    assert (clock(read.time)[0], read.case_attributes) == ("2024-01-02T08:00:00+00:00", ())
    assert "originator:" not in again.summary()


@pytest.mark.parametrize(("source", "twice"), [("events.ttl", False), ("events.ttl", True), ("", True)])
def test_pseudonyms_and_their_key_outlast_any_way_of_building_again(tmp_path, monkeypatch, source, twice):
    monkeypatch.setenv(KEY_VARIABLE, "right")
    log = frame("AB", "AC", originator=["Ann", "Ann", "Bob", "Bob"])
    first = kg.build(log, tmp_path, pseudonymize=True)
    monkeypatch.setenv(KEY_VARIABLE, "wrong")
    again = kg.build(tmp_path / source, pseudonymize=twice)
    with pytest.raises(kg.InputError, match=r"not (give )?the build's"):
        again.predict(log)
    monkeypatch.setenv(KEY_VARIABLE, "right")
    assert rows(again.predict(log[::2])) == rows(first.predict(log[::2]))


@pytest.mark.parametrize("text", ["case\tactivity\n2\tPrüfen\n", "\ufeffcase,activity\n2,Prüfen\n"])
def test_the_builds_separator_and_encoding_give_way_to_what_a_file_plainly_has(reads, text):
    log = reads("case#activity\n1#Prüfen\n".encode("cp1252"), text.encode(), separator="#", encoding="cp1252")
    assert traces(log) == {"2": ["Prüfen"]}


def test_a_build_without_a_lifecycle_has_decided_nothing_about_one(reads):
    assert reads("case,activity\n1,A\n", "case,activity,lifecycle\n1,A,start\n").mined.tolist() == [True]


def test_a_role_that_is_changed_in_mining_again_names_the_first_files_columns(write, tmp_path):
    log = write("case,step,lifecycle:transition\n1,A,start\n1,A,complete\n")
    kg.build(log, tmp_path / "out", activity="step")
    kg.build(tmp_path / "out", tmp_path / "out", activity=["activity", "lifecycle"])
    read = further_log(Folder.open(tmp_path / "out"), log, ReadOptions(), InProcess(slice=None)).first
    assert traces(read) == {"1": ["A+start", "A+complete"]}


def test_a_filter_on_a_build_is_in_the_builds_zone(write, tmp_path):
    log = write("case,activity,time\n1,A,2024-01-03 04:00\n2,A,2024-01-03 06:00\n")
    kg.build(log, tmp_path / "out", timezone="Asia/Tokyo")
    assert "1 event," in kg.build(tmp_path / "out", since="2024-01-03T05:00").summary()


@pytest.mark.parametrize("lost", ["mapping.json", "events.ttl", "model.ttl", "log/events-00000.parquet"])
def test_a_folder_that_has_lost_a_file_is_mended_by_mining_it_again(tmp_path, lost):
    expected = rows(kg.build(frame("AB", "AC"), tmp_path).query("directly-follows"))
    (tmp_path / lost).unlink()
    assert rows(kg.build(tmp_path, tmp_path).query("directly-follows")) == expected


def test_pseudonyms_under_another_key_are_refused_and_the_mapping_names_nobody(tmp_path, monkeypatch):
    log = frame("AB", originator="Bob Quarles").assign(**{"Seen by Bob Quarles": "yes"})
    monkeypatch.setenv(KEY_VARIABLE, "one")
    graph = kg.build(log, tmp_path / "out", pseudonymize=True, attributes="none")
    assert "Quarles" not in (tmp_path / "out" / "mapping.json").read_text()
    monkeypatch.setenv(KEY_VARIABLE, "another")
    kg.lift(log, tmp_path / "running.ttl", pseudonymize=True)
    with pytest.raises(kg.InputError, match="their key is not the build's"):
        graph.predict(tmp_path / "running.ttl")
