"""A run's report, with the floor that every retrieval figure is held against."""

from itertools import groupby
from typing import TYPE_CHECKING

from graphinsight_core.evaluation.trials import lookup_trial
from graphinsight_core.methods.table import LOOKUP, retrieving
from graphinsight_core.records.format import restore_graph, restore_question
from graphinsight_core.store.runs import Run, cached_by_run
from graphinsight_core.store.table import trial_table
from graphinsight_core.store.trials import load_dataset, save_lookups, stored_lookups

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
