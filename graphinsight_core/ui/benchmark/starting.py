"""Starting a run from the page."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

import streamlit as st

from graphinsight_core.datasets.given import GivenSamples
from graphinsight_core.datasets.graphsqa import (
    LARGEST_GRAPH,
    MAX_GRAPHS,
    MAX_QUESTIONS,
    SMALLEST_GRAPH,
    GraphSQA,
)
from graphinsight_core.datasets.sample import Sample
from graphinsight_core.encodings.table import FREE_ENCODINGS
from graphinsight_core.evaluation.estimates import estimate
from graphinsight_core.evaluation.runs import Runner, create_run
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.graphs.summary import headline
from graphinsight_core.methods.table import LOGGED, RUN_METHODS, find_method
from graphinsight_core.run_settings import PRESETS, SWEEPS, RunSettings
from graphinsight_core.store.runs import free_name
from graphinsight_core.tasks.table import GRAPHSQA, KNOWLEDGE, TASKS
from graphinsight_core.ui.ask.pickers import encodings_menu
from graphinsight_core.ui.benchmark.own_samples import uploaded_samples
from graphinsight_core.ui.shared.address import flag, one_of, some_of
from graphinsight_core.ui.shared.markup import plain_errors, quiet, shortened
from graphinsight_core.ui.shared.runs import choose_run, start_button
from graphinsight_core.ui.shared.sliders import current_settings, sliders
from graphinsight_core.ui.shared.visitor import visitor_store
from graphinsight_core.ui.shared.workspace import Workspace

_OPEN = flag("new_run")  # a run under way redraws the page, which would close a plain dialog
_PRESET = one_of("preset", PRESETS, "taste", private=True)
_GENERATED, _OWN, _ASKED, _SAMPLES = "generated", "graph", "questions", "log"
_SOURCES = {
    _GENERATED: "Generated graphs",
    _OWN: "My current graph",
    _ASKED: "My own questions",
    _SAMPLES: "My prompts or log",
}


def offer_preset(lack: str, key: str) -> None:
    """Says what the run lacks for a view, and offers New run with the preset that has it."""
    st.info(lack)
    about = PRESETS[key].about
    st.button(f"Set up the {key} preset", type="primary", help=about, on_click=_open, args=(key,))


def _open(preset: str) -> None:
    _OPEN.set(True)
    _PRESET.set(preset)


def new_run_button(workspace: Workspace) -> None:
    look: dict[str, Any] = {"icon": ":material/add:", "type": "primary", "width": "stretch"}
    st.button("New run, or your own log", on_click=_OPEN.set, args=(True,), **look)
    if _OPEN.get():
        st.dialog("New run", width="large", on_dismiss=_OPEN.reset)(_form)(workspace)


@plain_errors(st.warning)
def _form(workspace: Workspace) -> None:
    with st.container(horizontal=True):
        about = (
            "GraphSQA's graphs, made from the seed, or the graph chosen on the Graph page: with "
            "the tasks, or with a table of your own questions. Or a file in which each row has "
            "its own graph or prompt, and perhaps a logged reply."
        )
        source = one_of("source", _SOURCES).buttons("Ask about", about, _SOURCES.__getitem__)
        key = "taste"
        if source in (_GENERATED, _OWN):
            about = "\n".join(f"- **{name.title()}**: {PRESETS[name].about}" for name in PRESETS)
            key = _PRESET.buttons("Preset", about, str.title)
        name = st.text_input(
            "Name",
            free_name(visitor_store(), "my-samples" if source in (_ASKED, _SAMPLES) else key),
            max_chars=80,
            help="The name of a stored run resumes it, if the settings are the same.",
        )
    graph = workspace.graph if source in (_OWN, _ASKED) else None
    about = f"{shortened(graph.name, 60)}: {headline(graph)}." if graph else PRESETS[key].about
    if source != _SAMPLES:
        quiet(about)
    with st.expander("Head, tail and retrieval"):
        sliders(workspace.graph)
    tuned = replace(current_settings(), curves=workspace.settings.curves)
    settings = replace(PRESETS[key].settings, method_settings=replace(tuned, seed=0))
    given: Sequence[Graph] | Sequence[Sample] = [graph] if graph else []
    if source in (_ASKED, _SAMPLES):
        given = uploaded_samples(graph)
        own = GivenSamples.of(given)
        settings = RunSettings(own, own.usual_methods, method_settings=settings.method_settings)
        key = f"{own.prompts}_{own.has_replies}"  # other files allow other methods
    else:
        settings = _drawing_inputs(key, settings, graph)
    settings, model = _method_inputs(key, settings), workspace.chosen.required()
    if start_button(estimate(settings, model, given), workspace.chosen):
        with plain_errors(), st.spinner("Making the graphs and questions"):
            run = create_run(visitor_store(), name.strip(), settings, model.info, given)
            if not run.running:
                Runner(run, model)
            choose_run(run)
            _OPEN.reset()
            st.rerun()


def _method_inputs(key: str, preset: RunSettings) -> RunSettings:
    """Each preset has fields of its own, so that choosing it brings back its values."""
    every = {LOGGED.key: LOGGED} | RUN_METHODS
    offered = (name for name, method in every.items() if not preset.source.obstacle(method))
    with st.container(horizontal=True):
        about = "Every method gets the same questions, at the same α, β and γ."
        field = some_of(f"run_methods_{key}", offered, preset.methods, private=True)
        methods = field.menu("Methods", about, lambda name: every[name].label)
        field = some_of(f"run_encodings_{key}", FREE_ENCODINGS, preset.encodings, private=True)
        is_fixed = bool(preset.source.obstacle(find_method("raw@json")))
        encodings = encodings_menu(field, disabled=is_fixed)
    return replace(preset, methods=tuple(methods), encodings=tuple(encodings))


def _drawing_inputs(key: str, settings: RunSettings, graph: Graph | None) -> RunSettings:
    preset = cast(GraphSQA, settings.source)  # as that of every preset is
    graphs, sizes = preset.graphs, preset.sizes
    with st.container(horizontal=True):
        if not graph:
            about = "Intervals and tests count graphs, so more of them tell more. Use 6 at least."
            graphs = st.number_input(
                "Graphs", 1, MAX_GRAPHS, graphs, key=f"graphs_{key}", help=about, width=130
            )
            about = "Sizes spread evenly over this range. The paper's is 15 to 200."
            sizes = st.slider(
                "Nodes", SMALLEST_GRAPH, LARGEST_GRAPH, sizes, key=f"sizes_{key}", help=about
            )
        questions = st.number_input(
            "Micro questions a graph",
            min_value=1,
            max_value=MAX_QUESTIONS,
            value=40 if graph else preset.questions or None,
            placeholder="One a task",
            key=f"questions_{key}_{bool(graph)}",
            help="Dealt in turn from the micro and composite tasks. A macro task is asked once.",
            width=200,
        )
        about = "The same seed gives the same graphs and questions."
        seed = st.number_input("Seed", 0, 2**32, preset.seed, key="run_seed", help=about, width=130)
        sweeps = st.pills(
            "Sweeps",
            SWEEPS,
            default=settings.sweeps,
            selection_mode="multi",
            format_func=lambda sweep: SWEEPS[sweep].label,
            key=f"sweeps_{key}",
            help="Also asks GraphInsight at several values of each of these.",
        )
    is_related = bool(graph and graph.relations)
    tasks = st.multiselect(
        "Tasks",
        [name for name, task in TASKS.items() if is_related or not task.relations],
        KNOWLEDGE if is_related else preset.tasks if preset.tasks != GRAPHSQA else (),
        format_func=lambda task: TASKS[task].label,
        placeholder=f"GraphSQA's {len(GRAPHSQA)}",
        key=f"tasks_{key}_{is_related}",
        help="A task that does not apply to your graph is left out.",
    )
    drawn = GraphSQA(
        graphs=graphs,
        sizes=sizes,
        tasks=tuple(tasks or GRAPHSQA),
        questions=questions or 0,
        seed=seed,
    )
    return replace(
        settings,
        source=drawn.on_own_graphs([graph]) if graph else drawn,
        sweeps=tuple(sweeps),
        method_settings=replace(settings.method_settings, seed=seed),
    )
