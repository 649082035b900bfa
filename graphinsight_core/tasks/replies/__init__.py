"""The kinds of answer: how each is read from a reply, and where its reply ends.

A reply is read only where it is plain, and nothing here sees the truth. What is left unread gets
a second turn, which costs less than a guess that is graded as the model's own.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from graphinsight_core.reasoning import split_reasoning
from graphinsight_core.tasks.answers import Answer, Kind, plain_words
from graphinsight_core.tasks.query import Query
from graphinsight_core.tasks.replies.fields import (
    Fields,
    answering_field,
    json_fields,
    table_fields,
    without_tables,
)
from graphinsight_core.tasks.replies.numbers import read_number
from graphinsight_core.tasks.replies.passages import (
    CONCLUSION,
    MASK,
    NODE,
    Passage,
    cleaned,
    is_asserted,
    is_broken_off,
    last_word,
    marked_answer,
    statements,
)
from graphinsight_core.tasks.replies.sets import read_edges, read_node, read_nodes
from graphinsight_core.tasks.replies.verdicts import read_verdict, stated_verdict

# The node that a statement is about, as in "Node 3 has" or "the neighbours of node 3 are".
_SUBJECT = re.compile(
    rf"(?i)(?:^node |^(?={MASK})|\bof (?:node )?)({NODE})(?='s| (?:is|are|has|have|touch))"
)
_LIST_ITEM = re.compile(rf"(?i)^(?:(?:from )?node )?{NODE}(?: to node .*;)?$|^\(.*\),?$")
_ONLY_AN_ANSWER = re.compile(r"(?i)(?:nodes?|and|none|[\W\d])++")
_SUMS_UP = re.compile(
    r"(?i)^\W*(?:total|list|count):|\b(?:gives|leaves|(?:full|final) list is|so:) "
)
_POINTS_BACK = re.compile(r"(?i)^\W*(?:it|they|that|make that|there|these|both)\b")
_FEW_WORDS = 3


@dataclass(frozen=True)
class ReplyFormat:
    read: Callable[[Passage, Query], Answer | None]
    stops: tuple[str, ...]
    mentions: int = 0  # how many times there is room to name every node


def _read_words(passage: Passage, query: Query) -> str | None:
    """Only what is announced as the answer, or stands alone in a few words."""
    words = plain_words(passage.name(passage.text))
    return (words or None) if passage.announced or len(words.split()) <= _FEW_WORDS else None


REPLY_FORMATS: dict[Kind, ReplyFormat] = {
    # Not a blank line, which a model may put before its Yes or No.
    "yes_no": ReplyFormat(read_verdict, (",", ".")),
    "number": ReplyFormat(read_number, (". ", "\n")),
    "node": ReplyFormat(read_node, ("\n",)),
    "nodes": ReplyFormat(read_nodes, ("\n\n",), mentions=1),
    "edges": ReplyFormat(read_edges, ("\n\n",), mentions=3),
    "text": ReplyFormat(_read_words, (". ", "\n\n")),
}


def read_reply(query: Query, reply: str) -> Answer | None:
    """The answer that a reply plainly gives, or None."""
    if query.task is None:
        return None
    if (fields := json_fields(split_reasoning(reply)[1])) is not None:
        return _from_fields(query, fields)
    said, corrected = last_word(cleaned(reply, query))
    if marked := marked_answer(said):
        first = replace(marked, text=next(iter(_with_lists_whole(statements(marked.text))), ""))
        if (answer := _read(first, query)) is not None:
            return answer
    answer = _from_prose(replace(said, text=without_tables(said.text)), query)
    return (
        answer
        if answer is not None or corrected
        else _from_fields(query, table_fields(reply, query))
    )


def _read(passage: Passage, query: Query) -> Answer | None:
    return REPLY_FORMATS[query.task.kind].read(passage, query) if query.task else None


def _from_fields(query: Query, fields: Fields) -> Answer | None:
    value = answering_field(fields, query)
    return None if value is None else read_reply(query, f"Answer: {value}")


def _from_prose(said: Passage, query: Query) -> Answer | None:
    """The answer on which all the statements about the question agree, or that they conclude on."""
    units = _with_lists_whole(statements(said.text))
    if not units:
        return None
    is_verdict = query.task is not None and query.task.kind == "yes_no"
    opening = stated_verdict(units[0]) if is_verdict and not units[0].endswith("?") else None
    if is_broken_off(units[-1]):  # it had not come to its point, unless it began with that
        return opening
    asserted = [
        unit
        for before, unit in pairwise(["", *units])
        # A verdict that follows one of its own questions answers that.
        if is_asserted(unit) and not (before.endswith("?") and stated_verdict(unit) is not None)
    ]
    claims = [
        (unit, answer)
        for unit in asserted
        if is_verdict or _is_about(replace(said, text=unit), query, asserted, alone=len(units) == 1)
        if (answer := _read(replace(said, text=unit), query)) is not None
    ]
    concluded = [answer for unit, answer in claims[-1:] if CONCLUSION.search(unit)]
    if claims and not concluded and _is_left_open(claims[-1][0], asserted, query):
        return None
    if opening is not None:
        verdicts = {stated_verdict(unit) for unit in asserted} - {None}
        return opening if {*concluded, *verdicts} <= {opening} else None
    answers = set(concluded or (answer for _, answer in claims))
    return answers.pop() if len(answers) == 1 else None


def _is_left_open(claim: str, asserted: Sequence[str], query: Query) -> bool:
    """Whether the reply reasons on after its last claim, and may have come to another."""
    later = asserted[asserted.index(claim) + 1 :]
    # After a list, "so it has two" only counts it.
    is_list = query.task is not None and REPLY_FORMATS[query.task.kind].mentions > 0
    concludes = any(map(CONCLUSION.search, later)) and not is_list
    has_begun_with_it = claim == asserted[0] or stated_verdict(asserted[0]) is not None
    return concludes or (bool(later) and not has_begun_with_it)


def _is_about(statement: Passage, query: Query, among: Sequence[str], *, alone: bool) -> bool:
    """Whether it gives what was asked, rather than something found on the way."""
    text, subject = statement.text, _SUBJECT.search(statement.text)
    is_own = not (subject and query.nodes) or statement.name(subject[1]) in query.nodes
    if query.task and query.task.kind != "node" and not (is_own or (alone and "none" in text)):
        return False
    if re.search(query.cues.affirms, text, re.IGNORECASE):
        return True
    is_list = all(line.startswith("•") or _LIST_ITEM.match(line) for line in text.splitlines())
    if alone and (is_list or (query.task and query.task.kind in ("node", "text"))):
        return True
    if _ONLY_AN_ANSWER.fullmatch(text):
        return text in (among[0], among[-1])
    is_last_word = text == among[-1] and (len(among) == 1 or text.lower().startswith("make that"))
    if text == among[-1] and _SUMS_UP.search(text):
        return True
    names_asked = bool(query.nodes) and set(query.nodes) <= set(statement.nodes_in(text))
    names_asked = names_asked and bool(re.search(r"\b(is|are|has|have)\b", text))
    return is_last_word and bool(
        _POINTS_BACK.match(text) or (alone and (names_asked or ":" in text))
    )


def _with_lists_whole(units: Sequence[str]) -> list[str]:
    """Lines that each hold one item are one statement, with the line that introduces them."""
    whole: list[str] = []
    for unit in units:
        if whole and _LIST_ITEM.match(unit) and _LIST_ITEM.match(whole[-1].rpartition("\n")[2]):
            whole[-1] += f"\n{unit}"
        else:
            whole.append(unit)
    return whole
