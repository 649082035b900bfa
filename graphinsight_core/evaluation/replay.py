"""Stored trials brought back: whole, or as replies to any prompt that is the same to the letter."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from graphinsight_core.encodings.lines import Line, Section
from graphinsight_core.evaluation.answering import Attempt, Exchange
from graphinsight_core.evaluation.own_functions import Scorer, scored_by
from graphinsight_core.evaluation.trials import Case, Trial, answer_case
from graphinsight_core.methods.layout import Extent, Facts, Layout
from graphinsight_core.methods.prompts import ReplyRules, build_prompt
from graphinsight_core.models.protocol import (
    NO_MODEL,
    Completion,
    Model,
    ModelInfo,
    PromptSize,
    PromptText,
    Watch,
)
from graphinsight_core.store.records import StepRecord, restore_answer, restore_query, step_prompt
from graphinsight_core.store.runs import Run, cached_by_run
from graphinsight_core.store.trials import entries, load_entry
from graphinsight_core.tasks.answers import Grade

_NOT_RECORDED = Completion("", "error", note="This prompt was not recorded.")


def load_trial(run: Run, trial_id: int, scorer: Scorer | None = None) -> Trial:
    """A trial with its prompts, replies and grade as recorded. Raises InputError for a bad id."""
    dataset, entry = load_entry(run, int(trial_id))
    question = scored_by(scorer, dataset.sample(0))
    record, answer = entry.trial, restore_answer(entry.trial.answer)
    layout = dataset.layout(0, run.variants[entry.variant])
    if tuple(layout.order.tolist()) != entry.order:  # recorded by a version that ordered otherwise
        layout = replace(layout, order=np.array(entry.order, dtype=np.intp))
    steps = tuple(_restore_step(layout, entry.description, step) for step in record.steps)
    plan = layout.method.plan_for(question.query) if record.by_agent else None
    trial = Trial(
        layout,
        question,
        record.model,
        Attempt(answer, record.status, record.note, steps, plan, record.model == NO_MODEL),
        Grade(
            answer, record.score, record.exact, frozenset(record.missed), frozenset(record.invented)
        ),
        record.answer_retrieved,
        record.seconds,
    )
    if not entry.overruled:
        return trial
    grade = replace(trial.grade, score=entry.score, exact=entry.exact)
    return replace(trial, grade=grade, machine_grade=f"{trial.verdict}, scoring {record.score:.2f}")


def _restore_step(layout: Layout, description: str, step: StepRecord) -> Exchange:
    """A store keeps text, so the prompt is built again for its lines to know their edges."""
    sent, reply = (
        step_prompt(description, step),
        ReplyRules(step.prefill, step.max_tokens, step.stop),
    )
    prompt = build_prompt(layout, restore_query(layout.graph, step.query))
    prompt = replace(prompt, question=step.question, reply=reply)
    prompt = replace(prompt, is_second_turn=step.second_turn, form=step.form, chat=sent.messages)
    if prompt.text != sent.text:  # worded otherwise then: what was sent stands, with no edges
        extent: Extent = "whole" if step.described else "none"
        facts = Facts(_plain(sent.facts), step.retrieved_degrees, step.retrieved_edges, extent)
        prompt = replace(prompt, description=_plain(sent.description), facts=facts, piece=Section())
    return Exchange(prompt, step.completion, restore_answer(step.answer), step.status, step.note)


def _plain(text: str) -> Section:
    return Section.of(Line(text)) if text else Section()


class Replay(Model):
    """Stands in a model's place, and says nothing that the model did not say."""

    abilities = frozenset({"attention"})

    def __init__(self, run: Run) -> None:
        self._info = run.model
        self.replies = {
            step_prompt(entry.description, step): step.completion
            for entry in entries(run)
            if entry.trial.calls  # `lookup` answers the prompts of `calibrated`, but by code
            for step in entry.trial.steps
        }

    @property
    def info(self) -> ModelInfo:
        return self._info

    def measure(self, prompt: PromptText) -> PromptSize:
        return PromptSize(self.replies.get(prompt, _NOT_RECORDED).prompt_tokens or 0, None, True)

    def complete(
        self, prompts: Sequence[PromptText], watch: Watch | None = None
    ) -> list[Completion]:
        return [self.replies.get(prompt, _NOT_RECORDED) for prompt in prompts]


@cached_by_run(4)
def _replay(run: Run) -> Replay:
    return Replay(run)


def recorded_trial(run: Run, case: Case) -> Trial | None:
    """None unless the run holds a reply to every prompt that the case takes."""
    trial = answer_case(_replay(run), case)
    is_whole = trial.attempt.exchanges and trial.attempt.status != "error"
    return trial if is_whole else None
