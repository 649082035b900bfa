"""The plans that `calibrated` adds to the agent's: easier steps, and reading in pieces.

Like the agent's, they only route and combine the model's answers.
"""

from graphinsight_core.experiments.agent import Plan, Steps
from graphinsight_core.tasks.answers import Answer
from graphinsight_core.tasks.table import LARGEST_WEIGHT, NODES_NAMED, TASKS

MAX_PIECE_STEPS = 1024


def _degree(steps: Steps, u: str) -> float:
    degree: float = steps.of_each(TASKS["degree"], [u])[u]
    return degree


def _degree_greater(steps: Steps, u: str, v: str) -> Answer:
    degrees = steps.of_each(TASKS["degree"], [u, v])
    return bool(degrees[u] > degrees[v])


def _has_common_neighbor(steps: Steps, u: str, v: str) -> Answer:
    found = steps.neighbors([u, v])
    return bool(found[u] & found[v])


def _nodes(steps: Steps) -> frozenset[str]:
    return frozenset[str]().union(*steps.of_pieces(NODES_NAMED))


def _top_degree(steps: Steps, k: int) -> Answer:
    degrees = steps.of_each(TASKS["degree"], _nodes(steps))
    return frozenset(sorted(degrees, key=lambda node: -degrees[node])[:k])


STEP_PLANS = {
    "is_leaf": Plan(lambda steps, u: _degree(steps, u) == 1, "Ask for the degree; yes if it is 1."),
    "even_degree": Plan(
        lambda steps, u: _degree(steps, u) % 2 == 0, "Ask for the degree; yes if it is even."
    ),
    "degree_greater": Plan(_degree_greater, "Ask for both degrees, and compare them."),
    "has_common_neighbor": Plan(
        _has_common_neighbor, "Ask for each node's neighbours; yes if the lists share one."
    ),
}
PIECE_PLANS = {
    "node_count": Plan(
        lambda steps: len(_nodes(steps)),
        "Ask which nodes each piece of the description names; count them.",
        MAX_PIECE_STEPS,
    ),
    "max_weight": Plan(
        lambda steps: max(steps.of_pieces(LARGEST_WEIGHT)),
        "Ask for the maximum in each piece of the description; take the largest.",
        MAX_PIECE_STEPS,
    ),
    "top_degree": Plan(
        _top_degree,
        "Ask which nodes each piece of the description names, then their degrees; take the top.",
        MAX_PIECE_STEPS,
    ),
}
