"""Tell which language a log is in from all of its labels, and which of its labels are in another."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from kg.ontology.labels import english
from kg.ontology.labels.english import Form
from kg.ontology.labels.foreign import morphology
from kg.ontology.labels.foreign.languages import LANGUAGES, UNKNOWN, Language
from kg.ontology.labels.words import Word
from kg.words import function_words as closed
from kg.words.lexicon import look_up

# Shorter words are as often initials, and other scripts are in none of the lexicons.
_TELLING = re.compile(r"[a-zß-öø-ɏ]{4,}")
# Bounds the look-ups for a log of thousands of labels.
_MOST_WORDS = 300
# A lexicon may have well under half of a trade's jargon and abbreviations.
_LEAST_KNOWN = 0.25
_NEARLY_ALL = 0.9
_LONGEST_PHRASE = 5


@dataclass(frozen=True, slots=True)
class LogLanguage:
    """The language other than English that a log's labels use, and whether most of them use it."""

    foreign: Language | None = None
    prevails: bool = False
    loans: frozenset[str] = frozenset()
    """Words that stand beside foreign ones in some label, and so are no sign of English: `echo bovenbuik`."""
    others: tuple[Language, ...] = ()
    """Where to seek a label that the lexicon lacks: the languages that more than stray words look like."""

    @classmethod
    def of(cls, labels: Sequence[Sequence[Word]]) -> Self:
        """No lexicon is loaded unless a quarter of the words, or one short label, is not English."""
        words = _telling(word for label in labels for word in label)
        strange = _strange(words)
        are_many = len(strange) >= len(words) / (4 if len(strange) > 1 else 2)
        if not strange or not (are_many or any(map(_is_foreign_phrase, labels))):
            return cls()
        sample = strange[:: 1 + len(strange) // _MOST_WORDS]
        hints = _hints(word for label in labels for word in label)
        language = _best(sample, hints)
        loans = frozenset(word for label in map(_telling, labels) if _strange(label) for word in label)
        only_english = [word for word in set(words) - set(strange) if not morphology.is_known(word, language)]
        others = tuple(other for other, count in hints.most_common() if 10 * (count + 1) > hints[language])
        return cls(language, len(strange) > len(only_english), loans, others)

    def language_of(self, label: Sequence[Word]) -> Language | None:
        """The language to read one of the log's labels in; None stands for English."""
        if self.foreign is None:
            return None
        words = _telling(label)
        strange, language = _strange(words), self.foreign
        known = {word for word in words if morphology.is_known(word, language)}
        if (
            len(strange) > 1
            and _is_foreign_phrase(label)
            and 2 * len(known.intersection(strange)) <= len(strange)
        ):
            hints = _hints(label)
            for third in self.others:
                if hints[third] >= hints[language] and all(
                    morphology.is_known(word, third) for word in strange
                ):
                    return third
        if _has_english_verb(label, language if strange else UNKNOWN):
            return None
        if not self.prevails:
            return language if known.intersection(strange) else None
        only_english = set(words) - known - self.loans
        return None if only_english and 2 * len(only_english) >= len(words) else language


def _telling(words: Iterable[Word]) -> list[str]:
    return sorted({word.key for word in words if _TELLING.fullmatch(word.key)})


def _strange(words: Iterable[str]) -> list[str]:
    return [word for word in words if not english.is_known(word)]


def _is_foreign_phrase(label: Sequence[Word]) -> bool:
    """Whether the label alone shows another language. One plain strange word may be a name or a slip."""
    if len(label) > _LONGEST_PHRASE or any(word.key in closed.PREPOSITIONS for word in label):
        return False
    words = _telling(label)
    strange = _strange(words)
    is_mostly_strange = len(strange) > 1 and 2 * len(strange) > len(words)
    return (is_mostly_strange or not all(map(str.isascii, strange))) and not _has_english_verb(label, UNKNOWN)


def _hints(words: Iterable[Word]) -> Counter[Language]:
    """How many of the words look like each language's. This needs none of their lexicons."""
    keys = _strange({word.key for word in words if not word.is_identifier})
    return Counter({language: sum(map(language.looks_native, keys)) for language in LANGUAGES})


def _best(words: Sequence[str], hints: Counter[Language]) -> Language:
    """The language that has most of the words. Lexicons are slow to load, so the likeliest comes first."""
    shares: dict[Language, float] = {}
    _, (_, runner_up) = hints.most_common(2)
    for language, count in hints.most_common():
        shares[language] = sum(morphology.is_known(word, language) for word in words) / len(words)
        stands_out = count > 2 * (runner_up + 1)
        if shares[language] >= (_LEAST_KNOWN if stands_out else _NEARLY_ALL):
            return language
    best = max(shares, key=shares.__getitem__)
    return best if shares[best] >= _LEAST_KNOWN else UNKNOWN


def _has_english_verb(label: Sequence[Word], language: Language) -> bool:
    """Whether an English command opens the label, or an English participle ends it: `Create Bestellung`."""
    keys = [word.key for word in label if not word.is_identifier]
    verbs = [
        key
        for key in keys[:1]
        if key in closed.COMMANDS or (english.is_only_verb(key) and _is(Form.BASE, key))
    ]
    verbs += [
        key for key in keys[-1:] if look_up(key) and key not in language.roles and _is(Form.PARTICIPLE, key)
    ]
    return not all(morphology.is_known(verb, language) for verb in verbs)


def _is(form: Form, word: str) -> bool:
    verb = english.verb(word)
    return verb is not None and verb.form is form
