"""The table of steps, and moving between them. A step's number is in the address."""

from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from graphinsight_core.ui.lesson import bias, outcome, remedy
from graphinsight_core.ui.shared.address import one_of


@dataclass(frozen=True)
class Step:
    title: str
    idea: str
    show: Callable[[], None]


STEPS = (
    Step(
        "A graph becomes sentences",
        "A language model reads only text, so it is told a graph one edge a sentence. It does not "
        "read them all equally well. Click an edge to find its sentence.",
        bias.sentences,
    ),
    Step(
        "Where a fact stands matters",
        "The same graph and the same question, every time. Only the place of one sentence changes.",
        bias.one_fact,
    ),
    Step(
        "Many facts make a curve",
        "Models recall the ends of a text and lose the middle: positional bias. The paper assumes "
        "a U, but each real model has its own shape.",
        bias.curves,
    ),
    Step(
        "Put what matters at the ends",
        "PageRank finds the important nodes. Each takes its edges as a block, and the top blocks "
        "move to the head (α) and the tail (β).",
        remedy.placement,
    ),
    Step(
        "Look up what is left in the middle",
        "A small base keeps γ% of the middle's blocks. Raise γ, and facts about the asked node "
        "enter the prompt, just before the question.",
        remedy.retrieval,
    ),
    Step(
        "Ask a hard question in easy steps",
        "An agent puts simple questions to the model and combines the replies. It never looks at "
        "the graph, so one wrong step spoils the answer.",
        remedy.agent,
    ),
    Step(
        "What it all buys",
        "This small model reads no better after reordering. When code retrieves the facts, our "
        "calibrated method scores far more, but so does that look-up alone, with no model.",
        outcome.gains,
    ),
    Step(
        "Try your own graph",
        "Drop in an edge list, a spreadsheet or a graph file. Uploading it saves nothing.",
        outcome.own_graph,
    ),
)


_STEP = one_of("step", range(1, len(STEPS) + 1))


def current_step() -> int:
    """From 1."""
    return _STEP.get()


def step_controls(number: int) -> None:
    def move(label: str, to: int, primary: bool) -> None:
        exists = 1 <= to <= len(STEPS)
        end = "first" if to < 1 else "last"
        st.button(
            label,
            type="primary" if primary else "secondary",
            on_click=_STEP.set,
            args=(to,),
            disabled=not exists,
            help=STEPS[to - 1].title if exists else f"This is the {end} step.",
        )

    move("Back", number - 1, primary=False)
    st.segmented_control(
        "Step",
        range(1, len(STEPS) + 1),
        required=True,
        label_visibility="collapsed",
        help="Each step has its own address.",
        **_STEP.widget("lesson_step"),
    )
    move("Next", number + 1, primary=True)
