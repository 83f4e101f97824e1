"""A small synthetic OCEL with one of everything that could get lost on the way."""

import json

START = "1970-01-01T00:00:00Z"
AWKWARD = '-i.3 "ü"\\\n<x>'
EVENT_TYPES = {
    "Pack": {"fragile": "boolean", "tag": "string", "resource": "string", "state": "string"},
    "Pay": {"amount": "float", "due": "time", "resource": "string", "rate": "float"},
    "Place order": {"resource": "string", "lines": "integer", "zip": "string", "start time": "time"},
}
OBJECT_TYPES = {
    "clerk": {},
    "item": {"price": "integer", "colour": "string"},
    "order": {"price": "float", "code": "string", "urgent": "boolean", "due": "time"},
}


def _links(pairs):
    return [{"objectId": target, "qualifier": qualifier} for target, qualifier in pairs]


def _object(name, of_type, values=(), links=()):
    attributes = [{"name": key, "time": time, "value": value} for key, time, value in values]
    return {"id": name, "type": of_type, "attributes": attributes, "relationships": _links(links)}


def _event(name, activity, hour, values, links):
    return {
        "id": name,
        "type": activity,
        "time": f"2024-03-04T{hour}",
        "attributes": [{"name": key, "value": value} for key, value in values],
        "relationships": _links(links),
    }


def _types(declared):
    return [
        {"name": name, "attributes": [{"name": key, "type": kind} for key, kind in own.items()]}
        for name, own in declared.items()
    ]


SHOP = {
    "eventTypes": _types(EVENT_TYPES),
    "objectTypes": _types(OBJECT_TYPES),
    "objects": [
        _object("ann", "clerk"),
        _object("bo", "clerk"),
        _object("idle", "clerk", links=[("ann", "")]),
        _object("i1", "item", [("price", START, "7"), ("colour", START, "red"), ("colour", START, "blue")]),
        _object("i2", "item", [("price", "2024-03-04T08:00:00Z", "9")], [("lost", "replaces")]),
        _object(AWKWARD, "item", [("colour", START, AWKWARD)]),
        _object(
            "o1",
            "order",
            [
                ("price", START, "16.5"),
                ("price", "2024-03-04T10:30:00.25+01:00", "14.25"),
                ("price", "2024-03-05T00:00:00Z", "16.5"),
                ("code", START, "007"),
                ("urgent", START, "true"),
                ("due", START, "2024-04-01T12:00:00+02:00"),
            ],
            [("i1", "holds"), ("i1", "began with"), ("i2", "holds"), ("ann", "")],
        ),
        _object("o2", "order", links=[(AWKWARD, AWKWARD)]),
    ],
    "events": [
        _event(
            "e9",
            "Place order",
            "09:00:00+01:00",
            [("resource", "Ann"), ("lines", "2"), ("zip", "01234"), ("start time", "2024-03-04T07:00:00Z")],
            [("o1", "order"), ("i1", "item"), ("i2", "item"), ("i2", ""), ("ann", "by")],
        ),
        _event(
            "e10",
            "Place order",
            "08:30:00Z",
            [],
            [("o2", "order"), (AWKWARD, ""), ("bo", "by"), ("ann", "for")],
        ),
        # Three at one time, in the order of neither their ids nor their activities.
        _event("e3", "Pay", "11:00:00Z", [("amount", "14.25"), ("rate", "1.5e-30")], [("o1", "")]),
        _event(
            AWKWARD,
            "Pack",
            "11:00:00Z",
            [("fragile", "false"), ("tag", "a"), ("tag", "b"), ("resource", "Bo"), ("state", "start")],
            [("i1", "item"), ("o1", "order"), ("gone", "item")],
        ),
        _event("e2", "Pack", "11:00:00Z", [("state", "complete")], [("i1", "item"), ("o1", "order")]),
        _event("e1", "Pay", "12:00:00.123456Z", [("due", "2024-04-01T00:00:00Z"), ("resource", "Ann")], []),
    ],
}


def shop(folder):
    (path := folder / "shop.jsonocel").write_text(json.dumps(SHOP), "utf-8")
    return path
