"""The table of tasks. Their wording follows the paper's appendices A and H."""

from graphinsight_core.errors import InputError
from graphinsight_core.tasks import composite, knowledge, macro, micro
from graphinsight_core.tasks.answers import Kind
from graphinsight_core.tasks.task import Solution, Task

# What a run asks unless it names its tasks. It never changes, since recordings are drawn from it.
# fmt: off
_GRAPHSQA = (
    macro.node_count, macro.max_weight, macro.connected, macro.has_cycle, macro.top_degree,
    micro.edge_weight, micro.has_edge, micro.degree, micro.is_leaf, micro.even_degree,
    micro.degree_greater, micro.neighbors, micro.has_common_neighbor,
    composite.is_complete, composite.top_second_neighbor, composite.k_order_neighbors,
    composite.common_k_order_neighbors, composite.neighbors_linked_to,
    composite.edge_common_neighbors, composite.connected_edges, composite.neighbor_pairs,
)
_KNOWLEDGE = (
    knowledge.has_fact, knowledge.objects, knowledge.relation_count, knowledge.two_hops,
    knowledge.most_connected, knowledge.shortest_path,
)
# fmt: on
GRAPHSQA = tuple(task.key for task in _GRAPHSQA)
KNOWLEDGE = tuple(task.key for task in _KNOWLEDGE)
TASKS = {task.key: task for task in (*_GRAPHSQA, *_KNOWLEDGE)}

_KIND_LABELS: dict[Kind, str] = {
    "yes_no": "yes or no",
    "number": "a number",
    "node": "a node",
    "nodes": "nodes",
    "sequence": "a sequence",
    "edges": "edges",
    "text": "words",
}


def _own_task(kind: Kind, *, in_words: bool = False) -> Task:
    """The task of a question whose truth the user gives. It has no wording and no solver."""

    def solve(*_: object) -> Solution:
        raise InputError("This question's truth was given, and cannot be worked out.")

    solve.__name__ = f"own_{kind}_in_words" if in_words else f"own_{kind}"
    label = f"Your own: {_KIND_LABELS[kind]}{', in words' if in_words else ''}"
    # The kind comes from the truth, so a prefill that went by it would give part of that away.
    return Task(solve, label, "micro", "any", kind, "", "The answer is", in_words=in_words)


LIST_KINDS: tuple[Kind, ...] = ("nodes", "sequence", "edges")
BY_KIND = {kind: _own_task(kind) for kind in _KIND_LABELS}
IN_WORDS = {kind: _own_task(kind, in_words=True) for kind in LIST_KINDS}
# A run may also hold the user's own questions, and a plan's steps may ask three more tasks.
RUN_TASKS = TASKS | {task.key: task for task in (*BY_KIND.values(), *IN_WORDS.values())}
STEP_TASKS = RUN_TASKS | {
    task.key: task for task in (micro.in_neighbors, macro.nodes_named, macro.edges_listed)
}


def find_task(key: str) -> Task:
    if key not in TASKS:
        raise InputError(f"No task is called {key!r}: {', '.join(TASKS)}.")
    return TASKS[key]


def task_label(key: str) -> str:
    """A user's own label stands for itself."""
    return RUN_TASKS[key].label if key in RUN_TASKS else key
