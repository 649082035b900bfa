"""Models and servers that refuse a field, always reason, or cut a prompt."""

from dataclasses import replace

import pytest

from graphinsight_core.evaluation.trials import run_trial
from graphinsight_core.graphs.examples import example_graph
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.methods.table import METHODS
from graphinsight_core.models.protocol import PromptText
from graphinsight_core.models.server import ServerModel
from graphinsight_core.tasks.questions import make_question
from tests.mock_server import MODELS, STANDARD_FIELDS, MockServer, tokens

PROMPT = PromptText("Edges.", "", "Weight?", "It is ", 8, (".", ","))
THOUGHT = "Let me see. It could be 2, or perhaps not. " * 9 + "\n"


def answers(server, name=None, prompts=(PROMPT,) * 5):
    return ServerModel(server.url, name).complete(prompts)


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
@pytest.mark.parametrize("thought", [THOUGHT, THOUGHT.replace(".", "").replace(",", "")])
def test_a_model_that_always_reasons_gets_room_and_no_prefill_or_stops(field, thought):
    with MockServer() as server:
        server.reasoning, server.reasoning_field = thought, field
        made = answers(server)
    assert {(m.text, m.ending, m.prefill, m.reasoning) for m in made} == {
        ("3", "done", "", thought.strip())
    }
    assert "stop" not in server.chats[-1] and len(server.chats[-1]["messages"]) == 1


def test_reasoning_in_tags_is_kept_apart_too():
    with MockServer(lambda messages: "<think>It is 2. No, more.</think>3") as server:
        (made, *_) = answers(server)
    assert (made.text, made.reasoning) == ("3", "<think>It is 2. No, more.</think>")


def test_reasoning_is_never_graded_or_restated():
    graph = example_graph("paper")
    with MockServer(lambda messages: "6", context=100_000) as server:
        server.reasoning = "The degree of node 12 is 6. " * 900
        trial = run_trial(
            ServerModel(server.url),
            graph,
            make_question(graph, "degree", ["12"]),
            METHODS["raw"],
            MethodSettings(),
        )
    assert (trial.attempt.status, trial.grade.score, trial.record.calls) == ("cut_off", 0, 1)


def mistral(body):
    return (
        "chat_template_kwargs" in body and "chat_template is not supported for Mistral tokenizers."
    )


def openai(body):
    if "max_tokens" in body:
        return "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
    if body.get("temperature", 1) != 1:
        return "Unsupported value: 'temperature' cannot be 0. Only the default (1) is supported."
    return None


def anthropic(body):
    return {
        "temperature",
        "top_p",
    } <= body.keys() and "`temperature` and `top_p` cannot both be specified."


@pytest.mark.parametrize(
    ("flavour", "refuse", "given_up"),
    [
        ("vllm", mistral, {"chat_template_kwargs"}),
        ("plain", openai, {"max_tokens", "temperature"}),
        ("plain", anthropic, {"top_p"}),
    ],
)
def test_what_a_model_refuses_is_learned_once_and_recorded(flavour, refuse, given_up):
    with MockServer(flavour=flavour) as server:
        server.refuse, model = refuse, ServerModel(server.url)
        made = model.complete([PROMPT] * 5)
        assert {(each.text, each.ending) for each in made} == {("3", "done")}
        first = server.chats[0]
        server.requests.clear()
        made += model.complete([PROMPT] * 5)
    given_up = given_up | (first.keys() - STANDARD_FIELDS if flavour == "plain" else set())
    assert [first.keys() - chat.keys() for chat in server.chats] == [given_up] * 5
    assert all(name in each.note for each in made for name in given_up - {"max_tokens"})


def test_hidden_reasoning_gets_room_and_sampled_answers_say_so():
    with MockServer(flavour="plain") as server:
        server.refuse, server.reasoning, server.reasoning_field = openai, THOUGHT * 5, None
        (made, *_) = answers(server)
    assert (made.text, made.ending, "may vary" in made.note) == ("3", "done", True)


def test_a_refusal_that_leaving_a_field_out_does_not_cure_is_reported_and_not_remembered():
    with MockServer() as server:
        server.refuse = lambda body: "The temperature in here is too high."
        model = ServerModel(server.url)
        assert model.complete([PROMPT])[0].ending == "error"
        server.refuse = lambda body: None
        model.complete([PROMPT])
    assert server.chats[-1]["temperature"] == 0


def test_the_options_are_those_of_the_first_token_that_is_no_space():
    with MockServer(lambda messages: " 2") as server:
        server.likeliest = {" ": {" ": 0.9, "1": 0.1}, "2": {"2": 0.75, "1": 0.25}}
        (made,) = answers(server, prompts=[replace(PROMPT, options=("1", "2"))])
    assert made.probabilities == (0.25, 0.75)


def test_a_key_that_only_chat_accepts_works_and_a_wrong_one_does_not_pass_the_test():
    with MockServer(flavour="plain", api_key="right-key") as server:
        server.fail_always(401, path=MODELS)
        good, bad = (ServerModel(server.url, "mock-model", key) for key in ("right-key", "wrong"))
        assert (good.complete([PROMPT])[0].text, good.check().ok) == ("3", True)
        assert (bad.check().ok, "refused the API key" in bad.check().message) == (False, True)


def test_a_name_that_is_not_listed_is_tried():
    with MockServer(flavour="plain") as server:
        server.unlisted = ("alias",)
        assert answers(server, "alias")[0].text == "3"
        assert "no model named “other”. Choose from: mock-model" in answers(server, "other")[0].note


def test_of_several_models_none_is_taken_unasked():
    with MockServer(models=("a", "b")) as server:
        assert "none was chosen. Choose from: a, b" in answers(server)[0].note
    assert server.chats == []


def test_ollama_is_told_not_to_think():
    with MockServer(flavour="ollama") as server:
        answers(server)
    assert {chat["reasoning_effort"] for chat in server.chats} == {"none"}


@pytest.mark.parametrize("name", ["7", "1234567890"])
def test_a_prompt_that_ollama_halved_is_not_scored_and_a_short_one_is(name):
    line = f"From node {name} to node {name};\n"
    per_line = len(tokens(line))
    with MockServer(flavour="ollama", context=1000) as server:
        server.kept = lambda context: context // 2 + 2
        prompts = [PromptText(line * (size // per_line), "", "?") for size in (490, 1020, 5000)]
        assert [m.ending for m in answers(server, prompts=prompts)] == [
            "done",
            "too_long",
            "too_long",
        ]


def test_llama_cpp_gives_its_context_in_props():
    with MockServer(flavour="llama.cpp", context=4096) as server:
        model = ServerModel(server.url)
        size = model.measure(PROMPT)
        assert (size.context, size.estimated, model.complete([PROMPT])[0].text) == (4096, True, "3")
    assert model.info.engine == "llama.cpp"
