"""The tasks of questions whose truth the user gives: one a kind of answer, with no solver."""

from graphinsight_core.errors import InputError
from graphinsight_core.tasks.answers import Kind
from graphinsight_core.tasks.task import Solution, Task

# The kind comes from the truth, so a prefill that went by the kind would give part of that away.
_PREFILL = "The answer is"
_LABELS: dict[Kind, str] = {
    "yes_no": "yes or no",
    "number": "a number",
    "node": "a node",
    "nodes": "nodes",
    "sequence": "a sequence",
    "edges": "edges",
    "text": "words",
}


def _given(kind: Kind, in_words: bool) -> Task:
    def solve(*_: object) -> Solution:
        raise InputError("This question's truth was given, and cannot be worked out.")

    solve.__name__ = f"own_{kind}_in_words" if in_words else f"own_{kind}"
    label = f"Your own: {_LABELS[kind]}{', in words' if in_words else ''}"
    return Task(solve, label, "micro", "any", kind, "", _PREFILL, in_words=in_words)


BY_KIND = {kind: _given(kind, in_words=False) for kind in _LABELS}
IN_WORDS = {kind: _given(kind, True) for kind in _LABELS if kind in ("nodes", "sequence", "edges")}
OWN_TASKS = (*BY_KIND.values(), *IN_WORDS.values())
