"""The sentences that a wrong answer may have been read from, worked out from its record."""

from collections.abc import Callable
from typing import NamedTuple

from graphinsight_core.datasets.sample import Sample
from graphinsight_core.methods.layout import Layout
from graphinsight_core.methods.prompts import edges_shown
from graphinsight_core.store.records import TrialRecord, restore_answer, restore_query
from graphinsight_core.tasks.misread import could_be_read, read_instead, stating_anywhere


class Misreading(NamedTuple):
    edges: tuple[int, ...] = ()  # those that it was likeliest read from
    anywhere: tuple[int, ...] = ()  # all that state it, but for the evidence


def misreading(
    sample: Sample, trial: TrialRecord, layout: Callable[[], Layout]
) -> Misreading | None:
    """The sentences that state a trial's wrong answer; None if no sentence could state it.

    `layout` is called only if some sentence does, since laying a graph out takes time.
    """
    if trial.exact is not False or trial.answer is None or not trial.calls:
        return None
    graph, query, evidence = sample.graph, sample.question.query, sample.question.evidence
    wrong = restore_answer(trial.invented if isinstance(trial.answer, tuple) else trial.answer)
    if not could_be_read(query, wrong):
        return None
    found = set(read_instead(graph, query, wrong, evidence))
    anywhere = stating_anywhere(graph, query, wrong) - set(evidence)
    if found:
        asked = (restore_query(graph, step.query) for step in trial.steps)
        shown = edges_shown(layout(), asked)
        found, anywhere = found & shown, anywhere & shown
    return Misreading(tuple(sorted(found)), tuple(sorted(anywhere)))
