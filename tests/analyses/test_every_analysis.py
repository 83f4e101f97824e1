"""What must hold of each analysis in the registry. A new one is tested here without a line of its own."""

import functools
import pickle
import random
import re
import shutil
import subprocess
import sys

import cloudpickle
import pyarrow as pa
import pyarrow.parquet as pq
import pyoxigraph as ox
import pytest

import kg
from kg.analyses.prediction import mine as precedents
from kg.analyses.registry import ANALYSES, NAMES
from kg.analyses.study import Study
from kg.analyses.unusual import mine as flagging
from kg.execution.sites import InMemory
from kg.jobs.options import BuildOptions
from kg.log.pseudonyms import KEY_VARIABLE, pseudonyms_of
from kg.rdf.vocabulary import RDFS, SH
from kg.sparql.matching import terms_matched
from tests.analyses.logs import Mined, by, log_of, random_traces
from tests.support import ROOT, frame, triples

each = pytest.mark.parametrize("name", NAMES)

ROUTINE = [("open", "Sara"), ("check", "Sven"), ("pay", "Tara"), ("file", "Timo")]
DEGENERATE = {
    "one event": ["a"],
    "one full event": [[{"activity": "a", "originator": "ann", "time": 0}]],
    "one activity": ["aaa", "a"],
    "one originator": [by("a:ann", "b:ann")],
    "one profile": [by("a:ann"), by("a:bo"), by("a:cy")],
}


class Shuffled:
    """Partitions in a random order, with steps and outcomes pickled as on a cluster."""

    def __init__(self, log, events, seed):
        self.parts = list(log.split(events))
        random.Random(seed).shuffle(self.parts)
        self.first = self.parts[0]

    def seen_as(self, change):
        return InMemory(self.map(change, ""))

    def map(self, step, title):
        step = pickle.loads(cloudpickle.dumps(step))
        return (pickle.loads(pickle.dumps(step(part))) for part in self.parts)


@functools.cache
def partitioned(seed):
    """The results of one log, whole and in two partitionings."""
    log = log_of(random_traces(seed))
    options = BuildOptions(paper=seed % 2 == 0, node_cutoff=seed % 3 * 0.4, cluster_by="both", max_clusters=2)
    with pytest.MonkeyPatch.context() as patch:
        # Bounds so tight that they bite, since what they keep must not depend on the partitions either.
        patch.setattr(precedents, "MOST_EVENTS", 25)
        patch.setattr(flagging, "MOST_UNUSUAL", 7)
        patch.setattr(flagging, "RARE_STEP", 0.4)
        ways = InMemory([log]), InMemory(log.split(40)), Shuffled(log, 1 + seed, seed)
        return [Study(parts).run(ANALYSES, options).results for parts in ways]


@functools.cache
def results(shape=None, **options):
    return Mined(DEGENERATE[shape] if shape else random_traces(0), **options).study.results


def declared(name):
    return [rows.table for rows in results(clusters=2)[name].tables]


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    """One log with and without pseudonyms. Some of its case ids, and its unusual events, name people."""
    log = frame(*[[activity for activity, _ in ROUTINE]] * 130, ["pay", "check", "open"], ["open", "file"])
    log["originator"] = [who + "ab"[at // 4 % 2] for at, (_, who) in enumerate(ROUTINE * 131 + ROUTINE[:1])]
    log["case"] = log["case"].replace("c130", "for Saraa")
    folders = tmp_path_factory.mktemp("plain"), tmp_path_factory.mktemp("hidden")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(KEY_VARIABLE, "key")
        for folder, pseudonymize in zip(folders, (False, True), strict=True):
            kg.build(log, folder, pseudonymize=pseudonymize, clusters=2)
    return folders


def test_the_registry_has_every_package_and_no_two_tables_share_a_name():
    assert set(NAMES) == {path.parent.name for path in ROOT.glob("kg/analyses/*/__init__.py")}
    tables = [table.name for name in NAMES for table in declared(name)]
    assert len(tables) == len(set(tables))


@each
def test_any_partitioning_in_any_order_gives_the_same_result(name):
    for seed in range(12):
        whole, *others = (found[name] for found in partitioned(seed))
        assert others == [whole, whole]


@each
@pytest.mark.parametrize("options", [{}, {"paper": True, "node_cutoff": 1, "clusters": 3}])
def test_a_degenerate_log_gives_the_usual_tables(name, options):
    for shape in DEGENERATE:
        found, usual = (
            [(rows.table, rows.data.schema) for rows in result[name].tables]
            for result in (results(shape, **options), results(clusters=2))
        )
        assert found == usual, shape


@each
def test_pseudonyms_change_who_is_named_and_nothing_else(name, builds):
    names = ["for Saraa", *(who + suffix for _, who in ROUTINE for suffix in "ab")]
    pseudonyms = dict(zip(names, pseudonyms_of(pa.array(names), b"key").to_pylist(), strict=True))
    for table in declared(name):
        plain, hidden = (pq.read_table(f / "results" / f"{table.name}.parquet").to_pylist() for f in builds)
        renamed = (re.sub("|".join(names), lambda found: pseudonyms[found[0]], str(row)) for row in plain)
        # A list of people is in the order of their pseudonyms.
        words = ((sorted(re.findall(r"[\w.-]+", str(row))) for row in rows) for rows in (hidden, renamed))
        assert sorted(next(words)) == sorted(next(words))


@each
def test_its_classes_are_defined_and_validated_in_its_own_files_and_can_be_queried(name):
    asked = set().union(*(terms_matched(path.read_text()) or () for path in ROOT.glob("queries/**/*.rq")))
    for table in (table for table in declared(name) if table.type):
        own, shapes = (triples(ROOT / folder / f"{name}.ttl") for folder in ("ontologies", "shapes"))
        labelled = {t.subject.value for t in own if t.predicate.value == RDFS.label}
        terms = {table.type, *(kind.predicate for kind in table.columns.values())}
        assert terms & labelled and terms & asked, table.name
        assert (ox.NamedNode(SH.targetClass), ox.NamedNode(table.type)) in {t[1:] for t in map(tuple, shapes)}


def test_the_architecture_pages_analysis_needs_its_own_files_and_one_line(tmp_path):
    for folder in ("kg", "ontologies", "queries", "shapes"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    for path, text in re.findall(r"^```\w+ +title=(\S+)\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        (tmp_path / path).parent.mkdir(exist_ok=True)
        with (tmp_path / path).open("x", encoding="utf-8") as file:
            file.write(text)
    registry = tmp_path / "kg" / "analyses" / "registry.py"
    registry.write_text(
        registry.read_text().replace('    "prediction",\n', '    "prediction",\n    "openers",\n')
    )
    frame("ab", "ab", "ba", originator=["Ann", "Bob", "Ann", "Bob", "Bob", "Ann"]).to_csv(
        tmp_path / "log.csv"
    )

    def kg_(*arguments):
        environment = {"PYTHONPATH": str(tmp_path), KEY_VARIABLE: "secret"}
        return subprocess.check_output(
            [sys.executable, "-m", "kg", *arguments], cwd=tmp_path, env=environment
        )

    assert b"conforms" in kg_("build", "log.csv", "-o", "out", "--pseudonymize", "--least-opened", "2")
    answer = kg_("query", "out", "openers", "--format", "csv").split()
    assert answer == [b"originator,cases", b"p-e8c374fb91da5109,2"]
    assert "Who opens cases" in (tmp_path / "out" / "report.html").read_text("utf-8")
