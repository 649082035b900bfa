"""Mounting the views in assets/ that report clicks."""

from collections.abc import Callable
from functools import cache
from typing import Any

import streamlit as st
from streamlit.components.v2 import component

from graphinsight_core.locations import ASSETS
from graphinsight_core.ui.selection import Pick

OnPick = Callable[[Pick], None]


@cache
def _registered(name: str, library: str) -> Callable[..., Any]:
    css, js = ((ASSETS / f"{name}.{kind}").read_text(encoding="utf-8") for kind in ("css", "js"))
    return component(f"graphinsight_{name}", css=css, js=f"{library}\n{js}")


def mount(name: str, key: str, data: dict[str, Any], on_pick: OnPick, library: str = "") -> None:
    def picked() -> None:
        if clicked := st.session_state[key]["picked"]:
            on_pick(Pick(clicked["kind"], clicked["number"]))

    _registered(name, library)(key=key, data=data, on_picked_change=picked)
