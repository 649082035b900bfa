"""The line under the strip: why a slider changed nothing, or what is selected."""

import streamlit as st

from graphinsight_core.methods.layout import Layout
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.ui.markup import tag
from graphinsight_core.ui.navigation import page
from graphinsight_core.ui.question_picker import prepare_question
from graphinsight_core.ui.remarks import why_nothing_moved
from graphinsight_core.ui.selection import NOTHING, Selection

_LAST_SETTINGS = "last_settings"
_HINT = (
    "A block is one node with its edges, and a bar's height is its importance. "
    "Click a node, an edge, a bar or a sentence to light it in every view."
)


def status_line(
    selection: Selection, raw: Layout, placed: Layout, settings: MethodSettings
) -> None:
    why = why_nothing_moved(
        selection.graph, st.session_state.get(_LAST_SETTINGS, settings), settings
    )
    st.session_state[_LAST_SETTINGS] = settings
    with st.container(horizontal=True, vertical_alignment="center", key="status", wrap=False):
        if why:
            st.html(tag("div", "remark", why))
        elif selection.pick == NOTHING:
            st.html(tag("div", "quiet", _HINT))
        else:
            st.html(tag("div", "text", selection.in_words(raw, placed)))
        if selection.pick != NOTHING:
            if st.button("Ask about it", help="Opens the Ask page on this selection."):
                prepare_question(selection.graph, selection.nodes)
                st.switch_page(page("Ask"))
            st.button("Clear", on_click=selection.choose, args=(NOTHING,), help="Lights all again.")
