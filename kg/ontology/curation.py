"""An expert's corrections. They refer to labels and members, so they outlive IRIs and cluster numbers."""

import collections
import dataclasses
import urllib.parse
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import pyoxigraph as ox

from kg.analyses.business_rules.verdicts import Status, Verdicts
from kg.errors import InputError
from kg.ingest.messages.edits import TemplateEdit, TemplateEdits
from kg.log.hashes import pseudonym
from kg.log.pseudonyms import Pseudonyms
from kg.ontology.axioms import OF_CLASSES, Axiom, axioms_of, short
from kg.ontology.labels.names import concept_name, short_name
from kg.ontology.labels.split import Split, curated_split
from kg.ontology.labels.words import words_of
from kg.options import suggestion
from kg.rdf.vocabulary import KG, OWL, RDF, RDFS, XSD, definitions, is_common

ROOT = "BusinessProcess"

_KEYS = (KG.forActivity, KG.forConcept, KG.forMember, KG.forType, KG.forAttribute, KG.forTemplate)
_VERDICTS: dict[str, Status] = {
    KG.acceptedRule: "accepted",
    KG.rejectedRule: "rejected",
    KG.writtenRule: "written",
}
_FIXES = (
    KG.curatedAction,
    KG.curatedObject,
    KG.curatedSet,
    KG.curatedParent,
    KG.curatedName,
    KG.curatedType,
    KG.curatedActivity,
    KG.dropped,
)
_OWN = (*_KEYS, *_FIXES, *_VERDICTS, KG.droppedAxiom)

_UNUSED = ("it is no entry with kg: properties, and no OWL axiom.", "the ontology imports nothing.")

Entry = dict[str, list[str]]  # each property's values


@dataclasses.dataclass(frozen=True)
class Curation:
    """The entries of a curation file that has passed its shapes."""

    file: str = ""
    entries: Sequence[Entry] = ()
    verdicts: Verdicts = dataclasses.field(default_factory=Verdicts)
    axioms: frozenset[Axiom] = frozenset()  # to add
    dropped_axioms: Sequence[str] = ()  # as sentences
    undone: Sequence[str] = ()  # likewise, those that the file both adds and drops
    dropped_terms: frozenset[str] = frozenset()
    unused: Sequence[str] = ()  # a sentence for each statement that has no effect
    hide: Callable[[str], str] = str  # for a note that quotes an entry which matches nothing

    @classmethod
    def of(cls, path: Path, triples: Iterable[Any]) -> Self:
        try:
            return cls._of(path.name, list(triples))
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    @classmethod
    def _of(cls, file: str, triples: list[Any]) -> Self:
        entries: dict[Any, Entry] = collections.defaultdict(lambda: collections.defaultdict(list))
        for subject, predicate, value in ((t.subject, t.predicate.value, t.object) for t in triples):
            _check_spelling(predicate)
            if predicate in _OWN and isinstance(value, ox.Literal):
                entries[subject][predicate].append(value.value.strip())
        for entry in (entry for entry in entries.values() if KG.dropped in entry):
            if entry[KG.dropped] != ["true"] or entry.keys() & {KG.forActivity, KG.forConcept, KG.forMember}:
                raise InputError(
                    "kg:dropped must be true, and be said of a type, an attribute, a template or an IRI."
                )
        sentences = [
            (text, status)
            for e in entries.values()
            for key, status in _VERDICTS.items()
            for text in e.pop(key, ())
        ]
        quoted = sorted(
            {" ".join(text.split()) for entry in entries.values() for text in entry.pop(KG.droppedAxiom, ())}
        )
        terms = frozenset(node.value for node, entry in entries.items() if entry.keys() == {KG.dropped})
        axioms = axioms_of(_of_the_ontology(triples, entries.keys()))
        unused = {axiom for axiom in axioms if not _is_owl(axiom)}
        if not entries and not axioms - unused:
            raise InputError(f"it holds no correction. Its kg: prefix must be <{KG.iri}>.")
        undone = {axiom: text for axiom in axioms for text in map(str, axiom.spellings) if text in quoted}
        ordered = (
            {key: sorted(e[key]) for key in sorted(e)} for e in entries.values() if e.keys() - {KG.dropped}
        )
        return cls(
            file,
            sorted(ordered, key=repr),
            Verdicts.of(sentences),
            frozenset(axiom for axiom in axioms - unused - undone.keys() if axiom.iris.isdisjoint(terms)),
            [text for text in quoted if text not in undone.values()],
            sorted(undone.values()),
            terms,
            sorted(f"“{axiom}” has no effect: {_UNUSED[axiom.predicate == OWL.imports]}" for axiom in unused),
        )

    @property
    def templates(self) -> TemplateEdits:
        """The entries that apply while a text log is read."""
        edits = [
            TemplateEdit(template, None if KG.dropped in entry else entry[KG.curatedActivity][0])
            for entry in self.entries
            for template in entry.get(KG.forTemplate, ())
        ]
        return TemplateEdits(self.file, edits)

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
            if predicate in (KG.forType, KG.forAttribute):
                return pseudonyms.in_heading(text)
            return text if predicate in (KG.curatedSet, KG.dropped) else in_text(text)

        def without_names(term: Any) -> Any:
            if not isinstance(term, ox.Literal) or term.datatype.value not in (XSD.string, RDF.langString):
                return term
            return ox.Literal(in_text(term.value), language=term.language)

        def names_someone(axiom: Axiom) -> bool:
            own = (urllib.parse.unquote(iri) for iri in axiom.iris if not is_common(iri))
            return any(pseudonyms.in_heading(iri) != iri for iri in own)

        naming = {*filter(names_someone, self.axioms)}

        entries = [
            {key: [hidden(key, text) for text in entry[key]] for key in entry} for entry in self.entries
        ]
        return dataclasses.replace(
            self,
            file=pseudonyms.in_heading(self.file),
            entries=entries,
            axioms=frozenset(axiom.changed(without_names) for axiom in self.axioms - naming),
            unused=[
                *self.unused,
                *sorted(f"“{axiom}” is left out: an IRI in it names someone." for axiom in naming),
            ],
            hide=in_text,
        )


def is_own_label(value: object) -> bool:
    """Whether a label or a definition replaces the learned one. One in another language stands beside it."""
    return isinstance(value, ox.Literal) and (value.language or "en").partition("-")[0] == "en"


def _check_spelling(predicate: str) -> None:
    typed, known = short(predicate).rpartition(":")[2], [term.removeprefix(KG.iri) for term in _OWN]
    if predicate.startswith(KG.iri) and not hasattr(KG, typed):
        raise InputError(f"kg:{typed} is not a curation property.{suggestion(typed, known)}")


def _of_the_ontology(triples: list[Any], entries: Collection[Any]) -> Iterator[Any]:
    """All but what the file says of itself, of its entries and of log2kg's terms, for Protégé's sake."""
    kinds = {ox.NamedNode(OWL.Ontology), ox.NamedNode(KG.Curation)}
    own = {*entries, *(t.subject for t in triples if t.predicate.value == RDF.type and t.object in kinds)}
    declared = set(definitions())
    for triple in triples:
        predicate = triple.predicate.value
        is_logic = predicate in (OWL.imports, *OF_CLASSES, RDFS.subPropertyOf, OWL.equivalentProperty)
        if triple not in declared and (triple.subject not in own or is_logic):
            yield triple


def _is_owl(axiom: Axiom) -> bool:
    """An entry in another namespace than kg: is none."""
    if axiom.predicate == OWL.imports or KG.iri + short(axiom.predicate).rpartition(":")[2] in _OWN:
        return False
    if isinstance(axiom.subject, ox.NamedNode) or axiom.predicate in OF_CLASSES:
        return True
    return axiom.predicate == RDF.type and str(axiom.object).startswith(f"<{OWL.iri}")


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
