"""Why was this answer wrong?"""

import streamlit as st

from graphinsight_core.analysis.errors import narrowed
from graphinsight_core.errors import InputError
from graphinsight_core.store.remarks import Remark, remarks
from graphinsight_core.store.table import trial_table
from graphinsight_core.ui.errors.case_list import case_table, filter_controls, stepper, with_outcome
from graphinsight_core.ui.errors.case_view import case_view
from graphinsight_core.ui.errors.summaries import patterns_view, tally_view, verdict_key
from graphinsight_core.ui.shared.markup import literal, title
from graphinsight_core.ui.shared.progress import progress_view
from graphinsight_core.ui.shared.runs import provenance, run_picker
from graphinsight_core.ui.shared.why_wrong import current_inquiry, diagnoses_of, inquiry_progress
from graphinsight_core.ui.shared.workspace import open_page

workspace = open_page("Errors")
st.sidebar.caption("A recorded case keeps its own graph and settings. Only the model matters here.")
heading = st.container()
bar = st.container(horizontal=True, vertical_alignment="bottom")
with bar:
    run = run_picker(width=250)
with heading:
    title("Why was it wrong?", provenance(run))
    progress_view(run, workspace.chosen)

if (table := trial_table(run)).empty:
    st.markdown(
        "This page takes a run's wrong answers and asks again with the **evidence**, the edges "
        "that decide the answer, moved, retrieved or left alone. Each case gets one verdict:"
    )
    verdict_key()
    st.stop()

notes, diagnoses = remarks(run), diagnoses_of(run)
with bar:
    selected = narrowed(table, filter_controls(run, table, notes))
with st.container():
    inquiry_progress(current_inquiry(), "run")

cases_tab, patterns_tab, verdicts_tab = st.tabs(
    ["Cases", "Patterns", "Verdicts"], key="look", bind="query-params"
)
if patterns_tab.open:
    with patterns_tab:
        patterns_view(selected)
elif verdicts_tab.open:
    with verdicts_tab:
        tally_view(run, selected, diagnoses, workspace.chosen)
else:
    with cases_tab:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            cases = with_outcome(run, selected, diagnoses)
            place = None if cases.empty else stepper(run, cases.index)
        if place is None:
            st.info("No case has this outcome and passes the filters.")
            st.stop()
        case = int(cases.index[place])
        try:
            case_table(run, cases, place, notes, diagnoses)
            remark, diagnosis = notes.get(case, Remark()), diagnoses.get(case)
            case_view(run, table, case, remark, diagnosis, workspace.chosen)
        except InputError as error:
            st.error(literal(str(error)))
