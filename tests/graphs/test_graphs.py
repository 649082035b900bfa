import networkx as nx
import pytest

from graphinsight_core import InputError, make_question
from graphinsight_core.graphs.examples import example_graph
from graphinsight_core.graphs.generators import FAMILIES, Recipe, generate
from graphinsight_core.graphs.importance import simple_network
from graphinsight_core.graphs.parts import Part, cut

KARATE = example_graph("karate")


@pytest.mark.parametrize("family", FAMILIES)
def test_a_recipe_gives_the_same_graph_with_all_that_it_asks_for(family):
    recipe = Recipe(family, nodes=41, seed=7, self_loops=2, parallel_edges=3, parts=3)
    graph = generate(recipe)
    assert graph == generate(recipe)
    assert graph != generate(Recipe(**vars(recipe) | {"seed": 8}))
    assert (len(graph.nodes), graph.self_loops) == (41, 2)
    assert graph.parallel_edges >= 3
    assert nx.number_connected_components(simple_network(graph)) >= 3
    assert {edge.weight for edge in graph.edges} == {1, 2, 3, 4, 5}


@pytest.mark.parametrize("family", FAMILIES)
def test_the_smallest_and_densest_recipes_work(family):
    for nodes in range(2, 8):
        for degree in (1, 3, 30):
            graph = generate(Recipe(family, nodes, degree, weighted=False, directed=True))
            assert (len(graph.nodes), graph.weighted, graph.directed) == (nodes, False, True)
            assert graph.edges


def test_an_impossible_recipe_is_refused():
    with pytest.raises(InputError, match="parts must be from 1 to 5"):
        Recipe(nodes=10, parts=6)


@pytest.mark.parametrize(
    ("name", "size"), [("karate", (34, 78)), ("les_miserables", (77, 254)), ("paper", (14, 42))]
)
def test_samples(name, size):
    assert (len(example_graph(name).nodes), len(example_graph(name).edges)) == size


def test_parts_agree_with_networkx():
    club = nx.relabel_nodes(nx.karate_club_graph(), str)
    for part, expected in (
        (Part("ego", 2, "16"), nx.ego_graph(club, "16", 2)),
        (Part("core", 4), nx.k_core(club, 4)),
        (Part("top", 5), club.subgraph(["33", "0", "32", "2", "1"])),
    ):
        assert set(cut(KARATE, part).nodes) == set(expected)
        assert len(cut(KARATE, part).edges) == len(expected.edges)


def test_a_part_has_its_own_truth():
    assert make_question(cut(KARATE, Part("top", 5)), "degree", ["33"]).truth == 1


def test_an_empty_core_says_how_deep_the_graph_goes():
    with pytest.raises(InputError, match="4-core"):
        cut(KARATE, Part("core", 5))
