"""Work is counted, not timed: benchmarks/ has the seconds."""

import sys
from itertools import combinations

import pytest

from benchmarks.record import generated
from graphinsight_core.datasets.probes import Probe
from graphinsight_core.evaluation.estimates import estimate
from graphinsight_core.evaluation.runs import create_run
from graphinsight_core.evaluation.trials import run_trial
from graphinsight_core.graphs.examples import example_graph
from graphinsight_core.graphs.graph import Edge, Graph
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.methods.table import METHODS
from graphinsight_core.tasks.questions import make_question
from tests.fakes import ScriptedModel
from tests.small_runs import for_own_graphs, make_dataset


def calls(work):
    made = 0

    def count(frame, event, argument):
        nonlocal made
        made += event in ("call", "c_call")

    sys.setprofile(count)
    try:
        work()
    finally:
        sys.setprofile(None)
    return made


def graph_of(pairs):
    return Graph.from_edges(Edge(str(u), str(v), 1 + (u + v) % 5) for u, v in pairs)


def test_ten_times_the_questions_are_about_ten_times_the_work():
    def work(questions):
        tasks = ("is_complete", "neighbor_pairs", "degree", "has_edge")
        return calls(lambda: make_dataset(generated(4, (15, 20), tasks, questions)))

    assert work(400) <= 12 * work(40)  # the last new questions take a few more draws


@pytest.mark.parametrize(
    "pairs", [[(0, n + 1) for n in range(5000)], [*combinations(range(100), 2)]], ids=len
)
def test_a_star_or_a_complete_graph_is_little_more_work_than_a_path(pairs):
    def work(graph):
        return calls(lambda: make_dataset(for_own_graphs(generated(), [graph]), [graph]))

    assert work(graph_of(pairs)) <= 3 * work(graph_of((n, n + 1) for n in range(5000)))


def test_an_estimate_counts_the_questions_that_a_small_graph_has(store):
    graph, model = graph_of([(0, 1), (1, 2), (2, 0), (2, 3), (3, 4)]), ScriptedModel(str)
    settings = for_own_graphs(generated(tasks=("degree", "edge_weight"), questions=40), [graph])
    run = create_run(store, "small", settings, model.info, [graph])
    assert estimate(settings, model, [graph]).trials == run.total == 20
    assert estimate(generated(500), model).in_words().startswith("Up to ")


@pytest.mark.parametrize("task", ["degree", "neighbors", "is_leaf"])
def test_a_million_blank_lines_in_a_reply_are_read(task):
    """If that were quadratic, it would take hours."""
    question = make_question(example_graph("karate"), task, ["11"])
    said = {"degree": "1", "neighbors": "[0]", "is_leaf": "Yes"}[task]
    assert question.grade("Let me see." + "\n" * 1_000_000 + f"Answer: {said}").exact


def test_scanning_ten_times_the_edges_is_about_ten_times_the_work():
    def work(edges):
        (sample,) = Probe((edges,), 1, 1, "neighbors").samples()
        model = ScriptedModel(lambda prompt: "[1, 2]")
        asked = (sample.graph, sample.question, METHODS["scan"], MethodSettings())
        return calls(lambda: run_trial(model, *asked))

    assert work(2000) <= 12 * work(200)
