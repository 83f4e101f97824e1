"""One name for one thing. A label by itself cannot tell where the name ends, and the whole log can."""

import collections
import dataclasses
import itertools
import re
from collections.abc import Callable, Collection, Sequence

from kg.ontology.labels import english
from kg.ontology.labels.names import Name, concept_name
from kg.ontology.labels.split import Split, curated_split, split_labels
from kg.ontology.labels.words import Word, quote, words_of
from kg.words import function_words as closed
from kg.words.lexicon import look_up

_Phrase = Sequence[Word]


def read_labels(labels: Sequence[str], types: Collection[str] = ()) -> list[Split]:
    """The splits, with each object as the thing alone: without its owner, its field or who acts on it.

    >>> labels = ["Send invoice", "Release Supplier's Invoice", "Pay invoice Accounts Clerk"]
    >>> [(split.object_words, split.actor) for split in read_labels(labels)]
    [(('invoice',), ''), (('invoice',), ''), (('invoice',), 'Accounts Clerk')]

    `types` are those that the log has ids for. They show where to cut a label such as `payorder`.
    """
    labels = [_spaced(label, types) for label in labels]
    splits = split_labels(labels)
    written = [words_of(split.object) for split in splits]
    phrases = [_without_purpose(_without_owner(words)) for words in written]
    bare = _without_roles(phrases, splits)
    actors = [quote(phrase[len(rest) :]) for phrase, rest in zip(phrases, bare, strict=True)]

    def described(at: int, thing: _Phrase) -> Split:
        if len(thing) == len(written[at]):
            return splits[at]
        split = splits[at]
        own = curated_split(labels[at], action=split.action, object=quote(thing), among=labels)
        return dataclasses.replace(
            split,
            object=quote(bare[at]) if actors[at] else split.object,
            actor=actors[at] or split.actor,
            object_words=own.object_words,
            broader=own.broader,
            state=split.state if len(thing) == len(bare[at]) else "",  # a date is inserted, not the appeal
        )

    return list(
        itertools.starmap(described, enumerate(_without_asides(_without_fields(bare, splits, types))))
    )


def name_of(text: str) -> Name:
    """
    >>> name_of("PurchaseOrders"), name_of("purchase_order")
    (('purchase', 'order'), ('purchase', 'order'))
    """
    return _key(words_of(text))


def initials(name: Name) -> str:
    return "".join(word[0] for word in name).upper()


def _key(words: _Phrase) -> Name:
    return tuple(word.lower() for word in concept_name(words))


def _spaced(label: str, types: Collection[str]) -> str:
    if not types or not re.fullmatch("[a-z]+", label) or look_up(label):
        return label
    for thing in ("".join(name_of(name)) for name in types):
        before, found, after = label.partition(thing) if thing else (label, "", "")
        if found and not (before and after) and english.verb(before + after):
            return f"{before} {thing} {after}".strip()
    return label


def _without_owner(words: _Phrase) -> _Phrase:
    """`supplier's invoice`, `suppliers' invoice`."""
    for at, (word, following) in enumerate(itertools.pairwise(words), 1):
        if word.key in closed.PREPOSITIONS:
            break
        if re.search(r"\w['\u2019]s $|s['\u2019] $", word.key + following.gap):
            return words[at:]
    return words


def _without_purpose(words: _Phrase) -> _Phrase:
    """`report to stop indication` is a report, and `reason to hold request` is about what follows."""
    for at, word in enumerate(words[1:-1], 1):
        if at == 1 and words[0].key in closed.GROUNDS and word.key in closed.PREPOSITIONS:
            return words[2:]
        if word.key == "to":
            return words[:at]
    return words


def _without_roles(phrases: Sequence[_Phrase], splits: Sequence[Split]) -> list[_Phrase]:
    """A role that ends a phrase begins after a thing that another label names, or else with a capital."""
    has_role = [
        len(phrase) > 1
        and phrase[-1].key in closed.JOBS
        and bool(split.action)
        and not split.actor
        and split.relation not in closed.ADDRESSING
        for phrase, split in zip(phrases, splits, strict=True)
    ]
    things = {_key(phrase) for phrase, ends_so in zip(phrases, has_role, strict=True) if not ends_so}
    endings = collections.defaultdict(set)
    for phrase in itertools.compress(phrases, has_role):
        for at in _cuts(phrase):
            endings[_key(phrase[:at])].add(phrase[at].key)

    def thing(phrase: _Phrase) -> _Phrase:
        signs: list[Callable[[int], bool]] = [
            lambda at: _key(phrase[:at]) in things,
            lambda at: len(endings[_key(phrase[:at])]) > 1,
            lambda at: phrase[at - 1].text.islower() and phrase[at].text.istitle(),
        ]
        return phrase[: next((at for sign in signs for at in _cuts(phrase) if sign(at)), None)]

    return [thing(phrase) if ends_so else phrase for phrase, ends_so in zip(phrases, has_role, strict=True)]


def _cuts(phrase: _Phrase) -> list[int]:
    """Where a role of up to three words could begin, the latest first."""
    return [
        at
        for at in range(len(phrase) - 1, max(0, len(phrase) - 4), -1)
        if phrase[at - 1].key not in closed.JOBS
        and closed.ALL.isdisjoint(word.key for word in phrase[at - 1 :])
    ]


def _without_fields(
    phrases: Sequence[_Phrase], splits: Sequence[Split], types: Collection[str]
) -> list[_Phrase]:
    """`date appeal` and `appeal result` are about the appeal, where another label is too.

    A field that comes first may as well begin a compound, so two labels with `price list` name no list.
    """

    def rest(phrase: _Phrase) -> _Phrase:
        if len(phrase) > 1 and english.singular(phrase[0].key) in closed.ASPECTS:
            return phrase[1 + (len(phrase) > 2 and phrase[1].key in closed.GENITIVES) :]
        is_last = len(phrase) > 1 and english.singular(phrase[-1].key) in closed.ASPECTS
        return phrase[:-1] if is_last and closed.ALL.isdisjoint(word.key for word in phrase) else phrase

    witnesses: dict[Name, set[object]] = collections.defaultdict(set)
    for name in types:
        for spelling in (name_of(name), name_of(initials(name_of(name)))):
            witnesses[spelling].add(name)
    for at, phrase in enumerate(phrases):
        phrase = phrase or words_of(splits[at].action)  # "Appeal to Judge"
        witnesses[_key(rest(phrase))].add(at if rest(phrase)[:1] == phrase[:1] else _key(phrase))
    return [rest(phrase) if len(witnesses[_key(rest(phrase))]) > 1 else phrase for phrase in phrases]


def _without_asides(phrases: Sequence[_Phrase]) -> list[_Phrase]:
    """A lone `order for payment` is the order of other labels. One that recurs is a thing of its own."""
    uses = collections.Counter(map(_key, phrases))

    def thing(phrase: _Phrase) -> _Phrase:
        first = next((at for at, word in enumerate(phrase) if word.key in closed.PREPOSITIONS), 0)
        beginnings = (phrase[:end] for end in range(first, 0, -1) if uses[_key(phrase)] == 1)
        return next((part for part in beginnings if uses[_key(part)] > 1), phrase)

    return [*map(thing, phrases)]
