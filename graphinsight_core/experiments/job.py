"""Model work that goes on in the background."""

from abc import ABC, abstractmethod
from threading import Thread

from graphinsight_core.models.protocol import Watch

STARTING = ("Starting", None)


class Job(ABC):
    """Starts at once. Only its own thread writes to it, so any other may read it at any time."""

    def __init__(self) -> None:
        # What the model is busy with, the share of that done, and each reply so far.
        self.activity: tuple[str, float | None] = STARTING
        self.replies: dict[int, str] = {}
        self._watch = Watch(self._on_text, self._on_progress)
        self._thread = Thread(target=self._work, daemon=True)
        self._thread.start()

    @abstractmethod
    def _work(self) -> None: ...

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    def stop(self) -> None:
        """Returns once the work has ended, unless the model cannot be interrupted just now."""
        self._watch.stop.set()
        self.wait(2)

    def wait(self, seconds: float) -> None:
        self._thread.join(seconds)

    def _on_text(self, index: int, text: str) -> None:
        self.activity, self.replies = ("Answering", None), self.replies | {index: text}

    def _on_progress(self, activity: str, share: float | None) -> None:
        self.activity = (activity, share)
