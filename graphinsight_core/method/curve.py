"""The assumed U-curve Ψ, and how far a sequence's importance Φ is from it (Equation 2)."""

import numpy as np
from numpy.typing import NDArray

from graphinsight_core.method.blocks import Blocks, Numbers

Floats = NDArray[np.float64]

# The paper gives no formula. This one is fixed, so that divergences under different settings can
# be compared: 1 at both ends, falling to a floor, and twice as slowly from the tail.
_FLOOR = 0.2
_HEAD_REACH = 0.08
_TAIL_REACH = 0.16


def assumed_recall(positions: Floats) -> Floats:
    """Ψ at positions from 0 to 1, before it is normalised. Assumed, not measured."""
    ends = np.maximum(np.exp(-positions / _HEAD_REACH), np.exp((positions - 1) / _TAIL_REACH))
    return _FLOOR + (1 - _FLOOR) * ends


def divergence(blocks: Blocks, order: Numbers) -> float:
    """KL(Φ ‖ Ψ) in nats: 0 when importance lies just where recall is assumed to."""
    importance = blocks.importance[blocks.of_edge[order]]
    if not importance.any():
        importance = np.ones(len(order))
    recall = assumed_recall((np.arange(len(order)) + 0.5) / len(order))
    phi, psi = importance / importance.sum(), recall / recall.sum()
    held = phi > 0
    return float((phi[held] * np.log(phi[held] / psi[held])).sum())
