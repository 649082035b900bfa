"""Attention over a cache that is written in place and shared by many questions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from transformers import AttentionInterface

NAME = "graphinsight_shared_cache"
# What a mask hides is computed all the same. So a long pass attends in parts of this many tokens,
# and each part is given only the slots up to its own last one.
TOKENS_PER_PART = 192


class LastLayerError(Exception):
    """Ends a pass that has been through every layer that it needs."""


class QuestionAttention:
    """Notes some heads' attention from the question's slots alone, as [head, from, to]."""

    def __init__(self, heads: Sequence[tuple[int, int]], question: range) -> None:
        self.weights = torch.zeros(len(heads), len(question), question.stop)
        self.layers = 1 + max(layer for layer, _ in heads)
        self._heads, self._question = heads, question

    def add(self, layer: int, query: Tensor, keys: Tensor, now: "Pass", scaling: float) -> None:
        """A head at a time, so that only its rows for the question are ever held."""
        offset = now.slots.start - self._question.start
        rows = range(max(0, -offset), len(now.slots))  # those of this pass that are the question's
        sharing_keys = query.shape[1] // keys.shape[1]
        for number, (its_layer, head) in enumerate(self._heads):
            if its_layer == layer and rows:
                asking, mask = query[0, head, rows.start :], now.mask[rows.start : rows.stop]
                scores = asking.float() @ keys[0, head // sharing_keys].float().T * scaling + mask
                noted = self.weights[number, offset + rows.start : offset + rows.stop]
                noted[:, : now.slots.stop] = scores.softmax(-1).cpu()


class KeyValues:
    """Each layer's keys and values by slot, as [keys or values, head, slot, channel]."""

    def __init__(self, capacity: int) -> None:
        self._layers: dict[int, Tensor] = {}
        self.capacity = capacity

    @property
    def nbytes(self) -> int:
        return sum(layer.nbytes for layer in self._layers.values())

    def resize(self, capacity: int) -> None:
        """A layer at a time, so that the cache is never held twice."""
        for index, old in self._layers.items():
            if old.shape[2] != capacity:
                kept = min(capacity, old.shape[2])
                self._layers[index] = old.new_empty(*old.shape[:2], capacity, old.shape[3])
                self._layers[index][:, :, :kept] = old[:, :, :kept]
        self.capacity = capacity

    def copy_from(self, other: "KeyValues", slots: int, layers: int) -> None:
        for index, layer in list(other._layers.items())[:layers]:
            self.write(index, range(slots), layer[:1, :, :slots], layer[1:, :, :slots])

    def write(self, layer: int, slots: range, keys: Tensor, values: Tensor) -> Tensor:
        """Return the layer's cache up to the last of these slots."""
        if layer not in self._layers:
            self._layers[layer] = keys.new_empty(2, keys.shape[1], self.capacity, keys.shape[3])
        cache = self._layers[layer][:, :, : slots.stop]
        cache[:1, :, slots.start :] = keys
        cache[1:, :, slots.start :] = values
        return cache


@dataclass(frozen=True)
class Pass:
    """What the attention layers need to know of one pass through the network."""

    cache: KeyValues
    slots: range
    mask: Tensor  # additive, as [slot of this pass, slot that it may see]
    layers: int | None = None  # where no token is to be predicted, how many layers are needed
    noted: QuestionAttention | None = None


def attend(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: None,
    *,
    scaling: float,
    shared_pass: Pass,
    **_: Any,
) -> tuple[Tensor, None]:
    cache = shared_pass.cache.write(module.layer_idx, shared_pass.slots, key, value)
    if shared_pass.noted:
        shared_pass.noted.add(module.layer_idx, query, cache[:1], shared_pass, scaling)
    if module.layer_idx + 1 == shared_pass.layers:
        raise LastLayerError
    outputs = []
    for start in range(0, len(shared_pass.slots), TOKENS_PER_PART):
        part = slice(start, start + TOKENS_PER_PART)
        seen = shared_pass.slots[part].stop
        # As [head with keys, head that shares them, slot, channel], with nothing copied.
        asking = query[0, :, part].unflatten(0, (key.shape[1], -1))
        keys, values = cache[:, :, None, :seen].expand(-1, -1, asking.shape[1], -1, -1)
        output = torch.nn.functional.scaled_dot_product_attention(
            asking, keys, values, shared_pass.mask[part, :seen], scale=scaling
        )
        outputs.append(output.permute(2, 0, 1, 3))
    return torch.cat(outputs).flatten(1, 2)[None], None


AttentionInterface.register(NAME, attend)
