"""Choosing among vLLM's data-parallel ranks: copies of a model, each with its own prefix cache."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from zlib import crc32

from graphinsight_core.models.protocol import PromptText
from graphinsight_core.models.server.connection import Connection

_RANK_IN_METRICS = re.compile(r'^vllm:num_requests_running\{.*?\bengine="(\d+)"', re.MULTILINE)
_REMEMBERED_DESCRIPTIONS = 4096


async def count_ranks(connection: Connection) -> int:
    """How many ranks the server's metrics show; 0 where it has no metrics."""
    return len(set(_RANK_IN_METRICS.findall(str(await connection.look_up("/metrics")))))


class Ranks:
    """A description stays on one rank, until that has its share of the work and another is idle."""

    def __init__(self, count: int, concurrency: int) -> None:
        self._loads = [0] * count
        self._share = concurrency / max(count, 1)
        self._ranks_that_read: Callable[[int], set[int]]
        self._ranks_that_read = lru_cache(_REMEMBERED_DESCRIPTIONS)(lambda description: set())

    @contextmanager
    def choose(self, prompt: PromptText) -> Iterator[int | None]:
        """The rank that is busy with this prompt during the block. None leaves it to the server."""
        loads = self._loads
        if len(loads) < 2:
            yield None
            return
        description = crc32((prompt.description or prompt.chat[0].content).encode(errors="replace"))

        def preference(rank: int) -> tuple[int, int]:
            # Ties go by the description, so that a later call finds the same rank.
            return loads[rank], (rank - description) % len(loads)

        readers, idlest = self._ranks_that_read(description), min(range(len(loads)), key=preference)
        rank = min(readers, key=preference, default=idlest)
        if loads[rank] >= self._share and loads[idlest] == 0:
            rank = idlest
        readers.add(rank)
        loads[rank] += 1
        try:
            yield rank
        finally:
            loads[rank] -= 1
