"""The experiments: each changes where a trial's evidence stands, and nothing else."""

from dataclasses import replace
from typing import Literal

from graphinsight_core.experiments.trials import Trial
from graphinsight_core.methods.layout import Layout

Experiment = Literal["unchanged", "head", "tail", "retrieved", "alone", "control"]
EXPERIMENTS: dict[Experiment, str] = {
    "unchanged": "Unchanged",
    "head": "Evidence moved to the head",
    "tail": "Evidence moved to the tail",
    "retrieved": "Evidence retrieved",
    "alone": "Evidence alone",
    "control": "Control: other sentences moved",
}


def obstacle(trial: Trial, experiment: Experiment) -> str:
    """Why an experiment does not apply to a trial; empty if it does."""
    evidence = trial.question.evidence
    if experiment == "unchanged":
        return ""
    if not evidence:
        return "no edge decides this answer"
    if len(evidence) == len(trial.graph.edges):
        return "the evidence is the whole graph"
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
