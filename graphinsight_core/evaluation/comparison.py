"""One question under several methods, answered in the background."""

from collections.abc import Sequence
from dataclasses import dataclass

from graphinsight_core.evaluation.job import Job
from graphinsight_core.evaluation.trials import Trial, run_trial
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.methods.layout import Method
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.models.choice import ModelChoice
from graphinsight_core.models.protocol import Model
from graphinsight_core.tasks.questions import Question

_SETTING_LABELS = {"alpha": "α", "beta": "β", "gamma": "γ", "measure": "the importance measure"}
_SETTING_LABELS |= {"curves": "the model's curve"}


@dataclass(frozen=True)
class Setup:
    """All that an answer depends on, besides its method."""

    graph: Graph
    question: Question
    settings: MethodSettings
    choice: ModelChoice | None

    def changes_since(self, earlier: "Setup", method: Method) -> list[str]:
        """What differs, of all that could change this method's answer."""
        differences = {
            "the graph": self.graph != earlier.graph,
            "the question": self.question.text != earlier.question.text,
            "the truth": self.question.text == earlier.question.text
            and self.question.truth != earlier.question.truth,
            "the model": self.choice != earlier.choice,
        }
        for name in method.settings_used:
            label = _SETTING_LABELS.get(name, f"the {name}")
            differences[label] = getattr(self.settings, name) != getattr(earlier.settings, name)
        return [what for what, differs in differences.items() if differs]


class Comparison(Job[Trial]):
    """A result for each method, in their order."""

    def __init__(self, model: Model, setup: Setup, methods: Sequence[Method]) -> None:
        self.model, self.setup, self.methods = model, setup, tuple(methods)
        graph, question, settings = setup.graph, setup.question, setup.settings
        super().__init__(
            lambda watch: (run_trial(model, graph, question, m, settings, watch) for m in methods)
        )
