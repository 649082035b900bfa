"""One method's answer beside the truth, with all that led to it."""

from collections.abc import Collection, Mapping

import streamlit as st

from graphinsight_core.evaluation.trials import Trial
from graphinsight_core.graphs.summary import counted
from graphinsight_core.methods.layout import Layout, Method
from graphinsight_core.tasks.questions import Question
from graphinsight_core.ui.answer_html import (
    evidence_in_words,
    heading_html,
    prompt_html,
    quote_html,
    step_question,
    steps_html,
    trial_facts_html,
)
from graphinsight_core.ui.markup import facts_html, literal


def waiting_card(layout: Layout, question: Question, status: str) -> None:
    facts = {"Method": layout.method.about}
    if question.truth is not None:
        facts["Evidence"] = evidence_in_words(layout, question)
    if layout.fitted_to:
        facts["Fitted to"] = layout.fitted_to
    st.html(heading_html(layout.method.label, status) + facts_html(facts))


def live_card(
    method: Method, activity: tuple[str, float | None], replies: Mapping[int, str]
) -> None:
    st.html(heading_html(method.label, "Working…"))
    doing, share = activity
    if share is None:
        st.caption(literal(f"{doing}…"))
    else:
        st.progress(min(1.0, share), literal(doing))
    if replies:
        st.html(quote_html("", "\n".join(replies[index] for index in sorted(replies))))


def answer_card(trial: Trial, changes: Collection[str] = (), recorded: str = "") -> None:
    """`changes` make it stale. `recorded` is the date of an answer that was not given live."""
    attempt, key = trial.attempt, trial.layout.method.key
    st.html(heading_html(trial.layout.method.label, trial.verdict))
    if changes:
        st.warning(f"**Stale**: {', '.join(changes)} changed.", icon=":material/history:")
    if attempt.note:
        show = st.error if trial.verdict == "Model failed" else st.info
        show(literal(attempt.note))
    if not attempt.plan and attempt.exchanges and attempt.exchanges[0].completion.text:
        completion = attempt.exchanges[0].completion
        st.html(quote_html(completion.stem, completion.text))
    st.html(trial_facts_html(trial, recorded))
    if attempt.plan and attempt.exchanges:
        with st.expander(f"The agent's {counted(len(attempt.exchanges), 'step')}", expanded=True):
            st.caption(attempt.plan.about)
            st.html(steps_html(trial))
    if attempt.exchanges:
        panel = st.expander("The exact prompt", key=f"prompt_{key}", on_change="rerun")
        if panel.open:
            with panel:
                _prompt_panel(trial, key)


def _prompt_panel(trial: Trial, key: str) -> None:
    exchanges, number = trial.attempt.exchanges, 0
    if len(exchanges) > 1:
        number = st.selectbox(
            "Step",
            range(len(exchanges)),
            format_func=lambda index: f"{index + 1}. {step_question(exchanges[index])}",
            key=f"step_{key}",
            help="Each step is a prompt of its own.",
        )
    step = exchanges[number]
    st.html(prompt_html(trial, step))
    stem = " The reply was started for the model with its grey words." * bool(step.completion.stem)
    st.html(
        '<div class="gi-quiet gi-key"><mark>Retrieved facts</mark> are marked, and '
        f"<b><u>evidence</u></b> is underlined.{stem}</div>"
    )
