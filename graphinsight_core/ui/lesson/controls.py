"""Moving between the steps on the page, and its last step's own graph."""

from dataclasses import replace

import streamlit as st

from graphinsight_core.graphs.summary import headline
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.ui.graph.files import reading_controls, uploader
from graphinsight_core.ui.lesson.steps import NUMBERED, STEPS, lesson_file
from graphinsight_core.ui.shared.address import Field, Link, one_of
from graphinsight_core.ui.shared.markup import save_button, shortened, tag
from graphinsight_core.ui.shared.navigation import page
from graphinsight_core.ui.shared.network import network_view
from graphinsight_core.ui.shared.sources import current_source

_KEYS = list(STEPS)
_NAMED = one_of("step", STEPS)
_NEXT = {
    "Graph": "Check how it was read, or generate one",
    "Sequence": "See where its blocks land",
    "Ask": "Ask a model about it",
}


def _read(link: Link) -> str:
    by_number = {str(number): key for number, key in enumerate(NUMBERED, 1)}
    return by_number.get(link["step"][-1]) or _NAMED.read(link)


STEP: Field[str] = replace(_NAMED, read=_read)


def step_controls(key: str) -> None:
    STEP.step_button("Back", _KEYS, -1, "The step before this one.")
    with st.popover(f"{_KEYS.index(key) + 1} of {len(STEPS)}", help="Go to any step."):
        st.radio(
            "Step",
            STEPS,
            format_func=lambda each: STEPS[each].title,
            help="Each step has its own address.",
            **STEP.widget("lesson_step", argument="index"),
        )
    STEP.step_button("Next", _KEYS, 1, "The step after this one.", type="primary")
    about = "Saves the whole lesson as one page that needs no Python and no network."
    save_button("One file", lesson_file, "graphinsight-lesson.html", about)


def own_graph() -> None:
    source = current_source()
    inputs, drawing = st.columns([2, 3], gap="large")
    with inputs:
        uploader()
        with st.container():
            reading_controls(source, drawing.container())
        for name, label in _NEXT.items():
            st.page_link(page(name), label=f"**{name}**: {label}", icon=":material/arrow_forward:")
    with drawing:
        st.html(tag("div", "text", f"{shortened(source.graph.name, 40)}: {headline(source.graph)}"))
        height = "max(300px, 100vh - 24rem)"
        if not network_view(source.graph, MethodSettings.measure, height, key="own"):
            st.info("This graph is too big to draw. The Graph page offers a part of it.")
