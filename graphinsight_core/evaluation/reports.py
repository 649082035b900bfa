"""What a run shows: its report, what code alone scores, and its wrong answers' origins."""

from functools import partial
from typing import TYPE_CHECKING

from graphinsight_core.analysis.origins import Origin, origin_of
from graphinsight_core.evaluation.trials import lookup_trial
from graphinsight_core.methods.table import LOOKUP, retrieving
from graphinsight_core.store.misreadings import misreading
from graphinsight_core.store.runs import Run, cached_by_run
from graphinsight_core.store.table import trial_table
from graphinsight_core.store.trials import (
    entries,
    load_dataset,
    save_lookups,
    stored_lookups,
)

if TYPE_CHECKING:
    from graphinsight_core.analysis.report import Report

MOST_TRACED = 2000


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
    for sample in map(dataset.sample, range(len(dataset.samples))):
        grade = lookup_trial(sample.graph, sample.question, run.settings.method_settings).grade
        grades.append((grade.score or 0.0, int(bool(grade.exact))))
    save_lookups(run, grades)
    return grades


@cached_by_run(8)
def report_of(run: Run) -> "Report":
    from graphinsight_core.analysis.report import Report  # it imports pandas and SciPy

    return Report(run.heading, trial_table(run), lookup_grades(run))


@cached_by_run(4)
def origins_of(run: Run) -> dict[int, Origin]:
    """By trial, for each wrong answer that a sentence could state. No model is asked.

    Of a large run it traces a random MOST_TRACED of the wrong answers, since each must be loaded.
    """
    table = trial_table(run)
    wrong = table[(table["status"] == "ok") & (table["exact"] == 0)]
    traced = wrong.sample(min(len(wrong), MOST_TRACED), random_state=0).index
    dataset, found = load_dataset(run), {}
    for entry in entries(run, traced, with_descriptions=False):
        sample = dataset.sample(entry.sample)
        layout = partial(dataset.layout, entry.sample, run.variants[entry.variant])
        if misread := misreading(sample, entry.trial, layout):
            asked = sample.question.query.nodes, sample.question.evidence
            found[entry.trial.id] = origin_of(sample.graph, entry.order, *asked, *misread)
    return found
