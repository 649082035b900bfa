"""Samples that the user gives whole: their own questions, graphs, prompts and logs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from graphinsight_core.datasets.sample import Sample, Source
from graphinsight_core.methods.layout import Method
from graphinsight_core.methods.table import LOGGED
from graphinsight_core.tasks.answers import plain_words, write_answer


@dataclass(frozen=True)
class GivenSamples(Source):
    has_users_order, has_solvers = True, False
    count: int
    tasks: tuple[str, ...]
    prompts: int = 0  # how many have a prompt of the user's
    has_replies: bool = False
    kind: Literal["given"] = "given"

    @classmethod
    def of(cls, samples: Sequence[Sample]) -> "GivenSamples":
        tasks = (
            each.task or (task.key if (task := each.question.query.task) else "")
            for each in samples
        )
        prompts = sum(each.prompt is not None for each in samples)
        has_replies = all(each.logged is not None for each in samples)
        return cls(len(samples), tuple(dict.fromkeys(tasks)), prompts, has_replies)

    @property
    def usual_methods(self) -> tuple[str, ...]:
        if self.has_replies:
            return (LOGGED.key,)
        return ("raw", "reorder_only" if self.prompts else "graphinsight")

    def obstacle(self, method: Method) -> str:
        if method.is_logged:
            return "" if self.has_replies else super().obstacle(method)
        if self.prompts and (added := method.adds_to_a_prompt):
            return (
                f"it {added}, while in your own prompts only the facts' order may change. "
                "Use raw, reorder_only or another order"
            )
        return ""

    def samples(self, given: Sequence[Sample] = ()) -> Iterator[Sample]:
        return iter(given)

    @property
    def most_samples(self) -> int:
        return self.count

    @property
    def details(self) -> dict[str, str]:
        return {"own samples": f"{self.count:,}"}

    def would_repeat(self, stored: Iterable[Sample], given: Sequence[Sample]) -> bool:
        return all(
            _as_given(old) == _as_given(new) and old.logged in (None, new.logged)
            for old, new in zip(stored, given, strict=True)
        )


def _as_given(sample: Sample) -> tuple[object, ...]:
    """What the user wrote, less what was worked out from it, which a new release may change."""
    question = sample.question
    assert question.truth is not None
    evidence = () if question.is_evidence_suggested else question.evidence
    truth = plain_words(write_answer(question.truth))  # alike for a node and a list of one
    return sample.graph.fingerprint, sample.prompt, question.text, truth, evidence
