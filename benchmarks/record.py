"""Makes the recordings in assets/recordings: `make recordings`, which takes hours on a CPU.

Work is kept in .recordings/, so a stopped command goes on where it was. Name some recordings to
make only those, and delete that folder to start afresh.
"""

import sys
from dataclasses import asdict, dataclass, replace

from graphinsight_core.commands.running import answer
from graphinsight_core.experiments import runs
from graphinsight_core.experiments.curves.stored import curves_of
from graphinsight_core.experiments.diagnosis.inquiry import can_explain, diagnose
from graphinsight_core.experiments.runs.exporting import as_bytes
from graphinsight_core.experiments.runs.probes import Probe
from graphinsight_core.experiments.runs.shipped import CURVE_PREFIX, SUFFIX
from graphinsight_core.locations import APP_FOLDER, RECORDINGS
from graphinsight_core.models.choice import ModelChoice, open_model
from graphinsight_core.models.protocol import Model
from graphinsight_core.tasks.table import TASKS

SMALL, LARGE = (f"HuggingFaceTB/SmolLM2-{size}-Instruct" for size in ("360M", "1.7B"))
MICRO = tuple(key for key, task in TASKS.items() if task.level == "micro")
OTHERS = tuple(key for key in TASKS if key not in MICRO)


@dataclass(frozen=True)
class Recording:
    model: str
    settings: runs.Settings
    diagnosed: int = 0  # how many of raw order's wrong weights get a diagnosis


# The curves come first, since `calibrated` is fitted to them. Seeds under 100 are for tuning.
PLAN = {
    f"{CURVE_PREFIX}SmolLM2-360M-Instruct": Recording(
        SMALL, runs.Settings.of_probe(Probe((100, 50, 25), 400, 8), seed=100)
    ),
    f"{CURVE_PREFIX}SmolLM2-1.7B-Instruct": Recording(
        LARGE, runs.Settings.of_probe(Probe((100,), 200, 4), seed=100)
    ),
    "recorded-360M-micro": Recording(
        SMALL,
        runs.Settings(
            *(13, (15, 45), MICRO, 24),
            methods=(
                *("raw", "reorder_only", "graphinsight", "calibrated"),
                *("calibrated-fit", "calibrated-focus", "calibrated-steps"),
            ),
            seed=101,
        ),
        diagnosed=6,
    ),
    "recorded-360M-macro-composite": Recording(
        SMALL,
        runs.Settings(
            *(12, (15, 30), OTHERS),
            methods=("graphinsight", "calibrated", "calibrated-fit", "calibrated-pieces"),
            seed=102,
        ),
    ),
    "recorded-1.7B-micro": Recording(
        LARGE,
        runs.Settings(6, (15, 25), MICRO, methods=("graphinsight", "calibrated"), seed=103),
    ),
}


def record(store: runs.Store, name: str) -> None:
    planned = PLAN[name]
    model, settings = open_model(ModelChoice(planned.model)), planned.settings
    if not settings.probe:
        tuning = replace(
            settings.tuning, seed=settings.seed, curves=curves_of(store, planned.model)
        )
        settings = replace(settings, tuning=tuning)
    run = answer(runs.create_run(store, name, settings, model.info), model, concurrency=32)
    if not run.finished:
        sys.exit(run.problem)
    _diagnose(run, model, planned.diagnosed)
    RECORDINGS.mkdir(exist_ok=True)
    (RECORDINGS / f"{name}{SUFFIX}").write_bytes(as_bytes(runs.json_lines(run), compressed=True))


def _diagnose(run: runs.Run, model: Model, count: int) -> None:
    """The first wrong weight on each of the smallest graphs, whatever its verdict turns out."""
    table = runs.trial_table(run).query("method == 'raw' and task == 'edge_weight' and exact == 0")
    for case in table.sort_values("edges", kind="stable").drop_duplicates("graph").index[:count]:
        trial = runs.load_trial(run, case)
        if can_explain(trial) and runs.get_diagnosis(run, case) is None:
            runs.set_diagnosis(run, case, asdict(diagnose(model, trial)))


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PLAN):
        sys.exit(f"No recording is called {min(unknown)}: {', '.join(PLAN)}.")
    for each in sys.argv[1:] or PLAN:
        print(f"Recording {each}", flush=True)
        record(runs.open_store(APP_FOLDER / ".recordings"), each)
