"""One method's answer beside the truth, with all that led to it, and the model's attention."""

from collections.abc import Collection, Mapping, Sequence

import streamlit as st

from graphinsight_core.evaluation.attention import (
    Attention,
    AttentionJob,
    can_point,
    recorded_attention,
)
from graphinsight_core.evaluation.trials import Trial
from graphinsight_core.methods.layout import Layout, Method
from graphinsight_core.methods.reread import NO_ATTENTION
from graphinsight_core.models.protocol import Model, without_folders
from graphinsight_core.tasks.questions import Question
from graphinsight_core.ui.shared.answer_html import (
    card_html,
    evidence_in_words,
    heading_html,
    league_in_words,
    prompt_html,
    quote_html,
    step_question,
)
from graphinsight_core.ui.shared.layout_views import encoded_html, strip_of
from graphinsight_core.ui.shared.markup import facts_html, literal
from graphinsight_core.ui.shared.progress import on_request
from graphinsight_core.ui.shared.visitor import find_job

_JOB = "attention_job"
_CAUTION = (
    "A bar's height is its sentence's share of the retrieval heads' attention. Attention is a "
    "pointer, and no proof: a model can use a sentence that these heads pass over."
)


def waiting_card(layout: Layout, question: Question, status: str) -> None:
    facts = {"Method": layout.method.about, "League": league_in_words(layout.method)}
    if question.query.task:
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
    if changes:
        st.warning(f"**Stale**: {', '.join(changes)} changed.", icon=":material/history:")
    st.html(card_html(trial, recorded))
    key = trial.layout.method.key
    if trial.attempt.exchanges:  # a prompt may be long, so it is sent only when it is opened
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
    started = " The reply was started for the model with its grey words."
    prefill = started if step.completion.prefill else ""
    wavy = " A wavy line marks what states the wrong answer." if trial.read_instead else ""
    st.html(
        '<div class="gi-quiet gi-key"><mark>Retrieved facts</mark> are marked, and '
        f"<b><u>evidence</u></b> is underlined.{wavy}{prefill}</div>"
    )


def attention_view(model: Model | None, trials: Sequence[Trial]) -> None:
    """For answers to one question. Unless it was recorded, their own model has to show it."""
    found = [each for each in map(recorded_attention, trials) if each]
    if model is not None:
        found += _asked_for(model, [trial for trial in trials if can_point(trial)])
    if found:
        _draw_attention(found)


def _asked_for(model: Model, trials: Sequence[Trial]) -> Sequence[Attention]:
    name = without_folders(model.info.name)
    if trials and "attention" not in model.abilities:
        st.caption(NO_ATTENTION)
        return []
    if not (trials := [each for each in trials if without_folders(each.model.name) == name]):
        return []
    subject = (name, *_replies(trials))
    job = find_job(AttentionJob, subject)
    if (earlier := st.session_state.get(_JOB)) and earlier is not job:
        earlier.stop()
    st.session_state[_JOB] = job
    return on_request(
        AttentionJob,
        subject,
        lambda: AttentionJob(model, trials),
        label="Show attention",
        key="attention",
        icon=":material/visibility:",
        help="Shows which sentences the model's retrieval heads pick for this question.",
    )


def _replies(trials: Sequence[Trial]) -> list[tuple[str, str]]:
    steps = (step for trial in trials for step in trial.attempt.exchanges)
    return [(step.prompt.text, step.reply) for step in steps]


def _draw_attention(found: Sequence[Attention]) -> None:
    st.subheader("Did the model find the fact?", anchor=False)
    by_label = {each.trial.layout.method.label: each for each in found}
    for column, (label, each) in zip(st.columns(len(by_label)), by_label.items(), strict=True):
        picked = f"Its heads picked {len(each.picked):,} of {len(each.shares):,} sentences:"
        said = facts_html({label: f"{each.finding} {picked}"})
        column.html(said + encoded_html(each.trial.layout, each.picked))
    strip_of(
        {label: each.trial.layout for label, each in by_label.items()},
        found[0].trial.question.evidence,
        "Evidence",
        attention=[each.shares for each in by_label.values()],
    ).mount("attention_strip")
    st.caption(_CAUTION)
