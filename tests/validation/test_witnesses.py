"""Validation by witnesses gives what plain pySHACL gives."""

import random

import pyoxigraph as ox
import pyshacl
import pytest
import rdflib
from rdflib import SH

import kg
from kg.rdf.parsing import quads
from kg.rdf.vocabulary import PREFIXES, RDF, RDFS, XSD
from kg.validation import shapes
from kg.validation.columns import tables_of
from tests.support import LAYERS, ROOT

OWN = (
    "".join(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in PREFIXES.items())
    + """
[] sh:targetClass kg:Event ; sh:nodeKind sh:IRI ;
   sh:property [ sh:path kg:position ; sh:maxExclusive 7 ; sh:minExclusive 1.5 ],
               [ sh:path kg:time ; sh:minInclusive "2013-12-10T00:00:00"^^xsd:dateTime ],
               [ sh:path kg:originator ; sh:pattern "/A" ; sh:severity sh:Warning ] .
[] sh:targetClass kg:Originator ; sh:property [ sh:path [ sh:inversePath kg:originator ] ;
    sh:maxCount 2 ; sh:class kg:Event ] .
[] sh:targetObjectsOf kg:caseId ; sh:in ( "1" "2" ) .
[] sh:targetSubjectsOf kg:next ; sh:path kg:activity ; sh:class kg:Activity ; sh:minCount 1 .
[] sh:targetClass kg:Case ; sh:property [ sh:path kg:opened ; sh:lessThan kg:closed ] ;
    sh:not [ sh:class kg:Event ] .
[] sh:targetClass kg:Clustering ; sh:closed true ;
    sh:ignoredProperties ( rdf:type kg:silhouette kg:inertia kg:chosen ) .
[] sh:targetClass kg:Event ; sh:property [ sh:path ( kg:next kg:originator ) ; sh:maxCount 1 ] .
"""
)
ODD = [
    *(
        ox.Literal(text, datatype=ox.NamedNode(XSD.integer))
        for text in ("0", "-1", "7", "one", "1.0", "9" * 30)
    ),
    *(
        ox.Literal(text, datatype=ox.NamedNode(XSD.decimal))
        for text in ("1.0000000000000000001", "-1.0", "1.5", "x")
    ),
    *(
        ox.Literal(t, datatype=ox.NamedNode(XSD.dateTime))
        for t in ("2023-02-29T00:00:00", "2024-02-29T00:00:00", "noon")
    ),
    ox.Literal("3", datatype=ox.NamedNode(XSD.int)),
    ox.Literal('say "a"\n\\', language="en"),
    ox.Literal("C2"),
    ox.NamedNode("urn:nowhere"),
]


def damaged(whole, rng):
    """Drop, change, add and redirect triples, and move one event to a subclass."""
    kept = sorted(whole, key=str)
    watched = [t for t in kept if t.predicate.value == RDF.type or "log2kg#" in t.predicate.value]
    for triple in rng.sample(watched, 60):
        subject, predicate, value = triple
        if (kind := rng.randrange(5)) < 3:
            kept.remove(triple)
        if kind in (1, 3):
            kept.append(ox.Triple(subject, predicate, rng.choice(ODD)))
        elif kind in (2, 4):
            kept.append(
                ox.Triple(
                    subject,
                    predicate,
                    rng.choice([t.object for t in kept if t.predicate == predicate] or [value]),
                )
            )
    special = ox.NamedNode("urn:Special")
    event = rng.choice([t for t in kept if t.object == ox.NamedNode(PREFIXES["kg"] + "Event")])
    kept.remove(event)
    return [
        *kept,
        ox.Triple(event.subject, event.predicate, special),
        ox.Triple(special, ox.NamedNode(RDFS.subClassOf), event.object),
    ]


def outline(report):
    def named(term):
        return None if isinstance(term, rdflib.BNode) else term

    parts = (SH.focusNode, SH.sourceConstraintComponent, SH.resultPath, SH.value, SH.resultSeverity)
    return {
        tuple(named(report.value(result, part)) for part in parts)
        for result in report.objects(None, SH.result)
    }


@pytest.mark.parametrize("seed", range(5))
def test_random_damage_gives_the_results_of_plain_pyshacl(table1, tmp_path, monkeypatch, seed):
    whole = {quad.triple for layer in LAYERS for quad in ox.parse(path=table1 / layer)}
    data, own = tmp_path / "data.nt", tmp_path / "own.ttl"
    ox.serialize(
        damaged(whole, random.Random(seed)),
        data,
        ox.RdfFormat.N_TRIPLES,
    )
    own.write_text(OWN)
    validation = kg.validate(data, shapes=own)

    monkeypatch.setattr(rdflib, "NORMALIZE_LITERALS", False)
    shapes, graph = rdflib.Graph().parse(own), rdflib.Graph().parse(data)
    for path in (ROOT / "shapes").glob("*.ttl"):
        if path.stem != "curation":
            shapes.parse(path)
    ours = outline(rdflib.Graph().parse(data=validation.turtle(), format="turtle"))
    assert ours == outline(pyshacl.validate(graph, shacl_graph=shapes)[1])
    assert len(ours) > 30


def test_thousands_of_events_need_few_witnesses(example, monkeypatch):
    judged = []
    monkeypatch.setattr(shapes, "verdicts", lambda shape, data, focus: judged.extend(focus) or ())
    shapes.Shapes.packaged("events").check(tables_of(quads(example / "events.ttl")))
    assert 0 < len(judged) < 200
