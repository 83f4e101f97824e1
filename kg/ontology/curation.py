"""An expert's corrections. They refer to labels and members, so they outlive IRIs and cluster numbers."""

import collections
import dataclasses
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import pyoxigraph as ox

from kg.analyses.business_rules.verdicts import Status, Verdicts
from kg.errors import InputError
from kg.log.hashes import pseudonym
from kg.log.pseudonyms import Pseudonyms
from kg.ontology.labels.split import Split, curated_split
from kg.ontology.labels.words import words_of
from kg.ontology.naming import short_name
from kg.options import suggestion
from kg.rdf.vocabulary import KG

ROOT = "BusinessProcess"

_KEYS = (KG.forActivity, KG.forConcept, KG.forMember)
_VERDICTS: dict[str, Status] = {
    KG.acceptedRule: "accepted",
    KG.rejectedRule: "rejected",
    KG.writtenRule: "written",
}
_FIXES = (KG.curatedAction, KG.curatedObject, KG.curatedSet, KG.curatedParent, KG.curatedName)

Entry = dict[str, list[str]]  # each property's values


@dataclasses.dataclass(frozen=True)
class Curation:
    """The entries of a curation file that has passed its shapes."""

    file: str = ""
    entries: Sequence[Entry] = ()
    verdicts: Verdicts = dataclasses.field(default_factory=Verdicts)
    hide: Callable[[str], str] = str  # for a note that quotes an entry which matches nothing

    @classmethod
    def of(cls, path: Path, triples: Iterable[Any]) -> Self:
        entries: dict[Any, Entry] = collections.defaultdict(lambda: collections.defaultdict(list))
        sentences = []
        for triple in triples:
            predicate = triple.predicate.value
            if predicate in _KEYS + _FIXES and isinstance(triple.object, ox.Literal):
                entries[triple.subject][predicate].append(triple.object.value.strip())
            elif predicate in _VERDICTS:
                sentences.append((triple.object.value, _VERDICTS[predicate]))
            elif predicate.startswith(KG.iri):
                typed, *known = (
                    term.removeprefix(KG.iri) for term in (predicate, *_KEYS, *_FIXES, *_VERDICTS)
                )
                raise InputError(f"{path}: kg:{typed} is not a curation property.{suggestion(typed, known)}")
        if not entries and not sentences:
            raise InputError(f"{path} holds no correction. Its kg: prefix must be <{KG.iri}>.")
        ordered = (
            {key: sorted(values) for key, values in sorted(entry.items())} for entry in entries.values()
        )
        try:
            return cls(path.name, sorted(ordered, key=repr), Verdicts.of(sentences))
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    def under(self, pseudonyms: Pseudonyms) -> Self:
        """For the published log. A member who is not in the log is someone too, whom a name may mention."""
        members = [member for entry in self.entries for member in entry.get(KG.forMember, ())]
        everyone = dataclasses.replace(pseudonyms.mentions, names=[*pseudonyms.mentions.names, *members])
        in_text = dataclasses.replace(pseudonyms, mentions=everyone).in_text

        def hidden(predicate: str, text: str) -> str:
            if predicate == KG.forMember:
                return pseudonym(text, pseudonyms.key)
            if predicate in (KG.forActivity, KG.forConcept, KG.curatedParent):
                return pseudonyms.in_label(text)
            return text if predicate == KG.curatedSet else in_text(text)

        entries = [
            {key: [hidden(key, text) for text in entry[key]] for key in entry} for entry in self.entries
        ]
        return dataclasses.replace(self, file=pseudonyms.in_heading(self.file), entries=entries, hide=in_text)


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

        for code, entry in self._matches(KG.curatedAction, KG.curatedObject):
            action = entry.get(KG.curatedAction, [splits[code].action])[0]
            thing = entry.get(KG.curatedObject, [splits[code].object])[0]
            split = curated_split(labels[code], action=action, object=thing, among=labels)
            self._fix(self.resplit, code, split)
        for code, split in self.resplit.items():
            self.splits[code] = split
        for code, entry in self._matches(KG.curatedSet):
            self._fix(self.sets, code, entry[KG.curatedSet][0])
        for code, entry in self._matches(KG.curatedParent):
            if (parent := entry[KG.curatedParent][0]) == ROOT or parent in self._codes:
                self._fix(self.parents, code, self._codes.get(parent))
                self.sets.setdefault(code, "Cr")  # only Cr concepts have a parent to choose
            else:
                self.report(f"the log has no activity {parent!r} to be a parent.{suggestion(parent, labels)}")

    def cluster_names(self, cluster_of: Mapping[str, int | None]) -> dict[int, str]:
        """A name goes to the cluster that holds more than half of its members who are in the log."""
        names: dict[int, str] = {}
        for entry in self._curation.entries:
            for name in entry.get(KG.curatedName, ()):
                votes = collections.Counter(filter(None, map(cluster_of.get, entry[KG.forMember])))
                majority = [cluster for cluster, count in votes.items() if 2 * count > votes.total()]
                if not majority:
                    self.report(f"no cluster holds most of the members of {name!r}.")
                elif names.setdefault(majority[0], name) != name:
                    self.report(f"the members of {name!r} are now in the cluster {names[majority[0]]!r}.")
        return names

    def report(self, problem: str) -> None:
        note = f"An entry of {self._curation.file} no longer matches: {self._curation.hide(problem)}"
        if note not in self.notes:
            self.notes.append(note)

    def _matches(self, *fixes: str) -> Iterator[tuple[int, Entry]]:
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
                if name == short_name(tuple(word.lower for word in words_of(split.object))):
                    named.append((code, 1))
                elif name == short_name(split.object_words):
                    named.append((code, 2))
            if not named and name in self._codes:
                named = [(self._codes[name], 0)]
            if not named:
                self.report(f"no label gives the concept {name!r}.")
            yield from named

    def _fix(self, fixes: dict[int, Any], code: int, value: Any) -> None:
        if fixes.setdefault(code, value) != value:
            raise InputError(
                f"Two entries of {self._curation.file} disagree about {self._labels[code]!r}. Merge them."
            )
