import collections
import random

import numpy as np
import pytest
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import minmax_scale, normalize

from kg.analyses.clusters import kmeans
from kg.analyses.clusters import mine as clusters
from tests.analyses.logs import Mined, by, random_traces

PEOPLE = [f"p{number:02}" for number in range(12)]


def specialists(*sizes):
    """Groups of these sizes, each with an activity of its own."""
    return [by(f"a{group}:g{group}-{n}") for group, size in enumerate(sizes) for n in range(size)]


def two_teams():
    """Everyone does the same work, but only with their own team."""
    draw = random.Random(0)
    teams = [PEOPLE[:6], PEOPLE[6:]]
    return [by(*(f"a:{name}" for name in draw.sample(team, 6))) for team in teams for _ in range(60)], teams


@pytest.mark.parametrize("seed", range(3))
def test_silhouette_and_affinities_agree_with_dense_scaling(seed):
    model = Mined(random_traces(seed, cases=200, originators=PEOPLE), max_clusters=4)
    counts = np.zeros((12, 5))
    profiles = model.study.tally(clusters.PROFILES)
    counts[profiles.keys] = profiles.counts
    points, cluster = normalize(minmax_scale(counts)), model["membership"]["cluster"].to_numpy()

    fits = model["clustering"].to_pylist()
    best = max(fits, key=lambda fit: round(fit["silhouette"], 3))
    assert [(fit["k"], fit["chosen"]) for fit in fits] == [(k, k == best["k"]) for k in (2, 3, 4)]
    assert best["silhouette"] == pytest.approx(silhouette_score(points, cluster), abs=1e-6)
    ranked = collections.defaultdict(list)
    for row in model.study[clusters.AFFINITIES].to_pylist():
        members, activity = cluster == row["cluster"], row["activity"]
        assert row["count"] == counts[members, activity].sum()
        assert row["affinity"] == pytest.approx(points[members, activity].mean() - points[:, activity].mean())
        ranked[row["cluster"]].append(row["affinity"])
        assert row["rank"] == len(ranked[row["cluster"]])
    assert all(affinities == sorted(affinities, reverse=True) for affinities in ranked.values())


def test_clusters_are_numbered_by_size_and_then_by_first_member():
    model = Mined(specialists(2, 3, 2))
    assert [min(members) for members in model.members()] == ["g1-0", "g0-0", "g2-0"]
    assert model.rows("cluster", "cluster", "size", "events") == [(1, 3, 3), (2, 2, 2), (3, 2, 2)]
    assert model["clustering"]["k"].to_pylist() == [2, 3]
    assert not model.notes


def test_two_originators_are_one_cluster_unless_two_are_asked_for():
    assert len(Mined(specialists(1, 1))["cluster"]) == 1
    assert Mined(specialists(1, 1), clusters=2).rows("clustering", "k", "silhouette", "chosen") == [
        (2, None, True)
    ]


def test_asking_for_more_clusters_than_profiles_gives_what_there_is_and_says_so():
    model = Mined(specialists(3, 3), clusters=5)
    assert len(model["cluster"]) == 2
    assert model.notes == ("5 clusters were asked for, but the originators' profiles allow only 2.",)


def test_the_papers_method_stops_at_four_clusters_and_says_so():
    model = Mined(specialists(*[3] * 6), paper=True)
    assert len(model["cluster"]) == 4
    assert any("the most that was tried" in note for note in model.notes)


def test_weak_clusters_are_called_weak():
    assert "clusters are weak" in Mined(specialists(*[1] * 6)).notes[0]


def test_beyond_the_limit_a_sample_is_fitted_that_includes_the_busiest(monkeypatch):
    monkeypatch.setattr(clusters, "MOST_FITTED", 12)
    model = Mined(specialists(200, 100) + [by("z:clerk", "z:boss")] * 5)
    assert model["cluster"]["size"].to_pylist() == [200, 100, 2]
    assert "on 12 of the 302 originators" in model.notes[-1]


def test_sparse_profiles_cluster_as_dense_ones_do(monkeypatch):
    traces = specialists(9, 8, 7, 6, 5, 4)
    dense = Mined(traces).members()
    monkeypatch.setattr(kmeans, "_DENSE_CELLS", 0)
    assert Mined(traces).members() == dense
    assert len(dense) == 6


@pytest.mark.parametrize("view", ["handovers", "both"])
def test_handovers_tell_apart_teams_that_do_the_same_work(view):
    traces, teams = two_teams()
    assert len(Mined(traces)["cluster"]) == 1
    assert Mined(traces, cluster_by=view).members() == list(map(set, teams))


def test_each_cluster_has_its_own_model_and_handovers_join_them():
    traces = [by("a:ann", "b:amy", "c:bo", "d:bob"), by("a:amy", "b:ann", "c:bob", "d:bo", "a", "b:ann")]
    model = Mined([*traces, by("b:amy", "a:ann"), by("a:amy")], clusters=2)
    assert model.members() == [{"amy", "ann"}, {"bo", "bob"}]
    assert model.rows("cluster-follows", "cluster", "source", "target", "count", "dependency") == [
        (1, "a", "b", 2, 1 / 4),
        (1, "b", "a", 1, -1 / 4),
        (2, "c", "d", 2, 2 / 3),
    ]
    assert model.rows("cluster-handover", *model["cluster-handover"].column_names) == [(1, 2, "b", "c", 2)]
