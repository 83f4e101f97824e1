import random
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.analyses.business_rules.rule import BusinessRule
from kg.analyses.business_rules.sentences import parse, statement
from kg.analyses.business_rules.templates import TEMPLATES
from kg.errors import InputError
from tests.analyses.business_rules.plain import random_rule
from tests.support import DATA, ROOT


@given(st.builds(random.Random, st.integers()))
def test_a_statement_gives_its_rule_back(draw):
    for template in TEMPLATES.keys() - {"known"}:
        rule = random_rule(template, draw).about(draw.choice(["", "Purchase Order"]))
        assert parse(statement(rule)) == rule


@given(st.text(min_size=1), st.text(min_size=1))
def test_any_text_can_be_a_name(first, second):
    rule = BusinessRule("only-after", first, first + second)
    assert parse(statement(rule)) == rule


def test_stored_statements_keep_their_meaning_and_their_ids():
    lines = (DATA / "formats" / "statements.tsv").read_text("utf-8").splitlines()
    stored = {text: id for id, text in (line.split("\t") for line in lines)}
    assert {text: parse(text).id for text in stored} == stored
    assert {parse(text).template for text in stored} == TEMPLATES.keys()


def test_the_manual_has_a_statement_of_each_template():
    table = [
        line.split(" | ") for line in (ROOT / "docs" / "business-rules.md").read_text("utf-8").splitlines()
    ]
    listed = {
        cells[1].strip("`"): cells[2] for cells in table if len(cells) == 4 and cells[1].startswith("`")
    }
    assert {name: parse(text).template for name, text in listed.items()} == {name: name for name in TEMPLATES}


def test_a_rule_keeps_its_id_when_its_numbers_move_and_not_when_its_things_do():
    same = ["'b' happens only when 'x' is above 5,000", '"b" Happens only when "x" is at least 4999.5.']
    others = ["'b' happens only when 'x' is below 5000", "'b' happens only when 'y' is above 5000"]
    assert [len({parse(text).id for text in texts}) for texts in (same, same + others)] == [1, 3]
    assert parse("A case with 'a' has no 'b'").id == parse("A case with 'b' has no 'a'").id
    assert parse("'b' comes within 1.5 hours of 'a'").number == Decimal(5_400)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("'b' comes in 3 days of 'a'", "nearest form is: “B” comes within 10 days of “A”"),
        ("'b' comes within 0 days of 'a'", "not the statement of a rule"),
        ("'b' happens only after 'b'", "one activity twice"),
        ("#0 happens only after #1", "not the statement of a rule"),
        ("'b' happens only when 'x' is 1 and 'y' is 2 or 'z' is 3", "not the statement of a rule"),
        ("'b' happens only when 'x' is above true", "Only a number"),
        ("only-after-0123456789", "not the statement of a rule"),
    ],
)
def test_what_is_no_rule_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        parse(text)
