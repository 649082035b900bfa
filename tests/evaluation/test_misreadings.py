"""What was read instead, and edits of a description."""

import json
import random
from dataclasses import replace

import pytest

from benchmarks.record import generated
from graphinsight_core import Edge, Graph, InputError
from graphinsight_core.analysis.origins import ORIGINS, origins_against_chance
from graphinsight_core.evaluation.edits import Edit, drafts
from graphinsight_core.evaluation.replay import load_trial
from graphinsight_core.evaluation.reports import origins_of
from graphinsight_core.evaluation.runs import create_run
from graphinsight_core.evaluation.trials import Case, run_trial
from graphinsight_core.graphs.examples import example_graph
from graphinsight_core.methods.layout import lay_out
from graphinsight_core.methods.prompts import build_prompt
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.methods.table import find_method
from graphinsight_core.tasks.own import own_question
from graphinsight_core.tasks.questions import make_question
from graphinsight_core.ui.shared.answer_html import misreading_in_words
from tests.fakes import ScriptedModel, stated_edges
from tests.small_runs import answer_run, exported, for_own_graphs

RING = Graph.from_edges(Edge(str(n), str((n + 1) % 50), 100 + n) for n in range(50))
KARATE = example_graph("karate")


def answered(graph, task, nodes, reply, method="raw"):
    question, model = make_question(graph, task, nodes), ScriptedModel(lambda prompt: reply)
    return run_trial(model, graph, question, find_method(method), MethodSettings())


def test_a_reader_of_one_sentence_is_traced_to_it(store):
    model = ScriptedModel(lambda prompt: stated_edges(prompt.description)[1][2])
    settings = generated(tasks=("edge_weight",), questions=30, methods=("raw", "shuffled"))
    run = answer_run(
        create_run(store, "one", for_own_graphs(settings, [RING]), model.info, [RING]), model
    )
    for number, line in enumerate([*map(json.loads, exported(run))][1:]):
        expected = [] if line["exact"] else [line["edge_order"][1]]
        assert line["read_instead"] == expected == list(load_trial(run, number).read_instead)
    seen, chance = origins_against_chance([*origins_of(run).values()])[ORIGINS[0]]
    assert (seen.mean, round(chance, 1)) == (1, 0.2)


@pytest.mark.parametrize(
    ("graph", "task", "nodes", "reply", "edges", "words"),
    [
        (
            RING,
            "edge_weight",
            "24 25",
            "101",
            (1,),
            "at 3% of the text, where the evidence is at 49%",
        ),
        (RING, "edge_weight", "24 25", "7", (), "no sentence in the text"),
        (RING, "edge_weight", "24 25", "124", (), ""),
        (RING, "degree", "3", "101", (), ""),
        (RING, "has_edge", "3 9", "Yes", (), ""),
        (RING, "top_second_neighbor", "3", "20", (), ""),
        (RING, "neighbors", "3", "[2, 4, 9]", (8, 9), "2 others mention its answer"),
        (RING, "neighbors", "3", "[2]", (), ""),
        (replace(RING, directed=True), "neighbors", "3", "[2, 4]", (2,), "at 5% of the text"),
        (replace(RING, directed=True), "has_edge", "3 2", "Yes", (2,), "at 5% of the text"),
    ],
)
def test_which_sentences_state_a_wrong_answer(graph, task, nodes, reply, edges, words):
    trial = answered(graph, task, nodes.split(), reply)
    said = misreading_in_words(trial)
    assert (trial.read_instead, words in said, bool(said)) == (edges, True, bool(words))


def test_a_guesser_of_names_stands_at_chance(store):
    graph, rng = example_graph("archipelago"), random.Random(1)
    model = ScriptedModel(lambda prompt: f"{rng.choice(graph.nodes)}]")
    settings = generated(tasks=("objects",), questions=60, methods=("raw", "shuffled", "bfs"))
    run = answer_run(
        create_run(store, "guess", for_own_graphs(settings, [graph]), model.info, [graph]), model
    )
    seen, chance = origins_against_chance([*origins_of(run).values()])[ORIGINS[2]]
    assert seen.mean == pytest.approx(chance, abs=0.03)


def test_a_sentence_that_no_prompt_held_was_not_read():
    trial = answered(RING, "edge_weight", ["24", "25"], "101", "calibrated")
    assert (trial.attempt.exchanges[0].prompt.description.text, trial.read_instead) == ("", ())


def edited(question, *edits, graph=KARATE, method="raw"):
    case = Case(lay_out(graph, find_method(method), MethodSettings()), question)
    return drafts(case, [*map(Edit.read, edits)])[-1].case


def text_of(case):
    return build_prompt(case.layout, case.question.query).text


@pytest.mark.parametrize("method", ["raw", "graphinsight", "calibrated", "bfs@incident", "am"])
def test_an_unedited_draft_has_the_methods_own_prompt(method):
    question = make_question(KARATE, "degree", ["8"])
    layout = lay_out(KARATE, find_method(method), MethodSettings())
    assert text_of(edited(question, method=method)) == text_of(Case(layout, question))


def test_edits_name_edges_of_the_unedited_graph_and_the_truth_follows():
    question = make_question(RING, "neighbors", ["3"])
    case = edited(question, "remove-2", "move-30-0", "flip-30", "move-0-999", graph=RING)
    told = stated_edges(text_of(case))
    assert (told[0], told[-1], len(told)) == (("31", "30", "130"), ("0", "1", "100"), 49)
    assert (case.question.truth, case.question.evidence) == ({"4"}, (2,))
    assert '"source"' in text_of(edited(question, "encode-json", graph=RING))
    directed = replace(RING, directed=True)
    asked = make_question(directed, "neighbors", ["3"])
    assert edited(asked, "flip-2", graph=directed).question.truth == {"2", "4"}


def test_a_truth_that_cannot_be_worked_out_again_is_dropped():
    gone = edited(make_question(RING, "edge_weight", ["0", "1"]), "remove-0", graph=RING)
    given = edited(own_question(RING, "How far is 1 from 3?", "2"), "remove-1", graph=RING)
    assert (gone.question.truth, given.question.truth) == (None, None)


@pytest.mark.parametrize(
    "edits", ["remove-1 flip-1", "move-78-0", "encode-am", "grow-1", "flip--1"]
)
def test_an_impossible_edit_is_refused(edits):
    with pytest.raises(InputError):
        edited(make_question(KARATE, "degree", ["8"]), *edits.split())


def test_in_a_grouped_encoding_a_sentence_takes_its_group_along():
    graph = example_graph("paper")
    case = Case(
        lay_out(graph, find_method("raw@incident"), MethodSettings()),
        make_question(graph, "degree", ["0"]),
    )
    moved = drafts(case, [Edit.read("move-1-999")])[-1]
    assert moved.case.layout.order[-6:].tolist() == list(range(6))
    assert moved.change.endswith("from 2 to 38")
