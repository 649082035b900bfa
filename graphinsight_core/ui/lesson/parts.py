"""What the lesson's steps share, and their material, all of it from the shipped recordings."""

import atexit
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import plotly.graph_objects as go
import streamlit as st

from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.replay import load_trial
from graphinsight_core.evaluation.trials import Trial
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.graphs.samples import sample_graph
from graphinsight_core.models.protocol import option_share
from graphinsight_core.store.database import Store, open_store
from graphinsight_core.store.recordings import open_recording
from graphinsight_core.store.runs import Run
from graphinsight_core.store.table import trial_table
from graphinsight_core.ui.shared.answer_html import heading_html, quote_html
from graphinsight_core.ui.shared.charts import draw_tall
from graphinsight_core.ui.shared.markup import tag
from graphinsight_core.ui.shared.runs import provenance
from graphinsight_core.ui.shared.visitor import visitor_store

HEIGHT = "max(300px, 100vh - 15.4rem)"
_READABLE_STEPS = range(3, 6)
_ON_SPARE = "lesson_on_spare_store"


def lesson_graph() -> Graph:
    return sample_graph("karate")


@cache
def _spare_store() -> Store:
    folder = tempfile.mkdtemp(prefix="graphinsight-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return open_store(Path(folder))


def whatever_the_store(show: Callable[[], None]) -> None:
    """The lesson needs only the recordings, so a damaged store is left alone for a spare one."""
    try:
        show()
    except InputError:
        if st.session_state.get(_ON_SPARE):
            raise
        st.session_state[_ON_SPARE] = True
        st.rerun()


def recording(name: str) -> Run:
    run = open_recording(
        _spare_store() if st.session_state.get(_ON_SPARE) else visitor_store(), name
    )
    assert run, f"{name} is missing from assets/recordings"
    return run


def credit(run: Run, remark: str) -> None:
    st.html(tag("div", "quiet text", f"{remark} {provenance(run)}."))


def say(text: str, style: str = "") -> None:
    st.html(tag("div", f"big text {style}", text))


def reply_card(trial: Trial, label: str) -> None:
    made = trial.attempt.exchanges[0].completion
    card = heading_html(label, trial.verdict) + quote_html(made.stem, made.text)
    st.html(f'<div class="gi-big">{card}</div>')


def draw_large(figure: go.Figure, about: str) -> None:
    """With room for the type that lesson.css gives it."""
    figure.update_layout(font_size=20, legend_font_size=20, margin={"t": 64, "r": 32})
    draw_tall(figure, about)


@dataclass(frozen=True)
class Stop:
    """One place of the sliding fact, and what the model made of it there."""

    trial: Trial

    @property
    def sentence(self) -> int:
        """Counted from 1."""
        return self.trial.question.evidence[0] + 1

    @property
    def confidence(self) -> float:
        """In the right answer."""
        question, made = self.trial.question, self.trial.attempt.exchanges[0].completion
        return (
            option_share(question.query.options, made.probabilities, f"{question.truth:g}") or 0.0
        )


def sliding_fact(run: Run) -> list[Stop]:
    return [Stop(load_trial(run, number)) for number in range(run.total)]


def worked_example(run: Run, method: str) -> tuple[Trial, float, int]:
    """A right answer of few steps; the share of composite answers that are right; their count."""
    table = trial_table(run)
    table = table[(table.method == method) & (table.level == "composite")]
    right = table[(table.exact == 1) & table.steps.isin(_READABLE_STEPS)]
    picked = right[right.task == "k_order_neighbors"].sort_values(["steps", "edges"]).index[0]
    return load_trial(run, picked), float(table.exact.mean()), len(table)


def made_worse(run: Run, before: str, after: str) -> tuple[Trial, Trial]:
    """The weight on the smallest graph that one method got right and the other wrong."""
    table = trial_table(run).query("task == 'edge_weight'").sort_values("edges", kind="stable")
    right = table[(table.method == before) & (table.exact == 1)]
    wrong = table[(table.method == after) & (table.exact == 0)]
    pair = right.merge(wrong, on="question").iloc[0]
    return load_trial(run, pair.trial_x), load_trial(run, pair.trial_y)
