"""From records to the store's rows, with the figures that its tables are sorted and split by."""

import hashlib
import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from statistics import fmean
from typing import Any

from graphinsight_core.experiments.runs.graphsqa import Dataset
from graphinsight_core.experiments.runs.recording import restore_answer
from graphinsight_core.experiments.runs.records import Entry, QuestionRecord, TrialRecord, dump
from graphinsight_core.methods.placement import Regions
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.tasks.answers import Grade, grade_answer

Row = tuple[Any, ...]
# A set is seldom the answer twice, so trying more than the commonest costs time and gains little.
_CONSTANT_SETS, _CONSTANT_VALUES = 20, 300


@dataclass(frozen=True, slots=True)
class TrialRows:
    id: int
    scored: bool
    figures: Row
    details: Row
    texts: tuple[tuple[bytes, bytes], ...]  # each hash with its text


def pack(value: object) -> bytes:
    return zlib.compress(dump(value).encode())


@lru_cache(maxsize=64)
def _shared(value: str | tuple[int, ...]) -> tuple[bytes, bytes]:
    body = dump(value).encode()
    return hashlib.sha256(body).digest()[:16], zlib.compress(body)


def storable(text: str) -> str:
    """SQLite takes no lone surrogate, which an undecodable file name or a reply may hold."""
    return text.encode(errors="replace").decode()


def graph_rows(dataset: Dataset) -> list[Row]:
    return [
        (number, storable(graph.name), len(graph.nodes), len(graph.edges), pack(graph))
        for number, graph in enumerate(dataset.graphs)
    ]


def question_rows(dataset: Dataset) -> list[Row]:
    contents = [_shared(dump([g.directed, g.nodes, g.edges]))[0] for g in dataset.graphs]
    constants = _constant_grades(dataset.questions)
    rows = []
    for number, question in enumerate(dataset.questions):
        # The same in any run that asks this of this graph, so that runs can be paired.
        digest = hashlib.sha256(contents[question.graph] + dump(question.query.text).encode())
        about = (number, question.graph, question.query.task, len(question.evidence))
        rows.append((*about, *constants[number], int(digest.hexdigest()[:15], 16), pack(question)))
    return rows


def _constant_grades(questions: Sequence[QuestionRecord]) -> dict[int, tuple[float, bool]]:
    """Each question's score and exact match under the answer that does best on its whole task."""
    by_task = defaultdict(list)
    for number, question in enumerate(questions):
        truth = restore_answer(question.truth)
        by_task[question.query.task].append((number, truth, frozenset(question.ties)))
    grades = {}
    for asked in by_task.values():
        limit = _CONSTANT_SETS if isinstance(asked[0][1], frozenset) else _CONSTANT_VALUES
        tried: list[list[Grade]] = [
            [grade_answer(constant, truth, ties) for _, truth, ties in asked]
            for constant, _ in Counter(truth for _, truth, _ in asked).most_common(limit)
        ]
        scores = max(([grade.score or 0.0 for grade in row] for row in tried), key=sum)
        matches = max(([bool(grade.exact) for grade in row] for row in tried), key=sum)
        for (number, *_), score, exact in zip(asked, scores, matches, strict=True):
            grades[number] = (score, exact)
    return grades


def trial_rows(entry: Entry, evidence: Sequence[int], settings: MethodSettings) -> TrialRows:
    trial = entry.trial
    retrieved = {edge for step in trial.steps for edge in step.retrieved_edges}
    figures = (
        *(trial.status, trial.score, trial.exact, trial.answer_retrieved),
        len(retrieved.intersection(evidence)) / len(evidence) if evidence else None,
        *_standing(evidence, entry.order, settings),
        *(token_count(trial, kind) for kind in ("prompt", "cached", "reply")),
        *(len(trial.steps), trial.recorded),
    )
    texts = (_shared(entry.description), _shared(entry.order))
    details = (texts[0][0], texts[1][0], pack(trial))
    return TrialRows(trial.id, trial.status != "error", figures, details, texts)


def token_count(trial: TrialRecord, kind: str) -> int | None:
    counts = [getattr(step.completion, f"{kind}_tokens") for step in trial.steps]
    return None if not counts or None in counts else sum(counts)


def _standing(
    evidence: Sequence[int], order: tuple[int, ...], settings: MethodSettings
) -> tuple[float | None, str | None]:
    if not evidence:
        return None, None
    wanted = set(evidence)
    positions = [position for position, edge in enumerate(order) if edge in wanted]
    regions = _regions(len(order), settings)
    first, last = regions.at(positions[0]), regions.at(positions[-1])
    return (fmean(positions) + 0.5) / len(order), first if first == last else "spread"


_regions = lru_cache(maxsize=64)(Regions.of)
