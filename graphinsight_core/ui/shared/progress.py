"""Following work that goes on in the background, and stopping or resuming it."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from time import monotonic
from typing import Any, TypeVar

import streamlit as st

from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.estimates import progress_in_words
from graphinsight_core.evaluation.job import Job
from graphinsight_core.evaluation.runs import Runner, ask_to_stop
from graphinsight_core.store.runs import Run, refreshed
from graphinsight_core.ui.shared.markup import literal, plain_errors
from graphinsight_core.ui.shared.model_panel import ChosenModel
from graphinsight_core.ui.shared.visitor import find_job, start_job

T = TypeVar("T")
_REFRESH_SECONDS = 1
# Redrawing the results takes from the time that answers them, and more so in a big run.
_REDRAW_SECONDS, _REDRAW_SECONDS_A_TRIAL = 5, 0.0003


def _progress_row(share: float, text: str, stop: Callable[[], None] | None, key: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.progress(min(1.0, share), literal(text))
        if stop:
            about, stop = "What is complete is kept.", plain_errors()(stop)
            st.button("Stop", key=f"stop_{key}", icon=":material/stop:", on_click=stop, help=about)


def on_request(
    kind: type[Job[T]], subject: Hashable, start: Callable[[], Job[T]], **button: Any
) -> Sequence[T]:
    """Draws a button that starts a job, and then its progress. Gives its results once it ends."""
    job = find_job(kind, subject)
    if job and job.results and not job.running:
        return job.results
    if not job_progress(job, button["key"]) and st.button(**button):
        with plain_errors():
            start_job(kind, subject, start)
            st.rerun()
    return ()


def job_progress(job: Job[Any] | None, key: str, cases: int = 1) -> bool:
    """Follows a job, or says why it ended early. True while it is under way."""
    if job and job.running:
        _follow_job(job, key, len(job.results), cases)
        return True
    if job and job.problem:
        st.error(literal(job.problem), icon=":material/error:")
    return False


@st.fragment(run_every=0.5)
def _follow_job(job: Job[Any], key: str, done: int, cases: int) -> None:
    if not job.running or len(job.results) != done:
        st.rerun()
    doing, share = job.activity
    if cases > 1:
        doing, share = f"Case {min(done + 1, cases)} of {cases}: {doing}", done / cases
    _progress_row(share or 0.0, doing, job.stop, key)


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
    _progress_row(run.done / run.total, words, stop, "answers")
