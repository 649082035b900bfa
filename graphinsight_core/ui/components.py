"""Mounting the views in assets/, which report clicks."""

import json
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any

import streamlit as st
from streamlit.components.v1 import declare_component
from streamlit.components.v2 import component

from graphinsight_core.locations import ASSETS
from graphinsight_core.ui.selection import Pick

OnPick = Callable[[Pick], None]


@cache
def library_address(package: str, folder: str, script: str) -> str:
    """Where the browser finds a script that an installed package ships, with no internet.

    Declaring a folder as a component is Streamlit's one way to serve files from outside the app.
    """
    served = declare_component(package, path=str(files(package) / folder))
    return f"component/{served.name}/{script}"


@cache
def _registered(name: str, isolated: bool) -> Callable[..., Any]:
    names = (f"{name}.css", "shared.js", f"{name}.js")
    css, *scripts = ((ASSETS / each).read_text(encoding="utf-8") for each in names)
    return component(f"graphinsight_{name}", css=css, js="".join(scripts), isolate_styles=isolated)


def mount(
    name: str, key: str, data: dict[str, Any], on_pick: OnPick | None, *, isolated: bool = True
) -> None:
    def picked() -> None:
        if on_pick and (clicked := st.session_state[key]["picked"]):
            on_pick(Pick(clicked["kind"], clicked["number"]))

    # Given anything but bytes, Streamlit imports pandas to look for tables, and encodes it twice.
    encoded = json.dumps(data, separators=(",", ":")).encode()
    _registered(name, isolated)(key=key, data=encoded, on_picked_change=picked)
