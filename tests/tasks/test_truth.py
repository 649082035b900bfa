"""Truth against an independent computation on the adjacency matrix."""

import random
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components, shortest_path

from graphinsight_core import Edge, Graph, InputError, make_question
from graphinsight_core.graphs.examples import example_graph
from graphinsight_core.tasks.answers import write_answer
from graphinsight_core.tasks.questions import best_constant, random_question
from graphinsight_core.tasks.table import GRAPHSQA, TASKS
from tests.strategies import graphs


def questions_on(graph, seed, k=None):
    for key in GRAPHSQA:
        try:
            yield random_question(graph, key, random.Random(seed), k)
        except InputError:
            assert TASKS[key].needs_weights or key == "top_second_neighbor"


def agrees_with_matrix(graph, question):
    names, size, truth = np.array(graph.nodes), len(graph.nodes), question.truth
    arcs = np.zeros((size, size), dtype=int)
    for edge in graph.edges:
        arcs[graph.nodes.index(edge.source), graph.nodes.index(edge.target)] += 1
    counts = arcs if graph.directed else arcs + arcs.T
    linked = (counts > 0) & ~np.eye(size, dtype=bool)
    degrees, distances = counts.sum(axis=1), shortest_path(linked, unweighted=True)
    parts = connected_components(arcs, directed=False)[0]
    places = [graph.nodes.index(node) for node in question.query.nodes]
    (u, v, *_), k = [*places, 0, 0], question.query.k
    ends = tuple if graph.directed else frozenset

    def is_edges(mask):
        return set(map(ends, truth)) == {ends(names[pair]) for pair in np.argwhere(mask)}

    def is_nodes(mask):
        return truth == set(names[mask])

    def has_cycle():
        if graph.directed:
            return np.linalg.matrix_power(arcs.astype(float), size).any()
        return len(graph.edges) > size - parts

    touched = np.isin(np.arange(size), [u, v])
    second = linked[linked[u]].any(axis=0) & (np.arange(size) != u)
    return {
        "node_count": lambda: truth == size,
        "max_weight": lambda: truth == sorted(edge.weight for edge in graph.edges)[-1],
        "connected": lambda: truth == (parts == 1),
        "has_cycle": lambda: truth == has_cycle(),
        "top_degree": lambda: sorted(degrees[np.isin(names, [*truth])]) == sorted(degrees)[-k:],
        "has_edge": lambda: truth == (counts[u, v] > 0),
        "is_leaf": lambda: truth == (degrees[u] == 1),
        "even_degree": lambda: truth == (degrees[u] % 2 == 0),
        "has_common_neighbor": lambda: truth == (linked[u] & linked[v]).any(),
        "degree_greater": lambda: truth == (degrees[u] > degrees[v]),
        "degree": lambda: truth == degrees[u],
        "edge_weight": lambda: (
            question.ties == {e.weight for e in graph.edges if ends(e[:2]) == ends(names[[u, v]])}
        ),
        "neighbors": lambda: is_nodes(linked[u]),
        "is_complete": lambda: truth == all(linked[pair] for pair in permutations(places, 2)),
        "top_second_neighbor": lambda: (
            question.ties == set(names[second & (degrees == degrees[second].max())])
        ),
        "k_order_neighbors": lambda: is_nodes(distances[u] == k),
        "common_k_order_neighbors": lambda: is_nodes((distances[u] == k) & (distances[v] == k)),
        "neighbors_linked_to": lambda: is_nodes(linked[u] & linked[:, v]),
        "edge_common_neighbors": lambda: is_nodes(linked[u] & linked[v]),
        "connected_edges": lambda: is_edges((arcs > 0) & np.logical_or.outer(touched, touched)),
        "neighbor_pairs": lambda: is_edges(linked & np.outer(linked[u], linked[u])),
    }[question.query.task.key]()


@given(graphs(), st.integers(0, 99), st.integers(1, 3))
def test_truth_agrees_with_an_independent_computation(graph, seed, k):
    for question in questions_on(graph, seed, k):
        assert agrees_with_matrix(graph, question), question.text


@given(graphs(), st.integers(0, 99))
def test_the_truth_written_out_grades_as_exact(graph, seed):
    for question in questions_on(graph, seed):
        assert question.grade(write_answer(question.truth)).exact, question.text


@given(graphs(), st.integers(0, 99))
def test_the_evidence_alone_gives_the_same_answer(graph, seed):
    for question in questions_on(graph, seed):
        alone = replace(graph, edges=tuple(graph.edges[n] for n in question.evidence))
        solution = question.query.task.solve(alone, *question.query.arguments)
        assert question.grade_answer(solution.truth).exact, question.text


def test_any_answer_that_ties_is_right():
    edges = [Edge(*"ab", 1), Edge(*"ba", 4), Edge(*"ac", 2), Edge(*"cd", 2), Edge(*"ae", 2)]
    graph = Graph.from_edges(edges)
    top = make_question(graph, "top_degree", k=2)
    assert [top.grade(reply).exact for reply in ("[a, b]", "[c, a]", "[b, c]", "[a, b, c]")] == [
        *(True, True, False, False)
    ]
    weight = make_question(graph, "edge_weight", ["a", "b"])
    assert [weight.grade(reply).score for reply in ("1", "4", "3")] == [1, 1, 0.75]
    second = make_question(graph, "top_second_neighbor", ["e"])
    assert [second.grade(reply).score for reply in ("b", "c", "d")] == [1, 1, 0]


def test_an_invented_node_counts_against_the_answer():
    grade = make_question(example_graph("karate"), "neighbors", ["16"]).grade("[5, 99]")
    assert (grade.score, grade.missed, grade.invented) == (1 / 3, {"6"}, {"99"})


def test_the_question_says_how_awkward_edges_count():
    graph = Graph.from_edges([Edge(*"aa"), Edge(*"ab"), Edge(*"ba")])
    assert make_question(graph, "degree", ["a"]).text == (
        "What is the degree of node a? A self-loop counts twice. Each parallel edge counts."
    )
    assert make_question(replace(graph, directed=True), "degree", ["a"]).text == (
        "What is the out-degree of node a? A self-loop counts once."
    )


@pytest.mark.parametrize(
    ("task", "nodes", "k", "cause"),
    [
        ("diameter", [], None, "No task"),
        ("degree", ["z"], None, "no node 'z'"),
        ("degree", [], None, "one node, not 0"),
        ("max_weight", [], None, "no weights"),
        ("connected_edges", ["a", "c"], None, "none between"),
        ("degree_greater", ["a", "a"], None, "different nodes"),
        ("top_degree", [], 4, "only 3 nodes"),
        ("k_order_neighbors", ["a"], 0, "1 or more"),
    ],
)
def test_a_question_that_cannot_be_asked_says_why(task, nodes, k, cause):
    with pytest.raises(InputError, match=cause):
        make_question(Graph.from_edges([Edge(*"ab"), Edge(*"bc")]), task, nodes, k)


@pytest.mark.parametrize("task", ["has_edge", "is_leaf", "is_complete", "has_common_neighbor"])
def test_sampled_yes_or_no_questions_are_balanced(task):
    rng = random.Random(0)
    questions = [random_question(example_graph("karate"), task, rng) for _ in range(200)]
    assert best_constant(questions).exact < 0.6


def test_the_best_constant_for_weights_one_to_five():
    graph = Graph.from_edges(Edge("hub", str(weight), weight) for weight in range(1, 6))
    constant = best_constant([make_question(graph, "edge_weight", e[:2]) for e in graph.edges])
    assert (constant.answer, round(constant.score, 2), constant.exact) == (3, 0.67, 0.2)
