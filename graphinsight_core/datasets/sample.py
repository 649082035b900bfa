"""The sample, which is the unit of every run, and what any source of samples provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.generators import Recipe
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.methods.layout import Method
from graphinsight_core.methods.own_prompts import LoggedReply, OwnPrompt
from graphinsight_core.tasks.questions import Question

MAX_EDGES = 20_000  # of one sample's graph: some 300,000 tokens


@dataclass(frozen=True)
class Sample:
    """A graph, and a question about it with its truth."""

    graph: Graph
    question: Question
    id: str | int | None = None  # the user's name for it
    recipe: Recipe | None = None  # how its graph was generated, if it was
    task: str = ""  # the user's label to group by, in the place of the question's own task
    prompt: OwnPrompt | None = None  # the user's own, in which the graph's edges were found
    logged: LoggedReply | None = None
    written_truth: Any = field(default=None, hash=False)  # as the user's file has it
    columns: Mapping[str, Any] = field(default_factory=dict, hash=False)  # its further ones


class Source(ABC):
    """A way to make samples. A run stores its source, to say where its samples came from."""

    # Whether the facts stand in random order, so that the answers measure the model's curve.
    gives_curve: ClassVar[bool] = False
    # Whether they stand as the user's pipeline put them, so that position is only a correlation.
    has_users_order: ClassVar[bool] = False
    has_solvers: ClassVar[bool] = True  # whether code can work the truths out from the graphs
    remark: ClassVar[str] = ""  # what a reader of the results should know about the samples
    tasks: tuple[str, ...]

    @abstractmethod
    def samples(self, given: Sequence[Any] = ()) -> Iterator[Sample]:
        """Make the samples. `given` are the user's graphs or samples, if the source has any."""

    @property
    @abstractmethod
    def most_samples(self) -> int:
        """An upper bound, since a small graph may have fewer distinct questions than are wanted."""

    @property
    @abstractmethod
    def details(self) -> dict[str, str]:
        """Its settings in words. Two sources with the same details make the same samples."""

    def obstacle(self, method: Method) -> str:
        """Why a method cannot be used on its samples; empty if it can."""
        return "it needs samples with a `reply` field" if method.is_logged else ""

    def would_repeat(self, stored: Iterable[Sample], given: Sequence[Any]) -> bool:
        """Whether `given` leads to the stored samples, where the details alone cannot tell."""
        return True


def check_range(what: str, value: int, least: int, most: int) -> None:
    if not least <= value <= most:
        raise InputError(f"The {what} must be from {least} to {most}, not {value}.")


def check_size(graph: Graph) -> None:
    if not 0 < len(graph.edges) <= MAX_EDGES:
        raise InputError(
            f"A run takes a graph of 1 to {MAX_EDGES:,} edges, and this one has "
            f"{len(graph.edges):,}. Choose a part of it on the Graph page."
        )
