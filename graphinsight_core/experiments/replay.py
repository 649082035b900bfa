"""Answering from a run's recorded replies, wherever a prompt is the same to the letter."""

from collections.abc import Sequence
from functools import lru_cache

from graphinsight_core.experiments.runs import Run
from graphinsight_core.experiments.runs.reading import entries
from graphinsight_core.experiments.runs.recording import step_prompt
from graphinsight_core.experiments.trials import Case, Trial, run_trials
from graphinsight_core.models.protocol import Completion, PromptSize, PromptText, Watch

_NOT_RECORDED = Completion("", "error", note="This prompt was not recorded.")


class Replay:
    """Stands in a model's place, and says nothing that the model did not say."""

    def __init__(self, run: Run) -> None:
        self.info = run.model
        with run.store.reading() as connection:
            self.replies = {
                step_prompt(entry.description, step): step.completion
                for entry in entries(connection, run)
                for step in entry.trial.steps
            }

    def measure(self, prompt: PromptText) -> PromptSize:
        return PromptSize(self.replies.get(prompt, _NOT_RECORDED).prompt_tokens or 0, None, True)

    def complete(
        self, prompts: Sequence[PromptText], watch: Watch | None = None
    ) -> list[Completion]:
        return [self.replies.get(prompt, _NOT_RECORDED) for prompt in prompts]


_replay = lru_cache(maxsize=4)(Replay)


def recorded_trial(run: Run, case: Case) -> Trial | None:
    """None unless the run holds a reply to every prompt that the case takes."""
    (ended,) = run_trials(_replay(run), [case])
    trial = ended[0]
    is_whole = trial.attempt.exchanges and trial.attempt.status != "error"
    return trial if is_whole else None
