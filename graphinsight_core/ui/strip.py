"""The strip: sequences under the U-curve, a bar a sentence, as tall as its block is important."""

from collections.abc import Collection, Mapping
from html import escape
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from graphinsight_core.method.blocks import Numbers
from graphinsight_core.method.curve import assumed_recall
from graphinsight_core.method.descriptions import sentence
from graphinsight_core.method.layout import Layout
from graphinsight_core.method.placement import REGIONS, Regions
from graphinsight_core.ui.components import OnPick
from graphinsight_core.ui.palette import NEUTRAL, REGION_TINTS, block_colour
from graphinsight_core.ui.selection import Pick

Trace = dict[str, Any]

MAX_BARS = 1000  # a longer sequence is drawn from evenly spaced sentences
_CURVE_HEIGHT = 1.5  # in rows
_BAR_HEIGHT = 0.68
_MARK_COLOUR = "#e5384f"


def strip_view(
    rows: Mapping[str, Layout],
    lit: Collection[int],
    on_pick: OnPick | None = None,
    *,
    lit_name: str,
    key: str,
) -> None:
    def picked() -> None:
        for point in st.session_state[key]["selection"]["points"][:1]:
            if on_pick and "customdata" in point:
                on_pick(Pick("edge", int(point["customdata"])))

    st.plotly_chart(
        strip_figure(rows, lit, lit_name),
        key=key,
        on_select=picked if on_pick else "ignore",
        selection_mode="points",
        config={"displayModeBar": False},
        alt="Where each sentence stands in each order, under the assumed U-curve of recall.",
    )


def strip_figure(rows: Mapping[str, Layout], lit: Collection[int], lit_name: str) -> go.Figure:
    """The first row is drawn on top. Row n from the top stands on y = -n."""
    regions = next(iter(rows.values())).placement.regions
    total = regions.head + regions.middle + regions.tail
    floors = dict(zip(rows.values(), range(-1, -len(rows) - 1, -1), strict=True))
    shapes, names = _regions(regions)
    traces = [
        _curve(total),
        *(_bars(layout, floor, lit) for layout, floor in floors.items()),
        _base_marks(floors),
        _lit_marks(floors, lit, lit_name),
    ]
    axis = {"fixedrange": True, "showgrid": False, "zeroline": False}
    sampled = f"; every {total / MAX_BARS:,.0f}th drawn" if total >= 4 * MAX_BARS else ""
    layout = {
        "height": 150 + 44 * len(rows),
        "margin": {"l": 112, "r": 8, "t": 20, "b": 58},
        "xaxis": axis
        | {"range": [0.5, total + 0.5], "tickformat": ",d"}
        | {"title": {"text": f"Position in the description (sentences{sampled})", "standoff": 4}},
        "yaxis": axis
        | {"range": [-len(rows) - 0.22, _CURVE_HEIGHT + 0.1]}
        | {"tickvals": [_CURVE_HEIGHT / 2, *(floor + _BAR_HEIGHT / 2 for floor in floors.values())]}
        | {"ticktext": ["Recall Ψ<br>(assumed)", *map(escape, rows)]},
        "legend": {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom", "x": 0}
        | {"itemclick": False, "itemdoubleclick": False},
        "shapes": shapes,
        "annotations": names,
        "barmode": "overlay",
        "dragmode": False,
        "hovermode": "closest",
    }
    # Validating every point would take longer than all else that a slider's move causes.
    return go.Figure({"data": traces, "layout": layout}, _validate=False)


def _regions(regions: Regions) -> tuple[list[Trace], list[Trace]]:
    shapes, names, start = [], [], 0.5
    for name, anchor in zip(REGIONS, ("left", "center", "right"), strict=True):
        if not (size := getattr(regions, name)):
            continue
        shapes.append(
            {"type": "rect", "x0": start, "x1": start + size, "y0": 0, "y1": 1, "yref": "paper"}
            | {"fillcolor": REGION_TINTS[name], "line": {"width": 0}, "layer": "below"}
        )
        x = start + {"left": 0, "center": size / 2, "right": size}[anchor]
        names.append(
            {"text": f"<b>{name}</b>", "x": x, "xanchor": anchor, "showarrow": False}
            | {"y": 1, "yref": "paper", "yanchor": "bottom"}
        )
        start += size
    return shapes, names


def _curve(total: int) -> Trace:
    along = np.linspace(0, 1, 81)
    return {
        "type": "scatter",
        "mode": "lines",
        "name": "U-curve (assumed, not measured)",
        "x": (0.5 + along * total).round(2).tolist(),
        "y": (_CURVE_HEIGHT * assumed_recall(along)).round(3).tolist(),
        "line": {"color": NEUTRAL, "width": 2.5, "dash": "dash"},
        "fill": "tozeroy",
        "fillcolor": "rgba(127, 138, 154, 0.14)",
        "hoverinfo": "skip",
    }


def _drawn_positions(total: int) -> tuple[Numbers, float]:
    width = max(1.0, total / MAX_BARS)
    return ((np.arange(min(total, MAX_BARS)) + 0.5) * width).astype(np.intp), width


def _bars(layout: Layout, floor: int, lit: Collection[int]) -> Trace:
    positions, width = _drawn_positions(len(layout.order))
    edges = layout.order[positions]
    blocks = layout.placement.blocks
    numbers = blocks.of_edge[edges]
    heights = 0.25 + 0.75 * blocks.importance[numbers] / (blocks.importance.max() or 1)
    opacity = np.where(np.isin(edges, list(lit)), 1, 0.3).tolist() if lit else 1
    return {
        "type": "bar",
        "showlegend": False,
        "x0": 0.5 + width / 2,
        "dx": width,
        "y": (_BAR_HEIGHT * heights).round(3).tolist(),
        "base": floor,
        "width": width * (0.88 if len(edges) <= 260 else 1),
        "marker": {"color": [*map(block_colour, numbers.tolist())], "line": {"width": 0}}
        | {"opacity": opacity},
        "customdata": edges.tolist(),
        "hovertext": [
            f"{escape(sentence(layout.told[edge]), quote=False)}<br>block {number + 1}"
            for edge, number in zip(edges.tolist(), numbers.tolist(), strict=True)
        ],
        "hoverinfo": "text",
    }


def _base_marks(floors: Mapping[Layout, int]) -> Trace:
    """A line under each run of stored sentences."""
    xs: list[float | None] = []
    ys: list[float | None] = []
    for layout, floor in floors.items():
        if layout.method.retrieval:
            positions, width = _drawn_positions(len(layout.order))
            stored = layout.placement.stored[layout.order[positions]]
            bounds = 0.5 + width * np.flatnonzero(np.diff(stored, prepend=False, append=False))
            for start, end in bounds.reshape(-1, 2).tolist():
                xs += [start, end, None]
                ys += [floor - 0.11, floor - 0.11, None]
    line = {"color": NEUTRAL, "width": 5}
    about = {"name": "In the retrieval base", "hoverinfo": "skip"}
    return {"type": "scatter", "mode": "lines", "x": xs, "y": ys, "line": line} | about


def _lit_marks(floors: Mapping[Layout, int], lit: Collection[int], name: str) -> Trace:
    shown = list(lit)[:: 1 + len(lit) // MAX_BARS]
    return {
        "type": "scatter",
        "mode": "markers",
        "name": name,
        "x": [position + 1 for layout in floors for position in layout.positions[shown].tolist()],
        "y": [floor + _BAR_HEIGHT + 0.12 for floor in floors.values() for _ in shown],
        "marker": {"symbol": "triangle-down", "size": 9, "color": _MARK_COLOUR},
        "hoverinfo": "skip",
    }
