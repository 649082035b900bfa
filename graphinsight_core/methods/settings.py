"""The method's settings."""

import math
from dataclasses import dataclass
from fractions import Fraction

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.importance import MEASURE_LABELS, MEASURES
from graphinsight_core.methods.curve import Curve


@dataclass(frozen=True)
class MethodSettings:
    """The head's, the tail's and the base's share in per cent; the defaults are the paper's.

    `measure` ranks the nodes, and `seed` decides the `shuffled` method's order. `curves` are
    the model's measured ones, a length each, for the `calibrated` method.
    """

    alpha: float = 4.5
    beta: float = 10.5
    gamma: float = 80.0
    measure: str = "pagerank"
    seed: int = 0
    curves: tuple[Curve, ...] = ()

    def __post_init__(self) -> None:
        for name, share in (("alpha", self.alpha), ("beta", self.beta), ("gamma", self.gamma)):
            if not 0 <= share <= 100:
                raise InputError(f"{name} is a percentage from 0 to 100, not {share:g}.")
        if (ends := self.alpha + self.beta) > 100:
            raise InputError(f"alpha and beta together cannot pass 100, but make {ends:g}.")
        if self.measure not in MEASURE_LABELS:
            raise InputError(f"No measure is called {self.measure!r}: {', '.join(MEASURES)}.")

    def __str__(self) -> str:
        return f"α {self.alpha:g}%, β {self.beta:g}%, γ {self.gamma:g}%"

    @property
    def flags(self) -> dict[str, float | str]:
        """The settings that a user gives: all but the curves."""
        return {name: value for name, value in vars(self).items() if name != "curves"}


def share_of(count: int, percent: float) -> int:
    """A percentage of a count, rounded up, without the error of binary fractions.

    >>> share_of(100, 7), share_of(78, 4.5)
    (7, 4)
    """
    return math.ceil(count * Fraction(str(percent)) / 100)
