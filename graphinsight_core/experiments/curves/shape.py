"""Whether recall depends on position, and how far its strong ends reach."""

import math
from itertools import product

import numpy as np

from graphinsight_core.experiments.runs.probes import BIN_BORDERS
from graphinsight_core.methods.curve import Floats
from graphinsight_core.methods.placement import Numbers

SIGNIFICANT = 0.01
_SHUFFLES = 999


def effect_p(bins: Numbers, values: Floats) -> float:
    """A permutation test: how often do the bins differ as much when positions are shuffled?"""
    counts = np.maximum(np.bincount(bins), 1)
    centred = values - values.mean()

    def spread(dealt: Floats) -> float:
        return float((np.bincount(bins, dealt) ** 2 / counts).sum())

    rng, seen = np.random.default_rng(0), spread(centred)
    as_large = sum(spread(rng.permutation(centred)) >= seen - 1e-12 for _ in range(_SHUFFLES))
    return (1 + as_large) / (1 + _SHUFFLES)


def strong_ends(positions: Floats, values: Floats) -> tuple[float, float]:
    """α and β: the head and the tail of the three steps that fit best. A weak end gets 0.

    An end has to earn its two parameters, by the Bayesian information criterion.
    """

    def cost(ends: tuple[float, float]) -> float:
        head, tail = positions < ends[0], positions >= ends[1]
        middle = values[~head & ~tail]
        steps = [values[head]] * (ends[0] > 0) + [values[tail]] * (ends[1] < 1)
        if not len(middle) or any(not len(s) or s.mean() <= middle.mean() for s in steps):
            return math.inf
        error = sum(float(step.var()) * len(step) for step in (middle, *steps))
        return len(values) * math.log(error + 1e-9) + 2 * len(steps) * math.log(len(values))

    heads = [border for border in BIN_BORDERS if border <= 0.5]
    tails = [border for border in reversed(BIN_BORDERS) if border >= 0.5]
    head_end, tail_start = min(product(heads, tails), key=cost)
    return round(100 * head_end, 1), round(100 * (1 - tail_start), 1)
