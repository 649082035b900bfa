"""Probes, the runs that measure recall by position, and the curves that a store holds."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, count
from operator import attrgetter

from graphinsight_core.analysis.curves import FEWEST_QUESTIONS, Limit, Measurement, Observation
from graphinsight_core.evaluation.datasets import CHANCE, for_own_graphs
from graphinsight_core.evaluation.runs import create_run
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.methods.curve import Curve, length_gap, nearest_curve
from graphinsight_core.methods.layout import Layout
from graphinsight_core.models.protocol import (
    Model,
    PromptText,
    option_share,
    short_name,
    without_folders,
)
from graphinsight_core.records.format import (
    UNSCORED,
    Entry,
    QuestionRecord,
    TrialRecord,
    restore_answer,
    restore_graph,
    restore_layout,
)
from graphinsight_core.records.settings import PROBE_KINDS, RunSettings
from graphinsight_core.store.database import Store
from graphinsight_core.store.recordings import (
    CURVE_PREFIX,
    digests,
    open_recording,
    recording_names,
)
from graphinsight_core.store.runs import Run, cached_by_run, find_run, list_runs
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
    runs = list_runs(store)

    def tries(first: str) -> list[Run]:
        return [run for run in runs if run.name == first or run.name.startswith(f"{first}-try")]

    alike = (
        run.name
        for run in runs
        if (run.settings, run.model.name) == (settings, whose) and run.is_own
        if not all(each.finished for each in tries(run.name))
    )
    stem = "-".join(["curve", *short_name(whose)[:60].split()])
    numbered = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    fresh = (each for each in numbered if not tries(each))
    return create_run(store, name or next(chain(alike, fresh)), settings, model.info, own)


@dataclass(frozen=True)
class Results:
    """A probe's answers so far."""

    measurements: tuple[Measurement, ...]  # by rising length
    too_long: int  # prompts that did not fit, which say nothing about position
    unread: int  # replies that gave no answer, which flatten the curve

    @property
    def caveats(self) -> tuple[str, ...]:
        counted = (
            (self.too_long, "Prompts that did not fit the model's context, and are left out"),
            (self.unread, "Replies that gave no readable answer, and count as wrong"),
        )
        return tuple(f"{what}: {many:,}." for many, what in counted if many)


@cached_by_run(32)
def results(run: Run) -> Results:
    probe = run.settings.probe
    assert probe
    seen, statuses = defaultdict[int, list[Observation]](list), Counter[str]()
    dataset = load_dataset(run)

    @lru_cache(maxsize=1)
    def layout(graph: int) -> Layout:
        record = dataset.graphs[graph]
        return restore_layout(restore_graph(record), record, run.variants[0])

    for entry in entries(run):
        statuses[entry.trial.status] += 1
        if entry.trial.status not in UNSCORED:
            question = dataset.questions[entry.trial.id]
            seen[len(entry.order)] += (
                _neighbours_listed(question, entry, layout(question.graph))
                if probe.kind == "neighbors"
                else [_weight_given(question, entry)]
            )
    truths = Counter(question.truth for question in dataset.questions)
    chance = max(truths.values()) / truths.total() if run.settings.own_graph else CHANCE
    made = [
        Measurement(run.model.name, edges, tuple(seen[edges]), chance, probe.earlier_tries + 1)
        for edges in sorted(seen)
        if seen[edges]
    ]
    made = [replace(each, is_remedied=run.variants[0].name != "raw") for each in made]
    if probe.kind == "neighbors":
        made = [
            replace(each, chance=_listed_blindly(run, each.edges), unit="neighbours")
            for each in made
        ]
    return Results(tuple(made), statuses["too_long"], statuses["unreadable"] + statuses["cut_off"])


def _position(edge: int, entry: Entry) -> float:
    return (entry.order.index(edge) + 0.5) / len(entry.order)


def _weight_given(question: QuestionRecord, entry: Entry) -> Observation:
    share = probability_of_truth(question, entry.trial)
    return Observation(_position(question.evidence[0], entry), bool(entry.trial.exact), share)


def _neighbours_listed(question: QuestionRecord, entry: Entry, layout: Layout) -> list[Observation]:
    """One for each neighbour that a single sentence names."""
    (node,), listed, graph = question.query.nodes, restore_answer(entry.trial.answer), layout.graph
    has_sides = not (graph.directed or layout.method.encoding.groups)
    return [
        Observation(
            _position(number, entry),
            edge.other_end(node) in (listed or ()),
            None,
            edge.source == node if has_sides else None,
        )
        for number in question.evidence
        if len(graph.between(*(edge := layout.written[number])[:2])) == 1
    ]


def _listed_blindly(run: Run, edges: int) -> float:
    """How often a node that is no neighbour gets listed: what listing at random would recall."""
    dataset, invented, others = load_dataset(run), 0, 0
    for entry in entries(run):
        if len(entry.order) == edges and entry.trial.status not in UNSCORED:
            question = dataset.questions[entry.trial.id]
            nodes = {*dataset.graphs[question.graph].nodes} - {*question.query.nodes}
            invented += len(nodes.intersection(entry.trial.invented))
            others += len(nodes - restore_answer(question.truth))
    return invented / (others or 1)


def probability_of_truth(question: QuestionRecord, trial: TrialRecord) -> float | None:
    """The true answer's share of the probability that the model gave to the options."""
    is_direct = trial.steps and not trial.by_agent
    probabilities = trial.steps[0].completion.probabilities if is_direct else ()
    return option_share(question.query.options, probabilities, f"{question.truth:g}")


def under_method(probe: Run) -> str:
    """The end of a sentence about it; empty for sentences in raw order."""
    return "" if _is_plain(probe) else f", under {probe.variants[0].definition().label}"


def probe_in_words(run: Run) -> str:
    """How it measures."""
    assert run.settings.probe
    graph = "the given graph" if run.settings.own_graph else "a random graph"
    asked = PROBE_KINDS[run.settings.probe.asks]
    said = f"Each question asks for {asked}, in {graph} told in random order{under_method(run)}."
    if run.settings.probe.kind == "neighbors":
        return f"{said} A sentence is recalled if its neighbour is listed."
    return said


@dataclass(frozen=True)
class FoundCurve:
    curve: Curve
    answers: int
    limit: Limit | None
    probe: str  # its name
    is_recorded: bool

    @property
    def worth(self) -> tuple[bool, int]:
        return self.limit is None, self.answers


def curves_found(probe: Run) -> list[FoundCurve]:
    """Those that can stand for its model."""
    return [
        FoundCurve(made.curve, len(made.observations), made.limit, probe.name, probe.shipped)
        for made in (results(probe).measurements if probe.finished and _is_plain(probe) else ())
        if len(made.observations) >= FEWEST_QUESTIONS
    ]


def _best(store: Store, model: str) -> dict[int, FoundCurve]:
    """By rising length, the one that tells most; of equals, the newest, and a recording last."""
    name = without_folders(model)
    own = (run for run in list_runs(store, probes=True) if run.model.name == name)
    found = [each for run in own for each in curves_found(run)]
    recorded = (made for key, made in digests().items() if key.startswith(CURVE_PREFIX))
    for each in chain.from_iterable(recorded):
        whose, edges, positions, recall = each["curve"].values()
        curve = Curve(whose, edges, tuple(positions), tuple(recall))
        found += [FoundCurve(**each | {"curve": curve})] if whose == name else []
    return {
        edges: max((each for each in found if each.curve.edges == edges), key=attrgetter("worth"))
        for edges in sorted({each.curve.edges for each in found})
    }


def _is_plain(probe: Run) -> bool:
    return probe.settings.keys == ["raw"]


def best_measurements(store: Store, model: str) -> list[Measurement]:
    """A model's, by rising length."""
    return [
        made
        for edges, best in _best(store, model).items()
        if (run := (open_recording if best.is_recorded else find_run)(store, best.probe))
        for made in results(run).measurements
        if made.edges == edges
    ]


def curve_in_use(store: Store, model: str, edges: int, probe: Run | None = None) -> str:
    """Which curve a graph of this many edges gets, and why not that of `probe` or the newest."""
    name, best = without_folders(model), _best(store, model)
    curve = nearest_curve([each.curve for each in best.values()], edges)
    used = best[curve.edges] if curve else None
    said = f"The curve in use is the assumed U, since {short_name(name)} has no curve yet."
    if used:
        said = (
            f"The curve in use is that of “{used.probe}”: {used.answers:,} answers at "
            f"{used.curve.edges:,} edges."
        )
    probe = probe or next(iter(list_runs(store, probes=True)), None)
    if probe is None or (used and (used.probe, used.is_recorded) == (probe.name, probe.shipped)):
        return said
    return f"{said} “{probe.name}” is not used: {_why_unused(probe, name, edges, used)}."


def _why_unused(probe: Run, model: str, edges: int, used: FoundCurve | None) -> str:
    if probe.model.name != model:
        return f"it measures {short_name(probe.model.name)}, not the chosen model"
    if not _is_plain(probe):
        return "it was not measured on sentences in raw order"
    if not probe.finished:
        return "it is not finished"
    measured = results(probe).measurements
    if not measured:
        return "none of its prompts fitted the model"
    nearest = min(measured, key=lambda made: length_gap(made.edges, edges))
    answers = len(nearest.observations)
    if used is None or answers < FEWEST_QUESTIONS:
        return f"it has too few questions, {answers} where a curve needs {FEWEST_QUESTIONS}"
    if nearest.edges != used.curve.edges:
        return f"its {nearest.edges:,} edges are further from this graph's {edges:,}"
    if nearest.limit and not used.limit:
        return f"it is at the {nearest.limit}"
    if answers < used.answers:
        return f"it has fewer questions, {answers:,}"
    return "it is the older, with as many questions"


def measured_models(store: Store) -> list[str]:
    recorded = filter(None, (open_recording(store, n) for n in recording_names(curves=True)))
    return list(
        dict.fromkeys(run.model.name for run in [*list_runs(store, probes=True), *recorded])
    )


def curves_of(store: Store, model: str) -> tuple[Curve, ...]:
    return tuple(each.curve for each in _best(store, model).values())
