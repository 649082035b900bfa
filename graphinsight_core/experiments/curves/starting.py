"""Making a probe, or finding the one to go on with."""

from graphinsight_core.experiments.runs import (
    Run,
    RunSettings,
    Store,
    create_run,
    free_name,
    list_runs,
)
from graphinsight_core.experiments.runs.recording import without_folders
from graphinsight_core.models.protocol import Model, PromptText, short_name


def model_name(model: Model) -> str:
    """A server that was given no model's name tells it when it is first asked anything."""
    model.measure(PromptText("", "", "?"))
    return without_folders(model.info.name)


def open_probe(store: Store, settings: RunSettings, model: Model, name: str = "") -> Run:
    """The probe called `name`. With no name, an unfinished one like this, or else a new one."""
    whose = model_name(model)
    alike = (
        run.name
        for run in list_runs(store)
        if run.settings == settings and run.model.name == whose and not run.finished
    )
    fresh = "-".join(["curve", *short_name(whose)[:60].split()])
    return create_run(store, name or next(alike, free_name(store, fresh)), settings, model.info)
