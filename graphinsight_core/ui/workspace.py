"""What every page starts with: the frame, the sidebar, and the visitor's graph and settings."""

from dataclasses import dataclass, replace

import streamlit as st

from graphinsight_core.graphs.graph import Graph
from graphinsight_core.graphs.summary import headline
from graphinsight_core.locations import ASSETS
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.ui.markup import literal, shortened, tag
from graphinsight_core.ui.model_curves import model_curves
from graphinsight_core.ui.model_panel import ChosenModel, model_panel
from graphinsight_core.ui.navigation import ensure_menu
from graphinsight_core.ui.sliders import sliders
from graphinsight_core.ui.sources import Source, current_source, follow_link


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
