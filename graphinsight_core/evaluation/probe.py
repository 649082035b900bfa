"""Probes, the runs that measure recall by position, and the curves that a store holds."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from graphinsight_core.analysis.curves import FEWEST_QUESTIONS, Measurement, Observation
from graphinsight_core.evaluation.datasets import CHANCE, for_own_graphs
from graphinsight_core.evaluation.runs import create_run
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.methods.curve import Curve, length_gap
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
from graphinsight_core.store.runs import Run, cached_by_run, free_name, list_runs
from graphinsight_core.store.trials import entries, load_dataset


def model_name(model: Model) -> str:
    """A server that was given no model's name tells it when it is first asked anything."""
    model.measure(PromptText("", "", "?"))
    return without_folders(model.info.name)


def open_probe(
    store: Store, settings: RunSettings, model: Model, name: str = "", own: Sequence[Graph] = ()
) -> Run:
    """The probe called `name`. With no name, an unfinished one like this, or else a new one."""
    whose, settings = model_name(model), for_own_graphs(settings, own) if own else settings
    alike = (
        run.name
        for run in list_runs(store)
        if (run.settings, run.model.name) == (settings, whose) and run.is_own and not run.finished
    )
    fresh = "-".join(["curve", *short_name(whose)[:60].split()])
    return create_run(
        store, name or next(alike, free_name(store, fresh)), settings, model.info, own
    )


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


@cached_by_run(32)
def results(run: Run) -> Results:
    seen, statuses = defaultdict(list), Counter[str]()
    dataset = load_dataset(run)
    for entry in entries(run):
        statuses[entry.trial.status] += 1
        if entry.trial.status not in UNSCORED:
            question, edges = dataset.questions[entry.trial.id], len(entry.order)
            position = (entry.order.index(question.evidence[0]) + 0.5) / edges
            share = probability_of_truth(question, entry.trial)
            seen[edges].append(Observation(position, bool(entry.trial.exact), share))
    truths = Counter(question.truth for question in dataset.questions)
    chance = max(truths.values()) / truths.total() if run.settings.own_graph else CHANCE
    made = (Measurement(run.model.name, n, tuple(seen[n]), chance) for n in sorted(seen))
    return Results(tuple(made), statuses["too_long"], statuses["unreadable"] + statuses["cut_off"])


def probability_of_truth(question: QuestionRecord, trial: TrialRecord) -> float | None:
    """The true answer's share of the probability that the model gave to the options."""
    probabilities = trial.steps[0].completion.probabilities if trial.steps else ()
    return option_share(question.query.options, probabilities, f"{question.truth:g}")


def _probes(store: Store, model: str) -> list[Run]:
    """The visitor's, newest first, and then the model's recording."""
    recorded = open_recording(store, CURVE_PREFIX + short_name(model))
    return [*list_runs(store, probes=True), *filter(None, [recorded])]


def _best(store: Store, model: str) -> dict[int, tuple[Run, Measurement]]:
    """At each length, from the finished probe with most answers, or the newest of those."""
    name, best = without_folders(model), dict[int, tuple[Run, Measurement]]()
    for run in _probes(store, name):
        if run.finished and run.model.name == name and not run.settings.encodings:
            for made in results(run).measurements:
                rival = best.get(made.edges)
                to_beat = len(rival[1].observations) if rival else FEWEST_QUESTIONS - 1
                if len(made.observations) > to_beat:
                    best[made.edges] = run, made
    return best


def best_measurements(store: Store, model: str) -> list[Measurement]:
    """A model's, by rising length."""
    return [made for _, (_, made) in sorted(_best(store, model).items())]


def curve_in_use(store: Store, model: str, edges: int, probe: Run | None = None) -> str:
    """Which curve a graph of this many edges gets, and why not that of `probe` or the newest."""
    name, best = without_folders(model), _best(store, model)
    length = min(sorted(best), key=lambda each: length_gap(each, edges), default=None)
    source, used = best[length] if length else (None, None)
    said = f"The curve in use is the assumed U, since {short_name(name)} has no curve yet."
    if source and used:
        said = (
            f"The curve in use is that of “{source.name}”: {len(used.observations):,} answers at "
            f"{used.edges:,} edges."
        )
    probe = probe or next(iter(list_runs(store, probes=True)), None)
    if probe is None or (source and probe.id == source.id):
        return said
    return f"{said} “{probe.name}” is not used: {_why_unused(probe, name, edges, used)}."


def _why_unused(probe: Run, model: str, edges: int, used: Measurement | None) -> str:
    if probe.model.name != model:
        return f"it measures {short_name(probe.model.name)}, not the chosen model"
    if probe.settings.encodings:
        return "it was not measured on sentences"
    if not probe.finished:
        return "it is not finished"
    measured = results(probe).measurements
    if not measured:
        return "none of its prompts fitted the model"
    nearest = min(measured, key=lambda made: length_gap(made.edges, edges))
    answers = len(nearest.observations)
    if used is None or answers < FEWEST_QUESTIONS:
        return f"it has too few questions, {answers} where a curve needs {FEWEST_QUESTIONS}"
    if nearest.edges != used.edges:
        return f"its {nearest.edges:,} edges are further from this graph's {edges:,}"
    if answers < len(used.observations):
        return f"it has fewer questions, {answers:,}"
    return "it is the older, with as many questions"


def measured_models(store: Store) -> list[str]:
    recorded = filter(None, (open_recording(store, n) for n in recording_names(curves=True)))
    return list(
        dict.fromkeys(run.model.name for run in [*list_runs(store, probes=True), *recorded])
    )


def curves_of(store: Store, model: str) -> tuple[Curve, ...]:
    return tuple(made.curve for made in best_measurements(store, model))
