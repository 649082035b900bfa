"""What is sent for a prompt."""

from dataclasses import replace

from graphinsight_core.models.protocol import LIKELIEST, PromptText
from graphinsight_core.models.server.catalogue import Served

# Without a stem, a model restates the question and explains itself before it answers.
_SENTENCE_TOKENS = 256
_GREEDY = {"temperature": 0, "top_p": 1}
# vLLM takes what is left out from the model's generation_config.json.
_VLLM_GREEDY = {"repetition_penalty": 1, "presence_penalty": 0, "frequency_penalty": 0}


def adapt(prompt: PromptText, served: Served) -> PromptText:
    """The prompt as this server can take it: only vLLM continues a reply's first words."""
    if served.engine == "vLLM":
        return prompt
    room = prompt.max_tokens + _SENTENCE_TOKENS
    return replace(prompt, stem="", stop=(), options=(), max_tokens=room)


def conversation(prompt: PromptText, served: Served) -> dict[str, object]:
    """All that decides the prompt's tokens, so /tokenize counts what the model will read."""
    messages = [{"role": "user", "content": prompt.text}]
    body: dict[str, object] = {"model": served.name, "messages": messages}
    if served.engine == "vLLM":
        body["chat_template_kwargs"] = {"enable_thinking": False}
    if prompt.stem:
        messages.append({"role": "assistant", "content": prompt.stem})
        body |= {"continue_final_message": True, "add_generation_prompt": False}
    return body


def chat_request(prompt: PromptText, served: Served, max_tokens: int) -> dict[str, object]:
    return {
        **conversation(prompt, served),
        **_GREEDY,
        **(_VLLM_GREEDY if served.engine == "vLLM" else {}),
        **({"stop": list(prompt.stop)} if prompt.stop else {}),
        **({"logprobs": True, "top_logprobs": LIKELIEST} if prompt.options else {}),
        "max_tokens": max_tokens,
        "stream": True,
        "stream_options": {"include_usage": True},
    }
