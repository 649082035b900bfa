"""The models that a server lists, and the choice of one."""

from dataclasses import dataclass, field, replace
from typing import Literal

from graphinsight_core.models.server import faults
from graphinsight_core.models.server.abilities import Abilities
from graphinsight_core.models.server.connection import Connection
from graphinsight_core.models.server.loose_json import pick

Engine = Literal["vLLM", "Ollama", "llama.cpp", "OpenAI-compatible server"]
OTHER: Engine = "OpenAI-compatible server"
_CONTEXT_KEYS = ("max_model_len", "context_length", "context_window")


@dataclass(frozen=True)
class Served:
    name: str
    engine: Engine = OTHER
    context: int | None = None
    abilities: Abilities = field(default_factory=Abilities)
    listed: bool = True  # else it is only tried, and may not be there
    others: tuple[str, ...] = ()  # for one that is not listed, those that are


async def list_models(connection: Connection, name: str | None) -> dict[str, Served]:
    """The server's models by name. Empty if it shows no list, and `name` can be tried."""
    try:
        listing = await connection.get("/models")
    except faults.ServerError as error:
        if name and error.status in (401, 403, 404, 405):  # a key may be good for chat alone
            return {}
        raise
    if isinstance(listing, dict) and "data" in listing:
        listing = listing["data"] or []  # null on an Ollama without models
    if not isinstance(listing, list):
        raise faults.malformed(connection.address)
    cards = {id_: card for card in listing if (id_ := pick(str, card, "id"))}
    if any(card.get("owned_by") == "vllm" for card in cards.values()):
        return {id_: Served(id_, "vLLM", _context(card)) for id_, card in cards.items()}
    if any(card.get("owned_by") == "llamacpp" for card in cards.values()):
        context = await _context_in_llama_cpp(connection)
        return {id_: Served(id_, "llama.cpp", context) for id_ in cards}
    if (loaded := await _loaded_in_ollama(connection)) is not None:
        return {id_: Served(id_, "Ollama", loaded.get(id_)) for id_ in cards}
    return {id_: Served(id_, OTHER, _context(card)) for id_, card in cards.items()}


def choose(models: dict[str, Served], name: str | None) -> Served | None:
    """None where no name was given, and there is not just one model."""
    first = next(iter(models.values()), None)
    if name is None:
        return first if len(models) == 1 else None
    listed = models.get(name) or models.get(f"{name}:latest")  # Ollama's implied tag
    return listed or Served(
        name, first.engine if first else OTHER, listed=False, others=tuple(models)
    )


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


async def _context_in_llama_cpp(connection: Connection) -> int | None:
    try:
        props = await connection.get(f"{connection.address.root}/props")
    except faults.ServerError:
        return None
    return pick(int, props, "default_generation_settings", "n_ctx")


def _context(card: object) -> int | None:
    return next(filter(None, (pick(int, card, key) for key in _CONTEXT_KEYS)), None)
