"""A prompt is never cut silently."""

import json
from dataclasses import replace

import pytest

from graphinsight_core.models.protocol import PromptSize, PromptText
from graphinsight_core.models.server import ServerModel
from tests.mock_server import MODELS, MockServer, Response, closed_url

SHORT = PromptText("Edges.", "", "Weight?", prefill="It is ", max_tokens=8)


def about_edges(count):
    edges = (f"Node {n} is connected to node {n + 1}." for n in range(count))
    return replace(SHORT, description=" ".join(edges))


def counts(server):
    return sum(request.path == "/tokenize" for request in server.requests)


def test_vllm_counts_what_it_will_read(server):
    model = ServerModel(server.url)
    size = model.measure(SHORT)
    assert size == PromptSize(model.complete([SHORT])[0].prompt_tokens, 8192, estimated=False)


def test_other_servers_get_a_fair_estimate():
    prompt = about_edges(100)
    with MockServer(flavour="plain") as server:
        model = ServerModel(server.url)
        size, [completion] = model.measure(prompt), model.complete([prompt])
    assert size.estimated and size.context is None
    assert size.tokens == pytest.approx(completion.prompt_tokens, rel=0.25)


def test_a_huge_prompt_is_only_estimated(server):
    size = ServerModel(server.url).measure(replace(SHORT, description="edge " * 1_000_000))
    assert size.estimated and size.tokens > size.context == 8192
    assert counts(server) == 0


def test_measuring_survives_a_server_that_is_down():
    assert ServerModel(closed_url()).measure(SHORT).estimated


def test_measuring_leaves_a_failing_server_alone_until_it_is_seen_to_work(server):
    server.fail(500, path=MODELS)
    model = ServerModel(server.url)
    assert model.measure(SHORT).estimated and model.measure(SHORT).estimated
    assert len(server.requests) == 1
    assert model.check().ok and not model.measure(SHORT).estimated


@pytest.mark.parametrize(("edges", "expected"), [(10, 0), (300, 1)])
def test_prompts_that_surely_fit_share_a_count_or_need_none(server, edges, expected):
    prompts = [replace(about_edges(edges), question=f"Degree of {n}?") for n in range(10)]
    assert {each.ending for each in ServerModel(server.url).complete(prompts)} == {"done"}
    assert counts(server) == expected


@pytest.mark.parametrize("excess", [0, 1])
def test_a_prompt_that_leaves_no_room_is_not_sent(server, excess):
    model, prompt = ServerModel(server.url), about_edges(100)
    tokens = model.measure(prompt).tokens
    server.context = tokens - excess
    too_long, short = model.complete([prompt, SHORT])
    assert (too_long.ending, short.ending, len(server.chats)) == ("too_long", "done", 1)
    assert f"{tokens:,}" in too_long.note and f"{server.context:,}" in too_long.note


def test_an_overlong_description_is_counted_once(server):
    completions = ServerModel(server.url).complete([about_edges(1000)] * 10)
    assert all(each.ending == "too_long" and "8,192" in each.note for each in completions)
    assert (counts(server), server.chats) == (1, [])


@pytest.mark.parametrize("can_count", [True, False])
@pytest.mark.parametrize(("reply", "ending"), [("12", "done"), ("12345", "too_long")])
def test_a_reply_squeezed_by_the_context_counts_only_if_it_ended(server, can_count, reply, ending):
    model = ServerModel(server.url)
    server.context = model.measure(SHORT).tokens + 3
    server.reply = lambda messages: reply
    if not can_count:
        server.fail_always(404, path="/tokenize")
    assert model.complete([SHORT])[0].ending == ending
    assert server.chats[0]["max_tokens"] == (3 if can_count else SHORT.max_tokens)


def test_the_context_comes_from_the_count_where_the_list_has_none(server):
    card = {"id": "mock-model", "owned_by": "vllm", "max_model_len": None}
    server.fail_always(Response(200, {"data": [card]}), path=MODELS)
    assert ServerModel(server.url).complete([about_edges(1000)])[0].ending == "too_long"
    assert server.chats == []


def test_a_servers_own_refusal_is_too_long_and_is_not_retried():
    with MockServer(flavour="plain", context=100) as server:
        [completion] = ServerModel(server.url).complete([about_edges(100)])
    assert (completion.ending, len(server.chats)) == ("too_long", 1)
    assert "100 tokens" in completion.note


def test_ollamas_cut_is_seen_in_the_tokens_that_it_read():
    with MockServer(flavour="ollama", context=4096) as server:
        cut, whole = ServerModel(server.url).complete([about_edges(1000), SHORT])
    assert (cut.ending, cut.text) == ("too_long", "") and "4,096" in cut.note
    assert (whole.ending, whole.note) == ("done", "")


@pytest.mark.parametrize(("context", "edges"), [(1024, 90), (4096, 320)])
def test_a_slight_cut_is_seen_though_ollama_had_yet_to_load_the_model(context, edges):
    with MockServer(flavour="ollama", context=context) as server:
        [completion] = ServerModel(server.url).complete([about_edges(edges)])
    assert completion.ending == "too_long"
    assert f"filled the context of {context:,}" in completion.note


def test_a_long_prompt_is_warned_of_where_ollama_never_states_its_context():
    with MockServer(flavour="ollama", context=4096) as server:
        server.fail_always(Response(200, {"models": []}), path="/api/ps")
        [completion] = ServerModel(server.url).complete([about_edges(320)])
    assert completion.ending == "done" and "OLLAMA_CONTEXT_LENGTH" in completion.note


@pytest.mark.parametrize("read", [None, 0, 10, 2300], ids=["none", "zero", "made up", "rough"])
def test_a_long_prompt_is_warned_of_where_the_servers_count_proves_nothing(read):
    choice = {"delta": {"content": "3"}, "finish_reason": "stop"}
    event = json.dumps({"choices": [choice], "usage": {"prompt_tokens": read}})
    with MockServer(flavour="plain") as server:
        server.fail_always(Response(200, f"data: {event}\n\n"))
        long, short = ServerModel(server.url).complete([about_edges(300), SHORT])
    assert long.ending == "done" and "may have cut" in long.note
    assert (short.ending, short.note) == ("done", "")


def test_a_long_prompt_that_was_read_whole_is_not_warned_of():
    with MockServer(flavour="plain") as server:
        [completion] = ServerModel(server.url).complete([about_edges(300)])
    assert (completion.ending, completion.note) == ("done", "")
