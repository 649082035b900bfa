"""What to ask a model about a query, and what its replies come to. Nothing here sees the truth."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from graphinsight_core.errors import UNSCORED, InputError, Status
from graphinsight_core.methods.layout import Layout
from graphinsight_core.methods.prompts import (
    Prompt,
    attention_by_position,
    build_prompt,
    reading_of,
    second_turn,
)
from graphinsight_core.methods.retrieval import guess
from graphinsight_core.models.protocol import Completion
from graphinsight_core.reasoning import split_reasoning
from graphinsight_core.tasks.answers import Answer, is_wordy, write_answer
from graphinsight_core.tasks.query import Query, Reading, follow
from graphinsight_core.tasks.replies import read_reply
from graphinsight_core.tasks.restating import holds_a_value, read_restatement
from graphinsight_core.tasks.task import Plan

STOPPED = "Stopped before the answer was complete."
_LIST_END = re.compile(r"\](?!\]|,? ?(and )?\[)")
_NOT_RESTATED = "This model cannot be trusted to restate it, so it was not asked to."
# Tells whether the model restates faithfully, or gives the failure that kept this from being known.
Faithfulness = Callable[[], bool | Completion]


@dataclass(frozen=True)
class Exchange:
    """One prompt, its reply, and what was read from that."""

    prompt: Prompt
    completion: Completion
    answer: Answer | None
    status: Status
    note: str

    @property
    def reply(self) -> str:
        return self.completion.prefill + self.completion.text

    @property
    def confidence(self) -> float:
        """The probability of the answer's first word or digit; 0 where the model gave none."""
        written = "" if self.answer is None else write_answer(self.answer)
        options = zip(self.prompt.query.options, self.completion.probabilities, strict=False)
        return next((share for option, share in options if written.startswith(option)), 0.0)

    @property
    def said(self) -> str:
        """The reply as it is put before the model again: with no thinking, and not half a word."""
        said = split_reasoning(self.reply)[1].strip() if self.completion.text.strip() else ""
        is_cut_off = said and self.completion.ending == "cut_off"
        return f"{said.rpartition(' ')[0]} [cut off here]" if is_cut_off else said


@dataclass(frozen=True)
class Attempt:
    """All that one method did to answer: one question or a plan's steps, in a turn or two each."""

    answer: Answer | None
    status: Status
    note: str
    exchanges: tuple[Exchange, ...] = ()
    plan: Plan | None = None
    by_code: bool = False  # no model was asked


def exchange(prompt: Prompt, completion: Completion, earlier: Sequence[Exchange] = ()) -> Exchange:
    """A second turn is checked against the reply that it restates, which is among `earlier`."""
    if not (prompt.is_second_turn and completion.ending in ("done", "cut_off")):
        return Exchange(prompt, completion, *_read(prompt.query, completion))
    said = next(step.said for step in earlier if step.prompt.query == prompt.query)
    is_whole = completion.ending == "done"
    answer = read_restatement(prompt.query, said, completion.text) if is_whole else None
    if answer is None:
        return Exchange(
            prompt, completion, None, "unreadable", "It restated no answer of the reply's."
        )
    return Exchange(prompt, completion, answer, "ok", completion.note)


def _read(query: Query, completion: Completion) -> tuple[Answer | None, Status, str]:
    ending, text = completion.ending, completion.text
    if ending == "stopped":
        return None, "error", STOPPED
    if ending == "error" or ending == "too_long":
        return None, ending, completion.note
    if query.points:
        return None, "ok", completion.note
    # The task's own prefill marks the answer, as "Answer:" does in a reply that had none.
    prefilled = _continues_prefill(query, completion)
    opening = "Answer: [" if query.prefill.endswith("[") and "]" in text else "Answer: "
    is_cut_off = ending == "cut_off"
    answer = read_reply(query, opening + text if prefilled else text, is_cut_off=is_cut_off)
    if answer is None and prefilled and query.is_of_a_part and (end := _LIST_END.search(text)):
        # A piece has room for its list alone. Left unread, it would pass for "nothing here".
        answer = read_reply(query, opening + text[: end.end()])
    if is_cut_off and (answer is None or not prefilled):
        return None, "cut_off", "The reply ran out of tokens before it gave a whole answer."
    if not text.strip():
        return None, "unreadable", "The reply was empty."
    if answer is None and query.task:
        return None, "unreadable", "No answer could be read from the reply."
    return answer, "ok", completion.note


def _continues_prefill(query: Query, completion: Completion) -> bool:
    return bool(completion.prefill) and completion.prefill.rstrip() == query.prefill.rstrip()


def _wants_second_turn(step: Exchange, plan: Plan | None) -> bool:
    """Whether the reply may hold an answer that the plain reader could not take from it."""
    query = step.prompt.query
    if step.prompt.is_second_turn or not (query.task and step.said) or step.status in UNSCORED:
        return False
    if step.status == "ok":
        return is_wordy(query.kind, step.answer)
    if step.status == "cut_off" and step.reply.count("[") > step.reply.count("]"):
        return False  # a list that runs on is not repaired
    # Most pieces lack what is asked, and say so in words that hold no answer.
    return not (plan and plan.may_find_nothing) or holds_a_value(query, step.completion.text)


def _final_turns(steps: Sequence[Exchange]) -> dict[Query, Exchange]:
    """Each query's last exchange. A second turn that gave no answer leaves the first standing."""
    counted = (s for s in steps if not s.prompt.is_second_turn or s.status in ("ok", "error"))
    return {step.prompt.query: step for step in counted}


def attempt_by_code(layout: Layout, query: Query) -> Attempt | None:
    """For a method that needs no model; None for any other."""
    if layout.logged:
        step = exchange(build_prompt(layout, query), Completion(layout.logged.text, "done"))
        return Attempt(step.answer, step.status, step.note, (step,))
    if (read := layout.method.reader) is None:
        return None
    if not query.is_known_task:
        return Attempt(None, "unreadable", "Code can answer only a known task.", by_code=True)

    def answered(prompt: Prompt) -> Exchange:
        answer = read(layout, prompt.query, prompt.facts)
        text = "" if answer is None else write_answer(answer)
        return Exchange(prompt, Completion(text, "done", "", "", 0, 0, 0), answer, "ok", "")

    steps: tuple[Exchange, ...] = ()
    while isinstance(move := next_move(layout, query, steps), list):
        steps += tuple(map(answered, move))
    answer = guess(query) if move.answer is None else move.answer
    is_settled = all(
        step.prompt.facts.suffice or step.answer != guess(step.prompt.query) for step in steps
    )
    note = "" if is_settled else "The facts did not settle it, so this rests on a fixed guess."
    return Attempt(answer, "ok", note, steps, move.plan, by_code=True)


def next_move(
    layout: Layout,
    query: Query,
    steps: tuple[Exchange, ...],
    is_faithful: Faithfulness = lambda: False,
) -> Attempt | list[Prompt]:
    """The finished attempt, or what has to be asked next."""
    latest = {step.prompt.query: step for step in steps}.values()
    plan = layout.method.plan_for(query)
    if unread := [step for step in latest if _wants_second_turn(step, plan)]:
        if isinstance(faithful := is_faithful(), Completion):
            return Attempt(*_read(query, faithful), steps, plan)
        if faithful:
            return [second_turn(step.prompt.query, step.said) for step in unread]
    move: Attempt | list[Query] = [query]
    if plan:
        move = _advance(plan, layout, query, steps)
    elif final := _final_turns(steps).get(query):
        move = Attempt(final.answer, final.status, final.note, steps)
    if unread and isinstance(move, Attempt) and move.status in ("unreadable", "cut_off"):
        return replace(move, note=f"{move.note} {_NOT_RESTATED}")
    try:
        return move if isinstance(move, Attempt) else [build_prompt(layout, each) for each in move]
    except InputError as too_big:  # a description too big even to be written
        return Attempt(None, "too_long", str(too_big))


def _reading(layout: Layout, step: Exchange) -> Reading:
    if not step.prompt.query.points:
        return reading_of(layout, step.prompt.query, step.answer, step.confidence)
    levels = attention_by_position(layout, step.completion.attention)
    return Reading(None, attention=tuple(levels.items()))


def _advance(
    plan: Plan, layout: Layout, query: Query, steps: tuple[Exchange, ...]
) -> Attempt | list[Query]:
    """Follows a plan as far as the answers so far take it."""
    final = _final_turns(steps)
    may_lack = plan.may_find_nothing and any(step.status == "ok" for step in final.values())
    # A server's failure comes first: it makes the whole attempt unscored rather than zero.
    for step in sorted(final.values(), key=lambda step: step.status != "error"):
        if step.status in UNSCORED or not (step.status == "ok" or may_lack):
            where = "" if step.status == "error" else f"Step {steps.index(step) + 1}: "
            return Attempt(None, step.status, where + step.note, steps, plan)
    known = {asked: _reading(layout, step) for asked, step in final.items()}
    matcher = layout.method.matcher
    match_names = partial(matcher, layout) if matcher else None
    answer = follow(plan, query, known, len(layout.order), match_names)
    if isinstance(answer, list):
        if (needed := len(final) + len(answer)) <= plan.most_steps:
            return answer
        note = f"The agent needed {needed} steps or more, and may take {plan.most_steps}."
        return Attempt(None, "cut_off", note, steps, plan)
    if answer is None:
        note = "The steps' answers left nothing to choose from."
        return Attempt(None, "unreadable", note, steps, plan)
    warning = next((s.note for s in final.values() if s.note and s.status == "ok"), "")
    return Attempt(answer, "ok", warning, steps, plan)
