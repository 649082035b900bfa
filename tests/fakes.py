"""Stand-ins for a model."""

from itertools import product

from graphinsight_core.models.protocol import Completion, ModelInfo, PromptSize
from graphinsight_core.tasks.answers import write_answer
from graphinsight_core.tasks.query import vocabulary_of, word
from graphinsight_core.tasks.table import IN_NEIGHBORS, TASKS


class ScriptedModel:
    """Replies with whatever `reply(prompt)` gives: text, or a whole Completion."""

    info = ModelInfo("scripted", "a test")

    def __init__(self, reply):
        self.reply = reply
        self.prompts = []

    def measure(self, prompt):
        return PromptSize(len(prompt.text) // 3, 8192, estimated=True)

    def complete(self, prompts, watch=None):
        self.prompts += prompts
        replies = map(self.reply, prompts)
        return [Completion(r, "done") if isinstance(r, str) else r for r in replies]


def right_steps(graph):
    """The right reply to every question that the agent may put as a step."""
    asked = [(TASKS["has_edge"], pair) for pair in product(graph.nodes, repeat=2)]
    asked += product((TASKS["neighbors"], TASKS["degree"], IN_NEIGHBORS), zip(graph.nodes))
    return {
        f"Q: {word(vocabulary_of(graph), task, nodes).text}": write_answer(
            task.solve(graph, *nodes).truth
        )
        for task, nodes in asked
    }
