"""A probe's results: its curve, the model's curves by length, and other models'."""

import streamlit as st

from graphinsight_core.analysis.curves import Measurement
from graphinsight_core.evaluation.datasets import CHANCE
from graphinsight_core.evaluation.probe import best_measurements, measured_models, results
from graphinsight_core.methods.curve import length_gap
from graphinsight_core.store.runs import Run
from graphinsight_core.ui.charts import draw, draw_tall
from graphinsight_core.ui.curve.figures import curve_figure, lengths_figure, models_figure
from graphinsight_core.ui.markup import tag
from graphinsight_core.ui.sliders import set_ends
from graphinsight_core.ui.workspace import Workspace

_METHOD = (
    "Each question asks for the weight, 1 to 5, in one sentence of a random graph told in random "
    "order. The probability is that of the right weight among the five."
)


def results_view(run: Run, workspace: Workspace) -> None:
    found = results(run)
    if found.caveats:
        st.warning(" ".join(found.caveats))
    if not found.measurements:
        draw_tall(curve_figure(None), "The paper's assumed U-curve, and the chance line.")
        st.caption(_METHOD)
        return
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        made = _length_picker(run, found.measurements)
        so_far = "" if run.finished else "So far: "
        st.html(tag("div", "remark text", so_far + made.finding))
        _apply_button(made, workspace)
    curve, lengths, models = st.tabs(
        ["Curve", "By length", "Models"], key="plot", bind="query-params"
    )
    if lengths.open:
        with lengths:
            _by_length(run, found.measurements)
    elif models.open:
        with models:
            _by_model(run, made)
    else:
        with curve:
            draw_tall(curve_figure(made), "Measured recall by position, beside the assumed U.")
            st.caption(_METHOD)


def _length_picker(run: Run, measurements: tuple[Measurement, ...]) -> Measurement:
    by_length = {made.edges: made for made in measurements}
    assert run.settings.probe
    first = next((n for n in run.settings.probe.edges if n in by_length), measurements[0].edges)
    if len(by_length) == 1:
        return by_length[first]
    about = "How many edges the description had."
    return by_length[
        st.segmented_control("Edges", by_length, default=first, required=True, help=about)
    ]


def _apply_button(made: Measurement, workspace: Workspace) -> None:
    if not any(made.ends):
        return
    in_use = (workspace.settings.alpha, workspace.settings.beta) == made.ends
    st.button(
        "{} α {:g}%, β {:g}%".format("Using" if in_use else "Use", *made.ends),
        type="primary",
        icon=":material/check:" if in_use else ":material/tune:",
        disabled=in_use,
        on_click=set_ends,
        args=made.ends,
        help="Sets the sliders to the ends where this model's recall stands above the middle's.",
    )


def _by_length(run: Run, own: tuple[Measurement, ...]) -> None:
    known = {made.edges: made for made in (*best_measurements(run.store, run.model.name), *own)}
    draw(lengths_figure([known[n] for n in sorted(known)]), "Accuracy by position and length.")
    more = " Measure other lengths to add rows." * (len(known) == 1)
    st.caption(f"Every length at which this model has been measured. Chance is {CHANCE:.2f}.{more}")


def _by_model(run: Run, made: Measurement) -> None:
    names = (name for name in measured_models(run.store) if name != made.model)
    others = filter(None, (best_measurements(run.store, name) for name in names))
    shown = [made, *(min(each, key=lambda m: length_gap(m.edges, made.edges)) for each in others)]
    draw_tall(models_figure(shown), "Several models' measured curves.")
    more = " Choose another model in the sidebar and measure it to add a line." * (len(shown) == 1)
    st.caption(f"Each model at its length nearest to {made.edges:,} edges.{more}")
