"""Moving between the steps on the page, and on from the last one."""

from dataclasses import replace

import streamlit as st

from graphinsight_core.ui.lesson.steps import NUMBERED, PATHS, lesson_file
from graphinsight_core.ui.shared.address import Field, Link, one_of
from graphinsight_core.ui.shared.markup import save_button, tag
from graphinsight_core.ui.shared.navigation import page

_NAMED = one_of("step", (name for titles in PATHS.values() for name in titles))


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


def where_next() -> None:
    arrow, for_a_log = ":material/arrow_forward:", {"new_run": "1", "source": "log"}
    st.page_link(page("Graph"), label="**Upload or generate a graph**", icon=arrow)
    label = "**Upload a log, and see what went wrong**"
    st.page_link(page("Benchmark"), label=label, icon=arrow, query_params=for_a_log)
    st.page_link(page("Sequence"), label="Or go on with our example graph", icon=arrow)
