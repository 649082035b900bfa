"""Model work that goes on in the background: answers on Ask, runs, probes and experiments."""

from collections.abc import Callable, Iterable
from threading import Event, Thread
from typing import Generic, TypeVar

from graphinsight_core.errors import InputError
from graphinsight_core.models.protocol import Watch

T = TypeVar("T")
_STARTING = ("Starting", None)


class Job(Generic[T]):
    """Starts `work` at once, and keeps each result as it comes. An InputError is the `problem`.

    Only the job's own thread writes to it, so any other may read it at any time.
    """

    def __init__(self, work: Callable[[Watch], Iterable[T]]) -> None:
        self.results: tuple[T, ...] = ()
        self.problem = ""  # why it ended early, unless it was stopped
        # Since the last result: what the model is busy with, the share of that done, its replies.
        self.activity: tuple[str, float | None] = _STARTING
        self.replies: dict[int, str] = {}
        self._watch = Watch(self._on_text, self._on_progress)
        # Not the thread's `join`: after Ctrl-C in that, a running thread is taken to have ended.
        self._ended = Event()
        Thread(target=self._run_to_end, args=[work], daemon=True).start()

    @property
    def running(self) -> bool:
        return not self._ended.is_set()

    def stop(self, seconds: float = 2) -> None:
        """Ask the work to end, and wait this long for it: a model cannot always be interrupted."""
        self._watch.stop.set()
        self.wait(seconds)

    def wait(self, seconds: float | None = None) -> bool:
        """Whether it has ended."""
        return self._ended.wait(seconds)

    def _run_to_end(self, work: Callable[[Watch], Iterable[T]]) -> None:
        try:
            for result in work(self._watch):
                self.activity, self.replies = _STARTING, {}
                self.results += (result,)
        except InputError as error:
            self.problem = str(error)
        except Exception as error:
            self.problem = f"The work ended on an unexpected error ({error!r}). Try it again."
            raise
        finally:
            try:
                self._clean_up()
            finally:
                self._ended.set()

    def _clean_up(self) -> None:
        """Comes after the work, however that ended."""
        self._watch.stop.set()

    def _on_text(self, index: int, text: str) -> None:
        self.activity, self.replies = ("Answering", None), self.replies | {index: text}

    def _on_progress(self, activity: str, share: float | None) -> None:
        self.activity = (activity, share)
