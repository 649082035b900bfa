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
from graphinsight_core.ui.ask.answers import answers_view, ask_button, question_view, trial_to_draw
from graphinsight_core.ui.ask.pickers import Picker, method_picker, question_picker
from graphinsight_core.ui.shared.answer_cards import attention_view
from graphinsight_core.ui.shared.answer_html import card_html
from graphinsight_core.ui.shared.components import download_button
from graphinsight_core.ui.shared.editing import edit_view
from graphinsight_core.ui.shared.graph_size import (
    overflows,
    part_picker,
    prompt_size,
    size_view,
    too_big_to_draw,
)
from graphinsight_core.ui.shared.layout_views import strip_of
from graphinsight_core.ui.shared.markup import literal, shortened, tag, title
from graphinsight_core.ui.shared.network import can_draw, network_view
from graphinsight_core.ui.shared.workspace import open_page

HEIGHT = "clamp(340px, 36vh, 480px)"

with open_page("Ask", has_sliders=True) as workspace:
    graph, settings, chosen = workspace.graph, workspace.settings, workspace.chosen
    picker = Picker(graph, private=workspace.source.is_own_file)
    heading = st.container()
    controls, drawing = st.columns(2, gap="medium")

    with controls:
        setup, problem = None, ""
        with st.container():
            try:
                setup = Setup(graph, question_picker(picker), settings, chosen.choice)
            except InputError as error:
                problem = str(error)
        task = setup.question.query.task if setup else None
        methods = method_picker(offer_agent=bool(task and agent(task)))
        if setup:
            question_view(setup, methods)
        else:
            st.info(literal(problem), icon=":material/ads_click:")
        ask_button(setup, methods, chosen)

    with st.container():
        trials, recorded = answers_view(setup, methods, chosen)

    with drawing:
        view, mistaken = st.container(), trial_to_draw(trials) if can_draw(graph) else None
        with view:
            network = network_view(
                graph,
                settings.measure,
                HEIGHT,
                key="asked",
                lit=setup.question.evidence if setup else (),
                chosen=setup.question.query.nodes if setup else picker.picked_nodes(),
                mistakes_of=mistaken,
                on_click=partial(picker.click, settings.measure),
            )
        if not network:
            too_big_to_draw(workspace)
        if overflows(size := prompt_size(graph, chosen)):
            size_view(size, chosen)
            if network:
                part_picker(workspace)

    said = " ".join(f"{label}: {trial.verdict.lower()}." for label, trial in trials.items())
    if setup and methods:
        bar = st.container(horizontal=True, vertical_alignment="center")
        bar.subheader("Where the evidence stands", anchor=False)
        rows = {method.label: lay_out(graph, method, settings) for method in methods}
        misread = [trials[label].read_instead if label in trials else () for label in rows]
        strip = strip_of(rows, setup.question.evidence, "Evidence", misread=misread)
        strip.mount("evidence")
        if trials:
            about = tag("div", "quiet text", f"{graph.name}: {headline(graph)}. {settings}.")
            card = partial(card_html, recorded=recorded, with_prompts=True)
            with bar:
                download_button(
                    setup.question.text,
                    lambda: [[about], [*map(card, trials.values())], [strip], [network]],
                )
        cases = {label: Case(layout, setup.question) for label, layout in rows.items()}
        if edit_view(cases, chosen) and said:
            said = f"Before the edits: {said}"
        warm_up(chosen.model, rows.values(), setup.question.query)

    with heading:
        title(shortened(setup.question.text, 300) if setup else "Choose a question", said)

    attention_view(chosen.model, list(trials.values()))
