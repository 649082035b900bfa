"""Keeping a model busy: every prompt that is ready goes into its one queue."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from time import perf_counter
from typing import Generic, TypeVar

from graphinsight_core.evaluation.answering import (
    Attempt,
    Exchange,
    attempt_by_code,
    exchange,
    next_move,
)
from graphinsight_core.evaluation.faithfulness import is_faithful
from graphinsight_core.methods.layout import Layout
from graphinsight_core.methods.prompts import Prompt
from graphinsight_core.methods.table import obstacle_for
from graphinsight_core.models.protocol import Completion, Model, PromptQueue, Watch
from graphinsight_core.tasks.query import Query

Key = TypeVar("Key")
_FIRST_FEW = 8  # a server gets only these until it has answered one, so a dead one costs little


@dataclass(eq=False)
class Pending(Generic[Key]):
    """One query on its way to an answer. `key` is the caller's, to know it by when it ends."""

    key: Key
    layout: Layout
    query: Query
    steps: tuple[Exchange, ...] = ()
    sent: dict[int, Prompt] = field(default_factory=dict)  # by their numbers in the queue
    replies: dict[int, Completion] = field(default_factory=dict)  # to those, so far
    seconds: float = 0.0  # its share of the time spent waiting for the model


class Scheduler(Generic[Key]):
    """Iterate over it to get attempts as they end. It holds only those that are under way.

    A query's next prompts are sent as soon as its own replies are in, whatever the others do.
    `take` gives the next query to start on, or None while there is none.
    """

    def __init__(
        self, model: Model, take: Callable[[], Pending[Key] | None], watch: Watch, most: int | None
    ) -> None:
        self._model, self._take, self._watch = model, take, watch
        self._most = most or model.batching.questions
        self._is_alive = model.batching.by_description
        self._next: Pending[Key] | None = None
        self._under_way: set[Pending[Key]] = set()
        self._awaited: dict[int, Pending[Key]] = {}  # by the number of each prompt that was sent
        self._numbers = count()
        self._ended: list[tuple[Pending[Key], Attempt]] = []

    def __iter__(self) -> Iterator[list[tuple[Pending[Key], Attempt]]]:
        with self._model.open_queue(self._watch) as queue:
            while True:
                self._start_more(queue)
                if self._ended:
                    ended, self._ended = self._ended, []
                    yield ended
                elif self._awaited:
                    self._take_replies(queue)
                else:
                    return

    def _start_more(self, queue: PromptQueue) -> None:
        most = self._most if self._is_alive else min(self._most, _FIRST_FEW)
        while max(len(self._under_way), len(self._ended)) < most:
            if (following := self._next or self._take()) is None:
                return
            current = next(iter(self._under_way), following)
            if self._model.batching.by_description and current.layout is not following.layout:
                self._next = following
                return
            self._next = None
            self._advance(following, queue)

    def _take_replies(self, queue: PromptQueue) -> None:
        started = perf_counter()
        replies = queue.next_replies()
        seconds = (perf_counter() - started) / len(replies)
        for number, completion in replies.items():
            pending = self._awaited.pop(number)
            pending.replies[number] = completion
            pending.seconds += seconds
            self._is_alive |= completion.ending != "error"
            if len(pending.replies) == len(pending.sent):
                sent, earlier = pending.sent.items(), pending.steps
                pending.steps += tuple(exchange(p, pending.replies[n], earlier) for n, p in sent)
                self._advance(pending, queue)

    def _advance(self, pending: Pending[Key], queue: PromptQueue) -> None:
        layout, query = pending.layout, pending.query
        faithful = partial(is_faithful, self._model, self._watch)
        obstacle = obstacle_for(layout.method, self._model)
        unasked = Attempt(None, "error", obstacle) if obstacle else attempt_by_code(layout, query)
        move = unasked or next_move(layout, query, pending.steps, faithful)
        if isinstance(move, Attempt):
            self._under_way.discard(pending)
            self._ended.append((pending, move))
            return
        self._under_way.add(pending)
        pending.sent, pending.replies = {next(self._numbers): prompt for prompt in move}, {}
        for number, prompt in pending.sent.items():
            self._awaited[number] = pending
            queue.put(number, prompt.as_text())
