"""The models that a server lists, and what is sent to one for a prompt."""

from dataclasses import dataclass, replace
from typing import Literal

from graphinsight_core.models.protocol import LIKELIEST, PromptText
from graphinsight_core.models.server import faults
from graphinsight_core.models.server.connection import Connection
from graphinsight_core.models.server.loose_json import pick

Engine = Literal["vLLM", "Ollama", "OpenAI-compatible server"]
OTHER: Engine = "OpenAI-compatible server"
_CONTEXT_KEYS = ("max_model_len", "context_length", "context_window")
# Without a stem, a model restates the question and explains itself before it answers.
_SENTENCE_TOKENS = 256
_GREEDY = {"temperature": 0, "top_p": 1}
# vLLM takes what is left out from the model's generation_config.json.
_VLLM_GREEDY = {"repetition_penalty": 1, "presence_penalty": 0, "frequency_penalty": 0}


@dataclass(frozen=True)
class Served:
    name: str
    engine: Engine = OTHER
    context: int | None = None


async def list_models(connection: Connection, name: str | None) -> dict[str, Served]:
    """The server's models by name. One that keeps no list is taken to have `name`."""
    try:
        listing = await connection.get("/models")
    except faults.ServerError as error:
        if name and error.status in (404, 405):
            return {name: Served(name)}
        raise
    if isinstance(listing, dict) and "data" in listing:
        listing = listing["data"] or []  # null on an Ollama without models
    if not isinstance(listing, list):
        raise faults.malformed(connection.address)
    cards = {id_: card for card in listing if (id_ := pick(str, card, "id"))}
    if any(card.get("owned_by") == "vllm" for card in cards.values()):
        return {id_: Served(id_, "vLLM", _context(card)) for id_, card in cards.items()}
    if (loaded := await _loaded_in_ollama(connection)) is not None:
        return {id_: Served(id_, "Ollama", loaded.get(id_)) for id_ in cards}
    return {id_: Served(id_, OTHER, _context(card)) for id_, card in cards.items()}


def choose(models: dict[str, Served], name: str | None) -> Served | None:
    if name is None:
        return next(iter(models.values()), None)
    return models.get(name) or models.get(f"{name}:latest")  # Ollama's implied tag


async def with_context(connection: Connection, served: Served) -> Served:
    """Ollama states a model's context only once a request has loaded it."""
    if served.engine != "Ollama" or served.context:
        return served
    loaded = await _loaded_in_ollama(connection) or {}
    return replace(served, context=loaded.get(served.name))


async def _loaded_in_ollama(connection: Connection) -> dict[str | None, int | None] | None:
    """The context of each loaded model, or None if the server is not Ollama."""
    try:
        loaded = pick(list, await connection.get(f"{connection.address.root}/api/ps"), "models")
    except faults.ServerError:
        return None
    return None if loaded is None else {pick(str, card, "name"): _context(card) for card in loaded}


def _context(card: object) -> int | None:
    return next(filter(None, (pick(int, card, key) for key in _CONTEXT_KEYS)), None)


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
