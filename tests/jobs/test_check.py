import shutil
import zipfile

import pandas as pd
import pytest

import kg
from kg.errors import InputError
from tests.support import DATA, ROOT, frame, rows, run

EXAMPLE, NEXT_MONTH = (ROOT / "examples" / name for name in ("insurance.csv", "next-month.csv"))


@pytest.fixture(scope="module")
def graph():
    return kg.build(frame(*["sabe", "sce"] * 40))


def test_a_log_checked_against_its_own_build_gives_the_books_counts_and_exceptions(example):
    graph = kg.open(example)
    book, found = graph.query("business-rules"), graph.check(EXAMPLE)
    columns = ["rule", "statement", "applies", "holds"]
    assert rows(graph.check(EXAMPLE, per="rule")) == rows(book, *columns)
    assert len(found) == (book["applies"] - book["holds"]).sum() > 0
    for rule, own in found.groupby("rule"):
        assert rows(own, "case", "position") == rows(graph.query("exceptions", rule=rule), "case", "position")


def test_a_finding_says_at_which_event_and_why(example):
    log = pd.read_csv(NEXT_MONTH, dtype=str).dropna(subset="riskScore").head(1)
    log = pd.concat([log.assign(riskScore="12"), log.assign(activity="RejectApplication", riskScore=None)])
    found = kg.open(example).check(log).set_index("statement")
    assert tuple(found.loc["“RejectApplication” happens only when “riskScore” is above 80."].iloc[2:]) == (
        2,
        "RejectApplication",
        "“riskScore” was 12.",
    )


def test_an_unseen_activity_is_a_finding(graph):
    found = graph.check(frame("sabxe", "sabe"))
    assert ("c0", 4, "The build never saw “x”.") in rows(found, "case", "position", "why")
    assert set(found["case"]) == {"c0"}


def test_what_may_yet_happen_is_not_broken_in_running_cases(graph):
    log = frame("s", "sa", "sab", "sb")
    assert set(graph.check(log)["case"]) == {"c0", "c1", "c2", "c3"}
    assert set(graph.check(log, running=True)["case"]) == {"c3"}
    assert graph.check(log, running=True, per="case")["score"][:3].tolist() == [0, 0, 0]


def test_every_case_has_a_score_that_grows_with_what_is_wrong(graph):
    cases = graph.check(frame("sabe", "sabbe", "sbe", "b"), per="case")
    assert list(cases) == ["case", "violations", "score"]
    assert rows(cases)[0] == ("c0", 0, 0)
    assert cases["score"].is_monotonic_increasing and cases["score"].is_unique


def test_a_column_that_was_the_same_throughout_each_case_must_stay_so():
    graph = kg.build(frame(*["ab"] * 30, customer=[n // 2 for n in range(60)]))
    assert rows(graph.check(frame("ab", "ab", customer=[1, 1, 2, 3])), "case", "why") == [
        ("c1", "“customer” went from 2 to 3.")
    ]


def test_the_next_log_is_read_as_the_build_read_its_own(write):
    def log(name, day, late):
        lines = (f"{n};a;{day}/01/2024\n{n};b;{day + 2 + late * (n == 0)}/01/2024\n" for n in range(25))
        return write("Ticket;What;On\n" + "".join(lines), name)

    graph = kg.build(log("old.csv", 20, 0), case="Ticket", activity="What", timestamp="On")
    assert rows(graph.check(log("new.csv", 1, 1)), "case", "why") == [("0", "It came after 3 days.")]


@pytest.mark.parametrize("role", ["timestamp", "originator"])
def test_rules_that_a_log_cannot_answer_are_not_passed_in_silence(example, role):
    log = pd.read_csv(NEXT_MONTH, dtype=str).drop(columns=role)
    with pytest.raises(InputError, match=f"--{role}"):
        kg.open(example).check(log)
    assert len(kg.open(example).check(log, **{role: "none"}))


def test_a_word_among_numbers_does_not_make_every_condition_false(example):
    log = pd.read_csv(NEXT_MONTH, dtype=str)
    damaged = log.assign(riskScore=log["riskScore"].mask(log.index == 0, "n/a"))
    with pytest.raises(InputError, match="--type riskScore=decimal"):
        kg.open(example).check(damaged)
    assert kg.open(example).check(damaged, type="riskScore=decimal").equals(kg.open(example).check(log))


def test_a_build_without_verdicts_has_no_accepted_rules_to_pass(graph):
    with pytest.raises(InputError, match="No rule of this build is accepted"):
        graph.check(frame("s"), accepted=True)


def test_a_build_of_format_1_says_how_to_get_rules(tmp_path):
    zipfile.ZipFile(DATA / "formats" / "1.zip").extractall(tmp_path)
    [manifest] = tmp_path.rglob("build.json")
    with pytest.raises(InputError, match="Learn them with: kg build"):
        kg.open(manifest.parent).check(manifest.parent)
    assert len(kg.build(manifest.parent, manifest.parent).check(manifest.parent, per="rule"))


def test_the_exit_status_tells_clean_from_broken_from_unreadable(example, write, tmp_path):
    lines = NEXT_MONTH.read_text().splitlines(keepends=True)
    clean = write("".join(line for line in lines if line.startswith(("case,", "671,"))), "clean.csv")
    result = run("check", example, clean, "--format", "csv")
    assert (result.returncode, result.stdout.split()) == (0, ["case,rule,statement,position,activity,why"])
    result = run("check", example, NEXT_MONTH, "--per", "case", "-o", tmp_path / "cases.csv")
    assert (result.returncode, len(pd.read_csv(tmp_path / "cases.csv"))) == (1, 60)
    assert "of 60 cases break" in result.stderr
    for unreadable in (
        write(lines[0], "empty.csv"),
        write(b"\x00\x01", "noise.xes"),
        tmp_path / "absent.csv",
    ):
        result = run("check", example, unreadable)
        assert (result.returncode, result.stdout) == (2, "")


def test_a_report_does_not_replace_the_log(example, tmp_path):
    log = shutil.copy(NEXT_MONTH, tmp_path)
    with pytest.raises(InputError, match="also the input"):
        kg.open(example).check(log, report=log)
