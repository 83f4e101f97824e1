import pytest

import kg
from tests.support import DATA, ROOT, rows


@pytest.fixture
def curated(tmp_path):
    def build(entries, **options):
        path = tmp_path / "curation.ttl"
        path.write_text("@prefix kg: <https://w3id.org/log2kg#> .\n" + entries)
        return kg.build(DATA / "reference" / "table1.csv", curation=path, **options)

    return build


def notes(graph):
    return list(graph.query("SELECT ?note { ?run kg:note ?note }")["note"])


@pytest.mark.parametrize("options", [{}, {"pseudonymize": True}])
def test_the_example_curation_wins_over_the_rules_and_is_marked(options):
    graph = kg.build(
        ROOT / "examples" / "insurance.csv", curation=ROOT / "examples" / "curation.ttl", **options
    )
    assert set(rows(graph.query("concepts").drop(columns="support"))) >= {
        ("Dossier", "Cr", "RegisterModifyPerson", "open"),
        ("ApproveContract", "C2", "BusinessProcess", "is based on"),
        ("AccountAssignment", "Cr", "ApproveContract", "register"),
    }
    assert set(graph.query("SELECT ?label { ?x kg:curated true ; rdfs:label ?label }")["label"]) == {
        *("RegisterNewCase", "ApproveContract", "RegisterAccountAssignment"),
        *("dossier", "Approve Contract (activity)", "account assignment", "Cluster 4: Claims handlers"),
        *("Policy", "claim"),
    }
    assert graph.conforms
    assert not any("no longer matches" in note for note in notes(graph))


def test_an_entry_that_names_an_activity_more_exactly_wins(tmp_path):
    labels = ["Register claim", "Claim assessment", "Offerte versturen", "Nabellen offertes"]
    log, curation = tmp_path / "log.csv", tmp_path / "curation.ttl"
    log.write_text("case,activity\n" + "".join(f"1,{label}\n" for label in labels))
    curation.write_text(
        """@prefix kg: <https://w3id.org/log2kg#> .
        [] kg:forConcept "Claim" ; kg:curatedSet "Cr" .
        [] kg:forActivity "Claim assessment" ; kg:curatedSet "C2" .
        [] kg:forConcept "Offerte" ; kg:curatedSet "Cr" .
        [] kg:forConcept "Offertes" ; kg:curatedSet "C2" ."""
    )
    graph = kg.build(log, curation=curation)
    sets = graph.query("SELECT ?label ?set { [] kg:curatedSet ?set ; rdfs:label ?label }")
    assert dict(rows(sets)) == dict(zip(labels, ["Cr", "C2", "Cr", "C2"], strict=True))
    assert not any("no longer matches" in note for note in notes(graph))


def test_a_parent_makes_a_popular_activity_a_remaining_one_and_can_be_the_root(curated):
    graph = curated('[] kg:forActivity "RegisterAccountAssignment" ; kg:curatedParent "BusinessProcess" .')
    assert ("AccountAssignment", "Cr", "BusinessProcess", "register", 1) in rows(graph.query("concepts"))


def test_an_empty_object_leaves_the_label_without_one(curated):
    graph = curated('[] kg:forActivity "RegisterInvoice" ; kg:curatedObject "" .')
    assert ("RegisterInvoice", "Register", None) in rows(
        graph.query("labels"), "activity", "action", "object"
    )


@pytest.mark.parametrize("clusters", [2, 3, 4])
def test_a_clusters_name_follows_its_members(curated, clusters):
    graph = curated(
        '[] kg:forMember "S055774", "S042196", "Gone" ; kg:curatedName "Billing" .', clusters=clusters
    )
    assert dict(rows(graph.query("clusters"), "originator", "cluster"))["S055774"].endswith(": Billing")


@pytest.mark.parametrize(
    ("entry", "reported"),
    [
        ('kg:forActivity "RegisterInvoce" ; kg:curatedSet "C2"', "Did you mean 'RegisterInvoice'"),
        ('kg:forConcept "Receipt" ; kg:curatedSet "C2"', "no label gives the concept 'Receipt'"),
        ('kg:forConcept "Invoice" ; kg:curatedParent "Gone"', "no activity 'Gone'"),
        (
            'kg:forConcept "Invoice" ; kg:curatedParent "RegisterAmendment"',
            "'RegisterInvoice' cannot go where",
        ),
        ('kg:forMember "Gone" ; kg:curatedName "Team"', "no cluster holds most"),
    ],
)
def test_an_entry_that_no_longer_matches_is_reported(curated, entry, reported):
    graph = curated(f"[] {entry} .")
    assert [reported in note for note in notes(graph)] == [True]
    assert "no longer matches" in graph.summary()


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ('[] kg:forActivity "A" ; kg:curatedSet "C3" .', "C1, C2 or Cr"),
        ('[] kg:forActivity "A" .', "needs an action"),
        ('[] kg:curatedSet "C2" .', "needs kg:forActivity"),
        ('[] kg:curatedName "Team" .', "needs kg:forMember"),
        ('[] kg:forMember "A" .', "needs a kg:curatedName"),
        ('[] kg:forActivity <urn:a> ; kg:curatedSet "C2" .', "as text"),
        (
            '[] kg:forActivity "A" ; kg:curatedSet "C2" ; kg:curatedParnet "B" .',
            "Did you mean 'curatedParent'",
        ),
        (
            (
                '[] kg:forConcept "Invoice" ; kg:curatedSet "C2" . [] kg:forConcept '
                '"Invoice" ; kg:curatedSet "C1" .'
            ),
            "disagree",
        ),
        ('[] kg:forActivity "A"\n[]', "line 3"),
        ('[] <urn:forActivity> "A" .', "holds no correction"),
    ],
)
def test_a_faulty_file_is_refused(curated, entries, message):
    with pytest.raises(kg.InputError, match=message):
        curated(entries)
