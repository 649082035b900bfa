import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphinsight_core import Edge, Graph
from graphinsight_core.errors import InputError
from graphinsight_core.graphs.examples import example_graph
from graphinsight_core.tasks.own import own_question
from graphinsight_core.tasks.typed import nearest_question, typed_question
from tests.strategies import graphs
from tests.tasks.test_truth import questions_on

KARATE = example_graph("karate")


@given(graphs(), st.integers(0, 99))
def test_a_tasks_own_wording_typed_in_is_that_task(graph, seed):
    for question in questions_on(graph, seed):
        typed = typed_question(graph, question.text)
        assert (typed.query, typed.truth) == (question.query, question.truth)


@pytest.mark.parametrize(
    ("text", "task", "arguments"),
    [
        ("how many nodes are there", "node_count", ()),
        ("Is the graph connected?", "connected", ()),
        ("Are there any cycles?", "has_cycle", ()),
        ("What's the largest edge weight?", "max_weight", ()),
        ("top 5 nodes by degree", "top_degree", (5,)),
        ("Which three nodes have the highest degree?", "top_degree", (3,)),
        ("degree of 12", "degree", ("12",)),
        ("What is node 3's degree?", "degree", ("3",)),
        ("Is there an edge between 1 and 12?", "has_edge", ("1", "12")),
        ("What is the weight between 0 and 1?", "edge_weight", ("0", "1")),
        ("List the neighbours of node 7.", "neighbors", ("7",)),
        ("3-order neighbors of node 7", "k_order_neighbors", ("7", 3)),
        ("What are the second-order neighbours of 2?", "k_order_neighbors", ("2", 2)),
        ("Do 0, 1 and 2 form a clique?", "is_complete", ("0", "1", "2")),
    ],
)
def test_other_wordings(text, task, arguments):
    query = typed_question(KARATE, text).query
    assert (query.task.key, query.arguments, query.text) == (task, arguments, text)


@pytest.mark.parametrize(
    ("text", "nodes"),
    [
        ("What is the minimum weight?", ()),
        ("How many nodes have degree 3?", ()),
        ("Does node 12 have an odd degree?", ("12",)),
        ("Is the degree of node 2 less than the degree of node 6?", ("2", "6")),
        ("What is the shortest path from 1 to 12 within 3 hops?", ("1", "12")),
        ("What is the degree of node 99?", ()),
        ("What is the weight of the edge between node 0 and node 33?", ("0", "33")),
    ],
)
def test_anything_else_is_unscored_but_its_nodes_are_found(text, nodes):
    question = typed_question(KARATE, text)
    assert (question.truth, question.query.nodes) == (None, nodes)
    assert question.grade("5").score is None


def test_names_are_whole_and_the_longest_wins():
    graph = Graph.from_edges([Edge("Ann", "Anna"), Edge("Ann Lee", "a"), Edge("is", "Lee")])
    assert typed_question(graph, "Why is anna a friend of Ann Lee?").query.nodes == (
        "Anna",
        "Ann Lee",
    )
    assert typed_question(graph, "Is node a a leaf node?").truth is True


@pytest.mark.parametrize("text", ["Do a c d form a clique?", "Do c d a form a clique?"])
def test_a_node_called_a_is_never_dropped(text):
    graph = Graph.from_edges([Edge("a", "c"), Edge("c", "d")])
    assert typed_question(graph, text).truth in (False, None)


TYPED = json.loads((Path(__file__).parents[1] / "fixtures/typed-questions.json").read_text("utf-8"))


def asked(case, sets=TYPED):
    about = sets["graphs"][case["graph"]]
    graph = Graph.from_edges((Edge(*edge) for edge in about["edges"]), directed=about["directed"])
    return typed_question(graph, case["text"])


@pytest.mark.parametrize("case", TYPED["questions"], ids=lambda case: case["text"])
def test_a_question_has_the_truth_that_was_meant_or_none(case):
    meant = frozenset(case["truth"]) if isinstance(case["truth"], list) else case["truth"]
    assert asked(case).truth in ([meant] if case.get("must_score") else [meant, None])


@pytest.mark.parametrize(
    "text",
    [
        "degree of -3",
        "What is the degree of node 3 + 1?",
        "top 3% nodes by degree",
        "2-hop neighbors of 3",
        "Do 1-3 form a clique?",
        "Does node 2 have a higher degree than 4?",
    ],
)
def test_no_symbol_is_dropped(text):
    assert typed_question(KARATE, text).truth is None


@pytest.mark.parametrize(
    ("text", "task", "arguments"),
    [
        ("Do 0 and 3 share all neighbors?", "has_common_neighbor", ("0", "3")),
        ("What is the weighted degree of 5?", "degree", ("5",)),
        ("What is the minimum weight?", "max_weight", ()),
    ],
)
def test_the_nearest_task_is_offered(text, task, arguments):
    query = nearest_question(KARATE, text).query
    assert (query.task.key, query.arguments) == (task, arguments)


@pytest.mark.parametrize(
    ("truth", "right", "wrong"),
    [
        ("no", "No, it is not.", "Yes."),
        ("2.5", "Answer: 2.5", "It is 3."),
        ("1, 2", "[2, 1]", "[1]"),
        ("[(0, 1)]", "[(1, 0)]", "[]"),
    ],
)
def test_a_typed_truth_tells_the_kind_of_answer(truth, right, wrong):
    question = own_question(KARATE, "What now?", truth)
    assert (question.grade(right).exact, question.grade(wrong).exact) == (True, False)


def test_a_truth_that_is_no_answer_is_refused():
    with pytest.raises(InputError, match="Check each name"):
        own_question(KARATE, "What now?", "[1, Bob]")
