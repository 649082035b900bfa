"""The views that a script in assets/ draws: on a page, or in one HTML file that works offline."""

import json
from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from html import escape
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.components.v1 import declare_component
from streamlit.components.v2 import component

from graphinsight_core.locations import ASSETS
from graphinsight_core.ui.shared.markup import file_stem, finding_html, save_button

_NOTHING_FETCHED = (
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:"
)


@dataclass(frozen=True)
class View:
    name: str  # of its style sheet and its script
    data: dict[str, Any]
    library: Path | None = None
    isolated: bool = True  # from the page's styles

    def encoded(self, library_address: str) -> bytes:
        data = self.data | {"library": library_address}
        return json.dumps(data, separators=(",", ":")).encode()

    def mount(self, key: str, on_send: Callable[..., None] | None = None) -> "View":
        """Draws it. Whatever its script sends, such as a click, is `on_send`'s arguments."""

        def changed() -> None:
            if on_send and (sent := st.session_state[key]["picked"]):
                on_send(**sent)

        # Given anything but bytes, Streamlit imports pandas to look for tables, and encodes twice.
        data = self.encoded(_address(self.library) if self.library else "")
        _registered(self.name, self.isolated)(key=key, data=data, on_picked_change=changed)
        return self


# Side by side. Text is HTML in which all that a user or a model wrote is already escaped.
Row = Sequence[View | str | None]


def style_and_script(name: str) -> tuple[str, str]:
    """A view that draws nothing of its own has no style sheet."""
    files = (ASSETS / each for each in (f"{name}.css", "shared.js", "bars.js", f"{name}.js"))
    css, *scripts = (each.read_text("utf-8") if each.exists() else "" for each in files)
    return css, "".join(scripts)


@cache
def _address(library: Path) -> str:
    """Streamlit serves files from outside the app only if their folder is declared a component."""
    served = declare_component(library.name.partition(".")[0], path=library.parent)
    return f"component/{served.name}/{library.name}"


@cache
def _registered(name: str, isolated: bool) -> Callable[..., Any]:
    css, script = style_and_script(name)
    return component(f"graphinsight_{name}", css=css, js=script, isolate_styles=isolated)


def download_button(title: str, rows: Callable[[], Sequence[Row]]) -> None:
    about = "Saves this view as one file that works offline, for slides and bug reports."
    file_name = f"{file_stem(title)}.html"
    save_button("Save as HTML", lambda: standalone_html(title, rows()), file_name, about)


def standalone_html(title: str, rows: Sequence[Row]) -> str:
    views = [cell for row in rows for cell in row if isinstance(cell, View)]
    libraries = dict.fromkeys(view.library for view in views if view.library)
    styles = "".join((ASSETS / name).read_text("utf-8") for name in ("app.css", "download.css"))
    styles += "".join(
        {v.name: style_and_script(v.name)[0] for v in views if not v.isolated}.values()
    )
    cells = ("".join(map(_cell, filter(None, row))) for row in rows)
    return "\n".join(
        [
            '<!doctype html><html lang="en"><meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{_NOTHING_FETCHED}">',
            '<meta name="viewport" content="width=device-width">',
            f"<title>{escape(title)}</title><style>{styles}</style>",
            finding_html(title),
            *(f'<div class="gi-row">{row}</div>' for row in cells),
            *(f"<script>{_inline(library.read_text('utf-8'))}</script>" for library in libraries),
            f'<script type="module">{(ASSETS / "download.js").read_text("utf-8")}</script>',
            *map(_drawing, dict.fromkeys(view.name for view in views)),
        ]
    )


def _cell(cell: View | str) -> str:
    if isinstance(cell, str):
        return f"<div>{cell}</div>"
    data, style = b64encode(cell.encoded("inline")).decode(), style_and_script(cell.name)[0]
    inside = (
        f'<template shadowrootmode="open"><style>{style}</style></template>'
        if cell.isolated
        else ""
    )
    return f'<div data-view="{cell.name}" data-bytes="{data}">{inside}</div>'


def _drawing(name: str) -> str:
    """A view's own script, which download.js calls as Streamlit would."""
    script = style_and_script(name)[1].replace("export default", "const show =")
    return f'<script type="module">{_inline(script)}\ngraphInsightShow("{name}", show);</script>'


def _inline(script: str) -> str:
    return script.replace("</script", r"<\/script")
