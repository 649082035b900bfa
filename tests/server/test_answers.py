import asyncio
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from graphinsight_core.models.protocol import ModelInfo, PromptText, Watch
from graphinsight_core.models.server import ServerModel
from tests.mock_server import CHAT, MODELS, MockServer

PROMPT = PromptText("Edges.", "Facts.", "Weight?", prefill="It is ", max_tokens=8, stop=(".",))


def echo_question(messages):
    return messages[0]["content"].split()[-1]


def test_making_a_model_contacts_nothing_and_does_not_import_openai(server):
    code = (
        "import sys; from graphinsight_core.models.server import ServerModel;"
        f"ServerModel({server.url!r}).info; print('openai' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
    assert server.requests == []


def test_vllm_is_sent_the_prefill_and_greedy_settings_with_thinking_off(server):
    server.reply = lambda messages: "42. And more"
    [completion] = ServerModel(server.url).complete([PROMPT])
    assert (completion.prefill, completion.text, completion.ending) == ("It is ", "42", "done")
    assert completion.reply_tokens == 3 and completion.seconds > 0
    assert server.chats == [
        {
            "model": "mock-model",
            "messages": [
                {"role": "user", "content": "Edges.\n\nFacts.\n\nWeight?"},
                {"role": "assistant", "content": "It is "},
            ],
            "continue_final_message": True,
            "add_generation_prompt": False,
            "chat_template_kwargs": {"enable_thinking": False},
            "temperature": 0,
            "top_p": 1,
            "repetition_penalty": 1,
            "presence_penalty": 0,
            "frequency_penalty": 0,
            "stop": ["."],
            "max_tokens": 8,
            "stream": True,
            "stream_options": {"include_usage": True},
        }
    ]


@pytest.mark.parametrize("flavour", ["plain", "ollama"])
def test_other_servers_answer_in_whole_sentences(flavour):
    sentences = "Let me see. The weight of the edge between the two nodes is 4."
    with MockServer(lambda messages: sentences, flavour) as server:
        [completion] = ServerModel(server.url).complete([PROMPT])
    assert (completion.prefill, completion.text, completion.ending) == ("", sentences, "done")
    assert [message["role"] for message in server.chats[0]["messages"]] == ["user"]


def test_a_reply_that_runs_out_of_tokens_is_cut_off(server):
    server.reply = lambda messages: "1234567890"
    [completion] = ServerModel(server.url).complete([PROMPT])
    assert (completion.text, completion.ending) == ("12345678", "cut_off")


def test_nothing_before_the_stop_string_is_an_answer(server):
    server.reply = lambda messages: "]"
    [completion] = ServerModel(server.url).complete([replace(PROMPT, prefill="[", stop=("]",))])
    assert (completion.text, completion.ending) == ("", "done")


def test_text_streams_with_its_prefill_in_the_callers_thread(server):
    server.reply = lambda messages: "42"
    seen = []
    watch = Watch(on_text=lambda *shown: seen.append((*shown, threading.current_thread())))
    ServerModel(server.url).complete([PROMPT], watch)
    here = threading.current_thread()
    assert seen == [(0, "It is 4", here), (0, "It is 42", here)]


def test_what_a_watcher_raises_reaches_the_caller(server):
    class Rerun(BaseException):  # how Streamlit abandons a script
        pass

    def abandon(index, text):
        raise Rerun

    server.fail_always("stall")
    with pytest.raises(Rerun):
        ServerModel(server.url).complete([PROMPT] * 3, Watch(on_text=abandon))


def test_prompts_go_grouped_by_description_and_return_in_the_callers_order(server):
    server.reply = echo_question
    prompts = [PromptText(description, "", str(n)) for n, description in enumerate("abab")]
    completions = ServerModel(server.url, concurrency=1).complete(prompts)
    assert [echo_question(chat["messages"]) for chat in server.chats] == ["0", "2", "1", "3"]
    assert [each.text for each in completions] == ["0", "1", "2", "3"]


def test_prompts_go_together(server):
    together = threading.Barrier(4, timeout=30)
    server.reply = lambda messages: str(together.wait())
    completions = ServerModel(server.url, concurrency=4, retries=0).complete([PROMPT] * 8)
    assert sorted(each.text for each in completions) == list("00112233")


def test_threads_share_a_model(server):
    server.reply = echo_question
    model = ServerModel(server.url)
    with ThreadPoolExecutor(4) as threads:
        answers = threads.map(lambda n: model.complete([PromptText("", "", n)])[0].text, "01234567")
    assert "".join(answers) == "01234567"


def test_it_works_inside_an_event_loop_as_in_a_notebook(server):
    async def cell():
        return ServerModel(server.url).complete([PROMPT])

    assert asyncio.run(cell())[0].text == "3"


def test_no_prompts_cost_no_request(server):
    assert ServerModel(server.url).complete([]) == []
    assert server.requests == []


def test_without_a_name_it_takes_the_only_model_and_keeps_to_it(server):
    model = ServerModel(server.url)
    for server.models in [("a",), ("b", "a")]:
        model.complete([PROMPT])
    assert [chat["model"] for chat in server.chats] == ["a", "a"]
    assert model.info == ModelInfo("a", "vLLM", resolved="a")


def test_ollamas_tag_may_be_left_out():
    with MockServer(flavour="ollama", models=("big:70b", "small:latest")) as server:
        model = ServerModel(server.url, "small")
        assert model.complete([PROMPT])[0].ending == "done"
    assert model.info == ModelInfo("small:latest", "Ollama", resolved="small:latest")


def test_a_server_without_a_list_of_models_is_taken_at_the_users_word(server):
    server.fail_always(404, path=MODELS)
    assert ServerModel(server.url, "mock-model").complete([PROMPT])[0].ending == "done"


def test_stopping_keeps_finished_and_partial_replies_and_sends_no_more(server):
    server.reply = lambda messages: "42"
    server.fail(None, "stall")
    watch = Watch(on_text=lambda index, text: index == 1 and watch.stop.set())
    completions = ServerModel(server.url, concurrency=1).complete([PROMPT] * 3, watch)
    outcomes = [(each.text, each.ending) for each in completions]
    assert outcomes == [("42", "done"), ("4", "stopped"), ("", "stopped")]
    assert len(server.chats) == 2


@pytest.mark.parametrize("path", [MODELS, "/tokenize", "/metrics", CHAT])
def test_stopping_does_not_wait_for_a_silent_server(server, path, monkeypatch):
    watch, answer = Watch(), server.answer

    def stop_on_arrival(request):
        if request.path == path:
            watch.stop.set()
        return answer(request)

    monkeypatch.setattr(server, "answer", stop_on_arrival)
    server.fail_always("silent", path=path)
    [completion] = ServerModel(server.url).complete([PROMPT], watch)
    assert completion.ending == "stopped"


def test_stopping_ends_the_pause_before_a_retry(server):
    watch = Watch()

    async def endless_pause(seconds):
        watch.stop.set()
        await asyncio.Event().wait()

    server.fail_always(503)
    [completion] = ServerModel(server.url, sleep=endless_pause).complete([PROMPT], watch)
    assert completion.ending == "stopped"
