"""Score the label splitter against tagged labels, beside the first-word rule.

    python -m benchmarks.labels LABELS.tsv [--errors]

The file has the columns `log`, `tokens` and `tags`, the last two separated by spaces. `A` tags an action and
`BO` a business object. The labels of one log stand together and are split together.
"""

import argparse
import csv
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from kg.ontology.labels.split import Split, split_labels

TAGS = {"action": "A", "object": "BO"}


@dataclass(frozen=True)
class Example:
    """A label with one tag for each of its tokens."""

    label: str
    tags: tuple[str, ...]
    log: str = ""

    def tokens(self, role: str) -> Counter[str]:
        """The tokens that have the role's tag."""
        pairs = zip(self.label.split(), self.tags, strict=True)
        return Counter(token for token, tag in pairs if tag == TAGS[role])


@dataclass(frozen=True)
class Score:
    """Precision, recall and F1 over all tokens of all labels."""

    precision: float
    recall: float
    f1: float


def read_examples(path: Path) -> list[Example]:
    """The tagged labels of a TSV file."""
    with path.open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [Example(row["tokens"], tuple(row["tags"].split()), row["log"]) for row in rows]


def split_logs(examples: Sequence[Example], *, first_word: bool = False) -> list[Split]:
    """Each example's split, in the language of its own log."""
    logs = ([example.label for example in log] for _, log in groupby(examples, lambda example: example.log))
    return [split for labels in logs for split in split_labels(labels, first_word=first_word)]


def score(examples: Sequence[Example], splits: Sequence[Split], role: str) -> Score:
    """How well the splits find the tokens of `action` or of `object`."""
    right = found = wanted = 0
    for example, split in zip(examples, splits, strict=True):
        gold, guess = example.tokens(role), _tokens(split, role)
        right += (gold & guess).total()
        found += guess.total()
        wanted += gold.total()
    return Score(right / max(found, 1), right / max(wanted, 1), 2 * right / max(found + wanted, 1))


def _tokens(split: Split, role: str) -> Counter[str]:
    return Counter(getattr(split, role).split())


def main() -> None:
    parser = argparse.ArgumentParser(description="Score the label splitter against tagged labels.")
    parser.add_argument("tsv", type=Path)
    parser.add_argument("--errors", action="store_true", help="list the labels that the default gets wrong")
    arguments = parser.parse_args()
    examples = read_examples(arguments.tsv)
    default = split_logs(examples)

    if arguments.errors:
        for example, split in zip(examples, default, strict=True):
            if any(example.tokens(role) != _tokens(split, role) for role in TAGS):
                print(f"{example.label} [{' '.join(example.tags)}]: {split.action!r}, {split.object!r}")
    print(f"{len(examples)} labels\nrule        role    precision  recall    F1")
    for rule, splits in (("default", default), ("first word", split_logs(examples, first_word=True))):
        for role in TAGS:
            result = score(examples, splits, role)
            print(f"{rule:<12}{role:<8}{result.precision:9.3f}{result.recall:8.3f}{result.f1:6.3f}")


if __name__ == "__main__":
    main()
