"""From a layout and a query to the prompt that a model gets."""

from functools import cache
from heapq import nlargest

from graphinsight_core.graphs.graph import Edge, Graph
from graphinsight_core.method.descriptions import (
    PIECE_SENTENCES,
    description,
    piece,
    unstored_description,
)
from graphinsight_core.method.focus import focus
from graphinsight_core.method.layout import Layout, lay_out
from graphinsight_core.method.methods import METHODS
from graphinsight_core.method.retrieval import Facts, retrieve
from graphinsight_core.method.settings import MethodSettings
from graphinsight_core.models.protocol import Model, PromptSize, PromptText
from graphinsight_core.tasks.answers import write_answer
from graphinsight_core.tasks.query import Query
from graphinsight_core.tasks.questions import make_question
from graphinsight_core.tasks.replies import REPLY_FORMATS
from graphinsight_core.tasks.task import Need

REASONING_OPENERS = {
    "cot": "Let's think step by step.",
    "bag": "Let's construct a graph with the nodes and edges first.",
}
_ASK_FOR_FINAL_ANSWER = 'End with a line that starts with "Answer:".'
_REASONING_TOKENS = 512
_FREE_REPLY_TOKENS = 200
_MAX_LIST_TOKENS = 1024


def facts_for(layout: Layout, query: Query) -> Facts:
    need = _need(layout, query)
    return focus(layout, need, query.nodes) if need else retrieve(layout, query.nodes)


def _need(layout: Layout, query: Query) -> Need | None:
    is_focused = layout.method.focus and layout.method.retrieval and not layout.pinned
    return query.task.need if query.task and is_focused else None


def build_prompt(layout: Layout, query: Query, facts: Facts) -> PromptText:
    """Description, retrieved facts, question. Every direct method gets the same stem."""
    style, graph = layout.method.style, layout.graph
    question, given, need = f"Q: {query.text}", facts.text, _need(layout, query)
    if query.piece is not None:
        # In the facts' place: a model answers prompts together only if they share a description.
        told, given = "", piece(layout, query.piece)
    elif need:
        told = "" if facts.suffice else unstored_description(layout)
    else:
        told = description(layout)
    if style == "few_shot":
        told = f"{_worked_examples(graph.directed, graph.weighted)}\n\n{told}"
    room = _answer_tokens(query, graph)
    if opener := REASONING_OPENERS.get(style):
        question = f"{question} {opener} {_ASK_FOR_FINAL_ANSWER}"
        return PromptText(told, facts.text, question, opener, _REASONING_TOKENS + room)
    stops = REPLY_FORMATS[query.task.kind].stops if query.task else ()
    # A space belongs to the token of the word after it, though not to that of a number.
    is_word = query.task and query.task.kind == "node" and not query.nodes[0].isdecimal()
    stem = query.stem.rstrip() if is_word else query.stem
    if need == "link":
        # The stem names Yes first, and a small model leans to whichever is first. Without it, a
        # reply may take a whole sentence to come to the point.
        stem, room, stops = "", _FREE_REPLY_TOKENS, (".",)
    return PromptText(told, given, question, stem, room, stops, query.options)


def description_size(model: Model, graph: Graph) -> PromptSize:
    """The least that a prompt about a graph takes: its sentences, with no question."""
    return model.measure(
        PromptText(description(lay_out(graph, METHODS["raw"], MethodSettings())), "", "")
    )


def _answer_tokens(query: Query, graph: Graph) -> int:
    """Room for any sensible answer, judged from the names alone."""
    if query.task is None:
        return _FREE_REPLY_TOKENS
    if query.task.kind in ("yes_no", "number", "node"):
        return 32
    lengths = [len(name) + 4 for name in query.vocabulary.names]  # as in "node 12, "
    if query.piece is not None:
        longest = nlargest(2 * PIECE_SENTENCES + len(graph.isolated), lengths)
        return min(_MAX_LIST_TOKENS, sum(longest))
    return min(_MAX_LIST_TOKENS, 32 + sum(lengths) * (1 if query.task.kind == "nodes" else 3))


@cache
def _worked_examples(directed: bool, weighted: bool) -> str:
    """The same examples for every task, so that the text before the question can be cached."""
    ends = {"PQ": 2, "PR": 5, "QR": 1, "RS": 3, "ST": 4}
    edges = (Edge(name[0], name[1], weight if weighted else None) for name, weight in ends.items())
    graph = Graph.from_edges(edges, directed=directed)
    asked = [("node_count", ""), ("has_edge", "PS"), ("has_edge", "RS"), ("degree", "R")]
    asked += [("edge_weight", "PR")] * weighted + [("neighbors", "P"), ("neighbor_pairs", "P")]
    lines = ["Here is an example.", description(lay_out(graph, METHODS["raw"], MethodSettings()))]
    for task, nodes in asked:
        question = make_question(graph, task, list(nodes))
        assert question.truth is not None
        lines += [f"Q: {question.text}", f"A: {write_answer(question.truth)}"]
    return "\n".join([*lines, "", "Now answer about the next graph only."])
