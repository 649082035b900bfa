"""The lesson's material, all of it taken from the shipped recordings."""

from dataclasses import dataclass

from graphinsight_core.experiments.runs import Run, load_trial, trial_table
from graphinsight_core.experiments.trials import Trial
from graphinsight_core.models.protocol import option_share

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

    @property
    def sentence(self) -> int:
        """Counted from 1."""
        return self.trial.question.evidence[0] + 1

    @property
    def confidence(self) -> float:
        """In the right answer."""
        question, made = self.trial.question, self.trial.attempt.exchanges[0].completion
        return (
            option_share(question.query.options, made.probabilities, f"{question.truth:g}") or 0.0
        )


def sliding_fact(run: Run) -> list[Stop]:
    return [Stop(load_trial(run, number)) for number in range(run.total)]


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
