"""What the plotly figures share. Series differ in shape as well as in colour."""

from typing import Any, Literal

import plotly.graph_objects as go
import streamlit as st

from graphinsight_core.ui.palette import BLOCK_COLOURS

Trace = dict[str, Any]

_SYMBOLS = ("circle", "diamond", "square", "triangle-up", "cross", "triangle-down", "star", "x")
_GRID = "rgba(127, 138, 154, 0.22)"
# It stays pale, so that one colour of text reads on all of it.
SCORE_SCALE = [[0, "#fdf3e1"], [0.5, "#b9dcf0"], [1, "#4fa3d9"]]


def draw(figure: go.Figure, about: str, height: Literal["content", "stretch"] = "content") -> None:
    st.plotly_chart(figure, height=height, config={"displayModeBar": False}, alt=about, key=about)


def draw_tall(figure: go.Figure, about: str) -> None:
    """For a page's one figure, which the style sheets make as tall as the window allows."""
    with st.container(key=f"tall_{about}"):
        draw(figure, about, "stretch")


def series_look(number: int) -> Trace:
    colour, symbol = BLOCK_COLOURS[number % len(BLOCK_COLOURS)], _SYMBOLS[number % len(_SYMBOLS)]
    return {"color": colour, "symbol": symbol, "size": 9}


def frame(height: int | None = None, **more: Any) -> Trace:
    legend = {"orientation": "h", "yref": "container", "y": 1, "yanchor": "top", "x": 0}
    margin = {"l": 8, "r": 12, "t": 52, "b": 48}
    return {"height": height, "margin": margin, "legend": legend, "showlegend": True} | more


def axis(title: str, **more: Any) -> Trace:
    grid = {"showgrid": True, "gridcolor": _GRID, "zeroline": False, "automargin": True}
    return {"title": {"text": title, "standoff": 12}, "fixedrange": True} | grid | more
