"""What the entries of a curation file match in one log."""

import collections
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from kg.errors import InputError
from kg.ontology.curation import Curation, Entry
from kg.ontology.labels.names import concept_name, short_name
from kg.ontology.labels.split import Split, curated_split
from kg.ontology.labels.words import words_of
from kg.options import suggestion
from kg.rdf.vocabulary import KG

ROOT = "BusinessProcess"


class Corrections:
    """A curation applied to one log: what each entry matches there, and which entries match nothing."""

    def __init__(self, curation: Curation, labels: Sequence[str], splits: Sequence[Split]) -> None:
        self._curation = curation
        self._labels = labels
        self._codes = {label: code for code, label in enumerate(labels)}
        self.notes: list[str] = []
        self.splits = list(splits)
        self.resplit: dict[int, Split] = {}
        self.sets: dict[int, str] = {}
        self.parents: dict[int, int | None] = {}  # None stands for the root

        for code, entry in self.matches(KG.curatedAction, KG.curatedObject):
            action = entry.get(KG.curatedAction, [splits[code].action])[0]
            thing = entry.get(KG.curatedObject, [splits[code].object])[0]
            split = curated_split(labels[code], action=action, object=thing, among=labels)
            self.settle(self.resplit, code, split)
        for code, split in self.resplit.items():
            self.splits[code] = split
        for code, entry in self.matches(KG.curatedSet):
            self.settle(self.sets, code, entry[KG.curatedSet][0])
        for code, entry in self.matches(KG.curatedParent):
            if (parent := entry[KG.curatedParent][0]) == ROOT or parent in self._codes:
                self.settle(self.parents, code, self._codes.get(parent))
                self.sets.setdefault(code, "Cr")  # only Cr concepts have a parent to choose
            else:
                self.report(f"the log has no activity {parent!r} to be a parent.{suggestion(parent, labels)}")

    def cluster_names(self, cluster_of: Mapping[str, int | None]) -> dict[int, str]:
        """A name goes to the cluster that holds more than half of its members who are in the log."""
        names: dict[int, str] = {}
        for entry in self._curation.entries:
            for name in entry.get(KG.curatedName, ()) if KG.forMember in entry else ():
                votes = collections.Counter(filter(None, map(cluster_of.get, entry[KG.forMember])))
                majority = [cluster for cluster, count in votes.items() if 2 * count > votes.total()]
                if not majority:
                    self.report(f"no cluster holds most of the members of {name!r}.")
                elif names.setdefault(majority[0], name) != name:
                    self.report(f"the members of {name!r} are now in the cluster {names[majority[0]]!r}.")
        return names

    def report(self, problem: str) -> None:
        self._say(f"An entry of {self._curation.file} no longer matches: {self._curation.hide(problem)}")

    def note(self, remark: str) -> None:
        """About an axiom."""
        self._say(f"In {self._curation.file}, {self._curation.hide(remark)}")

    def _say(self, note: str) -> None:
        self.notes += [note] * (note not in self.notes)

    def matches(self, *fixes: str) -> Iterator[tuple[int, Entry]]:
        """Each activity that has one of these fixes, with the entries that name it most exactly."""
        found: dict[int, list[tuple[int, Entry]]] = collections.defaultdict(list)
        for entry in self._curation.entries:
            if not entry.keys().isdisjoint(fixes):
                for code, distance in self._named(entry):
                    found[code].append((distance, entry))
        for code, entries in found.items():
            nearest = min(distance for distance, _ in entries)
            yield from ((code, entry) for distance, entry in entries if distance == nearest)

    def _named(self, entry: Entry) -> Iterator[tuple[int, int]]:
        """Each activity that an entry names: by label (0), by its object as written (1) or by concept (2)."""
        for label in entry.get(KG.forActivity, ()):
            if label in self._codes:
                yield self._codes[label], 0
            else:
                self.report(f"the log has no activity {label!r}.{suggestion(label, self._labels)}")
        for name in entry.get(KG.forConcept, ()):
            named = []
            for code, split in enumerate(self.splits):
                words = words_of(split.object)
                if name == short_name(tuple(word.lower for word in words)):
                    named.append((code, 1))
                elif name in (short_name(split.object_words), short_name(concept_name(words))):
                    named.append((code, 2))
            if not named and name in self._codes:
                named = [(self._codes[name], 0)]
            if not named:
                self.report(f"no label gives the concept {name!r}.")
            yield from named

    def settle(self, fixes: dict[Any, Any], key: int | str, value: Any) -> None:
        """`key` is an activity's code, or another name."""
        if fixes.setdefault(key, value) != value:
            name = key if isinstance(key, str) else self._labels[key]
            raise InputError(f"Two entries of {self._curation.file} disagree about {name!r}. Merge them.")
