"""Following work that goes on in the background, and stopping or resuming it."""

from collections.abc import Callable
from functools import partial
from time import monotonic
from typing import Any

import streamlit as st

from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.estimates import progress_in_words
from graphinsight_core.evaluation.job import Job
from graphinsight_core.evaluation.runs import Runner, ask_to_stop
from graphinsight_core.store.runs import Run, refreshed
from graphinsight_core.ui.shared.markup import literal, plain_errors
from graphinsight_core.ui.shared.model_panel import ChosenModel

_REFRESH_SECONDS = 1
# Redrawing the results takes from the time that answers them, and more so in a big run.
_REDRAW_SECONDS, _REDRAW_SECONDS_A_TRIAL = 5, 0.0003


def progress_row(share: float, text: str, stop: Callable[[], None] | None, key: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.progress(min(1.0, share), literal(text))
        if stop:
            about, stop = "What is complete is kept.", plain_errors()(stop)
            st.button("Stop", key=f"stop_{key}", icon=":material/stop:", on_click=stop, help=about)


@st.fragment(run_every=0.5)
def follow_job(
    job: Job[Any],
    progress: Callable[[], tuple[float, str]],
    *,
    key: str,
    has_news: Callable[[], bool] = lambda: False,
) -> None:
    """Redraws the page when the job ends, or has news."""
    if not job.running or has_news():
        st.rerun()
    progress_row(*progress(), job.stop, key)


def progress_view(run: Run, chosen: ChosenModel) -> None:
    if not run.unanswered or run.shipped:
        return
    if run.running:
        _follow(run, monotonic())
        return
    state = "Finished" if run.finished else "Not running"
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.progress(run.done / run.total, literal(f"{state} · {progress_in_words(run)}"))
        about = "Asks the sidebar's model all that is missing, has failed or was too long."
        icon = ":material/play_arrow:"
        resume = run.is_own and st.button("Resume", type="primary", icon=icon, help=about)
    with plain_errors():
        if resume:
            Runner(run, chosen.required())
            st.rerun()
        if problem := run.problem or chosen.problem:
            raise InputError(problem)


@st.fragment(run_every=_REFRESH_SECONDS)
def _follow(drawn: Run, drawn_at: float) -> None:
    try:
        run = refreshed(drawn)
        words = progress_in_words(run)
    except InputError:
        st.rerun()
    due = monotonic() - drawn_at > _REDRAW_SECONDS + _REDRAW_SECONDS_A_TRIAL * run.done
    if not run.running or (due and run.revision != drawn.revision):
        st.rerun()
    stop = partial(ask_to_stop, run) if run.is_own else None
    progress_row(run.done / run.total, words, stop, "answers")
