"""`reread`: the model's own retrieval heads pick a few sentences, and it answers from those.

Its control gets as many sentences from code that matches names. Only the control sees a sentence.
"""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from graphinsight_core.methods.layout import Layout
from graphinsight_core.tasks.query import Query, Steps, side_by_side
from graphinsight_core.tasks.task import MAX_STEPS, Plan, Task

NO_ATTENTION = "Only the embedded model can show where it looks: a server gives no attention."
MOST_PICKED = 16
# The share of the top sentence's attention that another needs in order to be picked too.
_FOR_ONE_FACT, _FOR_SEVERAL = 0.5, 0.05
_ABOUT = "The model's retrieval heads pick a few sentences, and it answers from those."


def picked_by(attention: Mapping[int, float], query: Query) -> tuple[int, ...]:
    """The positions to read again, given the logarithm of each one's share of attention.

    The edges of one line have the same share, and are picked or left together.
    """
    # Not by the kind of answer, which for a user's question comes from its truth.
    needs_one_fact = query.task and query.task.need == "weight"
    levels = sorted(set(attention.values()), reverse=True)[:MOST_PICKED] or [0.0]
    least = levels[0] + math.log(_FOR_ONE_FACT if needs_one_fact else _FOR_SEVERAL)
    return tuple(sorted(at for at, level in attention.items() if level >= max(least, levels[-1])))


class _Rereading(Steps):
    """Steps that are each asked of the sentences picked for them."""

    def ask_model(self, queries: Sequence[Query]) -> Sequence[Any]:
        return side_by_side(self._reread, queries)

    def _reread(self, query: Query) -> Any:
        if self.sentences < 2:
            return self.read([query])[0].answer
        (looked,) = self.read([replace(query, points=True, options=())])
        picked = picked_by(dict(looked.attention), query)
        if self.match_names:
            picked = tuple(sorted(self.match_names(query)[: len(picked)]))
        return self.read([replace(query, picked=picked)])[0].answer


@cache
def rereading(task: Task) -> Plan | None:
    """A task's own plan with each step reread. No few sentences answer about the whole graph."""
    if task.level == "macro":
        return None

    def follow(given: Steps, *arguments: Any) -> Any:
        steps = _Rereading(**vars(given))
        if task.plan:
            return task.plan.follow(steps, *arguments)
        return steps.ask_model([steps.question])[0]

    about = f"{task.plan.about} In each step: {_ABOUT}" if task.plan else _ABOUT
    return Plan(follow, about, 2 * MAX_STEPS)


def by_names(layout: Layout, query: Query) -> list[int]:
    """Every position, starting with the sentences that share most names with the question."""

    @cache
    def is_named(name: str) -> bool:
        return bool(re.search(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", asked))

    asked = layout.prompt.question(query.text) if layout.prompt else query.text
    edges = (layout.graph.edges[number] for number in layout.order.tolist())
    names = ({edge.source, edge.target, edge.relation} for edge in edges)
    shared = [sum(is_named(name) for name in each if name) for each in names]
    return sorted(range(len(shared)), key=lambda at: -shared[at])
