"""Answers one question at a time, by the means that every architecture supports."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import torch
from transformers import StoppingCriteriaList

from graphinsight_core.models.embedded.reply import Reply


class PlainReading:
    """Transformers' own cache of a description, copied for each question."""

    def __init__(self, module: Any) -> None:
        self.length = 0
        self._module = module
        self._cache: Any = None

    @property
    def nbytes(self) -> int:
        layers = getattr(self._cache, "layers", ())
        held = (value for layer in layers for value in vars(layer).values())
        return sum(value.nbytes for value in held if isinstance(value, torch.Tensor))

    def read(self, tokens: Sequence[int]) -> None:
        ids = torch.tensor([tokens], device=self._module.device)
        self._cache = self._module(ids, cache=self._cache, use_cache=True, logits_to_keep=1).cache
        self.length += len(tokens)

    def answer(self, replies: Sequence[Reply]) -> None:
        for reply in replies:
            self._generate(reply)

    def _generate(self, reply: Reply) -> None:
        def follow(ids: torch.Tensor, scores: object, **_: object) -> torch.Tensor:
            if reply.ending is None:  # on a GPU, transformers may run a step past the end
                reply.add(int(ids[0, -1]))
            return torch.tensor([reply.ending is not None], device=ids.device)

        prompt = reply.prompt_tokens
        ids = torch.tensor([prompt.shared + prompt.own], device=self._module.device)
        self._module.generate(
            ids,
            attention_mask=torch.ones_like(ids),
            cache=deepcopy(self._cache),
            do_sample=False,
            max_new_tokens=reply.limit,
            stopping_criteria=StoppingCriteriaList([follow]),
        )
