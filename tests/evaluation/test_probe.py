import json
import zlib
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from graphinsight_core.analysis.curves import Measurement, Observation, noise_in_words
from graphinsight_core.cli import main
from graphinsight_core.datasets.probes import Probe
from graphinsight_core.evaluation.curves import curves_of, results
from graphinsight_core.evaluation.probing import (
    ANYTHING,
    next_probe,
    open_next_try,
    open_probe,
    probe_settings,
    stored_next_try,
)
from graphinsight_core.evaluation.replay import load_trial
from graphinsight_core.evaluation.runs import create_run
from graphinsight_core.methods.curve import bin_of
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.models.protocol import Completion
from graphinsight_core.models.server import ServerModel
from graphinsight_core.store.database import open_store
from graphinsight_core.store.imports import import_run
from graphinsight_core.store.runs import delete_run, list_runs
from tests.fakes import CURVES, ScriptedModel, reader_of, stated_edges, with_planted_curve
from tests.mock_server import MockServer
from tests.small_runs import answer_run, exported, finished_run, make_dataset, probe_graphs

STANDARD = Probe()


def probed(store, model, probe=STANDARD, seed=0):
    if isinstance(model, str):
        reply = with_planted_curve(model)
        model = ScriptedModel(lambda prompt: reply(prompt.text))
    return answer_run(open_probe(store, probe_settings(replace(probe, seed=seed)), model), model)


@pytest.fixture
def call(store, capsys):
    return lambda line: (main(line.split()), *capsys.readouterr())


@pytest.fixture
def server():
    reply = with_planted_curve("u")
    with MockServer(lambda messages: reply(messages[0]["content"])) as server:
        yield server


@pytest.mark.parametrize(
    ("shape", "ends", "finding"),
    [
        ("flat", (0, 0), "No position effect found"),
        ("u", (10, 20), "strongest in the first 10% and the last 20%"),
        ("tail", (0, 20), "strongest in the last 20%"),
        ("hump", (0, 0), "Neither end is stronger"),
    ],
)
def test_a_planted_curve_is_recovered(store, shape, ends, finding):
    (made,) = results(probed(store, shape)).measurements
    assert (made.ends, finding in made.finding, made.has_probabilities) == (ends, True, False)
    assert [each.n for each in made.bins] == [40] * 10
    for each in made.bins:
        assert each.accuracy.mean == pytest.approx(CURVES[shape](each.position), abs=0.2)
    assert (len(set(made.curve.recall)) == 1) == (shape == "flat")


def test_a_finding_is_in_plain_words_and_its_test_stands_apart():
    seen = (Observation((n + 0.5) / 100, not 20 <= n < 80 or n % 4 == 0, None) for n in range(100))
    made = Measurement("maker/tiny", 100, tuple(seen))
    assert made.headline == "tiny recalls the start and the end of a text, and loses the middle"
    assert made.finding == (
        "Recall is 100% in the first fifth of the text, 25% in the middle, 100% in the last fifth; "
        "chance is 20%. The differences are more than noise. "
        "It is strongest in the first 20% and the last 20%."
    )
    assert made.test.startswith("Over 100 questions, a permutation test of accuracy by position")
    assert "p ≤ 0.001" in made.test


def test_only_a_large_p_is_called_probable_noise():
    assert [*map(noise_in_words, (0.005, 0.026, 0.4))] == [
        "That is more than noise.",
        "That could still be noise.",
        "That is probably noise.",
    ]


def test_noise_is_seldom_taken_for_an_effect():
    rng = np.random.default_rng(1)

    def noise():
        drawn = zip(rng.random(100).tolist(), (rng.random(100) < 0.4).tolist(), strict=True)
        return Measurement("flat", 100, tuple(Observation(*each, None) for each in drawn))

    assert sum(noise().has_effect for _ in range(60)) <= 2


def test_position_is_not_confused_with_content():
    made = list(probe_graphs(STANDARD, 3))
    weights = Counter(
        (bin_of((question.evidence[0] + 0.5) / 100), question.truth)
        for _, questions in made
        for question in questions
    )
    assert set(weights.values()) == {8}  # so any constant answer gets 0.2 in every bin
    sources = [[int(edge.source) for edge in graph.edges] for graph, _ in made]
    assert abs(np.corrcoef(np.tile(range(100), 8), np.ravel(sources))[0, 1]) < 0.1


def test_probabilities_show_an_effect_that_accuracy_hides(store):
    def unsure(prompt):
        truth = int(with_planted_curve("tail")(prompt.text))
        probabilities = tuple(0.3 if weight == truth else 0.1 for weight in range(1, 6))
        return Completion("3", "done", prompt.prefill, probabilities=probabilities)

    (made,) = results(probed(store, ScriptedModel(unsure))).measurements
    assert {each.accuracy.mean for each in made.bins} == {0.2}
    assert made.ends == (0, 20)
    assert made.finding.startswith("The probability that the model gives the right answer is")
    assert made.bins[-1].probability.mean == pytest.approx(0.9 * 3 / 7 + 0.1 / 7, abs=0.04)


def test_a_curve_travels_as_an_export(store, tmp_path):
    run, clean = probed(store, "u", Probe((20, 40), 60, 2)), open_store(tmp_path / "clean")
    assert results(import_run(clean, exported(run))) == results(run)
    assert [curve.edges for curve in curves_of(clean, "scripted")] == [20, 40]
    assert curves_of(clean, "another model") == ()


def test_the_biggest_finished_probe_gives_the_curve(store):
    big = probed(store, "u", Probe((30,), 90, 3))
    probed(store, "tail", Probe((30,), 20, 1))
    create_run(store, "unfinished", probe_settings(Probe((30,))), ScriptedModel.info)
    assert curves_of(store, "scripted") == (results(big).measurements[0].curve,)


def test_a_calibrated_run_keeps_its_curve_and_its_short_prompts_through_an_export(store, tmp_path):
    probed(store, "u", Probe((30,), 90, 3))
    method_settings = MethodSettings(gamma=10, curves=curves_of(store, "scripted"))
    tasks = ("top_degree", "connected", "degree_greater", "neighbors")
    run = finished_run(store, methods=("calibrated",), method_settings=method_settings, tasks=tasks)
    copy = import_run(open_store(tmp_path / "clean"), exported(run))
    assert copy.settings.method_settings == method_settings
    shapes = set()
    for trial in range(run.total):
        ours, theirs = (load_trial(each, trial).attempt.exchanges for each in (run, copy))
        assert ours == theirs
        shapes.add(tuple(dict.fromkeys(bool(step.prompt.description) for step in ours)))
    assert shapes >= {(True,), (False,), (False, True)}
    later = replace(run.settings, method_settings=replace(method_settings, curves=()))
    assert create_run(store, run.name, later, ScriptedModel.info).settings == run.settings


def test_the_command_measures_and_other_commands_use_its_curve(call, server):
    ask = f"ask paper --task degree --methods calibrated --server {server.url}"
    status, out, _ = call(
        f"probe --edges 40 --questions 160 --graphs 4 --json --server {server.url}"
    )
    found = json.loads(out)
    assert (status, found["alpha"], found["beta"]) == (0, 10, 20)
    assert (found["bins"][0]["start"], found["bins"][-1]["end"]) == (0, 1)
    assert sum(each["n"] for each in found["bins"]) == 160
    assert "--alpha 10 --beta 20" in call(f"runs {found['name']}")[1]
    server.reply = lambda messages: "3"
    assert "curve of mock-model, measured at 40 edges" in call(ask)[1]
    assert "assumed" in call("describe paper --method calibrated --model other")[2]


def test_a_failed_probe_is_resumed_and_a_finished_one_is_measured_anew(call, server, store):
    line = f"probe --edges 12 --questions 12 --graphs 1 --server {server.url}"
    server.fail_always(401)
    assert call(line)[0] == 1
    server.fail_always(None)
    assert call(line)[0] == call(line)[0] == 0
    assert [run.finished for run in list_runs(store)] == [True, True]


def test_a_probe_counts_what_it_left_out_and_what_it_could_not_read(call, server):
    line = f"probe --edges 12 200 --questions 10 --graphs 1 --server {server.url}"
    assert not {"left", "readable"} & set(call(line)[1].split())
    server.context, server.reply = 600, lambda messages: "I cannot say."
    out = call(line)[1]
    assert "and are left out: 10." in out
    assert "and count as wrong: 10." in out
    found = json.loads(call(f"{line} --json")[1])
    assert (found["too_long"], found["unread"]) == (10, 10)


def test_bad_probes_say_why(call, server):
    assert call("probe --edges 3")[::2] == (
        2,
        "graphinsight: The number of edges must be from 10 to 5000, not 3.\n",
    )
    server.context = 200
    status, out, err = call(f"probe --edges 50 --questions 5 --server {server.url}")
    assert (status, out, "No description fitted" in err) == (2, "", True)


def test_a_question_that_always_gets_an_empty_reply_costs_only_its_own_score(store):
    settings = probe_settings(Probe((40,), 40, 1))
    unanswered = make_dataset(settings).samples[0].query.text
    with MockServer(lambda messages: "" if unanswered in messages[0]["content"] else "3") as server:
        model = ServerModel(server.url)
        run = answer_run(open_probe(store, settings, model), model)
    assert (run.finished, results(run).unread, len(curves_of(store, "mock-model"))) == (True, 1, 1)


def by_chance(text, edge, share):
    return zlib.crc32(f"{text}{edge}".encode()) / 2**32 < share


def capable(text):
    """It knows every weight, and lists fewer neighbours late in the text and on the second side."""
    asked = text.rpartition("node ")[2].rstrip("?")

    def recalled(place, edge):
        share = (0.9 - 0.6 * place) * (1 if edge.source == asked else 0.6)
        return "weight of" in text or by_chance(text, edge, share)

    return reader_of(text, recalled)


def probe_series(call, server, reply, flags=""):
    server.reply = lambda messages: reply(messages[0]["content"]).removeprefix("[")
    status, out, err = call(
        f"probe --questions 120 --graphs 2 --json {flags} --server {server.url}"
    )
    assert status == 0
    found = json.loads(out)
    return found, [(each["asked"], each["edges"], each["limit"]) for each in found["tries"]], err


def test_at_a_ceiling_the_probe_steps_up_until_it_finds_the_weakness(call, server, store):
    found, tries, err = probe_series(call, server, capable, "--questions 200")
    assert tries == [
        ("weight", 100, "ceiling"),
        ("swapped", 100, "ceiling"),
        ("neighbors", 100, None),
    ]
    assert (found["position_effect"], found["shape"]) == (True, "a fall from start to end")
    assert found["sides"]["first"] > found["sides"]["second"] + 0.1
    assert ("corrected for 3 tries" in found["test"], "Step up" in err) == (True, True)
    (curve,) = curves_of(store, "mock-model")
    assert curve.recall[0] > curve.recall[-1] + 0.3
    last = list_runs(store)[0]
    assert results(import_run(store, exported(last))) == results(last)


def test_no_try_finds_an_effect_in_a_flat_reader(call, server):
    def flat(text):
        return reader_of(text, lambda place, edge: by_chance(text, edge, 0.9))

    found, tries, _ = probe_series(call, server, flat, "--edges 30 --questions 60")
    assert (len(tries), any(each["position_effect"] for each in found["tries"])) == (3, False)


def test_at_a_floor_it_steps_down_unless_the_length_was_given(call, server):
    def short_sighted(text):
        return with_planted_curve("u")(text) if len(stated_edges(text)) < 50 else "3"

    assert probe_series(call, server, short_sighted, "--questions 80")[1] == [
        ("weight", 100, "floor"),
        ("weight", 25, None),
    ]
    assert len(probe_series(call, server, short_sighted, "--edges 60 --questions 40")[1]) == 1


def test_a_curve_under_a_method_is_not_the_models_own(call, server, store):
    flags = "--method scan --edges 12 --questions 30"
    found = probe_series(call, server, reader_of, flags)[0]
    assert (found["method"], found["accuracy"], curves_of(store, "mock-model")) == ("scan", 1, ())
    assert len(found["tries"]) == 1


def test_a_stopped_later_try_is_resumed_and_a_deleted_probes_tries_are_left_alone(store):
    model, settings = (
        ScriptedModel(lambda p: reader_of(p.text)),
        probe_settings(Probe((30,), 30, 1)),
    )
    first = answer_run(open_probe(store, settings, model), model)
    second = open_next_try(first, next_probe(first, ANYTHING), model)
    assert (open_probe(store, settings, model).name, stored_next_try(first).id) == (
        first.name,
        second.id,
    )
    delete_run(first)
    assert open_probe(store, settings, model).name == f"{first.name}-2"


def test_listing_every_node_is_no_ceiling(store):
    model = ScriptedModel(lambda prompt: str(list(range(12))))
    (made,) = results(probed(store, model, Probe((30,), 10, 1, "neighbors"))).measurements
    assert (made.accuracy.mean, made.chance, made.limit) == (1, 1, "floor")
