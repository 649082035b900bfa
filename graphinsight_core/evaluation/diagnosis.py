"""Why an answer was wrong: experiments that each change one thing, and what they show."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import chain, islice, starmap
from typing import Any, Literal

import numpy as np

from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.answering import STOPPED
from graphinsight_core.evaluation.job import Job
from graphinsight_core.evaluation.proof import Reweighing, reweighings, unused_weight
from graphinsight_core.evaluation.trials import Case, Trial, run_trials
from graphinsight_core.methods.layout import Layout
from graphinsight_core.models.protocol import Model, ModelInfo, Watch, public_model, rough_tokens
from graphinsight_core.store.records import Record, parse
from graphinsight_core.store.runs import Run
from graphinsight_core.store.trials import load_dataset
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
Verdict = Literal[
    "position",
    "retrieval",
    "distracted",
    "alone",
    "unstable",
    "unexplained",
    "not_in_prompt",
    "not_repeated",
]
VERDICTS: dict[Verdict, tuple[str, str]] = {
    "position": (
        "Lost to position",
        "The answer comes right with the evidence moved to at least one of the two ends, but not "
        "with other sentences moved.",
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
    "not_in_prompt": (
        "Evidence not in the prompt",
        "The facts that the answer needs were never given to the model: look at the retriever.",
    ),
    "not_repeated": (
        "Right when asked again",
        "The logged reply is wrong, but the model of the experiments gets the same prompt right.",
    ),
    "unexplained": (
        "Unexplained",
        "The experiments that could tell do not apply, or they contradict one another.",
    ),
}
# An erratic model repeats a yes or a no by chance half the time, so once would show little.
_REPEATS: tuple[Experiment, ...] = ("unchanged", "unchanged", "unchanged")
_FIRST_ROUND: tuple[Experiment, ...] = (*_REPEATS, "retrieved", "alone", "head", "tail")
# It also comes right by chance after any move, so to blame position, this many controls must fail.
_CONTROLS = 3


def obstacle(trial: Trial, experiment: Experiment) -> str:
    """Why an experiment does not apply to a trial; empty if it does."""
    evidence = trial.question.evidence
    if trial.question.lacks_evidence:
        return "the evidence is not in the prompt"
    if not trial.graph.edges:
        return "no facts were found in the prompt"
    if experiment == "unchanged":
        return ""
    if not evidence:
        return "it is not known which edges decide this answer"
    if len(evidence) == len(trial.graph.edges):
        return "the evidence is the whole graph"
    return _obstacle_in_prompt(trial, experiment)


def _obstacle_in_prompt(trial: Trial, experiment: Experiment) -> str:
    prompts = [step.prompt for step in trial.attempt.exchanges]
    if experiment == "retrieved" and trial.layout.prompt:
        return "it would add text to your prompt"
    if experiment == "retrieved" and any(prompt.piece for prompt in prompts):
        return "the description was read in pieces"
    if experiment in ("head", "tail", "control"):
        if trial.layout.method.encoding.fixed_places:
            return "this format gives each edge a fixed place"
        if all(prompt.facts.suffice for prompt in prompts):
            return "the prompt had retrieved facts and no description"
    return ""


def changed(trial: Trial, experiment: Experiment, control_to_tail: bool = False) -> Layout:
    layout = replace(trial.layout, logged=None)  # this time a model answers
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
    """Other sentences for a control to move, taken from just before the evidence."""
    last = max(place for place, edge in enumerate(order) if edge in evidence)
    nearest_first = [*reversed(order[:last]), *order[last:]]
    return [edge for edge in nearest_first if edge not in evidence][: len(evidence)]


def _shuffled_around(trial: Trial, seed: int) -> Layout:
    """A further control: the evidence keeps its places, and all the other facts change theirs."""
    layout = changed(trial, "unchanged")
    order, is_other = layout.order.copy(), ~np.isin(layout.order, trial.question.evidence)
    order[is_other] = np.random.default_rng(seed).permutation(order[is_other])
    return replace(layout, order=order)


# Stores and exports hold the fields of these two, so add one only with a default, and rename none.
@dataclass(frozen=True)
class Outcome(Record):
    experiment: Experiment
    reply: str = ""
    answer: str = ""  # as written out; where none could be read, the status
    exact: bool | None = None  # None if the experiment does not apply
    obstacle: str = ""
    tokens: int | None = None  # of its prompts


@dataclass(frozen=True)
class Diagnosis(Record):
    verdict: Verdict | None  # None for a right answer, which is examined as a control
    outcomes: tuple[Outcome, ...]
    model: ModelInfo
    date: str
    # Where one sentence states a wrong weight: whether the answer followed a new weight there,
    # and whether it followed that weight in another sentence.
    followed: tuple[bool, bool] | None = None

    def outcome(self, experiment: Experiment) -> Outcome | None:
        """The first outcome of this experiment; None if it did not apply."""
        tried = (each for each in self.outcomes if each.exact is not None)
        return next((each for each in tried if each.experiment == experiment), None)


def stored_diagnosis(data: Any) -> Diagnosis | None:
    """None for what is not a diagnosis: an imported file may hold anything."""
    try:
        return parse(Diagnosis, data)
    except ValueError:
        return None


def verdict_of(trial: Trial, outcomes: Sequence[Outcome]) -> Verdict:
    """Why the trial's answer was wrong. The first explanation that fits is taken."""
    right = {outcome.experiment for outcome in outcomes if outcome.exact}
    tried = {outcome.experiment for outcome in outcomes if outcome.exact is not None}
    if not tried:
        return "not_in_prompt" if trial.question.lacks_evidence else "unexplained"
    answers = {outcome.answer for outcome in outcomes if outcome.experiment == "unchanged"}
    if not trial.layout.logged:  # a log may come from another model, or from sampling
        answers.add(answer_of(trial))
    if len(answers) == 1 and "unchanged" in right:
        return "not_repeated"
    if len(answers) > 1 or "control" in right:
        return "unstable"
    if right & {"head", "tail"}:
        # A model that cannot use the evidence by itself has only been lucky with its position.
        return "position" if "alone" in right else "unexplained"
    if "retrieved" in right:
        return "retrieval"
    if "alone" in right:
        return "distracted"
    return "alone" if "alone" in tried else "unexplained"


def can_explain(trial: Trial) -> bool:
    """Whether the model read the prompt and did not give the true answer."""
    is_experiment_possible = bool(trial.question.query.task) and not trial.attempt.by_code
    return trial.grade.exact is False and is_experiment_possible


def _next_experiments(trial: Trial, done: Sequence[Outcome]) -> list[tuple[Experiment, Layout]]:
    """What to try next, given the outcomes so far; nothing once the verdict is settled."""
    if not done:
        possible = (each for each in _FIRST_ROUND if not obstacle(trial, each))
        layouts = {each: changed(trial, each) for each in possible}  # the repeats share one
        return [(each, layouts[each]) for each in _FIRST_ROUND if each in layouts]
    controls = sum(outcome.experiment == "control" for outcome in done)
    if controls == 0 and not obstacle(trial, "control"):
        # It goes to whichever end helped, to show whether any move there would have.
        helped = {outcome.experiment for outcome in done if outcome.exact} & {"head", "tail"}
        return [("control", changed(trial, "control", control_to_tail=helped == {"tail"}))]
    may_shuffle = 0 < controls < _CONTROLS and not trial.layout.method.encoding.groups
    if may_shuffle and not trial.grade.exact and verdict_of(trial, done) == "position":
        return [("control", _shuffled_around(trial, controls))]
    return []


# A case, with what it is known by in the queue: its trial, its experiment and its number.
_Keyed = tuple[tuple["_Examined", Experiment | Reweighing, int], Case]


@dataclass(eq=False)
class _Examined:
    """A trial whose experiments are under way."""

    case: int
    trial: Trial
    outcomes: list[Outcome] = field(default_factory=list)
    followed: dict[Reweighing, bool] = field(default_factory=dict)
    awaited: int = 0

    def next_cases(self) -> list[_Keyed]:
        cases: list[tuple[Experiment | Reweighing, Case]] = [
            (experiment, Case(layout, self.trial.question))
            for experiment, layout in _next_experiments(self.trial, self.outcomes)
        ]
        if not self.outcomes:
            cases += reweighings(self.trial).items()
        self.awaited = len(cases)
        return [((self, name, number), case) for number, (name, case) in enumerate(cases)]

    def add(self, name: Experiment | Reweighing, answered: Trial) -> list[_Keyed]:
        """Take in one answer. After the last of a round, give the next round's cases."""
        if answered.attempt.status == "error":  # which says nothing about the answer
            raise InputError(answered.attempt.note)
        if name == "suspect" or name == "bystander":
            self.followed[name] = answered.grade.answer == unused_weight(self.trial.graph)
        else:
            self.outcomes.append(_outcome(name, answered))
        self.awaited -= 1
        return [] if self.awaited else self.next_cases()

    def diagnosis(self, model: ModelInfo) -> Diagnosis:
        skipped = (Outcome(each, obstacle=obstacle(self.trial, each)) for each in EXPERIMENTS)
        outcomes = [*self.outcomes, *(outcome for outcome in skipped if outcome.obstacle)]
        outcomes.sort(key=lambda each: list(EXPERIMENTS).index(each.experiment))
        verdict = None if self.trial.grade.exact else verdict_of(self.trial, outcomes)
        followed = (self.followed["suspect"], self.followed["bystander"]) if self.followed else None
        today = date.today().isoformat()
        return Diagnosis(verdict, tuple(outcomes), public_model(model), today, followed)


def diagnose_all(
    model: Model, trials: Iterable[tuple[int, Trial]], watch: Watch | None = None
) -> Iterator[tuple[int, Diagnosis]]:
    """Gives each diagnosis as it ends. All the experiments share the model's one queue."""
    settled, follow_ups = deque[_Examined](), deque[_Keyed]()
    first = list(islice(trials := iter(trials), 1))
    if first:  # another precision may round a near tie the other way
        model = model.in_precision(first[0][1].model.precision)

    def first_cases() -> Iterator[_Keyed]:
        for examined in starmap(_Examined, chain(first, trials)):
            if not (cases := examined.next_cases()):
                settled.append(examined)
            yield from cases

    # The last, empty round hands on the trials that needed no experiment.
    for ended in chain(run_trials(model, first_cases(), watch, follow_ups=follow_ups), [{}]):
        for (examined, experiment, _), answered in ended.items():
            if answered.attempt.note == STOPPED:
                return
            follow_ups.extend(examined.add(experiment, answered))
            if not examined.awaited:
                settled.append(examined)
        while settled:
            examined = settled.popleft()
            yield examined.case, examined.diagnosis(model.info)


def diagnose(model: Model, trial: Trial) -> Diagnosis:
    ((_, diagnosis),) = diagnose_all(model, [(0, trial)])
    return diagnosis


def logged_models(run: Run) -> list[str]:
    """The models that wrote a run's logged replies."""
    if not any(variant.definition().is_logged for variant in run.variants):
        return []
    logs = (sample.logged for sample in load_dataset(run).samples)
    return list(dict.fromkeys(each.model or "an unnamed model" for each in logs if each))


def answer_of(trial: Trial) -> str:
    return trial.verdict if trial.grade.answer is None else write_answer(trial.grade.answer)


def _outcome(experiment: Experiment, trial: Trial) -> Outcome:
    if trial.attempt.status == "too_long":
        return Outcome(experiment, obstacle="the prompt would not fit the model's context")
    prompts = (step.prompt.text for step in trial.attempt.exchanges)
    tokens = trial.record.tokens("prompt") or sum(map(rough_tokens, prompts))
    return Outcome(
        experiment, trial.record.reply, answer_of(trial), trial.grade.exact, tokens=tokens
    )


class Inquiry(Job[Diagnosis]):
    """Diagnoses cases in the background, and hands each result to `keep`."""

    def __init__(
        self,
        model: Model,
        cases: Sequence[int],
        load: Callable[[int], Trial],
        keep: Callable[[int, Diagnosis], None] = lambda case, diagnosis: None,
    ) -> None:
        def work(watch: Watch) -> Iterator[Diagnosis]:
            trials = ((case, load(case)) for case in self.cases)
            for case, diagnosis in diagnose_all(model, trials, watch):
                keep(case, diagnosis)
                yield diagnosis

        self.cases = tuple(cases)
        super().__init__(work)
