"""The list of cases: its order, and stepping through it."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date

import pandas as pd
import streamlit as st

from graphinsight_core.analysis.errors import OUTCOMES, narrowed, outcomes
from graphinsight_core.analysis.report import method_label
from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.diagnosis import VERDICTS, Diagnosis
from graphinsight_core.store.remarks import Remark, remarks
from graphinsight_core.store.runs import Run
from graphinsight_core.store.table import trial_table
from graphinsight_core.store.trials import ShortTexts, short_texts
from graphinsight_core.tasks.table import TASKS, task_label
from graphinsight_core.ui.errors.filters import FilterBar
from graphinsight_core.ui.shared.address import Field, Link, is_arriving, one_of, say
from graphinsight_core.ui.shared.markup import shortened, tag

_PAGE, _IN_SIGHT = 100, 8
_TABLE = "case_table"
_SYMBOLS = {"wrong": "✗ ", "right": "✓ "}
_OF_RUN = ("run",)
_OUTCOME = one_of("outcome", OUTCOMES, of=_OF_RUN)


def _case_field(run: Run) -> Field[int | None]:
    def read(link: Link) -> int:
        given = link["case"][-1]
        if given.isdecimal() and len(given) < 12 and int(given) in trial_table(run).index:
            return int(given)
        raise InputError(
            f"The run “{run.name}” has no case {shortened(given, 20)}, so its first is shown."
        )

    return Field("case", None, read, lambda case: {"case": [str(case)]}, of=_OF_RUN)


def bring_into_view(run: Run, table: pd.DataFrame, filter_bar: FilterBar) -> pd.DataFrame:
    """A case stays open when its outcome changes, and a link opens it whatever its filters.

    A sweep's trials are not listed, so the table is given back with the open one unmarked.
    """
    if (case := _case_field(run).get()) is None:
        return table
    table = table.assign(swept=table.swept & (table.index != case))
    _OUTCOME.set(outcomes(table.loc[[case]]).iloc[0])
    if is_arriving() and case not in narrowed(table, filter_bar.filters).index:
        filter_bar.clear()
        say(f"This link's filters would have hidden its case, {case}, so they were cleared.")
    return table


def case_list(run: Run, table: pd.DataFrame, diagnoses: Mapping[int, Diagnosis]) -> int | None:
    """Draws the list, folded away, and the buttons that step through it. Gives the open case."""
    field = _case_field(run)
    bar = st.container(horizontal=True, wrap=False)
    with bar.expander("List all the cases"):
        cases = _easiest_first(run, _with_outcome(table, field), diagnoses)
        if listed := cases.index.tolist():
            # The first is opened if the open one has left the list.
            place = listed.index(case) if (case := field.get()) in listed else 0
            field.set(listed[place])
            _case_table(run, field, cases, place, diagnoses)
    if not listed:
        field.reset()
        st.info(f"No case here is “{OUTCOMES[_OUTCOME.get()]}”. The list has the other outcomes.")
        return None
    with bar:
        where = f"{OUTCOMES[_OUTCOME.get()]}: case {place + 1:,} of {len(listed):,}"
        st.html(tag("div", "counter", where), width="content")
        field.step_button("Previous", listed, -1, "The previous case in the list.")
        field.step_button("Next", listed, 1, "The next case in the list.")
    return field.get()


def _with_outcome(table: pd.DataFrame, case: Field[int | None]) -> pd.DataFrame:
    ended = outcomes(table)
    counts = ended.value_counts()
    offered = (key for key in OUTCOMES if key != "unscored" or counts[key] or _OUTCOME.get() == key)
    outcome = replace(_OUTCOME, options=tuple(offered), limits=counts.to_dict()).buttons(
        "Outcome",
        "A failed, overlong, cut-off or unreadable reply is kept apart from wrong answers.",
        lambda key: f"{_SYMBOLS.get(key, '')}{OUTCOMES[key]} · {counts[key]:,}",
        then=lambda _: case.reset(),
        wrap=True,
        label_visibility="collapsed",
    )
    return table[ended == outcome]


def _easiest_first(
    run: Run, cases: pd.DataFrame, diagnoses: Mapping[int, Diagnosis]
) -> pd.DataFrame:
    """The list opens on a case that is easy to follow, and has the commonest verdict of those.

    An easy case has a diagnosis, rests on one fact, and names no node twice. The experiments can
    say least of a question about the whole graph, so those come last.
    """
    today = date.today().isoformat()  # a diagnosis that was made today must not move its case
    verdicts = {case: made.verdict for case, made in diagnoses.items() if made.date != today}
    cases = cases.assign(verdict=cases.index.map(verdicts), unexamined=~cases.index.isin(verdicts))
    one_fact = cases[~cases.unexamined & (cases.evidence == 1)]
    texts = short_texts(run, one_fact.index).items()
    easy = one_fact.drop([case for case, each in texts if len({*each.nodes}) < len(each.nodes)])
    typical = easy.index[easy.verdict.isin(easy.verdict.mode())]
    cases = cases.assign(unusual=~cases.index.isin(typical))
    return cases.sort_values(["unusual", "unexamined", "whole_graph"], kind="stable")


def _in_brief(task: str, texts: ShortTexts) -> str:
    """A built-in question by its task and nodes; a user's in their own words."""
    if task not in TASKS:
        return shortened(texts.question, 80)
    nodes = f": {shortened(', '.join(texts.nodes), 60)}" if texts.nodes else ""
    return task_label(task) + nodes


def _case_table(
    run: Run,
    field: Field[int | None],
    cases: pd.DataFrame,
    place: int,
    diagnoses: Mapping[int, Diagnosis],
) -> None:
    """A hundred cases. A table cannot be told to scroll, so it starts near the open one."""
    marked, first, replaced = st.session_state.get(_TABLE, (None, 0, 0))
    if marked != (run.id, place):  # it is replaced rather than set, as every `control` is
        first, replaced = place - place % _IN_SIGHT, replaced + 1
        st.session_state[_TABLE] = (run.id, place), first, replaced
    shown, key = cases.iloc[first : first + _PAGE], f"cases_{replaced}"
    texts, notes = short_texts(run, shown.index), remarks(run)
    verdicts = {case: VERDICTS[d.verdict][0] for case, d in diagnoses.items() if d.verdict}
    regions = shown.region.astype(object).fillna("")
    rows = [
        {
            "Method": method_label(row.method),
            "Question": _in_brief(row.task, texts[row.trial]),
            "Answer": shortened(texts[row.trial].answer, 80),
            "Truth": shortened(texts[row.trial].truth, 80),
            "Nodes": row.nodes,
            "Evidence": "whole graph" if row.whole_graph else regions[row.trial],
            "Verdict": verdicts.get(row.trial, ""),
            "Tag": notes.get(row.trial, Remark()).tag,
        }
        for row in shown.itertuples()
    ]

    def picked() -> None:
        selection = st.session_state[key]["selection"]
        row = [*(row for row, _ in selection["cells"]), *selection["rows"], place - first][0]
        field.set(int(shown.index[row]))
        st.session_state[_TABLE] = (run.id, first + row), first, replaced
        st.session_state[key] = {"selection": {"rows": [row], "cells": []}}

    widths = {"Method": 150, "Question": 180, "Answer": 75, "Truth": 75, "Verdict": 140, "Tag": 60}
    st.dataframe(
        pd.DataFrame(rows),
        hide_index=True,
        height=36 + 28 * min(_IN_SIGHT, len(rows)),
        row_height=28,
        column_config={
            name: st.column_config.Column(width=width) for name, width in widths.items()
        },
        key=key,
        on_select=picked,
        selection_mode=["single-row", "single-cell"],
        selection_default={"selection": {"rows": [place - first]}},
    )
