"""Where does each subgraph land, and what do α, β and γ change?"""

import streamlit as st

from graphinsight_core.method.curve import divergence
from graphinsight_core.method.layout import lay_out
from graphinsight_core.method.methods import METHODS
from graphinsight_core.ui.markup import title
from graphinsight_core.ui.network import Emphasis, can_draw, network_view
from graphinsight_core.ui.part_picker import too_big_to_draw
from graphinsight_core.ui.selection import Selection
from graphinsight_core.ui.sentences import sentences_view
from graphinsight_core.ui.status_line import status_line
from graphinsight_core.ui.strip import strip_view
from graphinsight_core.ui.workspace import open_page

# The network and the text take whatever height the strip leaves them.
HEIGHT = "max(260px, 100vh - 410px)"

workspace = open_page("Sequence")
graph, tuning = workspace.graph, workspace.tuning
raw, placed = (lay_out(graph, METHODS[key], tuning) for key in ("raw", "graphinsight"))
selection = Selection.current(graph, tuning.measure)
lit = selection.edges

heading, fit = st.columns([3, 2], vertical_alignment="center")
with heading:
    title("Where each block lands", "Models lose the middle, so top blocks go to the ends.")
blocks, curve = placed.placement.blocks, placed.curve
before, after = (divergence(blocks, layout.order, curve) for layout in (raw, placed))
fit.markdown(
    f"KL divergence: **{before:.3f}** raw → **{after:.3f}** new",
    help="How far importance along the text (Φ, the bars) is from the "
    f"{'measured' if curve else 'assumed'} recall (Ψ, the curve), in nats. Lower is a better "
    "match; it is no measure of any model's answers.",
    text_alignment="right",
)

drawing, text = st.columns([3, 2])
with drawing:
    if can_draw(graph):
        block = selection.pick.number if selection.pick.kind == "block" else None
        emphasis = Emphasis(lit, selection.nodes, block)
        network_view(
            graph, tuning.measure, emphasis, selection.choose, key="network", height=HEIGHT
        )
    else:
        too_big_to_draw(workspace.source)
with text:
    sentences_view(placed, lit, selection.choose, live=tuning, height=HEIGHT)

rows = {"Raw order": raw, "New order": placed}
strip_view(rows, lit, selection.choose, lit_name="Selected", key="strip", live=tuning)
status_line(selection, raw, placed, tuning)
