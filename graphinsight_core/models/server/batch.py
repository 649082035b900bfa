"""Answering many prompts at once, and giving up on a server that answers none."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import aclosing
from dataclasses import replace
from time import perf_counter

from graphinsight_core.models.protocol import Completion, PromptText, Watch
from graphinsight_core.models.server import faults
from graphinsight_core.models.server.blocking import cancel
from graphinsight_core.models.server.catalogue import Served, adapt, chat_request, with_context
from graphinsight_core.models.server.connection import Connection
from graphinsight_core.models.server.faults import Retries
from graphinsight_core.models.server.replies import Reply, judge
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
    ) -> None:
        self._connection = connection
        self._served = served
        self._retries = retries
        self._watch = watch
        self._results = results
        self._budget = Budget(connection, served)
        self._failures_in_a_row = 0

    async def run(self, prompts: Sequence[PromptText], concurrency: int) -> None:
        """Raises ServerError when the prompts that are left would only fail in the same way."""
        if self._served.engine == "Ollama":
            concurrency = min(concurrency, _OLLAMA_CONCURRENCY)
        queue = ((index, adapt(prompts[index], self._served)) for index in cache_order(prompts))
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

    async def _answer(self, index: int, prompt: PromptText) -> Completion:
        body = chat_request(prompt, self._served, await self._budget.max_tokens(prompt))
        return await self._retries.run(lambda: self._stream(index, prompt, body), self._watch)

    async def _stream(self, index: int, prompt: PromptText, body: dict[str, object]) -> Completion:
        address = self._connection.address
        reply, shown = Reply(), ""
        async with aclosing(self._connection.chat(body)) as chunks:
            async for chunk in chunks:
                reply = reply.extended(chunk)
                if (text := address.redact(reply.text, _SHORTEST_HIDDEN)) != shown:
                    shown = text
                    self._results[index] = Completion(shown, "stopped", stem=prompt.stem)
                    self._watch.on_text(index, prompt.stem + shown)
        self._served = await with_context(self._connection, self._served)
        return judge(replace(reply, text=shown), prompt, self._served, address)
