"""Samples that the user gives whole: their own questions, each with its truth."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from graphinsight_core.datasets.sample import Sample, Source
from graphinsight_core.tasks.answers import plain_words, write_answer


@dataclass(frozen=True)
class GivenSamples(Source):
    count: int
    tasks: tuple[str, ...]
    kind: Literal["given"] = "given"

    @classmethod
    def of(cls, samples: Sequence[Sample]) -> "GivenSamples":
        tasks = (sample.question.query.task for sample in samples)
        return cls(len(samples), tuple(dict.fromkeys(task.key for task in tasks if task)))

    def samples(self, given: Sequence[Sample] = ()) -> Iterator[Sample]:
        return iter(given)

    @property
    def most_samples(self) -> int:
        return self.count

    @property
    def details(self) -> dict[str, str]:
        return {"own questions": f"{self.count:,}"}

    def would_repeat(self, stored: Iterable[Sample], given: Sequence[Sample]) -> bool:
        return list(map(_as_given, stored)) == list(map(_as_given, given))


def _as_given(sample: Sample) -> tuple[object, ...]:
    """What the user wrote, less what was worked out from it, which a new release may change."""
    question = sample.question
    assert question.truth is not None
    evidence = () if question.is_evidence_suggested else question.evidence
    truth = plain_words(write_answer(question.truth))  # alike for a node and a list of one
    return sample.graph.fingerprint, question.text, truth, evidence
