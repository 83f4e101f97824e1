from pathlib import Path

import pytest

from benchmarks.labels import Example, Score, read_examples, score, split_logs
from kg.ontology.labels.split import split_labels
from tests.public import public

BENCHMARKS = Path(__file__).parents[3] / "benchmarks"


def f1(path, role):
    examples = read_examples(path)
    return score(examples, split_logs(examples), role).f1


@pytest.mark.parametrize(("role", "target"), [("action", 0.865), ("object", 0.885)])
def test_public_labels_reach_the_target(role, target):
    assert f1(public("labels/activity-labels.tsv"), role) >= target


@pytest.mark.parametrize("role", ["action", "object"])
@pytest.mark.parametrize("name", ["model-labelled.tsv", "model-labelled-foreign.tsv"])
def test_labels_of_other_domains_and_languages_reach_the_target(name, role):
    assert f1(BENCHMARKS / name, role) >= 0.94


def test_the_scorer_counts_tokens():
    example = Example("send letter in progress", ("A", "BO", "X", "X"))
    splits = split_labels([example.label], first_word=True)
    assert score([example], splits, "object") == Score(precision=1 / 3, recall=1, f1=0.5)
