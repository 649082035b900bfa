"""What every page starts with: the frame, the sidebar, and the visitor's graph and store."""

import secrets
from dataclasses import dataclass, replace

import streamlit as st

from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.probe import curves_of, model_name
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.graphs.summary import headline
from graphinsight_core.locations import ASSETS
from graphinsight_core.methods.curve import Curve
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.models.choice import is_locked
from graphinsight_core.store.database import Store, open_store
from graphinsight_core.store.runs import list_runs
from graphinsight_core.ui.shared.markup import literal, shortened, tag
from graphinsight_core.ui.shared.model_panel import ChosenModel, model_panel
from graphinsight_core.ui.shared.navigation import ensure_menu
from graphinsight_core.ui.shared.sliders import sliders
from graphinsight_core.ui.shared.sources import Source, current_source, follow_link

_VISITOR = "visitor"
_NAMED = "named_model"


@dataclass(frozen=True)
class Workspace:
    source: Source
    settings: MethodSettings
    chosen: ChosenModel

    @property
    def graph(self) -> Graph:
        return self.source.graph


def open_frame(name: str) -> None:
    """For a page with no sidebar."""
    st.set_page_config(f"{name} · GraphInsight", ASSETS / "icon.svg", "wide", 280)
    ensure_menu()
    st.logo(str(ASSETS / "logo.svg"), size="large")
    st.html(ASSETS / "app.css")
    # Always there, so that the page's elements keep their places when the warning goes.
    notice = st.empty()
    if problem := follow_link():
        notice.warning(literal(problem), icon=":material/link_off:")


def open_page(name: str) -> Workspace:
    open_frame(name)
    source = current_source()
    with st.sidebar:
        name_html = tag("b", "text", shortened(source.graph.name, 70))
        st.html(name_html + tag("div", "quiet", headline(source.graph)))
        settings = sliders(source.graph)
        chosen = model_panel()
    return Workspace(source, replace(settings, curves=model_curves(chosen)), chosen)


def open_visitor_store() -> Store:
    visitor = st.session_state.setdefault(_VISITOR, secrets.token_hex(16)) if is_locked() else ""
    return open_store(visitor=visitor)


def visitor_store() -> Store:
    """If it is unusable, says why and ends the page."""
    try:
        return open_visitor_store()
    except InputError as error:
        st.error(literal(str(error)))
        st.stop()


def model_curves(chosen: ChosenModel) -> tuple[Curve, ...]:
    """None where the store is unusable: the pages that need it say why."""
    if chosen.model is None:
        return ()
    try:
        store = open_visitor_store()
        # A server may have to be asked for its model's name: once, and only if that could matter.
        if st.session_state.get(_NAMED) != chosen.choice and list_runs(store, probes=True):
            model_name(chosen.model)
            st.session_state[_NAMED] = chosen.choice
        return curves_of(store, chosen.model.info.name)
    except InputError:
        return ()
