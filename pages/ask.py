"""What does the model answer under each method, and what is true?"""

from functools import partial

import streamlit as st

from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.comparison import Setup
from graphinsight_core.evaluation.trials import Case
from graphinsight_core.evaluation.warming import warm_up
from graphinsight_core.graphs.summary import headline
from graphinsight_core.methods.layout import lay_out
from graphinsight_core.methods.table import agent
from graphinsight_core.ui.ask.answers import (
    answers_view,
    ask_button,
    baselines_view,
    finding,
    trial_to_draw,
)
from graphinsight_core.ui.ask.pickers import Picker, method_picker, question_picker
from graphinsight_core.ui.shared.case import case_details
from graphinsight_core.ui.shared.graph_size import (
    overflows,
    part_picker,
    prompt_size,
    size_view,
    too_big_to_draw,
)
from graphinsight_core.ui.shared.markup import literal, tag
from graphinsight_core.ui.shared.network import can_draw, evidence_network
from graphinsight_core.ui.shared.sliders import sliders
from graphinsight_core.ui.shared.workspace import open_page

with open_page("Ask") as workspace:
    graph, settings, chosen = workspace.graph, workspace.settings, workspace.chosen
    with workspace.controls:
        workspace.name_the_graph()
        with st.expander("Tune the head, tail and retrieval"):
            sliders(graph)
    picker = Picker(graph, private=workspace.source.is_own_file)
    heading, cards = st.empty(), st.container()
    drawing, controls = st.columns(2, gap="medium")

    with controls:
        setup, problem = None, ""
        with st.container():
            try:
                setup = Setup(graph, question_picker(picker), settings, chosen.choice)
            except InputError as error:
                problem = str(error)
        with st.container(horizontal=True):
            task = setup.question.query.task if setup else None
            methods = method_picker(offer_agent=bool(task and agent(task)))
            ask_button(setup, methods, chosen)
        if setup:
            baselines_view(setup, methods)
        else:
            st.info(literal(problem), icon=":material/ads_click:")

    with cards:
        trials, recorded = answers_view(setup, methods, chosen)

    network = None
    with drawing:
        if can_draw(graph):
            evidence = setup.question.evidence if setup else ()
            asked = setup.question.query.nodes if setup else picker.picked_nodes()
            place = st.container()  # above the choice of whose mistakes are drawn
            network = evidence_network(graph, evidence, asked, trial_to_draw(trials))
            with place:
                network.mount("asked", partial(picker.click, settings.measure))
        else:
            too_big_to_draw(workspace)
        if overflows(size := prompt_size(graph, chosen)):
            size_view(size, chosen)
            if network:
                part_picker(workspace)

    is_edited = False
    if setup and methods:
        layouts = {method.label: lay_out(graph, method, settings) for method in methods}
        about = tag("div", "quiet text", f"{graph.name}: {headline(graph)}. {settings}.")
        is_edited = case_details(
            {label: Case(layout, setup.question) for label, layout in layouts.items()},
            trials,
            chosen,
            recorded=recorded,
            also_saved=lambda: [[network], [about]],
            decided_by="methods",
        )
        warm_up(chosen.model, layouts.values(), setup.question.query)
    heading.html(finding(setup, trials, is_edited=is_edited))
