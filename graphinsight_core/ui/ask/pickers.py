"""Choosing the question, as a task and its nodes or in the user's own words, and the methods."""

import random
from collections.abc import Sequence
from contextlib import suppress

import streamlit as st

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import Graph, name_order
from graphinsight_core.methods.layout import Method
from graphinsight_core.methods.table import METHODS, with_agent
from graphinsight_core.tasks.query import Query
from graphinsight_core.tasks.questions import Question, make_question, random_question
from graphinsight_core.tasks.table import TASKS
from graphinsight_core.tasks.task import NODES_NEEDED, Task
from graphinsight_core.tasks.typed import nearest_question, typed_question, with_truth
from graphinsight_core.ui.shared.markup import literal, shortened
from graphinsight_core.ui.shared.selection import Pick, Selection

_TASK, _NODES, _K, _TYPING, _GRAPH = "task", "asked_nodes", "k", "typing", "asked_graph"
_MAX_LISTED = 5000
_MAX_GROUP = 8
_AGENT = {"As the method has it": None, "On for all": True, "Off for all": False}


def _task() -> Task:
    return TASKS[st.session_state[_TASK]]


def _nodes() -> list[str]:
    return list(st.session_state.get(_NODES, []))


def _k(task: Task) -> int | None:
    k: int | None = st.session_state.get(f"{_K}_{task.key}")
    return k


def _most_nodes(task: Task) -> int:
    return NODES_NEEDED.get(task.subject, _MAX_GROUP)


def _draw_nodes(graph: Graph, rng: random.Random) -> None:
    st.session_state[_NODES] = []
    with suppress(InputError):  # the page reports it, when it makes the question
        nodes = random_question(graph, _task().key, rng, _k(_task())).query.nodes
        st.session_state[_NODES] = list(dict.fromkeys(nodes))


def _question(graph: Graph, nodes: list[str]) -> Question:
    task = _task()
    is_loop = task.subject == "edge" and len(nodes) == 1 and graph.between(nodes[0], nodes[0])
    return make_question(graph, task.key, nodes * 2 if is_loop else nodes, _k(task))


def _fit_nodes_to_task(graph: Graph) -> None:
    """Keep the chosen nodes where the new task can use them."""
    if _task().subject == "graph":
        return
    nodes = _nodes()[: _most_nodes(_task())]
    try:
        _question(graph, nodes)
        st.session_state[_NODES] = nodes
    except InputError:
        _draw_nodes(graph, random.Random(0))


def prepare_question(graph: Graph, nodes: Sequence[str] = ()) -> None:
    """Start on a question that suits the graph, about these nodes if any are given."""
    about_edge = "edge_weight" if graph.weighted else "has_edge"
    task = "degree" if len(nodes) == 1 or len(graph.nodes) == 1 else about_edge
    st.session_state.update({_GRAPH: graph, _TASK: task, _TYPING: False})
    st.session_state[_NODES] = list(dict.fromkeys(nodes))
    _fit_nodes_to_task(graph)


def picked_nodes(graph: Graph) -> list[str]:
    """The nodes chosen so far, which may not make a question yet."""
    return [] if st.session_state[_TYPING] else [name for name in _nodes() if name in graph.index]


def click_node(graph: Graph, measure: str, pick: Pick) -> None:
    """A clicked node joins the question in place of the oldest; an edge brings both its ends."""
    most, nodes = _most_nodes(_task()), _nodes()
    if not most or st.session_state[_TYPING] or pick.number < 0:
        return
    clicked = Selection(graph, measure, pick).nodes
    if pick.kind == "edge":
        nodes = list(dict.fromkeys(clicked))[:most]
    elif clicked:
        (name,) = clicked
        nodes = [node for node in nodes if node != name] if name in nodes else [*nodes, name]
    st.session_state[_NODES] = nodes[-most:]


def question_picker(graph: Graph) -> Question:
    """Draws the controls, and then raises InputError if they make no question yet."""
    if st.session_state.get(_GRAPH) != graph or _TASK not in st.session_state:
        prepare_question(graph)
    if st.toggle(
        "Type my own question",
        key=_TYPING,
        help="It is scored if it says just what a task does, or if you give its truth.",
        persist_state="session",
    ):
        text = st.text_input(
            "Question",
            placeholder=f"What is the degree of node {graph.nodes[0]}?",
            key="typed",
            help="Nodes are recognised by their names.",
            persist_state="session",
        )
        if not text.strip():
            raise InputError("Type a question, and press Enter.")
        question = typed_question(graph, text)
        return question if question.query.task else _unscored(graph, question)
    task = _task_controls(graph)
    if task.subject == "graph":
        return _question(graph, [])
    return _question(graph, _node_controls(graph, task))


def _unscored(graph: Graph, question: Question) -> Question:
    """Offers the nearest task, and takes the truth from the user if they know it."""
    if nearest := nearest_question(graph, question.text):
        label = literal(f"Ask instead: {shortened(nearest.text, 90)}")
        about = "The task that is worded most like your question. It may mean something else."
        st.button(label, key="nearest", on_click=_take, args=(nearest.query,), help=about)
    truth = st.text_input(
        "The truth, if you know it",
        placeholder="Yes, 3, [1, 2] or [(1, 2)]",
        key=f"truth_{hash((graph, question.text))}",
        help="No task says just what you asked, so answers are scored only against this.",
        persist_state="session",
    )
    return with_truth(question, truth) if truth.strip() else question


def _take(query: Query) -> None:
    assert query.task
    nodes = list(dict.fromkeys(query.nodes))
    st.session_state.update({_TYPING: False, _TASK: query.task.key, _NODES: nodes})
    if query.k:
        st.session_state[f"{_K}_{query.task.key}"] = query.k


def _task_controls(graph: Graph) -> Task:
    offered = [key for key, task in TASKS.items() if not task.obstacle(graph)]
    left_out = "".join(
        f" {task.label} is not offered: {task.obstacle(graph)}."
        for key, task in TASKS.items()
        if key not in offered
    )
    with st.container(horizontal=True):
        key = st.selectbox(
            "Task",
            offered,
            format_func=lambda key: f"{TASKS[key].label} ({TASKS[key].level})",
            key=_TASK,
            on_change=_fit_nodes_to_task,
            args=(graph,),
            help="Macro tasks are about the whole graph, micro tasks about a node or two, and "
            "composite tasks take several steps.",
            persist_state="session",
        )
        if (task := TASKS[key]).default_k:
            st.number_input(
                "k",
                *(1, 99, task.default_k),
                key=f"{_K}_{key}",
                help="How many top nodes, or how many steps away.",
                width=130,
                persist_state="session",
            )
    if left_out:
        st.caption(left_out)
    return task


def _node_controls(graph: Graph, task: Task) -> list[str]:
    listed = graph.nodes if len(graph.nodes) <= _MAX_LISTED else _nodes()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        nodes: list[str] = st.multiselect(
            "Nodes",
            sorted(listed, key=name_order),
            max_selections=_most_nodes(task),
            accept_new_options=listed is not graph.nodes,
            select_all=False,
            placeholder="Click in the graph, or type a name",
            key=_NODES,
            help="Click nodes or an edge in the graph, choose here, or draw at random.",
            persist_state="session",
        )
        st.button(
            "Random",
            icon=":material/casino:",
            on_click=_draw_nodes,
            args=(graph, random.Random()),
            help="Other nodes. Yes and no are equally likely, and empty answers are avoided.",
        )
    return nodes


def method_picker(*, offer_agent: bool) -> list[Method]:
    with st.container(horizontal=True):
        keys = st.multiselect(
            "Methods",
            METHODS,
            ["raw", "graphinsight"],
            format_func=lambda key: METHODS[key].label,
            select_all=False,
            key="methods",
            help="\n".join(f"- **{method.label}**: {method.about}" for method in METHODS.values()),
            persist_state="session",
        )
        on = None
        if offer_agent:
            about = (
                "The agent breaks a composite task into micro questions. Any method can have it."
            )
            switch = st.selectbox(
                "Agent", _AGENT, key="agent", help=about, width=170, persist_state="session"
            )
            on = _AGENT[switch]
    return [METHODS[key] if on is None else with_agent(METHODS[key], on) for key in keys]
