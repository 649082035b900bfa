"""Choosing the question, as a task and its nodes or in the user's own words, and the methods."""

import random
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from functools import lru_cache

import streamlit as st

from graphinsight_core.encodings.table import ENCODINGS, FREE_ENCODINGS
from graphinsight_core.errors import InputError
from graphinsight_core.graphs.examples import FIRST_EXAMPLE, FIRST_NODES, example_graph
from graphinsight_core.graphs.graph import Graph, name_order
from graphinsight_core.methods.layout import Method
from graphinsight_core.methods.table import METHODS, crossed, with_agent
from graphinsight_core.tasks.own import own_question
from graphinsight_core.tasks.questions import (
    Question,
    make_question,
    random_question,
    relations_for,
)
from graphinsight_core.tasks.table import TASKS
from graphinsight_core.tasks.task import NODES_NEEDED, Task
from graphinsight_core.tasks.typed import nearest_question, typed_question
from graphinsight_core.ui.shared.address import Field, Link, flag, number, one_of, some_of, text
from graphinsight_core.ui.shared.markup import literal, shortened
from graphinsight_core.ui.shared.selection import selection_of
from graphinsight_core.ui.shared.sources import Source

_MAX_LISTED = 5000
_MAX_GROUP = 8
_AGENT = {"own": None, "on": True, "off": False}
_AGENT_LABELS = {"own": "As the method has it", "on": "On for all", "off": "Off for all"}
_LEVELS = {"macro": "whole graph", "micro": "one step", "composite": "several steps"}
_OF_GRAPH = ("graph",)


def _most_nodes(task: Task) -> int:
    return NODES_NEEDED.get(task.subject, _MAX_GROUP)


def _drawn_nodes(graph: Graph, task: Task, k: int | None, rng: random.Random) -> list[str]:
    with suppress(InputError):  # the page reports it, when it makes the question
        return list(dict.fromkeys(random_question(graph, task.key, rng, k).query.nodes))
    return []


def _question(
    graph: Graph, task: Task, nodes: list[str], k: int | None, relations: Sequence[str] = ()
) -> Question:
    is_loop = task.subject == "edge" and len(nodes) == 1 and graph.between(nodes[0], nodes[0])
    relations = relations or relations_for(graph, task, nodes)
    return make_question(graph, task.key, nodes * 2 if is_loop else nodes, k, relations)


def _fitted(graph: Graph, task: Task, nodes: Sequence[str]) -> list[str]:
    """The chosen nodes where the task can use them, and else some that it can."""
    kept = list(nodes[: _most_nodes(task)])
    try:
        _question(graph, task, kept, None)
    except InputError:
        return _drawn_nodes(graph, task, None, random.Random(0))
    return kept


def _opening_task(graph: Graph, nodes: Sequence[str] = ()) -> Task:
    if graph.relations and len(nodes) < 2:
        return TASKS["objects"]
    about_edge = "has_fact" if graph.relations else "edge_weight" if graph.weighted else "has_edge"
    return TASKS["degree" if len(nodes) == 1 or len(graph.nodes) == 1 else about_edge]


@lru_cache(maxsize=8)
def _opening_nodes(graph: Graph, task: str) -> tuple[str, ...]:
    picked = FIRST_NODES if graph == example_graph(FIRST_EXAMPLE) else ()
    return tuple(_fitted(graph, TASKS[task], _fitted(graph, _opening_task(graph), picked)))


@dataclass(frozen=True)
class Picker:
    """The fields that make the question. Those that could name a file's nodes stay private."""

    graph: Graph
    private: bool

    @property
    def typing(self) -> Field[bool]:
        return flag("typing", of=_OF_GRAPH)

    @property
    def task(self) -> Field[str]:
        offered = (key for key, task in TASKS.items() if not task.obstacle(self.graph))
        return one_of("task", offered, _opening_task(self.graph).key, of=_OF_GRAPH)

    def k(self, task: Task) -> Field[int]:
        return number("k", task.default_k or 1, 1, 99, of=("task",), limits=task.key)

    def nodes(self, task: Task) -> Field[list[str]]:
        def read(link: Link) -> list[str]:
            names = [name for name in dict.fromkeys(link["about"]) if name]
            if unknown := [name for name in names if name not in self.graph.index]:
                raise InputError(f"The graph has no node “{shortened(unknown[0], 60)}”.")
            if len(names) > _most_nodes(task):
                raise InputError(f"{task.label} cannot be asked of {len(names)} nodes.")
            return names

        return Field(
            "about",
            list(_opening_nodes(self.graph, task.key)),
            read,
            lambda names: {"about": names or [""]},
            of=_OF_GRAPH,
            private=self.private,
            limits=(task.key, hash(self.graph)),
        )

    def choose(self, task: Task, nodes: Sequence[str], k: int | None = None) -> None:
        self.typing.set(False)
        self.task.set(task.key)
        if k:
            self.k(task).set(k)
        if task.subject != "graph":
            nodes = list(dict.fromkeys(nodes or _opening_nodes(self.graph, task.key)))
            self.nodes(task).set(_fitted(self.graph, task, nodes))

    def picked_nodes(self) -> list[str]:
        """The nodes chosen so far, which may not make a question yet."""
        if self.typing.get() or (task := TASKS[self.task.get()]).subject == "graph":
            return []
        return self.nodes(task).get()

    def click(self, measure: str, kind: str, number: int) -> None:
        """A clicked node joins the question in place of the oldest; an edge brings its ends."""
        task, nodes = TASKS[self.task.get()], self.picked_nodes()
        if not (most := _most_nodes(task)) or self.typing.get() or number < 0:
            return
        clicked = selection_of(self.graph, measure, kind, number).nodes
        if kind == "edge":
            nodes = list(dict.fromkeys(clicked))[:most]
        elif clicked:
            (name,) = clicked
            nodes = [node for node in nodes if node != name] if name in nodes else [*nodes, name]
        self.nodes(task).set(nodes[-most:])


def prepare_question(source: Source, nodes: Sequence[str]) -> None:
    """Have Ask open on a question about these nodes."""
    Picker(source.graph, source.is_own_file).choose(_opening_task(source.graph, nodes), nodes)


def question_picker(picker: Picker) -> Question:
    """Draws the controls, and then raises InputError if they make no question yet."""
    graph = picker.graph
    about = "It is scored if it says just what a task does, or if you give its truth."
    if st.toggle("Type my own question", help=about, **picker.typing.widget()):
        typed = st.text_input(
            "Question",
            placeholder=f"What is the degree of node {graph.nodes[0]}?",
            help="Nodes are recognised by their names.",
            **text("question", of=_OF_GRAPH, private=picker.private).widget("typed"),
        )
        if not typed.strip():
            raise InputError("Type a question, and press Enter.")
        question = typed_question(graph, typed)
        return question if question.query.task else _unscored(picker, question)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        task, k = _task_controls(picker)
        nodes = [] if task.subject == "graph" else _node_controls(picker, task, k)
    if left_out := [
        f"{each.label} is not offered: {why}."
        for each in TASKS.values()
        if not each.relations and (why := each.obstacle(picker.graph))
    ]:
        st.caption(" ".join(left_out))
    with st.container(horizontal=True) if task.relations else nullcontext():
        relations = _relation_controls(picker, task, nodes)
    return _question(graph, task, nodes, k, relations)


def _unscored(picker: Picker, question: Question) -> Question:
    """Offers the nearest task, and takes the truth from the user if they know it."""
    if nearest := nearest_question(picker.graph, question.text):
        st.button(
            literal(f"Ask instead: {shortened(nearest.text, 90)}"),
            key="nearest",
            on_click=picker.choose,
            args=(nearest.query.task, nearest.query.nodes, nearest.query.k),
            help="The task that is worded most like your question. It may mean something else.",
        )
    truth = st.text_input(
        "The truth, if you know it",
        placeholder="Yes, 3, [1, 2], [(1, 2)] or a few words",
        help="No task says just what you asked, so answers are scored only against this.",
        **text("truth", of=("question",), private=picker.private).widget(),
    )
    return own_question(picker.graph, question.text, truth) if truth.strip() else question


def _task_controls(picker: Picker) -> tuple[Task, int | None]:
    nodes, k = picker.picked_nodes(), None
    key = picker.task.menu(
        "Ask another question",
        "Some are offered only on a graph with relations.",
        lambda key: f"{TASKS[key].label} ({_LEVELS[TASKS[key].level]})",
        then=lambda key: picker.choose(TASKS[key], nodes),
    )
    if (task := TASKS[key]).default_k:
        about = "How many top nodes, or how many steps away."
        k = st.number_input("k", 1, 99, help=about, width=130, **picker.k(task).widget())
    return task, k


def _node_controls(picker: Picker, task: Task, k: int | None) -> list[str]:
    graph, field = picker.graph, picker.nodes(task)
    listed = graph.nodes if len(graph.nodes) <= _MAX_LISTED else field.get()
    with st.popover("Nodes", key="nodes_panel", help="Or click nodes or an edge in the graph."):
        nodes = replace(field, options=tuple(sorted(listed, key=name_order))).menu(
            "Nodes",
            "Those that the question is about.",
            key="asked_nodes",
            max_selections=_most_nodes(task),
            accept_new_options=listed is not graph.nodes,
            placeholder="Type a name",
        )
    st.button(
        "Random",
        icon=":material/casino:",
        on_click=lambda: field.set(_drawn_nodes(graph, task, k, random.Random())),
        help="Other nodes. Yes and no are equally likely, and empty answers are avoided.",
    )
    return nodes


def _relation_controls(picker: Picker, task: Task, nodes: Sequence[str]) -> list[str]:
    """They start on relations that the chosen node has."""
    graph, chosen = picker.graph, []
    for place, first in enumerate(relations_for(graph, task, nodes)):
        options = [*graph.relations[:_MAX_LISTED], first]
        field = one_of(f"via{place + 1}", options, first, of=("about",), private=picker.private)
        chosen.append(
            field.menu("Then the relation" if place else "Relation", "Of the edges meant.")
        )
    return chosen


def encodings_menu(field: Field[list[str]], *, disabled: bool = False) -> list[str]:
    about = "How the graph is written down. Each method is asked in each."
    look = {"placeholder": "Sentences", "disabled": disabled}
    return field.menu("Encodings", about, lambda key: ENCODINGS[key].label, **look)


def method_picker(*, offer_agent: bool) -> list[Method]:
    about = "\n".join(f"- **{method.label}**: {method.about}" for method in METHODS.values())
    field = some_of("methods", METHODS, ["raw", "graphinsight"])
    with st.popover("Methods", key="methods_panel", help="The ways to put the graph to the model."):
        keys = field.menu("Methods", about, lambda key: METHODS[key].label, width=420)
        encodings = encodings_menu(some_of("encodings", FREE_ENCODINGS))
        on = None
        if offer_agent:
            about = (
                "The agent breaks a task of several steps into easy ones. Any method can have it."
            )
            switch = one_of("agent", _AGENT).menu("Agent", about, _AGENT_LABELS.__getitem__)
            on = _AGENT[switch]
    methods = (METHODS[key] if on is None else with_agent(METHODS[key], on) for key in keys)
    return crossed(methods, encodings)
