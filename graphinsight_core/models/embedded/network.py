"""Loads a model's weights, safely, in the form that runs fastest here."""

from dataclasses import dataclass
from math import prod
from pathlib import Path
from threading import Lock
from typing import Any

import psutil
import torch
import transformers
from safetensors import SafetensorError, safe_open

from graphinsight_core.models.embedded import attention, compact_linear
from graphinsight_core.models.embedded.folder import CONFIG, damaged, read_settings, weight_files
from graphinsight_core.models.embedded.interruptions import UnusableModelError
from graphinsight_core.models.embedded.plain import continues_from_cache
from graphinsight_core.models.protocol import Watch

# Architectures whose only mixing of tokens is plain attention. Each is tested against transformers.
PACKED_ARCHITECTURES = ("granite", "llama", "mistral", "olmo2", "qwen2", "qwen3", "smollm3")
STORED_IN_16_BITS = {"BF16": torch.bfloat16, "F16": torch.float16}

# `from_pretrained` changes torch's defaults for the whole process while it runs.
_loading = Lock()


@dataclass(frozen=True)
class Network:
    module: Any  # a transformers model for causal language modelling
    parameters: int
    packed: bool  # whether it takes many questions in one pass
    compact: bool  # whether its weights are held in 16 bits
    caches_prefixes: bool  # whether a description can be read before its questions


def read_config(folder: Path) -> Any:
    """Refuse, before any weights are fetched, a model that will not be run."""
    settings = read_settings(folder, CONFIG)
    architecture = settings.get("model_type")
    if architecture not in transformers.CONFIG_MAPPING:
        raise UnusableModelError(
            "This model needs its publisher's own code, which is never run here. Choose a model "
            "that transformers supports."
            if "auto_map" in settings
            else f"Transformers does not know this model's architecture, {architecture}. Upgrade "
            "transformers, or choose another model."
        )
    if "quantization_config" in settings or "transformers_weights" in settings:
        raise UnusableModelError(
            "This model's weights are quantised or repackaged. Choose the publisher's original, "
            "or run this one on a server."
        )
    config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
    if type(config) not in transformers.MODEL_FOR_CAUSAL_LM_MAPPING:
        raise UnusableModelError(
            f"This is not a chat model: its architecture, {architecture}, does not continue text. "
            "Choose one tuned for chat; their names often end in Instruct."
        )
    return config


def convert_tokenizer(folder: Path) -> str:
    """The text of the tokenizer.json that an older model lacks."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    return str(tokenizer.backend_tokenizer.to_str())


def best_device() -> str:
    return str(torch.accelerator.current_accelerator(check_available=True) or "cpu")


def best_precision(folder: Path, device: str) -> str:
    """Bfloat16 where the processor multiplies it itself and the weights ship in it."""
    is_native = device == "cpu" and compact_linear.has_bfloat16()
    suits = is_native and _survey(folder)[1] == torch.bfloat16 and _can_pack(read_config(folder))
    return "bfloat16" if suits else "float32"


def load_network(folder: Path, watch: Watch, device: str, precision: str) -> Network:
    config, on_cpu = read_config(folder), device == "cpu"
    torch.zeros(1, device=device)  # fails before the weights are read, if it is going to
    parameters, stored = _survey(folder)
    packed = _can_pack(config)
    dtype = getattr(torch, precision)
    can_widen = packed and on_cpu and stored != torch.float32 and compact_linear.is_available()
    widens = can_widen and dtype == torch.float32
    compact = widens or dtype == torch.bfloat16
    if on_cpu and parameters * (2 if compact else 4) > psutil.virtual_memory().total:
        raise MemoryError
    module = _read_weights(folder, config, stored if widens else dtype, packed)
    if widens:
        compact_linear.replace_linears(module, compact_linear.float32_product, watch)
        module.model.embed_tokens = compact_linear.CompactEmbedding(
            module.model.embed_tokens.weight
        )
        module.float()
    elif compact and packed and on_cpu and compact_linear.has_bfloat16():
        compact_linear.replace_linears(module.model, compact_linear.bfloat16_product, watch)
    module.to(device)  # not to bfloat16 as well, which would round the positions' frequencies
    reusable = packed or (not _positions_depend_on_length(config) and continues_from_cache(module))
    return Network(module, parameters, packed, compact, reusable)


def _positions_depend_on_length(config: Any) -> bool:
    """Such a model encodes a description differently according to how much follows it."""
    rope = str(getattr(config.get_text_config(), "rope_parameters", ""))
    return "dynamic" in rope or "longrope" in rope


def _can_pack(config: Any) -> bool:
    return (
        config.model_type in PACKED_ARCHITECTURES
        and getattr(config, "sliding_window", None) is None
        and not _positions_depend_on_length(config)
    )


def _survey(folder: Path) -> tuple[int, torch.dtype]:
    """Count the weights, and find the narrowest type that holds them all as they are stored."""
    parameters, kinds = 0, set()
    for file in weight_files(folder):
        try:
            with safe_open(folder / file, "pt") as weights:
                for tensor in map(weights.get_slice, weights.keys()):
                    parameters += prod(tensor.get_shape())
                    kinds.add(STORED_IN_16_BITS.get(tensor.get_dtype(), torch.float32))
        except SafetensorError as error:
            raise damaged(folder / file) from error
    return parameters, kinds.pop() if len(kinds) == 1 else torch.float32


def _read_weights(folder: Path, config: Any, dtype: torch.dtype, packed: bool) -> Any:
    transformers.logging.disable_progress_bar()
    architecture: Any = transformers.MODEL_FOR_CAUSAL_LM_MAPPING[type(config)]
    caps_scores = getattr(config.get_text_config(), "attn_logit_softcapping", None)
    plain_attention = "sdpa" if architecture._supports_sdpa and not caps_scores else "eager"
    with _loading:
        loaded: Any = transformers.AutoModelForCausalLM.from_pretrained(
            folder,
            config=config,
            dtype=dtype,
            # Always named, because a model's own settings may name a kernel to be downloaded.
            attn_implementation=attention.NAME if packed else plain_attention,
            use_safetensors=True,
            trust_remote_code=False,
            local_files_only=True,
            output_loading_info=True,
        )
    module, report = loaded
    if report["missing_keys"]:  # transformers would fill them with random numbers
        raise UnusableModelError(
            f"This model's files lack some weights, such as {min(report['missing_keys'])}. "
            "Fetch it again, or choose another model."
        )
    # The publisher's sampling and penalties would make replies other than greedy.
    module.generation_config = transformers.GenerationConfig()
    return module
