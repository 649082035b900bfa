"""A probe's results: its curve, the model's by length, other models', and what the heads found."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from graphinsight_core.analysis.curves import FEWEST_QUESTIONS, Measurement
from graphinsight_core.evaluation.curves import (
    FOUND,
    best_measurements,
    compared_in_words,
    measured_models,
    probe_in_words,
    probe_with_heads,
    results,
    under_method,
)
from graphinsight_core.methods.curve import length_gap
from graphinsight_core.methods.reread import NO_ATTENTION
from graphinsight_core.methods.table import METHODS
from graphinsight_core.models.protocol import short_name
from graphinsight_core.store.runs import Run
from graphinsight_core.ui.curve.figures import (
    curve_figure,
    found_figure,
    lengths_figure,
    models_figure,
)
from graphinsight_core.ui.shared.address import tabs
from graphinsight_core.ui.shared.charts import draw
from graphinsight_core.ui.shared.markup import quiet
from graphinsight_core.ui.shared.runs import length_field
from graphinsight_core.ui.shared.sliders import set_ends
from graphinsight_core.ui.shared.workspace import Workspace

_FOUND = "Found against answered"
_OPEN_QUESTION = "Where does this model forget?"


def results_view(run: Run, workspace: Workspace, controls: DeltaGenerator) -> tuple[str, str]:
    """Gives the page's heading and its finding."""
    found = results(run)
    if found.caveats:
        st.warning(" ".join(found.caveats))
    in_use = f"The method Calibrated is fitted to a curve, and uses {workspace.curve_in_use()}"
    if not found.measurements:
        draw(curve_figure(None), "The paper's assumed U-curve, and the chance line.")
        quiet(in_use)
        return _OPEN_QUESTION, probe_in_words(run)
    by_length, length = {made.edges: made for made in found.measurements}, length_field(run)
    if len(by_length) > 1:
        with controls:
            length.menu("Length", "", "Texts of {:,} edges".format, label_visibility="collapsed")
    made = by_length[length.get()]
    headline, finding = made.headline + under_method(run), made.finding
    plots = ["Curve", "By length", "Models"]
    plot, places = tabs("plot", [_FOUND, *plots] if found.compared else [*plots, _FOUND])
    with places[plot]:
        if plot == "By length":
            if len(rows := _by_length(run, made)) > 1:
                headline = _lengths_headline(rows) + under_method(run)
                finding = " ".join(f"{row.edges:,} edges: {_in_brief(row)}." for row in rows)
        elif plot == _FOUND:
            headline, finding = _found(run, made) or (headline, finding)
        elif plot == "Models":
            lines = _by_model(run, made)
            finding = " ".join(f"{short_name(each.model)}: {_in_brief(each)}." for each in lines)
        else:
            draw(curve_figure(made), "Measured recall by position, beside the assumed U.")
    with st.container(horizontal=True, wrap=False):
        with st.expander("How it was measured, and the test"):
            shares = " The probability is the right weight's share among all the weights."
            quiet(f"{probe_in_words(run)}{shares if made.has_probabilities else ''} {made.test}")
            quiet(f"The Sequence page draws the curve that is chosen here. {in_use}")
        _apply_button(made, workspace)
    if not run.finished:
        return _OPEN_QUESTION, f"So far: {finding}"
    return headline if len(made.observations) >= FEWEST_QUESTIONS else _OPEN_QUESTION, finding


def _in_brief(made: Measurement) -> str:
    if made.limit:
        return made.difficulty
    return made.shape if made.has_effect else "no effect of position found"


def _lengths_headline(rows: list[Measurement]) -> str:
    model = short_name(rows[0].model)
    if lengths := " and ".join(f"{row.edges:,}" for row in rows if row.has_effect):
        return f"Where a fact stands matters to {model}, at {lengths} edges"
    return f"No effect of position was found for {model} at these lengths"


def _apply_button(made: Measurement, workspace: Workspace) -> None:
    if not any(made.ends):
        return
    in_use = (workspace.settings.alpha, workspace.settings.beta) == made.ends
    st.button(
        "{} these ends for reordering: α {:g}%, β {:g}%".format(
            "Using" if in_use else "Use", *made.ends
        ),
        type="primary",
        icon=":material/check:" if in_use else ":material/tune:",
        disabled=in_use,
        on_click=set_ends,
        args=made.ends,
        help="Sets the sliders on Sequence and Ask to the ends that this model recalls best.",
    )


def _by_length(run: Run, made: Measurement) -> list[Measurement]:
    """Draws the probe's lengths, and the model's others that were measured alike."""
    alike = [
        each
        for each in best_measurements(run.store, run.model.name)
        if (each.unit, each.has_probabilities) == (made.unit, made.has_probabilities)
        and not under_method(run)
    ]
    known = {each.edges: each for each in (*alike, *results(run).measurements)}
    rows = [known[edges] for edges in sorted(known)]
    draw(lengths_figure(rows), "Recall by position and length.")
    value = "the right weight's probability" if made.has_probabilities else "accuracy"
    more = " Measure other lengths to add rows." if len(rows) == 1 else ""
    st.caption(f"Recall is {value}, and chance is {made.chance:.2f}.{more}")
    return rows


def _found(run: Run, made: Measurement) -> tuple[str, str] | None:
    """Draws what the heads found against what was answered. Gives a headline and a finding."""
    probe = run if results(run).compared else probe_with_heads(run.store, made.model)
    if probe is None:
        advice = "To see what this model's heads find, measure it with the method Reread."
        st.info(advice if run.model.engine.startswith("transformers") else NO_ATTENTION)
        return None
    by_length = results(probe).compared
    compared = by_length[min(by_length, key=lambda edges: length_gap(edges, made.edges))]
    draw(found_figure(compared), "What the heads found, against what was answered.")
    quiet(
        f"From “{probe.name}”. A fact is found if the model's retrieval heads pick its "
        "sentence; that is a pointer, and no proof that it was used. Raw order answers from "
        "the whole text, Reread from the picks, and Name match from as many picked by code."
    )
    found, whole = compared[FOUND], compared.get(METHODS["raw"].label)
    is_ahead = whole and found.accuracy.low > whole.accuracy.high
    does = "finds facts that it fails to say" if is_ahead else "finds no more facts than it says"
    return f"{short_name(made.model)} {does}", compared_in_words(compared)


def _by_model(run: Run, made: Measurement) -> list[Measurement]:
    names = (name for name in measured_models(run.store) if name != made.model)
    others = filter(None, (best_measurements(run.store, name) for name in names))
    shown = [made, *(min(each, key=lambda m: length_gap(m.edges, made.edges)) for each in others)]
    draw(models_figure(shown), "Several models' measured curves.")
    more = "" if shown[1:] else " Choose another model in the sidebar and measure it to add a line."
    st.caption(f"Each model at its length nearest to {made.edges:,} edges.{more}")
    return shown
