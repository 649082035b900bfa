"""Steps 7 and 8: what the method buys, and one's own graph."""

import streamlit as st

from graphinsight_core.analysis.report import CONSTANT
from graphinsight_core.evaluation.reports import report_of
from graphinsight_core.graphs.summary import headline
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.methods.table import LOOKUP
from graphinsight_core.store.recordings import MICRO_RUN
from graphinsight_core.tasks.answers import write_answer
from graphinsight_core.ui.benchmark.figures import dots
from graphinsight_core.ui.graph.files import reading_controls, uploader
from graphinsight_core.ui.lesson.parts import (
    HEIGHT,
    credit,
    draw_large,
    made_worse,
    recording,
    reply_card,
    say,
)
from graphinsight_core.ui.shared.graph_size import too_big_to_draw
from graphinsight_core.ui.shared.markup import shortened
from graphinsight_core.ui.shared.navigation import page
from graphinsight_core.ui.shared.network import Emphasis, can_draw, network_view
from graphinsight_core.ui.shared.sources import current_source

_SHOWN = ("raw", "reorder_only", "graphinsight", "calibrated", LOOKUP, CONSTANT)
_NEXT = {
    "Graph": "Check how it was read, or generate one",
    "Sequence": "See where its blocks land",
    "Ask": "Ask a model about it",
}


def gains() -> None:
    run = recording(MICRO_RUN)
    report = report_of(run)
    picture, case = st.columns([3, 2], gap="large")
    with picture:
        exact = report.by_scope("exact").query("scope == 'Micro' and method in @_SHOWN")
        figure = dots({"Exact match": exact}, "scope", "Share right, with 95% interval")
        figure.update_annotations(visible=False).update_traces(marker_size=16)
        figure.update_layout(height=None)
        draw_large(figure, "Each method's exact match on the micro tasks.")
    with case:
        before, after = made_worse(run, "raw", "graphinsight")
        say(f"A case made worse. The truth is {write_answer(before.question.truth or 0)}.")
        for trial in (before, after):
            reply_card(trial, trial.layout.method.label)
    paired = report.versus("raw", "Micro", "exact").set_index("method").loc["graphinsight"]
    credit(
        run,
        f"A picked case: of {paired.n:.0f} questions, GraphInsight broke {paired.broke:.0f} and "
        f"fixed {paired.fixed:.0f}.",
    )


def own_graph() -> None:
    source = current_source()
    inputs, drawing = st.columns([2, 3], gap="large")
    with inputs:
        uploader()
        with st.container():
            reading_controls(source)
        for name, label in _NEXT.items():
            st.page_link(page(name), label=f"**{name}**: {label}", icon=":material/arrow_forward:")
    with drawing:
        say(f"{shortened(source.graph.name, 40)}: {headline(source.graph)}")
        if can_draw(source.graph):
            height = f"calc({HEIGHT} - 3.3rem)"
            network_view(
                source.graph, MethodSettings.measure, Emphasis(), None, key="own", height=height
            )
        else:
            too_big_to_draw(source)
