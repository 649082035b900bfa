"""Why an answer was wrong: experiments that each change one thing, and what they show."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Literal

from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.job import Job
from graphinsight_core.evaluation.trials import Case, Trial, run_trials
from graphinsight_core.methods.layout import Layout
from graphinsight_core.models.protocol import Model, ModelInfo, Watch, public_model
from graphinsight_core.store.records import Record, parse
from graphinsight_core.tasks.answers import write_answer

Experiment = Literal["unchanged", "head", "tail", "retrieved", "alone", "control"]
EXPERIMENTS: dict[Experiment, str] = {
    "unchanged": "Unchanged",
    "head": "Evidence moved to the head",
    "tail": "Evidence moved to the tail",
    "retrieved": "Evidence retrieved",
    "alone": "Evidence alone",
    "control": "Control: other sentences moved",
}
Verdict = Literal["position", "retrieval", "distracted", "alone", "unstable", "unexplained"]
VERDICTS: dict[Verdict, tuple[str, str]] = {
    "position": (
        "Lost to position",
        "Moving the evidence to an end makes the answer right; moving other sentences does not.",
    ),
    "retrieval": (
        "Fixed by retrieval",
        "Moving the evidence does not help, but repeating just it before the question does.",
    ),
    "distracted": (
        "Distracted by the rest",
        "The answer is right only when every other sentence is taken away.",
    ),
    "alone": (
        "Wrong even with the evidence alone",
        "With nothing else to read the model still fails: the task is the trouble, not the length.",
    ),
    "unstable": (
        "Unstable",
        "The answer changes when the same prompt is sent again, or comes right when sentences "
        "that do not matter are moved.",
    ),
    "unexplained": (
        "Unexplained",
        "The experiments that could tell do not apply, or they contradict one another.",
    ),
}
# An erratic model repeats a yes or a no by chance half the time, so once would show little.
_REPEATS = 3


def obstacle(trial: Trial, experiment: Experiment) -> str:
    """Why an experiment does not apply to a trial; empty if it does."""
    evidence = trial.question.evidence
    if experiment == "unchanged":
        return ""
    if not evidence:
        return "no edge decides this answer"
    if len(evidence) == len(trial.graph.edges):
        return "the evidence is the whole graph"
    if experiment == "retrieved" and any(step.prompt.piece for step in trial.attempt.exchanges):
        return "the description was read in pieces"
    if experiment in ("head", "tail", "control"):
        if trial.layout.method.encoding.fixed_places:
            return "this format gives each edge a fixed place"
        if all(step.prompt.facts.suffice for step in trial.attempt.exchanges):
            return "the prompt had retrieved facts and no description"
    return ""


def changed(trial: Trial, experiment: Experiment, control_to_tail: bool = False) -> Layout:
    layout = trial.layout
    order, decisive = layout.order.tolist(), set(trial.question.evidence)
    evidence = [edge for edge in order if edge in decisive]
    match experiment:
        case "unchanged":
            return layout
        case "head" | "tail":
            return layout.moved(evidence, to_tail=experiment == "tail")
        case "retrieved":
            return replace(layout, pinned=tuple(evidence))
        case "alone":
            return layout.with_only(evidence)
        case "control":
            decoys = _decoys(order[::-1] if control_to_tail else order, decisive)
            return layout.moved(decoys, to_tail=control_to_tail)


def _decoys(order: list[int], evidence: set[int]) -> list[int]:
    """As many other sentences, taken from just before the evidence so that it keeps its place."""
    last = max(place for place, edge in enumerate(order) if edge in evidence)
    nearest_first = [*reversed(order[:last]), *order[last:]]
    return [edge for edge in nearest_first if edge not in evidence][: len(evidence)]


# Stores and exports hold the fields of these two, so add one only with a default, and rename none.
@dataclass(frozen=True)
class Outcome(Record):
    experiment: Experiment
    reply: str = ""
    answer: str = ""  # as written out; where none could be read, the status
    exact: bool | None = None  # None if the experiment does not apply
    obstacle: str = ""


@dataclass(frozen=True)
class Diagnosis(Record):
    verdict: Verdict | None  # None for a right answer, which is examined as a control
    outcomes: tuple[Outcome, ...]
    model: ModelInfo
    date: str


def stored_diagnosis(data: Any) -> Diagnosis | None:
    """None for what is not a diagnosis: an imported file may hold anything."""
    try:
        return parse(Diagnosis, data)
    except ValueError:
        return None


def verdict_of(original: str, outcomes: tuple[Outcome, ...]) -> Verdict:
    """Why the answer `original` was wrong. The first explanation that fits is taken."""
    right = {outcome.experiment for outcome in outcomes if outcome.exact}
    tried = {outcome.experiment for outcome in outcomes if outcome.exact is not None}
    repeats = {outcome.answer for outcome in outcomes if outcome.experiment == "unchanged"}
    if repeats != {original} or "control" in right:
        return "unstable"
    if right & {"head", "tail"}:
        # A model that cannot use the evidence by itself has only been lucky with its position.
        return "position" if "alone" in right else "unexplained"
    if "retrieved" in right:
        return "retrieval"
    if "alone" in right:
        return "distracted"
    return "alone" if "alone" in tried else "unexplained"


def verdict_tally(diagnoses: Iterable[Diagnosis]) -> dict[str, int]:
    found = Counter(diagnosis.verdict for diagnosis in diagnoses)
    return {label: found[verdict] for verdict, (label, _) in VERDICTS.items()}


def flip_tally(diagnoses: Collection[Diagnosis], *, were_right: bool) -> dict[str, tuple[int, int]]:
    """For each experiment: how many answers it turned the other way, and of how many."""
    group = [each for each in diagnoses if (each.verdict is None) == were_right]
    tally = {}
    for experiment, label in EXPERIMENTS.items():
        results = (
            {o.exact for o in each.outcomes if o.experiment == experiment} - {None}
            for each in group
        )
        flips = [(not were_right) in found for found in results if found]
        tally[label] = (sum(flips), len(flips))
    return tally


class NoReplyError(InputError):
    """The model failed or was stopped, which says nothing about the answer."""


def can_explain(trial: Trial) -> bool:
    """Whether the model read the prompt and did not give the true answer."""
    is_experiment_possible = bool(trial.question.query.task) and not trial.attempt.by_code
    return trial.grade.exact is False and is_experiment_possible


def diagnose(model: Model, trial: Trial, watch: Watch | None = None) -> Diagnosis:
    def tried(experiments: Sequence[Experiment], control_to_tail: bool = False) -> list[Outcome]:
        possible = [each for each in experiments if not obstacle(trial, each)]
        layouts = (changed(trial, each, control_to_tail) for each in possible)
        cases = [Case(layout, trial.question) for layout in layouts]
        ended = {
            place: _outcome(possible[place], answered)
            for finished in run_trials(model, enumerate(cases), watch)
            for place, answered in finished.items()
        }
        skipped = (Outcome(each, obstacle=obstacle(trial, each)) for each in experiments)
        return [*ended.values(), *(outcome for outcome in skipped if outcome.obstacle)]

    repeats: list[Experiment] = ["unchanged"] * _REPEATS
    outcomes = tried([*repeats, "retrieved", "alone", "head", "tail"])
    # The control goes to whichever end helped, to show whether any move there would have.
    helped = {outcome.experiment for outcome in outcomes if outcome.exact}
    outcomes += tried(["control"], control_to_tail=helped & {"head", "tail"} == {"tail"})
    in_order = tuple(sorted(outcomes, key=lambda each: list(EXPERIMENTS).index(each.experiment)))
    verdict = None if trial.grade.exact else verdict_of(answer_of(trial), in_order)
    return Diagnosis(verdict, in_order, public_model(model.info), date.today().isoformat())


def answer_of(trial: Trial) -> str:
    return trial.verdict if trial.grade.answer is None else write_answer(trial.grade.answer)


def _outcome(experiment: Experiment, trial: Trial) -> Outcome:
    if trial.attempt.status == "error":
        raise NoReplyError(trial.attempt.note)
    if trial.attempt.status == "too_long":
        return Outcome(experiment, obstacle="the prompt would not fit the model's context")
    reply = "\n".join(step.reply for step in trial.attempt.exchanges)
    return Outcome(experiment, reply, answer_of(trial), trial.grade.exact)


class Inquiry(Job[Diagnosis]):
    """Diagnoses cases one after another, and hands each result to `keep`."""

    def __init__(
        self,
        model: Model,
        cases: Sequence[int],
        load: Callable[[int], Trial],
        keep: Callable[[int, Diagnosis], None] = lambda case, diagnosis: None,
    ) -> None:
        self._model, self.cases, self._load, self._keep = model, tuple(cases), load, keep
        super().__init__()

    def _work(self) -> Iterator[Diagnosis]:
        try:
            for case in self.cases:
                self._keep(case, diagnosis := diagnose(self._model, self._load(case), self._watch))
                yield diagnosis
        except NoReplyError:
            if not self._watch.stop.is_set():
                raise
