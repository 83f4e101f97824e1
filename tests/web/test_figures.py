import itertools
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

import kg
from kg.analyses.registry import TITLES
from kg.folder.folder import Folder
from kg.web import graphviz
from kg.web.diagram import Diagram, Edge, Node
from kg.web.figure import Figure
from kg.web.page import figure
from tests.ontology import fines
from tests.support import DATA, ROOT, frame, require, rows, run
from tests.web.logs import HOSTILE, arrows, bounds, boxes, marks, texts


def test_the_dependency_graph_shows_the_querys_edges_and_the_ends_of_cases(example):
    drawn = figure(Folder.open(example), "dependency-graph")
    edges = rows(kg.open(example).query("dependency-graph"), "source", "target", "count")
    assert arrows(drawn, dashed=False) == {(source, target, f"{count:,}") for source, target, count in edges}
    assert {("Start", "RegisterNewCase", "620"), ("SettleClaim", "End", "316")} < arrows(drawn, dashed=True)
    assert drawn.omitted == ""


def test_only_the_directly_follows_graph_has_pairs_below_the_threshold(office):
    assert {("Check", "Rate", "30"), ("Rate", "Check", "20")} < arrows(figure(office, "directly-follows"))
    assert ("Check", "Rate", "30") not in arrows(figure(office, "dependency-graph"))


def test_waiting_times_are_medians_in_a_fitting_unit(office):
    assert {("Open", "Check", "1 h"), ("Rate", "Close", "1 min")} < arrows(figure(office, "waiting-times"))


def test_fuzzy_edges_that_never_directly_follow_are_dashed(example):
    edges = rows(kg.open(example).query("fuzzy-model"), "source", "target", "count")
    drawn = figure(Folder.open(example), "fuzzy-model")
    never = {(source, target) for source, target, count in edges if count == 0}
    assert never
    assert {arrow[:2] for arrow in arrows(drawn, dashed=True)} == never
    assert len(arrows(drawn)) == len(edges)


def test_an_aggregate_of_the_fuzzy_model_says_how_many_activities_it_holds(built):
    folder = built(DATA / "reference" / "table1.csv", node_cutoff=0.5)
    aggregates = {
        name: lines[-1] for name, lines in boxes(figure(folder, "fuzzy-model")).items() if " + " in name
    }
    assert aggregates
    assert all(note.endswith(f"{name.count(' + ') + 1} activities") for name, note in aggregates.items())


def test_the_hierarchy_shows_every_link_with_its_relation(table1):
    links = rows(kg.open(table1).query("concepts").dropna(), "parent", "concept", "relation")
    assert arrows(figure(Folder.open(table1), "concepts")) == set(links)


def test_an_activity_has_its_main_clusters_number_and_share(office):
    drawn = figure(office, "clusters")
    assert boxes(drawn)["Open"][-1] == "cluster 1 · 100%"
    assert re.fullmatch(r"cluster [23] · \d\d%", boxes(drawn)["Check"][-1])
    assert drawn.legend[0][1].startswith("1: ")


def test_a_clusters_detail_hangs_under_its_concept(example):
    drawn = arrows(figure(Folder.open(example), "cluster-concepts"))
    assert {("2: Check Documents & Assess Risk", "AssessRisk", ""), ("AssessRisk", "Premium", "")} < drawn


def test_hand_overs_join_the_clusters_models(example):
    folder = Folder.open(example)
    totals = rows(kg.open(example).query("cluster-handovers"), "source", "target", "count")
    assert arrows(figure(folder, "cluster-handovers")) == {
        (source.removeprefix("Cluster "), target.removeprefix("Cluster "), f"{count:,}")
        for source, target, count in totals
    }
    models = figure(folder, "cluster-models")
    own = rows(kg.open(example).query("cluster-models"), "source", "target")
    assert {arrow[:2] for arrow in arrows(models, dashed=False)} == set(own)
    assert ("ReceivePayment", "RegisterClaim", "316") in arrows(models, dashed=True)


def test_the_heat_map_has_each_originators_shares(office):
    columns = {mark.findtext("{*}title"): texts(mark) for mark in marks(figure(office, "profiles"), "mark")}
    assert columns["clerk0: 26 events"] == ["clerk0", "50%", "50%"]


def test_the_silhouette_that_was_chosen_stands_out(example):
    trials = kg.open(example).query("silhouettes")
    [(k, silhouette)] = rows(trials[trials.chosen], "k", "silhouette")
    chart = marks(figure(Folder.open(example), "silhouettes"), "node chart")[0]
    assert [text.text for text in chart.findall("{*}text[@font-weight]")] == [str(k), f"{silhouette:.3f}"]


@pytest.mark.parametrize("name", ["dependency-graph", "fuzzy-model", "concepts", "cluster-concepts"])
def test_boxes_do_not_overlap(example, name):
    corners = [bounds(node) for node in marks(figure(Folder.open(example), name), "node")]
    assert len(corners) > 20
    for (left, top, right, bottom), (left2, top2, right2, bottom2) in itertools.combinations(corners, 2):
        assert right <= left2 or right2 <= left or bottom <= top2 or bottom2 <= top


def test_the_maps_of_frequency_and_of_time_have_their_boxes_in_the_same_places(example):
    def places(name):
        picture = ElementTree.fromstring(figure(Folder.open(example), name).inline())
        return [bounds(node) for node in picture.findall(".//{*}g[@class='node']")]

    assert places("dependency-graph") == places("waiting-times") != []


def test_unconnected_parts_fill_rows_and_keep_their_labels():
    nodes = {number: Node(name=f"activity number {number}") for number in range(36)}
    drawn = Figure("", Diagram(nodes, [Edge(n, n + 1, label=str(n)) for n in range(0, 36, 2)]), "")
    assert float(ElementTree.fromstring(drawn.inline()).get("width")) < 1000
    assert arrows(drawn) == {(nodes[n].name, nodes[n + 1].name, str(n)) for n in range(0, 36, 2)}


def test_a_maps_dot_has_each_edge_from_its_source(office, tmp_path):
    drawn = figure(office, "directly-follows")
    drawn.save(tmp_path / "figure.dot")
    written = re.findall(r"n(\d+) -> n(\d+)", (tmp_path / "figure.dot").read_text("utf-8"))
    assert sorted(written) == sorted((e.get("data-from"), e.get("data-to")) for e in marks(drawn, "edge"))


def test_a_silhouettes_bar_is_as_long_as_its_value_on_the_scale_of_the_dashed_line(example):
    [chart] = marks(figure(Folder.open(example), "silhouettes"), "node chart")
    spans = [re.match(r"M(.*) .*H(.*)V", path.get("d")).groups() for path in chart.findall("{*}path")]
    line, zero = float(spans[0][0]), float(spans[1][0])
    lengths = [0.25 * (float(right) - zero) / (line - zero) for _, right in spans[1::2]]
    assert lengths == pytest.approx(
        list(kg.open(example).query("silhouettes").silhouette.dropna()), abs=0.015
    )


@pytest.mark.parametrize("name", TITLES)
def test_every_figure_is_saved_in_every_format(example, name, tmp_path):
    drawn = kg.open(example).figure(name)
    for suffix, start in {
        "svg": b"<svg",
        "PNG": b"\x89PNG",
        "pdf": b"%PDF",
        "dot": b"digraph",
    }.items():
        drawn.save(str(tmp_path / f"figure.{suffix}"))
        assert (tmp_path / f"figure.{suffix}").read_bytes().startswith(start)
    assert b"<text" in graphviz.run((tmp_path / "figure.dot").read_text("utf-8"), output="svg")


def squeezed(text):
    return "".join(text.split())


def test_labels_stay_text_in_svg(hostile):
    drawn = boxes(figure(hostile, "dependency-graph"))
    assert [squeezed("".join(drawn[label][:-1])) for label in HOSTILE] == list(map(squeezed, HOSTILE))


@pytest.mark.parametrize("name", ["dependency-graph", "profiles"])
def test_labels_stay_text_in_dot(hostile, name, tmp_path):
    figure(hostile, name).save(tmp_path / "figure.dot")
    read = graphviz.run((tmp_path / "figure.dot").read_text("utf-8"), output="svg")
    shown = squeezed("".join(text.text for text in ElementTree.fromstring(read).findall(".//{*}text")))
    assert [label for label in HOSTILE if squeezed(label) not in shown] == []


def test_labels_stay_text_in_pdf(hostile, tmp_path):
    figure(hostile, "dependency-graph").save(tmp_path / "figure.pdf")
    command = [require(shutil.which("pdftotext"), "pdftotext"), "-raw", tmp_path / "figure.pdf", "-"]
    shown = squeezed(subprocess.check_output(command, encoding="utf-8"))
    assert [label for label in HOSTILE if label.isascii() and squeezed(label) not in shown] == []


@pytest.mark.parametrize(
    ("name", "remedy"),
    [("waiting-times", "--timestamp"), ("clusters", "--originator"), ("concept", "'concepts'")],
)
def test_a_figure_that_the_log_cannot_give_is_refused_with_the_remedy(built, name, remedy):
    with pytest.raises(kg.InputError, match=remedy):
        figure(built(frame("ab")), name)


def test_an_unknown_format_is_refused_and_writes_nothing(office, tmp_path):
    with pytest.raises(kg.InputError, match=r"\.svg, \.png, \.pdf or \.dot"):
        figure(office, "concepts").save(tmp_path / "figure.jpg")
    assert list(tmp_path.iterdir()) == []


def test_the_command_writes_the_figure_with_no_program_on_the_path(office, tmp_path):
    result = run("draw", office.path, "concepts", "-o", tmp_path / "new" / "concepts.png", env={"PATH": ""})
    assert result.returncode == 0, result.stderr
    assert (tmp_path / "new" / "concepts.png").read_bytes().startswith(b"\x89PNG")


def test_the_help_and_an_unknown_name_list_the_figures(office, tmp_path):
    refusal = run("draw", office.path, "map", "-o", tmp_path / "map.svg")
    assert refusal.returncode == 2
    assert ", ".join(TITLES) in refusal.stderr
    assert re.findall(r"^    ([\w-]+)  ", run("draw", "--help").stdout, re.MULTILINE) == list(TITLES)


def test_the_class_diagram_has_attributes_and_cardinalities():
    drawn = kg.build(ROOT / "examples" / "orders.csv").figure("classes")
    assert boxes(drawn)["Order"] == ["Order", "100 objects", "total: integer"]
    assert arrows(drawn) == {
        ("Customer", "Order", "1 : 4..12"),
        ("Order", "Item", "1 : 1..4"),
        ("Parcel", "Item", "1 : 1..2"),
    }


def test_a_life_is_drawn_as_states_and_roles_against_activities():
    graph = kg.build(fines.log())
    assert arrows(graph.figure("life-cycles:Fine"), dashed=False) == {
        ("created", "sent", "60"),
        ("sent", "cancelled", "10"),
    }
    assert boxes(graph.figure("life-cycles")).keys() >= {"Fine", "Appeal", "Appeal to Judge"}
    assert {"Officer", "Clerk", "Create Fine", "60"} <= {
        cell.text for row in graph.figure("roles").content for cell in row
    }
    with pytest.raises(kg.InputError, match="Did you mean 'Fine'"):
        graph.figure("life-cycles:Fien")
