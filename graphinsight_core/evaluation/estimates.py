"""What a run will take, and how far it has come, in words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from graphinsight_core.datasets.sample import Sample, Source
from graphinsight_core.evaluation.answering import next_move
from graphinsight_core.methods.layout import lay_out
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.models.protocol import Model, PromptText
from graphinsight_core.run_settings import RunSettings
from graphinsight_core.store.runs import Run

_QUICKLY_DRAWN = 50_000  # samples times the edges of their graphs
_MOST_COUNTED = 120  # trials


@dataclass(frozen=True)
class Estimate:
    questions: int
    trials: int
    is_exact: bool  # else those two are the most that there can be
    tokens: int  # of each trial's first prompts, before any cache
    overflows: bool

    def in_words(self) -> str:
        counts = f"{self.questions:,} questions, {self.trials:,} trials"
        tokens = f"roughly {float(f'{self.tokens:.2g}'):,.0f} prompt tokens before any later steps"
        tokens = tokens if self.tokens or self.overflows else "and no model is needed"
        said = f"{'' if self.is_exact else 'Up to '}{counts}, {tokens}."
        too_long = " Some prompts will be too long for the model, and will go unscored."
        return said + too_long if self.overflows else said


def estimate(settings: RunSettings, model: Model, given: Sequence[Any] = ()) -> Estimate:
    """Count a run's trials, and scale its tokens up from the prompts of a few samples."""
    samples, is_all = _first_samples(settings.source, tuple(given))
    questions, variants = (
        len(samples) if is_all else settings.source.most_samples,
        settings.variants,
    )
    counted = samples[:: 1 + len(samples) * len(variants) // _MOST_COUNTED]
    prompts: list[PromptText] = []
    overflows = False
    for sample in counted:
        for variant in variants:
            # A user's own measure is not to hand here, and no measure changes a prompt's length.
            alike = replace(variant.settings, measure=MethodSettings.measure)
            layout = lay_out(sample.graph, variant.definition(), alike)
            layout = replace(layout, prompt=sample.prompt) if sample.prompt else layout
            move = next_move(layout, sample.question.query, ()) if layout.method.needs_model else []
            if isinstance(move, list):
                prompts += [prompt.as_text() for prompt in move]
            else:
                overflows |= move.status == "too_long"
    tokens = 0.0
    if prompts:
        # The model counts the longest prompt, and the others are taken to be as dense.
        longest = max(prompts, key=lambda prompt: len(prompt.text))
        size = model.measure(longest)
        characters = sum(len(prompt.text) for prompt in prompts) * questions / len(counted)
        tokens = characters * size.tokens / len(longest.text)
        overflows |= size.context is not None and size.tokens >= size.context
    return Estimate(questions, questions * len(variants), is_all, round(tokens), overflows)


@lru_cache(maxsize=4)  # so that a slider's move draws nothing anew
def _first_samples(source: Source, given: tuple[Any, ...]) -> tuple[list[Sample], bool]:
    """As many of a source's samples as are quickly made, and whether that is all of them."""
    samples, edges = list[Sample](), 0
    for sample in source.samples(given):
        if edges > _QUICKLY_DRAWN:
            return samples, False
        samples.append(sample)
        edges += len(sample.graph.edges)
    return samples, True


def in_words(seconds: float) -> str:
    """A duration, no more exactly than an estimate deserves.

    >>> in_words(20), in_words(130), in_words(9000)
    ('under a minute', 'about 2 minutes', 'about 2.5 hours')
    """
    if seconds < 50:
        return "under a minute"
    if seconds < 90:
        return "about a minute"
    if seconds < 5400:
        return f"about {seconds / 60:.0f} minutes"
    hours = seconds / 3600
    return f"about {hours:.2g} hours" if hours < 48 else f"about {hours / 24:,.0f} days"


def progress_in_words(run: Run) -> str:
    parts = [f"{run.done:,} of {run.total:,} trials"]
    if run.failed:
        parts.append(f"{run.failed:,} failed")
    if run.too_long:
        parts.append(f"{run.too_long:,} too long")
    if run.running and run.seconds_left is not None:
        parts.append(f"{in_words(run.seconds_left)} left")
    if run.running and run.activity:
        parts.append(run.activity)
    return " · ".join(parts)
