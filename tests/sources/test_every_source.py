"""What must hold of each kind of source in the registry. A new one adds a way to save the log to `SAVED`.

Logs of objects have no cases, and `ocel/test_every_encoding.py` does the same for them. A text log has
messages in place of columns, and `tests/ingest/messages/` checks it.
"""

import contextlib
import pickle
import sqlite3
from xml.sax.saxutils import quoteattr

import pandas as pd
import pytest

import kg
from kg.ingest.mapping import Mapping
from kg.ingest.options import ReadOptions
from kg.ingest.roles import header_of
from kg.sources.database.source import Database
from kg.sources.protocol import Request
from kg.sources.registry import SOURCES, classify
from kg.sources.text.log import TextLog
from tests.ingest.plain import everything, load, xes
from tests.support import rows

LOG = pd.DataFrame(
    [
        (f"c{case}", activity, f"2024-03-0{day}T09:00:0{case}Z", who, f"{day}.5", f"région {case % 2}")
        for case in range(6)
        for day, activity, who in (
            (1, 'Open "A", 50%', "Zoë"),
            (2, "審査", "Ann"),
            (3, f"End {case % 2}", "Zoë"),
        )
    ],
    columns=["case", "activity", "timestamp", "resource", "cost", "region"],
).astype({"cost": float})


def written(save, name):
    def write(folder, request):
        save(folder / name)
        return folder / name

    return write


def as_xes(path):
    def element(tag, key, value):
        return f'<{tag} key="{key}" value={quoteattr(str(value))}/>'

    def event(row):
        own = element("string", "concept:name", row.activity) + element(
            "date", "time:timestamp", row.timestamp
        )
        others = element("string", "org:resource", row.resource) + element("float", "cost", row.cost)
        return f"<event>{own}{others}</event>"

    traces = (
        element("string", "concept:name", case)
        + element("string", "region", region)
        + "".join(map(event, events.itertuples()))
        for (case, region), events in LOG.groupby(["case", "region"])
    )
    path.write_text(xes(*traces), "utf-8")


def in_a_store(folder, request):
    store = request.getfixturevalue("oxigraph")
    kg.build(LOG).load(store.graph_store)
    return store.query


def as_sqlite(path):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        LOG.to_sql("log", connection, index=False)


def on_a_server(folder, request):
    server = request.getfixturevalue("postgres")
    server.put("log", LOG)
    return server.address


SAVED = {
    "SqliteFile": written(as_sqlite, "log.db"),
    "DatabaseServer": on_a_server,
    "InTable": lambda folder, request: LOG,
    "AtEndpoint": in_a_store,
    "Built": written(lambda path: kg.build(LOG, path), "out"),
    "RdfFiles": written(lambda path: kg.lift(LOG, path), "log.nt.gz"),
    "Parquet": written(lambda path: LOG.to_parquet(path, row_group_size=4), "log.parquet"),
    "Workbook": written(lambda path: LOG.to_excel(path, index=False), "log.xlsx"),
    "Xes": written(as_xes, "log.xes"),
    "JsonLines": written(lambda path: LOG.to_json(path, orient="records", lines=True), "log.jsonl"),
    "Delimited": written(lambda path: LOG.to_csv(path, index=False), "log.csv"),
}


TABLES = [kind for kind in SOURCES if not kind.has_objects and kind is not TextLog]


@pytest.fixture(params=TABLES, ids=lambda kind: kind.__name__)
def kind(request):
    return request.param


@pytest.fixture
def given(kind, tmp_path, request):
    return SAVED[kind.__name__](tmp_path, request)


@pytest.fixture
def asked(kind):
    """The options without which it gives no rows."""
    return {"sql": "log"} if issubclass(kind, Database) else {}


@pytest.fixture(scope="module")
def finished():
    """The build of the same log, from columns of other names."""
    renamed = LOG.rename(columns={"case": "ref", "activity": "step", "resource": "clerk"})
    graph = kg.build(renamed, case="ref", activity="step", originator="clerk")
    return graph, rows(graph.predict(renamed))


def divided(given, size=None, **asked):
    options = ReadOptions(**asked)
    [source] = classify(given, options)
    source = pickle.loads(pickle.dumps(source)) if source.on_workers else source
    return source.divide(Request(options, header_of(options, Mapping()), size))


def test_it_is_known_for_what_it_is_and_names_no_folder(kind, given, tmp_path):
    [source] = classify(given, ReadOptions())
    assert type(source) is kind
    assert not any("/" in name for name in source.names)


def test_it_gives_the_same_log_and_accounts_for_every_row(given, asked):
    log, account = load(given, **asked)
    assert (everything(log), account.rows) == (everything(load(LOG)[0]), len(LOG))


def test_its_pieces_can_be_sent_and_read_again_and_hold_each_row_once(given, asked):
    whole, contents = divided(given, **asked), divided(given, size=100, **asked)
    assert contents.digest == whole.digest and len(whole.digest) == 64
    raws = [pickle.loads(pickle.dumps(piece))() for piece in contents.pieces]
    assert [raw.digest() for raw in raws] == [piece().digest() for piece in contents.pieces]
    assert sum(map(len, raws)) == len(LOG)


def test_the_options_of_reading_apply(given, asked):
    log, _ = load(given, where="region=région 1", attributes="none", originator="none", **asked)
    assert (log.case_ids.to_pylist(), log.event_attributes, len(log.originator.names)) == (
        ["c1", "c3", "c5"],
        (),
        0,
    )


def test_it_can_be_the_further_log_of_a_build_from_other_columns(given, asked, finished):
    graph, expected = finished
    assert rows(graph.predict(given, **asked)) == expected


def test_it_can_be_inspected(given, asked):
    found = kg.inspect(given, **asked)
    assert rows(found.tail(1), "reading", "detail") == [("ready", "18 events in 6 cases, of 4 activities.")]
    assert sorted(kg.inspect(given, rows=True, **asked)["activity"]) == sorted(LOG["activity"])
