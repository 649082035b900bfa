"""Answers one question at a time, by the means that every architecture supports."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import torch
from transformers import PreTrainedModel

from graphinsight_core.models.embedded.interruptions import check_stop
from graphinsight_core.models.embedded.reply import Reply
from graphinsight_core.models.protocol import Watch


class PlainReading:
    """A description's cache, copied for each question."""

    def __init__(self, network: PreTrainedModel) -> None:
        self.length = 0
        self._network = network
        self._cache: Any = None

    @property
    def nbytes(self) -> int:
        layers = getattr(self._cache, "layers", ())
        held = (value for layer in layers for value in vars(layer).values())
        return sum(value.nbytes for value in held if isinstance(value, torch.Tensor))

    def read(self, tokens: Sequence[int]) -> None:
        self._cache = self._forward(tokens, self._cache).cache
        self.length += len(tokens)

    def answer(self, replies: Sequence[Reply], watch: Watch) -> None:
        for reply in replies:
            cache, tokens = deepcopy(self._cache), list(reply.prompt_tokens.own)
            while reply.ending is None:
                check_stop(watch)
                output = self._forward(tokens, cache)
                cache, tokens = output.cache, [int(output.logits[0, -1].argmax())]
                reply.add(tokens[0])

    def _forward(self, tokens: Sequence[int], cache: Any) -> Any:
        ids = torch.tensor([tokens], device=self._network.device)
        return self._network(ids, cache=cache, use_cache=True, logits_to_keep=1)
