"""Stand-ins for a model."""

import re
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


def stated_edges(text):
    """(source, target, weight) of each edge sentence in a text, in order."""
    return re.findall(r"From node (\w+) to node (\w+) with weight (\d+);", text)


def answer_from(edges, question):
    """The right reply to a weight or degree question, if these edges are all that there is."""
    nodes = re.findall(r"node (\w+)", question)
    if "degree" in question:
        return str(sum(nodes[0] in edge[:2] for edge in set(edges)))
    return next((weight for *ends, weight in edges if set(ends) == set(nodes)), "0")


def blind_to_the_middle(text):
    """Of a prompt's description it sees 8 sentences at each end. It sees all that was retrieved."""
    description, *rest = text.split("\n\n")
    told = stated_edges(description)
    return answer_from(told[:8] + told[-8:] + stated_edges("".join(rest)), rest[-1])
