"""Why was this answer wrong?"""

import streamlit as st

from graphinsight_core.analysis.errors import narrowed, outcomes
from graphinsight_core.evaluation.decision import diagnoses_of
from graphinsight_core.store.table import trial_table
from graphinsight_core.ui.errors.case_list import Narrowing, bring_into_view, case_list
from graphinsight_core.ui.errors.case_view import case_view
from graphinsight_core.ui.errors.summaries import (
    origins_view,
    patterns_view,
    tally_view,
    verdict_key,
)
from graphinsight_core.ui.shared.address import one_of, open_tab
from graphinsight_core.ui.shared.markup import title
from graphinsight_core.ui.shared.model_panel import model_panel
from graphinsight_core.ui.shared.progress import progress_view
from graphinsight_core.ui.shared.runs import provenance, run_picker
from graphinsight_core.ui.shared.why_wrong import inquiry_progress
from graphinsight_core.ui.shared.workspace import open_frame

LOOKS = ("Cases", "Patterns", "Verdicts")

with open_frame("Errors"):
    with st.sidebar:
        st.caption("A case has its own graph and settings. The model is for “Why wrong?”.")
        chosen = model_panel()
    heading = st.container()
    bar = st.container(horizontal=True, vertical_alignment="bottom")
    with bar:
        run = run_picker(width=250)
    table, finding = trial_table(run), "Why was it wrong?"
    if len(table):
        ended = outcomes(table[~table.swept])
        finding = f"{(ended == 'wrong').sum():,} of {len(ended):,} were wrong. Why?"
    with heading:
        title(finding, provenance(run))
        progress_view(run, chosen)

    if table.empty:
        st.markdown(
            "This page takes a run's wrong answers and asks again with the **evidence**, the edges "
            "that decide the answer, moved, retrieved or left alone. Each case gets one verdict:"
        )
        verdict_key()
    else:
        narrowing, diagnoses = Narrowing(run, table), diagnoses_of(run)
        if one_of("look", LOOKS).get() == "Cases":
            table = bring_into_view(run, table, narrowing)
        with bar, st.container(horizontal=True, vertical_alignment="bottom"):
            narrowing.draw()
        with st.container():
            narrowing.say_what_is_hidden()
            inquiry_progress(run)
        selected = narrowed(table, narrowing.filters)
        look, tab = open_tab("look", LOOKS)
        with tab:
            if look == "Patterns":
                patterns_view(selected)
                origins_view(run, selected)
            elif look == "Verdicts":
                tally_view(run, selected, diagnoses, chosen)
            elif (case := case_list(run, selected, diagnoses)) is not None:
                case_view(run, table, case, diagnoses.get(case), chosen)
