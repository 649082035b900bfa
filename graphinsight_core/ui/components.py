"""The views in assets/, which are drawn by a script and report clicks."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import streamlit as st
from streamlit.components.v1 import declare_component
from streamlit.components.v2 import component

from graphinsight_core.locations import ASSETS
from graphinsight_core.ui.selection import Pick

OnPick = Callable[[Pick], None]


class Library(NamedTuple):
    """A script that an installed package ships, so that no page needs the internet."""

    package: str
    folder: str
    script: str

    @property
    def source(self) -> str:
        return (files(self.package) / self.folder / self.script).read_text(encoding="utf-8")


@dataclass(frozen=True)
class View:
    name: str  # of its style sheet and its script
    data: dict[str, Any]
    library: Library | None = None
    isolated: bool = True  # from the page's styles

    def encoded(self, library_address: str) -> bytes:
        data = self.data | {"library": library_address}
        return json.dumps(data, separators=(",", ":")).encode()

    def mount(self, key: str, on_pick: OnPick | None = None) -> "View":
        def picked() -> None:
            if on_pick and (clicked := st.session_state[key]["picked"]):
                on_pick(Pick(clicked["kind"], clicked["number"]))

        # Given anything but bytes, Streamlit imports pandas to look for tables, and encodes twice.
        data = self.encoded(_address(self.library) if self.library else "")
        _registered(self.name, self.isolated)(key=key, data=data, on_picked_change=picked)
        return self


def style_and_script(name: str) -> tuple[str, str]:
    names = (f"{name}.css", "shared.js", f"{name}.js")
    css, *scripts = ((ASSETS / each).read_text(encoding="utf-8") for each in names)
    return css, "".join(scripts)


@cache
def _address(library: Library) -> str:
    """Streamlit serves files from outside the app only if their folder is declared a component."""
    served = declare_component(library.package, path=str(files(library.package) / library.folder))
    return f"component/{served.name}/{library.script}"


@cache
def _registered(name: str, isolated: bool) -> Callable[..., Any]:
    css, script = style_and_script(name)
    return component(f"graphinsight_{name}", css=css, js=script, isolate_styles=isolated)
