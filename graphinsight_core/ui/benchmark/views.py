"""The tabs of a run's results. Only the open one is worked out."""

from collections.abc import Callable

import streamlit as st

from graphinsight_core.analysis.report import Report
from graphinsight_core.analysis.wording import without_score
from graphinsight_core.evaluation.reports import report_of
from graphinsight_core.store.runs import Run
from graphinsight_core.ui.benchmark import causes, comparisons, scores
from graphinsight_core.ui.shared.address import open_tab
from graphinsight_core.ui.shared.markup import literal
from graphinsight_core.ui.shared.workspace import Workspace

VIEWS: dict[str, Callable[[Report, Workspace], None]] = {
    "Overview": scores.overview,
    "Tasks": scores.by_task,
    "Graph size": scores.by_size,
    "Ablation": causes.ablation,
    "Agent": causes.agent,
    "Sweeps": causes.sweeps,
    "Retrieval": causes.retrieval,
    "Cost": scores.cost,
    "The paper": comparisons.paper,
    "Another run": comparisons.other_run,
}


def results_view(run: Run, workspace: Workspace) -> None:
    report = report_of(run)
    if report.compared.empty:
        for sentence in without_score(report):
            st.warning(literal(sentence))
        st.html("<b>No results yet.</b> Meanwhile, this is what the paper reports.")
        comparisons.paper(None, workspace)
        return
    view, tab = open_tab("view", list(VIEWS))
    with tab:
        VIEWS[view](report, workspace)
