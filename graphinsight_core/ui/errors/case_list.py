"""The list of cases: filtering it, and stepping through it."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date

import pandas as pd
import streamlit as st

from graphinsight_core.analysis.errors import OUTCOMES, Filters, narrowed, outcomes
from graphinsight_core.analysis.report import method_label
from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.diagnosis import VERDICTS, Diagnosis
from graphinsight_core.store.remarks import Remark, remarks
from graphinsight_core.store.runs import Run
from graphinsight_core.store.table import EVIDENCE_REGIONS, trial_table
from graphinsight_core.store.trials import ShortTexts, short_texts
from graphinsight_core.tasks.table import TASKS, task_label
from graphinsight_core.ui.shared.address import (
    Field,
    Link,
    flag,
    is_arriving,
    one_of,
    say,
    some_of,
    span,
    text,
)
from graphinsight_core.ui.shared.markup import shortened, tag

_RETRIEVED = {"Either": None, "Yes": True, "No": False}
_PAGE, _IN_SIGHT = 100, 4
_TABLE = "case_table"
_SYMBOLS = {"wrong": "✗ ", "right": "✓ "}
_OF_RUN = ("run",)
_OUTCOME = one_of("outcome", OUTCOMES, of=_OF_RUN)


class Narrowing:
    """The filters, as fields of the address. Each run has its own, since their choices differ."""

    def __init__(self, run: Run, table: pd.DataFrame) -> None:
        self._remarks = remarks(run)
        tasks = (key for key in table.task.cat.categories if key in run.settings.source.tasks)
        tags = sorted({remark.tag for remark in self._remarks.values()} - {""})
        self._tasks = some_of("only_task", tasks, of=_OF_RUN)
        self._methods = some_of("only_method", run.settings.keys, of=_OF_RUN)
        self._regions = some_of("region", EVIDENCE_REGIONS, of=_OF_RUN)
        self._retrieved = one_of("retrieved", _RETRIEVED, of=_OF_RUN)
        self._disagree = flag("disagree", of=_OF_RUN)
        self._sizes = span("sizes", int(table.nodes.min()), int(table.nodes.max()), of=_OF_RUN)
        self._tags = some_of("tag", tags, of=_OF_RUN)
        self._noted = text("noted", of=_OF_RUN, private=True)

    @property
    def filters(self) -> Filters:
        tags, sought = self._tags.get(), self._noted.get().casefold().split()
        found = [
            case
            for case, remark in self._remarks.items()
            if (remark.tag in tags or not tags)
            and all(word in f"{remark.note} {remark.tag}".casefold() for word in sought)
        ]
        return Filters(
            self._tasks.get(),
            self._methods.get(),
            self._regions.get(),
            self._sizes.get(),
            _RETRIEVED[self._retrieved.get()],
            self._disagree.get(),
            found if tags or sought else None,
        )

    def draw(self) -> None:
        self._tasks.menu("Task", "What was asked.", task_label, placeholder="All")
        about = "How the graph was put to the model."
        self._methods.menu("Method", about, method_label, placeholder="All")
        about = "The region that holds all of a question's evidence; spread if none does."
        self._regions.menu("Evidence in", about, str.capitalize, placeholder="All")
        about = "Whether retrieval put all of the evidence before the question."
        self._retrieved.menu("Retrieved", about, width=110)
        about = "Graph size, disagreement between methods, and your tags and notes."
        with st.popover("More", help=about):
            about = "Questions that one method got right and another did not."
            st.toggle("Methods disagree", help=about, **self._disagree.widget())
            smallest, largest = self._sizes.default
            if smallest < largest:
                st.slider("Graph size", smallest, largest, help="In nodes.", **self._sizes.widget())
            self._tags.menu("Tag", "The tags that cases have been given.", placeholder="All")
            about = "Cases whose note or tag holds all these words."
            st.text_input("Search notes", help=about, **self._noted.widget())

    def say_what_is_hidden(self) -> None:
        """The filters under More would otherwise work unseen."""
        noted, sizes, tags = self._noted.get().strip(), self._sizes.get(), self._tags.get()
        hidden = {
            f"notes that say “{noted}”": noted,
            "methods disagree": self._disagree.get(),
            "graphs of {} to {} nodes".format(*sizes): sizes != self._sizes.default,
            f"tagged {' or '.join(tags)}": tags,
        }
        if said := "; ".join(words for words, is_on in hidden.items() if is_on):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.html(tag("div", "remark text", f"Also filtered, under More: {said}."))
                st.button("Clear filters", on_click=self.clear, help="All of them.")

    def clear(self) -> None:
        for field in vars(self).values():
            if isinstance(field, Field):
                field.reset()


def _case_field(run: Run) -> Field[int | None]:
    def read(link: Link) -> int:
        given = link["case"][-1]
        if given.isdecimal() and len(given) < 12 and int(given) in trial_table(run).index:
            return int(given)
        raise InputError(
            f"The run “{run.name}” has no case {shortened(given, 20)}, so its first is shown."
        )

    return Field("case", None, read, lambda case: {"case": [str(case)]}, of=_OF_RUN)


def bring_into_view(run: Run, table: pd.DataFrame, narrowing: Narrowing) -> pd.DataFrame:
    """A case stays open when its outcome changes, and a link opens it whatever its filters.

    A sweep's trials are not listed, so the table is given back with the open one unmarked.
    """
    if (case := _case_field(run).get()) is None:
        return table
    table = table.assign(swept=table.swept & (table.index != case))
    _OUTCOME.set(outcomes(table.loc[[case]]).iloc[0])
    if is_arriving() and case not in narrowed(table, narrowing.filters).index:
        narrowing.clear()
        say(f"This link's filters would have hidden its case, {case}, so they were cleared.")
    return table


def case_list(run: Run, table: pd.DataFrame, diagnoses: Mapping[int, Diagnosis]) -> int | None:
    """Draws the choice of outcome and the cases that have it, and gives the open case."""
    field = _case_field(run)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        cases = _with_outcome(table, diagnoses, field)
        listed: list[int] = cases.index.tolist()
        if listed:
            # The first is opened if the open one has left the list.
            place = listed.index(case) if (case := field.get()) in listed else 0
            field.set(listed[place])
            st.html(tag("div", "quiet", f"Case {place + 1:,} of {len(listed):,}"), width="content")
            field.step_button("Previous", listed, -1, "The previous case in the list.")
            field.step_button("Next", listed, 1, "The next case in the list.")
    if not listed:
        field.reset()
        st.info("No case has this outcome and passes the filters.")
        return None
    _case_table(run, field, cases, place, diagnoses)
    return listed[place]


def _with_outcome(
    table: pd.DataFrame, diagnoses: Mapping[int, Diagnosis], case: Field[int | None]
) -> pd.DataFrame:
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
    # Those with a diagnosis lead, but one made today must not move its case. The experiments can
    # say least of a whole-graph question, so those come last.
    leading = [each for each, made in diagnoses.items() if made.date != date.today().isoformat()]
    cases = table[ended == outcome].assign(later=lambda rows: ~rows.index.isin(leading))
    return cases.sort_values(["later", "whole_graph"], kind="stable")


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
