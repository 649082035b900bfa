"""Models with planted faults get the verdict that names the fault."""

import json
import random
from collections import Counter
from dataclasses import asdict

import pytest

from graphinsight_core import make_question
from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.decision import decision, effect_of, verdict_tally
from graphinsight_core.evaluation.diagnosis import (
    changed,
    diagnose,
    diagnose_all,
    stored_diagnosis,
)
from graphinsight_core.evaluation.trials import run_trial
from graphinsight_core.graphs.generators import Recipe, generate
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.methods.table import METHODS
from graphinsight_core.models.protocol import Completion
from tests.fakes import ScriptedModel, answer_from, blind_to_the_middle, stated_edges

GRAPH = generate(Recipe("small_world", nodes=30, degree=4))
WEIGHTS = [("edge_weight", edge[:2]) for edge in GRAPH.edges]
DEGREES = [("degree", [node]) for node in GRAPH.nodes]


def blind(prompt):
    return blind_to_the_middle(prompt.text)


def unable_to_count(prompt):
    return str(int(answer_from(stated_edges(prompt.text), prompt.question)) + 1)


def reads_only_short_passages(prompt):
    passage = stated_edges(prompt.facts or prompt.description)
    return answer_from(passage if len(passage) < 9 else [], prompt.question)


def lost_in_any_long_prompt(prompt):
    everything = stated_edges(prompt.text)
    return answer_from(everything if len(everything) < 9 else [], prompt.question)


def examined(reply, questions, method="raw"):
    model = ScriptedModel(reply)
    asked = (make_question(GRAPH, *question) for question in questions)
    trials = [run_trial(model, GRAPH, each, METHODS[method], MethodSettings()) for each in asked]
    return [diagnose(model, trial) for trial in trials]


def verdicts(*arguments):
    return Counter(each.verdict for each in examined(*arguments) if each.verdict)


@pytest.mark.parametrize(
    ("fault", "questions", "verdict"),
    [
        (blind, WEIGHTS, "position"),
        (blind, DEGREES, "position"),
        (unable_to_count, DEGREES, "alone"),
        (reads_only_short_passages, WEIGHTS, "retrieval"),
        (lost_in_any_long_prompt, WEIGHTS, "distracted"),
    ],
)
def test_a_planted_fault_gets_its_verdict(fault, questions, verdict):
    found = verdicts(fault, questions)
    assert found.keys() == {verdict}
    assert found[verdict] >= 20


def test_an_erratic_model_is_unstable():
    rng = random.Random(0)
    found = verdicts(lambda prompt: str(rng.randint(1, 5)), WEIGHTS)
    assert found["unstable"] >= 0.95 * found.total() > 30


def test_a_model_that_any_move_puts_right_is_not_said_to_have_lost_the_position():
    first = {}

    def reply(prompt):
        is_original = first.setdefault(prompt.question, prompt.text) == prompt.text
        return "0" if is_original else answer_from(stated_edges(prompt.text), prompt.question)

    assert verdicts(reply, WEIGHTS[20:30]).keys() == {"unstable"}


def test_where_the_evidence_is_the_whole_graph_the_experiments_say_that_they_do_not_apply():
    (diagnosis,) = examined(lambda prompt: "7", [("node_count", [])])
    skipped = {each.experiment: each.obstacle for each in diagnosis.outcomes if each.exact is None}
    assert diagnosis.verdict == "unexplained"
    assert skipped.keys() == {"head", "tail", "alone", "retrieved", "control"}
    assert set(skipped.values()) == {"the evidence is the whole graph"}


def test_each_move_keeps_every_sentence_and_the_control_moves_as_many_others():
    question = make_question(GRAPH, "degree", ["15"])
    trial = run_trial(ScriptedModel(blind), GRAPH, question, METHODS["raw"], MethodSettings())
    head, tail, control, alone = (
        changed(trial, each).order.tolist() for each in ("head", "tail", "control", "alone")
    )
    size = len(question.evidence)
    assert head[:size] == tail[-size:] == alone == list(question.evidence)
    assert sorted(head) == sorted(tail) == sorted(control) == list(range(len(GRAPH.edges)))
    assert not set(control[:size]) & set(question.evidence)
    assert control[size:] == sorted(control[size:]) != list(range(size, len(control)))


def test_the_tally_has_the_right_answers_as_its_control():
    found = examined(blind, WEIGHTS)
    assert verdict_tally(found)["Lost to position"] == 44
    head, control, alone = (effect_of(each, found) for each in ("head", "control", "alone"))
    assert (head.fixed, head.wrong, control.fixed, control.wrong) == (44, 44, 0, 44)
    assert (alone.broke, alone.right, alone.tokens < head.tokens / 10) == (0, 16, True)
    assert decision(found)[0].startswith("Decision: Position is to blame.")


@pytest.mark.parametrize(
    ("fault", "advice"),
    [
        (reads_only_short_passages, "Decision: Repeat the likeliest facts"),
        (lost_in_any_long_prompt, "Decision: Send fewer facts"),
        (lambda prompt: "0", "Decision: leave the order as it is"),
    ],
)
def test_the_decision_names_the_change_that_helps(fault, advice):
    assert decision(examined(fault, WEIGHTS[20:40]))[0].startswith(advice)
    assert decision(examined(fault, WEIGHTS[20:23]))[0].startswith("No decision yet")


def test_a_change_that_may_be_luck_is_neither_advised_nor_ruled_out():
    fixed = examined(lost_in_any_long_prompt, WEIGHTS[20:27])
    never = examined(lambda prompt: "0", WEIGHTS[30:39])
    assert decision([*fixed, *never])[0].startswith("No decision yet: “Evidence alone” fixed 7 of")


def test_a_failed_model_gives_no_verdict():
    question = make_question(GRAPH, "degree", ["15"])
    trial = run_trial(ScriptedModel(blind), GRAPH, question, METHODS["raw"], MethodSettings())
    with pytest.raises(InputError, match="down"):
        diagnose(ScriptedModel(lambda prompt: Completion("", "error", note="down")), trial)
    stopped = ScriptedModel(lambda prompt: Completion("", "stopped"))
    assert list(diagnose_all(stopped, [(0, trial)])) == []


def test_a_stored_diagnosis_reads_back_and_anything_else_is_passed_over():
    (diagnosis,) = examined(blind, WEIGHTS[30:31])
    assert stored_diagnosis(json.loads(json.dumps(asdict(diagnosis)))) == diagnosis
    assert [stored_diagnosis(other) for other in (None, [1], {"verdict": "x"})] == [None] * 3
