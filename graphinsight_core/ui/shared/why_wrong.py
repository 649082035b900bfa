"""The "Why wrong?" button, for a live answer or a stored one, its progress and its verdict."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import asdict
from functools import partial
from html import escape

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
from graphinsight_core.ui.shared.markup import literal, plain_errors, shortened, tag
from graphinsight_core.ui.shared.model_panel import ChosenModel
from graphinsight_core.ui.shared.progress import follow_job
from graphinsight_core.ui.shared.visitor import find_job, start_job

ABOUT = (
    "Asks the same model again: unchanged, with the evidence moved to each end, retrieved and "
    "alone, and with other sentences moved as a control."
)


def why_wrong_button(key: str, *, disabled: bool = False) -> bool:
    icon = ":material/troubleshoot:"
    return st.button("Why wrong?", key=key, icon=icon, help=ABOUT, disabled=disabled)


def why_wrong_live(model: Model, trial: Trial, subject: Hashable) -> None:
    """For an answer on the Ask page, which `subject` names."""
    if not can_explain(trial):
        return
    key, inquiry = trial.layout.method.key, find_job(Inquiry, subject)
    if inquiry and inquiry.results:
        st.html(diagnosis_html(inquiry.results[0], trial))
    elif not inquiry_progress(inquiry, key) and why_wrong_button(f"why_{key}"):
        with plain_errors():
            start_job(Inquiry, subject, lambda: Inquiry(model, [0], lambda _: trial))
            st.rerun()


def inquiry_progress(inquiry: Inquiry | None, key: str) -> bool:
    """Follows an inquiry, or says why it ended early. True while it is under way."""
    if inquiry and inquiry.running:
        drawn = len(inquiry.results)
        follow_job(
            inquiry,
            lambda: _progress(inquiry),
            key=key,
            has_news=lambda: len(inquiry.results) != drawn,
        )
        return True
    if inquiry and inquiry.problem:
        st.error(literal(inquiry.problem), icon=":material/error:")
    return False


def _progress(inquiry: Inquiry) -> tuple[float, str]:
    (doing, share), done, total = inquiry.activity, len(inquiry.results), len(inquiry.cases)
    if total == 1:
        return share or 0.0, f"Experimenting: {doing}"
    return done / total, f"Case {min(done + 1, total)} of {total}: {doing}"


def diagnosis_html(diagnosis: Diagnosis, trial: Trial) -> str:
    label, meaning = "A control", "This answer was right. Here is how it stands up to each change."
    if diagnosis.verdict:
        label, meaning = VERDICTS[diagnosis.verdict]
    task = trial.question.query.task
    if (
        task
        and task.kind == "yes_no"
        and diagnosis.verdict in ("position", "retrieval", "distracted")
    ):
        meaning += " A yes or a no can flip by luck, so trust a tally more than one case."
    rows = "".join(_row(*counted) for counted in Counter(diagnosis.outcomes).items())
    changes = "New weight in the sentence read instead", "Control: new weight in another sentence"
    for change, followed in zip(changes, diagnosis.followed or (), strict=False):
        result = "The answer follows it" if followed else "The answer does not follow it"
        rows += f"<tr><td>{change}</td><td>{result}</td></tr>"
    return (
        f'<div class="gi-diagnosis">{tag("div", "question", label)}{tag("div", "text", meaning)}'
        f'<table class="gi-table">{rows}</table>'
        f"{tag('div', 'quiet text', f'Asked of {diagnosis.model} on {diagnosis.date}')}</div>"
    )


def _row(outcome: Outcome, times: int) -> str:
    name = EXPERIMENTS[outcome.experiment] + f", {times} times" * (times > 1)
    if outcome.exact is None:
        result = tag("span", "quiet", f"Does not apply: {outcome.obstacle}.")
    else:
        mark = "✓ Right" if outcome.exact else "✗ Wrong"
        summary = f"<summary><b>{mark}</b>: {escape(shortened(outcome.answer, 60))}</summary>"
        result = f"<details>{summary}{tag('div', 'quote text', outcome.reply)}</details>"
    return f"<tr><td>{name}</td><td>{result}</td></tr>"


def current_inquiry(run: Run) -> Inquiry | None:
    return find_job(Inquiry, (run.store.home, run.id))


def is_busy(run: Run) -> bool:
    return bool((inquiry := current_inquiry(run)) and inquiry.running)


def start_inquiry(run: Run, cases: Sequence[int], chosen: ChosenModel) -> None:
    """Only the model that gave an answer can explain it, unless the answer came from a log."""

    def keep(case: int, diagnosis: Diagnosis) -> None:
        set_diagnosis(run, case, asdict(diagnosis))

    if chosen.model is None:
        st.error(literal(chosen.problem))
        return
    try:
        check_model(run, chosen.model)
    except InputError:
        advice = "Choose that model in the sidebar: no other can explain them."
        st.error(literal(f"These answers came from {run.model.name}. {advice}"))
        return
    with plain_errors():
        start = partial(Inquiry, chosen.model, cases, partial(load_trial, run), keep)
        start_job(Inquiry, (run.store.home, run.id), start)
        st.rerun()
