"""A model's recall Ψ along a description: measured, or assumed."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from graphinsight_core.errors import InputError

Floats = NDArray[np.float64]

# The paper gives no formula. This one is fixed, so that divergences under different settings can
# be compared: 1 at both ends, falling to a floor, and twice as slowly from the tail.
_FLOOR = 0.2
_HEAD_REACH = 0.08
_TAIL_REACH = 0.16
_LEAST_RECALL = 0.01  # a recall of zero would make every divergence infinite
# The bins of a measured curve. They are narrow at the ends, where recall changes quickly.
BIN_BORDERS = (0.0, 0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95, 1.0)


def bin_of(position: float) -> int:
    return bisect_right(BIN_BORDERS, position) - 1


@dataclass(frozen=True)
class Curve:
    """Recall as it was measured on descriptions of one length, at positions from 0 to 1."""

    model: str
    edges: int
    positions: tuple[float, ...]
    recall: tuple[float, ...]

    def __post_init__(self) -> None:
        paired = len(self.positions) == len(self.recall) > 0
        in_range = all(0 <= value <= 1 for value in self.positions + self.recall)
        rising = self.positions == tuple(sorted(self.positions))
        if not (paired and in_range and rising and self.edges > 0):
            raise InputError("A curve has a recall from 0 to 1 at each of its rising positions.")


def assumed_recall(positions: Floats) -> Floats:
    """Ψ at positions from 0 to 1, before it is normalised. Assumed, not measured."""
    ends = np.maximum(np.exp(-positions / _HEAD_REACH), np.exp((positions - 1) / _TAIL_REACH))
    return _FLOOR + (1 - _FLOOR) * ends


def recall_at(positions: Floats, curve: Curve | None) -> Floats:
    """Straight lines between a curve's points; the assumed U where there is no curve."""
    if curve is None:
        return assumed_recall(positions)
    return np.maximum(np.interp(positions, curve.positions, curve.recall), _LEAST_RECALL)


def sentence_recall(sentences: int, curve: Curve | None) -> Floats:
    return recall_at((np.arange(sentences) + 0.5) / sentences, curve)


def length_gap(edges: int, other: int) -> float:
    """How unlike two lengths are, by their ratio."""
    return abs(math.log(edges / max(1, other)))


def nearest_curve(curves: Sequence[Curve], edges: int) -> Curve | None:
    """The one measured at the most similar length."""
    return min(curves, key=lambda each: length_gap(each.edges, edges), default=None)


def curve_in_words(curve: Curve | None) -> str:
    if curve is None:
        return "the assumed U-curve, since none is measured for this model"
    return f"the curve of {curve.model}, measured at {curve.edges:,} edges"
