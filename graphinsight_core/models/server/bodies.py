"""What is sent for a prompt, and what to leave out when the server refuses it."""

import json
import re
from dataclasses import replace

from graphinsight_core.models.protocol import LIKELIEST, Message, PromptText
from graphinsight_core.models.server.catalogue import OTHER, Engine, Served
from graphinsight_core.models.server.faults import ServerError

RANK = "data_parallel_rank"  # sent as a header, and refused under this name
PREFILL = "continue_final_message"
GREETING = PromptText("", "", "Say hello.", max_tokens=1)
# Without a prefill, a model restates the question and explains itself before it answers.
_SENTENCE_TOKENS = 256
_THINKING_TOKENS = 4096
# All that can change a greedy answer is sent, or a model's own files would set it.
_GREEDY = {"top_p": 1, "temperature": 0, "presence_penalty": 0, "frequency_penalty": 0}
_BY_ENGINE: dict[Engine, dict[str, object]] = {
    "vLLM": {"repetition_penalty": 1},
    "llama.cpp": {
        "repeat_penalty": 1,
        "dry_multiplier": 0,
        "xtc_probability": 0,
        "typical_p": 1,
        "mirostat": 0,
    },
    "Ollama": {"reasoning_effort": "none"},
    OTHER: {
        "repetition_penalty": 1,
        "repeat_penalty": 1,
        # OpenRouter would cut out a long prompt's middle, and a proxy may hide that it is there.
        "plugins": [{"id": "context-compression", "enabled": False}],
    },
}
_NEEDED = {"model", "messages", "stream", "max_completion_tokens"}
_PARTS_OF_OTHERS = {"add_generation_prompt", "top_logprobs"}
_OTHER_WORDS = {  # by which a refusal names a setting
    "chat_template_kwargs": "chat_template",
    "reasoning_effort": "reasoning|think",
    PREFILL: "add_generation_prompt",
    "logprobs": "top_logprobs",
    "stream_options": "include_usage",
    "response_format": "schema|grammar|structured",
    "presence_penalty": "penalt",
    "frequency_penalty": "penalt",
}


def adapt(prompt: PromptText, served: Served) -> PromptText:
    """The prompt as this model can take it. Only vLLM continues a reply's first words.

    A prefill or a stop string would land inside a model's reasoning, so one that reasons gets none.
    """
    if served.engine == "vLLM" and not served.reasons and PREFILL not in served.refused:
        return prompt
    room = prompt.max_tokens + (_THINKING_TOKENS if served.reasons else _SENTENCE_TOKENS)
    return replace(prompt, prefill="", stop=(), options=(), max_tokens=room)


def lengthened(prompt: PromptText) -> PromptText:
    """With a few more words in the message that a server would cut first."""
    chat = list(prompt.chat)
    oldest = next((place for place, each in enumerate(chat) if each.role != "system"), 0)
    chat[oldest] = Message(chat[oldest].role, f"{chat[oldest].content}\nOne two three four.")
    return replace(prompt, messages=tuple(chat), max_tokens=1)


def conversation(prompt: PromptText, served: Served) -> dict[str, object]:
    """All that decides the prompt's tokens, so /tokenize counts what the model will read."""
    body: dict[str, object] = {"model": served.name, "messages": prompt.as_dicts()}
    if served.engine == "vLLM" and "chat_template_kwargs" not in served.refused:
        body["chat_template_kwargs"] = {"enable_thinking": False}
    if prompt.prefill:
        body |= {PREFILL: True, "add_generation_prompt": False}
    return body


def chat_request(prompt: PromptText, served: Served) -> dict[str, object]:
    limit = "max_completion_tokens" if "max_tokens" in served.refused else "max_tokens"
    body = {
        **conversation(prompt, served),
        **_BY_ENGINE[served.engine],
        **_GREEDY,
        limit: prompt.max_tokens,
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    if prompt.stop:
        body["stop"] = list(prompt.stop)
    if prompt.options and "logprobs" not in served.refused:
        body |= {"logprobs": True, "top_logprobs": LIKELIEST}
    if prompt.form:
        schema = {"name": "answer", "strict": True, "schema": json.loads(prompt.form)}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    return {key: value for key, value in body.items() if key not in served.refused}


def refused_setting(error: ServerError, prompt: PromptText, served: Served) -> str | None:
    """The setting to do without. Of two, as in "not both temperature and top_p", the first sent."""
    kept = _NEEDED | _PARTS_OF_OTHERS | served.refused
    sent = [key for key in (*chat_request(prompt, served), RANK) if key not in kept]
    message = error.message.lower()
    named = [key for key in sent if re.search(rf"\b{key}\b", message)]
    named += [key for key in sent if key in _OTHER_WORDS and re.search(_OTHER_WORDS[key], message)]
    if served.engine == OTHER and error.status in (400, 422):
        # A strict server may not say which field it does not know, so ours go one by one.
        named += [key for key in sent if key in _BY_ENGINE[OTHER]]
    return next(iter(named), None)
