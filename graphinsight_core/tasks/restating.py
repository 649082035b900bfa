"""Having a model restate a reply that is not plain. It sees no graph, so it cannot think again."""

import json
from contextlib import suppress
from typing import Any

from graphinsight_core.tasks.answers import (
    Answer,
    Kind,
    answer_of_names,
    names_in,
    parse_number,
    plain_words,
)
from graphinsight_core.tasks.query import Query
from graphinsight_core.tasks.replies import read_reply
from graphinsight_core.tasks.replies.words import ECHO, VALUE, tokens_of

# It comes first and never changes, so that a model can keep its reading of it.
INSTRUCTION = (
    "Below are a question and someone's reply. Report the reply's final answer. Do not answer the "
    "question yourself, and do not correct the reply. Leave out whatever it rules out, takes back "
    "or only mentions on the way. If it gives no single, definite answer, because it hedges, gives "
    'only a bound, says only what the answer is not, or breaks off first, write {"answer": null}.'
)
# Names are never limited to the graph's nodes, since an invented node must stay invented.
_NAMES = {"type": "array", "items": {"anyOf": [{"type": "string"}, {"type": "integer"}]}}
_FORMS: dict[Kind, tuple[str, dict[str, Any]]] = {
    "yes_no": ('"Yes" or "No"', {"type": "string", "enum": ["Yes", "No"]}),
    "number": ("a number", {"type": "number"}),
    "node": ("a list of every node that it gives as the answer", _NAMES),
    "nodes": ("a list of every node that it gives as the answer", _NAMES),
    "sequence": ("a list of names, in the reply's order", _NAMES),
    "edges": ("a list of pairs of nodes", {"type": "array", "items": _NAMES}),
    "text": ("the reply's own words for the answer, and no others", {"type": "string"}),
}


def request(query: Query, reply: str) -> tuple[str, str]:
    """What follows the instruction, and the JSON Schema of the restatement."""
    in_words, schema = _FORMS[query.kind]
    form = {
        "type": "object",
        "properties": {"answer": {"anyOf": [schema, {"type": "null"}]}},
        "required": ["answer"],
        "additionalProperties": False,
    }
    wanted = f'Write only {{"answer": ...}}, with {in_words}, or null.'
    return f"Question: {query.asked}\n\nReply: {reply}\n\n{wanted}", json.dumps(form)


def read_restatement(query: Query, reply: str, restatement: str) -> Answer | None:
    """None if it gives no answer, or has a name, a number or a word that the reply did not hold."""
    with suppress(ValueError, TypeError, KeyError):
        if (given := json.loads(restatement.strip("`json \n"))["answer"]) is None:
            return None
        if query.kind in ("node", "nodes") and given and _are_invented(given, query):
            invented = answer_of_names(query.kind, given, directed=False)
            return invented if all(_has_words(reply, name) for name in given) else None
    answer = read_reply(query, restatement)
    if answer is None or isinstance(answer, bool):
        return answer
    tokens = tokens_of(reply, query)
    held = {text for role, text in tokens if role in (VALUE, ECHO)}
    if query.kind == "number":
        return answer if answer in {*map(parse_number, held)} else None
    if not (names := names_in(query.kind, answer)):
        return answer if "[]" in reply or any(role in "0n" for role, _ in tokens) else None
    known = query.vocabulary.names if query.wants_names else ()
    is_held = (name in held if name in known else _has_words(reply, name) for name in names)
    return answer if all(is_held) else None


def holds_a_value(query: Query, reply: str) -> bool:
    return any(role in (VALUE, "Y") for role, _ in tokens_of(reply, query))


def _are_invented(names: Any, query: Query) -> bool:
    """The plain reader knows an invented name only beside a real one."""
    if not isinstance(names, list) or (query.task and query.task.in_words):
        return False
    known = query.vocabulary.names
    return all(
        isinstance(name, str) and name.istitle() and not known.has_word(name) for name in names
    )


def _has_words(reply: str, words: str) -> bool:
    return f" {plain_words(words)} " in f" {plain_words(reply)} "
