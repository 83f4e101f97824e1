import dataclasses
import os
import random
import re
import shutil
import subprocess
import sys

import kg
from kg.folder.folder import Folder
from kg.sparql.index import Index
from kg.web import facts
from kg.web.page import figure, overview_html, report_html
from kg.web.selection import MAIN
from tests.public import public
from tests.support import DATA, frame, rows
from tests.web.logs import arrows, boxes, data_of


def test_the_overview_has_the_counts_the_columns_and_the_verdict(example):
    folder = Folder.open(example)
    page = report_html(folder).decode()
    assert re.findall(r"<dd>([\d,]+|Conforms)</dd>", page) == ["8,222", "670", "24", "459", "4", "Conforms"]
    assert re.search(r"originator <code[^>]*>originator</code>", page)
    failed = Folder(example, dataclasses.replace(folder.manifest, conforms=False))
    assert b"Does not conform" in report_html(failed)


def test_the_overview_says_what_was_left_out(built):
    assert b"1 event with a lifecycle" in report_html(
        built(frame("aab", lifecycle=["start", "complete", "complete"]))
    )
    assert re.search(rb"\d rows?: ", report_html(built(DATA / "cases" / "bad-times.csv", skip_bad_rows=True)))


def test_the_same_graph_gives_the_same_bytes_without_events_or_heavy_imports(office, tmp_path):
    copy = shutil.copytree(
        office.path, tmp_path / "elsewhere", ignore=shutil.ignore_patterns("events*", ".*")
    )
    script = (
        "import sys, pathlib; from kg.folder.folder import Folder; from kg.web.page import report_html;"
        "sys.stdout.buffer.write(report_html(Folder.open(pathlib.Path(sys.argv[1]))));"
        "assert not {'pandas', 'rdflib', 'numpy', 'pyarrow', 'matplotlib'} & set(sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, copy]) == report_html(office)


def test_the_page_is_the_same_whatever_fonts_are_installed(office, tmp_path):
    (tmp_path / "fonts.conf").write_text("<fontconfig/>")
    script = (
        "import sys, pathlib; from kg.folder.folder import Folder; from kg.web.page import report_html;"
        "sys.stdout.buffer.write(report_html(Folder.open(pathlib.Path(sys.argv[1]))))"
    )
    no_fonts = os.environ | {"FONTCONFIG_FILE": str(tmp_path / "fonts.conf")}
    done = subprocess.run([sys.executable, "-c", script, office.path], env=no_fonts, capture_output=True)
    assert (done.stdout, done.stderr) == (report_html(office), b"")


def test_the_chapters_are_in_their_places(office):
    menu = re.findall(r'<a href="#([\w-]+)">', report_html(office).decode())
    known = [
        "overview",
        "process",
        "fuzzy-model",
        "concepts",
        "clusters",
        "hand-overs",
        "profiles",
        "findings",
    ]
    assert [anchor for anchor in menu if anchor in known] == known


def test_findings_are_listed_with_their_caveat(office):
    page, graph = report_html(office), kg.open(office.path)
    tables = data_of(page)["tables"]
    assert b"Unusual does not mean wrong" in page
    unusual = rows(graph.query("unusual-events"), "case", "originator", "reason")
    assert [(case, who, reason) for case, _, who, _, reason in tables["unusual"]] == unusual
    assert unusual[0][:2] == ("7", "clerk3")
    assert (
        sorted(row[0] for row in tables["suggestions"]) == sorted(graph.query("suggestions").originator) != []
    )


def test_bulky_results_are_not_loaded_but_shown_by_cluster(office, monkeypatch):
    monkeypatch.setattr(facts, "MOST_TRIPLES", 0)
    folder = Folder.open(office.path)
    index = Index(folder)
    monkeypatch.setattr(facts, "Index", lambda _: index)
    page = report_html(folder)
    data = data_of(page)
    typical = [(who, data["activities"][rank]["name"], n) for who, rank, n in data["tables"]["suggestions"]]
    assert set(typical[:2]) == {("cluster 1", "Open", "50"), ("cluster 1", "Close", "50")}
    assert data["tables"]["unusual"][0][0] == "7"
    assert {b"suggestions", b"who-does-what"} <= set(re.findall(rb"kg query DIR ([\w-]+)", page))
    loaded = index.store(()).query("SELECT DISTINCT ?class { [] a ?class }")
    classes = {row["class"].value.split("#")[-1] for row in loaded}
    assert "DirectlyFollows" in classes
    assert not classes & {"Handover", "ProfileEntry", "Suggestion"}


def test_of_many_unusual_events_the_page_lists_the_first_and_counts_them_all(built):
    folder = built(public("logs/bpic2012.xes.gz"))
    page, unusual = report_html(folder), rows(kg.open(folder.path).query("unusual-events"), "case", "reason")
    assert [(row[0], row[-1]) for row in data_of(page)["tables"]["unusual"]] == unusual[:500]
    assert f"holds the first 500 of {len(unusual):,};".encode() in page


def test_a_tangled_model_shows_a_bounded_part_and_keeps_the_rest_in_tables(built):
    choose = random.Random(1).choices
    folder = built(frame(*(choose([f"step {n}" for n in range(70)], k=30) for _ in range(60))))
    drawn = figure(folder, "dependency-graph")
    assert len(boxes(drawn).keys() - {"Start", "End"}) == MAIN.nodes
    assert len(arrows(drawn)) <= MAIN.edges
    assert drawn.omitted.startswith("Showing 26 of 70 activities (44 hidden)")
    tables = data_of(report_html(folder))["tables"]
    assert len(tables["activities"]) == 70
    assert len(tables["paths"]) == len(kg.open(folder.path).query("directly-follows"))


def test_the_hospital_log_stays_under_five_megabytes(built):
    page = report_html(built(public("logs/bpic2011_hospital.xes.gz")))
    assert len(page) < 5_000_000
    assert len(data_of(page)["activities"]) == 624


def test_the_notebook_overview_has_the_counts_and_the_map_and_no_script(hostile):
    overview = overview_html(hostile)
    assert "42 events · 3 cases · 14 activities · 14 originators" in overview
    assert overview.count("<svg") == 1
    assert not re.search("<(script|style|img)", overview)


def test_the_period_is_on_the_logs_own_clock(tmp_path):
    kg.build(DATA / "cases" / "local-days.csv", tmp_path)
    assert "from 2024-07-01 to 2024-12-01" in (tmp_path / "report.html").read_text("utf-8")
