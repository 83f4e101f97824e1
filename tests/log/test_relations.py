import itertools

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from tests.ingest.linked import linked
from tests.ingest.plain import load


def shown(*events):
    """An event is its objects' ids, each of which begins with its type."""
    types = sorted({name[0] for event in events for name in event.split()})
    cells = {own: [[name for name in event.split() if name[0] == own] for event in events] for own in types}
    log, _ = load(pd.DataFrame(cells).assign(activity="A"), object=[f"{own}={own}" for own in types])
    assert set(log.objects.links.qualifier.text.to_pylist()) <= {""}
    return {f"{source[2:]} {target[2:]}" for source, target in linked(log.objects)}


def test_a_link_points_from_the_one_to_its_many():
    assert shown("i1", "i2", "i1 o1", "i2 o1") == {"o1 i1", "o1 i2"}


def test_or_else_from_what_comes_first():
    assert shown("o1", "o1 b1", "o2", "o2 b2") == {"o1 b1", "o2 b2"}


def test_several_on_both_sides_show_nothing():
    assert shown("o1 o2 i1 i2") == set()
    assert shown("o1 o2 i1 i2 p1") == {"p1 o1", "p1 o2", "p1 i1", "p1 i2"}


def test_what_a_chain_implies_is_left_out():
    assert shown("c1 o1 i1 i2", "c1 o2 i3", "c2 o3 i4") == {
        *("c1 o1", "c1 o2", "c2 o3"),
        *("o1 i1", "o1 i2", "o2 i3", "o3 i4"),
    }


def test_so_is_what_two_types_have_only_through_a_third():
    links = shown("o1 i1 p1", "o1 i2 p2", "o2 i3 p2", "o2 i4 p1")
    assert {link[0] + link[3] for link in links} == {"oi", "pi"}


def test_a_link_that_the_chain_does_not_give_stays():
    assert "c2 i1" in shown("c1 o1 i1 i2", "c1 o2 i3", "c2 i1", "c2 o3", "c2 i4 i5")


def test_of_three_types_that_are_one_to_one_two_relations_stay():
    assert len(shown("a1 b1 c1", "a2 b2 c2")) == 4


def test_a_great_event_costs_no_more_than_its_links():
    many = [" ".join(f"{own}{number}" for number in range(30_000)) for own in "io"]
    assert len(shown(" ".join(many), f"{many[0]} p1")) == 30_000


@given(
    st.lists(
        st.sets(st.sampled_from([t + n for t in "abcd" for n in "123"]), min_size=1, max_size=5), min_size=1
    )
)
def test_every_link_is_shown_by_an_event_and_what_is_shown_stays_connected(events):
    def is_alone(name, event):
        return sum(other[0] == name[0] for other in event) == 1

    pairs = {
        frozenset(pair)
        for event in events
        for pair in itertools.combinations(event, 2)
        if pair[0][0] != pair[1][0] and any(is_alone(name, event) for name in pair)
    }
    links = {frozenset(link.split()) for link in shown(*(" ".join(sorted(event)) for event in events))}
    assert links <= pairs
    for pair in pairs:
        reached = {min(pair)}
        for _ in range(12):
            reached = reached.union(*(link for link in links if link & reached))
        assert pair <= reached
