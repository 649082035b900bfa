"""Narrowing a run down to some of its cases."""

import pandas as pd
import streamlit as st

from graphinsight_core.analysis.errors import Filters
from graphinsight_core.analysis.report import method_label
from graphinsight_core.store.remarks import remarks
from graphinsight_core.store.runs import Run
from graphinsight_core.store.table import EVIDENCE_REGIONS
from graphinsight_core.tasks.table import task_label
from graphinsight_core.ui.shared.address import Field, flag, one_of, some_of, span, text
from graphinsight_core.ui.shared.markup import tag

_RETRIEVED = {"Either": None, "Yes": True, "No": False}
_OF_RUN = ("run",)


class FilterBar:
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
        with st.expander("Filters", icon=":material/filter_list:"):
            self._tasks.menu("Task", "What was asked.", task_label, placeholder="All")
            about = "How the graph was put to the model."
            self._methods.menu("Method", about, method_label, placeholder="All")
            about = "The region that holds all of a question's evidence; spread if none does."
            self._regions.menu("Evidence in", about, str.capitalize, placeholder="All")
            about = "Whether retrieval put all of the evidence before the question."
            self._retrieved.menu("Retrieved", about)
            about = "Questions that one method got right and another did not."
            st.toggle("Methods disagree", help=about, **self._disagree.widget())
            smallest, largest = self._sizes.default
            if smallest < largest:
                st.slider("Graph size", smallest, largest, help="In nodes.", **self._sizes.widget())
            self._tags.menu("Tag", "The tags that cases have been given.", placeholder="All")
            about = "Cases whose note or tag holds all these words."
            st.text_input("Search notes", help=about, **self._noted.widget())

    def say_what_is_hidden(self) -> None:
        """The filters are folded away, and would otherwise work unseen."""
        filters, noted, tags = self.filters, self._noted.get().strip(), self._tags.get()
        is_on = {
            " or ".join(map(task_label, filters.tasks)): filters.tasks,
            " or ".join(map(method_label, filters.methods)): filters.methods,
            f"evidence in {' or '.join(filters.regions)}": filters.regions,
            "retrieved" if filters.retrieved else "not retrieved": filters.retrieved is not None,
            "methods disagree": filters.disagreeing,
            "graphs of {} to {} nodes".format(*self._sizes.get()): self._sizes.is_given,
            f"tagged {' or '.join(tags)}": tags,
            f"notes that say “{noted}”": noted,
        }
        if said := "; ".join(words for words in is_on if is_on[words]):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.html(tag("div", "remark text", f"Filtered below: {said}."))
                st.button("Clear filters", on_click=self.clear, help="All of them.")

    def clear(self) -> None:
        for field in vars(self).values():
            if isinstance(field, Field):
                field.reset()
