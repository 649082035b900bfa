import json
from email.utils import formatdate
from time import time

import pytest

from graphinsight_core.models.protocol import PromptText, Watch
from tests.mock_server import CHAT, MODELS, MockServer, Response, closed_url

PROMPT = PromptText("Edges.", "", "Weight?", prefill="It is ")


def events(*chunks):
    body = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks)
    return Response(200, body, {"content-type": "text/event-stream"})


def finishing(reason, **delta):
    return events({"choices": [{"delta": delta, "finish_reason": reason}]})


# The fault, the tries that it is worth, and words of the note.
PASSING = [
    (429, 4, "limiting requests"),
    (500, 4, "HTTP 500: scripted fault"),
    (Response(502, "<h1>Bad\ngateway</h1>"), 4, "Bad gateway"),
    ("broken", 4, "broke off"),
    ("unfinished", 4, "ended early"),
    ("abort", 4, "aborted"),
    ("error_event", 4, "engine died"),
    ("garbage", 2, "format"),
    (Response(200, "<html>Sign in</html>"), 2, "format"),
    (events(7, [], {"choices": "none"}), 2, "format"),
    (finishing("stop", content=["not text"]), 2, "format"),
]
LASTING = [
    (400, 1, "rejected"),
    (401, 1, "needs an API key"),
    (404, 1, "Check the address"),
    (finishing("content_filter"), 1, "filter"),
]


@pytest.mark.parametrize(("fault", "tries", "words"), PASSING + LASTING)
def test_a_fault_ends_in_a_note_after_bounded_tries(server, model_at, fault, tries, words):
    server.fail_always(fault)
    [completion] = model_at(server.url).complete([PROMPT])
    assert (completion.ending, completion.text, len(server.chats)) == ("error", "", tries)
    assert words in completion.note


@pytest.mark.parametrize("prefill", ["It is ", ""])
def test_an_empty_reply_is_the_models_own_and_no_fault(server, model_at, prefill):
    server.fail_always("empty")
    [completion] = model_at(server.url).complete(
        [PromptText("Edges.", "", "Weight?", prefill=prefill)]
    )
    assert (completion.ending, completion.text, len(server.chats)) == ("done", "", 1)


@pytest.mark.parametrize("fault", [fault for fault, _, _ in PASSING])
def test_a_passing_fault_leaves_no_trace_in_the_answer(server, model_at, fault):
    server.reply = lambda messages: "42"
    server.fail(fault)
    [completion] = model_at(server.url).complete([PROMPT])
    assert (completion.ending, completion.text, completion.note) == ("done", "42", "")


@pytest.mark.parametrize(("fault", "path"), [("silent", MODELS), ("silent", CHAT), ("stall", CHAT)])
def test_a_slow_server_is_tried_twice(server, model_at, waits, fault, path):
    server.fail_always(fault, path=path)
    [completion] = model_at(server.url, timeout=0.3).complete([PROMPT])
    assert completion.ending == "error" and "sent nothing for 0.3 s" in completion.note
    assert waits


def test_half_a_character_in_a_prompt_is_not_blamed_on_the_server(server, model_at):
    broken, whole = model_at(server.url).complete([PromptText("\ud800", "", "?"), PROMPT])
    assert (broken.ending, whole.ending) == ("error", "done") and "character" in broken.note


def test_pauses_grow_and_are_announced(server, model_at, waits):
    server.fail_always(500)
    activities = []
    watch = Watch(on_progress=lambda activity, share: activities.append(activity))
    model_at(server.url).complete([PROMPT], watch)
    assert 0 < waits[0] < waits[1] < waits[2]
    assert sum("again" in activity for activity in activities) == 3


@pytest.mark.parametrize("spell", [str, lambda seconds: formatdate(time() + seconds, usegmt=True)])
def test_retry_after_is_obeyed(server, model_at, waits, spell):
    server.fail(Response(429, headers={"retry-after": spell(50)}))
    assert model_at(server.url).complete([PROMPT])[0].ending == "done"
    assert 10 < waits[0] <= 50


def test_a_meaningless_retry_after_is_ignored(server, model_at, waits):
    server.fail(Response(429, headers={"retry-after": "soon"}))
    assert model_at(server.url).complete([PROMPT])[0].ending == "done"
    assert waits[0] < 1


def test_a_long_retry_after_is_reported_and_not_waited_for(server, model_at, waits):
    server.fail_always(Response(429, headers={"retry-after": "3600"}))
    [completion] = model_at(server.url).complete([PROMPT])
    assert "3,600 s" in completion.note and waits == []


def test_a_server_that_is_down_costs_one_round_of_retries(model_at, waits):
    url = closed_url()
    completions = model_at(url).complete([PROMPT] * 2000)
    assert [each.ending for each in completions] == ["error"] * 2000
    assert f"Cannot reach {url}" in completions[-1].note and len(waits) == 3


@pytest.mark.parametrize("fault", [500, "broken", 401])
def test_a_server_that_dies_midway_is_given_up_and_its_answers_kept(server, model_at, fault):
    server.fail(*[None] * 10)
    server.fail_always(fault)
    completions = model_at(server.url, concurrency=4).complete([PROMPT] * 2000)
    endings = [each.ending for each in completions]
    assert endings.count("done") + endings.count("error") == 2000
    assert endings.count("done") == 10 and len(server.chats) < 100


def test_a_server_that_was_given_up_is_tried_on_the_next_call(server, model_at):
    model = model_at(server.url, concurrency=1, retries=0)
    server.fail(500, 500, 500)
    assert {each.ending for each in model.complete([PROMPT] * 5)} == {"error"}
    assert {each.ending for each in model.complete([PROMPT] * 5)} == {"done"}


def test_scattered_failures_do_not_end_a_run(server, model_at):
    server.fail(*[500, 500, None] * 3)
    completions = model_at(server.url, concurrency=1, retries=0).complete([PROMPT] * 9)
    assert [each.ending for each in completions] == ["error", "error", "done"] * 3


def test_a_wrong_name_is_answered_with_the_right_ones(server, model_at):
    server.models = ("small", "large")
    model = model_at(server.url, "medium")
    [completion], check = model.complete([PROMPT]), model.check()
    assert completion.ending == "error" and "small, large" in completion.note
    assert (check.ok, check.models) == (False, ("small", "large"))


def test_https_to_a_server_without_it_says_so(server, model_at):
    check = model_at(server.url.replace("http", "https")).check()
    assert not check.ok and "use http://" in check.message


def test_check_describes_a_working_server(server, model_at):
    check = model_at(server.url).check()
    assert (check.ok, check.models, check.context) == (True, ("mock-model",), 8192)
    assert "vLLM" in check.message and not check.warning


@pytest.mark.parametrize(("flavour", "words"), [("plain", "not vLLM"), ("ollama", "Ollama cuts")])
def test_check_warns_of_other_servers(model_at, flavour, words):
    with MockServer(flavour=flavour) as server:
        check = model_at(server.url).check()
    assert check.ok and words in check.warning


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (503, "HTTP 503"),
        (404, "Check the address"),
        (Response(200, "<html>Welcome</html>"), "format"),
        (Response(200, {"data": None}), "no models"),
        (Response(200, {"data": [7, {"id": None}]}), "no models"),
    ],
)
def test_check_fails_on_the_first_fault(server, model_at, waits, fault, words):
    server.fail(fault, path=MODELS)
    check = model_at(server.url).check()
    assert not check.ok and words in check.message and waits == []
