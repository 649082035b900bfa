"""Steps 1 to 3: a graph as text, and what a model loses of it."""

import plotly.graph_objects as go
import streamlit as st

from graphinsight_core.encodings.lines import sentence
from graphinsight_core.evaluation.probe import results
from graphinsight_core.methods.layout import lay_out
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.methods.table import METHODS
from graphinsight_core.models.protocol import short_name
from graphinsight_core.store.recordings import SLIDING_FACT_RUN, recording_names
from graphinsight_core.ui.curve.figures import models_figure
from graphinsight_core.ui.lesson.parts import (
    HEIGHT,
    Stop,
    credit,
    draw_large,
    lesson_graph,
    recording,
    reply_card,
    say,
    sliding_fact,
)
from graphinsight_core.ui.shared.address import one_of, some_of
from graphinsight_core.ui.shared.charts import axis, frame, series_look
from graphinsight_core.ui.shared.layout_views import plain_sentences_view
from graphinsight_core.ui.shared.markup import tag
from graphinsight_core.ui.shared.network import Emphasis, network_view
from graphinsight_core.ui.shared.runs import date_of
from graphinsight_core.ui.shared.selection import Pick, Selection

_GUESSES = ("Anywhere", "Near the start", "In the middle", "Near the end")
_FIRST_EDGE = 30


def sentences() -> None:
    graph, measure = lesson_graph(), MethodSettings.measure
    selection = Selection.current(graph, measure, "lesson_pick", of=())
    shown = selection if selection.edges else Selection(graph, measure, Pick("edge", _FIRST_EDGE))
    drawing, text = st.columns(2, gap="medium")
    with drawing:
        emphasis = Emphasis(shown.edges, shown.nodes, plain=True)
        network_view(graph, measure, emphasis, selection.choose, key="lesson_graph", height=HEIGHT)
    with text:
        layout = lay_out(graph, METHODS["raw"], MethodSettings())
        plain_sentences_view(layout, shown.edges, selection.choose, height=HEIGHT)


def one_fact() -> None:
    run = recording(SLIDING_FACT_RUN)
    stops = {stop.sentence: stop for stop in sliding_fact(run)}
    first = stops[min(stops)].trial
    fact, total = sentence(first.graph.edges[first.question.evidence[0]]), len(first.graph.edges)
    words, picture = st.columns(2, gap="large")
    with words:
        say(fact, "fact")
        say(first.question.text)
        about = "Your guess is not judged or kept. Choosing one shows the model's answers."
        label = "Guess first: where must the fact stand for the model to find it?"
        guessed = one_of("guess", [None, *_GUESSES]).widget("lesson_guess")
        guess = st.pills(label, _GUESSES, help=about, **guessed)
        place = st.select_slider(
            f"The fact is sentence … of {total}",
            list(stops),
            help="Only this sentence moves. The slider stops where an answer was recorded.",
            disabled=guess is None,
            **one_of("place", stops).widget("lesson_place"),
        )
        if guess:
            reply_card(stops[place].trial, f"{stops[place].confidence:.0%} sure of the truth")
    tried = some_of("tried", stops)
    tried.set(seen := sorted({*tried.get(), *([place] if guess else [])}))
    with picture:
        figure = _confidence_figure([stops[each] for each in seen], place, total)
        draw_large(figure, "The model's confidence in the truth, at each place tried so far.")
    credit(run, "A picked fact; the next step gives the rate over many.")


def _confidence_figure(seen: list[Stop], place: int, total: int) -> go.Figure:
    traces = []
    for name, is_right, look in (("Answered right", True, 2), ("Answered wrong", False, 5)):
        stops = [stop for stop in seen if stop.trial.grade.exact is is_right]
        marker = series_look(look) | {"size": 20, "symbol": "circle" if is_right else "x"}
        # The point that is none keeps an empty series in the legend.
        x, y = zip((None, None), *((stop.sentence, stop.confidence) for stop in stops), strict=True)
        trace = {"name": name, "x": x, "y": y, "marker": marker}
        traces.append(trace | {"type": "scatter", "mode": "markers", "hoverinfo": "x+y"})
    across = axis("Place of the fact (sentence)", range=[-3, total + 4])
    down = axis("Probability of the truth", range=[-0.06, 1.06], tickformat=".0%")
    figure = go.Figure(traces, frame(xaxis=across, yaxis=down))
    return figure.add_vline(
        place, line={"color": "#e69f00", "width": 10}, opacity=0.4, layer="below"
    )


def curves() -> None:
    runs = [recording(name) for name in reversed(recording_names(curves=True))]
    longest = [results(run).measurements[-1] for run in runs]
    draw_large(models_figure(longest), "Two models' measured curves, beside the assumed U.")
    for run, made in zip(runs, longest, strict=True):
        # Not `credit`: its count is of every length, and the finding has the line's own.
        source = f"{short_name(made.model)}, recorded on {date_of(run)}."
        st.html(tag("div", "quiet text", f"{source} {made.finding}"))
