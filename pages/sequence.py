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
from graphinsight_core.ui.shared.layout_views import (
    encoded_html,
    sentences_of,
    strip_of,
)
from graphinsight_core.ui.shared.markup import tag, title
from graphinsight_core.ui.shared.network import network_view
from graphinsight_core.ui.shared.runs import chosen_curve
from graphinsight_core.ui.shared.selection import current_selection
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
    selection, on_click = current_selection(graph, settings.measure)
    lit = selection.edges

    heading = st.container(horizontal=True, vertical_alignment="center", wrap=False)
    with heading:
        title("Where each block lands")
        predicted = prediction_view(raw, placed)

    drawing, text = st.columns([3, 2])
    with drawing:
        network = network_view(
            graph,
            settings.measure,
            HEIGHT,
            key="network",
            lit=lit,
            chosen=selection.nodes,
            on_click=on_click,
        )
        if not network:
            too_big_to_draw(workspace)
    with text:
        encoding.menu(
            "Encoding",
            "How the graph is written down. The Graph page gives each one's tokens.",
            lambda key: f"Encoding: {ENCODINGS[key].label}",
            label_visibility="collapsed",
        )
        sentences: View | str
        if encoding.get() == SENTENCES.key:
            sentences = sentences_of(placed, lit, settings, TEXT).mount("sentences", on_click)
        else:
            st.html(sentences := encoded_html(placed, lit, height=TEXT))

    rows = {"Raw order": raw, "New order": placed}
    strip = strip_of(rows, lit, "Selected", live=settings).mount("strip", on_click)
    status_line(workspace, selection, lambda: on_click("nothing", 0), raw, placed)
    st.html(tag("div", "quiet text", about_curve))

    about = f"{headline(graph)}. {settings}. {predicted}."
    with heading:
        download_button(
            f"Where each block lands: {graph.name}",
            lambda: [[tag("div", "quiet", about)], [network, sentences], [strip]],
        )
