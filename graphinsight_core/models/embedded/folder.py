"""A model's files on disk. Nothing here touches the network."""

import json
import os
import re
from pathlib import Path
from typing import Any

from graphinsight_core.models.embedded.interruptions import UnusableModelError

CONFIG = "config.json"
WEIGHTS = "model.safetensors"
WEIGHTS_INDEX = "model.safetensors.index.json"


def find_folder(name: str) -> Path | None:
    """The folder of that name, or the one in the Hugging Face cache; it may be incomplete."""
    from huggingface_hub import try_to_load_from_cache

    if (folder := own_folder(name)) is not None:
        return folder
    try:
        config = try_to_load_from_cache(name, CONFIG)
    except ValueError:  # not of the form of a model's name
        return None
    return Path(config).parent if isinstance(config, str) else None


def own_folder(name: str) -> Path | None:
    # Unlike Path's methods, these two never raise, whatever was typed.
    folder = os.path.expanduser(name)  # noqa: PTH111
    return Path(folder) if os.path.isdir(folder) else None  # noqa: PTH112


def read_settings(folder: Path, file: str) -> dict[str, Any]:
    """One of a model's JSON files; empty where the model has no such file."""
    if not (folder / file).is_file():
        return {}
    try:
        return dict(json.loads((folder / file).read_text(encoding="utf-8")))
    except (ValueError, TypeError) as error:
        raise damaged(folder / file) from error


def damaged(file: Path) -> UnusableModelError:
    # In the Hugging Face cache the file is a link, and deleting that would leave the damage.
    model = file.parents[2] if file.parent.parent.name == "snapshots" else file.parent
    return UnusableModelError(f"{file.name} is damaged. Delete {model} and fetch the model again.")


def weight_files(folder: Path) -> list[str]:
    shards = read_settings(folder, WEIGHTS_INDEX).get("weight_map", {})
    if not all(re.fullmatch(r"[\w.-]+\.safetensors", shard) for shard in shards.values()):
        raise damaged(folder / WEIGHTS_INDEX)
    return sorted(set(shards.values())) or [WEIGHTS]


def is_complete(folder: Path) -> bool:
    needed = (CONFIG, "tokenizer_config.json", *weight_files(folder))
    return all((folder / file).is_file() for file in needed)


def context_length(folder: Path) -> int | None:
    config = read_settings(folder, CONFIG)
    config = config.get("text_config") or config
    names = ("max_position_embeddings", "n_positions", "max_seq_len", "seq_length")
    return next((config[name] for name in names if isinstance(config.get(name), int)), None)
