import re

import pytest

from kg.analyses.registry import NAMES
from kg.rdf.vocabulary import DCTERMS, KG, SKOS, definitions
from tests.support import ROOT, triples

DECLARED = {
    triple.subject.value.removeprefix(KG.iri) for triple in definitions() if KG.iri in str(triple.subject)
}


def used_in(*patterns):
    texts = (path.read_text("utf-8") for pattern in patterns for path in ROOT.glob(pattern))
    return {term for text in texts for term in re.findall(r"\b(?:kg:|KG\.)([A-Za-z]\w*)", text)} - {"iri"}


def test_code_queries_shapes_and_docs_use_only_declared_terms():
    used = used_in("kg/**/*.py", "queries/**/*.rq", "shapes/**/*.*", "ontologies/*.ttl", "examples/*.ttl")
    of_the_walk_through = {"Opener", "openedBy", "casesOpened"}
    assert (used | used_in("docs/*.md") - of_the_walk_through) - DECLARED == set()


def test_every_declared_term_is_used():
    parents = {"LogElement", "BusinessActivity"}
    assert DECLARED - used_in("kg/**/*.py", "queries/**/*.rq") == parents


def test_the_definitions_are_of_terms_only_and_leave_out_the_alignment():
    assert all(t.subject.value.startswith((KG.iri, DCTERMS.iri, SKOS.iri)) for t in definitions())


def test_each_term_is_defined_in_one_file():
    files = [path for path in ROOT.glob("ontologies/*.ttl") if path.stem != "alignment"]
    subjects = [subject for path in files for subject in {t.subject for t in triples(path)}]
    assert len(subjects) == len(set(subjects))


def test_every_other_file_of_terms_or_shapes_has_the_name_of_an_analysis():
    terms, shapes = ({path.stem for path in ROOT.glob(f"{top}/*.ttl")} for top in ("ontologies", "shapes"))
    assert terms - set(NAMES) == {"kg", "alignment"}
    assert shapes - set(NAMES) == {"events", "model", "ontology", "curation"}


def test_a_misspelt_term_fails():
    with pytest.raises(AttributeError, match="kg:Evnet"):
        _ = KG.Evnet
