"""Diagnosing a whole selection, and the tally of its verdicts."""

from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from graphinsight_core.analysis.errors import sample_cases
from graphinsight_core.evaluation.diagnosis import VERDICTS, Diagnosis, flip_tally, verdict_tally
from graphinsight_core.graphs.summary import counted
from graphinsight_core.store.runs import Run
from graphinsight_core.ui.benchmark.tables import show_table
from graphinsight_core.ui.charts import draw
from graphinsight_core.ui.errors.inquiries import is_busy, start_inquiry
from graphinsight_core.ui.errors.why_wrong import why_wrong_button
from graphinsight_core.ui.markup import facts_html, tag
from graphinsight_core.ui.model_panel import ChosenModel
from graphinsight_core.ui.palette import BLOCK_COLOURS


def verdict_key() -> None:
    st.html(facts_html(dict(VERDICTS.values())))


def tally_view(
    run: Run, table: pd.DataFrame, diagnoses: Mapping[int, Diagnosis], chosen: ChosenModel
) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        about = "How many of the selection's wrong answers to examine next, drawn at random."
        count = st.number_input("Wrong answers", 1, 1000, 6, key="examine", help=about, width=150)
        wrong, right = sample_cases(table, count, diagnoses)
        wanted = why_wrong_button("why_selection", disabled=is_busy() or not wrong)
        plan = (
            f"Next: {len(wrong)} wrong, and {len(right)} right as a control. "
            "Each makes the model read about four descriptions."
        )
        st.html(tag("div", "quiet", plan if wrong else "No wrong answer here is left to examine."))
    if wanted:
        start_inquiry(run, [*wrong, *right], chosen)
    found = [diagnosis for case, diagnosis in diagnoses.items() if case in table.index]
    if found:
        _results(found)
    verdict_key()


def _results(found: list[Diagnosis]) -> None:
    verdicts, flips = st.columns(2, gap="medium")
    tally = verdict_tally(found)
    with verdicts:
        st.subheader(f"Verdicts on {counted(sum(tally.values()), 'answer')}", anchor=False)
        draw(_bars(tally), "How many wrong answers got each verdict")
    fixed, broke = (flip_tally(found, were_right=right) for right in (False, True))
    with flips:
        st.subheader("What each experiment did", anchor=False)
        rows = [
            {"Experiment": name}
            | {"Wrong → right": "{} of {}".format(*fixed[name])}
            | {"Right → wrong": "{} of {}".format(*broke[name])}
            for name in fixed
        ]
        show_table(pd.DataFrame(rows))
        st.caption("A change that breaks right answers as often as it fixes wrong ones is no cure.")


def _bars(tally: Mapping[str, int]) -> go.Figure:
    counts = list(tally.values())
    bars = {"type": "bar", "orientation": "h", "x": counts, "y": list(tally), "text": counts}
    look = {"marker": {"color": BLOCK_COLOURS[0]}, "textposition": "outside", "hoverinfo": "skip"}
    across: dict[str, object] = {
        "title": {"text": "Wrong answers"},
        "range": [0, 1.15 * max(1, *counts)],
    }
    across |= {"dtick": 1 + max(counts) // 6, "fixedrange": True}
    down = {"title": {"text": "Verdict"}, "autorange": "reversed", "fixedrange": True}
    margin = {"l": 8, "r": 8, "t": 4, "b": 40}
    return go.Figure(
        [bars | look], {"height": 240, "margin": margin, "xaxis": across, "yaxis": down}
    )
