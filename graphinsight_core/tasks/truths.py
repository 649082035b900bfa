"""Reading a truth as a person writes one. It is read as a reply is, once its kind is known."""

import math
import re
from dataclasses import replace
from itertools import chain
from typing import Any, cast

from graphinsight_core.errors import InputError
from graphinsight_core.tasks.answers import THEN, Answer, parse_number, write_answer
from graphinsight_core.tasks.query import Query
from graphinsight_core.tasks.replies import read_reply
from graphinsight_core.tasks.table import BY_KIND, IN_WORDS, LIST_KINDS
from graphinsight_core.tasks.task import Task

_ASKS_FOR_AMOUNT = re.compile(
    r"(?i)\bhow (many|much|far|long|old|large|big|heavy|often)\b|\bthe (total )?number of\b"
    r"|\b(what('s| is| was)|give|find|compute|calculate) (the|its) ((?!node|with)[\w-]+ ){0,2}"
    r"(degree|weight|count|sum|total|mean|average|length|distance|flow|cost|size|diameter)\b"
)
_ASKS_FOR_LABEL = re.compile(r"(?i)^\W*(when|who|where)\b|\b(year|date|id|code|which node)\b")
_ASKS_YES_OR_NO = re.compile(r"(?i)(is|are|was|were|do|does|did|has|have)\b(?!.*\bor\b)")
_ASKS_FOR_NAMES = re.compile(r"(?i)^\W*(which|who|whom|where|list|name)\b")
_ASKS_FOR_SEVERAL = re.compile(r"(?i)^\W*list\b|\b(all|nodes|neighbou?rs)\b|\b(who|what) are\b")
_ASKS_FOR_SEQUENCE = re.compile(
    r"(?i)\b(rank(ing)?|topological|sequence)\b|\b(what is|find|give) (the|a) (\w+ )?(path|route)\b"
)
_MAY_ASK_FOR_SEQUENCE = re.compile(r"(?i)\b(path|route|tour|sort|(in|what|which|the) order)\b")
_VERDICT = re.compile(
    r"(?i)(the answer is:? )?(?P<word>yes|true|no|false)([,.!;:](?!.*\b(yes|true)\b).*)?"
)
_IS_A_LIST = re.compile(r"^[\[{(]|[|;→]|->|^(\S+( \S+){0,3}, )+\S+( \S+){0,3}$")


def read_truth(
    query: Query, truth: object, kind: str = "", *, may_lack_facts: bool = False
) -> tuple[Task, Answer]:
    """The task for its kind, and the answer. Raises InputError where either is in doubt."""
    written, kind = _written(truth).strip(), re.sub(r"\W+", "_", kind.strip().lower())
    if not written:
        raise InputError("It has no answer.")
    if kind not in ("", *BY_KIND):
        raise InputError(f"No kind of answer is called “{kind:.40}”: {', '.join(BY_KIND)}.")
    has_slashes = re.fullmatch(r"[^/,]+(/[^/,]+)*/" + ("?" if kind in LIST_KINDS else ""), written)
    if has_slashes and kind in ("", *LIST_KINDS) and not query.vocabulary.names.resolve(written):
        written = f"[{written.strip('/').replace('/', ', ')}]" if "/" in written else written
    tasks = _tasks_of(kind, query) if kind else _likely_tasks(query, written, may_lack_facts)
    for task in tasks:
        answer = _read_as(task, query, written, takes_any_id=may_lack_facts or bool(kind))
        if answer is not None:
            return (task, answer) if kind else _by_wording(query, written, task, answer)
    if kind:
        raise InputError(f"The answer “{written:.60}” cannot be read as the kind {kind}.")
    raise InputError(
        f"The answer “{written:.60}” is not plainly Yes or No, a number, a few words, or a list of "
        "this graph's nodes or edges, as in [1, 2] or [(1, 2)]. Check each name in it, or give "
        "its `kind`."
    )


def _written(truth: object) -> str:
    if isinstance(truth, list | tuple | set | frozenset):
        return f"[{', '.join(map(_written, truth))}]"
    if isinstance(truth, dict):
        raise InputError("The answer is an object. Give text, a number, true or false, or a list.")
    if isinstance(truth, float):
        return "" if math.isnan(truth) else write_answer(truth)
    return "" if truth is None else str(truth).removesuffix(" 00:00:00")  # a spreadsheet's date


def _tasks_of(kind: Any, query: Query) -> list[Task]:
    """A name that the graph lacks is compared as words are, and so is a year or an id."""
    is_label = _ASKS_FOR_LABEL.search(query.asked) and not _ASKS_FOR_AMOUNT.search(query.asked)
    if kind == "number" and is_label:
        return [BY_KIND["text"]]
    if kind == "node":
        return [BY_KIND["node"], BY_KIND["text"]]
    return [BY_KIND[kind], IN_WORDS[kind]] if kind in LIST_KINDS else [BY_KIND[kind]]


def _likely_tasks(query: Query, written: str, may_lack_facts: bool) -> list[Task]:
    """Those that the truth may be of, in the order in which they are tried."""
    names, asked = query.vocabulary.names, query.asked
    is_name, holds_names = names.resolve(written), names.mentions(written)
    is_verdict = _VERDICT.fullmatch(written) and not (is_name and _ASKS_FOR_NAMES.search(asked))
    if is_verdict or _ASKS_YES_OR_NO.match(asked):
        return [BY_KIND["yes_no"]]
    number = parse_number(written.removesuffix("."))
    if _ASKS_FOR_AMOUNT.search(asked) or (number is not None and number % 1 and not is_name):
        is_bare = re.fullmatch(r"[\d\s,;.\[\]]+|none", written.lower())
        return [BY_KIND["number"]] if is_bare else [BY_KIND["number"], BY_KIND["text"]]
    if is_name:
        return [BY_KIND["node"]]
    if number is not None and not (holds_names or _ASKS_FOR_SEVERAL.search(asked)):
        return [BY_KIND["text"]]
    if re.search(r"[^\W\d] ?/ ?[^\W\d]", written) and "//" not in written and "," not in written:
        return []
    of_nodes = [BY_KIND[kind] for kind in (LIST_KINDS[::-1] if written[0] == "(" else LIST_KINDS)]
    if _IS_A_LIST.search(written) or (holds_names and re.search(r",|\band\b", written)):
        return [*of_nodes, *IN_WORDS.values()] if may_lack_facts or not holds_names else of_nodes
    is_in_doubt = holds_names and re.search(r"[/(]|\bor\b", written)
    return [] if is_in_doubt else [BY_KIND["node"], *of_nodes, BY_KIND["text"]]


def _read_as(task: Task, query: Query, written: str, *, takes_any_id: bool) -> Answer | None:
    query, names = replace(query, task=task), query.vocabulary.names
    if task.kind == "yes_no" and (verdict := _VERDICT.fullmatch(written)):
        return verdict["word"].lower() in ("yes", "true")
    if task.kind == "yes_no" and written.lower() in ("1", "0", "y", "n"):
        return written.lower() in ("1", "y")
    if task.kind == "number" and re.fullmatch(r"-?\d{1,3},\d{3}", written):
        raise InputError(f"The comma in “{written}” may mark decimals or thousands: drop it.")
    if task.kind == "number":
        written = re.sub(r"^(-?\d+),(\d+)$", r"\1.\2", written)
    if task.kind == "node" and (name := names.resolve(written)):
        return name
    answer: Any = read_reply(query, written)
    if answer is None or task.in_words or not query.wants_names:
        return cast(Answer | None, answer)
    listed = answer.split(THEN) if isinstance(answer, str) else answer
    ends = chain.from_iterable(listed) if task.kind == "edges" else listed
    are_nodes = all(name in names or (takes_any_id and name.isdecimal()) for name in ends)
    return answer if are_nodes else None


def _by_wording(query: Query, written: str, task: Task, answer: Any) -> tuple[Task, Answer]:
    """Only the question tells one node from a list of one, and a sequence from a set."""
    if task.kind == "node" and _ASKS_FOR_SEVERAL.search(query.asked):
        return BY_KIND["nodes"], frozenset({answer})
    if task.kind != "nodes" or len(answer) < 2:
        return task, answer
    if _ASKS_FOR_SEQUENCE.search(query.asked):
        return read_truth(query, written, "sequence")
    if _MAY_ASK_FOR_SEQUENCE.search(query.asked):
        raise InputError(
            f"Does the order of “{written:.60}” count? Give its `kind`: sequence if so, else nodes."
        )
    return task, answer
