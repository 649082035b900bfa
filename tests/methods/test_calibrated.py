import random
import re
from itertools import permutations, product

import hypothesis
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphinsight_core import Edge, Graph, InputError, make_question
from graphinsight_core.commands.graphs import trial_json
from graphinsight_core.evaluation.trials import run_trial
from graphinsight_core.graphs.generators import Recipe, generate
from graphinsight_core.methods.curve import Curve
from graphinsight_core.methods.layout import lay_out
from graphinsight_core.methods.placement import divergence
from graphinsight_core.methods.prompts import build_prompt
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.methods.table import ABLATIONS, METHODS
from graphinsight_core.tasks.answers import write_answer
from graphinsight_core.tasks.macro import LARGEST_WEIGHT
from graphinsight_core.tasks.query import vocabulary_of, word
from graphinsight_core.tasks.questions import random_question
from graphinsight_core.tasks.table import STEP_TASKS, TASKS
from tests.fakes import ScriptedModel
from tests.strategies import graphs, method_settings

CALIBRATED = METHODS["calibrated"]
HEAD_ONLY = Curve("test", 40, (0.0, 1.0), (0.9, 0.2))
HUMP = Curve("test", 400, (0.0, 0.5, 1.0), (0.2, 0.9, 0.1))
GRAPH = generate(Recipe(nodes=22))
# Three edges at a, and one apart. At this γ the base lacks only the edge from a to d.
STAR = Graph.from_edges(
    [Edge("b", "a", 3), Edge("a", "c", 1), Edge("a", "d", 2), Edge("x", "y", 5)]
)
MOST = MethodSettings(0, 0, 50)


def careful_reader(graph):
    """Answers rightly from what its prompt says, and knows only the graph's names."""
    vocabulary = vocabulary_of(graph)
    subjects = [(), *zip(graph.nodes), *product(graph.nodes, repeat=2)]
    arity = {"graph": 0, "node": 1, "pair": 2, "edge": 2}
    meanings = {
        f"Q: {word(vocabulary, task, nodes).text}": (task, nodes)
        for task, nodes in product([*STEP_TASKS.values(), LARGEST_WEIGHT], subjects)
        if task.level != "composite" and arity.get(task.subject) == len(nodes)
    }

    def reply(prompt):
        (task, nodes), text = meanings[prompt.question], prompt.text
        if link := re.search("There is (a|no) direct connection", text):
            return write_answer(link[1] == "a")
        if task.key == "degree" and (stated := re.search(f"of node {nodes[0]} is (\\d+);", text)):
            return stated[1]
        told = re.findall(r"From node (.+) to node (.+?)(?: with weight (\d+))?;", text)
        told += re.findall(r"Node (.+) has (?:(?:out-)?neighbor|an edge to node) (.+)();", text)
        lone = re.findall(r"node ([^,.]+)", "".join(re.findall("no edges: (.*)", text)))
        edges = [Edge(u, v, int(weight or 0)) for u, v, weight in told]
        seen = Graph.from_edges(edges, nodes=[*nodes, *lone], directed=graph.directed)
        return write_answer(task.solve(seen, *nodes).truth)

    return ScriptedModel(reply)


def answered(graph, task, nodes, reply, settings=MOST, method=CALIBRATED):
    return run_trial(
        ScriptedModel(reply), graph, make_question(graph, task, nodes), method, settings
    )


def prompt_for(task, *nodes):
    layout, query = lay_out(STAR, CALIBRATED, MOST), make_question(STAR, task, nodes).query
    return build_prompt(layout, query).as_text()


@hypothesis.settings(max_examples=40)
@given(graphs(), method_settings, st.integers(0, 99))
def test_every_prompt_holds_what_a_careful_reader_needs(graph, settings, seed):
    model = careful_reader(graph)
    for task in TASKS:
        try:
            question = random_question(graph, task, random.Random(seed))
        except InputError:
            continue
        assert run_trial(model, graph, question, CALIBRATED, settings).grade.exact, task


@given(graphs(), method_settings)
def test_the_base_is_as_big_as_the_papers(graph, settings):
    ours, papers = (
        lay_out(graph, METHODS[key], settings) for key in ("calibrated", "graphinsight")
    )
    assert ours.base.edges.sum() == papers.base.edges.sum()
    assert ours.base.degrees.sum() == papers.base.degrees.sum()
    assert sorted(ours.order) == list(range(len(graph.edges)))


def test_the_base_leaves_fewer_nodes_incomplete_than_the_papers():
    def incomplete(graph, key):
        unstored = ~lay_out(graph, METHODS[key], MethodSettings()).base.edges
        return len({*graph.ends[0][unstored], *graph.ends[1][unstored]})

    made = [generate(Recipe("small_world", seed=seed)) for seed in range(5)]
    ours, papers = (sum(incomplete(g, key) for g in made) for key in ("calibrated", "graphinsight"))
    assert ours < 0.85 * papers


@pytest.mark.parametrize("curve", [HEAD_ONLY, HUMP, None])
def test_no_order_has_a_lower_divergence(curve):
    graph = Graph.from_edges(Edge(*ends) for ends in ("ab", "ac", "ad", "de", "ef", "dg"))
    layout = lay_out(graph, CALIBRATED, MethodSettings(0, 0, 100, curves=(curve,) if curve else ()))
    blocks = layout.placement.blocks
    least = min(divergence(blocks, np.array(order), curve) for order in permutations(range(6)))
    assert divergence(blocks, layout.order, curve) == pytest.approx(least)


def test_what_the_base_lacks_stands_where_the_model_recalls_best():
    def unstored_positions(*curves):
        layout = lay_out(GRAPH, CALIBRATED, MethodSettings(curves=curves))
        return sorted(layout.positions[~layout.base.edges])

    count = len(unstored_positions())
    assert unstored_positions(HUMP, HEAD_ONLY) == list(range(count)) != []  # the nearer length
    assert all(15 <= position < 25 for position in unstored_positions(HUMP))


def test_retrieval_gives_only_what_is_asked_with_the_asked_node_first():
    assert prompt_for("edge_weight", "c", "a").text == (
        "Some facts from this graph:\nFrom node c to node a with weight 1;\n\n"
        "Q: What is the weight of the edge between node c and node a?"
    )
    assert prompt_for("neighbors", "b").facts.endswith(":\nNode b has neighbor a;")


def test_an_edge_is_called_absent_only_where_the_base_can_know():
    assert (
        "no direct connection between node x and node b" in prompt_for("has_edge", "x", "b").facts
    )
    unknown = prompt_for("has_edge", "d", "a")
    assert unknown.facts == ""
    assert unknown.description.splitlines()[1:] == ["From node a to node d with weight 2;"]


def test_a_wrong_step_makes_a_wrong_answer():
    assert answered(STAR, "even_degree", ["a"], lambda _: "3").grade.exact
    assert not answered(STAR, "even_degree", ["a"], lambda _: "4").grade.exact
    assert answered(STAR, "node_count", [], lambda _: "[a, b, 77]").grade.answer == 3
    assert answered(STAR, "max_weight", [], lambda _: "9").grade.answer == 9


def test_it_records_whether_retrieval_stated_the_answer_and_which_curve_it_used():
    absent, unknown = (
        answered(STAR, "has_edge", ends, lambda _: "No") for ends in (["x", "b"], ["d", "a"])
    )
    assert (absent.answer_retrieved, unknown.answer_retrieved) == (True, False)
    assert not answered(STAR, "max_weight", [], lambda _: "5").answer_retrieved
    assert "assumed" in trial_json(absent)["curve"]
    fitted = answered(STAR, "degree", ["a"], lambda _: "3", MethodSettings(curves=(HUMP,)))
    assert "test, measured at 400 edges" in trial_json(fitted)["curve"]


@pytest.mark.parametrize(
    ("key", "task", "nodes"),
    [
        ("calibrated-fit", "connected", []),
        ("calibrated-focus", "degree", ["3"]),
        ("calibrated-steps", "is_leaf", ["3"]),
        ("calibrated-pieces", "max_weight", []),
    ],
)
def test_each_ablation_changes_its_own_prompts(key, task, nodes):
    whole, less = (
        answered(GRAPH, task, nodes, lambda _: "1", MethodSettings(), method)
        .attempt.exchanges[0]
        .prompt.as_text()
        for method in (CALIBRATED, ABLATIONS[key])
    )
    assert whole != less
