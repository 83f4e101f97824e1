"""From messages to cases: which value is the case, a column of messages, further logs and pseudonyms."""

import collections
import datetime
import json
import random
import re

import pandas as pd
import pytest

import kg
from kg.ingest.messages.read import NO_CASE
from tests.ingest.messages.lines import PEOPLE, STEPS, listed, log4j, of_messages, shop, syslog
from tests.ingest.plain import directly_follows, everything, load, names, refusal, traces, values
from tests.public import public
from tests.support import ROOT, rows

EXAMPLE = ROOT / "examples" / "insurance.csv"
TRACE = ["Order received", "Charged", "Order shipped"]


def example_as(header, message):
    events = pd.read_csv(EXAMPLE, dtype=str).sort_values("timestamp", kind="stable")
    events["timestamp"] = pd.to_datetime(events["timestamp"])
    return "".join(
        header(one.timestamp, message.format(**one._asdict())) + "\n" for one in events.itertuples()
    )


@pytest.mark.parametrize(
    ("header", "message"),
    [
        (log4j, "{activity} case={case} user={originator}"),
        (log4j, "Activity '{activity}' completed for policy P-{case} by {originator}"),
        (log4j, "{activity}[{case}]: ok, {originator}"),
        (syslog, "{originator} did {activity} on {case}"),
    ],
)
def test_the_example_as_text_has_the_same_steps(write, header, message):
    log, account = load(write(example_as(header, message), "app.log"))
    assert (directly_follows(log), account.left_out) == (directly_follows(load(EXAMPLE)[0]), {})


def test_the_example_as_syslog_has_the_same_rules_of_order(write, example):
    def of_order(graph):
        found = graph.query("business-rules")
        return set(rows(found[found["kind"] == "order"], "statement", "applies", "holds"))

    built = kg.build(write(example_as(syslog, "Case {case}: {activity} by {originator}"), "syslog"))
    assert of_order(built) == of_order(kg.open(example)) != set()


def test_the_loggers_own_fields_are_lifted_and_are_no_business_logic():
    graph = kg.build(EXAMPLE.with_suffix(".log"))
    assert graph.query("ASK { ?event ?property 'worker-0' }")
    assert [rule for rule in graph.query("business-rules")["statement"] if "thread" in rule] == []
    assert {"level", "logger"}.isdisjoint(graph.query("object-attributes")["attribute"])


def test_one_id_is_the_case_under_all_its_names_and_other_lines_are_counted(write):
    steps = ["Order {id} placed", "Pool has {id} threads", "Paid orderId={id}", "Sent {id}", "Cache cleared"]
    log, account = load(write(shop(steps), "app.log"))
    assert traces(log)["111"] == ["Order placed", "Paid", "Sent"]
    assert (account.columns["case"], account.left_out) == ("order", {NO_CASE: 24})
    assert (
        "These never name a case, and so are no activities: 'Cache cleared', 'Pool threads'." in account.notes
    )


def test_the_case_does_not_take_the_name_of_another_value(write):
    steps = ["J-{id} queued on host h1", "J-{id} ran on host h2", "Freed host J-{id}"]
    log, account = load(write(shop(steps), "app.log"))
    assert (traces(log)["J-100"], account.columns["case"]) == (["queued", "ran", "Freed host"], "host 2")


def test_values_that_fall_at_random_are_no_case(write):
    pick = random.Random(1)
    messages = (
        f"{pick.choice(['Read', 'Wrote', 'Freed', 'Held'])} page P{pick.randrange(400)}" for _ in range(600)
    )
    assert "no value clearly threads" in refusal(write(of_messages(*messages), "app.log"))


def test_a_person_or_a_process_is_not_preferred_to_an_id(write):
    def header(time, message):
        return f"{time} INFO [worker-{time.minute % 4}] {message}"

    _, account = load(write(shop([step + " by {who}" for step in STEPS[1:]], header=header), "app.log"))
    assert (account.columns["case"], account.columns["originator"]) == ("order", "user")


def test_where_the_case_is_not_clear_the_candidates_are_shown(write):
    steps = ["Opened job J{id}", "Closed job J{id}", "Took batch B{id}7", "Freed batch B{id}7"]
    path = write(shop(steps) + shop(steps[:2], cases=[7]), "app.log")
    message = refusal(path)
    assert "no value clearly threads" in message and "'job': 'J100', 'J101', 'J102' (13 ids" in message
    assert "'batch': 'B1007'" in message
    assert traces(load(path, case="Batch")[0])["B1007"] == ["Took batch", "Freed batch"]
    assert "Did you mean 'batch'?" in refusal(path, case="bath")
    assert len(listed(path)) == 50


def test_other_ids_become_objects(write):
    text = ""
    for order in range(100, 130):
        steps = ["Order {id} placed"]
        for parcel in (f"PK-{order}1", f"PK-{order}2"):
            steps += [f"Packed parcel {parcel} for order {{id}}", f"Order {{id}}: delivered {parcel}"]
        text += shop(steps, cases=[order], start=datetime.datetime(2024, 1, order - 99))
    log, _ = load(write(text, "app.log"))
    assert (len(log.case_ids), set(log.objects.types), len(log.objects.ids)) == (30, {"Order", "Parcel"}, 90)


def test_addresses_are_no_numbers(write):
    log, _ = load(write(shop(["Order {id} came from 192.168.100.{id}", "Order {id} left"]), "app.log"))
    [(datatype, found)] = [
        own for name, own in values(log.case_attributes + log.event_attributes).items() if name == "from"
    ]
    assert (datatype, found[0]) == ("string", "192.168.100.100")


def as_table(wrap=str):
    lines = shop(header=lambda time, message: f"{time}|{message}").splitlines()
    return pd.DataFrame([(line[:19], wrap(line[20:])) for line in lines], columns=["Time", "Message"])


@pytest.mark.parametrize(
    ("name", "wrap"),
    [
        ("log.csv", str),
        ("log.jsonl", lambda text: f"{text} endTime=2020-01-01T00:00:00\n  at a.B"),
        (
            "log.csv",
            lambda text: json.dumps({"log": f"09:05:07.250 INFO a.B#4 {text}\n", "stream": "stdout"}),
        ),
    ],
)
def test_a_column_of_messages_is_read_as_a_text_log_is(write, name, wrap):
    table = as_table(wrap)
    content = table.to_csv(index=False) if name == "log.csv" else table.to_json(orient="records", lines=True)
    log, account = load(write(content, name), activity="message")
    assert (traces(log)["100"], account.columns["timestamp"], len(log)) == (TRACE, "Time", 36)


def test_labels_stay_as_they_are():
    labels = [f"Approve at level {n % 12}" for n in range(200)]
    table = pd.DataFrame({"case": [n // 4 for n in range(200)], "step": labels})
    assert set(names(load(table, activity="step")[0].activity)) == set(labels)
    table = as_table().assign(case=1)
    assert len(load(table, activity="Message", type="Message=string")[0].activity.names) == 36


def test_a_row_without_a_message_is_bad():
    table = as_table().assign(case=1)
    table.loc[3, "Message"] = None
    assert "line 4: it has no activity" in refusal(table, activity="Message")


def test_a_booking_system_reads_sensibly():
    log, account = load(public("text/trainticket.csv.gz"), activity="Log")
    counts = collections.Counter(names(log.activity))
    assert (len(log), len(log.case_ids), account.columns["case"]) == (2489, 71, "TraceID")
    assert 90 < len(counts) < 120 and counts["getSoldTickets: Get Sold Ticket"] == 110


NEXT = shop(["Order {id} received from Mark", "Sent {id}", "Order {id} cancelled"], cases=[7])


@pytest.fixture
def first(write):
    return write(
        shop([STEPS[0], "Sent {id}", "Order {id} signed by {who}"], cases=range(100, 140)), "app.log"
    )


def test_next_months_lines_get_the_same_activities_and_case(write, first):
    broken = kg.build(first).check(write(NEXT, "next.log"))
    assert set(broken["case"]) == {"7"} and "Order cancelled" in set(broken["activity"])
    running = write("".join(NEXT.splitlines(keepends=True)[:2]), "running.log")
    assert rows(kg.build(first).predict(running, top=1), "case", "activity") == [("7", "Order signed")]


@pytest.mark.parametrize("stored", [False, True])
def test_the_next_log_is_read_by_the_options_of_the_first(write, tmp_path, stored):
    steps = ["Order {id} is status=new", "Order {id} is status=paid", "Sent {id}"]
    table = pd.DataFrame({"text": [line.partition(" - ")[2] for line in shop().splitlines()]})
    for given, options in [(write(shop(steps), "app.log"), ["activity", "status"]), (table, "text")]:
        graph = kg.build(given, tmp_path / "out", activity=options)
        assert len((kg.build(tmp_path / "out") if stored else graph).check(given)) == 0


def test_pseudonyms_leave_no_name_or_address_and_the_next_log_is_still_read(
    write, first, tmp_path, monkeypatch
):
    monkeypatch.setenv("KG_PSEUDONYM_KEY", "secret")
    once = [
        "Order {id} escalated, okonkwo informed",
        "Order {id} came from 192.168.100.200 via ann@corp.example",
        "Reminded Vasquez of nothing\n  password of lindqvist",
    ]
    first.write_text(first.read_text() + shop(once, cases=[100]))
    graph = kg.build(first, tmp_path / "out", pseudonymize=True)
    secrets = "|".join([*PEOPLE, "okonkwo", "vasquez", "lindqvist", r"corp\.example", r"168\.?100"]).encode()
    files = [path for path in (tmp_path / "out").rglob("*") if path.is_file()]
    assert [path.name for path in files if re.search(secrets, path.read_bytes(), re.IGNORECASE)] == []
    assert not re.search(
        secrets, repr([pd.read_parquet(p).to_dict() for p in files if p.suffix == ".parquet"]).encode()
    )

    assert len(graph.check(first)) == len(kg.build(first).check(first))
    running = write("".join(NEXT.splitlines(keepends=True)[:2]), "running.log")
    assert rows(graph.predict(running, top=1), "case", "activity") == [("7", "Order signed")]
    monkeypatch.setenv("KG_PSEUDONYM_KEY", "another")
    with pytest.raises(kg.InputError, match="KG_PSEUDONYM_KEY"):
        graph.predict(running, originator="none")


def test_the_log_is_the_same_in_any_pieces(write, monkeypatch):
    text = shop(header=syslog, start=datetime.datetime(2023, 12, 31, 23, 50))
    path = write(text + "Jan  2 00:00:00 web1 shop[412]: Stopped\n", "syslog")
    whole, account = load(path)
    monkeypatch.setattr("kg.sources.text.log._PIECE", 100)
    parted, again = load(path)
    assert (everything(parted), again) == (everything(whole), account)
