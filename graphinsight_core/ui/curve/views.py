"""Starting a probe, and its results: its curve, the model's by length, and other models'."""

import streamlit as st

from graphinsight_core.analysis.curves import FEWEST_QUESTIONS, Measurement
from graphinsight_core.datasets.probes import (
    MAX_PROBE_GRAPHS,
    MAX_PROBE_QUESTIONS,
    PROBE_QUESTIONS,
    Probe,
    probe_of,
)
from graphinsight_core.errors import InputError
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
from graphinsight_core.evaluation.estimates import estimate
from graphinsight_core.evaluation.probing import (
    ANYTHING,
    ProbeSeries,
    next_probe,
    open_next_try,
    open_probe,
    probe_settings,
    step_in_words,
    stored_next_try,
)
from graphinsight_core.evaluation.runs import Runner, check_model, check_turn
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
from graphinsight_core.ui.shared.address import open_tab
from graphinsight_core.ui.shared.charts import draw
from graphinsight_core.ui.shared.markup import literal, plain_errors, shortened, tag
from graphinsight_core.ui.shared.model_panel import ChosenModel
from graphinsight_core.ui.shared.runs import choose_run, length_field, start_button
from graphinsight_core.ui.shared.sliders import set_ends
from graphinsight_core.ui.shared.visitor import visitor_store
from graphinsight_core.ui.shared.workspace import Workspace

_LENGTHS = (25, 50, 100, 200, 400, 800, 1600)
_STARTED = "probes_started"
_FOLLOWED = "probe_followed"
_AUTOMATIC = "as needed"
_METHODS = [key for key, method in METHODS.items() if not method.reader]


def measure_button(chosen: ChosenModel, *, primary: bool) -> None:
    started = st.session_state.get(_STARTED, 0)  # in the key, to close the form after a start
    form = st.popover(
        literal(f"Measure {shortened(chosen.label, 30)}"),
        type="primary" if primary else "secondary",
        icon=":material/straighten:",
        help="Asks the sidebar's model for facts at known positions.",
        key=f"measure_{started}",
    )
    with form, plain_errors(st.warning):
        if _form(chosen):
            st.session_state[_STARTED] = started + 1
            st.rerun()


def _form(chosen: ChosenModel) -> bool:
    """Whether a probe was started."""
    about = "A curve is measured at each. An edge takes about 16 tokens."
    lengths = st.pills(
        "Lengths, in edges", _LENGTHS, default=[100], selection_mode="multi", help=about
    )
    with st.container(horizontal=True):
        about = "More give narrower intervals. 200 show a strong effect."
        questions = st.number_input(
            "Questions a length", 1, MAX_PROBE_QUESTIONS, 200, 50, help=about
        )
        about = "Each is a new random graph in a new random order. Reading them takes most time."
        graphs = st.number_input("Graphs a length", 1, MAX_PROBE_GRAPHS, 4, help=about)
        about = "The same seed gives the same graphs and questions."
        seed = st.number_input("Seed", 0, 2**32, 0, help=about)
    kind = st.selectbox(
        "Ask for",
        [_AUTOMATIC, *PROBE_QUESTIONS],
        format_func=lambda key: PROBE_QUESTIONS.get(
            key, "a weight, then harder or easier as needed"
        ),
        help="As needed: a probe that is too easy or too hard for the model leads to another.",
    )
    method = st.selectbox(
        "Method",
        _METHODS,
        format_func=lambda key: METHODS[key].label,
        help="Raw order gives the model's own curve. Another shows what that method does to it.",
    )
    if not lengths:
        raise InputError("Choose at least one length.")
    is_free = kind == _AUTOMATIC
    probe = Probe(tuple(lengths), questions, graphs, "weight" if is_free else kind, seed=seed)
    settings, model = probe_settings(probe, method), chosen.required()
    if not start_button(estimate(settings, model), chosen):
        return False
    run = open_probe(visitor_store(), settings, model)
    if not run.running:
        st.session_state[_FOLLOWED] = run.id, ProbeSeries(run, model, ANYTHING if is_free else ())
    choose_run(run)
    return True


def next_try_view(run: Run, chosen: ChosenModel) -> None:
    """Goes on to the try that follows a probe just watched; for any other, offers it."""
    watched, series = st.session_state.get(_FOLLOWED, (None, None))
    if watched == run.id and run.finished:
        while series.running and not any(each.id > run.id for each in series.results):
            series.wait(0.1)  # for it to end, or to have started the next
        following = next((each for each in series.results if each.id > run.id), None)
        st.session_state[_FOLLOWED] = following and following.id, series
        if following:
            choose_run(following)
            st.rerun()
    if run.shipped or not run.finished:
        return
    if following := stored_next_try(run):
        label, about = f"Open the next try, {following.name}", "It followed from this one."
        st.button(literal(label), on_click=choose_run, args=(following,), help=about)
    elif (
        run.is_own
        and not probe_of(run.settings.source).own_graph
        and (probe := next_probe(run, ANYTHING))
    ):
        about = "Starts another probe, on the sidebar's model. Its p is corrected for the tries."
        label = step_in_words(run, probe)
        if st.button(label, type="primary", help=about, disabled=not chosen.model) and chosen.model:
            check_turn(run.store)
            check_model(run, chosen.model)
            Runner(following := open_next_try(run, probe, chosen.model), chosen.model)
            choose_run(following)
            st.rerun()


def results_view(run: Run, workspace: Workspace) -> str:
    """Gives the page's finding, once the probe has one."""
    found = results(run)
    if found.caveats:
        st.warning(" ".join(found.caveats))
    if not found.measurements:
        draw(curve_figure(None), "The paper's assumed U-curve, and the chance line.")
        st.caption(probe_in_words(run))
        return ""
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        made = _length_picker(run, found.measurements)
        remark = st.container()
        _apply_button(made, workspace)
    headline, finding = made.headline, f"{made.finding} {made.test}"
    plots = ["Curve", "By length", "Models"]
    plot, tab = open_tab("plot", ["Found", *plots] if found.compared else [*plots, "Found"])
    with tab:
        if plot == "By length":
            if len(rows := _by_length(run, made)) > 1:
                headline = _lengths_headline(rows)
                finding = " ".join(f"{row.edges:,} edges: {_in_brief(row)}." for row in rows)
        elif plot == "Found":
            headline, finding = _found(run, made) or (headline, finding)
        elif plot == "Models":
            lines = _by_model(run, made)
            finding = " ".join(f"{short_name(each.model)}: {_in_brief(each)}." for each in lines)
        else:
            draw(curve_figure(made), "Measured recall by position, beside the assumed U.")
            shares = " The probability is the right weight's share among all the weights."
            st.caption(probe_in_words(run) + (shares if made.has_probabilities else ""))
    remark.html(tag("div", "remark text", finding if run.finished else f"So far: {finding}"))
    if not run.finished or len(made.observations) < FEWEST_QUESTIONS:
        return ""
    return headline if plot == "Found" else headline + under_method(run)


def _in_brief(made: Measurement) -> str:
    if made.limit:
        return made.difficulty
    return made.shape if made.has_effect else "no effect of position found"


def _lengths_headline(rows: list[Measurement]) -> str:
    model = short_name(rows[0].model)
    if lengths := " and ".join(f"{row.edges:,}" for row in rows if row.has_effect):
        return f"{model} recalls a fact by where it stands, at {lengths} edges"
    return f"No effect of position was found for {model} at these lengths"


def _length_picker(run: Run, measurements: tuple[Measurement, ...]) -> Measurement:
    by_length, length = {made.edges: made for made in measurements}, length_field(run)
    if len(by_length) > 1:
        length.buttons("Edges", "How many edges the description had.")
    return by_length[length.get()]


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
    st.caption(
        literal(
            f"From “{probe.name}”. A fact is found if the model's retrieval heads pick its "
            "sentence; that is a pointer, and no proof that it was used. Raw order answers from "
            "the whole text, Reread from the picks, and Name match from as many picked by code."
        )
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
