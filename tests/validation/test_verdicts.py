"""Users' SHACL-SPARQL: constraint components, messages, and queries that would reach out."""

import collections

import pytest
import rdflib
from rdflib import SH

import kg
from kg.rdf.vocabulary import PREFIXES

HEADER = "".join(f"@prefix {p}: <{iri}> .\n" for p, iri in {**PREFIXES, "ex": "urn:ex/"}.items())
DATA = """
ex:a a ex:Claim ; ex:amount 10, 500, 600 ; ex:openedBy ex:Ann ; ex:paidBy ex:Bob .
ex:b a ex:Claim ; ex:amount 20 ; ex:openedBy ex:Ann ; ex:paidBy ex:Ann .
ex:c a ex:Claim ; ex:amount 700 ; ex:openedBy ex:Bob ; ex:paidBy ex:Ann .
"""
COMPONENTS = """
ex:AtMost a sh:ConstraintComponent ; sh:parameter [ sh:path ex:atMost ] ;
    sh:validator [ sh:ask "ASK { FILTER($value <= $atMost) }" ;
        sh:message "{$value} ist über {$atMost}"@de, "{$value} is over {$atMost}"@en ] .
ex:FourEyes a sh:ConstraintComponent ; sh:parameter [ sh:path ex:fourEyes ] ;
    sh:nodeValidator [ sh:select "SELECT $this { $this <urn:ex/openedBy> ?who ; <urn:ex/paidBy> ?who }" ] .
"""


@pytest.fixture
def validate(write):
    def validate(constraints):
        shapes = f"{HEADER}{COMPONENTS} ex:Shape sh:targetClass ex:Claim ; {constraints} ."
        return kg.validate(write(HEADER + DATA, "data.ttl"), shapes=write(shapes, "shapes.ttl"))

    return validate


def reported(validation):
    """How often each focus node has each set of messages."""
    report = rdflib.Graph().parse(data=validation.turtle(), format="turtle")
    return collections.Counter(
        (
            focus.removeprefix("urn:ex/"),
            *sorted(text.n3() for text in report.objects(result, SH.resultMessage)),
        )
        for result, focus in report.subject_objects(SH.focusNode)
    )


def test_a_component_on_a_node_shape_is_judged_for_each_node_and_named(validate):
    validation = validate("ex:fourEyes true ; sh:severity ex:Grave")
    assert str(validation).splitlines()[2:] == [
        "1 × <urn:ex/Grave>: Fails <urn:ex/fourEyes> true. (<urn:ex/FourEyes>)",
        "    <urn:ex/b>",
    ]


@pytest.mark.parametrize("constraints", ["sh:property [ {} ; sh:minCount 1 ]", "{}"])
def test_each_result_of_a_component_on_a_property_has_its_own_messages(validate, constraints):
    validation = validate(constraints.format("sh:path ex:amount ; ex:atMost 100"))
    assert reported(validation) == {
        (claim, f'"{amount} is over 100"@en', f'"{amount} ist über 100"@de'): 1
        for claim, amount in (("a", 500), ("a", 600), ("c", 700))
    }
    assert validation.findings[0].message == "500 is over 100"


def test_the_messages_of_a_core_constraint_keep_their_languages(validate):
    validation = validate(
        'sh:property [ sh:path ex:amount ; sh:maxCount 1 ; sh:message "Un"@fr, "Eins"@de, "One" ]'
    )
    assert reported(validation) == {("a", '"Eins"@de', '"One"', '"Un"@fr'): 1}
    assert validation.findings[0].message == "One"


def test_the_messages_of_a_query_keep_their_languages_when_they_are_filled_in(validate):
    validation = validate("""sh:sparql [ sh:message "{?n}"@nl, "Montant : {?n}"@fr, "Montant : {?n} $"@fr-CA ;
        sh:select "SELECT $this ?n { $this <urn:ex/amount> ?n FILTER(?n > 650) }" ]""")
    assert reported(validation) == {("c", '"700"@nl', '"Montant : 700 $"@fr-ca', '"Montant : 700"@fr'): 1}


@pytest.mark.parametrize("pattern", ["{}", "FILTER EXISTS {{ {} }}"])
def test_a_service_is_refused_wherever_it_stands(validate, listener, pattern):
    service = pattern.format(f"SERVICE# the registry\\n<{listener}> {{ $this ?p ?o }}")
    query = f"SELECT $this {{ {service} }}"
    with pytest.raises(kg.InputError, match="SERVICE is not allowed"):
        validate(f'sh:sparql [ sh:select "{query}" ]')


def test_a_graph_that_a_query_names_is_not_fetched(validate, listener):
    query = f"SELECT $this FROM <{listener}> {{ $this <urn:ex/amount> 700 }}"
    assert len(validate(f'sh:sparql [ sh:select "{query}" ]').findings) == 1


def test_a_query_has_the_usual_prefixes(table1, write):
    query = "SELECT $this { $this kg:length 7 }"
    shapes = f'{HEADER} [] sh:targetClass kg:Case ; sh:sparql [ sh:select "{query}" ] .'
    [finding] = kg.validate(table1, shapes=write(shapes, "shapes.ttl")).findings
    assert finding.focus.endswith("case/2") and finding.message == "Fails sh:sparql."
