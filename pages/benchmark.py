"""Which method is better, on what, and is that more than noise?"""

import streamlit as st

from graphinsight_core.ui.benchmark.starting import new_run_button
from graphinsight_core.ui.benchmark.views import finding, results_view
from graphinsight_core.ui.shared.markup import tag, title
from graphinsight_core.ui.shared.progress import progress_view
from graphinsight_core.ui.shared.runs import file_buttons, provenance, run_picker
from graphinsight_core.ui.shared.workspace import open_page

with open_page("Benchmark") as workspace:
    heading = st.empty()

    with st.container(horizontal=True, vertical_alignment="bottom"):
        run = run_picker(width=260)
        new_run_button(workspace)
        file_buttons(run)

    # In a container of its own, so that the results keep their place when the progress bar goes.
    with st.container():
        progress_view(run, workspace.chosen)
        if run.done:
            note = f"{provenance(run)}, at {run.settings.method_settings}."
            st.html(tag("div", "quiet text", f"{note} {run.settings.source.remark}".strip()))

    with heading:
        title(finding(run) or "Which method is better?")
    results_view(run)
