"""Starting a probe, and going on to the harder or easier one that follows from it."""

import streamlit as st

from graphinsight_core.datasets.probes import (
    MAX_PROBE_GRAPHS,
    MAX_PROBE_QUESTIONS,
    PROBE_QUESTIONS,
    Probe,
    probe_of,
)
from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.estimates import estimate
from graphinsight_core.evaluation.probing import (
    ANYTHING,
    ProbeSeries,
    next_probe,
    open_next_try,
    open_probe,
    probe_settings,
    step_in_words,
    stored_next_try,
)
from graphinsight_core.evaluation.runs import Runner, check_model, check_turn
from graphinsight_core.methods.table import METHODS
from graphinsight_core.store.runs import Run
from graphinsight_core.ui.shared.markup import literal, plain_errors
from graphinsight_core.ui.shared.model_panel import ChosenModel
from graphinsight_core.ui.shared.runs import choose_run, start_button
from graphinsight_core.ui.shared.visitor import visitor_store

_LENGTHS = (25, 50, 100, 200, 400, 800, 1600)
_STARTED = "probes_started"
_FOLLOWED = "probe_followed"
_AUTOMATIC = "as needed"
_METHODS = [key for key, method in METHODS.items() if not method.reader]


def measure_button(chosen: ChosenModel, *, primary: bool) -> None:
    started = st.session_state.get(_STARTED, 0)  # in the key, to close the form after a start
    form = st.popover(
        "Measure a model",
        width="stretch",
        type="primary" if primary else "secondary",
        icon=":material/straighten:",
        help="Asks the sidebar's model for facts at known positions.",
        key=f"measure_{started}",
    )
    with form, plain_errors(st.warning):
        if _form(chosen):
            st.session_state[_STARTED] = started + 1
            st.rerun()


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
    kind = st.selectbox(
        "Ask for",
        [_AUTOMATIC, *PROBE_QUESTIONS],
        format_func=lambda key: PROBE_QUESTIONS.get(
            key, "a weight, then harder or easier as needed"
        ),
        help="As needed: a probe that is too easy or too hard for the model leads to another.",
    )
    method = st.selectbox(
        "Method",
        _METHODS,
        format_func=lambda key: METHODS[key].label,
        help="Raw order gives the model's own curve. Another shows what that method does to it.",
    )
    if not lengths:
        raise InputError("Choose at least one length.")
    is_free = kind == _AUTOMATIC
    probe = Probe(tuple(lengths), questions, graphs, "weight" if is_free else kind, seed=seed)
    settings, model = probe_settings(probe, method), chosen.required()
    if not start_button(estimate(settings, model), chosen):
        return False
    run = open_probe(visitor_store(), settings, model)
    if not run.running:
        st.session_state[_FOLLOWED] = run.id, ProbeSeries(run, model, ANYTHING if is_free else ())
    choose_run(run)
    return True


def next_try_view(run: Run, chosen: ChosenModel) -> None:
    """Goes on to the try that follows a probe just watched; for any other, offers it."""
    watched, series = st.session_state.get(_FOLLOWED, (None, None))
    if watched == run.id and run.finished:
        while series.running and not any(each.id > run.id for each in series.results):
            series.wait(0.1)  # for it to end, or to have started the next
        following = next((each for each in series.results if each.id > run.id), None)
        st.session_state[_FOLLOWED] = following and following.id, series
        if following:
            choose_run(following)
            st.rerun()
    if run.shipped or not run.finished:
        return
    if following := stored_next_try(run):
        label, about = f"Open the next try, {following.name}", "It followed from this one."
        st.button(literal(label), on_click=choose_run, args=(following,), help=about)
    elif (
        run.is_own
        and not probe_of(run.settings.source).own_graph
        and (probe := next_probe(run, ANYTHING))
    ):
        about = "Starts another probe, on the sidebar's model. Its p is corrected for the tries."
        label = step_in_words(run, probe)
        if st.button(label, type="primary", help=about, disabled=not chosen.model) and chosen.model:
            check_turn(run.store)
            check_model(run, chosen.model)
            Runner(following := open_next_try(run, probe, chosen.model), chosen.model)
            choose_run(following)
            st.rerun()
