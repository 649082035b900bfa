"""Probes, the runs that measure recall by position, and the curves that a store holds."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import lru_cache

from graphinsight_core.analysis.curves import Measurement, Observation
from graphinsight_core.evaluation.runs import create_run
from graphinsight_core.methods.curve import Curve
from graphinsight_core.models.protocol import (
    Model,
    PromptText,
    option_share,
    short_name,
    without_folders,
)
from graphinsight_core.records.format import UNSCORED, QuestionRecord, TrialRecord
from graphinsight_core.records.settings import RunSettings
from graphinsight_core.store.database import Store
from graphinsight_core.store.recordings import CURVE_PREFIX, open_recording, recording_names
from graphinsight_core.store.runs import Run, free_name, list_runs
from graphinsight_core.store.trials import entries, load_dataset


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


@dataclass(frozen=True)
class Results:
    """A probe's answers so far."""

    measurements: tuple[Measurement, ...]  # by rising length
    too_long: int  # prompts that did not fit, which say nothing about position
    unread: int  # replies that gave no weight, which flatten the curve

    @property
    def caveats(self) -> tuple[str, ...]:
        counted = (
            (self.too_long, "Prompts that did not fit the model's context, and are left out"),
            (self.unread, "Replies that gave no readable weight, and count as wrong"),
        )
        return tuple(f"{what}: {count:,}." for count, what in counted if count)


def results(run: Run) -> Results:
    return _results(replace(run, running=False, activity="", problem=""))


@lru_cache(maxsize=32)
def _results(run: Run) -> Results:
    seen, statuses = defaultdict(list), Counter[str]()
    dataset = load_dataset(run)
    for entry in entries(run):
        statuses[entry.trial.status] += 1
        if entry.trial.status not in UNSCORED:
            question, edges = dataset.questions[entry.trial.id], len(entry.order)
            position = (entry.order.index(question.evidence[0]) + 0.5) / edges
            chance = probability_of_truth(question, entry.trial)
            seen[edges].append(Observation(position, bool(entry.trial.exact), chance))
    made = (Measurement(run.model.name, edges, tuple(seen[edges])) for edges in sorted(seen))
    return Results(tuple(made), statuses["too_long"], statuses["unreadable"] + statuses["cut_off"])


def probability_of_truth(question: QuestionRecord, trial: TrialRecord) -> float | None:
    """The true answer's share of the probability that the model gave to the options."""
    probabilities = trial.steps[0].completion.probabilities if trial.steps else ()
    return option_share(question.query.options, probabilities, f"{question.truth:g}")


def best_measurements(store: Store, model: str) -> list[Measurement]:
    """A model's, by rising length: from the finished probe with most answers, or the newest."""
    name, best = without_folders(model), dict[int, Measurement]()
    recorded = open_recording(store, CURVE_PREFIX + short_name(name))
    for run in [*list_runs(store, probes=True), *filter(None, [recorded])]:
        if run.finished and run.model.name == name:
            for made in results(run).measurements:
                rival = best.get(made.edges)
                if rival is None or len(made.observations) > len(rival.observations):
                    best[made.edges] = made
    return [best[edges] for edges in sorted(best)]


def measured_models(store: Store) -> list[str]:
    recorded = filter(None, (open_recording(store, n) for n in recording_names(curves=True)))
    return list(
        dict.fromkeys(run.model.name for run in [*list_runs(store, probes=True), *recorded])
    )


def curves_of(store: Store, model: str) -> tuple[Curve, ...]:
    return tuple(made.curve for made in best_measurements(store, model))
