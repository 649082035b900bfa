"""Answering many prompts at once, and giving up on a server that answers none."""

import asyncio
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import aclosing
from dataclasses import replace
from functools import partial
from time import perf_counter

from graphinsight_core.models.protocol import Completion, PromptText, Watch
from graphinsight_core.models.server import faults
from graphinsight_core.models.server.abilities import Abilities
from graphinsight_core.models.server.blocking import cancel
from graphinsight_core.models.server.bodies import adapt, chat_request
from graphinsight_core.models.server.catalogue import Served, with_context
from graphinsight_core.models.server.connection import Connection
from graphinsight_core.models.server.faults import Retries
from graphinsight_core.models.server.replies import Reply, judge, may_be_halved, require_finished
from graphinsight_core.models.server.sizes import Budget

_OLLAMA_CONCURRENCY = 4  # it queues what it cannot run, and a long queue looks like silence
_FEWEST_FAILURES = 3
_SHORTEST_HIDDEN = 12  # a key such as "1" or "none" could be the model's answer


def cache_order(prompts: Sequence[PromptText]) -> list[int]:
    """Indices, with prompts that share a description together while the server still has it."""
    groups: dict[str, list[int]] = {}
    for index, prompt in enumerate(prompts):
        groups.setdefault(prompt.description, []).append(index)
    return [index for group in groups.values() for index in group]


class Batch:
    """Writes each prompt's outcome so far into `results`, so it can be cancelled at any time."""

    def __init__(
        self,
        connection: Connection,
        served: Served,
        retries: Retries,
        watch: Watch,
        results: dict[int, Completion],
        on_learned: Callable[[Abilities], None],
    ) -> None:
        self._connection = connection
        self._served = served
        self._retries = retries
        self._watch = watch
        self._results = results
        self._budget = Budget(connection)
        self._on_learned = on_learned
        self._failures_in_a_row = 0

    async def run(self, prompts: Sequence[PromptText], concurrency: int) -> None:
        """Raises ServerError when the prompts that are left would only fail in the same way."""
        if self._served.engine == "Ollama":
            concurrency = min(concurrency, _OLLAMA_CONCURRENCY)
        queue = ((index, prompts[index]) for index in cache_order(prompts))
        # A whole round must fail, so that a few prompts which upset the server do not end a run.
        patience = max(concurrency, _FEWEST_FAILURES)
        workers = [
            asyncio.create_task(self._work(queue, patience))
            for _ in range(min(concurrency, len(prompts)))
        ]
        try:
            await asyncio.gather(*workers)
        finally:
            await cancel(workers)

    async def _work(self, queue: Iterator[tuple[int, PromptText]], patience: int) -> None:
        while not self._watch.stop.is_set() and (item := next(queue, None)):
            index, prompt = item
            started = perf_counter()
            try:
                completion = await self._answer(index, prompt)
                self._failures_in_a_row = 0
            except faults.ServerError as error:
                self._failures_in_a_row += error.blame == "server"
                if error.blame == "setup" or self._failures_in_a_row >= patience:
                    raise
                completion = Completion("", error.ending, note=error.note)
            self._results[index] = replace(completion, seconds=perf_counter() - started)
            self._watch.on_done(index, self._results[index])

    async def _answer(self, index: int, given: PromptText) -> Completion:
        """Asks again in another way, for as long as a refusal or a reply teaches something."""
        while True:
            served = self._served
            prompt, can = adapt(given, served), served.abilities
            body = chat_request(prompt, served, await self._budget.max_tokens(prompt, served))
            try:
                reply = await self._retries.run(
                    partial(self._stream, body, index, prompt.prefill), self._watch
                )
                learned = replace(can, reasons=can.reasons or reply.shows_reasoning)
            except faults.ServerError as error:
                if (learned := can.after_refusal(error.message, body)) == can:
                    raise self._blamed(error) from None
            if learned == can:
                self._on_learned(can)
                return await self._judged(reply, prompt)
            self._served = replace(self._served, abilities=self._served.abilities | learned)

    def _blamed(self, error: faults.ServerError) -> faults.ServerError:
        """On the model's name, if that was only tried and the server does not know it."""
        name, others = self._served.name, self._served.others
        if others and (error.status == 404 or name in error.message):
            return faults.unknown_model(self._connection.address, name, others)
        return error

    async def _judged(self, reply: Reply, prompt: PromptText) -> Completion:
        context = (await with_context(self._connection, self._served)).context
        self._served = replace(self._served, context=context)
        completion = judge(reply, prompt, self._served)
        if may_be_halved(completion, prompt, self._served):
            # A few more words add to the count, unless the prompt is cut to a set length.
            longer = replace(prompt, question=f"{prompt.question}\nOne two three four.")
            stream = partial(self._stream, chat_request(longer, self._served, 1))
            again = await self._retries.run(stream, self._watch)
            if (read := completion.prompt_tokens or 0) >= (again.prompt_tokens or sys.maxsize):
                raise faults.too_long(f"The server cut the prompt to {read:,} tokens.")
        return completion

    async def _stream(
        self, body: dict[str, object], index: int | None = None, prefill: str = ""
    ) -> Reply:
        """With an `index`, the text is passed on as it comes."""
        redact, reply, shown = self._connection.address.redact, Reply(), ""
        async with aclosing(self._connection.chat(body)) as chunks:
            async for chunk in chunks:
                reply = reply.extended(chunk)
                if index is not None and (text := redact(reply.text, _SHORTEST_HIDDEN)) != shown:
                    shown = text
                    self._results[index] = Completion(shown, "stopped", prefill=prefill)
                    self._watch.on_text(index, prefill + shown)
        require_finished(reply, self._connection.address)
        return replace(reply, text=shown, reasoning=redact(reply.reasoning, _SHORTEST_HIDDEN))
