"""The user's Python functions in a run. What they give is stored, so the run needs them no more.

A scorer is the exception, since the replies that it grades are yet to come.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any

from graphinsight_core.datasets.sample import Sample
from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import Edge, Graph
from graphinsight_core.methods.own import (
    OrderFunction,
    own_lines,
    own_order,
    sees_question,
    with_importance,
)
from graphinsight_core.store.records import Dataset, GraphRecord, SampleRecord, restore_graph
from graphinsight_core.store.runs import Run
from graphinsight_core.tasks.questions import Question

Scorer = Callable[[str, Any], float]  # from a reply and the truth to a score of 0 to 1


@dataclass(frozen=True)
class OwnFunctions:
    orders: Mapping[str, OrderFunction] = field(default_factory=dict)
    encoding: Callable[[Edge], str] | None = None
    measure: Callable[[Graph], Mapping[str, float]] | None = None

    def applied_to(self, dataset: Dataset) -> Dataset:
        by_question = sorted(name for name in self.orders if sees_question(self.orders[name]))
        by_graph = sorted(self.orders.keys() - set(by_question))

        def for_graph(record: GraphRecord) -> GraphRecord:
            graph = restore_graph(replace(record, importance=()))
            return replace(
                record,
                own_orders=tuple((n, own_order(n, self.orders[n], graph)) for n in by_graph),
                own_lines=own_lines(self.encoding, graph) if self.encoding else (),
                importance=with_importance(self.measure, graph).importance if self.measure else (),
            )

        def for_sample(number: int, record: SampleRecord) -> SampleRecord:
            sample = dataset.sample(number)
            asked = sample.graph, sample.question.query
            orders = tuple((n, own_order(n, self.orders[n], *asked)) for n in by_question)
            return replace(record, own_orders=orders)

        graphs, samples = dataset.graphs, dataset.samples
        if by_graph or self.encoding or self.measure:
            graphs = tuple(map(for_graph, graphs))
        if by_question:
            samples = tuple(map(for_sample, range(len(samples)), samples))
        return Dataset(graphs, samples)


def check_scorer(run: Run, scorer: Scorer | None) -> None:
    if run.settings.scorer and scorer is None:
        raise InputError(
            f"The run {run.name!r} is graded by the Python function {run.settings.scorer}. "
            "Go on with it from Python, and give that function as `scorer`."
        )
    if scorer and not run.settings.scorer:
        raise InputError(f"The run {run.name!r} was not graded by a scorer. Start another run.")


def scored_by(scorer: Scorer | None, sample: Sample) -> Question:
    """The sample's question, with the scorer in the place of its own grading if there is one."""
    if scorer is None:
        return sample.question
    truth = sample.question.truth if sample.written_truth is None else sample.written_truth

    def score(reply: str) -> float:
        try:
            given: Any = scorer(reply, truth)
        except Exception as error:  # the user's own code may raise anything
            raise InputError(f"The scorer raised {error!r} on the reply {reply[:60]!r}.") from error
        given = given.item() if hasattr(given, "item") else given
        if not (isinstance(given, Real) and 0 <= float(given) <= 1):
            raise InputError(f"A scorer returns a bool or a number from 0 to 1, not {given!r:.40}.")
        return float(given)

    return replace(sample.question, scorer=score)
