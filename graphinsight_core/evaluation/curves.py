"""Recall by position, as a run's answers show it, and the curves that a store holds."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain

from graphinsight_core.analysis.curves import FEWEST_QUESTIONS, Limit, Measurement, Observation
from graphinsight_core.datasets.probes import CHANCE, PROBE_QUESTIONS, probe_of
from graphinsight_core.datasets.sample import Sample
from graphinsight_core.methods.curve import Curve, nearest_curve
from graphinsight_core.methods.layout import Layout
from graphinsight_core.methods.prompts import attention_by_position
from graphinsight_core.methods.reread import picked_by
from graphinsight_core.methods.table import REREAD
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

FOUND = "Found by the heads"


def model_name(model: Model) -> str:
    """A server that was given no model's name tells it when it is first asked anything."""
    return without_folders((model.identify() or model.info).name)


@dataclass(frozen=True)
class Results:
    """A probe's answers so far."""

    measurements: tuple[Measurement, ...]  # by rising length
    too_long: int  # prompts that did not fit, which say nothing about position
    unread: int  # replies that gave no answer, which flatten the curve
    # By length, where the heads were asked: what they found, and each method's answers, by label.
    compared: Mapping[int, Mapping[str, Measurement]]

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
    labels, statuses = [variant.definition().label for variant in run.variants], Counter[str]()
    # All three are by length and label. The last two are for chance: what was listed or picked
    # whatever the truth, and of how many.
    seen = defaultdict[tuple[int, str], list[Observation]](list)
    lucky, possible = Counter[tuple[int, str]](), Counter[tuple[int, str]]()
    for entry in entries(run, with_descriptions=False):
        statuses[entry.trial.status] += entry.variant == 0
        sample, edges = dataset.sample(entry.sample), len(entry.order)
        question, key = sample.question, (edges, labels[entry.variant])
        if entry.exact is None or not question.evidence:
            continue
        layout = partial(dataset.layout, entry.sample, run.variants[entry.variant])
        if isinstance(question.truth, frozenset):
            observed = neighbours_listed(question, entry, layout())
            listed, strangers = strangers_listed(sample, entry)
            lucky[key] += listed
            possible[key] += strangers
        else:
            share = probability_of_truth(question, entry.trial)
            observed = [Observation(_position(question.evidence[0], entry), entry.exact, share)]
        seen[key] += observed
        if entry.variant == 0 and (picked := _picked(question, entry, layout)):
            seen[edges, FOUND] += (
                each._replace(exact=int(each.position * edges) in picked) for each in observed
            )
            lucky[edges, FOUND] += len(picked)
            possible[edges, FOUND] += edges
    truths = Counter(sample.truth for sample in dataset.samples)
    constant = max(truths.values()) / truths.total() if probe.own_graph else CHANCE
    made = {
        key: Measurement(
            run.model.name,
            key[0],
            tuple(seen[key]),
            chance=lucky[key] / (possible[key] or 1) if key in possible else constant,
            tries=probe.earlier_tries + 1,
            unit="neighbours" if probe.asks == "neighbors" else "questions",
            is_remedied=run.variants[0].name != "raw",
        )
        for key in sorted(seen)
        if seen[key]
    }
    compared = {
        edges: {each: made[edges, each] for each in (FOUND, *labels) if (edges, each) in made}
        for edges, label in made
        if label == FOUND
    }
    own = tuple(each for (_, label), each in made.items() if label == labels[0])
    unread = statuses["unreadable"] + statuses["cut_off"]
    return Results(own, statuses["too_long"], unread, compared)


def _picked(question: Question, entry: Entry, layout: Callable[[], Layout]) -> tuple[int, ...]:
    """The positions that the heads kept of the whole description, if they were asked."""
    attention = entry.trial.steps[0].completion.attention if entry.trial.steps else ()
    return (
        picked_by(attention_by_position(layout(), attention), question.query) if attention else ()
    )


def compared_in_words(compared: Mapping[str, Measurement]) -> str:
    found, answered, *_ = compared.values()
    if found.middle is None:
        return "No fact in the middle has been asked for."
    middles = {label: made.middle for label, made in compared.items() if label != FOUND}
    shares = ", ".join(f"{share.mean:.0%} under {name}" for name, share in middles.items() if share)
    return (
        f"In the middle of the text, the model's attention finds {found.middle.mean:.0%} of the "
        f"facts; chance is {found.chance:.0%}. Its answers there get {shares}; chance is "
        f"{answered.chance:.0%}."
    )


def _position(edge: int, entry: Entry) -> float:
    return (entry.order.index(edge) + 0.5) / len(entry.order)


def neighbours_listed(question: Question, entry: Entry, layout: Layout) -> list[Observation]:
    """Whether the answer listed each neighbour that just one sentence names."""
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


def strangers_listed(sample: Sample, entry: Entry) -> tuple[int, int]:
    """How many nodes the answer listed that are no neighbours, and how many such there are."""
    (node,) = sample.question.query.nodes
    strangers = set(sample.graph.nodes) - {node, *sample.graph.neighbors(node)}
    return len(strangers.intersection(entry.trial.invented)), len(strangers)


def probability_of_truth(question: Question, trial: TrialRecord) -> float | None:
    """The true answer's share of the probability that the model gave to the options."""
    is_direct = trial.steps and not trial.by_agent
    probabilities = trial.steps[0].completion.probabilities if is_direct else ()
    return option_share(question.query.options, probabilities, f"{question.truth:g}")


def under_method(probe: Run) -> str:
    """Words such as ", under Scan" to end a sentence; empty for a probe in raw order."""
    return "" if _is_plain(probe) else f", under {probe.variants[0].definition().label}"


def probe_in_words(run: Run) -> str:
    """Say what a probe asks, and of which graphs."""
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


def curves_found(probe: Run) -> list[FoundCurve]:
    """A probe's curves, if it is finished, is in raw order, and has enough answers."""
    return [
        FoundCurve(made.curve, len(made.observations), made.limit, probe.name, probe.shipped)
        for made in (results(probe).measurements if probe.finished and _is_plain(probe) else ())
        if len(made.observations) >= FEWEST_QUESTIONS
    ]


def _best(store: Store, model: str) -> dict[int, FoundCurve]:
    """A model's best curve at each length: not at a limit, then the largest, then the newest."""
    name = without_folders(model)
    own = (run for run in list_runs(store, curves=True) if run.model.name == name)
    found = [each for run in own for each in curves_found(run)]
    recorded = (made for key, made in digests().items() if key.startswith(CURVE_PREFIX))
    for each in chain.from_iterable(recorded):
        whose, edges, positions, recall = each["curve"].values()
        curve = Curve(whose, edges, tuple(positions), tuple(recall))
        found += [FoundCurve(**each | {"curve": curve})] if whose == name else []
    # The sort is stable, and the last curve of each length is the one that is kept.
    found.reverse()
    found.sort(key=lambda each: (each.curve.edges, each.limit is None, each.answers))
    return {each.curve.edges: each for each in found}


def _is_plain(probe: Run) -> bool:
    return probe.settings.keys == ["raw"]


def best_measurements(store: Store, model: str) -> list[Measurement]:
    """The measurements behind a model's curves, by rising length."""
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
        f"the best measurement of {name} at the nearest length"
    )


def probe_with_heads(store: Store, model: str) -> Run | None:
    """The newest that shows what this model's heads found; or else its recording."""
    recorded = open_recording(store, f"{CURVE_PREFIX}{short_name(model)}-{REREAD}")
    probes = filter(None, [*list_runs(store, curves=True), recorded])
    alike = (run for run in probes if run.model.name == model and run.variants[0].name == REREAD)
    return next((run for run in alike if results(run).compared), None)


def measured_models(store: Store) -> list[str]:
    recorded = filter(None, (open_recording(store, n) for n in recording_names(curves=True)))
    return list(
        dict.fromkeys(run.model.name for run in [*list_runs(store, curves=True), *recorded])
    )


def curves_of(store: Store, model: str) -> tuple[Curve, ...]:
    return tuple(each.curve for each in _best(store, model).values())
