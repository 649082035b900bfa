"""A description as HTML that needs no script and no style sheet, for a notebook."""

from collections import deque
from collections.abc import Iterator
from html import escape
from itertools import islice

import numpy as np

from graphinsight_core.encodings.lines import Line, sentence
from graphinsight_core.graphs.summary import counted, headline
from graphinsight_core.methods.curve import recall_at
from graphinsight_core.methods.layout import Layout
from graphinsight_core.methods.prompts import description
from graphinsight_core.palette import NEUTRAL, REGION_TINTS, subgraph_colour

_MOST_BARS, _MOST_LINES = 1000, 400
# A name that is wider than its region spills towards the middle.
_ALIGNED = {"head": "", "middle": "text-align:center", "tail": "direction:rtl"}


def description_html(layout: Layout) -> str:
    graph = layout.graph
    about = f"{graph.name}: {headline(graph)}. {layout.method.label}, at {layout.settings}."
    recall = "measured" if layout.curve else "assumed"
    key = "A bar is an edge, as tall as its subgraph is important. The top subgraphs are coloured."
    key += f" The line is the model's {recall} recall."
    key += " ◆ and a grey foot mark what the retrieval base holds." if layout.base else ""
    strip = _curve(layout) + _strip(layout) if graph.edges else ""
    return (
        f'<div style="max-width:60em"><b>{escape(about)}</b>{strip}'
        f'<div style="opacity:.7;margin-bottom:.5em">{key}</div>'
        f'<div style="max-height:22em;overflow:auto">{"".join(_text(layout))}</div></div>'
    )


def _strip(layout: Layout) -> str:
    """A bar for each edge, or for an even sample of them, above the head, middle and tail."""
    total, blocks, bars = len(layout.order), layout.placement.blocks, []
    heights = 25 + 75 * blocks.importance / (blocks.importance.max() or 1)
    count = min(total, _MOST_BARS)
    for edge in layout.order[np.arange(count) * total // count].tolist():
        block, about = blocks.of_edge[edge], escape(sentence(layout.written[edge])[:200])
        look = f"flex:1;height:{heights[block]:.0f}%;background:{subgraph_colour(block)}"
        look += f";box-shadow:0 5px {NEUTRAL}" if layout.is_stored(edge) else ""
        bars.append(f'<i title="{about}" style="{look}"></i>')
    regions = (
        f'<span style="flex:{size};min-width:0;background:{tint};{_ALIGNED[name]}">{name}</span>'
        for name, tint in REGION_TINTS.items()
        if (size := getattr(layout.placement.regions, name))
    )
    row = f"display:flex;align-items:end;height:5em;gap:{10 / count:.3f}%"
    return (
        f'<div style="{row}">{"".join(bars)}</div>'
        f'<div style="display:flex;margin-top:6px;font-size:.8em">{"".join(regions)}</div>'
    )


def _curve(layout: Layout) -> str:
    recall = recall_at(np.linspace(0, 1, 101), layout.curve)
    points = " ".join(f"{x},{100 * (1 - y):.0f}" for x, y in enumerate(recall))
    return (
        '<svg viewBox="0 -3 100 106" preserveAspectRatio="none" style="width:100%;height:3em">'
        f'<polyline points="{points}" fill="none" stroke="{NEUTRAL}" stroke-width="2" '
        'vector-effect="non-scaling-stroke"/></svg>'
    )


def _text(layout: Layout) -> Iterator[str]:
    """Of a long description, both its ends."""
    lines = iter(description(layout).lines())
    head, rest = [*islice(lines, _MOST_LINES // 2)], deque(enumerate(lines), _MOST_LINES // 2)
    gap = [Line(f"… and {counted(rest[0][0], 'line')} more …")] if rest and rest[0][0] else []
    for line in (*head, *gap, *(line for _, line in rest)):
        blocks = {layout.placement.blocks.of_edge[edge] for edge in line.edges}
        colour = subgraph_colour(*blocks) if len(blocks) == 1 else "transparent"
        mark = " ◆" if any(map(layout.is_stored, line.edges)) else ""
        # The classes keep a notebook from typesetting a name's dollar signs as mathematics.
        yield (
            f'<div class="tex2jax_ignore mathjax_ignore" style="border-left:7px solid {colour};'
            f'padding-left:.6em">{escape(line.text[:2000])}{mark}</div>'
        )
