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
_SUGGESTIVE = 0.1  # a p below this is no finding, but is not called probable noise either
_SHUFFLES = 999
# A model is at the ceiling above the first, and above the second unless an effect shows.
_CEILING, _NEAR_CEILING = 0.95, 0.8
_NEAR_CHANCE = 0.1
_END = 0.2  # of the description, for naming a shape
# By whether the start and the end are above the middle (1), level with it (0) or below it (-1):
# the shape's name, and what it says of the model.
_SHAPES = {
    (1, 1): ("a U", "recalls the start and the end of a text, and loses the middle"),
    (1, 0): ("a strong start", "recalls the start of a text better than the rest"),
    (0, 1): ("a strong end", "recalls the end of a text better than the rest"),
    (1, -1): ("a fall from start to end", "recalls less, the later a fact stands in a text"),
    (-1, 1): ("a rise from start to end", "recalls more, the later a fact stands in a text"),
    (0, -1): ("a weak end", "recalls the end of a text worse than the rest"),
    (-1, 0): ("a weak start", "recalls the start of a text worse than the rest"),
    (-1, -1): ("a hump, weakest at both ends", "recalls the middle of a text better than its ends"),
    (0, 0): ("uneven", "recalls some parts of a text better than others"),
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

    def in_words(self) -> str:
        return (
            f"A neighbour is listed {self.first.mean:.0%} of the time when the asked node is "
            f"written first in its fact, and {self.second.mean:.0%} when it is written second. "
            f"{noise_in_words(self.p)}"
        )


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
            exact, values = self._exact[inside].tolist(), self._values[inside]
            probability = mean_with_interval(values) if self.has_probabilities else None
            centre = float(self._positions[inside].mean())
            borders = BIN_BORDERS[number], BIN_BORDERS[number + 1]
            made.append(Bin(*borders, centre, len(exact), wilson(exact), probability))
        return tuple(made)

    @cached_property
    def p(self) -> float:
        return min(1.0, self.tries * effect_p(self._bin_numbers, self._values))

    @cached_property
    def accuracy(self) -> Interval:
        return wilson(self._exact.tolist())

    @property
    def middle(self) -> Interval | None:
        """Accuracy away from the first and the last fifth."""
        _, inside, _ = self._by_part(self._exact)
        return wilson(inside.tolist()) if len(inside) else None

    @property
    def limit(self) -> Limit | None:
        """Whether the probe was too easy (ceiling) or too hard (floor) to show a curve."""
        mean = self.accuracy.mean
        if len(self.observations) < FEWEST_QUESTIONS or self.is_remedied:
            return None
        if mean <= self.chance + _NEAR_CHANCE and not self.has_effect:
            return "floor"
        return "ceiling" if mean >= (_CEILING if self.has_effect else _NEAR_CEILING) else None

    @property
    def difficulty(self) -> str:
        """The `limit` in the words that a user reads; empty if there is none."""
        return {"ceiling": "too easy", "floor": "too hard", None: ""}[self.limit]

    @property
    def shape(self) -> str:
        return _SHAPES[self._standings(self._values)][0] if self.has_effect else "flat"

    @cached_property
    def sides(self) -> Sides | None:
        return sides_of(self.observations, self.tries)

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
            return f"{model} finds these questions {self.difficulty}, so they show no weak spot"
        if self.has_effect:
            return f"{model} {_SHAPES[self._standings(self._values)][1]}"
        if self.sides and self.sides.p < SIGNIFICANT:
            weaker = "second" if self.sides.second.mean < self.sides.first.mean else "first"
            return f"{model} misses a fact more often when the asked node is written {weaker} in it"
        return f"Where a fact stands in a text makes no clear difference to {model}"

    @property
    def finding(self) -> str:
        """What was measured, in plain sentences. The statistics behind them are in `test`."""
        said = self._effect_in_words if self.has_effect else self._no_effect_in_words
        if self.limit:
            said = f"This probe is {self.difficulty} to show where the model forgets. {said}"
        return f"{said} {self.sides.in_words()}" if self.sides else said

    @property
    def test(self) -> str:
        """The tests that `finding` rests on, with their counts and p-values."""
        value = "the right answer's probability" if self.has_probabilities else "accuracy"
        said = (
            f"Over {len(self.observations):,} {self.unit}, a permutation test of {value} by "
            f"position gives {p_in_words(self.p, self.tries)}."
        )
        if self.sides:
            said += f" By the asked node's side, it gives {p_in_words(self.sides.p, self.tries)}."
        return f"{said} A p below {SIGNIFICANT} counts as more than noise."

    @property
    def _effect_in_words(self) -> str:
        # Right answers are the plainer figure, but may be too coarse to show the shape.
        is_plain = self._standings(self._exact) == self._standings(self._values)
        parts = self._by_part(self._exact if is_plain else self._values)
        names = ("first fifth of the text", "middle", "last fifth")
        shares = ", ".join(
            f"{part.mean():.0%} in the {name}"
            for part, name in zip(parts, names, strict=True)
            if len(part)
        )
        what = "Recall" if is_plain else "The probability that the model gives the right answer"
        alpha, beta = self.ends
        strong = [f"{end} {share:g}%" for end, share in (("first", alpha), ("last", beta)) if share]
        best = f"It is strongest in the {' and the '.join(strong)}"
        return (
            f"{what} is {shares}; chance is {self.chance:.0%}. The differences are more than "
            f"noise. {best if strong else 'Neither end is stronger than the middle'}."
        )

    @property
    def _no_effect_in_words(self) -> str:
        is_few = len(self.observations) < FEWEST_QUESTIONS
        caution = " So few answers could miss even a large one." if is_few else ""
        judged = "could still be" if self.p < _SUGGESTIVE else "are probably"
        return (
            f"Recall is {self.accuracy.mean:.0%} in all; chance is {self.chance:.0%}. No position "
            f"effect found: the differences along the text {judged} noise.{caution}"
        )

    def _by_part(self, values: Floats) -> tuple[Floats, Floats, Floats]:
        """Split values into those of the text's first fifth, its middle and its last fifth."""
        head, tail = self._positions < _END, self._positions >= 1 - _END
        return values[head], values[~head & ~tail], values[tail]

    def _standings(self, values: Floats) -> tuple[int, int]:
        head, middle, tail = self._by_part(values)
        return _standing(head, middle), _standing(tail, middle)

    @cached_property
    def _positions(self) -> Floats:
        return np.array([each.position for each in self.observations])

    @cached_property
    def _bin_numbers(self) -> Numbers:
        return np.array([bin_of(each.position) for each in self.observations], dtype=np.intp)

    @cached_property
    def _exact(self) -> Floats:
        return np.array([each.exact for each in self.observations], dtype=float)

    @cached_property
    def _values(self) -> Floats:
        """What the test rests on: each probability, or else whether the answer was right."""
        known = (o.exact if o.probability is None else o.probability for o in self.observations)
        return np.fromiter(known, float)


def sides_of(observations: Sequence[Observation], tries: int = 1) -> Sides | None:
    """None unless the asked node was written first in some sentences and second in others."""
    known = [each for each in observations if each.is_first is not None]
    first, second = ([o.exact for o in known if o.is_first is side] for side in (True, False))
    if not (first and second):
        return None
    side = np.array([int(bool(each.is_first)) for each in known])
    p = effect_p(side, np.array([float(each.exact) for each in known]))
    return Sides(wilson(first), wilson(second), min(1.0, tries * p))


def wilson(outcomes: Sequence[float]) -> Interval:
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


def noise_in_words(p: float, significant: float = SIGNIFICANT) -> str:
    if p < significant:
        return "That is more than noise."
    return "That could still be noise." if p < _SUGGESTIVE else "That is probably noise."


def p_in_words(p: float, tries: int = 1) -> str:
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
