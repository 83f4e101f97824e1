"""A store refuses a parameter that names nothing, as a folder does."""

import re

import pytest

import kg
from kg.sparql.query import Query
from tests.remote.moving import load
from tests.sparql import claims


def test_each_packaged_parameter_is_checked(store, tmp_path):
    load(claims.build(tmp_path), store.graph_store)
    for query in Query.packaged():
        values = {name: claims.VALUES[name] for name in query.parameters}
        for name, value in values.items():
            assert len(kg.query(store.query, query.name, **values)) > 0
            remedy = "must be a time" if name == "time" else f"Did you mean {value!r}?"
            with pytest.raises(kg.InputError, match=re.escape(remedy)):
                kg.query(store.query, query.name, **values | {name: value + "x"})


def test_names_are_sought_in_the_graphs_that_a_query_names(oxigraph):
    oxigraph.put("urn:test:a", b'<urn:test:1> <https://w3id.org/log2kg#caseId> "17" .')
    oxigraph.put("urn:test:b", b'<urn:test:2> <https://w3id.org/log2kg#caseId> "18" .')
    text = "ASK FROM <urn:test:a> { VALUES ?id { UNDEF } # names a case: { [] kg:caseId ?id }\n }"
    assert kg.query(oxigraph.query, text, id="17")
    with pytest.raises(kg.InputError, match="Did you mean '17'"):
        kg.query(oxigraph.query, text, id="18")
