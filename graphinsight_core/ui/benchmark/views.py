"""The tabs of a run's results. Only the open one is worked out."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from graphinsight_core.analysis.report import Report
from graphinsight_core.analysis.wording import VALUE_LABELS, headline, without_score
from graphinsight_core.evaluation.findings import findings_of
from graphinsight_core.evaluation.reports import report_of
from graphinsight_core.store.runs import Run
from graphinsight_core.ui.benchmark import causes, comparisons, scores
from graphinsight_core.ui.benchmark.own_samples import findings_view
from graphinsight_core.ui.shared.address import one_of, tabs
from graphinsight_core.ui.shared.markup import literal

_View = Callable[[Run, Report, str], None]  # the last is the measure: a key of VALUE_LABELS
_VALUE = one_of("value", VALUE_LABELS)
# A tab for each of the user's questions, and in it the views that answer that.
TABS: dict[str, dict[str, _View]] = {
    "Which is better?": {
        "Overview": scores.overview,
        "Tasks": scores.by_task,
        "Graph size": scores.by_size,
    },
    "Why?": {
        "Ablation": causes.ablation,
        "Retrieval": causes.retrieval,
        "Agent": causes.agent,
        "Sweeps": causes.sweeps,
    },
    "At what cost?": {"Cost": scores.cost},
    "And other models?": {
        "Models": comparisons.models,
        "Another run": comparisons.other_run,
        "The paper": comparisons.paper,
    },
}
# A run of the user's own samples has these too, and opens on them.
_OWN_VIEWS: dict[str, _View] = {"Findings": findings_view}
VIEWS = {name: view for views in TABS.values() for name, view in views.items()}
_LABELS = {"Tasks": "By task", "Graph size": "By graph size", "Ablation": "Part by part"}
_LABELS |= {"Sweeps": "α, β and γ", "Models": "Side by side"}


def finding(run: Run) -> str:
    report = report_of(run)
    if not (run.finished and len(report.compared)):
        return ""
    found = findings_of(run) if run.settings.source.has_users_order else None
    return headline(report, _VALUE.get()) or (found.headline if found else "")


def results_view(run: Run) -> None:
    report = report_of(run)
    if report.compared.empty:
        for sentence in without_score(report):
            st.warning(literal(sentence))
        st.html("<b>No results yet.</b> Meanwhile, this is what the paper reports.")
        comparisons.paper(run, report, "score")
        return
    offered, views = TABS, VIEWS
    if run.settings.source.has_users_order:
        offered, views = {"What went wrong?": _OWN_VIEWS} | TABS, _OWN_VIEWS | VIEWS
    view = one_of("view", views)
    question = next(tab for tab in offered if view.get() in offered[tab])
    places = tabs("asked", list(offered), question, lambda tab: view.set(next(iter(offered[tab]))))
    with places[question]:
        with st.container(
            horizontal=True, horizontal_alignment="distribute", vertical_alignment="bottom"
        ):
            replace(view, options=tuple(offered[question])).buttons(
                "View",
                "Ways to look at this question.",
                lambda name: _LABELS.get(name) or name,
                key=f"view_{question}",
                label_visibility="collapsed",
            )
            about = "The paper's score gives credit for a near miss. Exact match gives none."
            value = _VALUE.buttons("Measure", about, VALUE_LABELS.__getitem__)
        views[view.get()](run, report, value)
