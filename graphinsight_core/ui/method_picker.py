"""Choosing the methods to compare."""

import streamlit as st

from graphinsight_core.methods.layout import Method
from graphinsight_core.methods.table import METHODS, with_agent

_AGENT = {"As the method has it": None, "On for all": True, "Off for all": False}


def method_picker(*, offer_agent: bool) -> list[Method]:
    with st.container(horizontal=True):
        keys = st.multiselect(
            "Methods",
            METHODS,
            ["raw", "graphinsight"],
            format_func=lambda key: METHODS[key].label,
            select_all=False,
            key="methods",
            help="\n".join(f"- **{method.label}**: {method.about}" for method in METHODS.values()),
            persist_state="session",
        )
        on = None
        if offer_agent:
            about = (
                "The agent breaks a composite task into micro questions. Any method can have it."
            )
            switch = st.selectbox(
                "Agent", _AGENT, key="agent", help=about, width=170, persist_state="session"
            )
            on = _AGENT[switch]
    return [METHODS[key] if on is None else with_agent(METHODS[key], on) for key in keys]
