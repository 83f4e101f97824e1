"""Which type of object each label is about: one that the log has ids for, or one that labels alone show."""

import collections
import dataclasses
import itertools
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Self

from kg.analyses.objects.subjects import CASE
from kg.ontology.labels import english
from kg.ontology.labels.names import Name
from kg.ontology.labels.split import Split
from kg.ontology.labels.things import initials, name_of
from kg.words import function_words as closed
from kg.words.lexicon import look_up

_PREFIX = re.compile(r"([A-Z]{1,4})(?:_|: ?| - )(?=\w)")
_SHORTEST_ABBREVIATION = 5


@dataclasses.dataclass(frozen=True)
class Typing:
    of_labels: Sequence[str]  # the type of each, or the empty name
    names: Mapping[str, Name]  # the words of each type's class
    case_type: str  # empty if the events must tell
    are_statuses: bool  # most labels, as "Resolved" is. They then tell the life of the case

    @classmethod
    def of(
        cls, labels: Sequence[str], splits: Sequence[Split], *, known: Sequence[str], case_type: str
    ) -> Self:
        """`known` are the types that have ids, and `case_type` is what the case's column calls it.

        >>> from kg.ontology.labels.things import read_labels
        >>> labels = ["Send appeal", "Appeal to judge", "Insert appeal letter", "O_SENT", "O_LOST", "Wait"]
        >>> Typing.of(labels, read_labels(labels), known=["Offers"], case_type="").of_labels
        ['Appeal', 'Appeal', 'Appeal', 'Offers', 'Offers', '']
        """
        objects = {split.object_words for split in splits if split.object_words}
        names: dict[str, Name] = {}
        by_words: dict[Name, str] = {}
        for name in filter(None, dict.fromkeys([*known, case_type])):
            words = _spelt_out(name, objects)
            names[name] = (
                (*words, str(len(names) + 1)) if _lower(words) in by_words else words
            )  # Order, orders
            by_words[_lower(names[name])] = name
        prefixed = _prefixed(labels, splits, names.values())
        things = _things(splits, {*by_words})

        def type_of(thing: Name) -> str:
            name = by_words.setdefault(_lower(thing), " ".join(word[:1].upper() + word[1:] for word in thing))
            names.setdefault(name, thing)
            return name

        found = [type_of(one or other) for one, other in zip(prefixed, things, strict=True)]
        uses, bare = (
            collections.Counter(found),
            [s for s, name in zip(splits, found, strict=True) if not name],
        )
        if are_statuses := 2 * sum(split.state == split.action.lower() != "" for split in bare) >= len(
            labels
        ):
            case_type = case_type or type_of((CASE.lower(),))
            found = [name if name in known or (name and uses[name] > 1) else case_type for name in found]
        names.setdefault(CASE, (CASE.lower(),))
        return cls(found, {name: words for name, words in names.items() if name}, case_type, are_statuses)


def _things(splits: Sequence[Split], known: Collection[Name]) -> list[Name]:
    """Each label's own object, unless that is a kind or a part of what other labels name."""
    spelt = {_lower(split.object_words): split.object_words for split in splits}
    acted_on = {_lower(split.object_words) for split in splits if split.acts_on_a_thing}
    named = {*known, *acted_on}
    is_act = [split.acts_on_a_thing or (bool(split.action) and not split.object) for split in splits]
    own = []
    for split in splits:
        # "Appeal to Judge" and "Confirmation of receipt" are as a whole what other labels act on.
        whole = name_of(f"{split.action} of {split.object}" if split.object else split.action)
        name = whole if whole in named and not whole[-1].endswith("ing") else _lower(split.object_words)
        own.append(name[name[:1] == ("new",) :])
    acts = collections.Counter(itertools.compress(own, is_act))
    lone_kinds = collections.Counter(_plain(name) for name in acts if acts[name] == 1)
    abbreviated: dict[Name, Name] = {
        (initials(name).lower(),): name for name in sorted(named) if len(name) > 1
    }

    def thing(name: Name, split: Split) -> Name:
        name = abbreviated.get(name, name) if english.is_code("".join(name)) else name
        if name in known:
            return name
        if _plain(name) != name and (_plain(name) in named or acts[name] == 1 < lone_kinds[_plain(name)]):
            return _plain(name)  # a provisional contract is a contract
        if acts[name] > 1 or closed.CONJUNCTIONS.intersection(name):
            return name
        beginnings = (name[:end] for end in range(len(name) - 1, 0, -1))
        return next((part for part in (*beginnings, *map(_lower, split.broader)) if part in named), name)

    found = [thing(name, split) for name, split in zip(own, splits, strict=True)]
    # A label that acts on no thing makes no type, and only joins one that stands.
    acts = collections.Counter(itertools.compress(found, is_act))
    return [
        spelt.get(name, name) if makes_one or name in known or acts[name] > 1 else ()
        for name, makes_one in zip(found, is_act, strict=True)
    ]


def _prefixed(labels: Sequence[str], splits: Sequence[Split], known: Collection[Name]) -> list[Name]:
    """What the initials that begin each label stand for, if they begin another label too, and not all."""
    matches = [_PREFIX.match(label) for label in labels]
    prefixes = [
        match[1] if match and english.is_code(match[1].lower()) and match[1] != split.action else ""
        for match, split in zip(matches, splits, strict=True)
    ]
    meanings: dict[str, Name] = {}
    for prefix, uses in collections.Counter(filter(None, prefixes)).items():
        own = (split for split, its in zip(splits, prefixes, strict=True) if its == prefix)
        begun = (split.object_words for split in own if split.relation in closed.BEGINNING)
        fitting = {_lower(name) for name in (*known, *begun) if initials(name) == prefix}
        if 1 < uses < len(labels):
            meanings[prefix] = fitting.pop() if len(fitting) == 1 else (prefix,)
    return [meanings.get(prefix, ()) for prefix in prefixes]


def is_of(split: Split, thing: Name) -> bool:
    """To authorize an invoice's payment is not to authorize the invoice, and an appeal is not appealed."""
    own, thing = _lower(split.object_words), _lower(thing)
    is_of_it = own[-len(thing) :] == thing if own else name_of(split.action) != thing
    return is_of_it or own == (initials(thing).lower(),)


def _spelt_out(name: str, things: Iterable[Name]) -> Name:
    """The words of a type's name: those of the labels, if `PURCHORD` is short for their `purchase order`."""
    words = name_of(name) or (name,)
    short = "".join(words)
    is_odd = len(short) >= _SHORTEST_ABBREVIATION and len(words) == 1 and not look_up(short)
    letters = re.compile(re.escape(short[0]) + "".join(f"[^{c}]*+{c}" for c in map(re.escape, short[1:])))
    same = {thing for thing in things if _lower(thing) == words}
    longer = {thing for thing in things if is_odd and letters.match("".join(_lower(thing)))}
    return min(same) if same else longer.pop() if len(longer) == 1 else words


def _plain(name: Name) -> Name:
    """Without its leading adjectives."""
    while len(name) > 1 and english.is_quality(name[0]) and name[0] not in closed.PRIVATIVES:
        name = name[1:]
    return name


def _lower(name: Name) -> Name:
    return tuple(word.lower() for word in name)
