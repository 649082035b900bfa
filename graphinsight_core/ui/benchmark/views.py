"""The tabs of a run's results. Only the open one is worked out."""

from collections.abc import Callable

import streamlit as st

from graphinsight_core.analysis.report import Report
from graphinsight_core.analysis.wording import headline, without_score
from graphinsight_core.evaluation.reports import report_of
from graphinsight_core.store.runs import Run
from graphinsight_core.ui.benchmark import causes, comparisons, scores
from graphinsight_core.ui.shared.address import one_of, tabs
from graphinsight_core.ui.shared.markup import literal
from graphinsight_core.ui.shared.workspace import Workspace

# A tab for each of the user's questions, and in it the views that answer that.
TABS: dict[str, dict[str, Callable[[Report, Workspace], None]]] = {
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
VIEWS = {name: view for views in TABS.values() for name, view in views.items()}
_LABELS = {"Tasks": "By task", "Graph size": "By graph size", "Ablation": "Part by part"}
_LABELS |= {"Sweeps": "α, β and γ", "Models": "Side by side"}


def finding(run: Run) -> str:
    report = report_of(run)
    return headline(report, scores.VALUE.get()) if run.finished and len(report.compared) else ""


def results_view(run: Run, workspace: Workspace) -> None:
    report = report_of(run)
    if report.compared.empty:
        for sentence in without_score(report):
            st.warning(literal(sentence))
        st.html("<b>No results yet.</b> Meanwhile, this is what the paper reports.")
        comparisons.paper(None, workspace)
        return
    view = one_of("view", VIEWS)
    question = next(tab for tab in TABS if view.get() in TABS[tab])
    places = tabs("asked", list(TABS), question, lambda tab: view.set(next(iter(TABS[tab]))))
    with places[question]:
        if len(TABS[question]) > 1:
            st.pills(
                "View",
                TABS[question],
                required=True,
                format_func=lambda name: _LABELS.get(name, name),
                help="Ways to look at this question.",
                label_visibility="collapsed",
                **view.widget(f"view_{question}", argument="default"),
            )
        VIEWS[view.get()](report, workspace)
