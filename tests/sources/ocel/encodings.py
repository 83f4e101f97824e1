"""One small log of objects, a way to save it in each encoding, and what a reader finds as plain values."""

import contextlib
import csv
import io
import json
import sqlite3
import types
from xml.sax.saxutils import escape, quoteattr

import pandas as pd

from kg.ingest.mapping import Mapping
from kg.ingest.options import ReadOptions
from kg.ingest.roles import header_of
from kg.sources.protocol import Request
from kg.sources.registry import classify
from tests.sources.test_archive import zipped

DAWN = "1970-01-01T00:00:00Z"
ITEM, ODD = 'line "item"', "a/b#c{d\\ 'é', <&]"
EVENTS = [
    ("e1", "Place order", "2024-03-01T09:00:00Z", {"clerk": "Zoë", "total": 12.5}),
    ("e2", "審査", "2024-03-02T09:00:00Z", {}),
    ("3", "Place order", "2024-03-02T09:00:00Z", {"clerk": 'Ann "A"'}),
]
OBJECTS = {"o1": "order", "7": "order", ODD: ITEM, "idle": ITEM}
VALUES = [
    ("o1", "state", None, "new"),
    ("o1", "state", "2024-03-02T10:00:00Z", "a/}"),
    (ODD, "kg", None, 2.5),
    (ODD, "pieces", None, 6.0),
]
OF_EVENTS = [
    ("e1", "o1", "placed"),
    ("e1", "o1", "paid/#1"),
    ("e1", ODD, None),
    ("e2", ODD, "checked"),
    ("3", "7", "placed"),
]
LINKS = [("o1", ODD, "has"), ("7", "o1", None)]
ACTIVITIES, TYPES = ["Place order", "審査"], ["order", ITEM]


def raw_of(given, **options):
    options = ReadOptions(**options)
    [source] = classify(given, options)
    [piece] = source.divide(Request(options, header_of(options, Mapping()))).pieces
    return piece()


def found(given, **options):
    """The events in order, with only the columns that they fill, and each other table's set of rows."""
    raw = raw_of(given, **options)
    events = [
        json.loads(json.dumps({k: v for k, v in zip(raw.columns, row, strict=True) if v}))
        for row in _rows(raw.columns.values())
    ]
    tables = {
        name: set(_rows(getattr(raw.objects, name).columns))
        for name in ("objects", "values", "of_events", "links")
    }
    tables["values"] = {
        (o, name, None if since == DAWN else since, v) for o, name, since, v in tables["values"]
    }
    return {"events": events, **tables}


def _rows(columns):
    return zip(*(column.to_pylist() for column in columns), strict=True)


def expected(version):
    whole = {
        "events": [
            {"ocel:eid": e, "ocel:activity": a, "ocel:timestamp": t} | {k: str(v) for k, v in own.items()}
            for e, a, t, own in EVENTS
        ],
        "objects": {(o, kind, o) for o, kind in OBJECTS.items()},
        "values": {(*row[:3], str(row[3]).removesuffix(".0")) for row in VALUES},
        "of_events": set(OF_EVENTS),
        "links": set(LINKS),
    }
    if version == "2.0":
        return whole
    whole |= {"links": set(), "of_events": {(e, o, None) for e, o, _ in OF_EVENTS}}
    if version == "1.0":
        return whole | {"values": {row for row in whole["values"] if row[2] is None}}
    return whole | {"values": set(), "objects": whole["objects"] - {("idle", ITEM, "idle")}}


def _of(rows, key):
    return [row[1:] for row in rows if row[0] == key]


def _first_values(key):
    return {name: value for name, since, value in _of(VALUES, key) if since is None}


def _related(event):
    return list(dict.fromkeys(key for key, _ in _of(OF_EVENTS, event)))


def json_2(**style):
    def links(rows, key):
        return [{"objectId": target, "qualifier": how or ""} for target, how in _of(rows, key)]

    events = [
        {"id": e, "type": a, "time": t, "relationships": links(OF_EVENTS, e)}
        | {"attributes": [{"name": name, "value": value} for name, value in own.items()]}
        for e, a, t, own in EVENTS
    ]
    objects = [
        {"id": o, "type": kind, "relationships": links(LINKS, o)}
        | {"attributes": [{"name": n, "time": t or DAWN, "value": v} for n, t, v in _of(VALUES, o)]}
        for o, kind in OBJECTS.items()
    ]
    return json.dumps({"events": events, "objects": objects}, **style)


def json_1(*, enriched=False):
    events = {
        e: {"ocel:activity": a, "ocel:timestamp": t, "ocel:omap": _related(e), "ocel:vmap": own}
        for e, a, t, own in EVENTS
    }
    objects = {o: {"ocel:type": kind, "ocel:ovmap": _first_values(o)} for o, kind in OBJECTS.items()}
    log = {"ocel:objects": objects, "ocel:events": events}
    if enriched:
        for members, key, rows in ((events, "ocel:typedOmap", OF_EVENTS), (objects, "ocel:o2o", LINKS)):
            for name, member in members.items():
                member[key] = [
                    {"ocel:oid": o, "ocel:qualifier": q or float("nan")} for o, q in _of(rows, name)
                ]
        log["ocel:objectChanges"] = _changes()
    return json.dumps(log, indent=2)


def _changes():
    return [
        {"ocel:oid": o, "ocel:timestamp": t, "ocel:field": name, name: v} for o, name, t, v in VALUES if t
    ]


def _tag(tag, *inside, **attributes):
    given = "".join(f" {k.replace('_', '-')}={quoteattr(str(v))}" for k, v in attributes.items() if v)
    return f"<{tag}{given}>{''.join(inside)}</{tag}>" + "\n" * (tag != "attribute")


def xml_2():
    def member(tag, values, links, **own):
        attributes = (_tag("attribute", escape(str(v)), name=name, time=time) for name, time, v in values)
        related = (_tag("relationship", object_id=o, qualifier=q) for o, q in _of(links, own["id"]))
        return _tag(tag, _tag("attributes", *attributes), _tag("objects", *related), **own)

    objects = (member("object", _of(VALUES, o), LINKS, id=o, type=kind) for o, kind in OBJECTS.items())
    events = (
        member("event", [(k, None, v) for k, v in own.items()], OF_EVENTS, id=e, type=a, time=t)
        for e, a, t, own in EVENTS
    )
    pieces = _tag("attributes", _tag("attribute", name="pieces", type="float"))
    declared = _tag("object-types", _tag("object-type", pieces, name=ITEM))
    return _tag("log", declared, _tag("objects", *objects), _tag("events", *events))


def xml_1():
    def pairs(given):
        return [_tag("string" if isinstance(v, str) else "float", key=k, value=v) for k, v in given]

    events = (
        _tag(
            "event",
            *pairs([("id", e), ("activity", a), ("timestamp", t)]),
            _tag("list", *pairs(("object-id", o) for o in _related(e)), key="omap"),
            _tag("list", *pairs(own.items()), key="vmap"),
        )
        for e, a, t, own in EVENTS
    )
    objects = (
        _tag(
            "object",
            *pairs([("id", o), ("type", kind)]),
            _tag("list", *pairs(_first_values(o).items()), key="ovmap"),
        )
        for o, kind in OBJECTS.items()
    )
    return _tag("log", _tag("events", *events), _tag("objects", *objects))


def frames():
    """The tables of pm4py's object."""
    return {
        "events": pd.DataFrame(
            [{"ocel:eid": e, "ocel:activity": a, "ocel:timestamp": t} | own for e, a, t, own in EVENTS]
        ),
        "objects": pd.DataFrame(
            [{"ocel:oid": o, "ocel:type": kind} | _first_values(o) for o, kind in OBJECTS.items()]
        ),
        "relations": pd.DataFrame(OF_EVENTS, columns=["ocel:eid", "ocel:oid", "ocel:qualifier"]),
        "o2o": pd.DataFrame(LINKS, columns=["ocel:oid", "ocel:oid_2", "ocel:qualifier"]),
        "object_changes": pd.DataFrame(_changes()),
    }


def flat_1():
    lists = {
        f"ocel:type:{kind}": [[o for o in _related(e) if OBJECTS[o] == kind] or None for e, *_ in EVENTS]
        for kind in TYPES
    }
    return frames()["events"].assign(**lists)


def csv_2():
    def cells(references):
        def spelt(key, qualifier, values):
            names = (name.translate({ord(c): "\\" + c for c in "/#{\\"}) for name in (key, qualifier) if name)
            return "#".join(names) + (json.dumps(values) if values else "")

        return {
            f"ot:{kind}": "/".join(spelt(*one) for one in references if OBJECTS[one[0]] == kind)
            for kind in TYPES
        }

    rows = [
        *(
            {
                "id": e,
                "activity": a,
                "timestamp": t,
                **own,
                **cells([(*one, {}) for one in _of(OF_EVENTS, e)]),
            }
            for e, a, t, own in EVENTS
        ),
        cells([(o, None, _first_values(o)) for o in OBJECTS]),
        *({"id": source, "activity": "o2o", **cells([(o, q, {})])} for source, o, q in LINKS),
        *({"timestamp": t, **cells([(o, None, {name: v})])} for o, name, t, v in VALUES if t),
    ]
    writer = csv.DictWriter(text := io.StringIO(), rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def relational():
    """The tables of an OCEL 2.0 database, whose names need quoting as the types' do."""
    tables = {
        "event": pd.DataFrame([row[:2] for row in EVENTS], columns=["ocel_id", "ocel_type"]),
        "object": pd.DataFrame(OBJECTS.items(), columns=["ocel_id", "ocel_type"]),
        "event_map_type": pd.DataFrame({"ocel_type": ACTIVITIES, "ocel_type_map": ACTIVITIES}),
        "object_map_type": pd.DataFrame({"ocel_type": TYPES, "ocel_type_map": TYPES}),
        "event_object": pd.DataFrame(
            OF_EVENTS, columns=["ocel_event_id", "ocel_object_id", "ocel_qualifier"]
        ),
        "object_object": pd.DataFrame(LINKS, columns=["ocel_source_id", "ocel_target_id", "ocel_qualifier"]),
    }
    for kind in ACTIVITIES:
        tables[f"event_{kind}"] = pd.DataFrame(
            [{"ocel_id": e, "ocel_time": t} | own for e, a, t, own in EVENTS if a == kind]
        )
    for kind in TYPES:
        first = [{"ocel_id": o, "ocel_time": DAWN} | _first_values(o) for o in OBJECTS if OBJECTS[o] == kind]
        later = [
            {"ocel_id": o, "ocel_time": t, "ocel_changed_field": n, n: v}
            for o, n, t, v in VALUES
            if t and OBJECTS[o] == kind
        ]
        tables[f"object_{kind}"] = pd.DataFrame(first + later)
    return tables


def database(tables, script=""):
    with contextlib.closing(sqlite3.connect(":memory:")) as connection:
        for name, frame in tables.items():
            frame.to_sql(name, connection, index=False)
        connection.executescript(script)
        return connection.serialize()


def database_1():
    tables = frames()
    relations = tables["relations"].drop(columns="ocel:qualifier")
    return database({"EVENTS": tables["events"], "OBJECTS": tables["objects"], "RELATIONS": relations})


def bundle(suffix, folder=""):
    """Its members. A bundle keeps changes in a table of their own, which may be left out."""
    tables = {f"t/{name}.{suffix}": frame for name, frame in relational().items()}
    changes = tables[f"t/object_order.{suffix}"]
    tables |= {
        f"t/object_order.{suffix}": changes[:2][["ocel_id", "state"]],
        f"changes.{suffix}": changes[2:],
    }
    meta = {
        "eventTypes": {kind: {"file": f"t/event_{kind}.{suffix}"} for kind in ACTIVITIES},
        "objectTypes": {kind: {"file": f"t/object_{kind}.{suffix}"} for kind in TYPES},
        "relations": {"e2o": f"t/event_object.{suffix}", "o2o": f"t/object_object.{suffix}"},
    }
    meta["objectTypes"][ITEM]["attributes"] = [{"name": "pieces", "type": "float"}]
    meta["objectTypes"]["order"]["changesFile"] = f"changes.{suffix}"
    members = {name: getattr(frame, f"to_{suffix}")(index=False) for name, frame in tables.items()}
    return {
        folder + name: content for name, content in (members | {"ocel-meta.json": json.dumps(meta)}).items()
    }


def workbook():
    flat_1().to_excel(packed := io.BytesIO(), index=False)
    return packed.getvalue()


# By a name that gives nothing away: the source's class, how much of the log it can hold, and its content.
SAVED = {
    "2.json": ("OcelJson", "2.0", json_2),
    "1.json": ("OcelJson", "1.0", json_1),
    "enriched.json": ("OcelJson", "2.0", lambda: json_1(enriched=True)),
    "2.xml": ("OcelXml", "2.0", xml_2),
    "1.xml": ("OcelXml", "1.0", xml_1),
    "2.db": ("OcelDatabase", "2.0", lambda: database(relational())),
    "1.db": ("OcelDatabase", "1.0", database_1),
    "csv.zip": ("OcelBundle", "2.0", lambda: zipped(bundle("csv"))),
    "parquet.zip": ("OcelBundle", "2.0", lambda: zipped(bundle("parquet", "log/"))),
    "2.csv": ("OcelTable", "2.0", csv_2),
    "1.csv": ("OcelTable", "flat", lambda: flat_1().to_csv(index=False)),
    "1.tsv": ("OcelTable", "flat", lambda: flat_1().to_csv(index=False, sep="\t")),
    "1.jsonl": ("OcelTable", "flat", lambda: flat_1().to_json(orient="records", lines=True)),
    "1.parquet": ("OcelTable", "flat", lambda: flat_1().to_parquet()),
    "1.xlsx": ("OcelTable", "flat", workbook),
    "frame": ("OcelFrame", "flat", flat_1),
    "object": ("OcelObject", "2.0", lambda: types.SimpleNamespace(**frames())),
}
