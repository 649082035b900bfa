"""How much attention a reply paid to each token before it."""

import torch
from torch import Tensor

ROWS_PER_PASS = 16  # scores are held for this many of a reply's tokens at a time, a layer at a time


class AttentionTotals:
    """Adds up the attention of some slots' queries, over all layers and heads."""

    def __init__(self, slots: int) -> None:
        self._total = torch.zeros(slots)

    def add(self, queries: Tensor, keys: Tensor, mask: Tensor, scaling: float) -> None:
        weights = (queries @ keys.transpose(2, 3) * scaling + mask).softmax(-1)
        self._total[: keys.shape[2]] += weights.sum((0, 1, 2)).cpu()

    def shares(self) -> list[float]:
        return (self._total / self._total.sum()).tolist()
