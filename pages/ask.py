"""What does the model answer under each method, and what is true?"""

from dataclasses import replace
from functools import partial

import streamlit as st

from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.comparison import Setup
from graphinsight_core.evaluation.trials import Case
from graphinsight_core.evaluation.warming import warm_up
from graphinsight_core.methods.layout import lay_out
from graphinsight_core.methods.table import agent
from graphinsight_core.ui.ask.answers import (
    answers_view,
    ask_button,
    comparison_download,
    finding,
    question_view,
    trial_to_draw,
)
from graphinsight_core.ui.ask.pickers import (
    Picker,
    method_picker,
    question_picker,
)
from graphinsight_core.ui.shared.answer_cards import attention_view
from graphinsight_core.ui.shared.editing import edit_view
from graphinsight_core.ui.shared.graph_size import (
    overflows,
    part_picker,
    prompt_size,
    size_view,
    too_big_to_draw,
)
from graphinsight_core.ui.shared.layout_views import strip_of
from graphinsight_core.ui.shared.markup import literal, shortened, title
from graphinsight_core.ui.shared.network import Emphasis, can_draw, network_view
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
        answers = answers_view(setup, methods, chosen)

    with drawing:
        view = st.container()
        if not can_draw(graph):
            too_big_to_draw(workspace.source, chosen)
        else:
            emphasis = Emphasis(chosen=picker.picked_nodes())
            if setup:
                emphasis = Emphasis(setup.question.evidence, setup.question.query.nodes)
            if trial := trial_to_draw(answers):
                grade = trial.grade
                emphasis = replace(emphasis, missed=grade.missed, invented=grade.invented)
                emphasis = replace(emphasis, misread=trial.read_instead)
            with view:
                on_pick = partial(picker.click, settings.measure)
                network_view(graph, settings.measure, emphasis, on_pick, key="asked", height=HEIGHT)
        if overflows(size := prompt_size(graph, chosen)):
            size_view(size, chosen)
            if can_draw(graph):
                part_picker(workspace.source, chosen)

    said = finding(answers)
    if setup and methods:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader("Where the evidence stands", anchor=False)
            comparison_download(answers)
        rows = {method.label: lay_out(graph, method, settings) for method in methods}
        current = answers.by_label
        misread = [current[label].read_instead if label in current else () for label in rows]
        strip_of(rows, setup.question.evidence, "Evidence", misread=misread).mount("evidence")
        cases = {label: Case(layout, setup.question) for label, layout in rows.items()}
        if edit_view(cases, chosen) and said:
            said = f"Before the edits: {said}"
        warm_up(chosen.model, rows.values(), setup.question.query)

    with heading:
        title(shortened(setup.question.text, 300) if setup else "Choose a question", said)

    attention_view(chosen.model, answers.trials)
