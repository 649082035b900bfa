"""Where does this model forget?"""

import streamlit as st

from graphinsight_core.store.recordings import CURVE_PREFIX
from graphinsight_core.ui.curve.starting import measure_button, next_try_view
from graphinsight_core.ui.curve.views import results_view
from graphinsight_core.ui.shared.markup import finding_html
from graphinsight_core.ui.shared.progress import progress_view
from graphinsight_core.ui.shared.runs import file_button, provenance, run_picker
from graphinsight_core.ui.shared.workspace import open_page

with open_page("Curve") as workspace:
    chosen = workspace.chosen
    with workspace.controls:
        run = run_picker(curves=True, fallback=CURVE_PREFIX + chosen.label)
        lengths = st.container()
        measure_button(chosen, primary=not workspace.settings.curves)
        file_button(run)

    heading = st.empty()
    # In a container of its own, so that the results keep their place when the progress bar goes.
    with st.container():
        progress_view(run, chosen)
        next_try_view(run, chosen)
    finding = results_view(run, workspace, lengths)
    heading.html(finding_html(*finding, source=provenance(run) if run.done else ""))
