"""A log's objects as plain Python values, and synthetic tables that hold ids."""

import collections
import random

import pandas as pd

START = pd.Timestamp("2024-01-01")


def named(objects):
    """Each object as "type id"."""
    return [
        f"{own} {name}"
        for own, name in zip(objects.type.text.to_pylist(), objects.ids.to_pylist(), strict=True)
    ]


def sizes(log):
    return dict(collections.Counter(log.objects.type.text.to_pylist())) if log.objects else {}


def concerned(log):
    """For each event in the order of time, its objects with their qualifiers."""
    names, links = named(log.objects), log.objects.of_events
    found = [[] for _ in range(len(log))]
    for event, target, qualifier in zip(
        links.source, links.target, links.qualifier.text.to_pylist(), strict=True
    ):
        found[event].append(f"{names[target]} as {qualifier}" if qualifier else names[target])
    return found


def linked(objects, links=None):
    names, links = named(objects), objects.links if links is None else links
    return {(names[source], names[target]) for source, target in zip(links.source, links.target, strict=True)}


def histories(log):
    """By type and attribute, each value with its object's id and its time."""
    ids = log.objects.ids
    return {
        (one.type, one.attribute.name): list(
            zip(
                *(own.to_pylist() for own in (ids.take(one.objects), one.attribute.values, one.since)),
                strict=True,
            )
        )
        for one in log.objects.histories
    }


def timed(rows):
    return pd.DataFrame(rows).assign(timestamp=START + pd.to_timedelta(range(len(rows)), "min"))


def loans(count=40):
    """Applications that each get up to three offers."""
    dice, rows = random.Random(1), []
    for case in range(count):
        own = {"case": f"Application_{case}", "goal": dice.choice(["car", "home", "boat"])}
        rows.append(own | {"activity": "Apply"})
        for offer in range(1 + case % 3):
            about = {"OfferID": f"Offer_{case}{offer}", "amount": dice.randrange(50, 900) * 10}
            steps = ["Create offer", "Send offer", dice.choice(["Accept offer", "Cancel offer"])]
            rows += [own | about | {"activity": step} for step in steps]
    return timed(rows)


def declarations(count=200):
    """Some share a permit, whose id is there three times, and not always right."""
    dice, rows = random.Random(2), []
    for case in range(count):
        permit = case - (case % 5 == 4)
        own, its = random.Random(permit), 1000 + 3 * permit
        about = {
            "case:concept:name": f"declaration {5000 + case}",
            "case:DeclarationNumber": f"declaration number {6000 + case}",
            "case:Amount": dice.randrange(10_000) / 100,
            "case:Permit ID": f"travel permit {its}",
            "case:Permit id": f"travel permit {its if permit % 25 else 423}",
            "case:Permit travel permit number": f"travel permit number {its + 1}"
            if permit % 25
            else "UNKNOWN",
            "case:Permit RequestedBudget": own.randrange(100_000) / 100,
            "case:Permit ProjectNumber": own.choice(["UNKNOWN", f"project {own.randrange(400, 440)}"]),
            "case:OrganizationalEntity": f"organizational unit {own.randrange(65450, 65470)}",
        }
        rows += [about | {"concept:name": step, "id": f"step {case}_{step}"} for step in ("Submit", "Pay")]
    return timed(rows)


def orders(count=30):
    """A row for each event, with lists of orders, items and packages."""
    rows, waiting = [], []
    for order in range(count):
        items = [f"i{order}{item}" for item in range(1 + order % 3)]
        rows.append(("Place", [f"o{order}"], items, []))
        rows += [("Pick", [], [item], []) for item in items]
        rows.append(("Pay", [f"o{order}"], [], []))
        waiting += items
        if order % 2:
            rows += [(step, [], waiting, [f"p{order}"]) for step in ("Pack", "Send")]
            waiting = []
    return timed([dict(zip(["activity", "orders", "items", "packages"], row, strict=True)) for row in rows])


def spelt(table, join=",".join):
    """With its lists as text."""
    return table.map(lambda cell: join(cell) if isinstance(cell, list) else cell)
