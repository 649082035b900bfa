"""`reread` and its control, on a stand-in whose heads point where a test tells them to."""

import random
import re

import pytest

import graphinsight_core as gi
from graphinsight_core.cli import main
from graphinsight_core.datasets.probes import Probe
from graphinsight_core.evaluation.attention import attention_of, recorded_attention
from graphinsight_core.evaluation.curves import FOUND, results
from graphinsight_core.evaluation.diagnosis import diagnose
from graphinsight_core.evaluation.probing import open_probe, probe_settings
from graphinsight_core.evaluation.replay import load_trial, recorded_trial
from graphinsight_core.evaluation.trials import Case, run_trial
from graphinsight_core.graphs.examples import example_graph
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.methods.table import METHODS, find_method
from graphinsight_core.models.protocol import Completion, Watch
from graphinsight_core.store.imports import import_run
from graphinsight_core.store.runs import get_run, list_runs
from graphinsight_core.tasks.questions import make_question, random_question
from tests.fakes import ScriptedModel, blind_to_the_middle, reader_of, stated_edges
from tests.mock_server import MockServer
from tests.small_runs import answer_run, exported

KARATE = example_graph("karate")


class Pointing(ScriptedModel):
    abilities = frozenset({"attention"})

    def __init__(self, level, reply=lambda prompt: reader_of(prompt.text)):
        def either(prompt):
            if not prompt.spans:
                return reply(prompt)
            levels = (level(prompt.text[start:end], prompt) for start, end in prompt.spans)
            return Completion("", "done", attention=tuple(levels))

        super().__init__(either)


def at_the_names(sentence, prompt):
    named, asked = (set(re.findall(r"node (\w+)", text)) for text in (sentence, prompt.question))
    return -10.0 * len(asked - named)


def at_the_first(sentence, prompt):
    return -10.0 * (prompt.text.index(sentence) > 60)


def asked(model, question, method="reread", graph=KARATE):
    return run_trial(model, graph, question, find_method(method), MethodSettings())


@pytest.mark.parametrize("task", ["edge_weight", "has_edge", "neighbors", "k_order_neighbors"])
@pytest.mark.parametrize("method", ["reread", "name_match"])
def test_good_heads_and_a_good_reader_are_right(task, method):
    question = random_question(KARATE, task, random.Random(3))
    trial = asked(Pointing(at_the_names), question, method)
    assert trial.grade.exact and trial.attempt.plan


def test_only_the_control_looks_for_the_questions_nodes():
    question = make_question(KARATE, "edge_weight", KARATE.edges[40][:2])
    model = Pointing(at_the_first, lambda prompt: "1")
    ours, control = (asked(model, question, m) for m in ("reread", "name_match"))
    assert [t.attempt.exchanges[-1].prompt.query.picked for t in (ours, control)] == [(0,), (40,)]
    assert [t.layout.method.league for t in (ours, control)] == ["reading", "retrieval"]
    assert recorded_attention(ours).finding == "It never found the fact."


def test_a_case_says_that_the_fact_was_found_and_not_said():
    model = Pointing(at_the_names, lambda prompt: "99")
    trial = asked(model, make_question(KARATE, "edge_weight", KARATE.edges[40][:2]), "reorder_only")
    found = attention_of(model, trial, Watch())
    assert (found.picked, found.finding) == ({40}, "It found the fact, and said something else.")


@pytest.mark.parametrize("encoding", ["incident", "triples", "json", "yaml"])
def test_heads_point_at_whole_lines_of_any_encoding(encoding):
    model = Pointing(lambda text, _: -10.0 * ("33" not in text), lambda prompt: "1]")
    question = make_question(KARATE, "neighbors", ["33"])
    assert recorded_attention(asked(model, question, f"reread@{encoding}")).picked >= {
        *question.evidence
    }


def test_a_question_about_the_whole_graph_is_read_whole():
    model = Pointing(at_the_names, lambda prompt: "7")
    assert asked(model, make_question(KARATE, "max_weight", [])).record.calls == 1


def test_a_probe_sets_found_beside_answered_and_survives_an_export(store):
    def reply(prompt):
        return blind_to_the_middle(prompt.text) if prompt.description else reader_of(prompt.text)

    model = Pointing(at_the_names, reply)
    run = answer_run(open_probe(store, probe_settings(Probe((50,), 20, 1), "reread"), model), model)
    again = import_run(store, exported(run))
    compared = results(again).compared[50]
    middles = {label: made.middle.mean for label, made in compared.items()}
    assert middles == {FOUND: 1, "Reread": 1, "Raw order": 0, "Name match": 1}
    assert (compared[FOUND].chance, len(results(run).measurements[0].observations)) == (0.02, 20)
    stored = load_trial(again, 0)
    replayed = recorded_trial(again, Case(stored.layout, stored.question))
    assert (replayed.grade.exact, replayed.record.calls) == (True, 2)
    assert recorded_attention(stored).picked == {*stored.question.evidence}


def test_a_paraphrased_question_names_no_node_as_the_text_does():
    for sample in Probe((300,), 30, 1, "paraphrased").samples():
        query, edge = sample.question.query, sample.graph.edges[sample.question.evidence[0]]
        assert not re.search(r"\d", query.text + query.prefill)
        assert sample.question.truth == edge.weight


def test_a_users_prompt_is_reread_with_only_the_picked_facts_in_their_slots(store):
    facts = "Facts: (Ash, owns, Rex) (Bray, owns, Tom) (Cole, owns, Zed). Be brief."
    chat = [{"role": "system", "content": facts}, {"role": "user", "content": "Who owns Tom?"}]
    model = Pointing(lambda text, _: -10.0 * ("Tom" not in text), lambda prompt: "Bray")
    samples = [{"messages": chat, "answer": "Bray"}]
    table = gi.run("own", samples=samples, methods=["reread", "name_match"], model=model)
    look, answer = model.prompts[:2]
    assert table.exact.all() and len(look.spans) == 3
    assert answer.messages == (
        ("system", "Facts:  (Bray, owns, Tom) . Be brief."),
        ("user", "Who owns Tom?"),
    )
    stored = load_trial(import_run(store, exported(get_run(store, "own"))), 0)
    assert [step.prompt.as_text() for step in stored.attempt.exchanges] == [look, answer]


def test_a_server_is_refused_before_anything_is_asked(store, capsys):
    with MockServer(lambda messages: "3") as server:
        assert main(["probe", "--method", "reread", "--server", server.url]) == 2
    assert "a server gives no attention" in capsys.readouterr().err and not list_runs(store)
    trial = asked(ScriptedModel(None), make_question(KARATE, "degree", ["3"]))
    assert (trial.attempt.status, trial.record.calls) == ("error", 0)


@pytest.mark.parametrize(
    ("reply", "followed"),
    [
        (lambda prompt: stated_edges(prompt.text)[0][2], (True, False)),
        (lambda prompt: "100", (False, False)),  # the first sentence's only by chance
    ],
)
def test_a_changed_weight_shows_whether_a_sentence_was_really_read(reply, followed):
    graph = gi.Graph.from_edges(gi.Edge(str(n), str(n + 1), 100 + 10 * n) for n in range(9))
    model, question = ScriptedModel(reply), make_question(graph, "edge_weight", ["4", "5"])
    trial = run_trial(model, graph, question, METHODS["raw"], MethodSettings())
    assert (trial.read_instead, diagnose(model, trial).followed) == ((0,), followed)
