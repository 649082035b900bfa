"""Following model work that goes on in the background."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from graphinsight_core.evaluation.job import Job
from graphinsight_core.ui.markup import literal


def progress_row(share: float, text: str, stop: Callable[[], None], key: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.progress(min(1.0, share), literal(text))
        about = "What is complete is kept."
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
