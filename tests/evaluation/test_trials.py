from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphinsight_core import Edge, Graph, make_question
from graphinsight_core.commands.graphs import trial_json
from graphinsight_core.evaluation.trials import run_trial
from graphinsight_core.graphs.examples import example_graph
from graphinsight_core.graphs.generators import Recipe, generate
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.methods.table import METHODS, find_method
from graphinsight_core.models.protocol import Completion
from graphinsight_core.models.server import ServerModel
from graphinsight_core.tasks.table import TASKS
from graphinsight_core.tasks.task import MAX_STEPS
from graphinsight_core.tasks.typed import typed_question
from tests.fakes import ScriptedModel, right_steps
from tests.mock_server import MockServer
from tests.strategies import graphs
from tests.tasks.test_truth import questions_on

GRAPH = Graph.from_edges(
    [Edge(*"12", 4), Edge(*"23", 1), Edge(*"24", 5), Edge(*"45", 2)], nodes=["1", "9"]
)


def trial(reply, task="degree", nodes="2", method="raw", settings=None, graph=GRAPH):
    model = ScriptedModel(reply if callable(reply) else lambda prompt: reply)
    question = make_question(graph, task, list(nodes))
    return run_trial(model, graph, question, find_method(method), settings or MethodSettings())


def prefilled(text, ending):
    return lambda prompt: Completion(text, ending, prompt.prefill)


def test_the_whole_graphinsight_prompt():
    (only,) = trial("2", nodes="4", method="graphinsight").attempt.exchanges
    assert only.prompt.text == (
        "This is an undirected graph with the following edges:\n"
        "From node 2 to node 1 with weight 4;\n"
        "From node 2 to node 3 with weight 1;\n"
        "From node 2 to node 4 with weight 5;\n"
        "From node 4 to node 5 with weight 2;\n"
        "These nodes have no edges: node 9.\n"
        "\n"
        "Some facts from this graph:\n"
        "The degree of node 4 is 2;\n"
        "From node 2 to node 4 with weight 5;\n"
        "\n"
        "Q: What is the degree of node 4?"
    )
    assert only.prompt.stem == "The degree of node 4 is "


def test_direct_methods_share_a_prefill_and_reasoning_methods_do_not():
    keys = [key for key, method in METHODS.items() if not method.uses_heads]
    prefills = {key: trial("3", method=key).attempt.exchanges[0].prompt.stem for key in keys}
    assert {prefills[key] for key in prefills.keys() - {"cot", "bag", "scan"}} == {
        "The degree of node 2 is "
    }
    assert "step by step" in prefills["cot"]
    assert "construct a graph" in prefills["bag"]


def test_worked_examples_come_from_another_graph_and_do_not_change_with_the_question():
    first, second = (
        trial("3", task, "2", "few_shot").attempt.exchanges[0].prompt.description.text
        for task in ("degree", "neighbors")
    )
    assert first == second
    assert "Q: What is the degree of node R?\nA: 3" in first


@pytest.mark.parametrize(
    ("reply", "task", "status", "score"),
    [
        ("3", "degree", "ok", 1),
        ("Hard to say.", "degree", "unreadable", 0),
        (Completion("It has 3 edges and", "cut_off"), "degree", "cut_off", 0),
        (prefilled("3, because the edges of", "cut_off"), "degree", "ok", 1),
        (prefilled("33333333", "cut_off"), "degree", "cut_off", 0),
        (prefilled("1, 3, 4]. This is because the ed", "cut_off"), "neighbors", "ok", 1),
        (prefilled("1, 3, 4]. However, we ex", "cut_off"), "neighbors", "cut_off", 0),
        (prefilled("1, 3, 4, ", "cut_off"), "neighbors", "cut_off", 0),
        (prefilled("]", "done"), "neighbors", "ok", 0),
        (Completion("", "too_long", note="9 of 8"), "degree", "too_long", None),
        (Completion("3", "error", note="down"), "degree", "error", None),
        (Completion("3", "stopped"), "degree", "error", None),
    ],
)
def test_statuses(reply, task, status, score):
    made = trial(reply, task)
    assert (made.attempt.status, made.grade.score) == (status, score)


@pytest.mark.parametrize(
    ("task", "nodes", "method", "stated"),
    [
        ("degree", "4", "graphinsight", True),
        ("degree", "4", "reorder_only", False),
        ("degree", "5", "graphinsight", False),
        ("edge_weight", "24", "graphinsight", True),
        ("edge_weight", "45", "graphinsight", False),
        ("has_edge", "13", "graphinsight", False),
        ("neighbors", "2", "retrieval_only", True),
        ("neighbors", "4", "retrieval_only", False),
    ],
)
def test_a_trial_records_whether_retrieval_stated_its_answer(task, nodes, method, stated):
    assert trial("1", task, nodes, method).answer_retrieved is stated


def test_a_question_that_matches_no_task_is_answered_with_retrieval_and_unscored():
    question = typed_question(GRAPH, "Why does node 4 matter?")
    model = ScriptedModel(lambda prompt: "It is a bridge.")
    made = trial_json(run_trial(model, GRAPH, question, METHODS["graphinsight"], MethodSettings()))
    assert (made["status"], made["reply"], made["score"]) == ("ok", "It is a bridge.", None)
    assert "The degree of node 4 is 2;" in made["prompt"]


def test_every_composite_task_has_a_plan():
    assert {bool(task.plan) for task in TASKS.values() if task.level == "composite"} == {True}


@given(graphs(), st.integers(0, 99), st.integers(1, 3))
def test_right_steps_make_a_right_answer(graph, seed, k):
    replies = right_steps(graph)
    model = ScriptedModel(lambda prompt: replies[prompt.question])
    for question in questions_on(graph, seed, k):
        if question.query.task.level == "composite":
            made = run_trial(model, graph, question, find_method("raw+agent"), MethodSettings())
            assert made.grade.exact, question.text


def test_a_wrong_step_makes_a_wrong_answer_and_each_step_has_its_own_retrieval():
    replies = right_steps(GRAPH) | {"Q: Who are the neighbors of node 2?": "[1, 5, 77]"}
    made = trial(lambda prompt: replies[prompt.question], "k_order_neighbors", "1", "graphinsight")
    assert made.grade.answer == {"5", "77"}
    assert [step.prompt.facts.degrees for step in made.attempt.exchanges] == [("1",), ("2",)]


def test_the_agent_is_a_switch():
    assert trial("[3, 4]", "k_order_neighbors", "1", "graphinsight-agent").attempt.plan is None
    assert trial("[3, 4]", "k_order_neighbors", "1", "bfs+agent").attempt.plan is not None


def test_steps_are_capped():
    crowd = str(list(range(100, 101 + MAX_STEPS)))
    made = trial(crowd, "k_order_neighbors", "1", "graphinsight")
    assert (made.attempt.status, len(made.attempt.exchanges)) == ("cut_off", 1)


def test_a_failed_step_leaves_the_trial_unscored():
    def reply(prompt):
        return "Hm." if "node 1?" in prompt.question else Completion("", "error", note="down")

    made = trial(reply, "edge_common_neighbors", "12", "graphinsight")
    assert (made.attempt.status, made.grade.score, made.attempt.note) == ("error", None, "down")


def test_the_truth_plays_no_part_in_the_answer():
    question = make_question(GRAPH, "k_order_neighbors", ["1"])
    blind = replace(question, truth=frozenset({"9"}), evidence=())
    first, second = (
        run_trial(
            ScriptedModel(lambda p: "[2, 3]"), GRAPH, q, METHODS["graphinsight"], MethodSettings()
        )
        for q in (question, blind)
    )
    assert first.attempt == second.attempt


def test_a_matrix_too_big_to_write_is_too_long():
    made = trial("1", method="am", graph=generate(Recipe("tree", nodes=2001)))
    assert (made.attempt.status, trial_json(made)["prompt"]) == ("too_long", "")


def test_a_yes_or_no_after_a_blank_line_is_read():
    graph = example_graph("paper")
    with MockServer(lambda messages: "\n\nNo\n\nThe graph has no such edge.") as server:
        question = make_question(graph, "has_edge", ["0", "12"])
        trial = run_trial(
            ServerModel(server.url), graph, question, METHODS["raw"], MethodSettings()
        )
    assert (trial.attempt.status, trial.grade.answer) == ("ok", False)
