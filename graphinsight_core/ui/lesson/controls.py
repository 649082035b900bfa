"""Moving between the steps on the page, and its last step's own graph."""

from dataclasses import replace

import streamlit as st

from graphinsight_core.graphs.summary import headline
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.ui.graph.files import reading_controls, uploader
from graphinsight_core.ui.lesson.steps import NUMBERED, PATHS, lesson_file
from graphinsight_core.ui.shared.address import Field, Link, one_of
from graphinsight_core.ui.shared.markup import save_button, shortened, tag
from graphinsight_core.ui.shared.navigation import page
from graphinsight_core.ui.shared.network import can_draw, subgraph_network
from graphinsight_core.ui.shared.sources import current_source

_NAMED = one_of("step", (name for titles in PATHS.values() for name in titles))
# Where to go from the last step: the page, its address, and what is there.
_NEXT: tuple[tuple[str, dict[str, str], str], ...] = (
    ("Sequence", {}, "See where your graph's subgraphs land"),
    ("Ask", {}, "Ask a model about it"),
    ("Benchmark", {"new_run": "1", "source": "log"}, "Or upload a log, and see what went wrong"),
)


def _read(link: Link) -> str:
    by_number = {str(number): key for number, key in enumerate(NUMBERED, 1)}
    return by_number.get(link["step"][-1]) or _NAMED.read(link)


STEP: Field[str] = replace(_NAMED, read=_read)


def step_bar(name: str) -> None:
    """The step's title, and the ways to move on from it."""
    ((path, titles),) = (each for each in PATHS.items() if name in each[1])
    ((other_path, others),) = (each for each in PATHS.items() if name not in each[1])
    names = list(titles)
    st.html(tag("h1", "lesson-title", titles[name]))
    STEP.step_button("Back", names, -1, "The step before this one.")
    STEP.step_button("Next", names, 1, "The step after this one.", type="primary")
    with st.popover(f"{path}: {names.index(name) + 1} of {len(names)}", key="steps"):
        about = "Each step has its own address."
        tied = replace(STEP, options=tuple(names)).widget("lesson_step", argument="index")
        st.radio("Step", names, format_func=titles.__getitem__, help=about, **tied)
        about = (
            "The lesson asks for guesses and explains more. The tour is a short path through it."
        )
        start = next(iter(others))
        st.button(f"Go to the {other_path.lower()}", on_click=STEP.set, args=(start,), help=about)
    about = "Saves the tour and the lesson as one page that needs no Python and no network."
    save_button("Save as one file", lesson_file, "graphinsight-lesson.html", about)


def own_graph() -> None:
    source = current_source()
    inputs, drawing = st.columns([2, 3], gap="large")
    with inputs:
        uploader()
        with st.container():
            reading_controls(source, drawing.container())
        for name, link, label in _NEXT:
            st.page_link(
                page(name), label=label, query_params=link, icon=":material/arrow_forward:"
            )
    with drawing:
        st.html(tag("div", "text", f"{shortened(source.graph.name, 40)}: {headline(source.graph)}"))
        height = "max(300px, 100vh - 24rem)"
        if can_draw(source.graph):
            subgraph_network(source.graph, MethodSettings.measure, height).mount("own")
        else:
            st.info("This graph is too big to draw. The Graph page offers a part of it.")
