"""What each of a run's wrong answers may have been read from, worked out from its record."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from graphinsight_core.graphs.graph import Graph
from graphinsight_core.methods.layout import Layout
from graphinsight_core.methods.prompts import edges_shown
from graphinsight_core.records.format import (
    Dataset,
    TrialRecord,
    call_count,
    restore_answer,
    restore_graph,
    restore_layout,
    restore_query,
)
from graphinsight_core.records.settings import Variant
from graphinsight_core.tasks.answers import Answer
from graphinsight_core.tasks.misread import could_be_read, read_instead, stating_anywhere


class Misreading(NamedTuple):
    edges: tuple[int, ...] = ()  # those that it was likeliest read from
    anywhere: tuple[int, ...] = ()  # all that state it, but for the evidence


class Misreadings:
    """Quickest for trials in the order of their ids, which is graph by graph."""

    def __init__(self, dataset: Dataset, variants: Sequence[Variant]) -> None:
        self._dataset, self._variants = dataset, variants
        self.graph = lru_cache(maxsize=2)(self._graph)
        self._layout = lru_cache(maxsize=len(variants))(self._laid_out)

    def of(self, trial: TrialRecord) -> Misreading | None:
        """None unless a model gave a wrong answer that a sentence could state."""
        if trial.exact or trial.answer is None or not call_count(trial):
            return None
        number, variant = divmod(trial.id, len(self._variants))
        question = self._dataset.questions[number]
        graph = self.graph(question.graph)
        query = restore_query(graph, question.query)
        is_list = isinstance(trial.answer, tuple)
        wrong: Answer = restore_answer(trial.invented if is_list else trial.answer)
        if not could_be_read(query, wrong):
            return None
        found = {*read_instead(graph, query, wrong, question.evidence)}
        anywhere = stating_anywhere(graph, query, wrong) - {*question.evidence}
        # Only retrieval can take a description's place.
        if found and self._variants[variant].definition().retriever:
            asked = (restore_query(graph, step.query) for step in trial.steps)
            shown = edges_shown(self._layout(question.graph, variant), asked)
            found, anywhere = found.intersection(shown), anywhere.intersection(shown)
        return Misreading(tuple(sorted(found)), tuple(sorted(anywhere)))

    def _graph(self, number: int) -> Graph:
        return restore_graph(self._dataset.graphs[number])

    def _laid_out(self, graph: int, variant: int) -> Layout:
        record = self._dataset.graphs[graph]
        return restore_layout(self.graph(graph), record, self._variants[variant])
