"""The models that a server lists, the choice of one, and what is known of it."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal

from graphinsight_core.models.server import faults
from graphinsight_core.models.server.connection import Connection
from graphinsight_core.models.server.loose_json import pick

Engine = Literal["vLLM", "Ollama", "llama.cpp", "OpenAI-compatible server"]
OTHER: Engine = "OpenAI-compatible server"
_CONTEXT_KEYS = ("max_model_len", "context_length", "context_window")
_OLLAMA_SLOTS = 4
_RELEASE = re.compile(r"([-@]\d{4}[\d-]*|-latest|:[a-z]+)$")  # as in gpt-4o-2024-08-06


@dataclass(frozen=True)
class Served:
    name: str
    engine: Engine = OTHER
    context: int | None = None
    slots: int | None = None  # it queues any more requests, and a long queue looks like silence
    listed: bool = True  # else it is only tried, and may not be there
    others: dict[str, str] = field(default_factory=dict)  # each listed name's weights, if given
    # The rest is learned from its refusals and its replies.
    refused: frozenset[str] = frozenset()  # settings of a request
    reasons: bool = False  # it thinks before it answers, and cannot be told not to
    replies_as: str = ""  # the name that its replies give

    @property
    def resolved(self) -> str:
        """What has answered. vLLM can serve any weights under any name, so those come first."""
        return self.others.get(self.replies_as) or self.replies_as

    def is_another_model(self, name: str) -> bool:
        """Whether the list shows that this name is no alias of the model that was asked for."""
        if not self.listed or name not in self.others:
            return False
        same_weights = self.others[name] and self.others[name] == self.others[self.name]
        return not same_weights and _RELEASE.sub("", name) != _RELEASE.sub("", self.name)


async def list_models(connection: Connection, name: str | None) -> dict[str, Served]:
    """The server's models by name. Empty if it shows no list, and `name` can be tried."""
    try:
        listing = await connection.fetch("/models")
    except faults.ServerError as error:
        if name and error.status in (400, 401, 403, 404, 405):  # a key may be good for chat alone
            return {}
        raise
    if isinstance(listing, dict) and "data" in listing:
        listing = listing["data"] or []  # null on an Ollama without models
    if not isinstance(listing, list):
        raise faults.malformed(connection.address)
    cards = {id_: card for card in listing if (id_ := pick(str, card, "id"))}
    owners = {pick(str, card, "owned_by") for card in cards.values()}
    weights = {id_: pick(str, card, "root") or "" for id_, card in cards.items()}
    contexts = {id_: _context(card) for id_, card in cards.items()}
    engine, slots = OTHER, None
    if "vllm" in owners:
        engine = "vLLM"
    elif "llamacpp" in owners:
        props = await connection.look_up("/props")
        engine, slots = "llama.cpp", pick(int, props, "total_slots")
        contexts = dict.fromkeys(cards, pick(int, props, "default_generation_settings", "n_ctx"))
    elif (loaded := await _loaded_in_ollama(connection)) is not None:
        engine, slots, contexts = "Ollama", _OLLAMA_SLOTS, loaded
    return {id_: Served(id_, engine, contexts.get(id_), slots, others=weights) for id_ in cards}


def choose(models: dict[str, Served], name: str | None) -> Served | None:
    """The model of this name, or else the server's only one; None if that is not clear."""
    first = next(iter(models.values()), None)
    if name is None:
        return first if len(models) == 1 else None
    listed = models.get(name) or models.get(f"{name}:latest")  # Ollama's implied tag
    return listed or replace(first or Served(name), name=name, context=None, listed=False)


async def with_context(connection: Connection, served: Served) -> Served:
    """Ollama states a model's context only once a request has loaded it, and may reload it."""
    if served.engine != "Ollama":
        return served
    loaded = await _loaded_in_ollama(connection) or {}
    return replace(served, context=loaded.get(served.name) or served.context)


async def _loaded_in_ollama(connection: Connection) -> dict[str, int | None] | None:
    """The context of each loaded model, or None if the server is not Ollama."""
    loaded = pick(list, await connection.look_up("/api/ps"), "models")
    if loaded is None:
        return None
    return {pick(str, card, "name") or "": _context(card) for card in loaded}


def _context(card: object) -> int | None:
    return next(filter(None, (pick(int, card, key) for key in _CONTEXT_KEYS)), None)
