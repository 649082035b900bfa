"""The kinds of answer: how each is read from a reply, and where its reply ends.

Nothing here sees the truth.
"""

from collections.abc import Callable
from dataclasses import dataclass

from graphinsight_core.tasks.answers import Answer, Kind
from graphinsight_core.tasks.query import Query
from graphinsight_core.tasks.replies.numbers import read_number
from graphinsight_core.tasks.replies.passages import Passage, passages
from graphinsight_core.tasks.replies.sets import read_edges, read_node, read_nodes
from graphinsight_core.tasks.replies.verdicts import read_verdict


@dataclass(frozen=True)
class ReplyFormat:
    read: Callable[[Passage, Query], Answer | None]
    stops: tuple[str, ...]
    mentions: int = 0  # how many times there is room to name every node


REPLY_FORMATS: dict[Kind, ReplyFormat] = {
    # Not a blank line, which a model may put before its Yes or No.
    "yes_no": ReplyFormat(read_verdict, (",", ".")),
    "number": ReplyFormat(read_number, (". ", "\n")),
    "node": ReplyFormat(read_node, ("\n",)),
    "nodes": ReplyFormat(read_nodes, ("\n\n",), mentions=1),
    "edges": ReplyFormat(read_edges, ("\n\n",), mentions=3),
}


def read_reply(query: Query, reply: str) -> Answer | None:
    """The answer that a reply gives, or None if it gives none."""
    if query.task is None:
        return None
    read = REPLY_FORMATS[query.task.kind].read
    answers = (read(passage, query) for passage in passages(reply, query))
    return next((answer for answer in answers if answer is not None), None)
