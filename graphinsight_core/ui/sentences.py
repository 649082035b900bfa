"""The description's text, in its blocks' colours; assets/sentences.js draws it."""

from collections.abc import Collection, Iterator
from itertools import groupby
from typing import Any

from graphinsight_core.graphs.summary import counted
from graphinsight_core.method.descriptions import isolated_line, opening, sentence
from graphinsight_core.method.layout import Layout
from graphinsight_core.method.placement import REGIONS
from graphinsight_core.ui.components import OnPick, mount
from graphinsight_core.ui.markup import shortened
from graphinsight_core.ui.palette import REGION_TINTS, block_colour

_MAX_SHOWN = 3000
_SHOWN_AT_EACH_END = 100  # of each region, past that


def sentences_view(layout: Layout, lit: Collection[int], on_pick: OnPick, *, height: str) -> None:
    regions, start = [], 0
    lit_positions = sorted(layout.positions[list(lit)].tolist())[:_MAX_SHOWN]
    for name in REGIONS:
        span = range(start, start := start + getattr(layout.placement.regions, name))
        shown = list(span)
        if len(layout.order) > _MAX_SHOWN:
            ends = (*span[:_SHOWN_AT_EACH_END], *span[-_SHOWN_AT_EACH_END:])
            shown = sorted({*ends, *(position for position in lit_positions if position in span)})
        if shown:
            title = f"{name} · {counted(len(span), 'sentence')}"
            runs = list(_runs(layout, shown))
            regions.append(
                {"title": title, "key": "◆ in the base", "tint": REGION_TINTS[name], "runs": runs}
            )
    data = {
        "opening": opening(layout.graph),
        "regions": regions,
        "closing": shortened(isolated_line(layout.graph), 2000),
        "lit": layout.order[lit_positions].tolist(),
        "height": height,
    }
    mount("sentences", "sentences", data, on_pick)


def _runs(layout: Layout, positions: list[int]) -> Iterator[dict[str, Any]]:
    """Neighbouring sentences of one block, and a line for each stretch that is left out."""
    edges = layout.order[positions]
    blocks = layout.placement.blocks.of_edge[edges].tolist()
    skipped = [position - positions[0] - shown for shown, position in enumerate(positions)]
    rows = zip(skipped, blocks, edges.tolist(), strict=True)
    skipped_before = 0
    for (skipped_now, block), run in groupby(rows, key=lambda row: row[:2]):
        if gap := skipped_now - skipped_before:
            yield {"gap": f"… {counted(gap, 'sentence')} not shown here …"}
        skipped_before = skipped_now
        lines = [(edge, sentence(layout.told[edge]), layout.is_stored(edge)) for *_, edge in run]
        yield {"block": block, "colour": block_colour(block), "sentences": lines}
