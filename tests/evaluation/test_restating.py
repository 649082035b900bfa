"""The second turn: a model restates a reply that is not plain, if it can be trusted to."""

import json

import pytest

from benchmarks.record import generated
from graphinsight_core import load_run, make_question
from graphinsight_core.analysis.wording import summary
from graphinsight_core.evaluation.faithfulness import HARD_REPLIES
from graphinsight_core.evaluation.replay import load_trial
from graphinsight_core.evaluation.reports import report_of
from graphinsight_core.evaluation.runs import create_run
from graphinsight_core.evaluation.trials import run_trial
from graphinsight_core.graphs.examples import example_graph
from graphinsight_core.graphs.graph import Edge, Graph
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.methods.table import METHODS
from graphinsight_core.models.protocol import Completion
from graphinsight_core.store.imports import import_run
from graphinsight_core.tasks.own import own_question
from graphinsight_core.tasks.restating import read_restatement, request
from tests.fakes import ScriptedModel
from tests.small_runs import answer_run, exported

KARATE = example_graph("karate")
FILMS = Graph.from_edges([Edge("Fog Bank", "Ira Voss"), Edge("Fog Bank", "Mo Lind")])
DEGREE, HARD = make_question(KARATE, "degree", ["3"]), "I count 5, no, 6 of them."
NAMES = make_question(FILMS, "neighbors", ["Fog Bank"])


def restating(first, second, on_the_test=None):
    """A model that gives `first`, and restates it as `second`."""

    def reply(prompt):
        if any(hard in prompt.question for _, hard, _ in HARD_REPLIES):
            return on_the_test or '{"answer": null}'
        return second if prompt.form else first

    return ScriptedModel(reply)


def trial(model, method="raw", question=DEGREE):
    return run_trial(model, KARATE, question, METHODS[method], MethodSettings())


@pytest.mark.parametrize("method", ["raw", "cot", "graphinsight", "calibrated"])
@pytest.mark.parametrize("first", [HARD, Completion(f"{HARD} Then the", "cut_off")])
@pytest.mark.parametrize("second", ['{"answer": 6}', "6"])
def test_a_hard_reply_is_restated_once_with_no_graph_in_sight(method, first, second):
    made = trial(restating(first, second), method)
    sent = made.attempt.exchanges[1].prompt.as_text()
    assert (made.grade.exact, made.record.calls, made.record.restated) == (True, 2, True)
    assert HARD in sent.text and DEGREE.text in sent.text and "From node" not in sent.text


@pytest.mark.parametrize("second", ['{"answer": null}', '{"answer": 7}', '{"answer": 3}', "Hm."])
def test_a_restatement_with_no_answer_of_the_replys_leaves_it_unread(second):
    made = trial(restating(f"For node 3, {HARD}", second))
    assert (made.attempt.status, made.grade.score, made.record.restated) == ("unreadable", 0, False)


@pytest.mark.parametrize(
    ("reply", "restated", "answer"),
    [
        (
            "I think mo lind, and also Tom Harrow.",
            ["Mo Lind", "Tom Harrow"],
            {"Mo Lind", "Tom Harrow"},
        ),
        ("I think Tom Harrow.", ["Tom Harrow"], {"Tom Harrow"}),
        ("I think Mo Lind.", ["Mo Lind", "Ira Voss"], None),
        ("I think Mo Lind.", ["Tom Harrow"], None),
        ("I think Voss.", ["Voss"], None),
        ("I think Mo Lind.", [], None),
        ("I found none at all.", [], set()),
    ],
)
def test_a_restated_name_must_be_the_replys_and_may_be_invented(reply, restated, answer):
    assert read_restatement(NAMES.query, reply, json.dumps({"answer": restated})) == answer
    assert "Lind" not in request(NAMES.query, reply)[1]


def test_a_model_that_changes_an_answer_on_the_test_is_never_asked_to_restate():
    model = restating(HARD, '{"answer": 6}', on_the_test='{"answer": "Yes"}')
    first, again = trial(model), trial(model)
    assert (first.attempt.status, first.record.calls, again.record.calls) == ("unreadable", 1, 1)
    assert "was not asked to" in first.attempt.note
    assert len(model.prompts) == 2 + len(HARD_REPLIES)


@pytest.mark.parametrize("when", ["second", "on_the_test"])
def test_a_failure_while_restating_leaves_the_trial_to_be_asked_again(when):
    replies = {"second": "6"} | {when: Completion("", "error", note="Down.")}
    made = trial(restating(HARD, **replies))
    assert (made.attempt.status, made.grade.score, made.attempt.note) == ("error", None, "Down.")


@pytest.mark.parametrize("first", ["", "<think>It is 6", Completion("[1, 2, 1, 2", "cut_off")])
def test_a_reply_with_nothing_to_restate_gets_no_second_turn(first):
    assert trial(restating(first, "6")).record.calls == 1


def test_a_piece_is_restated_only_if_it_holds_a_value():
    assert trial(restating("It is not stated.", "1"), "scan").record.calls == 20
    assert trial(restating("Perhaps 1, I think.", "Hm."), "scan").record.calls == 40


def test_a_pieces_list_ends_where_it_closes():
    def reply(prompt):
        said = "3] and [7], as the direction does not mat"
        return Completion(said, "cut_off", prompt.prefill)

    question = make_question(KARATE, "neighbors", ["0"])
    assert trial(ScriptedModel(reply), "scan", question).grade.answer == {"3", "7"}
    assert trial(ScriptedModel(reply), "raw", question).attempt.status == "cut_off"


def test_many_words_are_restated_and_stand_if_that_fails():
    title = "The Long Winter of the Salt Boats of Port Elva"
    question = own_question(KARATE, "Which book?", title)
    wordy = restating(f"I believe it to be {title}", json.dumps({"answer": title}))
    assert trial(wordy, question=question).grade.exact
    assert trial(restating(title, "Hm."), question=question).grade.exact


def test_restated_grades_are_stored_marked_and_counted(store):
    model = restating("Node 1, I suppose.", '{"answer": [1]}')
    settings = generated(1, (8, 8), ("neighbors_linked_to",), methods=("graphinsight",))
    run = import_run(
        store, exported(answer_run(create_run(store, "a", settings, model.info), model))
    )
    stored = load_trial(run, 0).attempt.exchanges
    assert [step.prompt.is_second_turn for step in stored] == [False, True, False, True]
    assert {step.prompt.as_text() for step in stored} <= {*model.prompts}
    assert load_run(run.name).restated.tolist() == [True]
    assert "The model restated the answer behind 1 grade." in summary(report_of(run))
