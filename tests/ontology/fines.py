"""A synthetic log of fines, whose labels show two types."""

import pandas as pd

from kg.rdf.vocabulary import PREFIXES

HOME = "https://w3id.org/log2kg/log/fines/"
KINDS = (
    "object",
    "concept",
    "attribute",
    "state",
    "activity-event",
    "object-event",
    "originator",
    "relation",
)


def log(cases=60):
    """Every third fine is appealed, and half of those are cancelled. The others are paid."""
    events = []
    for case in range(cases):
        steps = [
            ("Create Fine", {"amount": 30 + case, "vehicle": "AC"[case % 2], "Role": "Officer"}),
            ("Send Fine", {"postage": 4.5, "Role": "Clerk"}),
        ]
        if case % 3:
            steps.append(("Payment", {"Role": "Clerk"}))
        else:
            steps += [
                ("Insert Date Appeal", {"Role": "Clerk"}),
                ("Appeal to Judge", {"court": f"court {case}", "Role": "Clerk"}),
                ("Cancel Fine" if case % 2 else "Add penalty", {"Role": "Officer"}),
            ]
        for day, (activity, data) in enumerate(steps):
            who = {"Officer": ["Olga Ott", "Omar Oz"], "Clerk": ["Carl Cho", "Cleo Cruz"]}[data["Role"]][
                case % 2
            ]
            time = pd.Timestamp("2024-01-01 09:00") + pd.Timedelta(days=case + 3 * day)
            events.append({"case": f"f{case}", "activity": activity, "time": time, "originator": who, **data})
    return pd.DataFrame(events).astype({"amount": "Int64"})


def turtle(text):
    prefixes = PREFIXES | {kind: f"{HOME}{kind}/" for kind in KINDS} | {"my": "https://example.org/my#"}
    return "".join(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in prefixes.items()) + text
