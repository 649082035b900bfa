"""Trying again, within bounds."""

import random
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from graphinsight_core.models.protocol import Watch
from graphinsight_core.models.server.faults import ServerError

T = TypeVar("T")

_FIRST_WAIT = 0.5
_LONGEST_WAIT = 60.0


@dataclass(frozen=True)
class Retries:
    most: int
    sleep: Callable[[float], Awaitable[None]]

    async def run(self, attempt: Callable[[], Awaitable[T]], watch: Watch) -> T:
        retries = 0
        while True:
            try:
                return await attempt()
            except ServerError as error:
                wait = self._wait_or_raise(error, retries)
                watch.on_progress(f"Trying the server again in {max(wait, 1):.0f} s", None)
            await self.sleep(wait)
            retries += 1

    def _wait_or_raise(self, error: ServerError, retries: int) -> float:
        asked = error.retry_after or 0.0
        if asked > _LONGEST_WAIT:
            raise replace(error, note=f"{error.note} It asks for a pause of {asked:,.0f} s.")
        if retries >= min(self.most, {"never": 0, "once": 1, "often": self.most}[error.retry]):
            raise error
        # Spread out, so that requests which failed together do not come back together.
        backoff = _FIRST_WAIT * 2.0**retries * random.uniform(1, 1.5)
        return min(max(asked, backoff), _LONGEST_WAIT)
