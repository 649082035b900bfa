"""Steps 4 to 6: the three parts of GraphInsight."""

import numpy as np
import streamlit as st

from graphinsight_core.encodings.lines import sentence
from graphinsight_core.evaluation.replay import load_trial, recorded_trial
from graphinsight_core.evaluation.trials import Case
from graphinsight_core.methods.curve import assumed_recall
from graphinsight_core.methods.layout import lay_out
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.methods.table import METHODS
from graphinsight_core.palette import block_colour
from graphinsight_core.store.recordings import COMPOSITE_RUN, RETRIEVAL_RUN
from graphinsight_core.tasks.answers import write_answer
from graphinsight_core.ui.lesson.parts import (
    credit,
    lesson_graph,
    recording,
    reply_card,
    say,
    worked_example,
)
from graphinsight_core.ui.shared.address import one_of
from graphinsight_core.ui.shared.answer_html import heading_html, quote_html
from graphinsight_core.ui.shared.components import View
from graphinsight_core.ui.shared.layout_views import REGION_LOOKS
from graphinsight_core.ui.shared.markup import tag
from graphinsight_core.ui.shared.network import Emphasis, network_view
from graphinsight_core.ui.shared.sliders import PAPER, SLIDERS, base_summary

_HEIGHT = "max(260px, 100vh - 20.7rem)"


def _slider(name: str, value: float, step: float) -> float:
    label, most, _, about = SLIDERS[name]
    stops = [step * number for number in range(round(most / step) + 1)]
    tied = one_of(f"lesson_{name}", stops, value).widget()
    share: float = st.slider(label, 0.0, most, step=step, format="%g%%", help=about, **tied)
    return share


def placement() -> None:
    graph = lesson_graph()
    with st.container(horizontal=True, gap="large"):
        alpha = _slider("alpha", PAPER.alpha, 0.5)
        beta = _slider("beta", PAPER.beta, 0.5)
    placed = lay_out(graph, METHODS["graphinsight"], MethodSettings(alpha, beta))
    blocks, regions = placed.placement.blocks, placed.placement.regions
    drawing, moving = st.columns([2, 3], gap="medium")
    with drawing:
        network_view(graph, PAPER.measure, Emphasis(), None, key="lesson_blocks", height=_HEIGHT)
    data = {
        "colours": [block_colour(block) for block in blocks.of_edge.tolist()],
        "heights": (blocks.importance / blocks.importance.max())[blocks.of_edge].round(3).tolist(),
        "texts": [*map(sentence, placed.written)],
        "places": placed.positions.tolist(),
        "sizes": [regions.head, regions.middle, regions.tail],
        "regions": REGION_LOOKS,
        "curve": assumed_recall(np.linspace(0, 1, 61)).round(3).tolist(),
        "height": _HEIGHT,
    }
    with moving:
        View("moving", data).mount("lesson_moving")


def retrieval() -> None:
    run = recording(RETRIEVAL_RUN)
    question, graph = load_trial(run, 0).question, lesson_graph()
    controls, prompt = st.columns([2, 3], gap="large")
    with controls:
        gamma = _slider("gamma", 0.0, 20.0)
        settings = MethodSettings(gamma=gamma)
        layout = lay_out(graph, METHODS["graphinsight"], settings)
        say(f"Stored: {base_summary(layout.placement)}.")
        trial = recorded_trial(run, Case(layout, question))
        assert trial, "every stop of the slider is recorded"
        reply_card(trial, f"The truth is {write_answer(question.truth or 0)}")
    sent = trial.attempt.exchanges[0].prompt
    opening, first, *rest = (line.text for line in sent.description.lines())
    facts = "".join(tag("div", "entering", line.text) for line in sent.facts.section.lines())
    with prompt:
        described = tag("div", "described", f"{opening}\n{first}\n… and {len(rest)} more sentences")
        parts = described + facts + tag("div", "asked", sent.question)
        st.html(f'{tag("div", "label", "The prompt")}<div class="gi-sheet gi-text">{parts}</div>')
    credit(run, "A picked question, whose answer retrieval states outright; step 7 has the rates.")


def agent() -> None:
    run = recording(COMPOSITE_RUN)
    trial, rate, count = worked_example(run, "calibrated")
    steps, (node,) = trial.attempt.exchanges, trial.question.query.nodes
    words, drawing = st.columns([3, 2], gap="large")
    with words:
        say(f"Which nodes are exactly two steps from node {node}?", "fact")
        about = "Each step is a prompt of its own, with its own retrieved facts."
        count_shown = one_of("steps", range(1, len(steps) + 2))
        st.segmented_control(
            "Steps shown",
            range(1, len(steps) + 2),
            required=True,
            format_func=lambda number: str(number) if number <= len(steps) else "Combine",
            help=about,
            **count_shown.widget("lesson_steps"),
        )
        shown = count_shown.get()
        replies = (quote_html(s.completion.stem, s.completion.text) for s in steps[:shown])
        st.html(f'<div class="gi-big gi-stack">{"".join(replies)}</div>')
        if shown > len(steps):
            answer = (
                f"Join the lists, drop the nearer nodes: {write_answer(trial.grade.answer or 0)}"
            )
            st.html(f'<div class="gi-big">{heading_html(answer, trial.verdict)}</div>')
    with drawing:
        edges = [edge for step in steps[:shown] for edge in step.prompt.facts.edges]
        asked = steps[shown - 1].prompt.query.nodes if shown <= len(steps) else (node,)
        emphasis = Emphasis(edges, asked, plain=True)
        network_view(
            trial.graph,
            PAPER.measure,
            emphasis,
            None,
            key="lesson_agent",
            height="max(300px, 100vh - 18.7rem)",
        )
    credit(
        run,
        f"A picked example: the calibrated method solves {rate:.0%} of {count} composite tasks.",
    )
