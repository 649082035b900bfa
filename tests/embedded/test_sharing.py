"""Keeping descriptions, following the work, stopping it, and taking turns."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from graphinsight_core.models.embedded import EmbeddedModel, engine
from graphinsight_core.models.protocol import Watch
from tests.embedded.tiny_models import CONTEXT, describe, question, save_model

pytestmark = pytest.mark.model

FIRST, SECOND, THIRD = (describe(25, first) for first in (100, 200, 300))
PATIENCE = 60  # seconds before a test that has hung gives up


def readings(model, prompts):
    """How many descriptions the model starts to read."""
    reports = []
    model.complete(prompts, Watch(on_progress=lambda *report: reports.append(report)))
    return sum(doing == "Reading the description" and share < 0.1 for doing, share in reports)


def outcomes(completions):
    return [(each.text, each.ending) for each in completions]


@pytest.fixture(params=["llama", "gpt2"], ids=["packed", "plain"])
def either_folder(request, tmp_path):
    return str(save_model(tmp_path, request.param))


def test_each_description_is_read_once(either_folder):
    model = EmbeddedModel(either_folder)
    mixed = [question(description, node) for node in (1, 2) for description in (FIRST, SECOND)]
    assert readings(model, mixed) == 2
    assert readings(model, [question(FIRST, 3, facts="More."), question(SECOND, 3)]) == 0


def test_cached_tokens_are_counted(model):
    first, second = model.complete([question(FIRST, 1), question(FIRST, 2)])
    (later,) = model.complete([question(FIRST, 3)])
    assert first.cached_tokens == 0
    assert second.cached_tokens == later.cached_tokens == 1 + len("user\n" + FIRST)
    assert later.prompt_tokens == model.measure(question(FIRST, 3)).tokens


def test_the_description_unused_longest_makes_room(model, monkeypatch):
    two_readings = 500_000
    monkeypatch.setattr(engine, "LEAST_CACHE_BYTES", two_readings)
    asked = [FIRST, SECOND, FIRST, THIRD, FIRST, SECOND]
    assert [readings(model, [question(each)]) for each in asked] == [1, 1, 0, 1, 0, 1]


def test_progress_rises_and_text_streams(model):
    shares, streamed = [], {0: [], 1: []}
    watch = Watch(
        on_text=lambda index, text: streamed[index].append(text),
        on_progress=lambda activity, share: "Reading" in activity and shares.append(share),
    )
    completions = model.complete([question(describe(40), node) for node in (1, 2)], watch)
    assert 0 == shares[0] < shares[1] < shares[2] < 1
    for index, completion in enumerate(completions):
        assert len(streamed[index]) == completion.reply_tokens
        assert streamed[index][-1] == completion.prefill + completion.text


def test_a_prompt_that_is_too_long_is_refused_alone(model):
    long = question(describe(200))
    refused, answered = model.complete([long, question(FIRST)])
    assert (refused.ending, refused.text, answered.ending) == ("too_long", "", "cut_off")
    assert f"{model.measure(long).tokens:,}" in refused.note
    assert f"{CONTEXT:,}" in refused.note


def test_stopping_while_reading_spoils_nothing(either_folder):
    model, stop = EmbeddedModel(either_folder), Event()
    prompts = [question(FIRST), question(SECOND)]
    watch = Watch(
        on_progress=lambda what, share: "Reading" in what and share and stop.set(), stop=stop
    )
    assert outcomes(model.complete(prompts, watch)) == [("", "stopped")] * 2
    fresh = EmbeddedModel(either_folder)
    assert outcomes(model.complete(prompts)) == outcomes(fresh.complete(prompts))


def test_stopping_a_reply_keeps_what_was_written(either_folder):
    model, stop = EmbeddedModel(either_folder), Event()
    watch = Watch(on_text=lambda *_: stop.set(), stop=stop)
    (stopped,) = model.complete([question(FIRST, max_tokens=500)], watch)
    (one_token,) = model.complete([question(FIRST, max_tokens=1)])
    assert (stopped.ending, stopped.reply_tokens, stopped.text) == ("stopped", 1, one_token.text)


def test_an_interrupt_from_a_watcher_passes_through_and_frees_the_model(model):
    def interrupt(index, text):
        raise KeyboardInterrupt

    expected = outcomes(model.complete([question(FIRST, 1)]))
    with pytest.raises(KeyboardInterrupt):
        model.complete([question(FIRST, 2, facts="Other.")], Watch(on_text=interrupt))
    assert outcomes(model.complete([question(FIRST, 1)])) == expected


def test_a_waiting_thread_can_be_stopped(model):
    stop, waited = Event(), []
    impatient = Watch(on_progress=lambda *_: stop.set(), stop=stop)

    def hold_the_model(index, text):
        waited.extend(pool.submit(model.complete, [question(SECOND)], impatient).result(PATIENCE))

    with ThreadPoolExecutor(1) as pool:
        model.complete([question(FIRST, max_tokens=1)], Watch(on_text=hold_the_model))
    assert outcomes(waited) == [("", "stopped")]


def test_a_question_gets_its_turn_within_a_long_run(model):
    waiting, order = Event(), []
    visitor = Watch(lambda *_: order.append("visitor"), lambda *_: waiting.set())

    def follow_run(index, text):
        order.append(index)
        if index == 0:
            pool.submit(model.complete, [question(THIRD, max_tokens=1)], visitor)
            waiting.wait(PATIENCE)

    with ThreadPoolExecutor(1) as pool:
        model.complete(
            [question(each, max_tokens=1) for each in (FIRST, SECOND)], Watch(follow_run)
        )
    assert order == [0, "visitor", 1]


def test_threads_get_the_answers_that_they_would_alone(tiny_folder, model):
    work = [[question(each, node)] for node in range(4) for each in (FIRST, SECOND)]
    with ThreadPoolExecutor(len(work)) as pool:
        together = list(pool.map(model.complete, work))
    alone = map(EmbeddedModel(str(tiny_folder)).complete, work)
    assert list(map(outcomes, together)) == list(map(outcomes, alone))


def test_dropping_a_model_frees_its_weights_and_readings_at_once(tiny_folder):
    model = EmbeddedModel(str(tiny_folder))
    gc.disable()
    try:
        model.complete([question(FIRST)])
        model.complete([question(SECOND)], Watch(on_text=lambda *_: 1 / 0))
        parts = [model._engine._network.module, *model._engine._caches.values()]
        held = list(map(weakref.ref, parts))
        del model, parts
        assert [part() for part in held] == [None] * 3
    finally:
        gc.enable()
