"""The Sequence page in words: its prediction, why a slider changed nothing, what is selected."""

import numpy as np
import streamlit as st

from graphinsight_core.graphs.graph import Graph
from graphinsight_core.graphs.summary import counted
from graphinsight_core.methods.layout import Layout
from graphinsight_core.methods.placement import End, divergence, expected_recall, place
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.ui.ask.pickers import prepare_question
from graphinsight_core.ui.shared.address import is_entering
from graphinsight_core.ui.shared.markup import tag
from graphinsight_core.ui.shared.navigation import page
from graphinsight_core.ui.shared.selection import NOTHING, Selection
from graphinsight_core.ui.shared.sources import Source

_LAST_SETTINGS = "last_settings"
_HINT = (
    "A block is one node with its edges, and a bar's height is its importance. "
    "Click a node, an edge, a bar or a sentence to light it in every view."
)


def prediction_view(raw: Layout, placed: Layout) -> str:
    """Draws the page's finding, and gives it as plain text."""
    blocks, curve = placed.placement.blocks, placed.curve
    before, after = (expected_recall(blocks, each.order, curve) for each in (raw, placed))
    retrieved = expected_recall(blocks, placed.order, curve, placed.stored)
    said = (
        f"Predicted recall: **{before:.1%}** in raw order, **{after:.1%}** reordered, "
        f"**{retrieved:.1%}** with retrieval"
    )
    gaps = [divergence(blocks, each.order, curve) for each in (raw, placed)]
    about = (
        "A prediction, and no measure of answers: the recall that the "
        f"{'measured' if curve else 'assumed'} curve gives a sentence, with important ones "
        "counting for more. A retrieved sentence counts as standing last.\n\nThe paper's own "
        "figure is the KL divergence, how far the bars' shape is from the curve's; less is better: "
        f"{gaps[0]:.3f} raw, {gaps[1]:.3f} reordered."
    )
    st.markdown(said, help=about, width="content")
    return said.replace("*", "")


def status_line(
    source: Source, selection: Selection, raw: Layout, placed: Layout, settings: MethodSettings
) -> None:
    before = settings if is_entering() else st.session_state.get(_LAST_SETTINGS, settings)
    why = why_nothing_moved(selection.graph, before, settings)
    st.session_state[_LAST_SETTINGS] = settings
    with st.container(horizontal=True, vertical_alignment="center", key="status", wrap=False):
        if why:
            st.html(tag("div", "remark", why))
        elif selection.pick == NOTHING:
            st.html(tag("div", "quiet", _HINT))
        else:
            st.html(tag("div", "text", selection.in_words(raw, placed)))
        if selection.pick != NOTHING:
            if st.button("Ask about it", help="Opens the Ask page on this selection."):
                prepare_question(source, selection.nodes)
                st.switch_page(page("Ask"))
            st.button("Clear", on_click=selection.choose, args=(NOTHING,), help="Lights all again.")


def why_nothing_moved(graph: Graph, before: MethodSettings, now: MethodSettings) -> str:
    """Why a slider's move left the order, or the base, as it was. Empty if it did not."""
    moved = [name for name in now.flags if getattr(now, name) != getattr(before, name)]
    old, new = place(graph, before), place(graph, now)
    if moved == ["gamma"] and len(old.base) == len(new.base):
        return (
            f"What is kept for retrieval is unchanged: blocks stay whole, and {before.gamma:g}% "
            f"and {now.gamma:g}% of {counted(len(new.weak), 'middle block')} both round up to "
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
