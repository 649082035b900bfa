"""The sliders for α, β and γ."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from graphinsight_core.graphs.graph import Graph
from graphinsight_core.graphs.importance import MEASURE_LABELS, MEASURES
from graphinsight_core.graphs.summary import counted
from graphinsight_core.methods.placement import End, Placement, place
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.store.recordings import SWEEPS_RUN
from graphinsight_core.ui.shared.address import Field, number, one_of, say
from graphinsight_core.ui.shared.components import View
from graphinsight_core.ui.shared.markup import tag
from graphinsight_core.ui.shared.navigation import page

PAPER = MethodSettings()
_MOST_FOLLOWED = 20_000  # edges; with more, the captions wait for the server
# Each one's label, greatest value and step. Its caption says what it does.
SLIDERS = {
    "alpha": ("α · the head of the text", 50.0, 0.5),
    "beta": ("β · the tail of the text", 50.0, 0.5),
    "gamma": ("γ · kept for retrieval", 100.0, 1.0),
}
SETTINGS: dict[str, Field[Any]] = {
    **{name: number(name, getattr(PAPER, name), 0.0, 100.0) for name in SLIDERS},
    "measure": one_of("measure", MEASURES),
}


def _reset() -> None:
    for setting in SETTINGS.values():
        setting.set(setting.default)


def set_ends(alpha: float, beta: float) -> None:
    SETTINGS["alpha"].set(float(alpha))
    SETTINGS["beta"].set(float(beta))


def current_settings() -> MethodSettings:
    if (alpha := SETTINGS["alpha"].get()) + (beta := SETTINGS["beta"].get()) > 100:
        say(f"α and β together cannot pass 100%, so β is {100 - alpha:g}%, not {beta:g}%.")
        set_ends(alpha, math.floor((100 - alpha) * 1000) / 1000)
    return MethodSettings(**{name: setting.get() for name, setting in SETTINGS.items()})


def sliders(graph: Graph) -> None:
    settings, captions = current_settings(), []
    for name, (label, most, step) in SLIDERS.items():
        most = most if SETTINGS[name].get() <= most else 100.0  # a link may go further
        tied = replace(SETTINGS[name], limits=most).widget()
        st.slider(label, 0.0, most, step=step, format="%g%%", **tied)
        captions.append(st.container(key=f"{name}_caption"))
    _write_captions(captions, place(graph, settings), settings)
    with st.popover("More settings", icon=":material/tune:", width="stretch"):
        about = "What ranks the nodes, and so their subgraphs. The paper uses PageRank."
        SETTINGS["measure"].menu("Importance", about, MEASURE_LABELS.__getitem__)
        st.button(
            "Reset to the paper's values",
            on_click=_reset,
            disabled=settings == PAPER,
            icon=":material/restart_alt:",
            help=f"α {PAPER.alpha:g}%, β {PAPER.beta:g}%, γ {PAPER.gamma:g}%, and PageRank.",
        )
        label, link = "What α, β and γ did to real answers", {"run": SWEEPS_RUN, "view": "Sweeps"}
        st.page_link(page("Benchmark"), label=label, query_params=link, icon=":material/insights:")


def _write_captions(
    places: Sequence[DeltaGenerator], placement: Placement, settings: MethodSettings
) -> None:
    said = [end_summary(placement, "head"), end_summary(placement, "tail"), base_summary(placement)]
    for container, text in zip(places, said, strict=True):
        container.html(tag("div", "quiet caption", text))
    follows = len(placement.order) <= _MOST_FOLLOWED
    data = {
        "said": said,
        "sizes": placement.blocks.sizes.tolist() if follows else [],
        "shares": (settings.alpha, settings.beta, settings.gamma) if follows else None,
    }
    View("captions", data).mount("captions")


def end_summary(placement: Placement, end: End) -> str:
    room, sent = getattr(placement.regions, end), placement.sent_to(end)
    which, subgraphs = "first" if end == "head" else "last", len(getattr(placement, end))
    spill = f", with {counted(sent - room, 'sentence')} spilling over" if sent > room else ""
    return f"The {which} {counted(room, 'sentence')}: {counted(subgraphs, 'subgraph')}{spill}."


def base_summary(placement: Placement) -> str:
    if not len(placement.weak):
        return "There is no middle to keep."
    # Rounded down, so that 100% means all of it.
    percent = math.floor(100 * placement.coverage + 1e-9)
    kept = f"{len(placement.base):,} of {counted(len(placement.weak), 'subgraph')}"
    return f"{kept} that touch the middle. They hold {percent}% of its sentences."
