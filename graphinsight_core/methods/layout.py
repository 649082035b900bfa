"""The parts of a method, and a graph as a method lays it out."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

import numpy as np

from graphinsight_core.encodings.lines import Line, Section
from graphinsight_core.encodings.table import SENTENCES, Encoding
from graphinsight_core.graphs.graph import Edge, Graph
from graphinsight_core.methods.curve import Curve, curve_in_words, nearest_curve
from graphinsight_core.methods.own_prompts import LoggedReply, OwnPrompt
from graphinsight_core.methods.placement import Mask, Numbers, Placement, Region, place
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.tasks.answers import Answer
from graphinsight_core.tasks.query import Query
from graphinsight_core.tasks.task import Plan, Task

# In the first, the model has to find the facts; in the second, code chooses them by the question.
League = Literal["reading", "retrieval"]
WITH = "@"  # in a key, between a method and an encoding that is not its own
SEES_QUESTION = "*"  # in a key, after the name of a user's order that is given the question
Planner = Callable[[Task], Plan | None]
# How much of the description a prompt needs beside its retrieved facts.
Extent = Literal["whole", "unstored", "none"]


@dataclass(frozen=True)
class Order:
    arrange: Callable[[Graph, MethodSettings], Sequence[int] | Numbers]  # the edge at each position
    settings_used: tuple[str, ...] = ()
    # An undirected graph's edges, each with its ends in the order that the text names them.
    orient: Callable[[Graph, MethodSettings], Sequence[Edge]] = lambda graph, settings: graph.edges


@dataclass(frozen=True, eq=False)
class RetrievalBase:
    edges: Mask  # for each edge, whether it is held
    degrees: Mask  # for each node


@dataclass(frozen=True)
class Facts:
    section: Section = field(default_factory=Section)
    degrees: tuple[str, ...] = ()  # the nodes whose degree is stated
    edges: tuple[int, ...] = ()
    extent: Extent = "whole"

    @property
    def suffice(self) -> bool:
        """Whether the base knows that the description has nothing to add to them."""
        return self.extent == "none"


@dataclass(frozen=True)
class Retriever:
    choose_base: Callable[[Graph, MethodSettings], RetrievalBase]
    look_up: Callable[["Layout", Query], Facts]


@dataclass(frozen=True)
class Style:
    preface: Callable[[Graph], Sequence[Line]] = lambda graph: ()  # comes before the description
    opener: str = ""  # starts a reply that reasons before it answers
    question_first: bool = False  # the question also comes before the description


@dataclass(frozen=True)
class Method:
    """Two methods are the same if their `parts` are, whatever they are called."""

    key: str
    label: str
    about: str
    order: Order
    encoding: Encoding = SENTENCES
    retriever: Retriever | None = None
    planners: tuple[Planner, ...] = ()
    style: Style = field(default_factory=Style)
    # Code that reads the retrieved facts in the model's place.
    reader: Callable[["Layout", Query, Facts], Answer | None] | None = None
    is_logged: bool = False  # the sample's logged reply takes the model's place
    uses_heads: bool = False  # its plans ask where the model's attention goes
    # Code that ranks the sentences for its plans, by the names in a query.
    matcher: Callable[["Layout", Query], Sequence[int]] | None = None

    @property
    def league(self) -> League:
        sees_question = self.matcher or SEES_QUESTION in self.key.partition(WITH)[0]
        return "retrieval" if self.retriever or sees_question else "reading"

    @property
    def name(self) -> str:
        """Its key, less any encoding."""
        return method_name(self.key)

    @property
    def needs_model(self) -> bool:
        return not (self.reader or self.is_logged)

    @property
    def adds_to_a_prompt(self) -> str:
        """What it does besides ordering the facts, in words; empty if that is all."""
        does = {
            "looks facts up and repeats them": self.retriever,
            "asks questions of its own": self.planners and not self.uses_heads,
            "adds words of its own": self.style != Style(),
            "writes the facts in another way": self.encoding is not SENTENCES,
        }
        return next((words for words, is_so in does.items() if is_so), "")

    @property
    def parts(self) -> tuple[object, ...]:
        planners = frozenset(self.planners), self.matcher
        return self.order, self.encoding, self.retriever, planners, self.style, self.needs_model

    @property
    def settings_used(self) -> tuple[str, ...]:
        """The fields of `MethodSettings` that can change this method's prompts."""
        for_base = ("alpha", "beta", "gamma", "measure") if self.retriever else ()
        return tuple(dict.fromkeys((*for_base, *self.order.settings_used)))

    def description_key(self, settings: MethodSettings) -> Hashable:
        """Equal for methods that describe any one graph in the same words."""
        used = tuple(getattr(settings, name) for name in self.order.settings_used)
        return self.order, used, self.encoding, self.style.preface, self.style.question_first

    def plan_for(self, query: Query) -> Plan | None:
        plans = (planner(query.task) for planner in self.planners if query.task)
        return next(filter(None, plans), None)


def method_name(key: str) -> str:
    return key.partition(WITH)[0].removesuffix(SEES_QUESTION)


class Sentence(NamedTuple):
    """An edge as it is written, with its subgraph's centre, its region and whether it is stored."""

    source: str
    target: str
    weight: float | None
    block: str
    region: Region
    stored: bool
    relation: str | None


@dataclass(frozen=True, eq=False)
class Layout:
    graph: Graph
    method: Method
    settings: MethodSettings
    order: Numbers  # the edge at each position
    pinned: tuple[int, ...] = ()  # for experiments: these edges are retrieved for any question
    prompt: OwnPrompt | None = None  # the user's own, which then replaces all of our wording
    logged: LoggedReply | None = None  # the reply, where the method is to take it from the log

    @cached_property
    def placement(self) -> Placement:
        """Gives every method the same subgraphs and regions."""
        return place(self.graph, self.settings)

    @cached_property
    def positions(self) -> Numbers:
        """The position of each edge."""
        return np.argsort(self.order)

    @cached_property
    def written(self) -> Sequence[Edge]:
        """The graph's edges, each with its ends in the order that the text names them."""
        if self.graph.directed or self.prompt:
            return self.graph.edges
        return self.method.order.orient(self.graph, self.settings)

    @cached_property
    def base(self) -> RetrievalBase | None:
        retriever = self.method.retriever
        return retriever.choose_base(self.graph, self.settings) if retriever else None

    @cached_property
    def stored(self) -> Mask:
        """For each edge, whether the base holds it."""
        return self.base.edges if self.base else np.zeros(len(self.graph.edges), dtype=np.bool_)

    @property
    def curve(self) -> Curve | None:
        """The model's, at the length most like this one."""
        return nearest_curve(self.settings.curves, len(self.graph.edges))

    @property
    def fitted_to(self) -> str:
        """The curve that the order follows, in words; empty if it follows none."""
        return curve_in_words(self.curve) if "curves" in self.method.settings_used else ""

    @property
    def follows_placement(self) -> bool:
        """Whether it has a base, and the paper's order."""
        return self.base is not None and self.order is self.placement.order

    def is_stored(self, edge: int) -> bool:
        return bool(self.stored[edge])

    def has_degree(self, node: str) -> bool:
        place = self.graph.index.get(node)
        return bool(self.base and place is not None and self.base.degrees[place])

    def sentences(self) -> list[Sentence]:
        blocks, regions = self.placement.blocks, self.placement.regions
        sentences = []
        for position, edge in enumerate(self.order.tolist()):
            centre, region = blocks.centres[blocks.of_edge[edge]], regions.at(position)
            told = self.written[edge]
            where = centre, region, self.is_stored(edge)
            sentences.append(Sentence(told.source, told.target, told.weight, *where, told.relation))
        return sentences

    @cached_property
    def _owners(self) -> Numbers:
        """For each edge, the node that the text names first."""
        return np.array([self.graph.index[edge.source] for edge in self.written], dtype=np.intp)

    def grouped(self) -> "Layout":
        """Each node's edges together, where the first of them stood."""
        _, firsts, group = np.unique(
            self._owners[self.order], return_index=True, return_inverse=True
        )
        return replace(self, order=self.order[np.argsort(firsts[group], kind="stable")])

    def goes_with(self, edges: Sequence[int]) -> Mask:
        """For each position, whether it moves with these. A group of edges moves whole."""
        owners = self._owners if self.method.encoding.groups else np.arange(len(self.graph.edges))
        return np.isin(owners[self.order], owners[list(edges)])

    def moved(self, edges: Sequence[int], *, to_tail: bool) -> "Layout":
        is_moved = self.goes_with(edges)
        moved, rest = self.order[is_moved], self.order[~is_moved]
        return replace(self, order=np.concatenate([rest, moved] if to_tail else [moved, rest]))

    def with_only(self, edges: Sequence[int]) -> "Layout":
        """Describes these edges and no other, and retrieves nothing."""
        method = replace(self.method, retriever=None)
        return replace(self, method=method, order=np.array(edges, dtype=np.intp))


@lru_cache(maxsize=8)
def lay_out(graph: Graph, method: Method, settings: MethodSettings) -> Layout:
    order = np.asarray(method.order.arrange(graph, settings) if graph.edges else (), dtype=np.intp)
    layout = Layout(graph, method, settings, order)
    return layout.grouped() if method.encoding.groups else layout
