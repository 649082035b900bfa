"""Where the embedded model's attention went, along the strip."""

from collections.abc import Sequence

import streamlit as st

from graphinsight_core.evaluation.attention import Attention, AttentionJob, described_step
from graphinsight_core.evaluation.trials import Trial
from graphinsight_core.models.embedded import EmbeddedModel
from graphinsight_core.models.protocol import Model, without_folders
from graphinsight_core.ui.job_progress import follow_job
from graphinsight_core.ui.markup import facts_html, literal, tag
from graphinsight_core.ui.strip import strip_of

_JOB = "attention_job"
_CAUTION = (
    "Attention is a clue, and no proof: a model can attend to a sentence and still misread it, or "
    "use one that it barely attends to. It is averaged over layers, heads and the reply's tokens."
)


def attention_view(model: Model | None, trials: Sequence[Trial]) -> None:
    """For answers to one question. Only the embedded model that gave them can show it."""
    if not isinstance(model, EmbeddedModel):
        return
    name = without_folders(model.info.name)
    trials = [t for t in trials if described_step(t) and without_folders(t.model.name) == name]
    if not trials:
        return
    job: AttentionJob | None = st.session_state.get(_JOB)
    if job and _replies(job.trials) != _replies(trials):
        job.stop()
        job = None
    if job and job.running:
        follow_job(job, lambda: (job.activity[1] or 0.0, job.activity[0]), key="attention")
    elif job and job.results:
        _draw(job.results)
    else:
        about = "Has the model read each prompt and reply again, and shows where it looked."
        if st.button("Show attention", icon=":material/visibility:", help=about):
            st.session_state[_JOB] = AttentionJob(model, trials)
            st.rerun()
        if job and job.problem:
            st.error(literal(job.problem))


def _replies(trials: Sequence[Trial]) -> list[object]:
    steps = (step for trial in trials for step in trial.attempt.exchanges)
    return [(step.prompt, step.reply) for step in steps]


def _draw(found: Sequence[Attention]) -> None:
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
