"""What is sent for a prompt, given what the model can do."""

from dataclasses import replace

from graphinsight_core.models.protocol import LIKELIEST, PromptText
from graphinsight_core.models.server.catalogue import Served

# Without a prefill, a model restates the question and explains itself before it answers.
_SENTENCE_TOKENS = 256
_THINKING_TOKENS = 4096
_GREEDY = {"temperature": 0, "top_p": 1}
_BY_ENGINE: dict[str, dict[str, object]] = {
    # It takes what is left out from the model's generation_config.json.
    "vLLM": {"repetition_penalty": 1, "presence_penalty": 0, "frequency_penalty": 0},
    "Ollama": {"reasoning_effort": "none"},
}


def adapt(prompt: PromptText, served: Served) -> PromptText:
    """The prompt as this model can take it. Only vLLM continues a reply's first words.

    A prefill or a stop string would land inside a model's reasoning, so one that reasons gets none.
    """
    can = served.abilities
    if served.engine == "vLLM" and not can.reasons and "continue_final_message" not in can.refused:
        return prompt
    room = prompt.max_tokens + (_THINKING_TOKENS if can.reasons else _SENTENCE_TOKENS)
    return replace(prompt, prefill="", stop=(), options=(), max_tokens=room)


def conversation(prompt: PromptText, served: Served) -> dict[str, object]:
    """All that decides the prompt's tokens, so /tokenize counts what the model will read."""
    messages = [{"role": "user", "content": prompt.text}]
    body: dict[str, object] = {"model": served.name, "messages": messages}
    if served.engine == "vLLM" and "chat_template_kwargs" not in served.abilities.refused:
        body["chat_template_kwargs"] = {"enable_thinking": False}
    if prompt.prefill:
        messages.append({"role": "assistant", "content": prompt.prefill})
        body |= {"continue_final_message": True, "add_generation_prompt": False}
    return body


def chat_request(prompt: PromptText, served: Served, max_tokens: int) -> dict[str, object]:
    refused = served.abilities.refused
    wants_options = prompt.options and "logprobs" not in refused
    body = {
        **conversation(prompt, served),
        **_GREEDY,
        **_BY_ENGINE.get(served.engine, {}),
        **({"stop": list(prompt.stop)} if prompt.stop else {}),
        **({"logprobs": True, "top_logprobs": LIKELIEST} if wants_options else {}),
        "max_completion_tokens" if "max_tokens" in refused else "max_tokens": max_tokens,
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    return {key: value for key, value in body.items() if key not in refused}
