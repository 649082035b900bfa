"""Where does this model forget?"""

import streamlit as st

from graphinsight_core.store.recordings import CURVE_PREFIX
from graphinsight_core.ui.curve.views import measure_button, next_try_view, results_view
from graphinsight_core.ui.shared.markup import tag, title
from graphinsight_core.ui.shared.progress import progress_view
from graphinsight_core.ui.shared.runs import file_buttons, provenance, run_picker
from graphinsight_core.ui.shared.workspace import open_page

with open_page("Curve") as workspace:
    chosen, is_measured = workspace.chosen, bool(workspace.settings.curves)
    heading = st.empty()

    with st.container(horizontal=True, vertical_alignment="bottom"):
        run = run_picker(width=300, curves=True, fallback=CURVE_PREFIX + chosen.label)
        measure_button(chosen, primary=not is_measured)
        file_buttons(run)

    # In a container of its own, so that the results keep their place when the progress bar goes.
    with st.container():
        notes = [f"{provenance(run)}."] if run.done else []
        notes.append(f"Sequence draws your choice; Calibrated uses {workspace.curve_in_use()}")
        st.html(tag("div", "quiet text", " ".join(notes)))
        progress_view(run, chosen)
        next_try_view(run, chosen)

    finding = results_view(run, workspace)
    with heading:
        title(finding or "Where does this model forget?")
