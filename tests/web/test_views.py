"""What holds for the views of every analysis in the registry."""

import re
import subprocess
import sys
import types
from pathlib import Path
from xml.etree import ElementTree

import pytest

import kg.web
from kg.analyses.registry import ANALYSES, TITLES
from kg.folder.folder import Folder
from kg.jobs import summary
from kg.web.diagram import Diagram, Node
from kg.web.facts import Facts
from kg.web.figure import Figure, NoFigureError
from kg.web.page import all_views, figure, report_html
from kg.web.views import Chapter, Frame, Listing, Views
from tests.support import DATA, frame
from tests.web.logs import boxes, data_of, marks, texts

each_analysis = pytest.mark.parametrize("analysis", ANALYSES, ids=lambda analysis: analysis.name)


def views_of(analysis):
    return analysis.views.VIEWS if analysis.views else Views()


def blocks(views, folder, kind):
    chapters = views.chapters(Facts(folder))
    return [block for chapter in chapters for block in chapter.blocks if isinstance(block, kind)]


@each_analysis
def test_it_draws_the_figures_that_it_declares_under_their_titles(analysis, example):
    drawn = {
        name: draw(Facts(Folder.open(example))).title for name, draw in views_of(analysis).figures.items()
    }
    assert drawn == analysis.figures


@each_analysis
def test_its_rows_fit_their_columns_and_their_total(analysis, office):
    for listing in blocks(views_of(analysis), office, Listing):
        rows = list(listing.rows)
        assert len(rows) == listing.total
        assert all(len(row) == len(listing.columns) for row in rows)
        assert all(isinstance(cell, str | int) for row in rows for cell in row)
        for query in listing.queries:
            kg.open(office.path).query(query)


def test_no_two_views_share_a_name(office):
    every = all_views()
    assert sorted(name for views in every for name in views.figures) == sorted(TITLES)
    for kind in (Listing, Frame):
        names = [block.name for views in every for block in blocks(views, office, kind)]
        assert len(names) == len(set(names))


def test_the_toolkit_imports_no_analysis():
    sources = [path.read_text("utf-8") for path in Path(kg.web.__file__).parent.rglob("*.py")]
    assert {name for source in sources for name in re.findall(r"kg\.analyses\.(\w+)", source)} == {"registry"}


def test_the_titles_are_known_without_importing_any_view():
    script = "import sys, kg.analyses.registry; assert not [m for m in sys.modules if m.endswith('.views')]"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_new_analysis_is_seen_through_the_registry_alone(office, monkeypatch):
    picture = Figure("New", Diagram({1: Node(name="box")}, []), "")
    listing = Listing("new", "New rows", ["Activity"], [["Open"]], 1)
    views = Views(
        figures={"new": lambda _: picture},
        chapters=lambda _: [Chapter("New", "What is new", [Frame("new", [picture]), listing])],
        summary=lambda _: {"New": ["a line"]},
    )
    analysis = types.SimpleNamespace(views=types.SimpleNamespace(VIEWS=views))
    monkeypatch.setattr(kg.web.page, "ANALYSES", [*ANALYSES, analysis])
    page = report_html(office)
    assert re.findall(rb"<h2>(.*?)</h2>", page)[-1] == b"What is new"
    assert b'id="figure-new"' in page
    assert data_of(page)["tables"]["new"] == [["Open"]]
    assert figure(office, "new") is picture
    assert "\nNew         a line\n" in summary.of_build(office)


DEGENERATE = {
    "one event": (frame("a"), {}),
    "one originator": (frame("ab", originator="x"), {}),
    "some without an originator": (frame("abc", originator=["x", None, "y"]), {}),
    "only a loop": (frame("aaaa"), {}),
    "no edge": (frame("ab", "ba"), {"dependency_threshold": 1}),
    "a negative threshold": (frame("ab", "ab", "ba"), {"dependency_threshold": -1}),
    "names of the terminals": (frame(["End", "Start", "BusinessProcess", "0"]), {}),
    "more clusters than colours": (
        frame("abcdefghijklm", originator=list("ABCDEFGHIJKLM")),
        {"clusters": 12},
    ),
    "long labels": (frame(["x" * 9000, "語" * 3000, "a b " * 2000], originator=["y" * 9000, "z", "w"]), {}),
    "awkward labels": (DATA / "cases" / "awkward-labels.csv", {}),
    "control characters": (DATA / "cases" / "control-characters.csv", {}),
}


@pytest.mark.parametrize(("log", "options"), DEGENERATE.values(), ids=DEGENERATE)
def test_a_degenerate_log_gets_a_small_page_and_each_figure_or_its_reason(built, log, options, tmp_path):
    folder = built(log, **options)
    page = report_html(folder)
    assert len(page) < 400_000
    assert not re.search(rb"[\x00-\x09\x0b-\x1f]|\bNone\b", page)
    for name in TITLES:
        try:
            drawn = figure(folder, name)
        except NoFigureError as refusal:
            assert re.fullmatch(rf"The figure {name} cannot be drawn\. .+\. .+\.", str(refusal))
            continue
        assert not isinstance(drawn.content, Diagram) or boxes(drawn)
        assert float(ElementTree.fromstring(drawn.inline()).get("width")) < 1600
        if isinstance(drawn.content, Diagram):
            labels = sorted(edge.label for edge in drawn.content.edges if not edge.hidden)
            assert sorted("".join(texts(edge)) for edge in marks(drawn, "edge")) == labels
        drawn.save(tmp_path / "figure.pdf")
