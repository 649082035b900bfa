"""A run's trials under the filters: case by case, as patterns, or as a tally of verdicts."""

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from graphinsight_core.analysis.errors import narrowed, outcomes
from graphinsight_core.evaluation.decision import diagnoses_of
from graphinsight_core.store.remarks import Remark, remarks
from graphinsight_core.store.runs import Run
from graphinsight_core.store.table import trial_table
from graphinsight_core.ui.errors.case_list import (
    Narrowing,
    bring_into_view,
    case_field,
    case_table,
    stepper,
    with_outcome,
)
from graphinsight_core.ui.errors.case_view import case_view
from graphinsight_core.ui.errors.summaries import (
    origins_view,
    patterns_view,
    tally_view,
    verdict_key,
)
from graphinsight_core.ui.shared.address import one_of, open_tab
from graphinsight_core.ui.shared.model_panel import ChosenModel
from graphinsight_core.ui.shared.why_wrong import current_inquiry, inquiry_progress

_LOOKS = ("Cases", "Patterns", "Verdicts")


def finding(run: Run) -> str:
    if (table := trial_table(run)).empty:
        return "Why was it wrong?"
    ended = outcomes(table[~table.swept])
    return f"{(ended == 'wrong').sum():,} of {len(ended):,} were wrong. Why?"


def run_view(run: Run, chosen: ChosenModel, bar: DeltaGenerator) -> None:
    """The filters go in `bar`."""
    if (table := trial_table(run)).empty:
        st.markdown(
            "This page takes a run's wrong answers and asks again with the **evidence**, the edges "
            "that decide the answer, moved, retrieved or left alone. Each case gets one verdict:"
        )
        verdict_key()
        return
    notes = remarks(run)
    narrowing = Narrowing(run, table, notes)
    if one_of("look", _LOOKS).get() == "Cases":
        case = case_field(run, table).get()
        bring_into_view(case, table, narrowing)
        # A sweep's trials are not listed, but for one that a link has opened.
        table = table.assign(swept=table.swept & (table.index != case))
    with bar, st.container(horizontal=True, vertical_alignment="bottom"):
        narrowing.draw()
    with st.container():
        narrowing.say_what_is_hidden()
        inquiry_progress(current_inquiry(run), "run")
    selected = narrowed(table, narrowing.filters)
    look, tab = open_tab("look", _LOOKS)
    with tab:
        if look == "Patterns":
            patterns_view(selected)
            origins_view(run, selected)
        elif look == "Verdicts":
            tally_view(run, selected, diagnoses_of(run), chosen)
        else:
            _cases(run, table, selected, notes, chosen)


def _cases(
    run: Run,
    table: pd.DataFrame,
    selected: pd.DataFrame,
    notes: dict[int, Remark],
    chosen: ChosenModel,
) -> None:
    field, diagnoses = case_field(run, table), diagnoses_of(run)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        cases = with_outcome(selected, diagnoses, field)
        place = None if cases.empty else stepper(field, cases.index)
    if place is None:
        field.reset()
        st.info("No case has this outcome and passes the filters.")
        return
    case = int(cases.index[place])
    case_table(run, field, cases, place, notes, diagnoses)
    case_view(run, table, case, notes.get(case, Remark()), diagnoses.get(case), chosen)
