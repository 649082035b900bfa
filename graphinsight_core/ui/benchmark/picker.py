"""Which run is on show, and which probe."""

import streamlit as st

from graphinsight_core.store.recordings import MICRO_RUN, open_run, run_names
from graphinsight_core.store.runs import Run
from graphinsight_core.ui.markup import literal, shortened
from graphinsight_core.ui.visitor import visitor_store

_ABOUT = {
    "run": "Your runs, newest first, then the recordings. Benchmark and Errors show the same one.",
    "curve": "Your measurements, newest first, then the recordings.",
}


def _kind(curves: bool) -> str:
    return "curve" if curves else "run"


def choose_run(name: str, *, curves: bool = False) -> None:
    """Make this the chosen one, from the next time that `run_picker` is drawn."""
    st.session_state[f"chosen_{_kind(curves)}"] = name


def run_picker(width: int = 260, *, curves: bool = False, fallback: str = MICRO_RUN) -> Run:
    """Draw the choice of a run or a probe.

    At first it is the newest, or else the recording `fallback`. The choice holds across pages,
    and is in the link as `?run=NAME` or `?curve=NAME` unless the run is private.
    """
    store, kind = visitor_store(), _kind(curves)
    chosen, widget = f"chosen_{kind}", f"{kind}_picker"
    own, recorded = run_names(store, curves=curves)
    names = list(dict.fromkeys([*own, *recorded]))
    wanted = st.session_state.get(chosen, st.query_params.get(kind))
    if wanted and wanted not in names and chosen not in st.session_state:
        st.toast(literal(f"This link's {kind}, {shortened(wanted, 80)}, is not stored here."))
    name = next(each for each in (wanted, *own, fallback, *recorded) if each in names)
    with st.spinner("Opening the recording"):  # shown only if it takes a while, as the first time
        run = open_run(store, name)
    if run.private:
        st.query_params.pop(kind, None)
    elif st.query_params.get(kind) != name:
        st.query_params[kind] = name
    choose_run(name, curves=curves)
    st.session_state[widget] = name
    st.selectbox(
        kind.capitalize(),
        names,
        key=widget,
        on_change=lambda: choose_run(st.session_state[widget], curves=curves),
        help=_ABOUT[kind],
        width=width,
    )
    return run


def provenance(run: Run) -> str:
    """One line of plain text that says whose answers these are, how many, and from when."""
    imported = ", imported from a file" if run.imported and not run.shipped else ""
    return f"Recorded answers of {run.model}, {date_of(run)}, {run.done:,} trials{imported}"


def date_of(run: Run) -> str:
    return f"{run.created.day} {run.created:%B %Y}"
