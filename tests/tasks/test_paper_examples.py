import json
from pathlib import Path

import pytest

import graphinsight_core as gi
from graphinsight_core.graphs.examples import example_graph
from graphinsight_core.tasks.table import GRAPHSQA, TASKS

FOLDER = Path(__file__).parents[1] / "fixtures" / "paper"
EXAMPLES = json.loads((FOLDER / "answers.json").read_text())


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example["task"])
def test_the_papers_answer_is_exact_and_a_wrong_one_is_not(example):
    graph = gi.read_graph(FOLDER / example["graph"])
    question = gi.make_question(graph, example["task"], example["nodes"], k=example["k"])
    right, wrong = (question.grade(example[key]) for key in ("paper_answer", "a_wrong_answer"))
    assert (right.exact, right.score) == (True, 1)
    assert wrong.answer is not None
    assert not wrong.exact
    assert wrong.score < 1


def test_the_examples_cover_every_task_but_one():
    assert set(GRAPHSQA) - {example["task"] for example in EXAMPLES} == {"common_k_order_neighbors"}
    assert len(TASKS.keys() & GRAPHSQA) == 21


def test_the_sample_is_the_papers_graph():
    assert example_graph("paper").edges == gi.read_graph(FOLDER / "graph_a.csv").edges
