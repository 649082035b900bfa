"""Where does each subgraph land, and what do α, β and γ change?"""

from dataclasses import replace

import streamlit as st

from graphinsight_core.encodings.table import ENCODINGS, FREE_ENCODINGS, SENTENCES
from graphinsight_core.evaluation.curves import under_method
from graphinsight_core.graphs.summary import headline
from graphinsight_core.methods.layout import lay_out
from graphinsight_core.methods.table import METHODS, crossed
from graphinsight_core.ui.sequence.status_line import prediction_view, status_line
from graphinsight_core.ui.shared.address import one_of
from graphinsight_core.ui.shared.components import View, download_button
from graphinsight_core.ui.shared.graph_size import too_big_to_draw
from graphinsight_core.ui.shared.layout_views import encoded_html, sentences_view, strip_of
from graphinsight_core.ui.shared.markup import tag, title
from graphinsight_core.ui.shared.network import Emphasis, can_draw, network_view
from graphinsight_core.ui.shared.runs import chosen_curve
from graphinsight_core.ui.shared.selection import Selection
from graphinsight_core.ui.shared.workspace import open_page

# The network and the text take whatever height the strip leaves them.
HEIGHT = "clamp(260px, 100vh - 480px, 115vw)"
TEXT = f"calc({HEIGHT} - 3.1rem)"

with open_page("Sequence", has_sliders=True) as workspace:
    graph, settings = workspace.graph, workspace.settings
    if picked := chosen_curve():
        probe, made = picked
        settings = replace(settings, curves=(made.curve,))
        about_curve = (
            f"The curve is the one chosen on Curve: “{probe.name}”, from "
            f"{len(made.observations):,} {made.unit} at {made.edges:,} edges{under_method(probe)}."
        )
    else:
        about_curve = f"The curve in use is {workspace.curve_in_use()}"
    encoding = one_of("encoding", FREE_ENCODINGS)
    methods = crossed([METHODS["raw"], METHODS["graphinsight"]], [encoding.get()])
    raw, placed = (lay_out(graph, method, settings) for method in methods)
    selection = Selection.current(graph, settings.measure)
    lit = selection.edges

    heading = st.container(horizontal=True, vertical_alignment="center", wrap=False)
    with heading:
        title("Where each block lands")
        predicted = prediction_view(raw, placed)

    drawing, text = st.columns([3, 2])
    network = None
    with drawing:
        if can_draw(graph):
            block = selection.pick.number if selection.pick.kind == "block" else None
            emphasis = Emphasis(lit, selection.nodes, block)
            network = network_view(
                graph, settings.measure, emphasis, selection.choose, key="network", height=HEIGHT
            )
        else:
            too_big_to_draw(workspace.source, workspace.chosen)
    with text:
        encoding.menu(
            "Encoding",
            "How the graph is written down. The Graph page gives each one's tokens.",
            lambda key: f"Encoding: {ENCODINGS[key].label}",
            label_visibility="collapsed",
        )
        sentences: View | str
        if encoding.get() == SENTENCES.key:
            sentences = sentences_view(placed, lit, selection.choose, live=settings, height=TEXT)
        else:
            st.html(sentences := encoded_html(placed, lit, height=TEXT))

    rows = {"Raw order": raw, "New order": placed}
    strip = strip_of(rows, lit, "Selected", live=settings).mount("strip", selection.choose)
    status_line(workspace.source, selection, raw, placed, settings)
    st.html(tag("div", "quiet text", about_curve))

    about = f"{headline(graph)}. {settings}. {predicted}."
    with heading:
        download_button(
            f"Where each block lands: {graph.name}",
            lambda: [[tag("div", "quiet", about)], [network, sentences], [strip]],
            key="download_sequence",
        )
