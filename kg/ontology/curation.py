"""A curation file: an expert's entries, which go by labels and members, and their OWL."""

import collections
import dataclasses
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import pyoxigraph as ox

from kg.analyses.business_rules.verdicts import Status, Verdicts
from kg.errors import InputError
from kg.ingest.messages.edits import TemplateEdit, TemplateEdits
from kg.log.hashes import pseudonym
from kg.log.pseudonyms import Pseudonyms
from kg.ontology.axioms import OF_CLASSES, Axiom, axioms_of, short
from kg.options import suggestion
from kg.rdf.vocabulary import KG, OWL, RDF, RDFS, XSD, definitions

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
_QUANTITY = re.compile(
    rf"(?i){re.escape(XSD.iri)}(\w*(integer|int|long|short|byte)|decimal|double|float|boolean|date\w*)"
)

Entry = dict[str, list[str]]  # each property's values


@dataclasses.dataclass(frozen=True)
class Curation:
    """That of a file that has passed its shapes."""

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
            frozenset(axioms - unused - undone.keys()),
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
            if not isinstance(term, ox.Literal) or _QUANTITY.fullmatch(term.datatype.value):
                return term
            text = in_text(term.value)
            return term if text == term.value else ox.Literal(text, language=term.language)

        naming = {axiom for axiom in self.axioms if any(map(pseudonyms.is_named_in, axiom.iris))}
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
    return axiom.is_whole
