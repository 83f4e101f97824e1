"""Synthetic logs about several objects, saved as OCEL 2.0."""

import datetime
import json
import random

OPENING = datetime.datetime(2024, 1, 1, tzinfo=datetime.UTC)


def save(path, events, values=(), links=()):
    """An event is (activity, time, objects, attributes), and an object's id is its type, a dash and a name.

    A value is (object, attribute, value, time), and a link (source, qualifier, target).
    """
    named = {name for event in events for name in event[2]} | {value[0] for value in values}
    objects = {
        name: {"id": name, "type": name.split("-")[0], "attributes": [], "relationships": []}
        for name in sorted(named)
    }
    for name, attribute, value, time in values:
        objects[name]["attributes"].append({"name": attribute, "value": value, "time": _spelt(time)})
    for source, qualifier, target in links:
        objects[source]["relationships"].append({"objectId": target, "qualifier": qualifier})
    listed = [
        {
            "id": f"e{number}",
            "type": activity,
            "time": _spelt(time),
            "relationships": [{"objectId": name, "qualifier": ""} for name in names],
            "attributes": [{"name": k, "value": v} for own in more for k, v in own.items() if v is not None],
        }
        for number, (activity, time, names, *more) in enumerate(events)
    ]
    log = {"objectTypes": [], "eventTypes": [], "objects": [*objects.values()], "events": listed}
    path.write_text(json.dumps(log))
    return path


def _spelt(time):
    """A number counts hours, and None is "from the start"."""
    if time is None:
        return "1970-01-01T00:00:00Z"
    return (
        time if isinstance(time, datetime.datetime) else OPENING + datetime.timedelta(hours=time)
    ).isoformat()


def orders(path, count=120, seed=0):
    """An order is placed, confirmed, approved if it costs over 500, and paid. Then each item is picked."""
    draw, events, values, links = random.Random(seed), [], [], []
    for number in range(count):
        order, price, time = f"order-{number}", draw.randrange(10, 1000, 10), number * 20
        items = [f"item-{number}.{n}" for n in range(draw.randint(1, 4))]
        for activity in ("place", "confirm", *["approve"] * (price > 500), "pay"):
            time += draw.expovariate(1 / 5)
            events.append((activity, time, [order, *items, f"clerk-{draw.choice('abc')}"]))
        events += [("pick", time + draw.expovariate(1 / 5), [item, "clerk-d"]) for item in items]
        values.append((order, "price", price, None))
        links += [(order, "has", item) for item in items]
    return save(path, events, values, links)


def boxes(path):
    """One box whose size changes twice, and another that keeps out of its way."""
    events = [("close", 9, ["box-1"]), ("open", 1, ["box-1"]), ("open", 2, ["box-2"])]
    sizes = [("box-1", "size", size, time) for size, time in (("L", 8), ("S", None), ("M", 5))]
    others = [("box-1", "colour", "red", None), ("box-1", "note", "late", 9), ("box-2", "size", "XL", None)]
    return save(path, events, sizes + others)
