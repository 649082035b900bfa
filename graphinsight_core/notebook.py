"""A description as HTML for a notebook: its strip and its text, with no script and no library."""

from collections import deque
from collections.abc import Iterator
from dataclasses import astuple
from html import escape
from itertools import islice

import numpy as np

from graphinsight_core.encodings.lines import Line
from graphinsight_core.graphs.summary import counted, headline
from graphinsight_core.methods.curve import recall_at
from graphinsight_core.methods.layout import Layout
from graphinsight_core.methods.placement import REGIONS
from graphinsight_core.methods.prompts import description
from graphinsight_core.palette import NEUTRAL, REGION_TINTS, block_colour

_WIDTH, _CURVE, _BARS, _TOP = 1000, 45, 60, 18  # in the drawing's own units
_MOST_BARS, _MOST_LINES = 1000, 400


def description_html(layout: Layout) -> str:
    graph = layout.graph
    about = f"{graph.name}: {headline(graph)}. {layout.method.label}, at {layout.settings}."
    recall = "measured" if layout.curve else "assumed"
    key = "A bar is an edge, with its block's colour and importance."
    key += f" The line is the model's {recall} recall."
    key += " ◆ and a grey foot mark what the retrieval base holds." if layout.base else ""
    return (
        f'<div style="max-width:60em"><b>{escape(about)}</b>{_strip(layout) if graph.edges else ""}'
        f'<div style="opacity:.7;margin-bottom:.5em">{key}</div>'
        f'<div style="max-height:22em;overflow:auto">{"".join(_text(layout))}</div></div>'
    )


def _strip(layout: Layout) -> str:
    total, blocks = len(layout.order), layout.placement.blocks
    floor, shapes, start = _TOP + _CURVE + _BARS, [], 0.0
    for name, size in zip(REGIONS, astuple(layout.placement.regions), strict=True):
        width = _WIDTH * size / total
        shapes.append(_rect(start, _TOP, width, floor - _TOP, REGION_TINTS[name]))
        x, anchor = {"head": (0, "start"), "tail": (_WIDTH, "end")}.get(
            name, (start + width / 2, "middle")
        )
        if size:
            shapes.append(f'<text x="{x:.0f}" y="13" text-anchor="{anchor}">{name}</text>')
        start += width
    count = min(total, _MOST_BARS)
    width, heights = (
        _WIDTH / count,
        0.25 + 0.75 * blocks.importance / (blocks.importance.max() or 1),
    )
    for bar, edge in enumerate(layout.order[np.arange(count) * total // count].tolist()):
        block = blocks.of_edge[edge]
        height = _BARS * heights[block]
        shapes.append(_rect(bar * width, floor - height, 0.9 * width, height, block_colour(block)))
        if layout.is_stored(edge):
            shapes.append(_rect(bar * width, floor + 3, width, 5, NEUTRAL))
    along = np.linspace(0, 1, 81)
    curve = zip(
        _WIDTH * along, _TOP + 2 + _CURVE * (1 - recall_at(along, layout.curve)), strict=True
    )
    points = " ".join(f"{x:.0f},{y:.1f}" for x, y in curve)
    return (
        f'<svg viewBox="0 0 {_WIDTH} {floor + 10}" role="img" aria-label="Where each edge stands" '
        f'font-size="14" fill="currentColor" style="display:block;width:100%;margin:.4em 0">'
        f"{''.join(shapes)}"
        f'<polyline points="{points}" fill="none" stroke="{NEUTRAL}" stroke-width="2"/></svg>'
    )


def _rect(x: float, y: float, width: float, height: float, fill: str) -> str:
    return (
        f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.2f}" height="{height:.1f}" fill="{fill}"/>'
    )


def _text(layout: Layout) -> Iterator[str]:
    """Of a long description, both its ends."""
    lines = iter(description(layout).lines())
    head, rest = [*islice(lines, _MOST_LINES // 2)], deque(enumerate(lines), _MOST_LINES // 2)
    gap = [Line(f"… and {counted(rest[0][0], 'line')} more …")] if rest and rest[0][0] else []
    for line in (*head, *gap, *(line for _, line in rest)):
        blocks = {layout.placement.blocks.of_edge[edge] for edge in line.edges}
        colour = block_colour(*blocks) if len(blocks) == 1 else "transparent"
        mark = " ◆" if any(map(layout.is_stored, line.edges)) else ""
        # The classes keep a notebook from typesetting a name's dollar signs as mathematics.
        yield (
            f'<div class="tex2jax_ignore mathjax_ignore" style="border-left:7px solid {colour};'
            f'padding-left:.6em">{escape(line.text[:2000])}{mark}</div>'
        )
