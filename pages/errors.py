"""Why was this answer wrong?"""

import streamlit as st

from graphinsight_core.analysis.errors import narrowed
from graphinsight_core.evaluation.decision import diagnoses_of
from graphinsight_core.store.table import trial_table
from graphinsight_core.ui.errors.case_list import bring_into_view, case_list
from graphinsight_core.ui.errors.case_view import case_view
from graphinsight_core.ui.errors.filters import FilterBar
from graphinsight_core.ui.errors.summaries import (
    finding,
    origins_view,
    patterns_view,
    tally_view,
    verdict_key,
)
from graphinsight_core.ui.shared.address import one_of, tabs
from graphinsight_core.ui.shared.model_panel import model_panel
from graphinsight_core.ui.shared.progress import progress_view
from graphinsight_core.ui.shared.runs import run_picker
from graphinsight_core.ui.shared.why_wrong import inquiry_progress
from graphinsight_core.ui.shared.workspace import open_frame

LOOKS = ("Cases", "Patterns", "Verdicts")

with open_frame("Errors"):
    controls, chosen = st.sidebar.container(), model_panel()
    with controls:
        run = run_picker()
    table, diagnoses = trial_table(run), diagnoses_of(run)
    with st.container():
        st.html(finding(run, table, diagnoses))
        progress_view(run, chosen)

    if table.empty:
        st.markdown(
            "This page takes a run's wrong answers and asks again with the **evidence**, the edges "
            "that decide the answer, moved, retrieved or left alone. Each case gets one verdict:"
        )
        verdict_key()
    else:
        filter_bar = FilterBar(run, table)
        if one_of("look", LOOKS).get() == "Cases":
            table = bring_into_view(run, table, filter_bar)
        with controls:
            filter_bar.draw()
        with st.container():
            filter_bar.say_what_is_hidden()
            inquiry_progress(run)
        selected = narrowed(table, filter_bar.filters)
        look, places = tabs("look", LOOKS)
        with places[look]:
            if look == "Patterns":
                patterns_view(selected)
                origins_view(run, selected)
            elif look == "Verdicts":
                tally_view(run, selected, diagnoses, chosen)
            elif (case := case_list(run, selected, diagnoses)) is not None:
                case_view(run, table, case, diagnoses.get(case), chosen)
