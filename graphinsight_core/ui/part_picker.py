"""Choosing a part of a graph that is too big to draw, or for the model's context."""

import streamlit as st

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.parts import PART_LABELS, Part, comfortable_top
from graphinsight_core.graphs.summary import headline
from graphinsight_core.methods.placement import find_blocks
from graphinsight_core.ui.markup import literal
from graphinsight_core.ui.network import MAX_EDGES, MAX_NODES
from graphinsight_core.ui.sources import Source, use_source


def too_big_to_draw(source: Source) -> None:
    """Stands in for the network view."""
    with st.container(border=True):
        st.markdown(
            f"**This graph is too big to draw**: the view takes {MAX_NODES:,} nodes and "
            f"{MAX_EDGES:,} edges. Work on a part of it, which gets its own truth."
        )
        part_picker(source)


def part_picker(source: Source) -> None:
    whole = source.whole
    own = f"_{hash(whole)}"  # another graph needs other defaults
    with st.container(horizontal=True, vertical_alignment="bottom"):
        kind = st.selectbox(
            "Part",
            PART_LABELS,
            format_func=PART_LABELS.__getitem__,
            key="part_kind",
            help="The top nodes by PageRank; all within some steps of one node; or the largest "
            "part in which every node has k neighbours or more.",
        )
        centre = ""
        if kind == "ego":
            hub = find_blocks(whole, "pagerank").centres[0]
            centre = st.text_input("Around node", hub, key=f"centre{own}", help="Its exact name.")
        label, about = {
            "top": ("Nodes", "How many to keep. The first value suits a small model."),
            "ego": ("Steps", "How far from that node to go, whatever the edges' direction."),
            "core": ("k", "The fewest neighbours that a kept node has."),
        }[kind]
        first = comfortable_top(whole) if kind == "top" else {"ego": 1, "core": 2}[kind]
        size = st.number_input(
            label, 1, value=first, key=f"{kind}_size{own}", help=about, width=130
        )
    with st.container(horizontal=True):
        narrow = st.button("Use this part", type="primary", help="Every page then works on it.")
        widen = source.part and st.button("Use the whole graph", help=headline(whole))
    if narrow or widen:
        try:
            with st.spinner("Cutting the graph"):
                use_source(source.narrowed(Part(kind, size, centre.strip()) if narrow else None))
        except InputError as error:
            st.error(literal(str(error)))
        else:
            st.rerun()
