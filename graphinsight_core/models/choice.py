"""Which model answers, and the one loaded copy of it that everyone shares."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from threading import Lock
from weakref import WeakValueDictionary

from graphinsight_core.errors import InputError
from graphinsight_core.locations import home_folder
from graphinsight_core.models.embedded import DEFAULT_MODEL, EmbeddedModel
from graphinsight_core.models.protocol import Model
from graphinsight_core.models.server import ServerModel
from graphinsight_core.models.server.loose_json import pick

_REMEMBERED = "model.json"


@dataclass(frozen=True)
class ModelChoice:
    """With a server, `model` names one of its models, and may be empty for its first."""

    model: str = ""
    server: str = field(default="", repr=False)  # an address may hold a password
    api_key: str = field(default="", repr=False)
    device: str = ""  # for the embedded model; empty takes a GPU where there is one


def configured_choice() -> ModelChoice:
    """What whoever started the program chose."""

    def setting(name: str) -> str:
        return os.environ.get(f"GRAPHINSIGHT_{name}", "").strip()

    return ModelChoice(setting("MODEL"), setting("SERVER"), setting("API_KEY"), setting("DEVICE"))


def remember_choice(choice: ModelChoice) -> None:
    """The model and the bare address: never a key or a password. Failing costs only the memory."""
    kept = {"model": choice.model, "server": choice.server and ServerModel(choice.server).url}
    with suppress(OSError):
        home_folder().mkdir(parents=True, exist_ok=True)
        (home_folder() / _REMEMBERED).write_text(json.dumps(kept), "utf-8")


def opening_choice() -> ModelChoice:
    """What the app starts on: what is configured, and where that is silent what was last chosen."""
    configured = configured_choice()
    with suppress(OSError, ValueError, InputError):
        kept = json.loads((home_folder() / _REMEMBERED).read_bytes())
        model, server = (pick(str, kept, key) or "" for key in ("model", "server"))
        url = server and ServerModel(server).url
        if not configured.model and not configured.server:
            return ModelChoice(model, url, device=configured.device)
        if not configured.model and url == ServerModel(configured.server).url:
            return replace(configured, model=model)
    return configured


def is_locked() -> bool:
    """Whether visitors must keep to the configured server and model."""
    return is_switched_on("GRAPHINSIGHT_LOCKED")


def is_switched_on(variable: str, default: str = "") -> bool:
    return os.environ.get(variable, default).strip().lower() not in ("", "0", "false", "no")


def with_server(configured: ModelChoice, server: str, api_key: str = "") -> ModelChoice:
    """The choice of another address. The configured secrets go only to the configured server."""
    if configured.server and ServerModel(server).url == ServerModel(configured.server).url:
        return replace(configured, api_key=api_key or configured.api_key)
    return replace(configured, server=server, api_key=api_key)


def given_choice(model: str | None, server: str | None, api_key: str | None = None) -> ModelChoice:
    """What a command or a program names, and for the rest what is configured."""
    choice = configured_choice()
    if server:
        # A key configured with no server is meant for the one that its owner names here.
        choice = with_server(choice, server, "" if choice.server else choice.api_key)
    return replace(
        choice, model=choice.model if model is None else model, api_key=api_key or choice.api_key
    )


_embedded: WeakValueDictionary[tuple[str, str], EmbeddedModel] = WeakValueDictionary()
_opening = Lock()


def model_for(choice: ModelChoice, concurrency: int = 32) -> Model:
    if choice.server:
        return ServerModel(
            choice.server, choice.model or None, choice.api_key or None, concurrency=concurrency
        )
    with _opening:
        return _shared_embedded(choice.model or DEFAULT_MODEL, choice.device)


@lru_cache(maxsize=1)
def _shared_embedded(name: str, device: str) -> EmbeddedModel:
    """The latest model stays loaded; an earlier one only while someone still holds it."""
    return _embedded.setdefault((name, device), EmbeddedModel(name, device))
