"""Answers one question at a time, by the means that every architecture supports."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import torch
from transformers import LogitsProcessorList, StoppingCriteriaList

from graphinsight_core.models.embedded.reply import Reply


@torch.inference_mode()
def continues_from_cache(module: Any) -> bool:
    """Whether reading in pieces gives what reading at once does. Some recurrent layers fail."""
    ids = torch.arange(10, 26, device=module.device)[None]
    whole = module(ids, use_cache=False).logits[0, -1]
    cache = getattr(module(ids[:, :12], use_cache=True), "cache", None)
    if cache is None:
        return False
    pieces = module(ids[:, 12:], cache=cache, use_cache=True).logits[0, -1]
    return bool(torch.allclose(whole, pieces, rtol=0, atol=1e-3 * float(whole.std())))


class PlainPrefixCache:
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

        def choose(ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
            if reply.ending is None:
                scores[0, reply.choose(scores[0])] = torch.inf
            return scores

        prompt = reply.prompt_tokens
        ids = torch.tensor([prompt.shared + prompt.own], device=self._module.device)
        self._module.generate(
            ids,
            attention_mask=torch.ones_like(ids),
            cache=deepcopy(self._cache),
            do_sample=False,
            max_new_tokens=reply.limit,
            logits_processor=LogitsProcessorList([choose]),
            stopping_criteria=StoppingCriteriaList([follow]),
        )
