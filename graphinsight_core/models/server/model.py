"""The Model protocol, for a server."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from time import monotonic

from graphinsight_core.errors import InputError
from graphinsight_core.models.protocol import (
    Completion,
    Model,
    ModelInfo,
    PromptSize,
    PromptText,
    Watch,
    without_folders,
)
from graphinsight_core.models.server import blocking, faults
from graphinsight_core.models.server.abilities import Abilities, remember, remembered
from graphinsight_core.models.server.address import parse_address
from graphinsight_core.models.server.batch import Batch
from graphinsight_core.models.server.catalogue import OTHER, Served, choose, list_models
from graphinsight_core.models.server.connection import Connection, Silence, connect
from graphinsight_core.models.server.faults import Retries
from graphinsight_core.models.server.replies import standing_warning
from graphinsight_core.models.server.sizes import count_tokens, estimate_tokens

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
        self._retries = Retries(retries, sleep)
        # All that changes. Each is replaced whole, so threads need no lock.
        self._served: Served | None = None
        self._estimate_until = 0.0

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
        return ModelInfo(served.name, served.engine)

    def check(self) -> ServerCheck:
        """Try the address, the key and the model's name, once. Never raises."""
        found = blocking.run(self._check())
        if found.ok and self._served and not self._served.listed:  # only a question can tell
            (tried,) = self.complete([PromptText("", "", "Say hello.", max_tokens=1)])
            return (
                found if tried.ending != "error" else ServerCheck(False, tried.note, found.models)
            )
        return found

    def measure(self, prompt: PromptText) -> PromptSize:
        served, estimate = self._served, estimate_tokens(prompt)
        may_count = served is None or (served.engine == "vLLM" and estimate <= _MOST_COUNTED)
        if may_count and monotonic() >= self._estimate_until:
            if size := blocking.run(self._count(prompt)):
                return size
            self._estimate_until = monotonic() + _REST_SECONDS
        context = self._served.context if self._served else None
        return PromptSize(estimate, context, estimated=True)

    def complete(
        self, prompts: Sequence[PromptText], watch: Watch | None = None
    ) -> list[Completion]:
        watch = watch or Watch()
        results: dict[int, Completion] = {}
        unanswered = Completion("", "stopped")
        try:
            if prompts:
                work = self._complete(prompts, watch, results)
                blocking.run(blocking.until_stopped(work, watch.stop))
        except faults.ServerError as error:
            results = {index: each for index, each in results.items() if each.ending != "stopped"}
            unanswered = Completion("", "error", note=error.note)
        return [results.get(index, unanswered) for index in range(len(prompts))]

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
        try:
            async with connect(self._address, min(self._timeout, _MEASURE_SECONDS)) as connection:
                served = await self._discover(connection)
                if estimate_tokens(prompt) > _MOST_COUNTED:
                    return None
                return await count_tokens(connection, served, prompt)
        except faults.ServerError:
            return None

    async def _complete(
        self, prompts: Sequence[PromptText], watch: Watch, results: dict[int, Completion]
    ) -> None:
        watch.on_progress(_WAITING, None)
        async with connect(self._address, self._timeout) as connection:
            clock = asyncio.create_task(_time_silences(connection.silence, watch))
            try:
                # Asked anew each time: the server may have been restarted with another context.
                served = await self._retries.run(lambda: self._discover(connection), watch)
                batch = Batch(connection, served, self._retries, watch, results, self._learn)
                await batch.run(prompts, self.concurrency)
            finally:
                await blocking.cancel([clock])

    async def _discover(self, connection: Connection) -> Served:
        return self._select(await list_models(connection, self._name))

    def _select(self, models: dict[str, Served]) -> Served:
        # Keep to the model used so far, though the server's list may change its order.
        earlier = models.get(self._served.name) if self._served else None
        served = earlier or choose(models, self._name)
        if served is None:
            raise faults.unknown_model(self._address, self._name, tuple(models))
        is_same = self._served and self._served.name == served.name
        known = (
            self._served.abilities if self._served and is_same else remembered(self._key(served))
        )
        self._served, self._estimate_until = replace(served, abilities=known), 0.0
        return self._served

    def _learn(self, abilities: Abilities) -> None:
        """What has just given an answer."""
        if (served := self._served) and (known := served.abilities | abilities) != served.abilities:
            self._served = replace(served, abilities=known)
            remember(self._key(served), known)

    def _key(self, served: Served) -> str:
        return f"{without_folders(served.name)} at {self.url}"


async def _time_silences(silence: Silence, watch: Watch) -> None:
    was_silent = False
    while True:
        await asyncio.sleep(_TICK)
        if is_silent := (seconds := silence.seconds) >= _CLOCK_AFTER:
            advice = f". {SILENCE_ADVICE}" if seconds >= _ADVICE_AFTER else ""
            watch.on_progress(f"No word from the server for {seconds:.0f} s{advice}", None)
        elif was_silent:
            watch.on_progress(_WAITING, None)
        was_silent = is_silent
