import collections
import itertools
import random

import pytest

from tests.analyses.logs import Mined, reference

PM4PY = reference("heuristics")["cases"]
RETRY = ["abcbd"] * 10


def flat(nested):
    return {(source, target): value for source, row in nested.items() for target, value in row.items()}


def rules(traces, **options):
    return {
        a + b: rule for a, b, rule in Mined(traces, **options).rows("follows", "source", "target", "rule")
    }


def tangle(seed):
    draw = random.Random(seed)
    return [["s", *draw.choices("abcdefg", k=draw.randint(1, 9))] for _ in range(300)]


def plain_parallel(model, traces):
    follows = model.rows("follows", "source", "target", "count", "rule")
    df = collections.Counter({(a, b): count for a, b, count, _ in follows})
    edges = [(a, b) for a, b, _, rule in follows if rule and a != b]
    cases = collections.Counter(row for t in traces for row in set(zip(t, t[1:], t[2:], strict=False)))
    return [
        (a, b, c, measure, cases[a, b, c], cases[a, c, b])
        for (a, b), (split, c) in itertools.combinations(edges, 2)
        if a == split and min(cases[a, b, c], cases[a, c, b]) >= 5
        if (measure := (df[b, c] + df[c, b]) / (df[a, b] + df[a, c] + 1)) >= 0.65
    ]


@pytest.mark.parametrize("case", PM4PY.values(), ids=PM4PY)
def test_counts_and_measures_equal_pm4pys(case):
    model = Mined([variant["trace"] for variant in case["log"] for _ in range(variant["count"])])
    for column, name in [("count", "df"), ("dependency", "dm"), ("loops", "aba_counts")]:
        found = {(a, b): value for a, b, value in model.rows("follows", "source", "target", column)}
        assert found == pytest.approx(dict.fromkeys(found, 0) | flat(case[name]), abs=1e-12)
    for column, name in [("starts", "start"), ("ends", "end")]:
        assert {a: count for a, count in model.rows("mined-activity", "activity", column) if count} == case[
            name
        ]


def test_an_edge_must_be_strictly_above_the_threshold():
    traces = ["ab"] * 6 + ["ba"] * 3
    assert rules(traces) == {"ab": None, "ba": None}
    assert rules(traces, dependency_threshold=0.29) == {"ab": "dependency", "ba": None}


def test_a_retry_loop_is_kept_in_both_directions_from_nine_repeats_on():
    loop = "length-two loop"
    assert rules(RETRY[:9]) == {"ab": "dependency", "bc": loop, "bd": "dependency", "cb": loop}
    assert rules(RETRY[:8])["bc"] is None


def test_the_papers_method_has_no_retry_loops_unless_asked():
    assert rules(RETRY, paper=True)["bc"] is None
    assert rules(RETRY, paper=True, length_two_loops=True)["bc"] == "length-two loop"


def test_a_minimum_count_drops_rare_edges_of_either_rule():
    assert [pair for pair, rule in rules([*RETRY, "abd"], min_count=11).items() if rule] == ["ab", "bd"]


def test_concepts_can_be_read_from_the_dependency_graph():
    model = Mined(["abc", "acb"], model="dependency")
    assert model.rows("transition", "source", "target") == [("a", "b"), ("a", "c")]


@pytest.mark.parametrize("seed", range(5))
def test_parallel_marks_agree_with_a_plain_search(seed):
    model = Mined(traces := tangle(seed), dependency_threshold=0)
    assert model.rows("parallel", *model["parallel"].column_names) == plain_parallel(model, traces) != []


@pytest.mark.parametrize(
    ("traces", "expected"),
    [
        (["abc"] * 60 + ["acb"] * 5, [("a", 60, 5)]),
        (["abc"] * 60 + ["acb"] * 4, []),
        (["abc"] * 600 + ["acb"] * 6, []),  # under one in a hundred
        (["abc"] * 2 + ["acb"] * 2, [("a", 2, 2)]),  # a small log
        (["abc", "acb"], []),
        (["abc"] * 60 + ["acb" * 9], []),  # one case, however often
        (["ab", "ac", "xbc", "xcb"] * 20, [("x", 20, 20)]),  # after a they are a choice
    ],
)
def test_parallel_needs_enough_cases_of_each_order_after_the_split(traces, expected):
    assert Mined(traces).rows("parallel", "split", "first_then_second", "second_then_first") == expected
