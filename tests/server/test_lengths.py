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


def test_prompts_are_not_counted_one_by_one(server):
    prompts = [about_edges(edges) for edges in range(300, 320)]
    assert {each.ending for each in ServerModel(server.url).complete(prompts)} == {"done"}
    assert counts(server) <= 2


@pytest.mark.parametrize("excess", [0, 1])
def test_a_prompt_that_leaves_no_room_is_too_long_and_is_not_retried(server, excess):
    model, prompt = ServerModel(server.url), about_edges(100)
    server.context = model.measure(prompt).tokens - excess
    too_long, short = model.complete([prompt, SHORT])
    assert (too_long.ending, short.ending, len(server.chats)) == ("too_long", "done", 2)
    assert f"{server.context} tokens" in too_long.note


@pytest.mark.parametrize(("reply", "ending"), [("12", "done"), ("12345", "too_long")])
def test_a_reply_squeezed_by_the_context_counts_only_if_it_ended(server, reply, ending):
    model = ServerModel(server.url)
    server.context = model.measure(SHORT).tokens + 3
    server.reply = lambda messages: reply
    assert model.complete([SHORT])[0].ending == ending


@pytest.mark.parametrize("flavour", ["vllm", "llama.cpp", "ollama"])
def test_a_context_that_shrinks_during_a_call_spoils_no_score(flavour):
    def shrink(messages):
        server.context = 1100
        return "1" * 200

    prompt = replace(about_edges(80), max_tokens=300)  # about 1,000 tokens
    with MockServer(shrink, flavour) as server:
        _, squeezed = ServerModel(server.url, concurrency=1).complete([prompt] * 2)
    assert squeezed.ending == "too_long"


def test_the_context_comes_from_the_count_where_the_list_has_none(server):
    card = {"id": "mock-model", "owned_by": "vllm", "max_model_len": None}
    server.fail_always(Response(200, {"data": [card]}), path=MODELS)
    assert ServerModel(server.url).measure(SHORT).context == 8192


@pytest.mark.parametrize(
    "words",
    [
        "prompt is too long: 210000 tokens > 200000 maximum",
        "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4096.",
        "the request exceeds the available context size, try increasing it",
    ],
)
def test_other_servers_words_for_too_long_are_known(server, words):
    server.refuse = lambda body: words
    [completion] = ServerModel(server.url).complete([SHORT])
    assert (completion.ending, len(server.chats)) == ("too_long", 1)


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
    assert completion.ending == "done" and "cut" not in completion.note
