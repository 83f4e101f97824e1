"""What each label says, and the IRIs and names that the rules may give to what they learn from it.

IRIs depend on labels and their language alone, so a rebuild on a longer log keeps them.
"""

import collections
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from kg.analyses.clusters.mine import CLUSTERS
from kg.analyses.objects.subjects import CASE
from kg.analyses.objects.tables import TYPES
from kg.analyses.roles.mine import ROLES
from kg.analyses.study import Study
from kg.ingest.roles import without_case_prefix
from kg.log.lifting import Lifting
from kg.ontology.interpretation import Interpretation
from kg.ontology.labels.names import short_name
from kg.ontology.labels.split import Split
from kg.rdf.nodes import Nodes
from kg.rdf.terms import Terms, absolute, iris, lexical
from kg.rdf.vocabulary import KG, RDFS, definitions

Words = tuple[str, ...]


class Naming:
    """Tables about the activities, and about the actions, things, states, attributes and roles."""

    def __init__(self, lifting: Lifting, reading: Interpretation, study: Study) -> None:
        self._lifting, self._reading, self._study = lifting, reading, study
        self._types = {name: reading.words[name] for name in study[TYPES]["type"].to_pylist()}
        of_terms = (t.object.value for t in definitions() if t.predicate.value == RDFS.label)
        self._taken = {*reading.labels, *of_terms}
        self._things: dict[str, str] = {}  # what each is called in running text, by key

    def tables(self) -> list[Nodes]:
        """In the order of their right to a name."""
        kinds = (
            self._activities,
            self._objects,
            self._of_types,
            self._states,
            self._actions,
            self._properties,
            self._roles,
        )
        return [table for kind in kinds for table in kind()]

    def _mint(self, kind: str, names: Iterable[str | None]) -> Terms:
        return iris(self._lifting.home.namespace(kind), [name or None for name in names])

    def _activities(self) -> Iterator[Nodes]:
        home, activities, splits = self._lifting.home, self._lifting.activities, self._reading.splits

        def words(part: str) -> Terms:
            return lexical([getattr(split, part) or None for split in splits])

        about = {
            KG.readableName: lexical(_numbered(map(readable, self._reading.labels))),
            KG.actionWords: words("action"),
            KG.objectWords: words("object"),
            KG.actorWords: words("actor"),
            KG.recipientWords: words("recipient"),
            KG.activityClass: iris(home.namespace("concept"), activities),
            KG.eventClass: iris(home.namespace("activity-event"), activities),
            KG.relation: self._mint("relation", (_verb_key(split.relation) for split in splits)),
            KG.objectClass: self._mint("object", (noun_key(split.object_words) for split in splits)),
        }
        yield Nodes(activities, None, about)
        yield Nodes(self._lifting.run, None, {KG.eventClass: iris(home.own, ["Event"])})

    def _objects(self) -> Iterator[Nodes]:
        """A name that is never acted on as a thing is that of the work itself."""
        reading, types = self._reading, {noun_key(words): words for words in self._types.values()}
        with_ids = {noun_key(reading.words[name]) for name in reading.with_ids}
        objects, genus = _objects(
            [split for split in reading.splits if split.acts_on_a_thing], types, tops=with_ids
        )
        work = {noun_key(s.object_words): s.object_words for s in reading.splits if s.object_words}
        work = {key: words for key, words in sorted(work.items()) if key not in objects}
        every = objects | work
        texts = {key: readable(" ".join(words)) for key, words in every.items()}
        texts |= (
            {noun_key((CASE,)): f"case of {readable(self._lifting.home.name)}"} if CASE in self._types else {}
        )
        for name, words in self._types.items():
            if (called := reading.called.get(name, name)) != name:
                texts[noun_key(words)] = readable(called)
        # The type itself has the log's name as its label, and its class must have another.
        names = self._distinguished((_unlike(text, reading.with_ids) for text in texts.values()), "object")
        self._things = texts
        self._taken |= {*reading.with_ids}
        classes = self._mint("object", every)
        about = {
            KG.readableName: lexical(names),
            KG.shortName: lexical([short_name(name) for name in every.values()]),
            KG.eventClass: self._mint("object-event", (key if key in objects else None for key in every)),
            KG.kindOf: self._mint("object", map(genus.get, every)),
        }
        yield Nodes(classes, None, about)
        tops = (
            None if key in genus else KG.SupportingActivity if key in work else KG.BusinessObject
            for key in every
        )
        yield Nodes(classes, None, {KG.kindOf: absolute(tops)})

    def _of_types(self) -> Iterator[Nodes]:
        reading, names = self._reading, [*self._types]
        about = {
            KG.objectClass: self._mint("object", map(noun_key, self._types.values())),
            KG.shortName: lexical([reading.called.get(name, name) for name in names]),
            KG.curatedType: lexical([*map(reading.called.get, names)]),
        }
        yield Nodes(self._mint("type", names), None, about)
        labelled = [name for name in names if name not in reading.with_ids]
        yield Nodes(self._mint("type", labelled), KG.ObjectType, {RDFS.label: lexical(labelled)})
        merged = {
            words: name for words, name in reading.merged.items() if noun_key(words) not in self._things
        }
        about = {
            KG.mergedInto: self._mint("object", (noun_key(reading.words[name]) for name in merged.values())),
            KG.readableName: lexical(
                self._distinguished((readable(" ".join(words)) for words in merged), "merged")
            ),
        }
        yield Nodes(self._mint("object", map(noun_key, merged)), None, about)

    def _states(self) -> Iterator[Nodes]:
        reading = self._reading
        own = [
            (noun_key(self._types[name]), state) if state and name in self._types else None
            for name, state in zip(reading.types, reading.states, strict=True)
        ]
        states = sorted(set(filter(None, own)))
        classes = iris(
            self._lifting.home.namespace("state"),
            [key for key, _ in states],
            [_verb_key(s) for _, s in states],
        )
        names = (readable(f"{state} {self._things[key]}") for key, state in states)
        about = {
            KG.readableName: lexical(self._distinguished(names, "state")),
            KG.shortName: lexical([s for _, s in states]),
        }
        yield Nodes(classes, None, about)
        places = {state: at for at, state in enumerate(states)}
        yield Nodes(
            self._lifting.activities, None, {KG.stateClass: classes.at([places[s] if s else -1 for s in own])}
        )

    def _actions(self) -> Iterator[Nodes]:
        verbs = {
            _verb_key(verb): verb
            for verb in sorted({split.relation for split in self._reading.splits} - {""})
        }
        about = {
            KG.readableName: lexical(self._distinguished(map(readable, verbs.values()), "relation")),
            KG.shortName: lexical(_numbered(map(readable, verbs.values()))),
            KG.eventClass: self._mint("action-event", verbs),
        }
        yield Nodes(self._mint("relation", verbs), None, about)

    def _properties(self) -> Iterator[Nodes]:
        lifting = self._lifting
        links = lifting.objects.link_properties if lifting.objects else {}
        for kind, properties in (("attribute", lifting.properties), ("link", links)):
            names = self._distinguished(
                (_lowered(readable(without_case_prefix(name))) for name in properties), kind
            )
            yield Nodes(absolute(properties.values()), None, {KG.readableName: lexical(names)})

    def _roles(self) -> Iterator[Nodes]:
        names, clusters = self._study[ROLES]["role"].to_pylist(), self._study[CLUSTERS]["cluster"].to_pylist()
        classes = self._mint("role-holder", names)
        yield Nodes(self._mint(ROLES.name, names), None, {KG.roleClass: classes})
        texts = (_lowered(readable(name)) for name in names)
        yield Nodes(classes, None, {KG.readableName: lexical(self._distinguished(texts, "role"))})
        home = self._lifting.home
        of_clusters = iris(home.namespace("role-holder"), ["cluster"] * len(clusters), clusters)
        yield Nodes(iris(home.namespace(CLUSTERS.name), clusters), None, {KG.roleClass: of_clusters})

    def _distinguished(self, names: Iterable[str], kind: str) -> list[str]:
        """The names, with their kind added where something else has the name already. Takes them."""
        distinct = _numbered(
            f"{name} ({kind})" if {name, name.casefold()} & self._taken else name for name in names
        )
        self._taken.update(name.casefold() for name in distinct)
        return distinct


def readable(label: str) -> str:
    """A label as running text.

    >>> readable("RegisterNewCase"), readable("A_SENT\\x0bback")
    ('Register New Case', 'A SENT back')
    """
    visible = "".join(" " if c == "_" or unicodedata.category(c) == "Cc" else c for c in label)
    return " ".join(re.sub(r"(?<=[a-zà-ÿ]{2})(?=[A-ZÀ-Þ])", " ", visible).split()) or "unnamed"


def _lowered(text: str) -> str:
    """
    >>> _lowered("BUDGET OWNER of the VAT Office")
    'budget owner of the VAT office'
    """
    return " ".join(word if word.isupper() and len(word) <= 3 else word.lower() for word in text.split())


def _unlike(text: str, others: Collection[str]) -> str:
    return next(
        (one for one in (text, text[:1].swapcase() + text[1:]) if one not in others), f"{text} (class)"
    )


def noun_key(words: Words) -> str:
    """The same for one object, whatever letter case its labels use."""
    return short_name(tuple(word.lower() for word in words))


def _verb_key(verb: str) -> str:
    first, *rest = verb.split(" ")
    return first + short_name(tuple(rest))


def _objects(
    splits: Sequence[Split], types: Mapping[str, Words], *, tops: Collection[str]
) -> tuple[dict[str, Words], dict[str, str]]:
    """Each object's name, and the nearest object that it is a kind of, both by key.

    A broader name is an object too if a label names it, or if it unites two that no longer name unites.
    The `tops` are kinds of nothing.
    """
    named = {
        noun_key(s.object_words): s for s in sorted(splits, key=lambda s: s.object_words) if s.object_words
    }
    objects = {**types, **{key: split.object_words for key, split in named.items()}}
    waiting = {key: () if key in tops else split.broader for key, split in named.items()}
    waiting |= {key: () for key in types if key not in waiting}
    genus = {}
    for length in sorted({len(name) for names in waiting.values() for name in names}, reverse=True):
        kinds = collections.defaultdict(list)
        for key, names in waiting.items():
            if names and len(names[0]) == length:
                kinds[noun_key(names[0])].append(key)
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


def _numbered(names: Iterable[str]) -> list[str]:
    """The names, with a number added to each that repeats an earlier one."""
    seen: collections.Counter[str] = collections.Counter()
    numbered = []
    for name in names:
        seen[name.casefold()] += 1
        numbered.append(name if seen[name.casefold()] == 1 else f"{name} [{seen[name.casefold()]}]")
    return numbered
