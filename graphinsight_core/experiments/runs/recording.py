"""From the program's own types to records, and back."""

import re
import time
from dataclasses import replace
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any

import numpy as np

from graphinsight_core.encodings.lines import Line, Section
from graphinsight_core.experiments.answering import Attempt, Exchange
from graphinsight_core.experiments.runs.records import (
    Entry,
    GraphRecord,
    PlainAnswer,
    QueryRecord,
    QuestionRecord,
    StepRecord,
    TrialRecord,
)
from graphinsight_core.experiments.runs.settings import Variant
from graphinsight_core.experiments.trials import Trial
from graphinsight_core.graphs.generators import Recipe
from graphinsight_core.graphs.graph import Edge, Graph
from graphinsight_core.methods.layout import Extent, Facts, Layout, lay_out
from graphinsight_core.methods.prompts import Prompt, ReplyRules, build_prompt
from graphinsight_core.methods.table import find_method
from graphinsight_core.models.protocol import ModelInfo, PromptText
from graphinsight_core.tasks.answers import Grade, in_order
from graphinsight_core.tasks.query import Query, vocabulary_of
from graphinsight_core.tasks.questions import Question
from graphinsight_core.tasks.table import STEP_TASKS

_SNAPSHOT = re.compile(r"models--(.+?)--(.+?)[/\\]snapshots")


def without_folders(name: str) -> str:
    """A name that is a path on someone's computer loses all but its last part.

    >>> without_folders("/home/ann/models/tiny/"), without_folders("HuggingFaceTB/SmolLM2")
    ('tiny', 'HuggingFaceTB/SmolLM2')
    """
    path = PureWindowsPath(name)  # it reads both kinds of slash
    if not (path.is_absolute() or PurePosixPath(name).is_absolute() or name.startswith("~")):
        return name
    cached = _SNAPSHOT.search(name)
    return "/".join(cached.groups()) if cached else path.name


def public_model(model: ModelInfo) -> ModelInfo:
    return replace(model, name=without_folders(model.name))


def public_note(note: str, model: ModelInfo) -> str:
    return note and note.replace(model.name, without_folders(model.name))


def record_graph(graph: Graph, recipe: Recipe | None = None) -> GraphRecord:
    return GraphRecord(
        without_folders(graph.name), graph.directed, graph.nodes, graph.edges, recipe
    )


def restore_graph(record: GraphRecord) -> Graph:
    edges = tuple(Edge(*edge) for edge in record.edges)
    return Graph(record.nodes, edges, record.directed, record.name)


def record_question(graph: int, question: Question) -> QuestionRecord:
    ties = tuple(sorted(question.ties))
    query, truth = _record_query(question.query), _record_answer(question.truth)
    return QuestionRecord(graph, query, truth, ties, question.evidence)


def restore_question(graph: Graph, record: QuestionRecord) -> Question:
    query, truth = _restore_query(graph, record.query), restore_answer(record.truth)
    return Question(query, truth, record.evidence, frozenset(record.ties))


def record_trial(trial_id: int, trial: Trial) -> Entry:
    made, grade = trial.attempt, trial.grade
    record = TrialRecord(
        id=trial_id,
        recorded=int(time.time()),
        model=public_model(trial.model),
        status=made.status,
        note=public_note(made.note, trial.model),
        answer=_record_answer(grade.answer),
        score=grade.score,
        exact=grade.exact,
        missed=_record_answer(grade.missed),
        invented=_record_answer(grade.invented),
        answer_retrieved=trial.answer_retrieved,
        by_agent=made.plan is not None,
        seconds=round(trial.seconds, 4),
        steps=tuple(_record_step(step, trial.model) for step in made.exchanges),
    )
    description = max((step.prompt.description.text for step in made.exchanges), default="")
    return Entry(record, description, tuple(trial.layout.order.tolist()))


def restore_trial(graph: Graph, question: Question, variant: Variant, entry: Entry) -> Trial:
    record, answer = entry.trial, restore_answer(entry.trial.answer)
    layout = lay_out(graph, find_method(variant.method), variant.settings)
    if tuple(layout.order.tolist()) != entry.order:  # recorded by a version that ordered otherwise
        layout = replace(layout, order=np.array(entry.order, dtype=np.intp))
    steps = tuple(_restore_step(layout, entry.description, step) for step in record.steps)
    plan = layout.method.plan_for(question.query) if record.by_agent else None
    return Trial(
        graph,
        layout,
        question,
        record.model,
        Attempt(answer, record.status, record.note, steps, plan),
        Grade(
            answer, record.score, record.exact, frozenset(record.missed), frozenset(record.invented)
        ),
        record.answer_retrieved,
        record.seconds,
    )


def _record_answer(answer: Any) -> Any:
    return tuple(in_order(answer)) if isinstance(answer, frozenset) else answer


def restore_answer(answer: PlainAnswer | None) -> Any:
    return frozenset(answer) if isinstance(answer, tuple) else answer


def _record_query(query: Query) -> QueryRecord:
    assert query.task, "a run has no typed questions"
    return QueryRecord(
        query.task.key, query.nodes, query.k, query.text, query.stem, query.options, query.piece
    )


def _restore_query(graph: Graph, record: QueryRecord) -> Query:
    task = STEP_TASKS[record.task]
    return Query(
        vocabulary_of(graph),
        record.text,
        record.nodes,
        task,
        record.k,
        record.stem,
        record.options,
        record.piece,
    )


def _record_step(step: Exchange, model: ModelInfo) -> StepRecord:
    facts, sent = step.prompt.facts, step.prompt.as_text()
    return StepRecord(
        _record_query(step.prompt.query),
        *(facts.degrees, facts.edges, sent.facts, sent.question, *step.prompt.reply),
        replace(step.completion, note=public_note(step.completion.note, model)),
        _record_answer(step.answer),
        step.status,
        public_note(step.note, model),
        described=bool(sent.description),
    )


def step_prompt(description: str, step: StepRecord) -> PromptText:
    parts = (description if step.described else "", step.facts, step.question)
    return PromptText(*parts, step.stem, step.max_tokens, step.stop, step.query.options)


def _restore_step(layout: Layout, description: str, step: StepRecord) -> Exchange:
    """A store keeps text, so the prompt is built again for its lines to know their edges."""
    prompt = build_prompt(layout, _restore_query(layout.graph, step.query))
    sent = step_prompt(description, step)
    if prompt.text != sent.text:  # worded otherwise then: what was sent stands, with no edges
        extent: Extent = "whole" if step.described else "none"
        facts = Facts(_plain(sent.facts), step.retrieved_degrees, step.retrieved_edges, extent)
        prompt = Prompt(
            prompt.query, _plain(sent.description), facts, Section(), sent.question, prompt.reply
        )
    prompt = replace(prompt, reply=ReplyRules(step.stem, step.max_tokens, step.stop))
    return Exchange(prompt, step.completion, restore_answer(step.answer), step.status, step.note)


def _plain(text: str) -> Section:
    return Section.of(Line(text)) if text else Section()
