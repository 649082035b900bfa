import random
import zlib
from dataclasses import replace

import pytest

from benchmarks.record import generated
from graphinsight_core import Edge, Graph, make_question
from graphinsight_core.datasets.probes import Probe
from graphinsight_core.evaluation.estimates import estimate
from graphinsight_core.evaluation.replay import load_trial
from graphinsight_core.evaluation.runs import create_run
from graphinsight_core.evaluation.trials import run_trial
from graphinsight_core.graphs.examples import example_graph
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.methods.table import METHODS
from graphinsight_core.models.protocol import Completion
from graphinsight_core.store.imports import import_run
from graphinsight_core.store.records import restore_graph
from graphinsight_core.store.table import trial_table
from graphinsight_core.tasks.own import own_question
from graphinsight_core.tasks.questions import random_question
from graphinsight_core.tasks.table import GRAPHSQA
from tests.fakes import ScriptedModel, reader_of, stated_edges
from tests.small_runs import answer_run, exported, make_dataset, probe_graphs


def careful(prompt):
    return reader_of(prompt.text)


def scanned(reply, graph, question):
    return run_trial(ScriptedModel(reply), graph, question, METHODS["scan"], MethodSettings())


def test_a_careful_reader_gets_all_21_tasks_right_and_the_run_travels(store):
    settings = generated(3, (8, 12), methods=("scan",), seed=1)
    model = ScriptedModel(careful)
    run = answer_run(create_run(store, "scan", settings, model.info), model)
    table = trial_table(run)
    assert (set(table.task), table.exact.min()) == (set(GRAPHSQA), 1)
    assert max(len(stated_edges(prompt.text)) for prompt in model.prompts) == 4
    assert METHODS["scan"].league == "reading"
    copy = import_run(store, exported(run))
    assert load_trial(copy, 5).attempt.exchanges == load_trial(run, 5).attempt.exchanges
    assert not estimate(generated(3, (290, 300), methods=("scan",)), model).overflows


@pytest.mark.parametrize("task", GRAPHSQA)
def test_it_follows_the_edges_directions(task):
    made = restore_graph(make_dataset(generated(1, (9, 9), seed=2)).graphs[0])
    graph = Graph.from_edges({edge[:2]: edge for edge in made.edges}.values(), directed=True)
    assert scanned(careful, graph, random_question(graph, task, random.Random(1))).grade.exact


def test_every_question_is_put_to_every_sentence():
    graph, questions = next(probe_graphs(Probe((50,), 3, 1), 1))
    for question in questions:
        steps = scanned(careful, graph, question).attempt.exchanges
        read = [edge for step in steps for line in step.prompt.piece.lines() for edge in line.edges]
        assert read == list(range(50))


def test_a_model_that_always_answers_needs_no_probabilities():
    def bluffs(prompt):
        weights = [weight for *_, weight in stated_edges(prompt.text)]
        known = careful(prompt)
        return (
            known if known.isdecimal() else weights[zlib.crc32(prompt.text.encode()) % len(weights)]
        )

    graph, questions = next(probe_graphs(Probe((100,), 20, 1), 1))
    assert all(scanned(bluffs, graph, question).grade.exact for question in questions)


def test_the_pieces_counts_are_added_for_ones_own_question():
    def counts(prompt):
        return str(sum("0" in edge[:2] for edge in stated_edges(prompt.text)))

    question = own_question(graph := example_graph("karate"), "How many friends has node 0?", "16")
    assert scanned(counts, graph, question).grade.exact


def test_a_wrong_reading_gives_a_wrong_answer_and_a_failure_none():
    graph, (question,) = next(probe_graphs(Probe((20,), 1, 1), 1))
    assert scanned(lambda prompt: "9", graph, question).grade.answer == 9
    assert scanned(lambda prompt: "No idea.", graph, question).attempt.status == "unreadable"
    failed = Completion("", "error", note="down")
    assert scanned(lambda prompt: failed, graph, question).grade.score is None
    made = replace(failed, ending="too_long")
    assert scanned(lambda prompt: made, graph, question).attempt.status == "too_long"


@pytest.mark.parametrize("task", ["has_edge", "degree", "k_order_neighbors"])
def test_replies_with_no_answer_in_any_piece_earn_nothing(task):
    graph = example_graph("paper")
    trial = scanned(lambda prompt: "Hm.", graph, random_question(graph, task, random.Random(0)))
    assert (trial.attempt.status, trial.grade.score) == ("unreadable", 0)


def test_an_edge_that_two_pieces_list_makes_no_cycle():
    path = Graph.from_edges(Edge(str(n), str(n + 1), 1) for n in range(12))
    trial = scanned(
        lambda p: careful(p).replace("[(", "[(0, 1), ("), path, make_question(path, "has_cycle")
    )
    assert trial.grade.answer is False
