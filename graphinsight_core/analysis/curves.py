"""Recall by position at one length: its bins, whether position matters, and its strong ends."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from graphinsight_core.methods.curve import Curve, Floats
from graphinsight_core.methods.placement import Numbers

_Z = 1.959964  # of a 95% interval
FEWEST_QUESTIONS = 30  # below this, finding no effect says little
# Narrow at the ends, where recall changes quickly.
BIN_BORDERS = (0.0, 0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95, 1.0)
SIGNIFICANT = 0.01
_SHUFFLES = 999


class Observation(NamedTuple):
    position: float
    exact: bool
    probability: float | None  # of the right weight among the five, where the model gives one


class Interval(NamedTuple):
    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.mean:.2f} ({self.low:.2f} to {self.high:.2f})"


@dataclass(frozen=True)
class Bin:
    start: float
    end: float
    position: float  # the mean of those asked
    n: int
    accuracy: Interval
    probability: Interval | None

    @property
    def recall(self) -> Interval:
        """The probability where there is one, since it is far less noisy than right or wrong."""
        return self.probability or self.accuracy


@dataclass(frozen=True)
class Measurement:
    model: str
    edges: int
    observations: tuple[Observation, ...]
    chance: float = 0.2  # what the best constant answer gets

    @cached_property
    def has_probabilities(self) -> bool:
        return any(each.probability is not None for each in self.observations)

    @cached_property
    def bins(self) -> tuple[Bin, ...]:
        """Those with at least one answer."""
        made = []
        for number in np.unique(self._bin_numbers).tolist():
            inside = self._bin_numbers == number
            exact = [
                each.exact for each, is_in in zip(self.observations, inside, strict=True) if is_in
            ]
            probability = _normal(self._values[inside]) if self.has_probabilities else None
            centre = float(self._positions[inside].mean())
            borders = BIN_BORDERS[number], BIN_BORDERS[number + 1]
            made.append(Bin(*borders, centre, len(exact), wilson(exact), probability))
        return tuple(made)

    @cached_property
    def p(self) -> float:
        return effect_p(self._bin_numbers, self._values)

    @property
    def has_effect(self) -> bool:
        return self.p < SIGNIFICANT

    @cached_property
    def ends(self) -> tuple[float, float]:
        """The suggested α and β; both 0 where neither end is stronger than the middle."""
        return strong_ends(self._positions, self._values) if self.has_effect else (0.0, 0.0)

    @cached_property
    def curve(self) -> Curve:
        """Flat where no effect was found, so that nothing is fitted to noise."""
        points = [(each.position, each.recall.mean) for each in self.bins]
        positions, recall = np.round(
            points if self.has_effect else [(0.5, self._values.mean())], 3
        ).T
        return Curve(self.model, self.edges, tuple(positions.tolist()), tuple(recall.tolist()))

    @property
    def finding(self) -> str:
        count = len(self.observations)
        test = f"p {'≤' if self.p <= 0.001 else '='} {self.p:.3f}, {count:,} questions"
        if not self.has_effect:
            caution = " So few could miss even a large one." * (count < FEWEST_QUESTIONS)
            return f"No position effect found ({test}).{caution}"
        alpha, beta = self.ends
        strong = [f"first {alpha:g}%"] * bool(alpha) + [f"last {beta:g}%"] * bool(beta)
        if not strong:
            return f"Position matters ({test}), but neither end is stronger than the middle."
        return f"Position matters ({test}). Recall is strongest in the {' and the '.join(strong)}."

    @cached_property
    def _positions(self) -> Floats:
        return np.array([each.position for each in self.observations])

    @cached_property
    def _bin_numbers(self) -> Numbers:
        return np.array([bin_of(each.position) for each in self.observations], dtype=np.intp)

    @cached_property
    def _values(self) -> Floats:
        known = (o.exact if o.probability is None else o.probability for o in self.observations)
        return np.fromiter(known, float)


def wilson(outcomes: Sequence[bool]) -> Interval:
    """A share, with Wilson's interval.

    >>> [round(value, 3) for value in wilson([True] * 9 + [False])]
    [0.9, 0.596, 0.982]
    """
    count, share = len(outcomes), sum(outcomes) / len(outcomes)
    pull = _Z**2 / count
    centre = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Interval(share, max(0.0, min(share, centre - half)), min(1.0, max(share, centre + half)))


def _normal(values: Floats) -> Interval:
    mean = float(values.mean())
    half = _Z * float(values.std(ddof=1)) / math.sqrt(len(values)) if len(values) > 1 else 1.0
    return Interval(mean, max(0.0, mean - half), min(1.0, mean + half))


def bin_of(position: float) -> int:
    return bisect_right(BIN_BORDERS, position) - 1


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
