"""Keeping a server as full as it can bear, and giving up on one that answers nothing."""

import asyncio
from collections import deque
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count, takewhile
from threading import Event
from time import perf_counter

from graphinsight_core.models.protocol import Completion, PromptText
from graphinsight_core.models.server.asking import Asker
from graphinsight_core.models.server.faults import Retries, ServerError

_FEWEST_FAILURES = 3
_ROUNDS_BEFORE_MORE = 4  # of good replies; one request too many can spoil all that are in flight
_CLEAN_UP_SECONDS = 0.5


@dataclass(frozen=True)
class Traffic:
    """The prompts that wait to be sent, and whom to tell what becomes of them."""

    on_reply: Callable[[int, Completion], None]  # while a reply grows, its ending is "stopped"
    on_progress: Callable[[str, float | None], None]
    stop: Event
    waiting: deque[tuple[int, PromptText]] = field(default_factory=deque)
    changed: asyncio.Event = field(default_factory=asyncio.Event)

    def add(self, number: int, prompt: PromptText) -> None:
        self.waiting.append((number, prompt))
        self.changed.set()


class Dispatcher:
    """Sends the next waiting prompt as each reply ends, with at most `most` in flight."""

    def __init__(self, asker: Asker, traffic: Traffic, retries: Retries, most: int) -> None:
        self._asker, self._traffic, self._retries, self._most = asker, traffic, retries, most
        self._limit = float(most)
        self._running: list[asyncio.Task[None]] = []  # oldest first
        self._failures_in_a_row = 0

    async def run(self) -> None:
        """Raises ServerError when the prompts that are left would only fail in the same way."""
        waiting, changed = self._traffic.waiting, self._traffic.changed
        try:
            while not self._traffic.stop.is_set():
                for task in [task for task in self._running if task.done()]:
                    self._running.remove(task)
                    task.result()
                while waiting and len(self._running) < int(self._limit):
                    task = asyncio.create_task(self._settle(*waiting.popleft()))
                    task.add_done_callback(lambda _: changed.set())
                    self._running.append(task)
                await changed.wait()
                changed.clear()
        finally:
            await cancel(self._running)

    async def _settle(self, number: int, prompt: PromptText) -> None:
        started = perf_counter()
        try:
            if (completion := await self._answer(number, prompt)) is None:
                self._traffic.waiting.appendleft((number, prompt))
                return
            self._failures_in_a_row = 0
            self._limit = min(self._most, self._limit + 1 / (_ROUNDS_BEFORE_MORE * self._limit))
        except ServerError as error:
            if error.blame == "server":
                self._failures_in_a_row += 1
            # A whole round must fail, so that a few prompts which upset the server end no run.
            patience = max(int(self._limit), _FEWEST_FAILURES)
            if error.blame == "setup" or self._failures_in_a_row >= patience:
                raise
            completion = Completion("", error.ending, note=error.note)
        self._traffic.on_reply(number, replace(completion, seconds=perf_counter() - started))

    async def _answer(self, number: int, prompt: PromptText) -> Completion | None:
        """Ask, with retries. None if the server is overloaded, which uses up no retry."""
        on_text = partial(self._traffic.on_reply, number)
        earlier = list(takewhile(lambda task: task is not asyncio.current_task(), self._running))
        for failures in count():
            try:
                return await self._asker.answer(prompt, on_text, earlier)
            except ServerError as error:
                if error.is_load and len(self._running) > 1:
                    self._limit = max(1, min(int(self._limit), len(self._running)) - 1)
                    await self._retries.pause(error, None, self._traffic.on_progress)
                    break
                await self._retries.pause(error, failures, self._traffic.on_progress)
        return None


async def cancel(tasks: Collection[asyncio.Task[None]]) -> None:
    """Cancel tasks until they end: a cancellation is lost if it comes as a connection is made."""
    while pending := [task for task in tasks if not task.done()]:
        for task in pending:
            task.cancel()
        await asyncio.wait(pending, timeout=_CLEAN_UP_SECONDS)
    await asyncio.gather(*tasks, return_exceptions=True)  # or asyncio would print their failures
