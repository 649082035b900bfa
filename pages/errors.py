"""Why was this answer wrong?"""

import streamlit as st

from graphinsight_core.ui.errors.views import finding, run_view
from graphinsight_core.ui.shared.markup import title
from graphinsight_core.ui.shared.model_panel import model_panel
from graphinsight_core.ui.shared.progress import progress_view
from graphinsight_core.ui.shared.runs import provenance, run_picker
from graphinsight_core.ui.shared.workspace import open_frame

with open_frame("Errors"):
    with st.sidebar:
        st.caption("A case has its own graph and settings. The model is for “Why wrong?”.")
        chosen = model_panel()
    heading = st.container()
    bar = st.container(horizontal=True, vertical_alignment="bottom")
    with bar:
        run = run_picker(width=250)
    with heading:
        title(finding(run), provenance(run))
        progress_view(run, chosen)
    run_view(run, chosen, bar)
