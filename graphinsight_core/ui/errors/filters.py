"""The filters above a run's cases."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd
import streamlit as st

from graphinsight_core.analysis.errors import Filters
from graphinsight_core.analysis.report import method_label
from graphinsight_core.store.remarks import Remark
from graphinsight_core.store.runs import Run
from graphinsight_core.store.table import EVIDENCE_REGIONS
from graphinsight_core.tasks.table import TASKS

_RETRIEVED = {"Either": None, "Yes": True, "No": False}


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
