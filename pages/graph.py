"""Which graph am I working on, and was it read right?"""

import streamlit as st

from graphinsight_core.encodings.lines import sentence
from graphinsight_core.graphs.summary import counted, headline
from graphinsight_core.ui.graph.choosing import (
    example_picker,
    generator_form,
    notes_view,
    receipt_view,
)
from graphinsight_core.ui.graph.files import paste_box, reading_controls, uploader
from graphinsight_core.ui.shared.address import tabs
from graphinsight_core.ui.shared.graph_size import (
    encoding_costs,
    overflows,
    part_picker,
    prompt_size,
    size_view,
    too_big_to_draw,
)
from graphinsight_core.ui.shared.markup import finding_html, shortened
from graphinsight_core.ui.shared.network import can_draw, subgraph_network
from graphinsight_core.ui.shared.selection import current_selection
from graphinsight_core.ui.shared.workspace import open_page

HEIGHT = "max(300px, 100vh - 320px)"
WAYS = ("Upload", "Paste", "Generate", "Examples")

with open_page("Graph") as workspace:
    source, graph, measure = workspace.source, workspace.graph, workspace.settings.measure
    name, first = shortened(graph.name, 60), shortened(sentence(graph.edges[0]), 200)
    st.html(
        finding_html(
            f"{name} becomes a text of {counted(len(graph.edges), 'sentence')}",
            f"{headline(graph)}. The model gets a sentence for each edge: “{first}”",
            "The most central nodes are coloured, each with its edges: these are the top "
            "subgraphs. The Sequence page shows where they land in the text.",
        )
    )
    result, inputs = st.columns([3, 2], gap="medium")

    with inputs:
        st.subheader("Try another graph", anchor=False)
        _, places = tabs("way", WAYS)
        upload, paste, generate, examples = places.values()
        with upload:
            uploader()
        with paste:
            paste_box()
        with generate:
            generator_form(source)
        with examples:
            example_picker(source)
        with st.container():
            reading_controls(source, result.container())
            notes_view(source)

    with result:
        size = prompt_size(graph, workspace.chosen)
        size_view(size, workspace.chosen)
        if can_draw(graph):
            selection, on_click = current_selection(graph, measure)
            network = subgraph_network(graph, measure, HEIGHT, selection.edges, selection.nodes)
            network.mount("preview", on_click)
            is_open = overflows(size) or bool(source.part)
            with inputs.expander("Use only a part of this graph", expanded=is_open):
                part_picker(workspace)
            with inputs:
                encoding_costs(graph, workspace.chosen)
        else:
            too_big_to_draw(workspace)
        with st.container():
            receipt_view(source)
