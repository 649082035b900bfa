"""What stands under a question's answers, on Ask and on Errors alike.

That is where the evidence stood, the download, the editor, and where the model's attention went.
"""

from collections.abc import Callable, Mapping, Sequence

import streamlit as st

from graphinsight_core.evaluation.attention import (
    Attention,
    AttentionJob,
    can_point,
    recorded_attention,
)
from graphinsight_core.evaluation.trials import Case, Trial
from graphinsight_core.methods.reread import NO_ATTENTION
from graphinsight_core.models.protocol import Model, without_folders
from graphinsight_core.ui.shared.answer_html import whole_card_html
from graphinsight_core.ui.shared.components import Row, download_button
from graphinsight_core.ui.shared.editing import edit_view
from graphinsight_core.ui.shared.layout_views import encoded_html, evidence_strip
from graphinsight_core.ui.shared.markup import facts_html
from graphinsight_core.ui.shared.model_panel import ChosenModel
from graphinsight_core.ui.shared.progress import on_request
from graphinsight_core.ui.shared.visitor import find_job

_JOB = "attention_job"
_CAUTION = (
    "A bar's height is its sentence's share of the retrieval heads' attention. Attention is a "
    "pointer, and no proof: a model can use a sentence that these heads pass over."
)


def case_details(
    cases: Mapping[str, Case],
    trials: Mapping[str, Trial],
    chosen: ChosenModel,
    *,
    recorded: str,
    also_saved: Callable[[], Sequence[Row]],
    decided_by: str,
) -> bool:
    """`cases` are one question under some methods, by label, and `trials` the answers so far.

    `recorded` is their date, unless they are live. `also_saved` gives the page's other views, for
    the download. `decided_by` names the field that chooses the cases. Gives whether one is edited.
    """
    question = next(iter(cases.values())).question
    bar = st.container(horizontal=True, vertical_alignment="center")
    bar.subheader("Where the evidence stands in the text", anchor=False)
    layouts = {label: case.layout for label, case in cases.items()}
    misread = {label: trial.read_instead for label, trial in trials.items()}
    strip = evidence_strip(layouts, question.evidence, misread).mount("evidence")

    def saved() -> list[Row]:
        cards = [whole_card_html(trial, recorded) for trial in trials.values()]
        return [cards, [strip], *also_saved()]

    if trials:
        with bar:
            download_button(question.text, saved)
    is_edited = edit_view(cases, chosen, of=decided_by)
    _attention_view(chosen.model, list(trials.values()))
    return is_edited


def _attention_view(model: Model | None, trials: Sequence[Trial]) -> None:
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
    layouts = {label: each.trial.layout for label, each in by_label.items()}
    shares = [each.shares for each in by_label.values()]
    evidence_strip(layouts, found[0].trial.question.evidence, {}, shares).mount("attention_strip")
    st.caption(_CAUTION)
