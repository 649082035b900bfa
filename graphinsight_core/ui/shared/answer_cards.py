"""One method's answer beside the truth, with all that led to it."""

from collections.abc import Collection, Mapping

import streamlit as st

from graphinsight_core.evaluation.trials import Trial
from graphinsight_core.methods.layout import Layout, Method
from graphinsight_core.tasks.questions import Question
from graphinsight_core.ui.shared.answer_html import (
    DETAILS,
    card_html,
    details_html,
    evidence_in_words,
    heading_html,
    method_facts,
    prompts_html,
    quote_html,
)
from graphinsight_core.ui.shared.markup import facts_html, literal, quiet


def waiting_card(layout: Layout, question: Question, status: str) -> None:
    facts = method_facts(layout)
    if question.query.task:
        facts["Evidence"] = evidence_in_words(layout, question)
    st.html(heading_html(layout.method.label, status) + facts_html(facts))


def live_card(
    method: Method, activity: tuple[str, float | None], replies: Mapping[int, str]
) -> None:
    st.html(heading_html(method.label, "Working…"))
    doing, share = activity
    if share is None:
        quiet(f"{doing}…")
    else:
        st.progress(min(1.0, share), literal(doing))
    if replies:
        st.html(quote_html("", "\n".join(replies[index] for index in sorted(replies))))


def answer_card(trial: Trial, changes: Collection[str] = (), recorded: str = "") -> None:
    """`changes` make it stale. `recorded` is the date of an answer that was not given live."""
    if changes:
        st.warning(f"**Stale**: {', '.join(changes)} changed.", icon=":material/history:")
    st.html(card_html(trial, recorded))
    key = trial.layout.method.key
    panel = st.expander(DETAILS, key=f"prompt_{key}", on_change="rerun", type="compact")
    with panel:
        st.html(details_html(trial))
        if panel.open:  # a prompt may be long, so it is not sent before
            st.html(prompts_html(trial))
