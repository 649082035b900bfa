"""The table of tasks. Their wording follows the paper's appendices A and H."""

from graphinsight_core.errors import InputError
from graphinsight_core.tasks import composite, given, knowledge, macro, micro
from graphinsight_core.tasks.task import Task

TASKS = {
    task.key: task
    for task in (*macro.OFFERED, *micro.OFFERED, *composite.OFFERED, *knowledge.OFFERED)
}
# With those of the user's own questions, which a run may hold.
RUN_TASKS = TASKS | {task.key: task for task in given.OWN_TASKS}
# And with those that are asked only as a plan's steps.
STEP_TASKS = RUN_TASKS | {
    task.key: task for task in (micro.in_neighbors, macro.nodes_named, macro.edges_listed)
}
# What a run asks unless it names its tasks. It never changes, since recordings are drawn from it.
GRAPHSQA = (
    *("node_count", "max_weight", "connected", "has_cycle", "top_degree"),
    *("edge_weight", "has_edge", "degree", "is_leaf", "even_degree", "degree_greater"),
    *("neighbors", "has_common_neighbor", "is_complete", "top_second_neighbor"),
    *("k_order_neighbors", "common_k_order_neighbors", "neighbors_linked_to"),
    *("edge_common_neighbors", "connected_edges", "neighbor_pairs"),
)
KNOWLEDGE = tuple(task.key for task in knowledge.OFFERED)


def find_task(key: str) -> Task:
    if key not in TASKS:
        raise InputError(f"No task is called {key!r}: {', '.join(TASKS)}.")
    return TASKS[key]


def task_label(key: str) -> str:
    """A user's own label stands for itself."""
    return RUN_TASKS[key].label if key in RUN_TASKS else key
