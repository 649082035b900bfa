"""A layout drawn, as a strip and as text, both in its blocks' colours.

The strip is a plotly figure as plain data: a bar a sentence under the recall curve, as tall as its
block is important. assets/strip.js and assets/sentences.js draw the two.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import astuple
from functools import lru_cache
from html import escape
from typing import Any

import numpy as np

from graphinsight_core.encodings.lines import Section, extra_lines, extras_of, opening, sentence
from graphinsight_core.methods.curve import Curve, Floats, curve_in_words, recall_at
from graphinsight_core.methods.layout import Layout
from graphinsight_core.methods.placement import Numbers
from graphinsight_core.methods.prompts import description
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.models.protocol import short_name
from graphinsight_core.palette import MISREAD, NEUTRAL, REGION_TINTS, block_colour
from graphinsight_core.ui.shared.components import View, shipped_script
from graphinsight_core.ui.shared.markup import shortened, tag

REGION_LOOKS = [{"name": name, "tint": tint} for name, tint in REGION_TINTS.items()]
Trace = dict[str, Any]

MAX_BARS = 3000  # a longer sequence is drawn from evenly spaced sentences
_CURVE_HEIGHT = 2.4  # in rows; row n from the top stands on y = -n
_BAR_HEIGHT = 0.68
_PLOTLY = shipped_script("plotly", "package_data/plotly.min.js")
_MARK_COLOUR = "#e5384f"
_MAX_SHOWN = 3000
_SHOWN_AT_EACH_END = 100  # of each region, past that


def sequence_data(
    layout: Layout, positions: Numbers, live: MethodSettings | None
) -> dict[str, Any]:
    """The sentences at these positions. With `live`, the sliders' values, it follows a drag."""
    placement, edges = layout.placement, layout.order[positions]
    blocks = placement.blocks.of_edge[edges]
    is_whole = len(edges) == len(layout.order)
    follows = live and is_whole and layout.follows_placement
    return {
        "regions": astuple(placement.regions),
        "edges": edges.tolist(),
        "blocks": blocks.tolist(),
        "stored": layout.stored[edges].astype(int).tolist(),
        "positions": None if is_whole else positions.tolist(),
        "shares": (live.alpha, live.beta, live.gamma) if live and follows else None,
    }


def colours_of(blocks: Iterable[int]) -> dict[int, str]:
    return {block: block_colour(block) for block in sorted(set(blocks))}


def strip_of(
    rows: Mapping[str, Layout],
    lit: Collection[int],
    lit_name: str,
    *,
    live: MethodSettings | None = None,
    attention: Sequence[Floats] = (),
    misread: Sequence[Collection[int]] = (),
) -> View:
    """With `attention`, a row's shares by position, those are the bars' heights.

    `misread` has, for the first rows, the edges whose sentences state that row's wrong answer.
    """
    layouts = list(rows.values())
    total, blocks = len(layouts[0].order), layouts[0].placement.blocks
    width = max(1.0, total / MAX_BARS)
    positions = ((np.arange(min(total, MAX_BARS)) + 0.5) * width).astype(np.intp)
    sequences = [sequence_data(layout, positions, live) for layout in layouts]
    colours = colours_of(block for sequence in sequences for block in sequence["blocks"])
    heights = _BAR_HEIGHT * (0.25 + 0.75 * blocks.importance / (blocks.importance.max() or 1))
    for layout, sequence in zip(layouts, sequences, strict=True):
        sequence["texts"] = [_hover_text(layout.written[edge]) for edge in sequence["edges"]]
    for sequence, shares in zip(sequences, attention, strict=False):
        tallest = max(each.max() for each in attention) or 1
        sequence["tall"] = (_BAR_HEIGHT * shares[positions] / tallest).round(3).tolist()
        texts = zip(sequence["texts"], shares[positions].tolist(), strict=True)
        sequence["texts"] = [f"{text} {share:.1%}" for text, share in texts]
    curve = layouts[0].curve
    data = {
        "rows": sequences,
        "colours": colours,
        "palette": list(dict.fromkeys(colours.values())),
        "heights": dict(zip(colours, heights[list(colours)].round(2).tolist(), strict=True)),
        "regions": REGION_LOOKS,
        "base_colour": NEUTRAL,
        "lit": [] if attention else list(lit),  # what is not lit fades
        "traces": [
            _curve(total, curve),
            *([_BASE_KEY] if any(layout.base for layout in layouts) else []),
            *_misread_marks(layouts, misread),
        ],
        "marks": [_marks(layout, -row, lit, lit_name) for row, layout in enumerate(layouts, 1)],
        "layout": _layout(list(rows), total, curve, 90 if attention else 44),
        "alt": f"Where each sentence stands in each order, under {curve_in_words(curve)}.",
    }
    return View("strip", data, _PLOTLY, isolated=False)


def _layout(names: list[str], total: int, curve: Curve | None, row_height: int) -> Trace:
    axis = {"fixedrange": True, "showgrid": False, "zeroline": False, "autorange": False}
    sampled = f"; {MAX_BARS:,} of them drawn" if total > MAX_BARS else ""
    middles = [_BAR_HEIGHT / 2 - row for row in range(1, len(names) + 1)]
    return {
        "height": 120 + row_height * (1.5 + len(names)),
        "margin": {"l": 20 + 6.5 * max(10, *map(len, names)), "r": 8, "t": 20, "b": 66}
        | {"autoexpand": False},
        "xaxis": axis
        | {"range": [0.5, total + 0.5], "tickformat": ",d"}
        | ({"dtick": 1} if total < 12 else {})
        | {"title": {"text": f"Position (sentences{sampled})", "standoff": 4}},
        "yaxis": axis
        | {"range": [-len(names) - 0.22, _CURVE_HEIGHT + 0.1], "ticklabelstandoff": 6}
        | {"tickvals": [_CURVE_HEIGHT / 2, *middles]}
        | {"ticktext": [f"Recall<br>({'measured' if curve else 'assumed'})", *map(escape, names)]},
        "legend": {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom", "x": 0}
        | {"itemclick": False, "itemdoubleclick": False},
        "showlegend": True,
        "dragmode": False,
        "hovermode": False,
        **dict.fromkeys(("paper_bgcolor", "plot_bgcolor"), "rgba(0, 0, 0, 0)"),
    }


def _curve(total: int, curve: Curve | None) -> Trace:
    along = np.linspace(0, 1, 81)
    name = "U-curve (assumed, not measured)"
    if curve:
        name = f"Measured: {escape(shortened(short_name(curve.model), 40))}, {curve.edges:,} edges"
    return {
        "mode": "lines",
        "name": name,
        "x": (0.5 + along * total).round(2).tolist(),
        "y": (_CURVE_HEIGHT * recall_at(along, curve)).round(3).tolist(),
        "line": {"color": NEUTRAL, "width": 2.5, "dash": "solid" if curve else "dash"},
        "fill": "tozeroy",
        "fillcolor": "rgba(127, 138, 154, 0.14)",
        "hoverinfo": "skip",
    }


_BASE_KEY: Trace = {
    "mode": "lines",
    "name": "Kept for retrieval",
    "x": [None],
    "y": [None],
    "line": {"color": NEUTRAL, "width": 5},
}


_hover_text = lru_cache(maxsize=4 * MAX_BARS)(sentence)


def _marks(layout: Layout, floor: int, lit: Collection[int], name: str) -> Trace:
    shown = list(lit)[:: 1 + len(lit) // (MAX_BARS + 1)]
    return {
        "mode": "markers",
        "name": name,
        "showlegend": floor == -1,
        "meta": floor + _BAR_HEIGHT + 0.12,  # the marks' height, for a downloaded page's clicks
        "x": (layout.positions[shown] + 1).tolist() if shown else [],
        "y": [floor + _BAR_HEIGHT + 0.12] * len(shown),
        "marker": {"symbol": "triangle-down", "size": 9, "color": _MARK_COLOUR},
        "hoverinfo": "skip",
    }


def _misread_marks(layouts: Sequence[Layout], misread: Sequence[Collection[int]]) -> list[Trace]:
    rows = [
        _marks(layout, -row, edges, "States the wrong answer")
        for row, (layout, edges) in enumerate(zip(layouts, misread, strict=False), 1)
        if edges
    ]
    look = {"symbol": "x", "size": 9, "color": MISREAD}
    return [marks | {"marker": look, "showlegend": marks is rows[0]} for marks in rows]


def sentences_of(layout: Layout, lit: Collection[int], live: MethodSettings, height: str) -> View:
    sequence = sequence_data(layout, _shown_positions(layout, lit), live)
    shown = sorted(sequence["edges"])
    extras = extras_of(layout.graph, shown, layout.graph.isolated)
    data = {
        "opening": opening(layout.graph),
        "sequence": sequence,
        "texts": {edge: sentence(layout.written[edge]) for edge in shown},
        "closing": shortened(Section.of(*extra_lines(extras)).text, 2000),
        "colours": colours_of(sequence["blocks"]),
        "centres": {
            n: shortened(layout.placement.blocks.centres[n], 14) for n in sequence["blocks"]
        },
        "regions": REGION_LOOKS,
        "lit": sorted(set(lit).intersection(shown)),
        "height": height,
    }
    return View("sentences", data)


def _shown_positions(layout: Layout, lit: Collection[int]) -> Numbers:
    """All of them; or of a long description, the ends of each region and what is lit."""
    total = len(layout.order)
    if total <= _MAX_SHOWN:
        return np.arange(total)
    borders = np.cumsum([0, *astuple(layout.placement.regions)])
    near = (borders[:, None] + np.arange(-_SHOWN_AT_EACH_END, _SHOWN_AT_EACH_END)).ravel()
    return np.union1d(near.clip(0, total - 1), layout.positions[list(lit)[:_MAX_SHOWN]])


def encoded_html(
    layout: Layout, lit: Collection[int], *, height: str = "", misread: Collection[int] = ()
) -> str:
    """The text as the model gets it, with the lit edges' lines marked.

    With no `height` to scroll in, only those lines are given, each with its number.
    """
    wanted, wrong, blocks, rows = set(lit), set(misread), layout.placement.blocks, list[str]()
    lines, unit = description(layout).lines(), "fact" if layout.prompt else "line"
    if layout.prompt:  # its facts may share a line, so they are listed alone
        lines = (piece for piece in lines if piece.edges)
    for number, line in enumerate(lines, 1):
        is_lit = not wanted.isdisjoint(line.edges)
        is_misread = not is_lit and not wrong.isdisjoint(line.edges)
        if len(rows) < _MAX_SHOWN and (is_lit or is_misread or height):
            colour = block_colour(blocks.of_edge[line.edges[0]]) if line.edges else "transparent"
            place = "" if height else tag("span", "quiet", f"{unit} {number:,}  ")
            kind = " gi-lit" if is_lit else " gi-misread" if is_misread else ""
            style = f'class="gi-line{kind}" style="border-color: {colour}"'
            edges = f'data-edges="{list(map(int, line.edges))}"'  # for a downloaded page's clicks
            rows.append(f"<div {style} {edges}>{place}{escape(shortened(line.text, 2000))}</div>")
    more = f"… and more, past {_MAX_SHOWN:,} lines" if len(rows) == _MAX_SHOWN else ""
    size = f"height: {height}; max-height: none" if height else ""
    return f'<div class="gi-quote gi-text gi-encoded" style="{size}">{"".join(rows)}{more}</div>'
