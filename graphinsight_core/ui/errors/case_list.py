"""The list of cases: filtering it, and stepping through it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from graphinsight_core.analysis.errors import OUTCOMES, Filters, outcomes
from graphinsight_core.analysis.report import method_label
from graphinsight_core.evaluation.diagnosis import VERDICTS, Diagnosis
from graphinsight_core.store.remarks import Remark
from graphinsight_core.store.runs import Run
from graphinsight_core.store.table import EVIDENCE_REGIONS
from graphinsight_core.store.trials import short_texts
from graphinsight_core.tasks.table import TASKS
from graphinsight_core.ui.shared.markup import shortened, tag

_RETRIEVED = {"Either": None, "Yes": True, "No": False}
_PAGE, _IN_SIGHT = 100, 4
_CASE, _CLICKED = "case", "clicked_case"
_SYMBOLS = {"wrong": "✗ ", "right": "✓ "}


def filter_controls(run: Run, table: pd.DataFrame, remarks: Mapping[int, Remark]) -> Filters:
    def own(name: str) -> dict[str, Any]:
        """Each run keeps its own filters, since their choices differ."""
        return {"key": f"filter_{name}_{run.id}", "persist_state": "session"}

    def several(
        label: str, options: list[str], name: Callable[[str], str], about: str
    ) -> list[str]:
        settings = {"placeholder": "All", "select_all": False, "help": about, **own(label)}
        return st.multiselect(label, options, format_func=name, **settings)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        asked = [key for key in TASKS if key in run.settings.tasks]
        tasks = several("Task", asked, lambda key: TASKS[key].label, "What was asked.")
        keys = list(run.settings.methods)
        methods = several("Method", keys, method_label, "How the graph was put to the model.")
        about = "The region that holds all of a question's evidence; spread if none does."
        regions = several("Evidence in", list(EVIDENCE_REGIONS), str.capitalize, about)
        about = "Whether retrieval put all of the evidence before the question."
        retrieved = st.selectbox("Retrieved", _RETRIEVED, help=about, width=110, **own("retrieved"))
        with st.popover("More", help="Graph size, disagreement between methods, and your tags."):
            about = "Questions that one method got right and another did not."
            disagreeing = st.toggle("Methods disagree", help=about, **own("disagree"))
            sizes, span = None, (int(table.nodes.min()), int(table.nodes.max()))
            if span[0] < span[1]:
                about = "The number of nodes."
                sizes = st.slider("Graph size", *span, span, help=about, **own(f"size{span}"))
            used = sorted({remark.tag for remark in remarks.values()} - {""})
            tags = several("Tag", used, str, "The tags that cases have been given.")
    tagged = [case for case, remark in remarks.items() if remark.tag in tags] if tags else None
    return Filters(tasks, methods, regions, sizes, _RETRIEVED[retrieved], disagreeing, tagged)


def with_outcome(run: Run, table: pd.DataFrame, diagnosed: Collection[int]) -> pd.DataFrame:
    """Draws the choice of outcome, and gives the trials that have it."""
    ended = outcomes(table)
    counts = ended.value_counts()
    outcome = st.pills(
        "Outcome",
        OUTCOMES,
        default="wrong",
        required=True,
        format_func=lambda key: f"{_SYMBOLS.get(key, '')}{OUTCOMES[key]} · {counts[key]:,}",
        key="outcome",
        help="A failed, overlong, cut-off or unreadable reply is kept apart from wrong answers.",
        label_visibility="collapsed",
        persist_state="session",
    )
    # Those that came with a diagnosis lead; one made now must not move its case. The experiments
    # can say least of a whole-graph question, so those come last.
    leading = st.session_state.setdefault(f"diagnosed_{run.id}", list(diagnosed))
    cases = table[ended == outcome].assign(later=lambda rows: ~rows.index.isin(leading))
    return cases.sort_values(["later", "whole_graph"], kind="stable")


def _open(case: int) -> None:
    st.session_state[_CASE] = int(case)


def _place_of_open_case(run: Run, cases: pd.Index) -> int:
    """The first case, unless one was opened here or by a link and is still in the list."""
    linked = st.query_params.get(_CASE, "")
    wanted = st.session_state.get(_CASE, int(linked[:12]) if linked.isdecimal() else None)
    place: int = cases.get_loc(wanted) if wanted in cases else 0
    _open(cases[place])
    if not run.private and linked != str(cases[place]):
        st.query_params[_CASE] = str(cases[place])
    return place


def stepper(run: Run, cases: pd.Index) -> int:
    """Draws Previous and Next, and gives the place of the open case."""
    place = _place_of_open_case(run, cases)
    st.html(tag("div", "quiet", f"Case {place + 1:,} of {len(cases):,}"), width="content")
    for label, to in (("Previous", place - 1), ("Next", place + 1)):
        st.button(
            label,
            on_click=_open,
            args=(cases[to % len(cases)],),
            disabled=not 0 <= to < len(cases),
            help=f"The {label.lower()} case in the list.",
        )
    return place


def _in_brief(task: str, nodes: Sequence[str]) -> str:
    return TASKS[task].label + f": {shortened(', '.join(nodes), 60)}" * bool(nodes)


def case_table(
    run: Run,
    cases: pd.DataFrame,
    place: int,
    remarks: Mapping[int, Remark],
    diagnoses: Mapping[int, Diagnosis],
) -> None:
    """A hundred cases. A table cannot be told to scroll, so it starts near the open one."""
    clicked, first = st.session_state.get(_CLICKED, (None, 0))
    if clicked != (run.id, place, len(cases)):
        first = place - place % _IN_SIGHT
    shown, key = cases.iloc[first : first + _PAGE], f"cases_{first}"
    texts = short_texts(run, shown.index)
    verdicts = {case: VERDICTS[d.verdict][0] for case, d in diagnoses.items() if d.verdict}
    regions = shown.region.astype(object).fillna("")
    rows = [
        {
            "Method": method_label(row.method),
            "Question": _in_brief(row.task, texts[row.trial].nodes),
            "Answer": shortened(texts[row.trial].answer, 80),
            "Truth": shortened(texts[row.trial].truth, 80),
            "Nodes": row.nodes,
            "Evidence": "whole graph" if row.whole_graph else regions[row.trial],
            "Verdict": verdicts.get(row.trial, ""),
            "Tag": remarks.get(row.trial, Remark()).tag,
        }
        for row in shown.itertuples()
    ]

    def picked() -> None:
        selection = st.session_state[key]["selection"]
        for row in [*(row for row, _ in selection["cells"]), *selection["rows"]][:1]:
            _open(shown.index[row])
            st.session_state[_CLICKED] = (run.id, first + row, len(cases)), first

    st.session_state[key] = {"selection": {"rows": [place - first], "cells": []}}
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
    )
