"""A layout drawn: as a strip, with a bar for each sentence under the recall curve, and as text.

This makes their data. assets/bars.js and assets/sentences.js draw it.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import astuple
from functools import lru_cache
from html import escape
from typing import Any

import numpy as np

from graphinsight_core.encodings.lines import (
    Line,
    Section,
    extra_lines,
    extras_of,
    opening,
    sentence,
)
from graphinsight_core.methods.curve import Curve, Floats, recall_at
from graphinsight_core.methods.layout import Layout
from graphinsight_core.methods.placement import Numbers
from graphinsight_core.methods.prompts import description
from graphinsight_core.models.protocol import short_name
from graphinsight_core.palette import EVIDENCE, MISREAD, NEUTRAL, REGION_TINTS, SUBGRAPH_COLOURS
from graphinsight_core.ui.shared.components import View
from graphinsight_core.ui.shared.markup import shortened, tag

_LOOKS = {"regions": [*REGION_TINTS.items()], "grey": NEUTRAL}
_MAX_SHOWN = 3000  # sentences; of a longer description, only some are drawn
_SHOWN_AT_EACH_END = 100  # of each region, in the text of such a description
_hover_text = lru_cache(maxsize=4 * _MAX_SHOWN)(sentence)


def _sequence(layout: Layout, positions: Numbers) -> dict[str, Any]:
    """The sentences at these positions. If it has `shares`, it follows a slider's drag."""
    placement, settings, edges = layout.placement, layout.settings, layout.order[positions]
    is_whole = len(edges) == len(layout.order)
    follows = is_whole and layout.follows_placement
    return {
        "regions": astuple(placement.regions),
        "edges": edges.tolist(),
        "blocks": placement.blocks.of_edge[edges].tolist(),
        "stored": layout.stored[edges].astype(int).tolist(),
        "positions": None if is_whole else positions.tolist(),
        "shares": (settings.alpha, settings.beta, settings.gamma) if follows else None,
    }


def _row(name: str, layout: Layout, marked: Collection[int]) -> dict[str, Any]:
    """All the sentences; or of a long description, evenly spaced ones and those that are marked."""
    total, some_marked = len(layout.order), list(marked)[:: 1 + len(marked) // _MAX_SHOWN]
    spaced = np.linspace(0, total - 1, min(total, _MAX_SHOWN)).round().astype(np.intp)
    row = _sequence(layout, np.union1d(spaced, layout.positions[some_marked]))
    return row | {"name": name, "texts": [_hover_text(layout.written[n]) for n in row["edges"]]}


def _strip(rows: list[dict[str, Any]], curve: Curve | None, **more: Any) -> View:
    recall = recall_at(np.linspace(0, 1, 81), curve)
    about = "a U-curve that is assumed, not measured"
    if curve:
        about = f"measured on {shortened(short_name(curve.model), 40)} at {curve.edges:,} edges"
    line = {
        "recall": recall.round(3).tolist(),
        "is_measured": bool(curve),
        "about": f"Recall, from {recall.min():.0%} to {recall.max():.0%}: {about}",
    }
    return View("strip", _LOOKS | {"rows": rows, "curve": line} | more, isolated=False)


def subgraph_strip(layouts: Mapping[str, Layout], lit: Collection[int] = ()) -> View:
    """A bar has its subgraph's colour, and is as tall as that is important."""
    rows = [_row(name, layout, lit) for name, layout in layouts.items()]
    first = next(iter(layouts.values()))
    importance = first.placement.blocks.importance
    heights = (0.25 + 0.75 * importance / (importance.max() or 1)).round(2)
    drawn = {block for row in rows for block in row["blocks"]}
    return _strip(
        rows,
        first.curve,
        colours=SUBGRAPH_COLOURS,
        heights={block: heights[block] for block in drawn},
        lit=list(lit),
        lit_look={"name": "Selected", "colour": "currentColor"},
    )


def evidence_strip(
    layouts: Mapping[str, Layout],
    evidence: Collection[int],
    misread: Mapping[str, Collection[int]],
    attention: Sequence[Floats] = (),
) -> View:
    """The bars are grey, but for the evidence and, by row, the edges that state a wrong answer.

    With `attention`, which has each row's shares by position, those are the bars' heights.
    """
    rows: list[dict[str, Any]] = []
    for name, layout in layouts.items():
        wrong = list(misread.get(name, ()))
        rows.append(_row(name, layout, [*evidence, *wrong]) | {"misread": wrong, "shares": None})
    for row, shares in zip(rows, attention, strict=False):
        shown = shares[row["positions"]] if row["positions"] else shares
        row["tall"] = (shown / (max(each.max() for each in attention) or 1)).round(3).tolist()
        row["texts"] = [f"{text} {n:.1%}" for text, n in zip(row["texts"], shown, strict=True)]
    return _strip(
        rows,
        next(iter(layouts.values())).curve,
        lit=list(evidence),
        lit_look={"name": "Evidence: what decides the answer", "colour": EVIDENCE},
        misread_look={"name": "States the wrong answer", "colour": MISREAD},
    )


def sentences_of(layout: Layout, lit: Collection[int], height: str) -> View:
    sequence, centres = (
        _sequence(layout, _shown_positions(layout, lit)),
        layout.placement.blocks.centres,
    )
    shown = sorted(sequence["edges"])
    extras = extras_of(layout.graph, shown, layout.graph.isolated)
    data = {
        "opening": opening(layout.graph),
        "sequence": sequence,
        "texts": {edge: sentence(layout.written[edge]) for edge in shown},
        "closing": shortened(Section.of(*extra_lines(extras)).text, 2000),
        "colours": SUBGRAPH_COLOURS,
        "centres": {block: shortened(centres[block], 14) for block in sequence["blocks"]},
        "lit": sorted(set(lit).intersection(shown)),
        "height": height,
    }
    return View("sentences", _LOOKS | data)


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
    wanted, wrong, rows = set(lit), set(misread), list[str]()
    lines = description(layout).lines()
    if layout.prompt:  # its facts may share a line, so they are listed alone
        lines = (piece for piece in lines if piece.edges)
    for number, line in enumerate(lines, 1):
        is_lit = not wanted.isdisjoint(line.edges)
        is_misread = not is_lit and not wrong.isdisjoint(line.edges)
        if len(rows) < _MAX_SHOWN and (is_lit or is_misread or height):
            place = "" if height else tag("span", "quiet", f"{_place(layout, line, number)}  ")
            kind = " gi-lit" if is_lit else " gi-misread" if is_misread else ""
            edges = f'data-edges="{list(map(int, line.edges))}"'  # for a downloaded page's clicks
            text = escape(shortened(line.text, 2000))
            rows.append(f'<div class="gi-line{kind}" {edges}>{place}{text}</div>')
    more = f"… and more, past {_MAX_SHOWN:,} lines" if len(rows) == _MAX_SHOWN else ""
    size = f"height: {height}; max-height: none" if height else ""
    return f'<div class="gi-quote gi-text gi-encoded" style="{size}">{"".join(rows)}{more}</div>'


def _place(layout: Layout, line: Line, number: int) -> str:
    """A line of one edge goes by that edge's place in the order, as it does on an answer's card."""
    if len(line.edges) > 1:
        return f"line {number:,}"
    return f"no. {layout.positions[line.edges[0]] + 1:,}"
