"""The measured curves of the sidebar's model."""

import streamlit as st

from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.probe import curves_of, model_name
from graphinsight_core.methods.curve import Curve
from graphinsight_core.store.runs import list_runs
from graphinsight_core.ui.model_panel import ChosenModel
from graphinsight_core.ui.visitor import open_visitor_store

_NAMED = "named_model"


def model_curves(chosen: ChosenModel) -> tuple[Curve, ...]:
    """None where the store is unusable: the pages that need it say why."""
    if chosen.model is None:
        return ()
    try:
        store = open_visitor_store()
        # A server may have to be asked for its model's name: once, and only if that could matter.
        if st.session_state.get(_NAMED) != chosen.choice and list_runs(store, probes=True):
            model_name(chosen.model)
            st.session_state[_NAMED] = chosen.choice
        return curves_of(store, chosen.model.info.name)
    except InputError:
        return ()
