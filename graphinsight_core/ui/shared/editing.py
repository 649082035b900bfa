"""Edit a description and ask again: the editor, and the history of answers."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial

import streamlit as st

from graphinsight_core.encodings.lines import sentence
from graphinsight_core.encodings.table import ENCODINGS, FREE_ENCODINGS
from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.answering import STOPPED
from graphinsight_core.evaluation.edits import Draft, Edit, Retrial, drafts
from graphinsight_core.evaluation.trials import Case, Trial
from graphinsight_core.models.protocol import Model
from graphinsight_core.tasks.answers import write_answer
from graphinsight_core.ui.shared.address import Field, Link, control, flag, one_of, say
from graphinsight_core.ui.shared.answer_html import heading_html, misreading_in_words, quote_html
from graphinsight_core.ui.shared.components import View
from graphinsight_core.ui.shared.markup import literal, plain_errors, quiet, shortened, tag
from graphinsight_core.ui.shared.model_panel import ChosenModel
from graphinsight_core.ui.shared.progress import job_progress
from graphinsight_core.ui.shared.visitor import find_job, start_job, visitor

_MOST_SENTENCES, _MOST_EDITS = 3000, 100
_WANTED, _HELD = "edit_wanted", "edit_jobs"
_OF_A_QUESTION = ("graph", "task", "about", "question", "alpha", "beta", "measure", "edited")
_ABOUT = (
    "Drag a sentence, or use the buttons on it. By keyboard: arrows choose, Space picks up and "
    "puts down, Home and End jump, F flips, Delete removes, Z undoes."
)


def edit_view(cases: Mapping[str, Case], chosen: ChosenModel, *, of: str) -> bool:
    """`cases` are one question under some methods, by label. The field `of` decides them.

    Gives whether a description has been edited.
    """
    # A user's own prompt may only be reordered, which "Why wrong?" does.
    cases = {k: c for k, c in cases.items() if c.layout.method.needs_model and not c.layout.prompt}
    if not cases or not 0 < len(next(iter(cases.values())).layout.order) <= _MOST_SENTENCES:
        return False
    about = "Move, flip or remove a sentence, and the sidebar's model answers again."
    switch = flag("editing").widget(then=_want_answer)
    if not st.toggle("**Edit and ask again**", help=about, **switch):
        return False
    if chosen.model is None:
        st.warning(literal(chosen.problem))
        return False
    editor, history = st.columns(2, gap="medium")
    with editor:
        bar = st.container(horizontal=True, vertical_alignment="center")
        label = one_of("edited", cases, of=(of,))
        if len(cases) > 1:
            about = "The method whose description is edited."
            with bar:
                label.menu("Method", about, then=_want_answer, label_visibility="collapsed")
        case = cases[label.get()]
        field = _edits_field(case, (of, *(_OF_A_QUESTION if of == "methods" else ())))
        steps = drafts(case, edits := field.get())
        change = partial(_change, case, field)
        jobs = _answers(chosen.model, (chosen.choice, *_identity(case)), edits, steps)
        with bar:
            _controls(steps[-1], bool(edits), change)
        answered = jobs[-1].results if jobs[-1] else ()
        rows = _editor_rows(steps[-1], answered[0].read_instead if answered else ())
        View("editor", {"rows": rows}).mount("editor", lambda edit, at: change(str(edit)))
        st.caption(_ABOUT)
    with history:
        _history(steps, jobs, chosen)
    return bool(edits)


def _want_answer(choice: object = None) -> None:
    """Only an action asks the model; a link or a reload does not."""
    st.session_state[_WANTED] = True


def _identity(case: Case) -> tuple[Hashable, ...]:
    layout, question = case.layout, case.question
    text = layout.graph.fingerprint, layout.order.tobytes(), tuple(layout.written)
    return *text, layout.method.key, layout.settings, question.text, question.truth


def _edits_field(case: Case, subjects: tuple[str, ...]) -> Field[tuple[Edit, ...]]:
    def read(link: Link) -> tuple[Edit, ...]:
        try:
            drafts(case, edits := tuple(map(Edit.read, link["edit"][:_MOST_EDITS])))
        except InputError as error:
            raise InputError(f"The address's edits were left out. {error}") from error
        return edits

    return Field("edit", (), read, lambda edits: {"edit": [*map(str, edits)]}, subjects)


def _change(case: Case, field: Field[tuple[Edit, ...]], edit: str) -> None:
    edits = field.get()
    try:
        edits = edits[:-1] if edit == "undo" else (*edits, Edit.read(edit))
        if len(edits) > _MOST_EDITS:
            raise InputError(f"The history holds up to {_MOST_EDITS} edits. Undo some first.")
        drafts(case, edits)
    except InputError as error:
        say(str(error))
        return
    field.set(edits)
    _want_answer()


def _controls(draft: Draft, can_undo: bool, change: Callable[[str], None]) -> None:
    now = draft.case.layout.method.encoding.key
    options = list(dict.fromkeys([*FREE_ENCODINGS, now]))
    st.selectbox(
        "Encoding",
        options,
        options.index(now),
        format_func=lambda key: f"Encoding: {ENCODINGS[key].label}",
        help="How the edges are written for the model. The editor lists them as sentences.",
        label_visibility="collapsed",
        **control("edit_encoding", now, lambda key: change(f"encode-{key}")),
    )
    about, icon = "Takes the last edit back.", ":material/undo:"
    st.button("Undo", on_click=change, args=("undo",), disabled=not can_undo, help=about, icon=icon)


def _editor_rows(draft: Draft, misread: Sequence[int]) -> list[tuple[int, str, str]]:
    layout = draft.case.layout
    notes = dict.fromkeys(misread, "misread") | dict.fromkeys(draft.case.question.evidence, "lit")
    return [
        (draft.numbers[edge], sentence(layout.graph.edges[edge]), notes.get(edge, ""))
        for edge in layout.order.tolist()
    ]


def _answers(
    model: Model, subject: Hashable, edits: tuple[Edit, ...], steps: Sequence[Draft]
) -> list[Retrial | None]:
    """The job of each step that has been asked. The last is asked now, if that is wanted."""
    subjects = [(subject, edits[:count]) for count in range(len(steps))]
    jobs = [find_job(Retrial, each) for each in subjects]
    earlier: list[Retrial | None] = st.session_state.get(_HELD, [])
    if st.session_state.pop(_WANTED, False) and _is_open(jobs[-1]):
        # An undone edit is not waited for, and a shared app takes one question at a time.
        for job in earlier:
            if job and job.running and (job not in jobs or visitor()):
                job.stop()
        with plain_errors():
            jobs[-1] = start_job(Retrial, subjects[-1], partial(Retrial, model, steps[-1]))
    st.session_state[_HELD] = jobs
    return jobs


def _is_open(job: Retrial | None) -> bool:
    """Whether it has no answer, and none on the way."""
    return not job or not (job.running or any(t.attempt.status != "error" for t in job.results))


def _history(steps: Sequence[Draft], jobs: Sequence[Retrial | None], chosen: ChosenModel) -> None:
    running = next((job for job in jobs if job and job.running), None)
    if not job_progress(running, "edit") and _is_open(jobs[-1]):
        about = "Puts the description, as it now stands, to the model."
        st.button("Ask", key="ask_edited", type="primary", on_click=_want_answer, help=about)
    trials = [job.results[0] if job and job.results else None for job in jobs]
    before = [None, *trials[:-1]]
    entries = [_entry(*each) for each in zip(range(len(steps)), steps, jobs, before, strict=True)]
    st.html(f'<div class="gi-history" aria-live="polite">{"".join(reversed(entries))}</div>')
    quiet(f"Live answers of {chosen.label}. Edited trials never enter a benchmark's scores.")


def _entry(number: int, draft: Draft, job: Retrial | None, before: Trial | None) -> str:
    trial = job.results[0] if job and job.results else None
    verdict = trial.verdict if trial else "Working…" if job and job.running else "Not asked"
    name = f"Edited, {number}: {draft.change}" if number else draft.change
    heading = heading_html(name, verdict)
    if trial and before and _sent(trial) == _sent(before):
        heading += tag("div", "quiet", "This edit did not change what the method sends.")
    return f'<div class="gi-entry">{heading}{_answer_html(trial) if trial else ""}</div>'


def _sent(trial: Trial) -> list[str]:
    return [step.prompt.text for step in trial.attempt.exchanges]


def _answer_html(trial: Trial) -> str:
    attempt, truth = trial.attempt, trial.question.truth
    said = ["" if attempt.note == STOPPED else attempt.note]
    reply = ""
    if attempt.plan and attempt.answer is not None:
        reply = quote_html(
            f"After {len(attempt.exchanges):,} steps: ", write_answer(attempt.answer)
        )
    elif attempt.exchanges and (last := attempt.exchanges[-1]).completion.text:
        reply = quote_html(last.completion.prefill, last.completion.text)
        if last.confidence:
            said.append(f"{last.confidence:.0%} sure of it.")
    if truth is None:
        said.append("No answer is known to be true of this description.")
    else:
        said.append(f"Truth: {shortened(write_answer(truth), 200)}.")
    if misread := misreading_in_words(trial):
        said.append(f"It read {misread}.")
    return reply + tag("div", "quiet text", " ".join(filter(None, said)))
