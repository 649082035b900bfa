"""Prompts go in one by one, and each comes back exactly once."""

import gc
import threading
import time
import weakref

import pytest

from graphinsight_core.models.protocol import Batching, ModelInfo, PromptText, Watch
from graphinsight_core.models.server import ServerModel
from tests.mock_server import MockServer, closed_url

PROMPT = PromptText("Edges.", "", "Weight?")


def take(queue, count):
    replies = []
    while len(replies) < count:
        replies += queue.next_replies().items()
    assert len(dict(replies)) == len(replies)
    return dict(replies)


def wait_until(is_true):
    deadline = time.monotonic() + 30
    while not is_true():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_slow_reply_holds_up_no_other_and_the_caller_need_not_be_waiting(server):
    server.fail("silent")
    with ServerModel(server.url, concurrency=2).open_queue(Watch()) as queue:
        queue.put(0, PROMPT)
        wait_until(lambda: server.chats)
        for number in range(1, 10):
            queue.put(number, PROMPT)
        wait_until(lambda: len(server.chats) == 10)
        assert sorted(take(queue, 9)) == list(range(1, 10))


def test_no_more_than_the_concurrency_are_in_flight(server):
    together = threading.Barrier(3, timeout=30)
    server.reply = lambda messages: str(together.wait())
    ServerModel(server.url, concurrency=3).complete([PROMPT] * 12)
    assert server.peak == 3


def test_after_a_stop_all_come_back_stopped_and_later_ones_too(server):
    server.fail_always("stall")
    watch = Watch(on_text=lambda number, text: watch.stop.set())
    with ServerModel(server.url, concurrency=2).open_queue(watch) as queue:
        for number in range(5):
            queue.put(number, PROMPT)
        replies = take(queue, 5)
        queue.put(5, PROMPT)
        replies |= queue.next_replies()
        assert queue.next_replies() == {}
    assert [replies[number].ending for number in range(6)] == ["stopped"] * 6
    assert len(server.chats) <= 2


@pytest.mark.parametrize(("fault", "words"), [(401, "API key"), (500, "HTTP 500")])
def test_after_a_lasting_fault_later_prompts_fail_unsent(server, model_at, fault, words):
    server.fail_always(fault)
    with model_at(server.url, concurrency=4).open_queue(Watch()) as queue:
        for number in range(40):
            queue.put(number, PROMPT)
        replies = take(queue, 40)
        queue.put(40, PromptText("", "", "A later one?"))
        replies |= queue.next_replies()
    assert len(replies) == 41 and all(words in each.note for each in replies.values())
    assert "later" not in str(server.chats)


def test_a_server_that_goes_away_costs_one_prompts_retries(model_at, waits):
    with MockServer() as server:
        server.fail_always("broken")  # so that no connection is kept open
        queue = model_at(server.url).open_queue(Watch()).__enter__()
        queue.put(0, PROMPT)
        queue.next_replies()
    for number in range(1, 9):
        queue.put(number, PROMPT)
        assert "Cannot reach" in queue.next_replies()[number].note
    assert len(waits) == 3 + 3


def test_leaving_cancels_what_is_in_flight_and_an_unused_queue_contacts_nothing(server):
    model, before = ServerModel(server.url), set(threading.enumerate())
    with model.open_queue(Watch()):
        pass
    assert server.requests == []
    server.fail_always("silent")
    with model.open_queue(Watch()) as queue:
        queue.put(0, PROMPT)
        wait_until(lambda: server.chats)
    assert not any("_run_loop" in each.name for each in set(threading.enumerate()) - before)


def test_a_description_is_not_kept_once_it_is_answered(server):
    class Text(str):
        """Unlike a str, it can be referred to weakly."""

    server.ranks, kept = 2, weakref.WeakSet()
    with ServerModel(server.url).open_queue(Watch()) as queue:
        for number in range(20):
            kept.add(description := Text(f"Graph {number}. " * 800))
            queue.put(number, PromptText(description, "", "?"))
            queue.next_replies()
        gc.collect()
        assert len(kept) <= 3


def test_it_says_how_it_likes_its_work_and_which_model_it_is(server):
    model = ServerModel(server.url, concurrency=5)
    assert model.batching == Batching(10, by_description=False)
    assert (model.identify(), server.chats) == (ModelInfo("mock-model", "vLLM"), [])
    server.models = ("a", "b")
    assert ServerModel(server.url).identify() is None
    assert ServerModel(closed_url(), "a").identify() is None
