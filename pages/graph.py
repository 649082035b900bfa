"""Which graph am I working on, and was it read right?"""

import streamlit as st

from graphinsight_core.graphs.summary import counted
from graphinsight_core.ui.graph.choosing import (
    example_picker,
    generator_form,
    notes_view,
    receipt_view,
)
from graphinsight_core.ui.graph.files import paste_box, reading_controls, uploader
from graphinsight_core.ui.shared.address import one_of, tabs
from graphinsight_core.ui.shared.graph_size import (
    encoding_costs,
    overflows,
    part_picker,
    prompt_size,
    size_view,
    too_big_to_draw,
)
from graphinsight_core.ui.shared.markup import shortened, title
from graphinsight_core.ui.shared.network import network_view
from graphinsight_core.ui.shared.selection import current_selection
from graphinsight_core.ui.shared.workspace import open_page

HEIGHT = "max(260px, 100vh - 340px)"
WAYS = ("Upload", "Paste", "Generate", "Samples")

with open_page("Graph") as workspace:
    source, graph, measure = workspace.source, workspace.graph, workspace.settings.measure
    result, inputs = st.columns([3, 2], gap="medium")

    with inputs:
        st.subheader("Choose a graph", anchor=False)
        way = one_of("way", WAYS)
        upload, paste, generate, samples = tabs("way", WAYS, way.get(), way.set).values()
        with upload:
            uploader()
        with paste:
            paste_box()
        with generate:
            generator_form(source)
        with samples:
            example_picker(source)
        with st.container():
            reading_controls(source, result.container())
            notes_view(source)

    with result:
        title(f"{shortened(graph.name, 60)} takes {counted(len(graph.edges), 'sentence')} to tell")
        with st.container():
            receipt_view(source)
        size = prompt_size(graph, workspace.chosen)
        size_view(size, workspace.chosen)
        selection, on_click = current_selection(graph, measure)
        lit, nodes = selection.edges, selection.nodes
        if network_view(
            graph, measure, HEIGHT, key="preview", lit=lit, chosen=nodes, on_click=on_click
        ):
            with inputs.expander("Work on a part", expanded=overflows(size) or bool(source.part)):
                part_picker(workspace)
            with inputs:
                encoding_costs(graph, workspace.chosen)
        else:
            too_big_to_draw(workspace)
