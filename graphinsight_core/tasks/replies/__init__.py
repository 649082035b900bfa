"""Reading the answer in a reply. Nothing here sees the truth."""

from collections.abc import Callable

from graphinsight_core.tasks.answers import Answer, Kind
from graphinsight_core.tasks.query import Query
from graphinsight_core.tasks.replies.numbers import read_number
from graphinsight_core.tasks.replies.passages import Passage, passages
from graphinsight_core.tasks.replies.sets import read_edges, read_node, read_nodes
from graphinsight_core.tasks.replies.verdicts import read_verdict

_READERS: dict[Kind, Callable[[Passage, Query], Answer | None]] = {
    "yes_no": read_verdict,
    "number": read_number,
    "node": read_node,
    "nodes": read_nodes,
    "edges": read_edges,
}


def read_reply(query: Query, reply: str) -> Answer | None:
    """The answer that a reply gives, or None if it gives none."""
    if query.task is None:
        return None
    answers = (_READERS[query.task.kind](passage, query) for passage in passages(reply, query))
    return next((answer for answer in answers if answer is not None), None)
