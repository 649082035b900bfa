"""Stand-ins for a model."""

import re
import zlib
from itertools import product

from graphinsight_core import Edge, Graph, InputError
from graphinsight_core.models.protocol import Completion, Model, ModelInfo, PromptSize
from graphinsight_core.tasks.answers import write_answer
from graphinsight_core.tasks.micro import in_neighbors
from graphinsight_core.tasks.query import vocabulary_of, word
from graphinsight_core.tasks.table import STEP_TASKS, TASKS


class ScriptedModel(Model):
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
    asked += product((TASKS["neighbors"], TASKS["degree"], in_neighbors), zip(graph.nodes))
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


CURVES = {
    "flat": lambda position: 0.55,
    "u": lambda position: 0.9 if position < 0.1 or position >= 0.8 else 0.25,
    "tail": lambda position: 0.9 if position >= 0.8 else 0.2,
    "hump": lambda position: 0.85 if 0.35 <= position < 0.65 else 0.2,
}


def with_planted_curve(shape):
    """A reader of weights that is right as often as a curve says, by where the sentence stands."""

    def reply(text):
        *told, question = text.split("\n\n")
        edges, asked = stated_edges(told[0]), set(re.findall(r"node (\w+)", question))
        place = next(place for place, edge in enumerate(edges) if set(edge[:2]) == asked)
        recalls = zlib.crc32(text.encode()) / 2**32 < CURVES[shape]((place + 0.5) / len(edges))
        return edges[place][2] if recalls else str(int(edges[place][2]) % 5 + 1)

    return reply


def reader_of(text, recalled=lambda place, edge: True):
    """The right reply to a step's question, if the recalled sentences are all there is."""
    if "Q: " not in text:  # it is asked to restate a reply
        return '{"answer": null}'
    told, question = text.rsplit("Q: ", 1)
    found = [Edge(u, v, int(weight)) for u, v, weight in stated_edges(told)]
    edges = [e for n, e in enumerate(found) if recalled((n + 0.5) / len(found), e)]
    nodes = re.findall(r"node (\d+)", question.splitlines()[0])
    lone = re.findall(r"node (\d+)", told.partition("have no edges")[2])
    graph = Graph.from_edges(edges, nodes=[*nodes, *lone], directed=" a directed" in told)
    task = next(task for words, task in _STEP_WORDS.items() if words in question)
    try:
        return write_answer(STEP_TASKS[task].solve(graph, *nodes).truth)
    except InputError:
        return "That is not stated."


_STEP_WORDS = {
    "largest weight": "max_weight",
    "weight of": "edge_weight",
    "direct connection": "has_edge",
    "degree of": "degree",
    "neighbors of": "neighbors",
    "an edge to": "in_neighbors",
    "nodes are mentioned": "nodes_named",
    "edges are mentioned": "edges_listed",
}
