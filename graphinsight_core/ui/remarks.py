"""Placements, put into words."""

from collections import Counter
from collections.abc import Collection
from typing import Literal

import numpy as np

from graphinsight_core.graphs.graph import Graph
from graphinsight_core.graphs.summary import counted
from graphinsight_core.methods.layout import Layout
from graphinsight_core.methods.placement import REGIONS, Placement, place
from graphinsight_core.methods.settings import MethodSettings

End = Literal["head", "tail"]


def end_summary(placement: Placement, end: End) -> str:
    room, sent = getattr(placement.regions, end), placement.sent_to(end)
    spill = f", {sent - room:,} spill{'s' * (sent - room == 1)} over" if sent > room else ""
    return f"{counted(room, 'sentence')}; {counted(len(getattr(placement, end)), 'block')}{spill}"


def base_summary(placement: Placement) -> str:
    if not len(placement.weak):
        return "There is no middle to store."
    return (
        f"{len(placement.base):,} of {counted(len(placement.weak), 'weak block')}; "
        f"{placement.coverage:.0%} of weak edges"
    )


def why_nothing_moved(graph: Graph, before: MethodSettings, now: MethodSettings) -> str:
    """Why a slider's move left the order, or the base, as it was. Empty if it did not."""
    moved = [name for name in now.flags if getattr(now, name) != getattr(before, name)]
    old, new = place(graph, before), place(graph, now)
    if moved == ["gamma"] and len(old.base) == len(new.base):
        return (
            f"The base is unchanged: it holds whole blocks, and {before.gamma:g}% and "
            f"{now.gamma:g}% of {counted(len(new.weak), 'weak block')} both round up to "
            f"{len(new.base):,}."
        )
    if moved not in (["alpha"], ["beta"]) or not np.array_equal(old.order, new.order):
        return ""
    end: End = "head" if moved == ["alpha"] else "tail"
    if getattr(old, end) != getattr(new, end):
        return f"The order is unchanged: the blocks at the {end}'s edge stand next to it anyway."
    room, sent = getattr(new.regions, end), new.sent_to(end)
    if sent < room:
        return "The order is unchanged: every block already has a place at one end."
    return (
        f"The order is unchanged: blocks stay whole, and the {end}'s {counted(sent, 'sentence')} "
        f"already fill its room for {room:,}. It has room for another block above "
        f"{sent / len(graph.edges):.1%}."
    )


def whereabouts(layout: Layout, edges: Collection[int]) -> str:
    """Where some edges stand in a sequence, such as "2 in the head, 5 in the middle"."""
    positions = layout.positions[list(edges)].tolist()
    regions, unit = layout.placement.regions, layout.method.encoding.unit
    if not positions:
        return f"no {unit}"
    if len(positions) == 1:
        place_in_text = f"{unit} {positions[0] + 1:,} of {len(layout.order):,}"
        return f"{place_in_text}, in the {regions.at(positions[0])}"
    tally = Counter(map(regions.at, positions))
    return ", ".join(f"{tally[region]:,} in the {region}" for region in REGIONS if tally[region])
