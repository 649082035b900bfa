"""GraphSQA runs: making them, answering them, and the store that keeps them.

    store = open_store()
    run = create_run(store, "first", RunSettings(graphs=4, sizes=(15, 30)), model.info)
    run = answer_run(run, model)          # or Runner(run, model), in the background
    table = trial_table(run)
    trial = load_trial(run, table.index[0])

In the app, take the store from `ui.visitor.visitor_store`, which knows whose runs to show.
"""

from graphinsight_core.experiments.runs.annotations import (
    Remark,
    diagnoses,
    get_diagnosis,
    remarks,
    set_diagnosis,
    set_remark,
)
from graphinsight_core.experiments.runs.catalogue import (
    Run,
    delete_run,
    find_run,
    free_name,
    get_run,
    list_runs,
    refreshed,
)
from graphinsight_core.experiments.runs.creating import create_run
from graphinsight_core.experiments.runs.database import Store, open_store
from graphinsight_core.experiments.runs.estimates import Estimate, estimate, progress_in_words
from graphinsight_core.experiments.runs.exporting import csv_lines, json_lines
from graphinsight_core.experiments.runs.graphsqa import for_own_graph
from graphinsight_core.experiments.runs.importing import import_run
from graphinsight_core.experiments.runs.presets import PRESETS
from graphinsight_core.experiments.runs.reading import ShortTexts, load_trial, short_texts
from graphinsight_core.experiments.runs.runner import Runner, answer_run, ask_to_stop, check_model
from graphinsight_core.experiments.runs.settings import RunSettings, Variant
from graphinsight_core.experiments.runs.shipped import open_run
from graphinsight_core.experiments.runs.table import EVIDENCE_REGIONS, STATUSES, trial_table

__all__ = [
    "EVIDENCE_REGIONS",
    "PRESETS",
    "STATUSES",
    "Estimate",
    "Remark",
    "Run",
    "RunSettings",
    "Runner",
    "ShortTexts",
    "Store",
    "Variant",
    "answer_run",
    "ask_to_stop",
    "check_model",
    "create_run",
    "csv_lines",
    "delete_run",
    "diagnoses",
    "estimate",
    "find_run",
    "for_own_graph",
    "free_name",
    "get_diagnosis",
    "get_run",
    "import_run",
    "json_lines",
    "list_runs",
    "load_trial",
    "open_run",
    "open_store",
    "progress_in_words",
    "refreshed",
    "remarks",
    "set_diagnosis",
    "set_remark",
    "short_texts",
    "trial_table",
]
