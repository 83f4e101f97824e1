"""What clusters are called."""

import pandas as pd
import pytest

import kg


def names(work, *, column="org:role", **options):
    """`work` gives each originator's role, and how often they perform each activity."""
    events = [
        (who, role, activity)
        for who, (role, counts) in work.items()
        for activity, count in counts.items()
        for _ in range(count)
    ]
    log = pd.DataFrame(events, columns=["originator", column, "activity"])
    graph = kg.build(log.assign(case=log["originator"] if options.pop("alone", False) else "1"), **options)
    assert graph.conforms
    return list(graph.query("SELECT ?name { [] kg:clusterName ?name ; kg:number ?n } ORDER BY ?n")["name"])


def office(clerks, payers):
    """Originators with these roles, who open and who pay."""
    return {f"c{n}": (role, {"Open": 3}) for n, role in enumerate(clerks)} | {
        f"p{n}": (role, {"Pay": 3}) for n, role in enumerate(payers)
    }


def test_rare_work_names_no_cluster_however_typical():
    work = {
        "lab1": (None, {"Take sample": 200, "Test blood": 100, "Rare assay": 1}),
        "lab2": (None, {"Take sample": 20, "Test blood": 10, "Rare assay": 1}),
        "lab3": (None, {"Take sample": 20, "Test blood": 10, "Rare assay": 1}),
        "ward": (None, {"Admit": 50, "Bill": 5}),
    }
    assert names(work, clusters=2) == ["Take sample & Test blood", "Admit"]


def test_work_that_everyone_does_names_no_cluster():
    work = {"a": (None, {"Log in": 9}), "b": (None, {"Log in": 9}), "c": (None, {"Log in": 9, "Pay": 3})}
    assert names(work) == ["No speciality", "Pay"]
    assert names(work, clusters=1) == ["All activities"]


@pytest.mark.parametrize(("column", "alone"), [("org:role", False), ("Job title", False), ("Rolle", True)])
def test_a_role_names_the_cluster_of_those_who_have_it(column, alone):
    work = office(["Clerk", "Clerk", "Trainee"], ["Cash\x01\ndesk"] * 2)
    assert names(work, column=column, alone=alone) == ["Clerk", "Cash desk"]


def test_clusters_that_share_a_role_are_told_apart_by_their_work():
    assert names(office(["Clerk"] * 3, ["Clerk"] * 2)) == ["Clerk (Open)", "Clerk (Pay)"]


def test_mixed_roles_and_placeholders_name_nothing():
    assert names(office(["Clerk", "Chief", "Trainee"], ["UNDEFINED"] * 2)) == ["Open", "Pay"]


def test_under_pseudonyms_a_role_names_nothing():
    assert names(office(["Clerk"] * 3, ["Head of audit"]), pseudonymize=True) == ["Open", "Pay"]
