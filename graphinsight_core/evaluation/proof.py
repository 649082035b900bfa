"""Was a wrong weight really read from the sentence that states it? Change that weight, and see."""

import random
from dataclasses import replace
from typing import Literal

from graphinsight_core.evaluation.trials import Case, Trial
from graphinsight_core.graphs.graph import Graph

Reweighing = Literal["suspect", "bystander"]


def reweighings(trial: Trial) -> dict[Reweighing, Case]:
    """The question again, with a new weight in the suspected sentence, and in another.

    Empty unless just one sentence states the wrong answer. The other is the last that may be
    changed: an end draws answers, so it is a hard control, and little has to be read again.
    """
    layout, suspects = trial.layout, trial.read_instead
    if layout.prompt or len(suspects) != 1 or not isinstance(trial.grade.answer, int | float):
        return {}
    involved = {*suspects, *trial.question.evidence}
    others = [edge for edge in layout.order.tolist() if edge not in involved]
    if isinstance(trial.grade.answer, bool) or not others:
        return {}

    def with_new_weight(number: int) -> Case:
        edges = list(trial.graph.edges)
        edges[number] = edges[number]._replace(weight=unused_weight(trial.graph))
        graph = replace(trial.graph, edges=tuple(edges))
        return Case(replace(layout, graph=graph, logged=None), trial.question)

    return {"suspect": with_new_weight(suspects[0]), "bystander": with_new_weight(others[-1])}


def unused_weight(graph: Graph) -> int:
    """Within the range of the graph's weights if there is room, so as not to stand out."""
    used = {edge.weight for edge in graph.edges if edge.weight is not None}
    least, most = int(min(used)), int(max(used))
    rng = random.Random(0)
    drawn = (rng.randint(least, most) for _ in used)
    return next((weight for weight in drawn if weight not in used), most + 1)
