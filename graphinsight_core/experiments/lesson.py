"""The lesson's material, all of it taken from the shipped recordings."""

from dataclasses import dataclass

from graphinsight_core.experiments.runs import Run, load_trial, trial_table
from graphinsight_core.experiments.trials import Trial

# The names of the recordings.
SLIDING_FACT = "lesson-sliding-fact"
RETRIEVAL = "lesson-retrieval"
FIRST_QUESTIONS = "lesson-first-questions"
MICRO = "recorded-360M-micro"
COMPOSITE = "recorded-360M-macro-composite"

_READABLE_STEPS = range(3, 6)


@dataclass(frozen=True)
class Stop:
    """One place of the sliding fact, and what the model made of it there."""

    trial: Trial
    sentence: int  # counted from 1
    odds: dict[str, float]  # each weight's share of the probability that went to any

    @property
    def confidence(self) -> float:
        """In the right answer."""
        return self.odds[f"{self.trial.question.truth:g}"]


def sliding_fact(run: Run) -> list[Stop]:
    stops = []
    for trial in (load_trial(run, number) for number in range(run.total)):
        odds, options = trial.attempt.exchanges[0].completion.odds, trial.question.query.options
        shares = {option: share / sum(odds) for option, share in zip(options, odds, strict=True)}
        stops.append(Stop(trial, trial.question.evidence[0] + 1, shares))
    return stops


def worked_example(run: Run, method: str) -> tuple[Trial, float, int]:
    """A right answer of few steps; the share of composite answers that are right; their count."""
    table = trial_table(run)
    table = table[(table.method == method) & (table.level == "composite")]
    right = table[(table.exact == 1) & table.steps.isin(_READABLE_STEPS)]
    picked = right[right.task == "k_order_neighbors"].sort_values(["steps", "edges"]).index[0]
    return load_trial(run, picked), float(table.exact.mean()), len(table)


def made_worse(run: Run, before: str, after: str) -> tuple[Trial, Trial]:
    """The weight on the smallest graph that one method got right and the other wrong."""
    table = trial_table(run).query("task == 'edge_weight'").sort_values("edges", kind="stable")
    right = table[(table.method == before) & (table.exact == 1)]
    wrong = table[(table.method == after) & (table.exact == 0)]
    pair = right.merge(wrong, on="question").iloc[0]
    return load_trial(run, pair.trial_x), load_trial(run, pair.trial_y)
