"""Replies that must not be scored, and load that must not be taken for a failure."""

import json
import threading
from dataclasses import replace

import pytest

from graphinsight_core.models.protocol import Message, PromptText, Watch
from graphinsight_core.models.server import ServerModel
from tests.mock_server import CHAT, MODELS, MockServer, Response

PROMPT = PromptText("Edges.", "", "Weight?", "It is ", 8, (".",))


def events(*chunks):
    body = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks)
    return Response(200, body, {"content-type": "text/event-stream"})


def saying(content, finish="stop", **rest):
    return {"choices": [{"delta": {"content": content}, "finish_reason": finish}], **rest}


def endings(completions):
    return [each.ending for each in completions]


@pytest.mark.parametrize("first_name", [None, "mock-model-v1"], ids=["own name", "alias"])
def test_a_swap_ends_the_call_and_none_of_the_new_models_replies_count(server, first_name):
    def swap_after_twenty(messages):
        server.answers_as = "other" if len(server.chats) >= 20 else first_name
        return "3"

    server.reply, server.answers_as = swap_after_twenty, first_name
    model = ServerModel(server.url, concurrency=1)
    made = model.complete([PROMPT] * 48)
    assert endings(made) == ["done"] * 20 + ["error"] * 28 and len(server.chats) == 21
    assert "“other” in the place of “mock-model" in made[-1].note
    assert model.info.resolved == (first_name or "mock-model")


def test_a_new_models_reply_that_overtakes_the_old_ones_is_not_taken_for_an_alias(server):
    arrived, overtaken = threading.Event(), threading.Event()

    def slow_then_swapped(messages):
        if server.answers_as:
            return "new"
        server.answers_as = "other"
        arrived.set()
        overtaken.wait(30)
        server.closing.wait(0.2)
        return "old"

    server.reply, made = slow_then_swapped, {}
    with ServerModel(server.url).open_queue(Watch(lambda *_: overtaken.set())) as queue:
        queue.put(0, PROMPT)
        arrived.wait(30)
        queue.put(1, PROMPT)
        while len(made) < 2:
            made |= queue.next_replies()
    assert (made[0].text, made[0].ending, made[1].ending) == ("old", "done", "error")


def test_a_swap_between_calls_shows_in_the_models_info(server):
    model, seen = ServerModel(server.url), []
    for server.answers_as in ("build-1", "build-2", None):
        assert model.identify().resolved == ""
        assert endings(model.complete([PROMPT] * 3)) == ["done"] * 3
        seen.append(model.info.resolved)
    assert seen == ["build-1", "build-2", "mock-model"]


def test_other_weights_under_the_same_name_show_in_the_models_info(server):
    model = ServerModel(server.url)
    for weights in ("org/a", "org/b"):
        card = {"id": "mock-model", "owned_by": "vllm", "root": weights}
        server.fail_always(Response(200, {"data": [card]}), path=MODELS)
        model.complete([PROMPT])
        assert model.info.resolved == weights


@pytest.mark.parametrize(
    ("asked", "answering", "ending"),
    [
        ("gpt-4o", "gpt-4o-mini", "error"),
        ("llama3:8b", "llama3:70b", "error"),
        ("gpt-4o", "gpt-4o-2024-08-06", "done"),
        ("mistral-large-latest", "mistral-large-2411", "done"),
    ],
)
def test_first_replies_from_another_listed_model_count_only_as_a_release(asked, answering, ending):
    with MockServer(models=(asked, answering)) as server:
        server.answers_as = answering
        assert endings(ServerModel(server.url, asked).complete([PROMPT] * 3)) == [ending] * 3


def test_two_names_for_the_same_weights_are_one_model(server):
    cards = [{"id": name, "owned_by": "vllm", "root": "weights"} for name in ("a", "mock-model")]
    server.fail_always(Response(200, {"data": cards}), path=MODELS)
    server.answers_as = "a"
    assert endings(ServerModel(server.url, "mock-model").complete([PROMPT])) == ["done"]


@pytest.mark.parametrize("flavour", ["llama.cpp", "vllm"])
def test_a_full_cache_is_load_and_every_prompt_is_answered(model_at, flavour):
    with MockServer(flavour=flavour) as server:
        server.cache, server.delay = 250, 0.02  # room for two
        made = model_at(server.url).complete([replace(PROMPT, description="1" * 100)] * 48)
    assert endings(made) == ["done"] * 48 and len(server.chats) > 48


def test_a_full_cache_is_known_in_a_stream_too_and_is_never_too_long(server, model_at):
    server.fail_always(
        events({"error": {"code": 500, "message": "Context size has been exceeded."}})
    )
    [completion] = model_at(server.url).complete([PROMPT])
    assert completion.ending == "error" and "ran out of room" in completion.note


def test_it_sends_fewer_at_once_under_a_limit_and_more_again_afterwards(server, model_at):
    server.most_at_once, server.delay = 2, 0.02
    with model_at(server.url, retries=1).open_queue(Watch()) as queue:
        for prompts in (46, 80):
            made = {}
            for number in range(prompts):
                queue.put(number, PROMPT)
            while len(made) < prompts:
                made |= queue.next_replies()
            assert endings(made.values()) == ["done"] * prompts
            server.most_at_once = 32
    assert 2 < server.peak < 16


def test_a_server_that_limits_everything_is_given_up(server, model_at):
    server.fail_always(429)
    assert set(endings(model_at(server.url).complete([PROMPT] * 500))) == {"error"}
    assert len(server.chats) < 100


@pytest.mark.parametrize("flavour", ["vllm", "plain", "ollama", "llama.cpp"])
def test_no_penalty_is_left_to_the_models_own_files(flavour):
    with MockServer(flavour=flavour) as server:
        ServerModel(server.url).complete([PROMPT])
    sent = server.chats[0]
    assert (sent["temperature"], sent["presence_penalty"], sent["frequency_penalty"]) == (0, 0, 0)
    assert flavour == "ollama" or 1 in (sent.get("repeat_penalty"), sent.get("repetition_penalty"))


@pytest.fixture
def gateway():
    """A server of no known kind, which takes any field."""
    with MockServer(flavour="gateway") as running:
        yield running


def test_openrouter_is_told_not_to_cut_even_when_that_would_end_a_refusal(gateway):
    def refuse(body):
        is_long = len(body["messages"][0]["content"]) > 100
        return is_long and "plugins" in body and "Provider returned error"

    gateway.refuse = refuse
    made = ServerModel(gateway.url).complete([PROMPT, replace(PROMPT, facts="long " * 50)])
    assert endings(made) == ["done", "error"]
    off = [{"id": "context-compression", "enabled": False}]
    assert all(chat["plugins"] == off for chat in gateway.chats)


def test_a_server_that_refuses_our_extra_fields_without_naming_them_still_answers(gateway):
    gateway.refuse = lambda body: "plugins" in body and "Invalid request."
    [completion] = ServerModel(gateway.url).complete([PROMPT])
    assert completion.ending == "done" and "plugins" in completion.note


def test_a_setting_that_is_refused_in_the_stream_is_dropped_and_recorded(gateway):
    refusal = {"error": "Input validation error: `top_p` must be > 0.0 and < 1.0"}
    gateway.fail(events(refusal))
    [completion] = ServerModel(gateway.url, retries=0).complete([PROMPT])
    assert completion.text == "3" and "Sent without top_p," in completion.note
    assert "top_p" not in gateway.chats[1]


def test_a_list_of_models_that_wants_another_header_does_not_stop_the_chat(gateway):
    gateway.fail_always(Response(400, {"error": "anthropic-version is required"}), path=MODELS)
    assert ServerModel(gateway.url, "mock-model").complete([PROMPT])[0].text == "3"


def test_content_may_be_a_list_of_parts(gateway):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "It may be 2."}]}
    gateway.fail_always(events(saying([thinking], None), saying([{"type": "text", "text": "42"}])))
    [completion] = ServerModel(gateway.url).complete([PROMPT])
    assert (completion.text, completion.reasoning) == ("42", "It may be 2.")


@pytest.mark.parametrize(
    ("fault", "ending"),
    [
        ("empty", "done"),
        ("nothing", "error"),
        (events(saying("")), "error"),
        (events(saying(None, usage={"prompt_tokens": 9, "completion_tokens": 1})), "error"),
        (events(saying(None, "length", usage={"completion_tokens": 0})), "error"),
    ],
)
def test_no_text_is_an_answer_only_if_the_model_wrote_a_token(gateway, model_at, fault, ending):
    gateway.fail_always(fault)
    [completion] = model_at(gateway.url).complete([PROMPT])
    assert completion.ending == ending
    assert ("generated nothing" in completion.note) == (ending == "error")


def test_a_template_that_closes_a_prefill_gets_none(server):
    server.closes_prefills = True
    [completion] = ServerModel(server.url).complete([PROMPT])
    assert completion.prefill == "" and "continue_final_message" in completion.note
    assert [len(chat["messages"]) for chat in server.chats] == [1]


CHAT_OF_A_USER = (
    Message("system", " Be brief.\n"),
    Message("user", "Node 1 is connected to node 2. " * 200),
    Message("assistant", "Noted."),
    Message("user", "Weight?"),
)
OWN = PromptText("", "", "", messages=CHAT_OF_A_USER)


def test_a_users_chat_is_sent_to_the_letter_and_counted(server):
    model = ServerModel(server.url)
    assert model.measure(OWN).tokens == model.complete([OWN])[0].prompt_tokens > 2000
    assert server.chats[0]["messages"] == [message._asdict() for message in CHAT_OF_A_USER]


@pytest.mark.parametrize("kept", [20, 1800], ids=["a long message", "a short one"])
def test_a_chat_that_lost_a_message_is_too_long(kept):
    with MockServer(flavour="ollama", context=2000) as server:
        server.kept = lambda context: kept
        assert endings(ServerModel(server.url).complete([OWN])) == ["too_long"]


@pytest.mark.parametrize("is_refused", [False, True])
def test_a_form_is_sent_as_the_response_format_or_else_dropped(server, is_refused):
    server.refuse = lambda body: is_refused and "response_format" in body and "No json_schema here."
    [completion] = ServerModel(server.url).complete([replace(OWN, form='{"type": "integer"}')])
    assert server.chats[0]["response_format"]["json_schema"]["schema"] == {"type": "integer"}
    assert (completion.text, "response_format" in completion.note) == ("3", is_refused)


def ranks_by_description(server):
    found = {}
    for request in server.requests:
        if request.path == CHAT:
            description = request.body["messages"][0]["content"].split("\n")[0]
            found.setdefault(description, []).append(request.headers.get("x-data-parallel-rank"))
    return found


def test_the_questions_on_a_description_go_to_one_rank(server):
    together = threading.Barrier(32, timeout=30)
    server.ranks, server.reply = 4, lambda messages: str(together.wait())
    ServerModel(server.url).complete([PromptText(f"{n % 8}", "", "?") for n in range(32)])
    used = [set(ranks) for ranks in ranks_by_description(server).values()]
    assert all(len(ranks) == 1 for ranks in used) and set.union(*used) == set("0123")


def test_a_single_description_leaves_no_rank_idle(server):
    together = threading.Barrier(32, timeout=30)
    server.ranks, server.reply = 4, lambda messages: str(together.wait())
    ServerModel(server.url).complete([PROMPT] * 32)
    assert sorted(ranks_by_description(server)["Edges."]) == sorted("0123" * 8)


def test_one_rank_is_not_named_and_a_rank_that_is_refused_is_left_to_the_server(server):
    ServerModel(server.url).complete([PROMPT])
    assert ranks_by_description(server) == {"Edges.": [None]}
    metrics = "".join(f'vllm:num_requests_running{{engine="{n}"}} 0\n' for n in range(4))
    server.fail_always(Response(200, metrics), path="/metrics")
    made = ServerModel(server.url, retries=0).complete([PromptText(n, "", "?") for n in "abcd"])
    assert endings(made) == ["done"] * 4
