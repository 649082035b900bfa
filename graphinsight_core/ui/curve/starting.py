"""Starting a probe from the page."""

import streamlit as st

from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.estimates import estimate
from graphinsight_core.evaluation.probe import open_probe
from graphinsight_core.evaluation.runs import Runner
from graphinsight_core.records.settings import (
    MAX_PROBE_GRAPHS,
    MAX_PROBE_QUESTIONS,
    Probe,
    RunSettings,
)
from graphinsight_core.ui.benchmark.picker import choose_run
from graphinsight_core.ui.markup import literal, shortened, tag
from graphinsight_core.ui.model_panel import ChosenModel
from graphinsight_core.ui.visitor import visitor_store

_LENGTHS = (25, 50, 100, 200, 400, 800, 1600)
_STARTED = "probes_started"


def measure_button(chosen: ChosenModel, *, primary: bool) -> None:
    started = st.session_state.get(_STARTED, 0)  # in the key, to close the form after a start
    form = st.popover(
        literal(f"Measure {shortened(chosen.label, 30)}"),
        type="primary" if primary else "secondary",
        icon=":material/straighten:",
        help="Asks the sidebar's model for facts at known positions.",
        key=f"measure_{started}",
    )
    with form:
        try:
            if _form(chosen):
                st.session_state[_STARTED] = started + 1
                st.rerun()
        except InputError as error:
            st.warning(literal(str(error)))


def _form(chosen: ChosenModel) -> bool:
    """Whether a probe was started."""
    about = "A curve is measured at each. An edge takes about 16 tokens."
    lengths = st.pills(
        "Lengths, in edges", _LENGTHS, default=[100], selection_mode="multi", help=about
    )
    with st.container(horizontal=True):
        about = "More give narrower intervals. 200 show a strong effect."
        questions = st.number_input(
            "Questions a length", 1, MAX_PROBE_QUESTIONS, 200, 50, help=about
        )
        about = "Each is a new random graph in a new random order. Reading them takes most time."
        graphs = st.number_input("Graphs a length", 1, MAX_PROBE_GRAPHS, 4, help=about)
        about = "The same seed gives the same graphs and questions."
        seed = st.number_input("Seed", 0, 2**32, 0, help=about)
    if chosen.model is None:
        raise InputError(chosen.problem)
    if not lengths:
        raise InputError("Choose at least one length.")
    store = visitor_store()
    settings = RunSettings.of_probe(Probe(tuple(lengths), questions, graphs), seed)
    st.html(tag("div", "quiet text", estimate(store, settings, chosen.model, None).in_words()))
    about = "The curve is drawn as answers arrive. It goes on even if this tab is closed."
    if not st.button("Start", type="primary", icon=":material/play_arrow:", help=about):
        return False
    run = open_probe(store, settings, chosen.model)
    if not run.running:
        Runner(run, chosen.model)
    choose_run(run.name, curves=True)
    return True
