"""The tasks of questions whose truth the user gives: one a kind of answer, with no solver."""

from graphinsight_core.errors import InputError
from graphinsight_core.tasks.answers import Kind
from graphinsight_core.tasks.task import Solution, Task


def _given(kind: Kind, label: str, prefill: str) -> Task:
    def solve(*_: object) -> Solution:
        raise InputError("This question's truth was given, and cannot be worked out.")

    solve.__name__ = f"own_{kind}"
    return Task(solve, f"Your own: {label}", "micro", "any", kind, "", prefill)


BY_KIND: dict[Kind, Task] = {
    task.kind: task
    for task in (
        _given("yes_no", "yes or no", Task.prefill),
        _given("number", "a number", "The answer, as a number, is "),
        _given("node", "a node", "The answer is node "),
        _given("nodes", "nodes", "The answer is the list of nodes ["),
        _given("edges", "edges", "The answer is the list of edges ["),
        _given("text", "words", "The answer, in as few words as possible, is:"),
    )
}
