"""Attention over a cache that is written in place and shared by many questions."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from transformers import AttentionInterface

ROWS_PER_PASS = 16  # scores are held for this many of a reply's tokens at a time, a layer at a time
NAME = "graphinsight_shared_cache"


class AttentionTotals:
    """Adds up the attention of some slots' queries, over all layers and heads."""

    def __init__(self, slots: int) -> None:
        self._total = torch.zeros(slots)

    def add(self, queries: Tensor, keys: Tensor, mask: Tensor, scaling: float) -> None:
        weights = (queries @ keys.transpose(2, 3) * scaling + mask).softmax(-1)
        self._total[: keys.shape[2]] += weights.sum((0, 1, 2)).cpu()

    def shares(self) -> list[float]:
        return (self._total / self._total.sum()).tolist()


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

    def copy_from(self, other: "KeyValues", slots: int) -> None:
        for index, layer in other._layers.items():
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
    mask: Tensor  # additive, with the slots' rows repeated for each head that shares its keys
    totals: AttentionTotals | None = None  # takes note of where these slots attend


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
    # Heads that share keys go through as one long head, so that the keys are fetched once.
    stacked = query.reshape(1, key.shape[1], -1, query.shape[3])
    if shared_pass.totals:
        shared_pass.totals.add(stacked, cache[:1], shared_pass.mask, scaling)
    output = torch.nn.functional.scaled_dot_product_attention(
        stacked, cache[:1], cache[1:], shared_pass.mask, scale=scaling
    )
    return output.reshape(query.shape).transpose(1, 2), None


AttentionInterface.register(NAME, attend)
