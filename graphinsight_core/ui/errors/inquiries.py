"""Diagnosing a stored run's cases, and keeping the verdicts with them."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial

import streamlit as st

from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.diagnosis import Diagnosis, Inquiry, stored_diagnosis
from graphinsight_core.evaluation.replay import load_trial
from graphinsight_core.evaluation.runs import check_model
from graphinsight_core.store.remarks import diagnoses, set_diagnosis
from graphinsight_core.store.runs import Run
from graphinsight_core.ui.markup import literal
from graphinsight_core.ui.model_panel import ChosenModel

_INQUIRY = "inquiry"


def current_inquiry() -> Inquiry | None:
    inquiry: Inquiry | None = st.session_state.get(_INQUIRY)
    return inquiry


def is_busy() -> bool:
    return bool((inquiry := current_inquiry()) and inquiry.running)


def diagnoses_of(run: Run) -> dict[int, Diagnosis]:
    read = ((case, stored_diagnosis(data)) for case, data in diagnoses(run).items())
    return {case: diagnosis for case, diagnosis in read if diagnosis}


def start_inquiry(run: Run, cases: Sequence[int], chosen: ChosenModel) -> None:
    """Only the model that gave an answer can explain it."""

    def keep(case: int, diagnosis: Diagnosis) -> None:
        set_diagnosis(run, case, asdict(diagnosis))

    if chosen.model is None:
        st.error(literal(chosen.problem))
        return
    try:
        check_model(run, chosen.model)
    except InputError:
        advice = "Choose that model in the sidebar: no other can explain them."
        st.error(literal(f"These answers came from {run.model.name}. {advice}"))
        return
    st.session_state[_INQUIRY] = Inquiry(chosen.model, cases, partial(load_trial, run), keep)
    st.rerun()
