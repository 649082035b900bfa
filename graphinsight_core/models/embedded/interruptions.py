"""The two ways in which work ends early, and threads waiting their turn at one model."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Condition

from graphinsight_core.models.protocol import Watch

POLL_SECONDS = 0.1


class UnusableModelError(Exception):
    """Its text names the cause and says what to do."""


class StoppedError(Exception):
    """The caller asked for the work to end."""


def check_stop(watch: Watch) -> None:
    if watch.stop.is_set():
        raise StoppedError


def first_line(error: BaseException) -> str:
    return next(iter(str(error).strip().splitlines()), type(error).__name__).rstrip(".")


@dataclass(eq=False)
class _Ticket:
    watch: Watch
    gives_way: bool


class Turns:
    """Unlike a lock it is fair, so a long run cannot keep a single question waiting to its end."""

    def __init__(self) -> None:
        self._queue: deque[_Ticket] = deque()
        self._moved = Condition()

    @contextmanager
    def take(self, watch: Watch, *, gives_way: bool = False) -> Iterator[None]:
        """Work that `gives_way` is stopped by any that comes after it."""
        ticket = _Ticket(watch, gives_way)
        with self._moved:
            for earlier in self._queue:
                if earlier.gives_way:
                    earlier.watch.stop.set()
            self._queue.append(ticket)
        try:
            while not self._wait_for(ticket):
                check_stop(watch)
                watch.on_progress("Waiting for the model to finish other questions", None)
            check_stop(watch)
            yield
        finally:
            with self._moved:
                self._queue.remove(ticket)
                self._moved.notify_all()

    def _wait_for(self, ticket: _Ticket) -> bool:
        with self._moved:
            return self._moved.wait_for(lambda: self._queue[0] is ticket, POLL_SECONDS)
