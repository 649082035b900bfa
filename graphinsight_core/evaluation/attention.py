"""The attention that an answer paid to each sentence. It is a clue, and no proof."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from graphinsight_core.encodings.lines import Line
from graphinsight_core.evaluation.answering import Exchange
from graphinsight_core.evaluation.job import Job
from graphinsight_core.evaluation.trials import Trial
from graphinsight_core.methods.curve import Floats
from graphinsight_core.models.protocol import Model, Watch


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
    if trial.layout.method.encoding.fixed_places:
        return None
    steps = trial.attempt.exchanges
    return next((step for step in steps if step.prompt.description and step.completion.text), None)


def attention_of(model: Model, trial: Trial, watch: Watch) -> Attention | None:
    """None if there is no such reply, or the work was stopped. Raises InputError."""
    step = described_step(trial)
    found = model.attention(step.prompt.as_text(), step.completion.text, watch) if step else None
    if step is None or found is None:
        return None
    shares, sentences = iter(found), np.zeros(len(trial.layout.order))

    def share_on(line: Line) -> float:
        return sum(islice(shares, 1 + line.text.count("\n")))  # a name may hold a line break

    for line in step.prompt.description.lines():
        sentences[trial.layout.positions[list(line.edges)]] += share_on(line) / (
            len(line.edges) or 1
        )
    share_on(Line(""))  # between the sections
    facts = sum(map(share_on, step.prompt.facts.section.lines()))
    total = float(sentences.sum() + facts) or 1.0
    number = trial.attempt.exchanges.index(step) + 1
    return Attention(trial, number, sentences / total, facts / total)


class AttentionJob(Job[Attention]):
    def __init__(self, model: Model, trials: Sequence[Trial]) -> None:
        self._model, self.trials = model, tuple(trials)
        super().__init__()

    def _work(self) -> Iterator[Attention]:
        return filter(None, (attention_of(self._model, each, self._watch) for each in self.trials))
