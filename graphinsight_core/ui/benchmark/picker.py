"""Whose runs are on show, and which of them is chosen."""

import secrets

import streamlit as st

from graphinsight_core.errors import InputError
from graphinsight_core.experiments.runs import Run, Store, list_runs, open_store
from graphinsight_core.models.choice import is_locked
from graphinsight_core.ui.markup import literal, shortened

_VISITOR, _CHOSEN, _WIDGET = "visitor", "chosen_run", "run_picker"


def visitor_store() -> Store:
    """The store as this visitor may see it. If it is unusable, says why and ends the page."""
    visitor = st.session_state.setdefault(_VISITOR, secrets.token_hex(16)) if is_locked() else ""
    try:
        return open_store(visitor=visitor)
    except InputError as error:
        st.error(literal(str(error)))
        st.stop()


def choose_run(name: str) -> None:
    """Make this the chosen run, from the next time that `run_picker` is drawn."""
    st.session_state[_CHOSEN] = name


def run_picker(width: int = 260) -> Run | None:
    """Draw the choice of a run, at first the newest; with none stored, draw nothing and give None.

    The choice holds across pages, and is in the link as `?run=NAME` unless the run is private.
    """
    runs = {run.name: run for run in list_runs(visitor_store())}
    wanted = st.session_state.get(_CHOSEN, st.query_params.get("run"))
    if wanted and wanted not in runs and _CHOSEN not in st.session_state:
        st.toast(literal(f"This link's run, {shortened(wanted, 80)}, is not stored here."))
    run = runs.get(wanted) or next(iter(runs.values()), None)
    if run is None or run.private:
        st.query_params.pop("run", None)
    elif st.query_params.get("run") != run.name:
        st.query_params["run"] = run.name
    choose_run(run.name if run else "")
    if run:
        st.session_state[_WIDGET] = run.name
        st.selectbox(
            "Run",
            list(runs),
            key=_WIDGET,
            on_change=lambda: choose_run(st.session_state[_WIDGET]),
            help="A stored run, newest first. The Benchmark and Errors pages show the same one.",
            width=width,
        )
    return run


def provenance(run: Run) -> str:
    """One line of plain text that says whose answers these are, and from when."""
    imported = ", imported from a file" if run.imported else ""
    return f"Recorded answers of {run.model}, {run.created.day} {run.created:%B %Y}{imported}"
