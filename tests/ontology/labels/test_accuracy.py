from pathlib import Path

import pytest

from benchmarks.labels import Example, Score, read_examples, score
from kg.ontology.labels.split import split_labels
from tests.public import public

MODEL_LABELLED = Path(__file__).parents[3] / "benchmarks" / "model-labelled.tsv"


def f1(path, role):
    examples = read_examples(path)
    return score(examples, split_labels([example.label for example in examples]), role).f1


@pytest.mark.parametrize("role", ["action", "object"])
def test_public_labels_reach_the_target(role):
    assert f1(public("labels/activity-labels.tsv"), role) >= 0.85


@pytest.mark.parametrize("role", ["action", "object"])
def test_labels_of_other_domains_reach_the_target(role):
    assert f1(MODEL_LABELLED, role) >= 0.85


def test_the_scorer_counts_tokens():
    example = Example("send letter in progress", ("A", "BO", "X", "X"))
    splits = split_labels([example.label], first_word=True)
    assert score([example], splits, "object") == Score(precision=1 / 3, recall=1, f1=0.5)
