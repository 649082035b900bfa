"""Where a run's wrong answers are stated, against where any other sentence stands."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from graphinsight_core.analysis.curves import Interval, mean_with_interval
from graphinsight_core.graphs.graph import Graph

ORIGINS = (
    "An end: the first or last tenth",
    "A line next to the evidence",
    "A sentence that shares a node with the question",
)
_END = 0.1


@dataclass(frozen=True)
class Origin:
    """Where one wrong answer is stated. There is a share for each of ORIGINS; they may overlap."""

    sentences: int  # that it was likeliest read from
    shares: tuple[float, ...] = ()  # of all that state it; none for a yes
    chance: tuple[float, ...] = ()  # of all the sentences that are not evidence


def origin_of(
    graph: Graph,
    order: Sequence[int],
    nodes: Collection[str],
    evidence: Sequence[int],
    likeliest: Sequence[int],
    stating: Sequence[int],
) -> Origin:
    """`stating` are the edges that state a wrong answer; `likeliest`, those it was read from."""
    count = len(likeliest)
    if not (count and stating):
        return Origin(count)
    places = np.argsort(order)
    along, needed = (places + 0.5) / len(order), places[list(evidence)]
    shared = [edge for node in nodes for edge in graph.incident.get(node, ())]
    kinds = np.array(
        [
            (along < _END) | (along > 1 - _END),
            np.isin(places, [needed - 1, needed + 1]),
            np.isin(np.arange(len(order)), shared),
        ]
    )
    others = sorted({*range(len(order))}.difference(evidence))
    shares, chance = (kinds[:, list(edges)].mean(axis=1).tolist() for edges in (stating, others))
    return Origin(count, tuple(shares), tuple(chance))


def origins_against_chance(origins: Sequence[Origin]) -> dict[str, tuple[Interval, float]]:
    """For each of ORIGINS, the share of wrong answers stated there, and the share by chance."""
    stated = [each for each in origins if each.shares]
    if not stated:
        return {}
    shares = np.array([each.shares for each in stated]).T
    chance = np.mean([each.chance for each in stated], axis=0)
    return {
        name: (mean_with_interval(seen), float(expected))
        for name, seen, expected in zip(ORIGINS, shares, chance, strict=True)
    }
