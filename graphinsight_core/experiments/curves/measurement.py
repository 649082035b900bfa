"""Recall by position at one length, from the answers so far."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from graphinsight_core.experiments.curves.shape import SIGNIFICANT, effect_p, strong_ends
from graphinsight_core.experiments.runs.probes import BIN_BORDERS, bin_of
from graphinsight_core.methods.curve import Curve, Floats
from graphinsight_core.methods.placement import Numbers

_Z = 1.959964  # of a 95% interval
FEWEST_QUESTIONS = 30  # below this, finding no effect says little


class Observation(NamedTuple):
    position: float
    exact: bool
    probability: float | None  # of the right weight among the five, where the model gives one


class Estimate(NamedTuple):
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
    accuracy: Estimate
    probability: Estimate | None

    @property
    def recall(self) -> Estimate:
        """The probability where there is one, since it is far less noisy than right or wrong."""
        return self.probability or self.accuracy


@dataclass(frozen=True)
class Measurement:
    model: str
    edges: int
    observations: tuple[Observation, ...]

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


def wilson(outcomes: Sequence[bool]) -> Estimate:
    """A share, with Wilson's interval.

    >>> [round(value, 3) for value in wilson([True] * 9 + [False])]
    [0.9, 0.596, 0.982]
    """
    count, share = len(outcomes), sum(outcomes) / len(outcomes)
    pull = _Z**2 / count
    centre = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Estimate(share, max(0.0, min(share, centre - half)), min(1.0, max(share, centre + half)))


def _normal(values: Floats) -> Estimate:
    mean = float(values.mean())
    half = _Z * float(values.std(ddof=1)) / math.sqrt(len(values)) if len(values) > 1 else 1.0
    return Estimate(mean, max(0.0, mean - half), min(1.0, mean + half))
