import numpy as np
import pyarrow as pa
import pytest

from kg.analyses import counts
from kg.analyses.fuzzy import aggregation, similarity
from kg.analyses.fuzzy.graph import Edges
from kg.analyses.fuzzy.mine import scored_graph
from kg.analyses.fuzzy.options import FuzzyOptions
from kg.analyses.study import Study
from kg.errors import InputError
from kg.execution.sites import InMemory
from tests.analyses.logs import Mined, by, log_of, random_traces, reference

PROM = reference("fuzzy")["logs"]
RUNS = [
    pytest.param(log, run, id=f"{name}-{run['name']}") for name, log in PROM.items() for run in log["runs"]
]


def prom_log(log):
    return log_of(
        [
            [{**event, "originator": event["resource"], "time": event["time_ms"] * 10**6} for event in trace]
            for trace in log["traces"]
        ]
    )


def prom_options(run, settings=()):
    renamed = {"preserve": "preserve_threshold", "ratio": "ratio_threshold"}
    return {
        "attenuation": run["attenuation"].replace("nroot", "root"),
        "radical": run["radical"],
        "max_distance": run["max_distance"],
        "invert": [metric.replace("_", "-") for metric in run["inverted"]],
        **{f"{metric}_weight": weight for metric, weight in run["weights"].items()},
        **{renamed.get(name, name): value for name, value in dict(settings).items()},
    }


def scored(log, **options):
    options = FuzzyOptions(**options)
    return scored_graph(Study(InMemory([log])).run([counts.ANALYSIS], options), options)


def matrix(graph, values):
    dense = np.zeros((len(graph.activities),) * 2)
    dense[graph.edges.source, graph.edges.target] = values
    return dense


def edges(*rows):
    return Edges(*map(np.array, zip(*rows, strict=True)))


def listed(edges):
    return list(zip(edges.source, edges.target, edges.significance, edges.correlation, strict=True))


@pytest.mark.parametrize(("log", "run"), RUNS)
def test_scores_equal_proms(log, run):
    graph = scored(prom_log(log), **prom_options(run))
    for found, name in [
        (graph.significance, "node_significance"),
        (matrix(graph, graph.edges.significance), "edge_significance"),
        (matrix(graph, graph.edges.correlation), "edge_correlation"),
    ]:
        np.testing.assert_allclose(found, run[name], rtol=0, atol=1e-9)


@pytest.mark.parametrize(("log", "run"), RUNS)
def test_simplified_graphs_equal_proms(log, run):
    for graph in (graph for graph in run["graphs"] if not graph["tie_sensitive"]):
        nodes, found = Mined(prom_log(log), clusters=1, **prom_options(run, graph["settings"])).fuzzy_graph()
        expected = {(tuple(edge["source"]), tuple(edge["target"])): edge for edge in graph["edges"]}
        assert nodes.keys() == set(map(tuple, graph["nodes"]))
        assert found.keys() == expected.keys()
        for pair, edge in expected.items():
            for value in edge.keys() & {"significance", "correlation"}:
                assert found[pair][value] == pytest.approx(edge[value], abs=1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_scores_peak_at_one_and_ignore_the_order_and_multiplicity_of_traces(seed):
    traces = random_traces(seed)
    once, twice = scored(log_of(traces), paper=True), scored(log_of(traces[::-1] * 2), paper=True)
    for values in (
        lambda graph: graph.significance,
        lambda graph: graph.edges.significance,
        lambda graph: graph.edges.correlation,
    ):
        assert values(once).min() >= 0 and values(once).max() == 1
        assert values(once) == pytest.approx(values(twice), abs=1e-12)


@pytest.mark.parametrize("seed", range(5))
def test_raising_the_edge_cutoff_never_removes_an_edge(seed):
    log = log_of(random_traces(seed, activities="abcdefgh"))
    kept = [Mined(log, clusters=1, edge_cutoff=cutoff).fuzzy_graph()[1].keys() for cutoff in (0.1, 0.5, 1)]
    assert kept[0] <= kept[1] <= kept[2]


def test_inverting_edge_frequency_joins_activities_that_never_meet():
    _, found = Mined(
        ["ab", "c"], invert="edge-frequency", resolve_conflicts=False, edge_cutoff=1
    ).fuzzy_graph()
    assert found[("a",), ("c",)]["count"] == 0


def test_an_edge_carries_its_directly_follows_count():
    _, found = Mined(["abcbd"]).fuzzy_graph()
    assert (found[("a",), ("b",)]["count"], found[("b",), ("b",)]["count"]) == (1, 0)


def test_other_columns_shape_the_model_only_when_asked_to():
    traces = random_traces(1)
    bare = [[{**event, "data": None} for event in trace] for trace in traces]
    assert Mined(traces, clusters=1).fuzzy_graph() == Mined(bare, clusters=1).fuzzy_graph()
    assert (
        Mined(traces, clusters=1, paper=True).fuzzy_graph()
        != Mined(bare, clusters=1, paper=True).fuzzy_graph()
    )


def test_list_attributes_are_compared_as_their_joined_text():
    def traces(value):
        return [[{"activity": a, "data": {"tags": value(a)}} for a in trace] for trace in ("abc", "aab")]

    as_lists, as_text = traces(lambda a: ["x", a]), traces(lambda a: f"x, {a}")
    assert Mined(as_lists, paper=True).fuzzy_graph() == Mined(as_text, paper=True).fuzzy_graph()


def test_an_aggregate_has_its_members_mean_significance_and_their_counts():
    rare = [by("a:ann", "x1:ann", "x2:ann", "d:ann"), by("a:ann", "x2:ann", "d:ann")]
    mined = Mined([by("a:ann", "d:ann")] * 9 + rare, node_cutoff=0.5, edge_cutoff=1)
    nodes, found = mined.fuzzy_graph()
    significance = dict(mined.rows("significance", "activity", "significance"))
    assert [members for members in nodes if len(members) > 1] == [("x1", "x2")]
    assert nodes["x1", "x2"]["significance"] == pytest.approx((significance["x1"] + significance["x2"]) / 2)
    assert found[("a",), ("x1", "x2")]["count"] == 2
    assert ("x1", "x2") in mined.rows("transition", "source", "target")


def test_every_bridge_over_a_dissolved_activity_gets_the_mean_of_its_two_edges():
    around = edges(
        (0, 2, 1.0, 0.5), (0, 4, 0.1, 0.1), (1, 2, 0.5, 0.25), (2, 3, 0.25, 1.0), (2, 4, 0.75, 0.0)
    )
    node = np.array([0, 1, aggregation.DROPPED, 3, 4])
    assert listed(aggregation.collapse(node, aggregation.bridge(np.array([2]), node, around))) == [
        (0, 3, 0.625, 0.75),
        (0, 4, 0.1, 0.1),
        (1, 3, 0.375, 0.625),
        (1, 4, 0.625, 0.125),
    ]


def test_edges_that_collapse_onto_an_aggregate_give_their_greatest_values():
    collapsed = aggregation.collapse(
        np.array([0, 3, 3]), edges((0, 1, 0.2, 0.9), (0, 2, 0.7, 0.1), (1, 2, 1, 1))
    )
    assert listed(collapsed) == [(0, 3, 0.7, 0.9)]


def test_many_names_compare_as_few_do(monkeypatch):
    names = pa.array(["", "ann", "anna", "Ann", "経理"])
    first, second = np.mgrid[-1:5, -1:5].reshape(2, -1)
    tabulated = similarity.Similarity(names).between(first, second)
    monkeypatch.setattr(similarity, "TABULATED", 0)
    assert similarity.Similarity(names).between(first, second).tolist() == tabulated.tolist()


@pytest.mark.parametrize(
    ("settings", "flag"),
    [
        ({"node_frequency_weight": 0}, "--node-frequency-weight"),
        ({"edge_frequency_weight": 0}, "--edge-frequency-weight"),
        ({"edge_cutoff": 0}, "--edge-cutoff"),
        ({"proximity_weight": 0, "endpoint_weight": 0, "originator_weight": 0}, "--endpoint-weight"),
    ],
)
def test_settings_that_leave_nothing_to_score_are_refused(settings, flag):
    with pytest.raises(InputError, match=flag):
        FuzzyOptions(**settings)
