"""Recall by position, as a run's answers show it, and the curves that a store holds."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import chain
from operator import attrgetter

from graphinsight_core.analysis.curves import FEWEST_QUESTIONS, Limit, Measurement, Observation
from graphinsight_core.datasets.probes import CHANCE, PROBE_QUESTIONS, probe_of
from graphinsight_core.methods.curve import Curve, nearest_curve
from graphinsight_core.methods.layout import Layout
from graphinsight_core.models.protocol import Model, option_share, short_name, without_folders
from graphinsight_core.store.database import Store
from graphinsight_core.store.recordings import (
    CURVE_PREFIX,
    digests,
    open_recording,
    recording_names,
)
from graphinsight_core.store.records import Entry, TrialRecord, restore_answer
from graphinsight_core.store.runs import Run, cached_by_run, find_run, list_runs
from graphinsight_core.store.trials import entries, load_dataset
from graphinsight_core.tasks.questions import Question


def model_name(model: Model) -> str:
    """A server that was given no model's name tells it when it is first asked anything."""
    return without_folders((model.identify() or model.info).name)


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
    probe, dataset = probe_of(run.settings.source), load_dataset(run)
    seen, statuses = defaultdict[int, list[Observation]](list), Counter[str]()
    # By length: the nodes that are no neighbour, and how many of those were listed all the same.
    others, listed = Counter[int](), Counter[int]()
    for entry in entries(run, with_descriptions=False):
        statuses[entry.trial.status] += 1
        sample, edges = dataset.sample(entry.sample), len(entry.order)
        question = sample.question
        if entry.exact is None or not question.evidence:
            continue
        if isinstance(question.truth, frozenset):
            layout = dataset.layout(entry.sample, run.variants[entry.variant])
            seen[edges] += neighbours_listed(question, entry, layout)
            nodes = set(sample.graph.nodes) - set(question.query.nodes)
            others[edges] += len(nodes - question.truth)
            listed[edges] += len(nodes.intersection(entry.trial.invented))
        else:
            position = _position(question.evidence[0], entry)
            share = probability_of_truth(question, entry.trial)
            seen[edges].append(Observation(position, entry.exact, share))
    truths = Counter(sample.truth for sample in dataset.samples)
    constant = max(truths.values()) / truths.total() if probe.own_graph else CHANCE
    made = (
        Measurement(
            run.model.name,
            edges,
            tuple(seen[edges]),
            chance=listed[edges] / (others[edges] or 1) if edges in others else constant,
            tries=probe.earlier_tries + 1,
            unit="neighbours" if edges in others else "questions",
            is_remedied=run.variants[0].name != "raw",
        )
        for edges in sorted(seen)
        if seen[edges]
    )
    return Results(tuple(made), statuses["too_long"], statuses["unreadable"] + statuses["cut_off"])


def _position(edge: int, entry: Entry) -> float:
    return (entry.order.index(edge) + 0.5) / len(entry.order)


def neighbours_listed(question: Question, entry: Entry, layout: Layout) -> list[Observation]:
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


def probability_of_truth(question: Question, trial: TrialRecord) -> float | None:
    """The true answer's share of the probability that the model gave to the options."""
    is_direct = trial.steps and not trial.by_agent
    probabilities = trial.steps[0].completion.probabilities if is_direct else ()
    return option_share(question.query.options, probabilities, f"{question.truth:g}")


def under_method(probe: Run) -> str:
    """The end of a sentence about it; empty for sentences in raw order."""
    return "" if _is_plain(probe) else f", under {probe.variants[0].definition().label}"


def probe_in_words(run: Run) -> str:
    """How it measures."""
    probe = probe_of(run.settings.source)
    graph = "the given graph" if probe.own_graph else "a random graph"
    asked = PROBE_QUESTIONS[probe.asks]
    said = f"Each question asks for {asked}, in {graph} told in random order{under_method(run)}."
    if probe.asks == "neighbors":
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
    own = (run for run in list_runs(store, curves=True) if run.model.name == name)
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


def curve_in_use(store: Store, model: str, edges: int) -> str:
    """Which curve a graph of this many edges gets, and why."""
    best, name = _best(store, model), short_name(without_folders(model))
    curve = nearest_curve([each.curve for each in best.values()], edges)
    if curve is None:
        needed = f"a finished probe of raw order with {FEWEST_QUESTIONS} answers"
        return f"the assumed U, since {name} has no curve yet: that takes {needed}"
    used = best[curve.edges]
    return (
        f"that of “{used.probe}”, with {used.answers:,} answers at {curve.edges:,} edges: "
        f"{name}'s most telling, at the nearest length"
    )


def measured_models(store: Store) -> list[str]:
    recorded = filter(None, (open_recording(store, n) for n in recording_names(curves=True)))
    return list(
        dict.fromkeys(run.model.name for run in [*list_runs(store, curves=True), *recorded])
    )


def curves_of(store: Store, model: str) -> tuple[Curve, ...]:
    return tuple(each.curve for each in _best(store, model).values())
