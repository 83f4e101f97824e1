"""`kg curate`: the edits that were made to an ontology, as curation that survives every build."""

import dataclasses
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pyoxigraph as ox

from kg.errors import InputError
from kg.folder.folder import Folder
from kg.folder.manifest import ONTOLOGY, ONTOLOGY_XML
from kg.folder.output import replacing
from kg.ontology.axioms import Axiom, Expression, Part, axioms_of
from kg.ontology.curation import Curation, is_own_label
from kg.rdf.document import rdf_xml
from kg.rdf.parsing import quads
from kg.rdf.vocabulary import KG, OWL, PREFIXES, RDF, RDFS, SKOS, Home, is_common
from kg.text import counted

_THING, _ONTOLOGY = ox.NamedNode(OWL.Thing), ox.NamedNode(OWL.Ontology)


@dataclasses.dataclass(frozen=True)
class Curated:
    path: Path
    added: int  # axioms and annotations
    dropped: int  # those, and whole classes and properties

    def __str__(self) -> str:
        if not self.added + self.dropped:
            return f"There is no edit that {self.path} lacks."
        return (
            f"Wrote {counted(self.added, 'addition')} and {counted(self.dropped, 'removal')} to {self.path}. "
            f"Move the edited {ONTOLOGY_XML} away, and build with --curation {self.path}."
        )


def curate(folder: Folder, edited: Path | None, output: Path) -> Curated:
    """Adds to the output if it exists. The edits are whatever differs from the build's `ontology.ttl`."""
    if output.suffix != ".ttl":
        raise InputError(f"{output}: edits are written as Turtle. Name a .ttl file.")
    if folder.is_edited(built := folder.path / ONTOLOGY):
        raise InputError(
            f"{built} was edited, so there is nothing to compare with. Move it away, build again, "
            "and name it after the folder."
        )
    edited = edited or folder.path / ONTOLOGY_XML
    triples = [quad.triple for quad in quads(built)]
    # XML cannot hold every character, and what it changed is no edit.
    before = _axioms(
        ox.parse(rdf_xml(triples, {}), ox.RdfFormat.RDF_XML) if edited.suffix != ".ttl" else triples
    )
    try:
        after = _axioms(quads(edited))
    except InputError as error:
        raise InputError(str(error) if str(edited) in str(error) else f"{edited}: {error}") from None
    if 2 * len(_terms(before) & _terms(after)) < len(_terms(before)):
        raise InputError(
            f"{edited} is not this build's ontology. In Protégé, save that as RDF/XML or Turtle."
        )
    earlier = Curation.of(output, (quad.triple for quad in quads(output))) if output.exists() else Curation()
    added, dropped = _edits(before, _with_old_iris(before, after), earlier, folder.manifest.home)
    if added or dropped:
        text = output.read_bytes() + b"\n" if output.exists() else b""
        with replacing(output, inputs=[edited, *folder.graph_files]) as file:
            file.write(text + _turtle([*sorted(added, key=str), *dropped], folder.manifest.home).encode())
    return Curated(output, len(added), len(dropped))


def _axioms(triples: Iterable[Any]) -> set[Axiom]:
    """Without what an editor adds or leaves behind by itself."""
    return {
        axiom
        for axiom in axioms_of(triples)
        if axiom.is_whole and (axiom.object != _THING or axiom.predicate not in (RDF.type, RDFS.subClassOf))
        if not (axiom.predicate == RDF.type and is_common(getattr(axiom.subject, "value", "")))
    }


def _terms(axioms: Iterable[Axiom]) -> set[Part]:
    """The log's own, and the expert's."""
    return {s for s, _, _ in axioms if isinstance(s, ox.NamedNode) and not is_common(s.value)}


def _with_old_iris(before: set[Axiom], after: set[Axiom]) -> set[Axiom]:
    """A term whose IRI was changed still has its definition. It is the learned one, and equal to the new."""
    gone, new = _terms(before) - _terms(after), _terms(after) - _terms(before)
    defined = {o: s for s, p, o in before if p == SKOS.definition and s in gone}
    old = {s: defined[o] for s, p, o in after if p == SKOS.definition and s in new and o in defined}
    classes = {s for s, p, o in before if p == RDF.type and o == ox.NamedNode(OWL.Class)}
    equal = (
        Axiom(was, OWL.equivalentClass if was in classes else OWL.equivalentProperty, now)
        for now, was in old.items()
    )
    return {*(axiom.changed(lambda term: old.get(term, term)) for axiom in after), *equal}


def _edits(
    before: set[Axiom], after: set[Axiom], earlier: Curation, home: Home
) -> tuple[set[Axiom], list[Axiom]]:
    """What to add, and the entries that drop the rest."""
    added = {axiom for axiom in after if axiom.spellings.isdisjoint(before) and axiom not in earlier.axioms}
    removed = {axiom for axiom in before if axiom.spellings.isdisjoint(after)}
    gone = _terms(before) - _terms(after)
    gone_iris = {term.value for term in gone}  # type: ignore[union-attr]
    of_types = {value for _, predicate, value in before if predicate == KG.typeClass}
    of_events = {subject for subject, predicate, value in before if predicate == KG.eventsOf}

    def place(axiom: Axiom) -> tuple[Part, str] | None:
        """What a build has only one of, so that the new one replaces the old by itself."""
        subject, predicate, value = axiom
        if predicate in (RDFS.domain, KG.attributeOf):
            return (subject, KG.attributeOf) if axiom not in added or value in of_types else None
        is_text = predicate in (RDFS.label, SKOS.definition) and is_own_label(value)
        return (
            (subject, predicate) if is_text or (predicate == RDFS.subClassOf and value in of_events) else None
        )

    taken = {*map(place, added)} - {None}
    sentences = {
        str(axiom)
        for axiom in earlier.axioms
        if axiom in removed or (place(axiom) in taken and axiom not in after)
    }
    sentences |= {
        str(axiom)
        for axiom in removed
        if axiom.iris.isdisjoint(gone_iris) and axiom.annotated not in removed and place(axiom) not in taken
    }
    for axiom in added:
        if str(axiom) in (*earlier.dropped_axioms, *earlier.undone) or not axiom.iris.isdisjoint(
            earlier.dropped_terms
        ):
            raise InputError(f"{earlier.file} drops what “{axiom}” adds again. Delete that line first.")
    entries = (
        Axiom(Expression(frozenset()), KG.droppedAxiom, ox.Literal(text))
        for text in sorted(sentences - {*earlier.dropped_axioms, *earlier.undone})
    )
    terms = (
        Axiom(ox.NamedNode(iri), KG.dropped, ox.Literal(True))
        for iri in sorted(gone_iris - earlier.dropped_terms)
        if iri.startswith(home.iri)
    )
    return added, [*terms, *entries]


def _turtle(axioms: Iterable[Axiom], home: Home) -> str:
    """A line for each, to be read and edited, after the prefixes that they use."""
    used: dict[str, str] = {}

    def name(iri: str) -> str:
        kind, _, local = iri.removeprefix(home.iri).partition("/")
        own = {kind: home.namespace(kind).iri} if iri.startswith(home.iri) and local else {}
        for prefix, namespace in (PREFIXES | own).items():
            if iri.startswith(namespace) and re.fullmatch(
                r"\w([\w%]|\.(?=\w))*", rest := iri.removeprefix(namespace), re.ASCII
            ):
                used[prefix] = namespace
                return f"{prefix}:{rest}"
        return f"<{iri}>"

    def spelt(part: Part) -> str:
        if isinstance(part, ox.NamedNode):
            return name(part.value)
        if isinstance(part, ox.Literal):
            return "true" if part == ox.Literal(True) else str(part)
        if isinstance(part, tuple):
            return f"( {' '.join(map(spelt, part))} )"
        said = " ; ".join(sorted(f"{name(own)} {spelt(value)}" for own, value in part.parts))
        return f"[ {said} ]" if said else "[]"

    lines = [f"{spelt(subject)} {name(predicate)} {spelt(value)} .\n" for subject, predicate, value in axioms]
    return "".join(
        [*(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in sorted(used.items())), "\n", *lines]
    )
