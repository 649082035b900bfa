"""One method's answer beside the truth, with all that led to it, and the model's attention."""

from collections.abc import Collection, Mapping, Sequence

import streamlit as st

from graphinsight_core.evaluation.attention import Attention, AttentionJob, described_step
from graphinsight_core.evaluation.trials import Trial
from graphinsight_core.graphs.summary import counted
from graphinsight_core.methods.layout import Layout, Method
from graphinsight_core.models.protocol import Model, without_folders
from graphinsight_core.tasks.questions import Question
from graphinsight_core.ui.shared.answer_html import (
    evidence_in_words,
    heading_html,
    league_in_words,
    prompt_html,
    quote_html,
    reply_html,
    step_question,
    steps_html,
    trial_facts_html,
)
from graphinsight_core.ui.shared.layout_views import strip_of
from graphinsight_core.ui.shared.markup import facts_html, literal, plain_errors, tag
from graphinsight_core.ui.shared.progress import follow_job
from graphinsight_core.ui.shared.visitor import find_job, start_job

_JOB = "attention_job"
_CAUTION = (
    "Attention is a clue, and no proof: a model can attend to a sentence and still misread it, or "
    "use one that it barely attends to. It is averaged over layers, heads and the reply's tokens."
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
    attempt, key = trial.attempt, trial.layout.method.key
    st.html(heading_html(trial.layout.method.label, trial.verdict))
    if changes:
        st.warning(f"**Stale**: {', '.join(changes)} changed.", icon=":material/history:")
    if attempt.note:
        show = st.error if trial.verdict == "Model failed" else st.info
        show(literal(attempt.note))
    if not attempt.plan and (replies := "".join(map(reply_html, attempt.exchanges))):
        st.html(replies)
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
    prefill = " The reply was started for the model with its grey words." * bool(
        step.completion.prefill
    )
    wavy = " A wavy line marks what states the wrong answer." if trial.read_instead else ""
    st.html(
        '<div class="gi-quiet gi-key"><mark>Retrieved facts</mark> are marked, and '
        f"<b><u>evidence</u></b> is underlined.{wavy}{prefill}</div>"
    )


def attention_view(model: Model | None, trials: Sequence[Trial]) -> None:
    """For answers to one question. Only the embedded model that gave them can show it."""
    if model is None or "attention" not in model.abilities:
        return
    name = without_folders(model.info.name)
    trials = [t for t in trials if described_step(t) and without_folders(t.model.name) == name]
    if not trials:
        return
    subject = (name, *_replies(trials))
    job = find_job(AttentionJob, subject)
    if (earlier := st.session_state.get(_JOB)) and earlier is not job:
        earlier.stop()
    st.session_state[_JOB] = job
    if job and job.running:
        follow_job(job, lambda: (job.activity[1] or 0.0, job.activity[0]), key="attention")
    elif job and job.results:
        _draw_attention(job.results)
    else:
        about = "Has the model read each prompt and reply again, and shows where it looked."
        if st.button("Show attention", icon=":material/visibility:", help=about):
            with plain_errors():
                start_job(AttentionJob, subject, lambda: AttentionJob(model, trials))
                st.rerun()
        if job and job.problem:
            st.error(literal(job.problem))


def _replies(trials: Sequence[Trial]) -> list[tuple[str, str]]:
    steps = (step for trial in trials for step in trial.attempt.exchanges)
    return [(step.prompt.text, step.reply) for step in steps]


def _draw_attention(found: Sequence[Attention]) -> None:
    st.subheader("Where the model's attention went", anchor=False)
    st.html(tag("div", "quiet", "Here a bar's height is its sentence's share of the attention."))
    by_label = {each.trial.layout.method.label: each for each in found}
    strip_of(
        {label: each.trial.layout for label, each in by_label.items()},
        found[0].trial.question.evidence,
        "Evidence",
        attention=[each.sentences for each in by_label.values()],
    ).mount("attention_strip")
    st.html(facts_html({label: _in_words(each) for label, each in by_label.items()}))
    st.caption(_CAUTION)


def _in_words(attention: Attention) -> str:
    trial = attention.trial
    share = len(trial.question.evidence) / len(attention.sentences)
    parts = [f"{attention.on_evidence:.1%} on the evidence, which is {share:.1%} of the sentences"]
    parts += [f"{attention.facts:.1%} on the retrieved facts"] * bool(attention.facts)
    return "; ".join(parts) + f" (in step {attention.step})" * bool(trial.attempt.plan)
