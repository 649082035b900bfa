"""The client against the real thing. Run with: .ci/with-vllm .venv/bin/pytest -m vllm"""

import json
import os
from dataclasses import replace

import pytest

from benchmarks.record import generated
from graphinsight_core.datasets.probes import Probe
from graphinsight_core.evaluation.curves import results
from graphinsight_core.evaluation.diagnosis import EXPERIMENTS, diagnose
from graphinsight_core.evaluation.probing import open_probe, probe_settings
from graphinsight_core.evaluation.replay import load_trial
from graphinsight_core.evaluation.runs import create_run
from graphinsight_core.models.protocol import Message, PromptText, Watch
from graphinsight_core.models.server import ServerModel
from tests import needs
from tests.small_runs import answer_run

pytestmark = pytest.mark.vllm

WEIGHT = PromptText(
    "Node 3 is connected to node 9 with weight 4.",
    "",
    "What is the weight of the edge between node 3 and node 9?",
    prefill="The weight of the edge between node 3 and node 9 is ",
    max_tokens=8,
    stop=(".", "\n"),
)
COUNTING = PromptText("", "", "Count from 1 to 100.", prefill="1, 2, 3,", max_tokens=9)


@pytest.fixture
def url():
    return os.environ.get("GRAPHINSIGHT_TEST_VLLM") or needs.missing(
        "a real vLLM server: run the tests under .ci/with-vllm"
    )


@pytest.fixture
def model(url):
    return ServerModel(url)


def test_check_finds_the_model_and_its_context(model):
    check = model.check()
    assert check.ok and check.context and not check.warning
    assert (model.info.name, model.info.engine) == (check.models[0], "vLLM")


def test_the_model_continues_the_prefill_up_to_the_stop_string(model):
    [completion] = model.complete([WEIGHT])
    assert (completion.prefill, completion.text, completion.ending) == (WEIGHT.prefill, "4", "done")


def test_nothing_before_the_stop_string_is_an_answer(model):
    [completion] = model.complete([replace(COUNTING, prefill="1, 2, 3", stop=(",",))])
    assert (completion.text, completion.ending) == ("", "done")


@pytest.mark.parametrize("prompt", [WEIGHT, replace(WEIGHT, prefill="", stop=(), max_tokens=1)])
def test_counting_agrees_with_usage(model, prompt):
    size = model.measure(prompt)
    assert not size.estimated
    assert size.tokens == model.complete([prompt])[0].prompt_tokens


def test_a_reply_streams_until_its_tokens_run_out(model):
    seen = []
    [completion] = model.complete([COUNTING], Watch(on_text=lambda _, text: seen.append(text)))
    assert (completion.ending, completion.reply_tokens) == ("cut_off", COUNTING.max_tokens)
    assert len(seen) > 1 and seen[-1] == COUNTING.prefill + completion.text


def test_a_reply_can_be_stopped(model):
    watch = Watch(on_text=lambda *_: watch.stop.set())
    [completion] = model.complete([replace(COUNTING, max_tokens=300)], watch)
    assert completion.ending == "stopped" and completion.text


def test_questions_sent_together_share_one_reading_of_their_description(model):
    description = " ".join(f"Node {n} is connected to node {n + 1}." for n in range(20))
    prompts = [PromptText(description, "", f"Is there a node {n}?", max_tokens=1) for n in range(3)]
    assert sum(not each.cached_tokens for each in model.complete(prompts)) <= 1


def test_an_overlong_prompt_is_refused_with_the_context(model):
    context = model.check().context
    [completion] = model.complete([replace(WEIGHT, facts="1" * context)])
    assert completion.ending == "too_long" and str(context) in completion.note


def test_a_reply_may_be_allowed_all_that_is_left_of_the_context(model):
    [completion] = model.complete([replace(WEIGHT, max_tokens=model.check().context)])
    assert (completion.text, completion.ending) == ("4", "done")


def test_a_users_chat_is_counted_and_its_reply_held_to_a_form(model):
    chat = (Message("system", WEIGHT.description), Message("user", WEIGHT.question))
    form = {"type": "object", "properties": {"weight": {"type": "integer"}}, "required": ["weight"]}
    form["additionalProperties"] = False
    prompt = PromptText("", "", "", max_tokens=30, messages=chat, form=json.dumps(form))
    [completion] = model.complete([prompt])
    assert (json.loads(completion.text), completion.note) == ({"weight": 4}, "")
    assert completion.prompt_tokens == model.measure(prompt).tokens


def test_a_wrong_name_is_answered_with_the_right_one(url, model):
    [completion] = ServerModel(url, "no-such-model").complete([WEIGHT])
    assert completion.ending == "error"
    assert model.check().models[0] in completion.note


def test_the_odds_of_each_option_come_with_the_reply(model):
    [completion] = model.complete([replace(WEIGHT, options=("3", "4", "5"))])
    assert completion.text == "4"
    assert 0.5 < completion.probabilities[1] < sum(completion.probabilities) <= 1


def test_a_stopped_run_resumes_and_a_probe_is_weighed_and_diagnosed(model, store):
    class StoppingOnce(ServerModel):
        def open_queue(self, watch):
            begun = set()

            def stop_in_the_third_reply(number, text):
                begun.add(number)
                if len(begun) == 3:
                    watch.stop.set()

            return super().open_queue(replace(watch, on_text=stop_in_the_third_reply))

    settings = generated(1, (6, 6), ("degree",), 5, ("raw", "calibrated", "lookup"))
    run = answer_run(
        create_run(store, "a", settings, model.info), StoppingOnce(model.url, concurrency=1)
    )
    assert 0 < run.done < run.total
    run = answer_run(run, model)
    assert (run.finished, run.model.engine) == (True, "vLLM")
    probe = answer_run(open_probe(store, probe_settings(Probe((10,), 4, 1)), model), model)
    assert results(probe).measurements[0].has_probabilities
    outcomes = diagnose(model, load_trial(probe, 0)).outcomes
    assert {each.experiment for each in outcomes if each.exact is not None} == set(EXPERIMENTS)
