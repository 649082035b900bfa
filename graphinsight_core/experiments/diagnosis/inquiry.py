"""Running the experiments."""

from collections.abc import Callable, Sequence
from datetime import date

from graphinsight_core.errors import InputError
from graphinsight_core.experiments.diagnosis.changes import (
    EXPERIMENTS,
    Experiment,
    changed,
    obstacle,
)
from graphinsight_core.experiments.diagnosis.verdicts import Diagnosis, Outcome, verdict_of
from graphinsight_core.experiments.job import Job
from graphinsight_core.experiments.runs.recording import public_model
from graphinsight_core.experiments.trials import Case, Trial, run_trials
from graphinsight_core.models.protocol import Model, Watch
from graphinsight_core.tasks.answers import write_answer

# An erratic model repeats a yes or a no by chance half the time, so once would show little.
_REPEATS = 3


class NoReplyError(Exception):
    """The model failed or was stopped, which says nothing about the answer."""


def can_explain(trial: Trial) -> bool:
    """Whether the model read the prompt and did not give the true answer."""
    return trial.grade.exact is False and trial.attempt.status != "too_long"


def diagnose(model: Model, trial: Trial, watch: Watch | None = None) -> Diagnosis:
    def tried(experiments: Sequence[Experiment], control_to_tail: bool = False) -> list[Outcome]:
        possible = [each for each in experiments if not obstacle(trial, each)]
        layouts = (changed(trial, each, control_to_tail) for each in possible)
        cases = [Case(layout, trial.question) for layout in layouts]
        ended = {
            place: _outcome(possible[place], answered)
            for finished in run_trials(model, cases, watch)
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
    verdict = None if trial.grade.exact else verdict_of(_answer_of(trial), in_order)
    return Diagnosis(verdict, in_order, public_model(model.info), date.today().isoformat())


def _answer_of(trial: Trial) -> str:
    return trial.verdict if trial.grade.answer is None else write_answer(trial.grade.answer)


def _outcome(experiment: Experiment, trial: Trial) -> Outcome:
    if trial.attempt.status == "error":
        raise NoReplyError(trial.attempt.note)
    if trial.attempt.status == "too_long":
        return Outcome(experiment, obstacle="the prompt would not fit the model's context")
    reply = "\n".join(step.reply for step in trial.attempt.exchanges)
    return Outcome(experiment, reply, _answer_of(trial), trial.grade.exact)


class Inquiry(Job):
    """Diagnoses cases one after another, and hands each result to `keep` as soon as it is known."""

    def __init__(
        self,
        model: Model,
        cases: Sequence[int],
        load: Callable[[int], Trial],
        keep: Callable[[int, Diagnosis], None],
    ) -> None:
        self.cases = tuple(cases)
        self.done = 0
        self.problem = ""
        self._model, self._load, self._keep = model, load, keep
        super().__init__()

    def _work(self) -> None:
        try:
            for case in self.cases:
                self._keep(case, diagnose(self._model, self._load(case), self._watch))
                self.done += 1
        except (NoReplyError, InputError) as error:
            self.problem = "" if self._watch.stop.is_set() else str(error)
