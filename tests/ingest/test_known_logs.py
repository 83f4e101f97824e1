import csv
import json

import pytest

from kg.errors import InputError
from tests.ingest.plain import CASES, directly_follows, keywords, load, names, summary, traces
from tests.public import LOGS, public

TINY = json.loads((CASES / "cases.json").read_text("utf-8"))


@pytest.mark.parametrize("name", [name for name in TINY if "summary" in TINY[name]])
def test_a_tiny_case_gives_its_counts(name):
    case = TINY[name]
    log, _ = load(CASES / name, **keywords(case.get("options", [])))
    assert summary(log) == case["summary"]
    if "directly_follows" in case:
        assert directly_follows(log) == {(a, b): count for a, b, count in case["directly_follows"]}


@pytest.mark.parametrize("name", [name for name in TINY if "refusal_mentions" in TINY[name]])
def test_a_faulty_tiny_case_is_refused_with_its_cause(name):
    with pytest.raises(InputError) as refusal:
        load(CASES / name, **keywords(TINY[name].get("options", [])))
    for words in [name, *TINY[name]["refusal_mentions"]]:
        assert words in str(refusal.value)


@pytest.mark.parametrize("name", LOGS)
def test_a_public_log_gives_its_counts(name):
    log, _ = load(public(f"logs/{name}"), **keywords(LOGS[name]["options"]))
    with public(f"logs/{LOGS[name]['directly_follows']}").open(encoding="utf-8", newline="") as table:
        expected = {(row["source"], row["target"]): int(row["count"]) for row in csv.DictReader(table)}
    assert summary(log) == LOGS[name]["summary"]
    assert directly_follows(log) == expected


@pytest.mark.parametrize(
    "pair", [("sepsis.xes.gz", "sepsis_semicolon.csv.gz"), ("receipt.xes.gz", "receipt.parquet")]
)
def test_two_formats_of_one_log_give_the_same_traces_and_originators(pair):
    one, other = (load(public(f"logs/{name}"))[0] for name in pair)
    assert traces(one) == traces(other)
    assert names(one.originator) == names(other.originator)


def test_a_public_log_with_two_start_columns_needs_no_option():
    log, account = load(public("drift/ceravolo-noise0_cb.xes.gz"))
    assert (len(log.case_ids), account.columns["start_timestamp"]) == (1000, "startTime")
