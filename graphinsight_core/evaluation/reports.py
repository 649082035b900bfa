"""A run's report, with its retrieval figures' floor, and where its wrong answers came from."""

from itertools import groupby
from typing import TYPE_CHECKING

from graphinsight_core.analysis.origins import Origin, origin_of
from graphinsight_core.evaluation.trials import lookup_trial
from graphinsight_core.methods.table import LOOKUP, retrieving
from graphinsight_core.records.format import restore_graph, restore_question
from graphinsight_core.records.misreadings import Misreadings
from graphinsight_core.store.runs import Run, cached_by_run
from graphinsight_core.store.table import trial_table
from graphinsight_core.store.trials import entries, load_dataset, save_lookups, stored_lookups

if TYPE_CHECKING:
    from graphinsight_core.analysis.report import Report


def lookup_grades(run: Run) -> list[tuple[float, int]]:
    """How `lookup` does on each of a run's questions; empty if the run has no need of it.

    It needs no model, so runs that did not ask for it get it too. It is worked out once.
    """
    methods = [variant.definition() for variant in run.variants]
    if not retrieving(methods) or LOOKUP in run.settings.keys:
        return []
    if grades := stored_lookups(run):
        return grades
    dataset = load_dataset(run)
    for number, questions in groupby(dataset.questions, lambda question: question.graph):
        graph = restore_graph(dataset.graphs[number])
        for question in questions:
            asked = restore_question(graph, question)
            grade = lookup_trial(graph, asked, run.settings.method_settings).grade
            grades.append((grade.score or 0.0, int(bool(grade.exact))))
    save_lookups(run, grades)
    return grades


@cached_by_run(8)
def report_of(run: Run) -> "Report":
    from graphinsight_core.analysis.report import Report  # it imports pandas and SciPy

    return Report(run.heading, trial_table(run), lookup_grades(run))


@cached_by_run(4)
def origins_of(run: Run) -> dict[int, Origin]:
    """By trial, for each wrong answer that a sentence could state. No model is asked."""
    dataset, found = load_dataset(run), {}
    misread = Misreadings(dataset, run.variants)
    for entry in entries(run):
        if (stating := misread.of(entry.trial)) is not None:
            asked = dataset.questions[entry.trial.id // len(run.variants)]
            about = misread.graph(asked.graph), entry.order, asked.query.nodes, asked.evidence
            found[entry.trial.id] = origin_of(*about, stating)
    return found
