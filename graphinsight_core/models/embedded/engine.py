"""A loaded model, with a prefix cache for each of the last few descriptions."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import torch
from transformers import GradientCheckpointingLayer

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

    def __init__(self, folder: Path, watch: Watch, device: str) -> None:
        self._network = load_network(folder, watch, device)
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

    def attention(self, prompt: PromptTokens, reply: Sequence[int], watch: Watch) -> list[float]:
        """A share for each token of the prompt."""
        if not self._network.packed:
            raise UnusableModelError("Attention cannot be shown for this model's architecture.")
        with torch.inference_mode(), self._stoppable(watch):
            self._read(cache := self._begun(prompt.shared), prompt.shared, watch)
            assert isinstance(cache, BatchedPrefixCache)
            watch.on_progress("Following the reply", None)
            return cache.attention(prompt.own, reply)[: len(prompt)]

    def _begun(self, tokens: tuple[int, ...]) -> PrefixCache:
        """A cache of as many of these tokens as have been read, here or in another description."""
        if cache := self._caches.pop(tokens, None):
            return cache
        if not self._network.packed:
            return PlainPrefixCache(self._network.module)
        cache = BatchedPrefixCache(self._network.module, len(tokens))
        shared = {
            min(common_length(tokens, read), other.length): other
            for read, other in self._caches.items()
        }
        if isinstance(nearest := shared.get(max(shared, default=0)), BatchedPrefixCache):
            cache.start_like(nearest, max(shared))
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
