"""The attention that an answer paid to each sentence. It is a clue, and no proof."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from graphinsight_core.errors import InputError
from graphinsight_core.experiments.answering import Exchange
from graphinsight_core.experiments.job import Job
from graphinsight_core.experiments.trials import Trial
from graphinsight_core.method.curve import Floats
from graphinsight_core.method.descriptions import sentence
from graphinsight_core.models.embedded import EmbeddedModel
from graphinsight_core.models.protocol import Watch


@dataclass(frozen=True, eq=False)
class Attention:
    """Shares of all that went to the description's sentences and to the retrieved facts."""

    trial: Trial
    step: int  # which of its exchanges, from 1
    sentences: Floats  # by position in the layout; 0 for one that the prompt left out
    facts: float

    @property
    def on_evidence(self) -> float:
        positions = self.trial.layout.positions[list(self.trial.question.evidence)]
        return float(self.sentences[positions].sum())


def described_step(trial: Trial) -> Exchange | None:
    """The first reply that was given with edge sentences to look at."""
    if trial.layout.method.form != "sentences":
        return None
    steps = trial.attempt.exchanges
    return next((step for step in steps if step.prompt.description and step.completion.text), None)


def attention_of(model: EmbeddedModel, trial: Trial, watch: Watch) -> Attention | None:
    """None if there is no such reply, or the work was stopped. Raises InputError."""
    step = described_step(trial)
    lines = model.attention(step.prompt, step.completion.text, watch) if step else None
    if step is None or lines is None:
        return None
    layout, told = trial.layout, step.prompt.description.split("\n")
    # A sentence is found by its text, from the end, since worked examples may come before.
    shares_of = defaultdict(list)
    for text, share in zip(told, lines, strict=False):
        shares_of[text].append(share)
    sentences = np.zeros(len(layout.order))
    for position, edge in reversed(list(enumerate(layout.order.tolist()))):
        if shares := shares_of[sentence(layout.written[edge])]:
            sentences[position] = shares.pop()
    facts = sum(lines[len(told) + 1 :][: len(step.prompt.facts.splitlines())])
    total = float(sentences.sum() + facts) or 1.0
    return Attention(
        trial, trial.attempt.exchanges.index(step) + 1, sentences / total, facts / total
    )


class AttentionJob(Job):
    """`found` grows as each trial's attention is known."""

    def __init__(self, model: EmbeddedModel, trials: Sequence[Trial]) -> None:
        self.trials = tuple(trials)
        self.found: tuple[Attention, ...] = ()
        self.problem = ""
        self._model = model
        super().__init__()

    def _work(self) -> None:
        try:
            for trial in self.trials:
                if attention := attention_of(self._model, trial, self._watch):
                    self.found += (attention,)
        except InputError as error:
            self.problem = str(error)
