"""What every page stands in: the frame, the sidebar, and the visitor's graph and settings."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.curves import curve_in_use, curves_of, model_name
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.graphs.summary import headline
from graphinsight_core.locations import ASSETS
from graphinsight_core.methods.curve import Curve
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.store.runs import list_runs
from graphinsight_core.ui.shared import address
from graphinsight_core.ui.shared.markup import literal, plain_errors, shortened, tag
from graphinsight_core.ui.shared.model_panel import ChosenModel, model_panel
from graphinsight_core.ui.shared.navigation import ensure_menu
from graphinsight_core.ui.shared.sliders import SETTINGS, current_settings
from graphinsight_core.ui.shared.sources import Source, carry_source, current_source
from graphinsight_core.ui.shared.visitor import cookie_script, visitor, visitor_store

_NAMED = "named_model"
_FORGETFUL = (
    "Your browser keeps no cookie here, so a reload will lose your runs and notes. "
    "Open the app in a tab of its own, with cookies allowed."
)


@dataclass(frozen=True)
class Workspace:
    source: Source
    settings: MethodSettings
    chosen: ChosenModel
    controls: DeltaGenerator  # the place in the sidebar for the page's own

    @property
    def graph(self) -> Graph:
        return self.source.graph

    def name_the_graph(self) -> None:
        name = tag("b", "text", shortened(self.graph.name, 70))
        self.controls.html(name + tag("div", "quiet", headline(self.graph)))

    def curve_in_use(self) -> str:
        """Names the model's curve for this graph, as the end of a sentence."""
        if self.chosen.model is None:
            return "the assumed U, since no model is chosen."
        try:
            name = self.chosen.model.info.name
            return f"{curve_in_use(visitor_store(), name, len(self.graph.edges))}."
        except InputError as error:
            return f"the assumed U. {error}"


@contextmanager
def open_frame(name: str) -> Iterator[None]:
    """For a page that has no use for the visitor's graph. An InputError in it ends the page."""
    st.set_page_config(f"{name} · GraphInsight", ASSETS / "icon.svg", "wide", 280)
    ensure_menu()
    st.logo(str(ASSETS / "logo.svg"), size="large")
    st.html(ASSETS / "app.css")
    script = (ASSETS / "tab.js").read_text("utf-8") + cookie_script()
    st.html(f'<div class="gi-script"><script>{script}</script></div>', unsafe_allow_javascript=True)
    if visitor():
        st.html(tag("div", "remark forgetful", _FORGETFUL))  # the script shows it where it is true
    # Always there, so that the page's elements keep their places when the warning goes.
    notice = st.empty()
    address.begin(name)
    with plain_errors():
        yield
        carry_source()
        for setting in SETTINGS.values():
            setting.carry()
        address.publish()
    if problems := address.take_problems():
        notice.warning("\n\n".join(map(literal, problems)), icon=":material/warning:")


@contextmanager
def open_page(name: str) -> Iterator[Workspace]:
    with open_frame(name):
        source, settings, controls = current_source(), current_settings(), st.sidebar.container()
        chosen = model_panel()
        yield Workspace(source, replace(settings, curves=_model_curves(chosen)), chosen, controls)


def _model_curves(chosen: ChosenModel) -> tuple[Curve, ...]:
    """None where the store is unusable: the pages that need it say why."""
    if chosen.model is None:
        return ()
    try:
        store = visitor_store()
        # A server may have to be asked for its model's name: once, and only if that could matter.
        if st.session_state.get(_NAMED) != chosen.choice and list_runs(store, curves=True):
            model_name(chosen.model)
            st.session_state[_NAMED] = chosen.choice
        return curves_of(store, chosen.model.info.name)
    except InputError:
        return ()
