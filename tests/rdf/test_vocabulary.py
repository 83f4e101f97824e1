import re

import pytest

from kg.rdf.vocabulary import KG, definitions
from tests.support import ROOT

DECLARED = {
    triple.subject.value.removeprefix(KG.iri) for triple in definitions() if KG.iri in str(triple.subject)
}


def used_in(*patterns):
    texts = (path.read_text("utf-8") for pattern in patterns for path in ROOT.glob(pattern))
    return {term for text in texts for term in re.findall(r"\b(?:kg:|KG\.)([A-Za-z]\w*)", text)} - {"iri"}


def test_code_queries_shapes_and_docs_use_only_declared_terms():
    assert (
        used_in(
            "kg/**/*.py", "queries/**/*.rq", "shapes/*", "ontologies/*.ttl", "docs/*.md", "examples/*.ttl"
        )
        <= DECLARED
    )


def test_every_declared_term_is_used():
    parents = {"LogElement", "Curation"}
    assert DECLARED - used_in("kg/**/*.py", "queries/**/*.rq") == parents


def test_a_misspelt_term_fails():
    with pytest.raises(AttributeError, match="kg:Evnet"):
        _ = KG.Evnet
