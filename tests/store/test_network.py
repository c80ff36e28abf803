"""The NetworkX view, under NetworkX's own algorithms."""

import networkx as nx
import pandas as pd
import pytest

from graphrec import Recommender
from tests.logs import events_of, names_log, random_events
from tests.oracle import Oracle

EVENTS = random_events(0, users=30, names=40, longest=4)
PLAIN = Oracle(EVENTS).network()


@pytest.fixture
def view():
    return Recommender("popular").fit(names_log(EVENTS)).networkx()


def weights(network):
    return {frozenset(pair): weight for *pair, weight in network.edges(data="weight")}


def test_it_holds_the_same_nodes_and_edges(view):
    assert dict(view.nodes(data="users")) == Oracle(EVENTS).popularity
    assert weights(view) == weights(view.copy()) == weights(PLAIN)
    assert dict(view.degree(weight="weight")) == dict(PLAIN.degree(weight="weight"))
    assert "Nobody" not in view
    assert [1] not in view


def test_paths_ego_graphs_and_pagerank(view):
    for name in PLAIN:
        lengths = nx.single_source_dijkstra_path_length
        assert lengths(view, name) == lengths(PLAIN, name)
        assert weights(nx.ego_graph(view, name)) == weights(nx.ego_graph(PLAIN, name))
    assert nx.pagerank(view) == pytest.approx(nx.pagerank(PLAIN))


def test_communities():
    events = events_of({1: [1, 2, 3], 2: [1, 2, 3], 3: [4, 5, 6], 4: [4, 5, 6], 5: [3, 4]})
    view = Recommender("popular").fit(events).networkx()
    assert sorted(map(sorted, nx.community.louvain_communities(view, seed=0))) == [
        [1, 2, 3],
        [4, 5, 6],
    ]
    assert nx.shortest_path(view, 1, 6) == [1, 3, 4, 6]


def test_graphml_keeps_names_weights_and_attributes(tmp_path):
    described = pd.DataFrame({"item": ["D'Arcy", "Zoë"], "origin": ["<Norman>", None]})
    events = events_of({1: ["D'Arcy", "Zoë"], 2: ["Zoë", "D'Arcy"]})
    rec = Recommender("popular").fit(events, items=described)
    nx.write_graphml(rec.networkx(), tmp_path / "names.graphml")
    read = nx.read_graphml(tmp_path / "names.graphml")
    assert dict(read.nodes) == {"D'Arcy": {"origin": "<Norman>", "users": 2}, "Zoë": {"users": 2}}
    assert list(read.edges(data="weight")) == [("D'Arcy", "Zoë", 2)]


def test_it_is_read_only_and_follows_recorded_events():
    rec = Recommender("popular").fit(events_of({1: [1, 2]}))
    view = rec.networkx()
    with pytest.raises(nx.NetworkXError, match="Frozen"):
        view.add_edge(1, 3)
    assert dict(view[1]) == {2: {"weight": 1}}
    rec.record(1, 3)
    assert (set(view[1]), view.number_of_edges()) == ({2, 3}, 3)
    rec.forget(1)
    assert len(view) == 0
