"""Making a run, or finding the one that is to be resumed."""

import time

from graphinsight_core.errors import InputError
from graphinsight_core.experiments.runs.catalogue import (
    Run,
    check_name,
    find_run,
    get_run,
    unused_name,
)
from graphinsight_core.experiments.runs.database import Store
from graphinsight_core.experiments.runs.graphsqa import Dataset, for_own_graph, make_dataset
from graphinsight_core.experiments.runs.recording import public_model
from graphinsight_core.experiments.runs.rows import graph_rows, question_rows
from graphinsight_core.experiments.runs.settings import RunSettings
from graphinsight_core.experiments.runs.writing import Heading, insert_run
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.models.protocol import ModelInfo


def create_run(
    store: Store,
    name: str,
    settings: RunSettings,
    model: ModelInfo,
    own_graph: Graph | None = None,
    *,
    dataset: Dataset | None = None,
) -> Run:
    """Store a run's graphs and questions, ready to be answered.

    If the name is taken by a run with these settings, that run is returned; with others, InputError
    is raised. A run on `own_graph` is private to the store's visitor. A `dataset` takes the place
    of the one that the settings would give.
    """
    check_name(name)
    if own_graph is not None:
        settings = for_own_graph(settings, own_graph)
    if find_run(store, name) is None:
        dataset = dataset or make_dataset(settings, own_graph)
        rows = graph_rows(dataset), question_rows(dataset)
        heading = Heading(name, time.time(), public_model(model), settings, settings.variants)
        owner = "" if own_graph is None else store.visitor
        with store.writing() as connection:
            if unused_name(connection, store, name) == name:  # someone else may have been quicker
                insert_run(connection, heading, *rows, owner=owner, imported=False)
    run = get_run(store, name)
    require_same(run, settings)
    return run


def require_same(run: Run, settings: RunSettings) -> None:
    if differences := run.settings.differences(settings):
        raise InputError(
            f"The run {run.name!r} exists with other settings ({'; '.join(differences)}). "
            "Choose another name."
        )
