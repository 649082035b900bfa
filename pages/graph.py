"""Which graph am I working on, and was it read right?"""

import streamlit as st

from graphinsight_core.ui.file_inputs import paste_box, reading_controls, uploader
from graphinsight_core.ui.graph_inputs import generator_form, sample_picker
from graphinsight_core.ui.markup import shortened, title
from graphinsight_core.ui.network import Emphasis, can_draw, network_view
from graphinsight_core.ui.part_picker import part_picker, too_big_to_draw
from graphinsight_core.ui.receipt import overflows, prompt_size, receipt_view, size_view
from graphinsight_core.ui.selection import Selection
from graphinsight_core.ui.workspace import open_page

HEIGHT = "max(260px, 100vh - 400px)"

workspace = open_page("Graph")
source, graph, measure = workspace.source, workspace.graph, workspace.settings.measure
inputs, result = st.columns([2, 3], gap="medium")

with inputs:
    title("Choose a graph")
    upload, paste, generate, samples = st.tabs(["Upload", "Paste", "Generate", "Samples"])
    with upload:
        uploader()
    with paste:
        paste_box()
    with generate:
        generator_form(source)
    with samples:
        sample_picker(source)
    with st.container():
        reading_controls(source)

with result:
    title(shortened(graph.name, 60))
    with st.container():
        receipt_view(source)
    size = prompt_size(graph, workspace.chosen)
    size_view(size, workspace.chosen)
    if can_draw(graph):
        selection = Selection.current(graph, measure)
        emphasis = Emphasis(selection.edges, selection.nodes)
        network_view(graph, measure, emphasis, selection.choose, key="preview", height=HEIGHT)
        with inputs.expander("Work on a part", expanded=overflows(size) or bool(source.part)):
            part_picker(source)
    else:
        too_big_to_draw(source)
