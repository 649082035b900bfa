"""A layout in the form that the strip and the text view take it (see assets/shared.js)."""

from collections.abc import Iterable
from dataclasses import astuple
from typing import Any

from graphinsight_core.methods.layout import Layout
from graphinsight_core.methods.placement import Numbers
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.ui.palette import REGION_TINTS, block_colour

REGION_LOOKS = [{"name": name, "tint": tint} for name, tint in REGION_TINTS.items()]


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
