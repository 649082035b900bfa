"""Where the model's retrieval heads pointed for a question. It is a pointer, and no proof."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.answering import Exchange, exchange
from graphinsight_core.evaluation.job import Job
from graphinsight_core.evaluation.trials import Trial
from graphinsight_core.methods.curve import Floats
from graphinsight_core.methods.prompts import attention_by_position, build_prompt, description
from graphinsight_core.methods.reread import picked_by
from graphinsight_core.models.protocol import Model, Watch


@dataclass(frozen=True, eq=False)
class Attention:
    trial: Trial
    shares: Floats  # by position in the layout
    picked: frozenset[int]  # edges

    @classmethod
    def of(cls, trial: Trial, looks: Sequence[Exchange]) -> "Attention":
        """An answer in steps has a look at the whole description for each."""
        layout = trial.layout
        shares, picked = np.zeros(len(layout.order)), list[int]()
        for look in looks:
            levels = attention_by_position(layout, look.completion.attention)
            shares[list(levels)] += np.exp(list(levels.values())) / len(looks)
            picked += picked_by(levels, look.prompt.query)
        return cls(trial, shares, frozenset(layout.order[picked].tolist()))

    @property
    def finding(self) -> str:
        evidence, is_right = self.trial.question.evidence, self.trial.grade.exact
        found = len(self.picked.intersection(evidence))
        if not evidence or is_right is None:
            return "It is not known which sentences decide this answer, or whether it is right."
        if found == len(evidence):
            ending = "and answered rightly" if is_right else "and said something else"
            return f"It found the {'facts' if evidence[1:] else 'fact'}, {ending}."
        said = (
            f"It found {found} of the {len(evidence)} facts" if found else "It never found the fact"
        )
        return f"{said}, though its answer is right." if is_right else f"{said}."


def recorded_attention(trial: Trial) -> Attention | None:
    """For a method that asked the heads itself."""
    steps = trial.attempt.exchanges
    looks = [step for step in steps if step.completion.attention]
    return Attention.of(trial, looks) if looks else None


def can_point(trial: Trial) -> bool:
    """Whether the question was put directly, and of the whole description."""
    steps, layout = trial.attempt.exchanges, trial.layout
    is_direct = bool(steps and len(layout.order)) and not trial.attempt.plan
    return is_direct and description(layout).text in steps[0].prompt.description.text


def attention_of(model: Model, trial: Trial, watch: Watch) -> Attention | None:
    """None if the work was stopped. Raises InputError."""
    prompt = build_prompt(trial.layout, replace(trial.question.query, points=True, options=()))
    (made,) = model.in_precision(trial.model.precision).complete([prompt.as_text()], watch)
    if made.ending in ("error", "too_long"):
        raise InputError(made.note)
    return Attention.of(trial, [exchange(prompt, made)]) if made.attention else None


class AttentionJob(Job[Attention]):
    def __init__(self, model: Model, trials: Sequence[Trial]) -> None:
        def work(watch: Watch) -> Iterator[Attention]:
            return filter(None, (attention_of(model, trial, watch) for trial in trials))

        super().__init__(work)
