"""The views of a run's results, each under the question that it answers."""

from collections.abc import Callable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from graphinsight_core.analysis.report import Report
from graphinsight_core.analysis.wording import VALUE_LABELS, finding, headline, without_score
from graphinsight_core.evaluation.findings import findings_of
from graphinsight_core.evaluation.reports import report_of
from graphinsight_core.store.runs import Run
from graphinsight_core.ui.benchmark import causes, comparisons, scores
from graphinsight_core.ui.benchmark.own_samples import findings_view
from graphinsight_core.ui.shared.address import one_of

_View = Callable[[Run, Report, str], None]  # the last is the measure: a key of VALUE_LABELS
_OPEN_QUESTION = "Which method is better?"
# By their names in the address.
VIEWS: dict[str, tuple[str, _View]] = {
    "Overview": (_OPEN_QUESTION, scores.overview),
    "Tasks": ("On which tasks?", scores.by_task),
    "Graph size": ("On what size of graph?", scores.by_size),
    "Cost": ("At what cost?", scores.cost),
    "Ablation": ("Which part of a method helps?", causes.ablation),
    "Retrieval": ("Is the answer only copied?", causes.retrieval),
    "Agent": ("Does the agent help?", causes.agent),
    "Sweeps": ("What do α, β and γ change?", causes.sweeps),
    "Models": ("How do other models do?", comparisons.models),
    "Another run": ("How does another run differ?", comparisons.other_run),
    "The paper": ("What does the paper report?", comparisons.paper),
}
# A run of the user's own samples has this too, and opens on it.
_OWN_VIEWS: dict[str, tuple[str, _View]] = {"Findings": ("What went wrong?", findings_view)}


def results_view(run: Run, controls: DeltaGenerator) -> list[str]:
    """Draws the chosen view. Gives the page's heading, and the sentences that go under it."""
    report = report_of(run)
    if report.compared.empty:
        comparisons.paper(run, report, "score")
        meanwhile = "No results yet. Meanwhile, this is what the paper reports."
        return [_OPEN_QUESTION, *without_score(report), meanwhile]
    is_own = run.settings.source.has_users_order
    views = _OWN_VIEWS | VIEWS if is_own else VIEWS
    measure = one_of("value", VALUE_LABELS)
    with controls:
        name = one_of("view", views).menu("Show", "", lambda each: views[each][0])
        if name != "Findings":  # those are all by exact match
            about = "The paper's score gives credit for a near miss. Exact match gives none."
            measure.menu("Measure", about, VALUE_LABELS.__getitem__)
    (question, view), value = views[name], measure.get()
    found = findings_of(run) if is_own else None
    if found and name == "Findings":
        heading, sentences = found.headline, [found.fault]
    else:
        heading = headline(report, value) or (found.headline if found else question)
        sentences = finding(report, value)
    if name not in ("Overview", "Findings") and heading != question:
        st.subheader(question, anchor=False)
    view(run, report, value)
    return [heading if run.finished else f"So far: {heading}", *sentences]
