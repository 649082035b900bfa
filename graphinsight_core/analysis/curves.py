"""Recall by position at one length: its bins, whether position matters, and its strong ends."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Literal, NamedTuple

import numpy as np

from graphinsight_core.methods.curve import BIN_BORDERS, Curve, Floats, bin_of
from graphinsight_core.methods.placement import Numbers
from graphinsight_core.models.protocol import short_name

Limit = Literal["ceiling", "floor"]
_Z = 1.959964  # of a 95% interval
_VISIBLE = 0.005  # the least half of an interval that shows in two decimals
FEWEST_QUESTIONS = 30  # below this, finding no effect says little
SIGNIFICANT = 0.01
_SHUFFLES = 999
# A model is at the ceiling above the first, and above the second unless an effect shows.
_CEILING, _NEAR_CEILING = 0.95, 0.8
_NEAR_CHANCE = 0.1
_END = 0.2  # of the description, for naming a shape
# By how the head and the tail stand to the middle: above it, level or below.
_SHAPES = {
    (1, 1): "a U",
    (1, 0): "a strong start",
    (0, 1): "a strong end",
    (1, -1): "a fall from start to end",
    (-1, 1): "a rise from start to end",
    (0, -1): "a weak end",
    (-1, 0): "a weak start",
    (-1, -1): "a hump, weakest at both ends",
    (0, 0): "uneven",
}


class Observation(NamedTuple):
    position: float
    exact: bool
    probability: float | None  # of the right weight among the five, where the model gives one
    is_first: bool | None = None  # whether the asked node comes first in the sentence


class Interval(NamedTuple):
    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.mean:.2f} ({self.low:.2f} to {self.high:.2f})"


class Sides(NamedTuple):
    """Recall of a sentence by the asked node's side in it."""

    first: Interval
    second: Interval
    p: float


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

    def flat(self) -> dict[str, object]:
        accuracy = dict(zip(("accuracy", "low", "high"), self.accuracy, strict=True))
        probability = self.probability and self.probability.mean
        return {
            "start": self.start,
            "end": self.end,
            "n": self.n,
            **accuracy,
            "probability": probability,
        }


@dataclass(frozen=True)
class Measurement:
    model: str
    edges: int
    observations: tuple[Observation, ...]
    chance: float = 0.2  # what the best constant answer gets
    tries: int = 1  # this probe and those that led to it; each was a chance of a false finding
    unit: str = "questions"  # what an observation is
    is_remedied: bool = False  # measured under a method, for which a high score is the aim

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
            probability = (
                mean_with_interval(self._values[inside]) if self.has_probabilities else None
            )
            centre = float(self._positions[inside].mean())
            borders = BIN_BORDERS[number], BIN_BORDERS[number + 1]
            made.append(Bin(*borders, centre, len(exact), wilson(exact), probability))
        return tuple(made)

    @cached_property
    def p(self) -> float:
        return min(1.0, self.tries * effect_p(self._bin_numbers, self._values))

    @cached_property
    def accuracy(self) -> Interval:
        return wilson([each.exact for each in self.observations])

    @property
    def middle(self) -> Interval | None:
        """Accuracy away from the first and the last fifth."""
        inside = [each.exact for each in self.observations if _END <= each.position < 1 - _END]
        return wilson(inside) if inside else None

    @property
    def limit(self) -> Limit | None:
        """Whether the probe was too easy or too hard to show what position does."""
        mean = self.accuracy.mean
        if len(self.observations) < FEWEST_QUESTIONS or self.is_remedied:
            return None
        if mean <= self.chance + _NEAR_CHANCE and not self.has_effect:
            return "floor"
        return "ceiling" if mean >= (_CEILING if self.has_effect else _NEAR_CEILING) else None

    @cached_property
    def thirds(self) -> tuple[Floats, Floats, Floats]:
        """Recall in the first fifth, the middle and the last fifth."""
        head, tail = self._positions < _END, self._positions >= 1 - _END
        return self._values[head], self._values[~head & ~tail], self._values[tail]

    @property
    def shape(self) -> str:
        head, middle, tail = self.thirds
        return (
            _SHAPES[_standing(head, middle), _standing(tail, middle)] if self.has_effect else "flat"
        )

    @cached_property
    def sides(self) -> Sides | None:
        """None unless the asked node stood on either side."""
        known = [each for each in self.observations if each.is_first is not None]
        first, second = ([o.exact for o in known if o.is_first is side] for side in (True, False))
        if not (first and second):
            return None
        side = np.array([int(bool(each.is_first)) for each in known])
        p = effect_p(side, np.array([float(each.exact) for each in known]))
        return Sides(wilson(first), wilson(second), min(1.0, self.tries * p))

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
    def headline(self) -> str:
        model = short_name(self.model)
        if self.limit:
            return f"This probe is too {'hard' if self.limit == 'floor' else 'easy'} for {model}"
        if self.has_effect:
            return f"{model} recalls a fact by where it stands in the text"
        if self.sides and self.sides.p < SIGNIFICANT:
            return f"{model} recalls a node by its side in the sentence"
        return f"No effect of position was found for {model}"

    @property
    def finding(self) -> str:
        return " ".join(
            filter(None, (self._limit_in_words, self._position_in_words, self._side_in_words))
        )

    @property
    def _limit_in_words(self) -> str:
        share = f"{self.accuracy.mean:.0%} right"
        if self.limit == "floor":
            return f"At the floor: {share} is about chance, so this is too hard to show a curve."
        if self.limit:
            return f"At or near the ceiling: {share}, so this is too easy to show a weakness."
        return ""

    @property
    def _position_in_words(self) -> str:
        count = len(self.observations)
        test = f"{_p_in_words(self.p, self.tries)}, {count:,} {self.unit}"
        if not self.has_effect:
            caution = " So few could miss even a large one." if count < FEWEST_QUESTIONS else ""
            return f"No position effect found ({test}).{caution}"
        parts = zip(self.thirds, ("first fifth", "middle", "last fifth"), strict=True)
        figures = ", ".join(f"{v.mean():.2f} in the {name}" for v, name in parts if len(v))
        alpha, beta = self.ends
        strong = [f"{end} {share:g}%" for end, share in (("first", alpha), ("last", beta)) if share]
        best = f"Recall is strongest in the {' and the '.join(strong)}"
        return (
            f"Position matters ({test}). The shape is {self.shape}: {figures}. "
            f"{best if strong else 'So neither end is stronger than the middle'}."
        )

    @property
    def _side_in_words(self) -> str:
        if (sides := self.sides) is None:
            return ""
        verdict = "Side matters" if sides.p < SIGNIFICANT else "No effect of side found"
        return (
            f"{verdict} ({_p_in_words(sides.p, self.tries)}): a neighbour is listed "
            f"{sides.first.mean:.0%} of the time when the asked node comes first in the sentence, "
            f"and {sides.second.mean:.0%} when it comes second."
        )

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


def _standing(end: Floats, middle: Floats) -> int:
    """1 or -1 if an end's mean is two standard errors above or below the middle's, else 0."""
    if not (len(end) and len(middle)):
        return 0
    gap, error = end.mean() - middle.mean(), math.sqrt(sum(v.var() / len(v) for v in (end, middle)))
    return int(np.sign(gap)) if abs(gap) > _Z * error + 1e-9 else 0


def _p_in_words(p: float, tries: int) -> str:
    corrected = f", corrected for {tries} tries" if tries > 1 else ""
    return f"p {'≤' if p <= 0.001 * tries else '='} {p:.3f}{corrected}"


def mean_with_interval(values: Floats) -> Interval:
    mean, count = float(values.mean()), len(values)
    half = _Z * float(values.std(ddof=1)) / math.sqrt(count) if count > 1 else 0.0
    if half >= _VISIBLE:
        return Interval(mean, max(0.0, mean - half), min(1.0, mean + half))
    # Values that agree prove no certainty. As in `statistics.means`, this share of all values could
    # be as different as can be, and still have been missed.
    unseen = 1 - 0.025 ** (1 / count)
    return Interval(mean, mean - unseen * mean, mean + unseen * (1 - mean))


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
        steps = ([values[head]] if ends[0] > 0 else []) + ([values[tail]] if ends[1] < 1 else [])
        if not len(middle) or any(not len(s) or s.mean() <= middle.mean() for s in steps):
            return math.inf
        error = sum(float(step.var()) * len(step) for step in (middle, *steps))
        return len(values) * math.log(error + 1e-9) + 2 * len(steps) * math.log(len(values))

    heads = [border for border in BIN_BORDERS if border <= 0.5]
    tails = [border for border in reversed(BIN_BORDERS) if border >= 0.5]
    head_end, tail_start = min(product(heads, tails), key=cost)
    return round(100 * head_end, 1), round(100 * (1 - tail_start), 1)
