"""What the lesson's steps share."""

import plotly.graph_objects as go
import streamlit as st

from graphinsight_core.experiments.runs import Run
from graphinsight_core.experiments.runs.shipped import open_recording
from graphinsight_core.experiments.trials import Trial
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.graphs.samples import sample_graph
from graphinsight_core.ui.answer_html import heading_html, quote_html
from graphinsight_core.ui.benchmark import provenance
from graphinsight_core.ui.charts import draw_tall
from graphinsight_core.ui.markup import tag
from graphinsight_core.ui.visitor import visitor_store

HEIGHT = "max(300px, 100vh - 15.4rem)"


def lesson_graph() -> Graph:
    return sample_graph("karate")


def recording(name: str) -> Run:
    run = open_recording(visitor_store(), name)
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
