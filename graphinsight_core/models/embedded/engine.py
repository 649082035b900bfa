"""A loaded model, with a prefix cache for each of the last few descriptions."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import product
from pathlib import Path
from typing import Any

import torch
from numpy.typing import NDArray
from transformers import GradientCheckpointingLayer

from graphinsight_core.models.embedded.attention import QuestionAttention
from graphinsight_core.models.embedded.chat import PromptTokens, common_length
from graphinsight_core.models.embedded.interruptions import (
    StoppedError,
    UnusableModelError,
    check_stop,
)
from graphinsight_core.models.embedded.network import load_network
from graphinsight_core.models.embedded.packed import TOKENS_PER_PASS, BatchedPrefixCache
from graphinsight_core.models.embedded.plain import PlainPrefixCache
from graphinsight_core.models.embedded.reply import Reply
from graphinsight_core.models.protocol import Watch

PrefixCache = BatchedPrefixCache | PlainPrefixCache

# Caches may take the memory that compact weights save, within these bounds.
LEAST_CACHE_BYTES = 800_000_000
MOST_CACHE_BYTES = 3_000_000_000


class Engine:
    """For one thread at a time."""

    def __init__(self, folder: Path, watch: Watch, device: str, precision: str) -> None:
        self._network = load_network(folder, watch, device, precision)
        self.device = str(self._network.module.device.type)
        saved = 2 * self._network.parameters if self._network.compact else 0
        self._cache_bytes = min(max(saved, LEAST_CACHE_BYTES), MOST_CACHE_BYTES)
        self._caches: dict[tuple[int, ...], PrefixCache] = {}  # the last used comes last

    def answer(self, replies: Sequence[Reply], watch: Watch) -> None:
        groups: dict[tuple[int, ...], list[Reply]] = {}
        for reply in replies:
            if reply.ending is None:
                start = reply.prompt_tokens.shared if self._network.caches_prefixes else ()
                groups.setdefault(start, []).append(reply)
        with torch.inference_mode(), self._stoppable(watch):
            for start, group in groups.items():
                cache = self._begun(start)
                for reply in group:
                    reply.cached_tokens = cache.length if reply is group[0] else len(start)
                self._read(cache, start, watch)
                watch.on_progress("Answering", None)
                cache.answer(group)

    def read_ahead(self, prompt: PromptTokens, watch: Watch) -> None:
        if self._network.caches_prefixes:
            with torch.inference_mode(), self._stoppable(watch):
                self._read(self._begun(prompt.shared), prompt.shared, watch)

    def every_head(self) -> list[tuple[int, int]]:
        """Each as its layer and its number there."""
        if not self._network.packed:
            raise UnusableModelError(
                "The attention of this model's architecture cannot be read. Choose another model."
            )
        config = self._network.module.config
        return list(product(range(config.num_hidden_layers), range(config.num_attention_heads)))

    def attention(
        self, prompt: PromptTokens, heads: Sequence[tuple[int, int]], rows: int, watch: Watch
    ) -> tuple[NDArray[Any], int]:
        """The heads' attention from the last `rows` tokens, and how many tokens were cached."""
        noted = QuestionAttention(heads, range(len(prompt))[-min(rows, len(prompt.own)) :])
        with torch.inference_mode(), self._stoppable(watch):
            cache = self._begun(prompt.shared, noted.layers)
            assert isinstance(cache, BatchedPrefixCache)
            cached = cache.length
            self._read(cache, prompt.shared, watch)
            cache.attend(prompt.own, noted)
        return noted.weights.numpy(), cached

    def _begun(self, tokens: tuple[int, ...], layers: int | None = None) -> PrefixCache:
        """A cache of as many of these tokens as have been read, here or in another description."""
        module, known = self._network.module, self._caches.pop(tokens, None)
        if not self._network.packed:
            return known or PlainPrefixCache(module)
        layers = layers or module.config.num_hidden_layers
        if isinstance(known, BatchedPrefixCache) and known.layers >= layers:
            return known
        cache = BatchedPrefixCache(module, len(tokens), layers)
        shared = {
            min(common_length(tokens, read), other.length): other
            for read, other in self._caches.items()
            if isinstance(other, BatchedPrefixCache) and other.layers >= layers
        }
        if shared:
            cache.start_like(shared[max(shared)], max(shared))
        return cache

    def _read(self, cache: PrefixCache, tokens: tuple[int, ...], watch: Watch) -> None:
        try:
            for start in range(cache.length, len(tokens), TOKENS_PER_PASS):
                watch.on_progress("Reading the description", start / len(tokens))
                cache.read(tokens[start : start + TOKENS_PER_PASS])
                self._make_room(cache.nbytes)
        except StoppedError:
            # It may have stopped between layers. Only slots that are written in place survive that.
            if self._network.packed:
                self._make_room(cache.nbytes)
                self._caches[tokens] = cache
            raise
        self._caches[tokens] = cache

    def _make_room(self, nbytes: int) -> None:
        caches = self._caches
        while caches and nbytes + sum(r.nbytes for r in caches.values()) > self._cache_bytes:
            del caches[next(iter(caches))]

    @contextmanager
    def _stoppable(self, watch: Watch) -> Iterator[None]:
        """Look for a stop before each layer, since a whole pass can take many seconds."""
        module = self._network.module
        layers = (part for part in module.modules() if isinstance(part, GradientCheckpointingLayer))
        with ExitStack() as hooks:
            for part in (module, *layers):
                hooks.enter_context(part.register_forward_pre_hook(lambda *_: check_stop(watch)))
            yield
