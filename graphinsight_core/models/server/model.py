"""The Model protocol, for a server."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from time import monotonic
from typing import Any, TypeVar

from graphinsight_core.errors import InputError
from graphinsight_core.models.protocol import (
    Batching,
    Completion,
    Model,
    ModelInfo,
    PromptSize,
    PromptText,
    Watch,
    rough_tokens,
)
from graphinsight_core.models.server import faults
from graphinsight_core.models.server.address import parse_address
from graphinsight_core.models.server.asking import Asker, closes_prefills
from graphinsight_core.models.server.bodies import GREETING, PREFILL, conversation
from graphinsight_core.models.server.catalogue import OTHER, Served, choose, list_models
from graphinsight_core.models.server.connection import Connection, connect
from graphinsight_core.models.server.dispatch import Dispatcher, Traffic, cancel
from graphinsight_core.models.server.loose_json import pick
from graphinsight_core.models.server.prompt_queue import ServerQueue
from graphinsight_core.models.server.ranks import Ranks, count_ranks
from graphinsight_core.models.server.replies import standing_warning

T = TypeVar("T")
UNNAMED = "the server's model"
SILENCE_ADVICE = (
    "It may be loading its model, overloaded or stuck. Look at its log; or stop, and test the "
    "connection. If it is only slow, its answer will still be taken"
)
_WAITING = "Waiting for the server"
_CLOCK_AFTER, _ADVICE_AFTER, _TICK = 3.0, 20.0, 1.0  # seconds
_CHECK_SECONDS = 5.0
_MEASURE_SECONDS = 2.0
_MOST_COUNTED = 300_000  # tokens; counting more is not quick, and ties the server up
_REST_SECONDS = 30.0  # a page measures on every redraw, and must not wait for a dead server on each


@dataclass(frozen=True)
class ServerCheck:
    ok: bool
    message: str
    models: tuple[str, ...] = ()  # also when the chosen name is not among them
    context: int | None = None
    warning: str = ""


class ServerModel(Model):
    """The model `name` at `url`, or the server's only one. Raises InputError for unusable settings.

    `timeout` is the longest silence in seconds, and `sleep` waits between retries.
    """

    def __init__(
        self,
        url: str,
        name: str | None = None,
        api_key: str | None = None,
        *,
        concurrency: int = 32,
        timeout: float = 300.0,
        retries: int = 3,
        sleep: Callable[[float], Awaitable[None]] = asyncio.sleep,
    ) -> None:
        if concurrency < 1:
            raise InputError(f"Concurrency must be at least 1, not {concurrency}.")
        self._address = parse_address(url, api_key)
        self._name = (name or "").strip() or None
        self.concurrency = concurrency
        self._timeout = timeout
        self._retries = faults.Retries(retries, sleep)
        # All that changes. Each is replaced whole, so threads need no lock.
        self._served: Served | None = None
        self._rough_until = 0.0

    def __repr__(self) -> str:
        return f"ServerModel({self.url!r}, {self._name!r})"

    @property
    def url(self) -> str:
        """The API's address, without credentials: safe to show and to store."""
        return self._address.api

    @property
    def info(self) -> ModelInfo:
        served = self._served
        if served is None:
            return ModelInfo(self._name or UNNAMED, OTHER)
        return ModelInfo(served.name, served.engine, resolved=served.resolved)

    @property
    def batching(self) -> Batching:
        """Twice what is in flight, so that a prompt is waiting whenever a reply ends."""
        return Batching(2 * self.concurrency, by_description=False)

    def identify(self) -> ModelInfo | None:
        """From the server's list. Only a reply can tell what a name resolves to today."""
        if not (_run(self._check()).ok and self._served):
            return None
        # The model may have been replaced, so what it refuses is learned anew.
        self._served = replace(self._served, refused=frozenset(), reasons=False)
        return replace(self.info, resolved="")

    def check(self) -> ServerCheck:
        """Try the address, the key and the model's name, once. Never raises."""
        found = _run(self._check())
        if found.ok and self._served and not self._served.listed:  # only a question can tell
            (tried,) = self.complete([GREETING])
            if tried.ending == "error":
                return ServerCheck(False, tried.note, found.models)
        return found

    def measure(self, prompt: PromptText) -> PromptSize:
        may_count = self._served is None or self._served.engine == "vLLM"
        if may_count and monotonic() >= self._rough_until and (size := _run(self._count(prompt))):
            return size
        context = self._served.context if self._served else None
        return PromptSize(rough_tokens(prompt.text + prompt.prefill), context, estimated=True)

    def open_queue(self, watch: Watch) -> ServerQueue:
        return ServerQueue(self._serve, watch)

    def complete(
        self, prompts: Sequence[PromptText], watch: Watch | None = None
    ) -> list[Completion]:
        replies: dict[int, Completion] = {}
        with self.open_queue(watch or Watch()) as queue:
            # Those that share a description go together, while the server still has it cached.
            for index, prompt in sorted(enumerate(prompts), key=lambda pair: pair[1].description):
                queue.put(index, prompt)
            while len(replies) < len(prompts):
                replies |= queue.next_replies()
        return [replies[index] for index in range(len(prompts))]

    async def _check(self) -> ServerCheck:
        models: dict[str, Served] = {}
        try:
            async with connect(self._address, min(self._timeout, _CHECK_SECONDS)) as connection:
                models = await list_models(connection, self._name)
            served = self._select(models)
        except faults.ServerError as error:
            return ServerCheck(False, error.note, tuple(models))
        context = f", with a context of {served.context:,} tokens" if served.context else ""
        message = f"Connected to {served.name} ({served.engine}){context}."
        return ServerCheck(True, message, tuple(models), served.context, standing_warning(served))

    async def _count(self, prompt: PromptText) -> PromptSize | None:
        """vLLM's own count, or None where it is not to be had, as behind a proxy for /v1 alone."""
        with suppress(faults.ServerError):
            async with connect(self._address, min(self._timeout, _MEASURE_SECONDS)) as connection:
                served = self._select(await list_models(connection, self._name))
                if served.engine != "vLLM" or rough_tokens(prompt.text) > _MOST_COUNTED:
                    return None
                answer = await connection.look_up("/tokenize", conversation(prompt, served))
            if tokens := pick(int, answer, "count"):
                context = served.context or pick(int, answer, "max_model_len")
                return PromptSize(tokens, context, estimated=False)
        self._rough_until = monotonic() + _REST_SECONDS
        return None

    async def _serve(self, traffic: Traffic) -> None:
        """Answer prompts until cancelled. Nothing is contacted before the first comes."""
        await traffic.changed.wait()
        traffic.on_progress(_WAITING, None)
        async with connect(self._address, self._timeout) as connection:
            clock = asyncio.create_task(_time_silences(connection, traffic))
            try:
                served = await self._discover(connection, traffic)
                most, ranks = min(self.concurrency, served.slots or self.concurrency), 0
                if served.engine == "vLLM":
                    ranks, is_closed = await asyncio.gather(
                        count_ranks(connection), closes_prefills(connection, served)
                    )
                    if is_closed:
                        served = replace(served, refused=served.refused | {PREFILL})
                asker = Asker(connection, served, Ranks(ranks, most), self._learn)
                await Dispatcher(asker, traffic, self._retries, most).run()
            finally:
                await cancel([clock])

    async def _discover(self, connection: Connection, traffic: Traffic) -> Served:
        """Asked anew for each queue: the server may have been restarted with another context."""
        failures = count()
        while True:
            try:
                return self._select(await list_models(connection, self._name))
            except faults.ServerError as error:
                await self._retries.pause(error, next(failures), traffic.on_progress)

    def _select(self, models: dict[str, Served]) -> Served:
        # Keep to the model used so far, though the server's list may change its order.
        known = self._served
        served = (models.get(known.name) if known else None) or choose(models, self._name)
        if served is None:
            raise faults.unknown_model(self._address, self._name, tuple(models))
        if known and known.name == served.name:
            served = replace(
                served, refused=known.refused, reasons=known.reasons, replies_as=known.replies_as
            )
        self._served, self._rough_until = served, 0.0
        return served

    def _learn(self, served: Served) -> None:
        self._served = served


def _run(work: Coroutine[Any, Any, T]) -> T:
    """In a thread of its own, since the caller's may have an event loop, as in a notebook."""
    with ThreadPoolExecutor(1) as elsewhere:
        return elsewhere.submit(asyncio.run, work).result()


async def _time_silences(connection: Connection, traffic: Traffic) -> None:
    was_silent = False
    while True:
        await asyncio.sleep(_TICK)
        if is_silent := (seconds := connection.silence) >= _CLOCK_AFTER:
            advice = f". {SILENCE_ADVICE}" if seconds >= _ADVICE_AFTER else ""
            traffic.on_progress(f"No word from the server for {seconds:.0f} s{advice}", None)
        elif was_silent:
            traffic.on_progress(_WAITING, None)
        was_silent = is_silent
