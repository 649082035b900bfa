"""Getting a model's answer to a query. Nothing here sees the truth."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from queue import SimpleQueue
from threading import Thread
from time import perf_counter
from typing import NamedTuple

from graphinsight_core.errors import InputError
from graphinsight_core.methods.layout import Layout
from graphinsight_core.methods.prompts import Prompt, build_prompt, piece_count
from graphinsight_core.models.protocol import Completion, Model, PromptText, Watch
from graphinsight_core.records.format import Status
from graphinsight_core.tasks.answers import Answer
from graphinsight_core.tasks.query import Query, follow
from graphinsight_core.tasks.replies import read_reply
from graphinsight_core.tasks.task import Plan

STOPPED = "Stopped before the answer was complete."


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
        return self.completion.stem + self.completion.text


@dataclass(frozen=True)
class Attempt:
    """All that one method did to answer: a single exchange, or the steps of the agent's plan."""

    answer: Answer | None
    status: Status
    note: str
    exchanges: tuple[Exchange, ...] = ()
    plan: Plan | None = None


class Settled(NamedTuple):
    """An attempt that has ended, its place among those asked, and its share of the model's time."""

    place: int
    attempt: Attempt
    seconds: float


def attempts(
    model: Model, asked: Sequence[tuple[Layout, Query]], watch: Watch
) -> Iterator[list[Settled]]:
    """Answer in rounds, one call of the model each, and give attempts as they end.

    The agents' plans advance in lockstep. `watch.on_text` numbers the prompts across rounds.
    """
    steps: list[tuple[Exchange, ...]] = [()] * len(asked)
    seconds = [0.0] * len(asked)
    wanted: dict[int, list[Prompt]] = {}  # for the next round, by the place in `asked`

    def move_on(places: Iterable[int]) -> Iterator[list[Settled]]:
        """Gives those of these attempts that have ended, and notes what the others want."""
        moves = {place: _next_move(*asked[place], steps[place]) for place in places}
        wanted.update({place: move for place, move in moves.items() if isinstance(move, list)})
        if ended := [Settled(p, m, seconds[p]) for p, m in moves.items() if isinstance(m, Attempt)]:
            yield ended

    yield from move_on(range(len(asked)))
    sent = 0
    while wanted:
        prompts = dict(sorted(wanted.items()))
        wanted.clear()
        for answered, share in _round(model, prompts, _counting_from(sent, watch)):
            for place, made in answered.items():
                steps[place] += made
                seconds[place] += share * len(made)
            yield from move_on(answered)
        sent += sum(map(len, prompts.values()))


def _round(
    model: Model, prompts: dict[int, list[Prompt]], watch: Watch
) -> Iterator[tuple[dict[int, tuple[Exchange, ...]], float]]:
    """Each place's exchanges once all are answered, with the seconds that a reply has taken."""
    flat = [prompt for own in prompts.values() for prompt in own]
    bounds = pairwise(accumulate(map(len, prompts.values()), initial=0))
    waiting = {place: range(*span) for place, span in zip(prompts, bounds, strict=True)}
    made: dict[int, Exchange] = {}
    started = perf_counter()
    for came in _arrivals(model, [prompt.as_text() for prompt in flat], watch):
        made |= {n: _exchange(flat[n], completion) for n, completion in came.items()}
        ready = [place for place, span in waiting.items() if all(n in made for n in span)]
        answered = {place: tuple(made[n] for n in waiting.pop(place)) for place in ready}
        yield answered, (perf_counter() - started) / len(made)


def _exchange(prompt: Prompt, completion: Completion) -> Exchange:
    return Exchange(prompt, completion, *_read(prompt.query, completion))


def _counting_from(first: int, watch: Watch) -> Watch:
    return replace(watch, on_text=lambda index, text: watch.on_text(first + index, text))


def _read(query: Query, completion: Completion) -> tuple[Answer | None, Status, str]:
    ending, text = completion.ending, completion.text
    if ending == "stopped":
        return None, "error", STOPPED
    if ending == "error" or ending == "too_long":
        return None, ending, completion.note
    # What follows the task's own stem is the answer, whatever the model adds after it.
    stemmed = bool(completion.stem) and completion.stem.rstrip() == query.stem.rstrip()
    opens_list = stemmed and query.stem.endswith("[")
    if ending == "cut_off" and opens_list and query.piece is not None and "]" not in text:
        # There was room for all that a piece can name, so the rest would only be repeats.
        text = text.rpartition(",")[0] + "]"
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


def _next_move(layout: Layout, query: Query, steps: tuple[Exchange, ...]) -> Attempt | list[Prompt]:
    """The finished attempt, or what has to be asked next."""
    plan = layout.method.plan_for(query)
    move: Attempt | list[Query]
    if plan:
        move = _advance(plan, query, steps, piece_count(layout))
    else:
        move = Attempt(steps[0].answer, steps[0].status, steps[0].note, steps) if steps else [query]
    try:
        return move if isinstance(move, Attempt) else [build_prompt(layout, each) for each in move]
    except InputError as too_big:  # a description too big even to be written
        return Attempt(None, "too_long", str(too_big))


def _advance(
    plan: Plan, query: Query, steps: tuple[Exchange, ...], pieces: int
) -> Attempt | list[Query]:
    """Follows a plan as far as the answers so far take it."""
    # A server's failure comes first: it makes the whole attempt unscored rather than zero.
    for step in sorted(steps, key=lambda step: step.status != "error"):
        if step.status != "ok":
            where = "" if step.status == "error" else f"Step {steps.index(step) + 1}: "
            return Attempt(None, step.status, where + step.note, steps, plan)
    answer = follow(plan, query, {step.prompt.query: step.answer for step in steps}, pieces)
    if isinstance(answer, list):
        if (needed := len(steps) + len(answer)) <= plan.most_steps:
            return answer
        note = f"The agent needed {needed} steps or more, and may take {plan.most_steps}."
        return Attempt(None, "cut_off", note, steps, plan)
    if answer is None:
        note = "The steps' answers left no node to choose."
        return Attempt(None, "unreadable", note, steps, plan)
    warning = next((step.note for step in steps if step.note), "")
    return Attempt(answer, "ok", warning, steps, plan)


def _arrivals(
    model: Model, prompts: Sequence[PromptText], watch: Watch
) -> Iterator[dict[int, Completion]]:
    """Gives each completion once, by its prompt's index, with all others that came meanwhile."""
    if len(prompts) == 1:
        yield dict(enumerate(model.complete(prompts, watch)))
        return
    early: SimpleQueue[tuple[int, Completion] | None] = SimpleQueue()
    whole: Future[list[Completion]] = Future()

    def call() -> None:
        try:
            whole.set_result(
                model.complete(prompts, replace(watch, on_done=lambda *d: early.put(d)))
            )
        except BaseException as error:
            whole.set_exception(error)
        early.put(None)

    Thread(target=call, daemon=True).start()
    given: set[int] = set()
    try:
        while None not in (came := [early.get(), *(early.get() for _ in range(early.qsize()))]):
            yield (fresh := dict(filter(None, came)))
            given |= fresh.keys()
    except BaseException:
        watch.stop.set()  # nobody is left to take the replies
        raise
    yield {index: each for index, each in enumerate(whole.result()) if index not in given}
