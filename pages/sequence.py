"""Where does each subgraph land, and what do α, β and γ change?"""

from dataclasses import replace

import streamlit as st

from graphinsight_core.encodings.table import ENCODINGS, FREE_ENCODINGS, SENTENCES
from graphinsight_core.evaluation.curves import under_method
from graphinsight_core.graphs.summary import headline
from graphinsight_core.methods.layout import lay_out
from graphinsight_core.methods.table import METHODS, crossed
from graphinsight_core.ui.sequence.status_line import finding, how_predicted, status_line
from graphinsight_core.ui.shared.address import one_of
from graphinsight_core.ui.shared.components import View, download_button
from graphinsight_core.ui.shared.graph_size import too_big_to_draw
from graphinsight_core.ui.shared.layout_views import encoded_html, sentences_of, subgraph_strip
from graphinsight_core.ui.shared.markup import finding_html, quiet, tag
from graphinsight_core.ui.shared.network import can_draw, subgraph_network
from graphinsight_core.ui.shared.runs import chosen_curve
from graphinsight_core.ui.shared.selection import current_selection
from graphinsight_core.ui.shared.sliders import sliders
from graphinsight_core.ui.shared.workspace import open_page

# The network and the text take whatever height the strip leaves them.
HEIGHT = "clamp(250px, 100vh - 470px, 115vw)"
TEXT = f"calc({HEIGHT} - 3.1rem)"

with open_page("Sequence") as workspace:
    graph, settings = workspace.graph, workspace.settings
    with workspace.controls:
        workspace.name_the_graph()
        sliders(graph)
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

    heading, explanation = finding(raw, placed)
    st.html(finding_html(heading, explanation))
    strip = subgraph_strip({"Raw order": raw, "New order": placed}, lit).mount("strip", on_click)
    status_line(workspace, selection, lambda: on_click("nothing", 0), raw, placed)

    drawing, text = st.columns([3, 2])
    network = None
    with drawing:
        if can_draw(graph):
            network = subgraph_network(graph, settings.measure, HEIGHT, lit, selection.nodes)
            network.mount("network", on_click)
        else:
            too_big_to_draw(workspace)
    with text:
        encoding.menu(
            "Encoding",
            "How the graph is written down. The Graph page gives each one's tokens.",
            lambda key: f"The new text, written as: {ENCODINGS[key].label}",
            label_visibility="collapsed",
        )
        sentences: View | str
        if encoding.get() == SENTENCES.key:
            sentences = sentences_of(placed, lit, TEXT).mount("sentences", on_click)
        else:
            st.html(sentences := encoded_html(placed, lit, height=TEXT))

    with st.container(horizontal=True, wrap=False):
        with st.expander("How the prediction is made"):
            quiet(f"{how_predicted(raw, placed)}\n\n{about_curve}")
        about = tag("div", "text", f"{headline(graph)}. {settings}. {explanation}")
        download_button(
            f"{graph.name}: {heading}", lambda: [[about], [strip], [network, sentences]]
        )
