"""Which method is better, on what, and is that more than noise?"""

import streamlit as st

from graphinsight_core.ui.benchmark.starting import new_run_button
from graphinsight_core.ui.benchmark.views import results_view
from graphinsight_core.ui.shared.markup import finding_html
from graphinsight_core.ui.shared.progress import progress_view
from graphinsight_core.ui.shared.runs import file_button, provenance, run_picker
from graphinsight_core.ui.shared.workspace import open_page

with open_page("Benchmark") as workspace:
    with workspace.controls:
        run = run_picker()
        choice_of_view = st.container()
        new_run_button(workspace)
        file_button(run)

    heading = st.empty()
    # In a container of its own, so that the results keep their place when the progress bar goes.
    with st.container():
        progress_view(run, workspace.chosen)
    finding = results_view(run, choice_of_view)
    heading.html(finding_html(*finding, source=provenance(run) if run.done else ""))
