"""Rules about the objects of a type mean what they do about cases, and are said once."""

import functools
import json
import random
import subprocess

import pyoxigraph as ox
import pyshacl
import pytest
import rdflib

import kg
from kg.analyses.business_rules.sentences import statement
from kg.analyses.business_rules.templates import OF_EVENTS, TEMPLATES
from tests import shop
from tests.analyses.business_rules.plain import random_cases, random_rule, verdicts
from tests.analyses.business_rules.test_templates import HOME, results
from tests.servers import java_with_jena
from tests.support import rows


def curation(folder, **sentences):
    verdicts = (
        f"[] <https://w3id.org/log2kg#{v}Rule> {ox.Literal(s)} ." for v in sentences for s in sentences[v]
    )
    (folder / "curation.ttl").write_text("\n".join(verdicts), "utf-8")
    return folder / "curation.ttl"


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """Each random case is the life of an object, and the first that of a twin too. Every rule is broken."""
    folder, cases, draw = tmp_path_factory.mktemp("typed"), random_cases(7, 6), random.Random(0)
    owners = [[f"T-{number}", *["T-twin"] * (number == 0)] for number in range(len(cases))]
    events, values = [], []
    for names, case in zip(owners, cases, strict=True):
        values += [
            (n, key, case[0][f"case:{key}"], None)
            for n in names
            for key in ("limit", "region")
            if case[0][f"case:{key}"]
        ]
        for event in case:
            event |= {"id": len(events), "items": draw.randint(0, 3)}
            own = {key: event[key] for key in ("originator", "lifecycle", "paid", "fee", "risk")}
            objects = [*names, *(f"item-{number}" for number in range(event["items"]))]
            events.append((event["activity"], event["timestamp"], objects, own))

    def breaches(rule):
        if rule.of_type:
            traces = [
                (f"entity/T.{name}", case)
                for names, case in zip(owners, cases, strict=True)
                for name in names
            ]
        else:
            alone = [
                {k: v for k, v in event.items() if not k.startswith("case:")}
                for case in cases
                for event in case
            ]
            traces = [(f"event/e{event['id']}", [event]) for event in alone]
        return {
            tuple(HOME.iri + name for name in (f"rule/{rule.id}", focus, f"event/e{case[at - 1]['id']}"))
            for focus, case in traces
            for at, is_kept in verdicts(rule, case).items()
            if not is_kept
        }

    scopes = [(t, of_type) for t in TEMPLATES if t != "known" for of_type in ("T", *[""] * (t in OF_EVENTS))]
    drawn = ((random_rule(template, draw).about(of_type) for _ in range(200)) for template, of_type in scopes)
    rules = [next(filter(breaches, some)) for some in drawn]
    log, verdicts_file = (
        shop.save(folder / "log.json", events, values),
        curation(folder, written=map(statement, rules)),
    )
    kg.build(log, folder / "out", curation=verdicts_file).check(log, report=folder / "report.ttl")
    return folder, set().union(*map(breaches, rules))


def test_the_report_of_a_check_has_every_breach(written):
    folder, expected = written
    assert results(rdflib.Graph().parse(folder / "report.ttl")) == expected


def test_plain_pyshacl_finds_the_same(written):
    folder, expected = written
    events, rules = (str(folder / "out" / name) for name in ("events.ttl", "business-rules.ttl"))
    assert results(pyshacl.validate(events, shacl_graph=rules)[1]) == expected


def test_jena_finds_the_same(written, tmp_path):
    folder, expected = written
    files = ["--shapes", folder / "out" / "business-rules.ttl", "--data", folder / "out" / "events.ttl"]
    report = subprocess.check_output([*java_with_jena(tmp_path), "shacl.shacl", "validate", *files])
    assert results(rdflib.Graph().parse(data=report, format="turtle")) == expected


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    @functools.cache
    def built(**sentences):
        folder = tmp_path_factory.mktemp("orders")
        return kg.build(
            shop.orders(folder / "log.json"),
            folder / "out",
            curation=curation(folder, **sentences) if sentences else None,
        )

    return built


PAID = "For each “order” object, “pay” happens only after “confirm”."


def test_each_type_has_its_own_rules_and_none_of_anothers(build):
    book = dict(rows(build().query("business-rules"), "statement", "applies"))
    assert book[PAID] == 120
    assert book.keys() >= {
        "For each “order” object, “approve” happens only when “price” is above 500.",
        "For each “item” object, “pick” happens only after “pay”.",
        "Every “approve”, “confirm”, “pay” or “place” involves exactly one “order” object.",
        "Every “approve”, “confirm”, “pay” or “place” involves at least one “item” object.",
        "Every “pick” involves exactly one “item” object.",
    }
    of_items = [text for text in book if text.startswith("For each “item”")]
    assert [text for text in of_items if "“pick”" not in text] == [
        "For each “item” object, the first step is “place”."
    ]
    assert not [text for text in book if text.startswith("For each “clerk”")]


def test_a_rejected_rule_does_not_return_for_another_type(build):
    book = build(rejected=(PAID,)).query("business-rules")
    assert rows(book[book["statement"].str.endswith(PAID.partition(", ")[2])], "type", "status") == [
        ("order", "rejected")
    ]


def test_a_check_names_the_object_or_the_event_that_breaks_a_rule(build, tmp_path):
    path = shop.orders(tmp_path / "next.json", seed=1)
    assert build().check(path).empty
    log = json.loads(path.read_text())
    log["events"][0]["relationships"].append({"objectId": "order-1", "qualifier": ""})
    del log["events"][1]
    path.write_text(json.dumps(log))
    found = {(case, why) for case, why in rows(build().check(path), "case", "why")}
    assert found >= {("order-0", "No “confirm” came before."), ("e0", "It involves 2.")}
    scored = build().check(path, per="case")
    assert set(scored[(scored["violations"] > 0) & (scored["type"] == "order")]["case"]) == {
        "order-0",
        "order-1",
    }


def test_a_log_without_objects_cannot_pass_for_one_that_keeps_their_rules(build, tmp_path):
    (tmp_path / "flat.csv").write_text("case,activity,time\n1,place,2024-01-01\n")
    with pytest.raises(kg.InputError, match="objects of the types 'clerk', 'item', 'order'"):
        build().check(tmp_path / "flat.csv", case="case")


@pytest.mark.parametrize(
    "rule", ["'pay' happens only after 'confirm'", "For each 'bill' object, 'pay' rules out 'pick'"]
)
def test_a_written_rule_that_cannot_be_judged_is_refused(build, rule):
    with pytest.raises(kg.InputError, match="Its types of object are 'clerk', 'item'"):
        build(written=(rule,))
