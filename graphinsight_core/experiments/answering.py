"""Getting a model's answer to a query. Nothing here sees the truth."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from graphinsight_core.experiments.agent import MAX_STEPS, Plan, follow_plan, plan_for
from graphinsight_core.experiments.prompts import build_prompt
from graphinsight_core.method.layout import Layout
from graphinsight_core.method.retrieval import Facts, retrieve
from graphinsight_core.models.protocol import Completion, Model, Prompt, Watch
from graphinsight_core.tasks.answers import Answer
from graphinsight_core.tasks.query import Query
from graphinsight_core.tasks.replies import read_reply

Status = Literal["ok", "unreadable", "cut_off", "too_long", "error"]

STOPPED = "Stopped before the answer was complete."


@dataclass(frozen=True)
class Exchange:
    """One prompt, its reply, and what was read from that."""

    query: Query
    facts: Facts
    prompt: Prompt
    completion: Completion
    answer: Answer | None
    status: Status
    note: str

    @property
    def reply(self) -> str:
        return self.completion.stem + self.completion.text


@dataclass(frozen=True)
class Attempt:
    """All that one method did to answer: a single exchange, or the steps of the agent's plan."""

    answer: Answer | None
    status: Status
    note: str
    exchanges: tuple[Exchange, ...] = ()
    plan: Plan | None = None


def attempt(model: Model, layout: Layout, query: Query, watch: Watch) -> Attempt:
    if layout.method.agent and (plan := plan_for(query)):
        return _attempt_in_steps(model, layout, query, plan, watch)
    (only,) = exchange(model, layout, [query], watch)
    return Attempt(only.answer, only.status, only.note, (only,))


def exchange(
    model: Model, layout: Layout, queries: Sequence[Query], watch: Watch
) -> list[Exchange]:
    """Put queries about one layout to the model together, each with its own retrieval."""
    facts = [retrieve(layout, query.nodes) for query in queries]
    prompts = [build_prompt(layout, *asked) for asked in zip(queries, facts, strict=True)]
    completions = model.complete(prompts, watch)
    return [
        Exchange(query, found, prompt, completion, *_read(query, completion))
        for query, found, prompt, completion in zip(
            queries, facts, prompts, completions, strict=True
        )
    ]


def _read(query: Query, completion: Completion) -> tuple[Answer | None, Status, str]:
    ending, text = completion.ending, completion.text
    if ending == "stopped":
        return None, "error", STOPPED
    if ending == "error" or ending == "too_long":
        return None, ending, completion.note
    # What follows the task's own stem is the answer, whatever the model adds after it.
    stemmed = bool(completion.stem) and completion.stem.rstrip() == query.stem.rstrip()
    opens_list = stemmed and query.stem.endswith("[")
    answer = read_reply(query, f"Answer: {'[' * opens_list}{text}" if stemmed else text)
    finished = stemmed and ("]" in text if opens_list else _has_an_end(text, answer))
    if ending == "cut_off" and not finished:
        return None, "cut_off", "The reply ran out of tokens before it gave a whole answer."
    if answer is None and query.task:
        return None, "unreadable", "No answer could be read from the reply."
    return answer, "ok", completion.note


def _has_an_end(text: str, answer: Answer | None) -> bool:
    """False for a number that was still growing when the tokens ran out."""
    return answer is not None and len(text.split()) > 1


class _PlanFailedError(Exception):
    def __init__(self, status: Status, note: str) -> None:
        self.status, self.note = status, note


def _attempt_in_steps(
    model: Model, layout: Layout, query: Query, plan: Plan, watch: Watch
) -> Attempt:
    steps: dict[str, Exchange] = {}

    def ask_model(queries: Sequence[Query]) -> list[Answer | None]:
        fresh = list({step.text: step for step in queries if step.text not in steps}.values())
        done = len(steps)
        if done + len(fresh) > MAX_STEPS:
            needed = f"needed {done + len(fresh)} steps or more"
            raise _PlanFailedError("cut_off", f"The agent {needed}, and may take {MAX_STEPS}.")
        numbered = replace(watch, on_text=lambda index, text: watch.on_text(done + index, text))
        made = exchange(model, layout, fresh, numbered) if fresh else []
        steps.update((step.query.text, step) for step in made)
        # A server's failure comes first: it makes the whole attempt unscored rather than zero.
        for step in sorted(made, key=lambda step: step.status != "error"):
            if step.status != "ok":
                where = "" if step.status == "error" else f"Step {done + made.index(step) + 1}: "
                raise _PlanFailedError(step.status, where + step.note)
        return [steps[step.text].answer for step in queries]

    try:
        answer = follow_plan(plan, query, ask_model)
    except _PlanFailedError as failure:
        return Attempt(None, failure.status, failure.note, tuple(steps.values()), plan)
    if answer is None:
        note = "The steps' answers left no node to choose."
        return Attempt(None, "unreadable", note, tuple(steps.values()), plan)
    warning = next((step.note for step in steps.values() if step.note), "")
    return Attempt(answer, "ok", warning, tuple(steps.values()), plan)
