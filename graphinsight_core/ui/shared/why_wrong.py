"""The "Why wrong?" button, for a live answer or a stored one, its progress and its verdict."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

import streamlit as st

from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.diagnosis import (
    EXPERIMENTS,
    VERDICTS,
    Diagnosis,
    Inquiry,
    Outcome,
    can_explain,
)
from graphinsight_core.evaluation.replay import load_trial
from graphinsight_core.evaluation.runs import check_model
from graphinsight_core.evaluation.trials import Trial
from graphinsight_core.models.protocol import Model
from graphinsight_core.store.remarks import set_diagnosis
from graphinsight_core.store.runs import Run
from graphinsight_core.ui.shared.answer_html import quote_html
from graphinsight_core.ui.shared.markup import facts_html, plain_errors, shortened, tag
from graphinsight_core.ui.shared.model_panel import ChosenModel
from graphinsight_core.ui.shared.progress import job_progress, on_request
from graphinsight_core.ui.shared.visitor import find_job, start_job

_BUTTON: dict[str, Any] = {
    "label": "Why wrong?",
    "icon": ":material/troubleshoot:",
    "help": "Asks the same model again: unchanged, with the evidence moved to each end, retrieved "
    "and alone, and with other sentences moved as a control.",
}


def why_wrong_live(model: Model, trial: Trial, subject: Hashable) -> None:
    """For an answer on the Ask page, which `subject` names."""
    if can_explain(trial):
        start, key = partial(Inquiry, model, [0], lambda _: trial), trial.layout.method.key
        for diagnosis in on_request(Inquiry, subject, start, key=f"why_{key}", **_BUTTON):
            st.html(diagnosis_html(diagnosis, trial))


def diagnosis_html(diagnosis: Diagnosis, trial: Trial) -> str:
    label, meaning = "A control", "This answer was right. Here is how it stands up to each change."
    if diagnosis.verdict:
        label, meaning = VERDICTS[diagnosis.verdict]
    is_yes_or_no = trial.question.query.task and trial.question.query.task.kind == "yes_no"
    if is_yes_or_no and diagnosis.verdict in ("position", "retrieval", "distracted"):
        meaning += " A yes or a no can flip by luck, so trust a tally more than one case."
    rows = {}
    for experiment, label_of_row in EXPERIMENTS.items():
        results = Counter(
            _result(each) for each in diagnosis.outcomes if each.experiment == experiment
        )
        if results:
            said = (result + (f", {n} times" if n > 1 else "") for result, n in results.items())
            rows[label_of_row] = "; ".join(said)
    changes = "New weight in the sentence read instead", "Control: new weight in another sentence"
    for change, followed in zip(changes, diagnosis.followed or (), strict=False):
        rows[change] = "The answer follows it" if followed else "The answer does not follow it"
    replies = (
        tag("div", "quiet", EXPERIMENTS[each.experiment]) + quote_html("", each.reply)
        for each in dict.fromkeys(diagnosis.outcomes)
        if each.exact is not None
    )
    return (
        f'<div class="gi-diagnosis">{tag("div", "question", label)}{tag("div", "text", meaning)}'
        f"{facts_html(rows)}<details><summary>The replies</summary>{''.join(replies)}</details>"
        f"{tag('div', 'quiet text', f'Asked of {diagnosis.model} on {diagnosis.date}')}</div>"
    )


def _result(outcome: Outcome) -> str:
    if outcome.exact is None:
        return f"Does not apply: {outcome.obstacle}."
    return f"{'✓ Right' if outcome.exact else '✗ Wrong'}: it says {shortened(outcome.answer, 60)}"


def inquiry_progress(run: Run) -> None:
    if inquiry := find_job(Inquiry, (run.store.home, run.id)):
        job_progress(inquiry, "run", len(inquiry.cases))


def why_wrong_button(run: Run, cases: Sequence[int], chosen: ChosenModel, key: str) -> None:
    """Only the model that gave an answer can explain it, unless the answer came from a log."""

    def keep(case: int, diagnosis: Diagnosis) -> None:
        set_diagnosis(run, case, asdict(diagnosis))

    earlier = find_job(Inquiry, subject := (run.store.home, run.id))
    if not st.button(key=key, disabled=not cases or bool(earlier and earlier.running), **_BUTTON):
        return
    with plain_errors():
        model = chosen.required()
        try:
            check_model(run, model)
        except InputError as error:
            advice = "Choose that model in the sidebar: no other can explain them."
            raise InputError(f"These answers came from {run.model.name}. {advice}") from error
        start_job(Inquiry, subject, partial(Inquiry, model, cases, partial(load_trial, run), keep))
        st.rerun()
