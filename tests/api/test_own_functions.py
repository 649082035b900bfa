"""A plain function as the model, the encoding, the measure, the scorer or an order."""

import pytest

import graphinsight_core as gi
from graphinsight_core.evaluation.replay import load_trial
from graphinsight_core.evaluation.reports import report_of
from graphinsight_core.graphs.examples import example_graph
from graphinsight_core.store.imports import import_run
from graphinsight_core.store.runs import get_run
from tests.fakes import blind_to_the_middle, with_planted_curve
from tests.mock_server import MockServer
from tests.small_runs import exported

GRAPH = example_graph("karate")
ASKING = {"graphs": [GRAPH], "tasks": ["edge_weight"], "questions": 12}


def blind(prompt):
    return blind_to_the_middle(prompt)


def test_the_messages_of_make_prompt_are_just_what_a_run_sends(store):
    sent, asking = [], ASKING | {"questions": 1, "methods": ["graphinsight"]}
    gi.run("a", model=lambda messages: sent.append(messages) or "3", **asking)
    question = load_trial(get_run(store, "a"), 0).question
    with MockServer() as server:
        gi.run("b", model=gi.open_model(server=server.url), **asking)
    assert sent == [gi.make_prompt(GRAPH, question).messages] == [server.chats[0]["messages"]]


def test_a_function_that_fails_ends_the_run_and_the_same_call_resumes_it(store):
    def model(prompt):
        return blind(prompt) if is_up else 1 / 0

    is_up = False
    with pytest.raises(gi.InputError, match="raised ZeroDivisionError"):
        gi.run("a", model=model, **ASKING)
    is_up = True
    assert gi.run("a", model=model, **ASKING)["exact"].notna().all()


def test_an_order_may_see_the_question_but_not_its_truth(store):
    def near_first(graph, question):
        assert not hasattr(question, "truth") and question.nodes[0] in question.text
        return sorted(graph.edges, key=lambda edge: {*edge[:2]} != {*question.nodes})

    mine = gi.Method("near_first", order=near_first)
    trials = gi.run("a", model=blind, methods=["raw", mine], **ASKING)
    exact = trials.groupby("method")["exact"].mean()
    assert exact["near_first"] == 1 > exact["raw"]
    copy = import_run(store, exported(get_run(store, "a")))
    assert [each.league for each in report_of(copy).definitions] == ["reading", "retrieval"]
    trial = load_trial(copy, 3)
    assert gi.make_prompt(GRAPH, trial.question, mine).text == trials["prompt"][3]
    with pytest.raises(gi.InputError, match="needs a question"):
        gi.describe(GRAPH, mine)


def test_an_encoding_and_a_measure_are_stored_so_that_the_run_needs_them_no_more(store):
    own = {
        "encoding": lambda edge: f"{edge.source} ~ {edge.target}",
        "measure": lambda graph: {node: node == "16" for node in graph.nodes},
    }
    described = gi.describe(GRAPH, "reorder_only", **own)
    assert described.text.splitlines()[1:3] == ["16 ~ 5", "16 ~ 6"]
    trials = gi.run("a", model=lambda prompt: "3", methods=["reorder_only"], **ASKING, **own)
    assert trials["prompt"][0].startswith(described.text)
    copy = import_run(store, exported(get_run(store, "a")))
    assert load_trial(copy, 0).layout.order.tolist() == described.layout.order.tolist()
    sent = []
    gi.diagnose(copy.name, model=lambda prompt: sent.append(prompt) or "3", most=1)
    assert sent and not any(text.splitlines()[1].startswith("From node") for text in sent)
    with pytest.raises(gi.InputError, match="another order, encoding or measure"):
        gi.run("a", methods=["reorder_only"], **ASKING, **own | {"encoding": str})


def test_a_scorer_replaces_the_grade_and_is_needed_to_go_on(store):
    def holds(reply, truth):
        return truth in reply

    rows = [{"prompt": "Ann -> likes -> tea\nWhat does Ann like?", "answer": "tea"}] * 2
    rows = [
        row | {"reply": reply} for row, reply in zip(rows, ["Not tea, perhaps", "No"], strict=True)
    ]
    trials = gi.run("a", samples=rows, scorer=holds)
    assert trials[["score", "exact", "status"]].values.tolist() == [
        [1, True, "ok"],
        [0, False, "ok"],
    ]
    with pytest.raises(gi.InputError, match="graded by the Python function holds"):
        gi.diagnose("a", model=lambda prompt: "tea")
    assert (
        gi.diagnose("a", model=lambda prompt: "tea", scorer=holds)["verdict"][0] == "not_repeated"
    )
    with pytest.raises(gi.InputError, match="from 0 to 1, not 7"):
        gi.run("b", samples=rows, scorer=lambda reply, truth: 7)


def test_a_probe_gives_its_curve_as_a_table(store):
    reader = with_planted_curve("u")
    bins = gi.probe(model=lambda prompt: reader(prompt), edges=40, questions=160, graphs=4)
    assert (bins["n"].sum(), set(bins["chance"]), set(bins["edges"])) == (160, {0.2}, {40})
    assert bins["accuracy"][0] > bins["accuracy"][5] + 0.3
    assert len(gi.load_run(bins.attrs["name"])) == 160


def test_the_question_may_come_before_the_facts_too():
    question = gi.make_question(GRAPH, "degree", ["3"])
    raw, twice = (gi.make_prompt(GRAPH, question, key).text for key in ("raw", "question_twice"))
    assert twice == f"Q: What is the degree of node 3?\n\n{raw}"
