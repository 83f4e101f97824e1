"""Which messages are one template, what it is called, and what its values are called."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.text import our_accuracy
from kg import arrays
from kg.ingest.messages import recipes
from kg.ingest.messages.decided import TextMapping
from kg.ingest.messages.recipes import Cookbook, Recipe
from kg.ingest.messages.sentences import Sentence
from kg.ingest.messages.shapes import Shaped
from kg.ingest.messages.templates import Matcher
from tests.ingest.messages.lines import listed, of_messages
from tests.public import public

# Each activity's messages. A test reads those of one dict as one log.
GROUPS = [
    {"booking confirmed": [f"booking {code} confirmed" for code in ("QXZRTP", "KLMWQS", "ZZTRKP")]},
    {f"Akte wurde ge{a}{b}t": [f"Akte 1 wurde ge{a}{b}t"] for a in "bdfgklm" for b in "aeiouäö"},
    {"Opened": [f"Opened 1, product {kind}" for kind in ("motor", "home", "travel")]},
    {step: [f'{{"order": 1, "event": "{step}", "by": "ann"}}'] for step in ("paid", "sent on")},
    {
        "Order approved": ["Order 1 approved"],
        "Order not approved": ["Order 2 not approved"],
        "Order held": ["Order 3 held"],
    },
    {
        name: [f"Case 1: {name} by S12"]
        for name in ("register invoice", "register claim", "register refund", "sign it")
    },
    {name: [f"Ran '{name}' on 17"] for name in ("SendQuote", "ApproveLevel1", "ApproveLevel2", "CheckFile")},
    {"session opened": [f"session opened for user {who} by 0" for who in ("root", "news", "u17", "zoltan")]},
    {
        "Parcel handed over": [
            f"Parcel 1 handed over by {who}" for who in ("Ann Kessler", "Mark Baker", "S12")
        ]
    },
    {"logged in": [f"{who} logged in" for who in ("akessler", "bmoreau", "cokafor", "u17")]},
    {"Copied, done": ["Copied 12 bytes (1 KB) to /tmp/a, done", "Copied 1.5 MB to C:\\b\\c, done"]},
    {"Deleting": ["Deleting 1", "Deleting 1, 2, 3", "Deleting a@b.example", "Deleting files.example.com"]},
    {"Sent": ["Sent order=1", "Sent order=2 coupon=FREE", 'Sent note="to be held" order=3']},
    {"denied (host)": ["denied name= host=a"], "denied (user)": ["denied name= host=b user=c"]},
    {
        "Saved order": [
            "Saved order: Order(id=1, tags=[new, big])",
            "Saved order: Order(id=2, tags=[], to=Town(a b))",
        ]
    },
    {
        "paid": ["event=paid order=1", "event=paid order=2 tip=3"],
        "sent": ["level=info event=sent order=1"],
    },
    {f"Job moved from {a}": [f"Job 1 moved from {a}"] for a in ("NEW", "READY", "RUNNING", "DONE")},
    {
        f"Auftrag wurde {step}": [f"Auftrag 1 wurde {step}"]
        for step in ("angelegt", "geprüft", "versandt", "bezahlt")
    },
    {"订单 已创建": ["订单17已创建", "订单18已创建"], "订单 已发货": ["订单17已发货"]},
]


@pytest.mark.parametrize("groups", GROUPS, ids=lambda groups: next(iter(groups)))
def test_messages_are_grouped_and_named(write, groups):
    rows = listed(write(of_messages(*(one for own in groups.values() for one in own)), "app.log"))
    assert [row["activity"] for row in rows] == [name for name, own in groups.items() for _ in own]


@pytest.mark.parametrize(
    ("message", "values"),
    [
        ("Order A-17 sent by Zoë Kessler in 30 ms", {"order": "A-17", "user": "Zoë Kessler", "ms": "30"}),
        ("Größe geprüft, wert=1,250.50 größe='sehr groß'", {"wert": "1,250.50", "größe": "sehr groß"}),
        ("Loaded 12 rows at Thu Mar 14 09:05:07 2024", {"rows": "12", "at": "Thu Mar 14 09:05:07 2024"}),
        ("Sent, order id: 7, level=3, time=0.5", {"order id": "7", "message level": "3", "time": "0.5"}),
        ("Moved block b1 to block b2", {"block": "b1", "block 2": "b2"}),
        ("Saved Seat(row=4, tags=[aisle, rear])", {"row": "4", "tags": "aisle, rear"}),
        ("Got trace 9f3a6c0de4b1a7c2 and key=\x01\x02a", {"trace": "9f3a6c0de4b1a7c2", "key": "a"}),
    ],
)
def test_values_become_attributes(write, message, values):
    [row] = listed(write(of_messages(message), "app.log"))
    assert {
        name: row[name]
        for name in row.keys() - {"line", "activity", "timestamp", "level", "thread", "logger"}
    } == values


def test_values_beyond_the_room_for_columns_are_kept_in_one(write):
    keys = [a + b for a in "abcdefghijk" for b in "klmnopqrst"]
    rows = listed(write(of_messages(*(f"Set order=1 {key}=2" for key in keys)), "app.log"))
    assert [row.get(key) or row["other values"] for key, row in zip(keys, rows, strict=True)] == [
        *["2"] * 99,
        *(f"{key}=2" for key in keys[99:]),
    ]


BITS = [
    "by",
    "user",
    "for",
    "zoltan",
    "Zoltan",
    "root",
    "sent",
    "17",
    "é1",
    "a=",
    "=",
    ":",
    "(",
    "]",
    "{",
    '"',
    "event=",
    "ms",
]


@given(
    st.lists(st.lists(st.sampled_from(BITS + [" "] * 12), max_size=12).map("".join), min_size=1, max_size=20)
)
def test_any_messages_have_templates_with_different_names_which_match_them_again(messages):
    counts = Shaped.of(arrays.strings(messages)).counts()
    book = Cookbook.of(counts, TextMapping(), str, ())
    assert book.recipes.keys() == counts.keys()
    assert len({one.activity for one in book.templates}) == len(book.templates)
    again = Cookbook.of(counts, TextMapping(templates=book.templates, is_english=book.is_english), str, ())
    assert again.templates == book.templates
    assert [one.template for one in again.recipes.values()] == [one.template for one in book.recipes.values()]


def test_a_name_gets_the_recipe_that_it_would_without_the_cache(monkeypatch):
    monkeypatch.setattr(recipes, "_ROUND", 20)
    pick = random.Random(1)
    names = ["".join(pick.choices("bkxzq", k=pick.randint(4, 6))) for _ in range(100)]
    forms = ("Sent by {} to {}", "{} paid 3 EUR", "Sent by {} {}=1")
    counts = Shaped.of(
        arrays.strings(pick.choice(forms).format(a, b) for a in names for b in names[:3])
    ).counts()
    book = Cookbook.of(counts, TextMapping(), str, ())
    matcher = Matcher(book.templates)
    plain = {
        shape: Recipe.of(*matcher.match(Sentence.of(shape, is_english=book.is_english))) for shape in counts
    }
    assert book.recipes == plain


def test_public_logs_are_grouped_as_their_authors_did():
    scores = [our_accuracy(log) for log in sorted(public("text").glob("*.log.gz"))]
    assert len(scores) == 8 and sum(scores) / 8 >= 0.92
