"""One recorded case, in the same views as Ask."""

import time

import pandas as pd
import streamlit as st

from graphinsight_core.errors import UNSCORED, InputError
from graphinsight_core.evaluation.diagnosis import Diagnosis, can_explain
from graphinsight_core.evaluation.replay import load_trial
from graphinsight_core.evaluation.trials import Case, Trial
from graphinsight_core.graphs.summary import headline
from graphinsight_core.store.remarks import Remark, overrule, remarks, set_remark
from graphinsight_core.store.runs import Run
from graphinsight_core.tasks.answers import write_answer
from graphinsight_core.ui.shared.address import control, flag, say
from graphinsight_core.ui.shared.answer_cards import answer_card
from graphinsight_core.ui.shared.case import case_details
from graphinsight_core.ui.shared.components import Row
from graphinsight_core.ui.shared.layout_views import encoded_html
from graphinsight_core.ui.shared.markup import facts_html, shortened, tag
from graphinsight_core.ui.shared.model_panel import ChosenModel
from graphinsight_core.ui.shared.network import can_draw, evidence_network
from graphinsight_core.ui.shared.why_wrong import diagnosis_html, why_wrong_button

_GRADES = {"As graded": "", "Right": "right", "Wrong": "wrong", "Unscored": "unscored"}
_SAVING_SECONDS = 1.0
_LONGEST_FOR_VISITORS = 2000


def case_view(
    run: Run, table: pd.DataFrame, case: int, diagnosis: Diagnosis | None, chosen: ChosenModel
) -> None:
    trial, row = load_trial(run, case), table.loc[case]
    question, label, recorded = (
        trial.question,
        trial.layout.method.label,
        f"{row.recorded:%Y-%m-%d}",
    )
    st.html(tag("div", "question text", question.text))
    answer, cause = st.columns(2, gap="medium")
    with answer.container(border=True):
        answer_card(trial, recorded=recorded)
    if not trial.graph.edges:  # a prompt with no facts has nothing to draw or to move
        with cause:
            _remarks_view(run, trial, row)
        return

    verdict = diagnosis_html(diagnosis, trial) if diagnosis else ""
    with cause:
        if diagnosis:
            st.html(verdict)
        elif can_explain(trial):
            st.markdown("To find the cause, ask the model again with one thing changed at a time.")
            why_wrong_button(run, [case], chosen, "why_case")
        if 0 < len(question.evidence) < len(trial.graph.edges):
            wavy = " Wavy sentences state the wrong answer." if trial.read_instead else ""
            key = tag("div", "quiet", f"The evidence, which decides the answer, is shaded.{wavy}")
            st.html(key + encoded_html(trial.layout, question.evidence, misread=trial.read_instead))

    same_question = table.index[(table.question == row.question) & ~table.swept]
    others = (load_trial(run, other) for other in same_question if other != case)
    about = {"Graph": f"{trial.graph.name}: {headline(trial.graph)}"}
    about |= {other.layout.method.label: _result(other) for other in others}
    drawing, notes = st.columns(2, gap="medium")
    network = None
    if can_draw(trial.graph):
        with drawing:
            network = evidence_network(trial.graph, question.evidence, question.query.nodes, trial)
            network.mount("drawn")
    with notes:
        st.html(facts_html(about))
        _remarks_view(run, trial, row)

    def also_saved() -> list[Row]:
        time.sleep(_SAVING_SECONDS)  # the same click may have left the note's box, and so sent it
        whose = facts_html(about | {"Run": f"{run.name}, trial {case}"} | _written(run, case))
        text = encoded_html(
            trial.layout, question.evidence, height="13rem", misread=trial.read_instead
        )
        return [[verdict, network], [text], [whose]]

    case_details(
        {label: Case(trial.layout, question)},
        {label: trial},
        chosen,
        recorded=recorded,
        also_saved=also_saved,
        decided_by="case",
    )


def _remarks_view(run: Run, trial: Trial, row: pd.Series) -> None:
    """The panel stays open from case to case. While it is shut, its texts stand above it."""
    tied = flag("notes").widget(argument="expanded")
    with st.container():  # always there, so that the panel keeps its place
        if not tied["expanded"] and (written := _written(run, int(row.trial))):
            st.html(facts_html(written))
    with st.expander("Your own grade, tag and note", **tied):
        if trial.attempt.status not in UNSCORED:
            _grade_control(run, int(row.trial), row.overruled)
        _remark_controls(run, int(row.trial))


def _written(run: Run, case: int) -> dict[str, str]:
    added = vars(remarks(run).get(case, Remark()))
    return {name.capitalize(): text for name, text in added.items() if text}


def _result(trial: Trial) -> str:
    if trial.grade.answer is None:
        return trial.verdict
    return f"{trial.verdict}: {shortened(write_answer(trial.grade.answer), 60)}"


def _grade_control(run: Run, case: int, ruling: str) -> None:
    def save(chosen: str) -> None:
        try:
            overrule(run, case, _GRADES[chosen])
        except InputError as error:
            say(f"This grade was not saved. {error}")

    shown = next(label for label, each in _GRADES.items() if each == ruling)
    st.segmented_control(
        "Your grade",
        _GRADES,
        default=shown,
        required=True,
        help="Tables, intervals and exports follow your grade, and keep the machine's beside it.",
        **control(f"grade_{run.id}_{case}", shown, save),
    )


def _remark_controls(run: Run, case: int) -> None:
    """Another tab may have the same case open, so a text is saved against the one on show."""
    remark = remarks(run).get(case, Remark())

    def field(name: str, about: str, width: int | None) -> None:
        stored = getattr(remark, name)

        def save(typed: str) -> None:
            written = typed.strip()
            try:
                # Not the box's own limit, which would cut a longer text that is already stored.
                if run.store.visitor and len(written) > max(_LONGEST_FOR_VISITORS, len(stored)):
                    raise InputError(f"The limit here is {_LONGEST_FOR_VISITORS:,} characters.")
                now = getattr(set_remark(run, case, seen=remark, **{name: written}), name)
            except InputError as error:
                say(f"This {name} was not saved: “{written}”. {error}")
                return
            if now != written:
                say(f"This {name} had been changed in another tab, so both texts were kept.")

        st.text_input(
            name.capitalize(),
            stored,
            help=f"{about} It is saved with the run, and exported with it.",
            width=width or "stretch",
            **control(f"{name}_{run.id}_{case}", stored, save),
        )

    with st.container(horizontal=True):
        field("tag", "A word to filter by.", 130)
        field("note", "Whatever you want to remember of this case.", None)
