"""One question under several methods, answered in the background."""

from collections.abc import Sequence
from dataclasses import dataclass
from threading import Thread

from graphinsight_core.experiments.trials import Trial, run_trial
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.method.methods import Method
from graphinsight_core.method.tuning import Tuning
from graphinsight_core.models.choice import ModelChoice
from graphinsight_core.models.protocol import Model, Watch
from graphinsight_core.tasks.questions import Question

_SETTING_LABELS = {"alpha": "α", "beta": "β", "gamma": "γ", "measure": "the importance measure"}


@dataclass(frozen=True)
class Setup:
    """All that an answer depends on, besides its method."""

    graph: Graph
    question: Question
    tuning: Tuning
    choice: ModelChoice | None

    def changes_since(self, earlier: "Setup", method: Method) -> list[str]:
        """What differs, of all that could change this method's answer."""
        differences = {
            "the graph": self.graph != earlier.graph,
            "the question": self.question.text != earlier.question.text,
            "the model": self.choice != earlier.choice,
        }
        for name in method.settings_used:
            label = _SETTING_LABELS.get(name, f"the {name}")
            differences[label] = getattr(self.tuning, name) != getattr(earlier.tuning, name)
        return [what for what, differs in differences.items() if differs]


class Comparison:
    """Starts at once. Only its own thread writes to it, so any other may read it at any time."""

    def __init__(self, model: Model, setup: Setup, methods: Sequence[Method]) -> None:
        self.setup = setup
        self.methods = tuple(methods)
        self.trials: tuple[Trial, ...] = ()
        # Of the method under way: what the model is busy with, and each reply so far.
        self.activity: tuple[str, float | None] = ("Starting", None)
        self.replies: dict[int, str] = {}
        self._watch = Watch(self._on_text, self._on_progress)
        self._thread = Thread(target=self._run, args=(model,), daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    def stop(self) -> None:
        self._watch.stop.set()

    def wait(self, seconds: float) -> None:
        self._thread.join(seconds)

    def _run(self, model: Model) -> None:
        graph, question, tuning = self.setup.graph, self.setup.question, self.setup.tuning
        for method in self.methods:
            trial = run_trial(model, graph, question, method, tuning, self._watch)
            self.activity, self.replies = ("Starting", None), {}
            self.trials += (trial,)

    def _on_text(self, index: int, text: str) -> None:
        self.activity, self.replies = ("Answering", None), self.replies | {index: text}

    def _on_progress(self, activity: str, share: float | None) -> None:
        self.activity = (activity, share)
