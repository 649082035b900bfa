"""What the experiments' results mean."""

from dataclasses import dataclass
from typing import Any, Literal

from graphinsight_core.experiments.diagnosis.changes import Experiment
from graphinsight_core.experiments.runs.records import Record, parse
from graphinsight_core.models.protocol import ModelInfo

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
