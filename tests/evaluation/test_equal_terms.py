"""One question is put, ended and judged alike under every method."""

import random
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.record import generated
from graphinsight_core import make_question
from graphinsight_core.analysis.wording import summary
from graphinsight_core.api import load_run
from graphinsight_core.cli import main
from graphinsight_core.evaluation.reports import report_of
from graphinsight_core.evaluation.runs import create_run
from graphinsight_core.evaluation.trials import lookup_trial, run_trial
from graphinsight_core.graphs.examples import example_graph
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.methods.table import ABLATIONS, METHODS
from graphinsight_core.models.protocol import Completion
from graphinsight_core.models.server import ServerModel
from graphinsight_core.tasks.questions import random_question
from graphinsight_core.tasks.table import GRAPHSQA
from tests.fakes import ScriptedModel
from tests.mock_server import MockServer, closed_url
from tests.small_runs import answer_run, finished_run
from tests.strategies import graphs
from tests.tasks.test_truth import questions_on

GRAPH = example_graph("karate")
WITH_A_MODEL = [method for method in (METHODS | ABLATIONS).values() if not method.reader]
DIRECT = [method for method in WITH_A_MODEL if not method.style.opener]


def trial(reply, method, task="degree", nodes=("3",)):
    question = make_question(GRAPH, task, nodes)
    return run_trial(ScriptedModel(reply), GRAPH, question, method, MethodSettings())


@pytest.mark.parametrize("task", GRAPHSQA)
def test_a_question_has_the_same_prefill_stops_budget_and_cut_off_under_every_direct_method(task):
    question = random_question(GRAPH, task, random.Random(0))
    model = ScriptedModel(lambda prompt: Completion("1, 2, 1, 2, 1", "cut_off", prompt.prefill))
    model.abilities = {"attention"}  # or rereading would be refused
    terms = set()
    for method in DIRECT:
        asked_directly = replace(method, planners=())
        made = run_trial(model, GRAPH, question, asked_directly, MethodSettings()).attempt
        terms.add((tuple(step.prompt.reply for step in made.exchanges), made.status, made.answer))
    assert len(terms) == 1


def test_a_cut_off_list_is_repaired_in_no_plan():
    def loop(prompt):
        return Completion("1, 2, 1, 2, 1", "cut_off", prompt.prefill)

    in_pieces = trial(loop, METHODS["calibrated"], "node_count", ())
    by_agent = trial(loop, METHODS["graphinsight"], "k_order_neighbors")
    assert (in_pieces.attempt.status, by_agent.attempt.status) == ("cut_off", "cut_off")


def test_an_empty_reply_from_a_server_scores_nothing_and_finishes_its_run(store):
    with MockServer(lambda messages: "") as server:
        assert (
            main(["bench", "a", "--graphs", "1", "--tasks", "degree", "--server", server.url]) == 0
        )
    assert load_run("a")[["status", "score"]].values.tolist() == [["unreadable", 0]] * 2


def test_a_method_whose_prompts_were_all_too_long_gets_no_score_and_no_test(store):
    too_long = Completion("", "too_long", note="Too long.")
    model = ScriptedModel(lambda prompt: too_long if "matrix" in prompt.text else "3")
    settings = generated(6, (8, 9), ("degree",), methods=("raw", "am", "bfs"))
    report = report_of(answer_run(create_run(store, "a", settings, model.info), model))
    assert set(report.by_scope("score").method) == {"raw", "bfs", "constant"}
    assert report.versus("raw", "Overall", "score").method.tolist() == ["bfs"]
    assert "Adjacency matrix has no score" in summary(report)


@given(graphs(), st.integers(0, 99))
def test_lookup_asks_no_model_and_is_right_wherever_its_facts_settle_the_question(graph, seed):
    for question in questions_on(graph, seed):
        made = run_trial(
            ScriptedModel(None), graph, question, METHODS["lookup"], MethodSettings(0, 0, 90)
        )
        assert (made.attempt.status, made.record.calls, made.model.name) == ("ok", 0, "no model")
        if all(step.prompt.facts.suffice for step in made.attempt.exchanges):
            assert made.grade.exact, question.text


@pytest.mark.parametrize(
    ("task", "nodes", "guess"),
    [
        ("has_edge", "01", False),
        ("degree", "0", 3),
        ("neighbors", "0", set()),
        ("node_count", "", 3),
    ],
)
def test_with_an_empty_base_lookup_only_guesses(task, nodes, guess):
    question = make_question(GRAPH, task, list(nodes))
    assert lookup_trial(GRAPH, question, MethodSettings(gamma=0)).grade.answer == guess


def test_lookup_stands_beside_retrieval_whether_or_not_the_run_asked_for_it(store):
    reports = [
        report_of(finished_run(store, name, methods=("graphinsight", "raw", *more)))
        for name, more in (("without", ()), ("with", ("lookup",)))
    ]
    derived, asked = (report.by_scope("score") for report in reports)
    assert derived.equals(asked)
    assert derived.method.unique().tolist() == ["raw", "graphinsight", "lookup", "constant"]
    assert "Code alone, with no model, scores" in summary(reports[0])
    assert "Lookup" not in summary(report_of(finished_run(store, "plain", methods=("raw", "bfs"))))


def test_lookup_alone_needs_no_server_and_does_not_keep_a_dead_one_going(store):
    dead = ServerModel(closed_url(), retries=0)
    alone, both = (
        answer_run(
            create_run(store, name, generated(40, (8, 9), ("degree",), methods=methods), dead.info),
            dead,
        )
        for name, methods in (("alone", ("lookup",)), ("both", ("lookup", "raw")))
    )
    assert (alone.finished, alone.model.name) == (True, "no model")
    assert both.state == "failed" and both.failed < 20
    assert answer_run(both, ScriptedModel(lambda prompt: "3")).finished
