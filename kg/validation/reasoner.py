"""Logical faults in an ontology, found by HermiT."""

import shutil
from typing import Any

import owlready2
import rdflib
from rdflib import OWL

from kg.errors import InputError
from kg.validation.findings import Finding

_REASONER = rdflib.URIRef("https://w3id.org/log2kg/shapes#Reasoner")


def require_java() -> None:
    if not shutil.which(owlready2.JAVA_EXE):
        raise InputError(
            "--reasoner runs HermiT, which needs Java, and there is no java on the PATH. Install it."
        )


def reason(ontology: Any) -> set[Finding]:
    """A finding if the owlready2 ontology is inconsistent, or one for each class that can have no member."""
    try:
        with ontology:
            owlready2.sync_reasoner_hermit(ontology.world, debug=0)
    except owlready2.OwlReadyInconsistentOntologyError:
        return {_finding(ontology.base_iri.rstrip("#/"), "HermiT finds the ontology inconsistent.")}
    except owlready2.OwlReadyJavaError as error:
        raise InputError(
            f"HermiT could not reason on the graph: {str(error).partition(chr(9))[0].strip()}"
        ) from None
    empty = {found.iri for found in ontology.world.inconsistent_classes()} - {str(OWL.Nothing)}
    return {_finding(iri, "HermiT finds that this class can have no member.") for iri in empty}


def _finding(iri: str, message: str) -> Finding:
    return Finding(focus=rdflib.URIRef(iri), shape=_REASONER, component=_REASONER, message=message)
