"""A question of the user's own, with the truth that they give and its evidence."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, pairwise
from typing import Any

import networkx as nx

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.tasks.answers import THEN, Answer, Kind
from graphinsight_core.tasks.names import Names
from graphinsight_core.tasks.query import Query, vocabulary_of
from graphinsight_core.tasks.questions import Question
from graphinsight_core.tasks.truths import read_truth
from graphinsight_core.tasks.typed import typed_question

_MOST_NODES_ASKED, _MOST_TIED_PATHS = 8, 200


def own_question(
    graph: Graph,
    text: str,
    truth: object,
    evidence: object = "",
    kind: str = "",
    *,
    may_lack_facts: bool = False,
) -> Question:
    """`truth` is text, a number, a bool or a list. Raises InputError where it is not plain.

    `may_lack_facts` is for a graph found in a prompt, which need not hold the answer or the
    evidence. Otherwise a name or a fact that the graph lacks is taken for a slip, and refused.

    >>> from graphinsight_core.graphs.examples import example_graph
    >>> asked = own_question(example_graph("paper"), "Which nodes are odd and below 4?", "1 and 3")
    >>> asked.grade("Answer: [3, 1]").exact
    True
    """
    query = Query(vocabulary_of(graph), " ".join(text.split()), ())
    matched = typed_question(graph, query.asked)
    query = replace(query, nodes=matched.query.nodes)
    task, answer = read_truth(query, truth, kind, may_lack_facts=may_lack_facts)
    question = Question(replace(query, task=task, prefill=task.prefill), answer)
    if task.kind == "sequence" and "shortest" in query.asked.lower():
        question = replace(question, ties=_equally_short(graph, str(answer).split(THEN)))
    found, lacking = find_evidence(graph, evidence)
    if lacking and not may_lack_facts:
        raise InputError(
            f"The evidence “{lacking[0]:.60}” is no edge of this graph. Name both ends of each, "
            "with a semicolon between edges."
        )
    if found or lacking:
        return replace(question, evidence=found)
    is_same = matched.query.kind == task.kind and matched.grade_answer(answer).exact
    suggested = matched.evidence if is_same else _suggested(graph, query, task.kind, answer)
    return replace(question, evidence=suggested, is_evidence_suggested=True)


def find_evidence(graph: Graph, evidence: Any) -> tuple[tuple[int, ...], list[str]]:
    """The edges that the evidence names, and those of its facts that the graph lacks.

    It is text with semicolons between facts, or a list of facts: texts, lists or edge objects.
    """
    if not isinstance(evidence, list | tuple):
        evidence = re.split(r"[;|\n]|(?<=[)\]])\s*,", str(evidence or ""))
    found, lacking = set[int](), list[str]()
    for fact in evidence:
        parts = fact.values() if isinstance(fact, dict) else fact
        written = str(fact) if isinstance(fact, str | int | float) else ", ".join(map(str, parts))
        ends = [each.name for each in vocabulary_of(graph).names.mentions(written)]
        # A third name is a weight, or a relation that is also some node's name.
        ends = [ends[0], ends[2 if graph.relations else 1]] if len(ends) == 3 else ends
        joining = [_joining(graph, u, v) for u, v in zip(ends[::2], ends[1::2], strict=False)]
        if len(ends) % 2 == 0 and joining and all(joining):
            found.update(*(_with_named_relations(graph, edges, written) for edges in joining))
        elif written.strip(" []"):
            lacking.append(written.strip())
    return tuple(sorted(found)), lacking


def _joining(graph: Graph, u: str, v: str) -> list[int]:
    if u not in graph.index or v not in graph.index:
        return []
    return graph.between(u, v) or graph.between(v, u)


def _with_named_relations(graph: Graph, edges: Sequence[int], text: str) -> list[int]:
    relations = Names(filter(None, (graph.edges[n].relation for n in edges)))
    named = {each.name for each in relations.mentions(text)} if len(relations) > 1 else set()
    return [n for n in edges if graph.edges[n].relation in named] or list(edges)


def _suggested(graph: Graph, query: Query, kind: Kind, truth: Any) -> tuple[int, ...]:
    """The edges that lead from the question's nodes to the answer; empty if none can be told."""
    asked = query.nodes if len(query.nodes) <= _MOST_NODES_ASKED else ()
    hops: set[tuple[str, str]] = set()
    if kind == "sequence":
        hops = {*pairwise(truth.split(THEN))}
    elif kind == "edges":
        hops = {*truth}
    elif kind in ("node", "nodes"):
        answers = {truth} if kind == "node" else truth
        hops = {hop for node in asked for hop in _hops_to(graph, node, answers)}
    elif truth is True and len(asked) == 2:
        hops = _hops_to(graph, asked[0], {asked[1]})
    joining = [_with_named_relations(graph, _joining(graph, *hop), query.asked) for hop in hops]
    if hops or (kind in ("node", "nodes") and truth):
        return tuple(sorted({n for edges in joining for n in edges})) if all(joining) else ()
    touching = sorted({n for node in asked for n in graph.incident[node]})
    among = [n for n in touching if len({*graph.edges[n][:2]} & {*asked}) == 2]
    # Words that name no node do not come from the edges at a node, but a count or a No may.
    edges = among if among or kind == "text" else touching
    return tuple(_with_named_relations(graph, edges, query.asked))


def _hops_to(graph: Graph, start: str, ends: set[str]) -> set[tuple[str, str]]:
    """The steps of every shortest path from a node to these, whatever the edges' direction."""
    came_from: dict[str, set[str]] = {start: set()}
    ring, wanted = [start], ends & graph.index.keys()
    while ring and not wanted <= came_from.keys():
        beyond: dict[str, set[str]] = {}
        for node in ring:
            for other in (graph.edges[n].other_end(node) for n in graph.incident[node]):
                if other not in came_from:
                    beyond.setdefault(other, set()).add(node)
        came_from |= beyond
        ring = list(beyond)
    hops, reached = set[tuple[str, str]](), wanted & came_from.keys()
    while steps := {(before, node) for node in reached for before in came_from[node]} - hops:
        hops |= steps
        reached = {before for before, _ in steps}
    return hops


def _equally_short(graph: Graph, path: list[str]) -> frozenset[Answer]:
    """If the given path is a shortest one, by weight or else by edges, any other is as right."""
    network = nx.MultiDiGraph() if graph.directed else nx.MultiGraph()
    network.add_weighted_edges_from((u, v, 1 if w is None else w) for u, v, w in graph.edges)
    if not nx.is_path(network, path) or nx.is_negatively_weighted(network) or len(path) < 2:
        return frozenset()
    for weight in ("weight", None):
        paths = [
            *islice(nx.all_shortest_paths(network, path[0], path[-1], weight), _MOST_TIED_PATHS)
        ]
        if path in paths:
            return frozenset(map(THEN.join, paths))
    return frozenset()
