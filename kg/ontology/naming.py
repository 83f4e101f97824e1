"""What each label says, and the IRIs and names that the rules may give to what they learn from it.

IRIs depend on labels and their language alone, so a rebuild on a longer log keeps them.
"""

import collections
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from kg.ontology.labels.split import Split
from kg.rdf.nodes import Nodes
from kg.rdf.terms import Terms, absolute, iris, lexical
from kg.rdf.vocabulary import KG, RDFS, Home, definitions

Words = tuple[str, ...]


def naming(home: Home, activities: Terms, labels: Sequence[str], splits: Sequence[Split]) -> Iterator[Nodes]:
    """Tables about the activities, their actions and their objects."""

    def mint(kind: str, names: Iterable[str | None]) -> Terms:
        return iris(home.namespace(kind), [name or None for name in names])

    def words(part: str) -> Terms:
        return lexical([getattr(split, part) or None for split in splits])

    about = {
        KG.readableName: lexical(_numbered(map(readable, labels))),
        KG.actionWords: words("action"),
        KG.objectWords: words("object"),
        KG.actorWords: words("actor"),
        KG.recipientWords: words("recipient"),
        KG.activityClass: iris(home.namespace("concept"), activities),
        KG.eventClass: iris(home.namespace("activity-event"), activities),
        KG.relation: mint("relation", (_verb_key(split.relation) for split in splits)),
        KG.objectClass: mint("object", (_noun_key(split.object_words) for split in splits)),
    }
    yield Nodes(activities, None, about)

    of_terms = (t.object.value for t in definitions() if t.predicate.value == RDFS.label)
    taken = {label.casefold() for label in (*labels, *of_terms)}
    objects, genus = _objects(splits)
    names = _distinguished([readable(" ".join(name)) for name in objects.values()], "object", taken)
    classes = mint("object", objects)
    about = {
        KG.readableName: lexical(names),
        KG.shortName: lexical([short_name(name) for name in objects.values()]),
        KG.eventClass: mint("object-event", objects),
        KG.kindOf: mint("object", map(genus.get, objects)),
    }
    yield Nodes(classes, None, about)
    yield Nodes(
        classes, None, {KG.kindOf: absolute(None if key in genus else KG.BusinessObject for key in objects)}
    )

    verbs = {_verb_key(verb): verb for verb in sorted({split.relation for split in splits} - {""})}
    about = {
        KG.readableName: lexical(_distinguished(map(readable, verbs.values()), "relation", taken)),
        KG.shortName: lexical(_numbered(map(readable, verbs.values()))),
        KG.activityClass: mint("action", verbs),
        KG.eventClass: mint("action-event", verbs),
    }
    yield Nodes(mint("relation", verbs), None, about)


def readable(label: str) -> str:
    """A label as running text.

    >>> readable("RegisterNewCase"), readable("A_SENT\\x0bback")
    ('Register New Case', 'A SENT back')
    """
    visible = "".join(" " if c == "_" or unicodedata.category(c) == "Cc" else c for c in label)
    return " ".join(re.sub(r"(?<=[a-zà-ÿ]{2})(?=[A-ZÀ-Þ])", " ", visible).split()) or "unnamed"


def short_name(words: Words) -> str:
    """
    >>> short_name(("provisional", "IV", "contract"))
    'ProvisionalIVContract'
    """
    return "".join(word[:1].upper() + word[1:] for word in words)


def _noun_key(words: Words) -> str:
    """The same for one object, whatever letter case its labels use."""
    return short_name(tuple(word.lower() for word in words))


def _verb_key(verb: str) -> str:
    first, *rest = verb.split(" ")
    return first + short_name(tuple(rest))


def _objects(splits: Sequence[Split]) -> tuple[dict[str, Words], dict[str, str]]:
    """Each object's name, and the nearest object that it is a kind of, both by key.

    A broader name is an object too if a label names it, or if it unites two that no longer name unites.
    """
    named = {
        _noun_key(s.object_words): s for s in sorted(splits, key=lambda s: s.object_words) if s.object_words
    }
    objects = {key: split.object_words for key, split in named.items()}
    waiting = {key: split.broader for key, split in named.items()}
    genus = {}
    for length in sorted({len(name) for names in waiting.values() for name in names}, reverse=True):
        kinds = collections.defaultdict(list)
        for key, names in waiting.items():
            if names and len(names[0]) == length:
                kinds[_noun_key(names[0])].append(key)
        for broader, keys in kinds.items():
            name, *wider = waiting[keys[0]]
            if broader in objects or len(keys) > 1:
                objects.setdefault(broader, name)
                waiting.setdefault(broader, tuple(wider))
                for key in keys:
                    genus[key], waiting[key] = broader, ()
            else:
                waiting[keys[0]] = tuple(wider)
    return dict(sorted(objects.items())), genus


def _distinguished(names: Iterable[str], kind: str, taken: set[str]) -> list[str]:
    """The names, with their kind added where something else has the name already. Takes them."""
    distinct = _numbered(f"{name} ({kind})" if name.casefold() in taken else name for name in names)
    taken.update(name.casefold() for name in distinct)
    return distinct


def _numbered(names: Iterable[str]) -> list[str]:
    """The names, with a number added to each that repeats an earlier one."""
    seen: collections.Counter[str] = collections.Counter()
    numbered = []
    for name in names:
        seen[name.casefold()] += 1
        numbered.append(name if seen[name.casefold()] == 1 else f"{name} [{seen[name.casefold()]}]")
    return numbered
