"""The table of methods."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from graphinsight_core.errors import InputError

Order = Literal["source", "bfs", "dfs", "sp", "shuffled", "importance", "placed", "fitted"]
Form = Literal["sentences", "list", "matrix"]
Style = Literal["direct", "cot", "few_shot", "bag"]


@dataclass(frozen=True)
class Method:
    key: str
    label: str
    about: str
    order: Order = "source"
    form: Form = "sentences"
    style: Style = "direct"
    retrieval: bool = False
    agent: bool = False
    focus: bool = False  # retrieves only what is needed, and leaves out a needless description
    steps: bool = False  # turns some micro questions into easier ones
    pieces: bool = False  # reads the description in pieces for some macro questions

    @property
    def is_fitted(self) -> bool:
        return self.order == "fitted"

    @property
    def settings_used(self) -> tuple[str, ...]:
        """The fields of `MethodSettings` that can change this method's prompts."""
        if self.is_fitted:
            return ("alpha", "beta", "gamma", "measure", "curves")
        if self.retrieval:
            return ("alpha", "beta", "gamma", "measure")
        by_order = {
            "placed": ("alpha", "beta", "measure"),
            "importance": ("measure",),
            "shuffled": ("seed",),
        }
        return by_order.get(self.order, ())


_METHODS = (
    Method("raw", "Raw order", "Edges as the source gave them."),
    Method(
        "graphinsight",
        "GraphInsight",
        "Top blocks at both ends, retrieval for the middle, and the agent.",
        order="placed",
        retrieval=True,
        agent=True,
    ),
    Method(
        "calibrated",
        "Calibrated",
        "Fitted to the model's curve, with focused retrieval, easier steps and reading in pieces.",
        order="fitted",
        retrieval=True,
        agent=True,
        focus=True,
        steps=True,
        pieces=True,
    ),
    Method("reorder_only", "Reorder only", "GraphInsight's order alone.", order="placed"),
    Method("retrieval_only", "Retrieval only", "Raw order with the same base.", retrieval=True),
    Method("cot", "Chain of thought", "Raw order; the model reasons first.", style="cot"),
    Method("few_shot", "Few-shot", "Raw order, after examples on another graph.", style="few_shot"),
    Method("bag", "Build a graph", "Raw order; the model rebuilds the graph first.", style="bag"),
    Method("bfs", "Breadth-first", "Edges in breadth-first order.", order="bfs"),
    Method("dfs", "Depth-first", "Edges in depth-first order.", order="dfs"),
    Method("sp", "Shortest path", "Edges by weighted distance from the first node.", order="sp"),
    Method("al", "Adjacency list", "A line a node, with its edges.", form="list"),
    Method("am", "Adjacency matrix", "A row and a column a node.", form="matrix"),
    Method("shuffled", "Shuffled", "A control: edges in seeded random order.", order="shuffled"),
    Method("pagerank", "By importance", "A control: blocks by falling rank.", order="importance"),
)
METHODS = {method.key: method for method in _METHODS}


def _calibrated_without(part: str, words: str, **changes: Any) -> Method:
    key, label = f"calibrated-{part}", f"Calibrated without {words}"
    about = f"An ablation: {label.lower()}."
    return replace(METHODS["calibrated"], key=key, label=label, about=about, **changes)


ABLATIONS = {
    method.key: method
    for method in (
        _calibrated_without("fit", "the fit", order="placed"),
        _calibrated_without("focus", "focus", focus=False),
        _calibrated_without("steps", "easier steps", steps=False),
        _calibrated_without("pieces", "pieces", pieces=False),
    )
}


def with_agent(method: Method, agent: bool) -> Method:
    if agent == method.agent:
        return method
    suffix, words = ("+agent", "with") if agent else ("-agent", "without")
    label = f"{method.label} {words} the agent"
    return replace(method, key=method.key + suffix, label=label, agent=agent)


def find_method(key: str) -> Method:
    """A method by its key; "+agent" or "-agent" after the key switches the agent.

    >>> find_method("raw+agent").agent, find_method("graphinsight-agent").agent
    (True, False)
    """
    plain = key.removesuffix("+agent").removesuffix("-agent")
    if (method := METHODS.get(plain) or ABLATIONS.get(plain)) is None:
        raise InputError(f"No method is called {key!r}: {', '.join(METHODS)}.")
    return method if plain == key else with_agent(method, key.endswith("+agent"))
