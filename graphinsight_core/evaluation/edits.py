"""A user's changes to a description, the question as it then stands, and its answer."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import NamedTuple, TypeVar

import numpy as np

from graphinsight_core.encodings.lines import sentence
from graphinsight_core.encodings.table import ENCODINGS, FREE_ENCODINGS
from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.job import Job
from graphinsight_core.evaluation.trials import Case, Trial, answer_case
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.methods.layout import Layout
from graphinsight_core.methods.orders import SOURCE
from graphinsight_core.models.protocol import Model
from graphinsight_core.tasks.query import vocabulary_of
from graphinsight_core.tasks.questions import Question, make_question

T = TypeVar("T")
_EDIT = re.compile(r"(flip|remove)-([0-9]{1,9})|move-([0-9]{1,9})-([0-9]{1,9})|encode-(\w+)")


class Edit(NamedTuple):
    """An edge keeps its number in the unedited graph throughout."""

    kind: str  # move, flip, remove or encode
    edge: int = 0
    to: int = 0  # the position that it moves to
    encoding: str = ""

    def __str__(self) -> str:
        what = {"move": f"{self.edge}-{self.to}", "encode": self.encoding}
        return f"{self.kind}-{what.get(self.kind, self.edge)}"

    @classmethod
    def read(cls, text: str) -> "Edit":
        """Read an edit as a page's address writes it.

        >>> Edit.read("move-12-0")
        Edit(kind='move', edge=12, to=0, encoding='')
        """
        if not (found := _EDIT.fullmatch(text)) or found[5] not in (None, *FREE_ENCODINGS):
            raise InputError(f"{text[:40]!r} is no edit of a description.")
        edge, to = int(found[2] or found[3] or 0), int(found[4] or 0)
        return cls(text.partition("-")[0], edge, to, found[5] or "")


@dataclass(frozen=True)
class Draft:
    """A case as it stands after some edits."""

    case: Case
    numbers: tuple[int, ...]  # of each of its edges, in the unedited graph
    change: str = "As it was"

    @classmethod
    def of(cls, case: Case) -> "Draft":
        """The unedited draft. Its graph's edges name their ends in the order that the text does."""
        layout, question = case.layout, case.question
        graph = replace(layout.graph, edges=tuple(layout.written))
        method = replace(layout.method, order=replace(layout.method.order, orient=SOURCE.orient))
        asked = replace(question, query=question.query.weighed())
        turned = replace(layout, graph=graph, method=method)
        return cls(Case(turned, asked), tuple(range(len(graph.edges))))

    def after(self, edit: Edit) -> "Draft":
        """Raises InputError for an edit that cannot be made."""
        layout = self.case.layout
        if edit.kind == "encode":
            encoding = ENCODINGS[edit.encoding]
            method = replace(layout.method, encoding=encoding)
            return self._laid_out(replace(layout, method=method), f"Encoded as: {encoding.label}")
        if edit.edge not in self.numbers:
            raise InputError("That sentence is not in the description.")
        edge = self.numbers.index(edit.edge)
        quoted = f"“{sentence(layout.graph.edges[edge])}”"
        if edit.kind == "move":
            return self._moved(edge, edit.to, quoted)
        return self._flipped(edge, quoted) if edit.kind == "flip" else self._without(edge, quoted)

    def _moved(self, edge: int, to: int, quoted: str) -> "Draft":
        layout = self.case.layout
        if layout.method.encoding.fixed_places:
            raise InputError("This encoding gives each edge a fixed place. Choose another first.")
        together = layout.order[layout.goes_with([edge])]
        rest = layout.order[~layout.goes_with([edge])]
        draft = self._laid_out(
            replace(layout, order=np.insert(rest, min(to, len(rest)), together)), ""
        )
        before, after = (each.positions[edge] + 1 for each in (layout, draft.case.layout))
        return replace(draft, change=f"Moved {quoted} from {before:,} to {after:,}")

    def _flipped(self, edge: int, quoted: str) -> "Draft":
        """Swap an edge's ends. In a directed graph that may change the truth."""
        layout, edges = self.case.layout, list(self.case.layout.graph.edges)
        edges[edge] = edges[edge]._replace(source=edges[edge].target, target=edges[edge].source)
        graph = replace(layout.graph, edges=tuple(edges))
        draft = self._laid_out(replace(layout, graph=graph), f"Flipped {quoted}")
        return draft._solved_anew() if graph.directed else draft

    def _without(self, edge: int, quoted: str) -> "Draft":
        layout = self.case.layout
        if len(layout.order) == 1:
            raise InputError("A description needs at least one sentence.")
        graph = replace(layout.graph, edges=_omitting(layout.graph.edges, edge))
        order = layout.order[layout.order != edge]
        fewer = replace(layout, graph=graph, order=order - (order > edge))
        anew = " and chose anew what is kept for retrieval" if layout.base else ""
        draft = self._laid_out(fewer, f"Removed {quoted}{anew}")
        return replace(draft, numbers=_omitting(self.numbers, edge))._solved_anew()

    def _laid_out(self, layout: Layout, change: str) -> "Draft":
        layout = layout.grouped() if layout.method.encoding.groups else layout
        return Draft(Case(layout, self.case.question), self.numbers, change)

    def _solved_anew(self) -> "Draft":
        layout = self.case.layout
        return replace(self, case=Case(layout, _question_of(layout.graph, self.case.question)))


def _omitting(items: tuple[T, ...], place: int) -> tuple[T, ...]:
    return items[:place] + items[place + 1 :]


def _question_of(graph: Graph, question: Question) -> Question:
    """The question solved on an edited graph; unscored if code cannot solve it there."""
    query = question.query
    if query.task and query.is_known_task:
        with suppress(InputError):
            made = make_question(graph, query.task.key, query.nodes, query.k, query.relations)
            return replace(made, query=made.query.weighed())
    return Question(replace(query, vocabulary=vocabulary_of(graph)))


def drafts(case: Case, edits: Sequence[Edit]) -> list[Draft]:
    """The unedited draft, and then the draft after each edit."""
    return list(accumulate(edits, Draft.after, initial=Draft.of(case)))


class Retrial(Job[Trial]):
    """Answers one draft. Nothing is stored, so no edited trial can enter a run's scores."""

    def __init__(self, model: Model, draft: Draft) -> None:
        super().__init__(lambda watch: [answer_case(model, draft.case, watch)])
