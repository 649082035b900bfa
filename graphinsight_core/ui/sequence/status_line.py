"""The Sequence page in words: its finding, why a slider changed nothing, what is selected."""

from collections.abc import Callable

import numpy as np
import streamlit as st

from graphinsight_core.encodings.lines import sentence
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.graphs.importance import MEASURE_LABELS, rank_nodes
from graphinsight_core.graphs.summary import counted
from graphinsight_core.methods.layout import Layout
from graphinsight_core.methods.placement import End, divergence, expected_recall, place
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.ui.ask.pickers import prepare_question
from graphinsight_core.ui.shared.address import is_entering
from graphinsight_core.ui.shared.markup import quiet, tag
from graphinsight_core.ui.shared.navigation import page
from graphinsight_core.ui.shared.selection import NOTHING, Selection, whereabouts
from graphinsight_core.ui.shared.workspace import Workspace

_LAST_SETTINGS = "last_settings"
_HINT = (
    "A subgraph is one node with its edges. Drag α, β and γ to move them, or click a bar, a node "
    "or a sentence to find it in every view."
)


def finding(raw: Layout, placed: Layout) -> tuple[str, str]:
    """The page's heading, which is a prediction, and what stands under it."""
    placement, curve = placed.placement, placed.curve
    blocks, moved = placement.blocks, len(placement.head) + len(placement.tail)
    before, after = (expected_recall(blocks, each.order, curve) for each in (raw, placed))
    retrieved = expected_recall(blocks, placed.order, curve, placed.stored)
    return (
        f"Recall should go from {before:.1%} to {after:.1%} by reordering, and to {retrieved:.1%} "
        "with retrieval",
        f"The GraphInsight paper moves the top {moved:,} of {counted(len(blocks), 'subgraph')} to "
        "the ends of the text. Its retrieval repeats facts from the middle just before a question. "
        "The figures are predicted from the grey curve, which shows recall at each place.",
    )


def how_predicted(raw: Layout, placed: Layout) -> str:
    blocks, curve = placed.placement.blocks, placed.curve
    before, after = (divergence(blocks, each.order, curve) for each in (raw, placed))
    return (
        "It is a prediction, and no measure of answers: the recall that the "
        f"{'measured' if curve else 'assumed'} curve gives a sentence, with important ones "
        "counting for more. A retrieved sentence counts as standing last.\n\nThe paper's own "
        "figure is the KL divergence, how far the bars' shape is from the curve's; less is better: "
        f"{before:.3f} raw, {after:.3f} reordered."
    )


def status_line(
    workspace: Workspace,
    selection: Selection,
    clear: Callable[[], None],
    raw: Layout,
    placed: Layout,
) -> None:
    settings = workspace.settings
    before = settings if is_entering() else st.session_state.get(_LAST_SETTINGS, settings)
    why = why_nothing_moved(workspace.graph, before, settings)
    st.session_state[_LAST_SETTINGS] = settings
    with st.container(horizontal=True, vertical_alignment="center", key="status", wrap=False):
        if why:
            st.html(tag("div", "remark", why))
        elif selection == NOTHING:
            quiet(_HINT)
        else:
            st.html(tag("div", "text", _in_words(selection, raw, placed)))
        if selection != NOTHING:
            if st.button("Ask about it", help="Opens the Ask page on this selection."):
                prepare_question(workspace.source, selection.nodes)
                st.switch_page(page("Ask"))
            st.button("Clear", on_click=clear, help="Lights all again.")


def _in_words(selection: Selection, raw: Layout, placed: Layout) -> str:
    kind, number, edges, (name, *_) = selection
    blocks, measure = placed.placement.blocks, placed.settings.measure
    if kind == "edge":
        centre = blocks.centres[blocks.of_edge[number]]
        subject = f"“{sentence(placed.written[number])}” is in the subgraph of {centre}."
    elif kind == "block":
        subject = f"The subgraph of {name} has {counted(len(edges), 'edge')}."
    else:
        scores, ranking = rank_nodes(placed.graph, measure)
        subject = (
            f"Node {name} has {counted(len(edges), 'edge')}; {MEASURE_LABELS[measure]} "
            f"{scores[number]:.3g}, rank {ranking.tolist().index(number) + 1:,}."
        )
    if not edges:
        return f"{subject} It has no sentence of its own."
    stored = sum(map(placed.is_stored, edges))
    kept = f"{stored:,} kept" if len(edges) > 1 else "kept" if stored else "not kept"
    return (
        f"{subject} Raw order: {whereabouts(raw, edges)}. "
        f"New order: {whereabouts(placed, edges)}; {kept} for retrieval."
    )


def why_nothing_moved(graph: Graph, before: MethodSettings, now: MethodSettings) -> str:
    """Why a slider's move left the order, or the base, as it was. Empty if it did not."""
    moved = [name for name in now.flags if getattr(now, name) != getattr(before, name)]
    old, new = place(graph, before), place(graph, now)
    if moved == ["gamma"] and len(old.base) == len(new.base):
        return (
            f"What is kept for retrieval is unchanged: subgraphs stay whole, and {before.gamma:g}% "
            f"and {now.gamma:g}% of {counted(len(new.weak), 'middle subgraph')} both round up to "
            f"{len(new.base):,}."
        )
    if moved not in (["alpha"], ["beta"]) or not np.array_equal(old.order, new.order):
        return ""
    end: End = "head" if moved == ["alpha"] else "tail"
    if getattr(old, end) != getattr(new, end):
        return f"The order is unchanged: the subgraphs at the {end}'s edge are next to it anyway."
    room, sent = getattr(new.regions, end), new.sent_to(end)
    if sent < room:
        return "The order is unchanged: every subgraph already has a place at one end."
    return (
        f"The order is unchanged: subgraphs stay whole, and the {end}'s "
        f"{counted(sent, 'sentence')} already fill its room for {room:,}. It has room for another "
        f"subgraph above {sent / len(graph.edges):.1%}."
    )
