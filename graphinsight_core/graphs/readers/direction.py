"""Settling whether the graph is directed."""

from typing import NamedTuple

from graphinsight_core.graphs.graph import Edge
from graphinsight_core.graphs.readers.draft import Draft
from graphinsight_core.graphs.summary import counted


class Direction(NamedTuple):
    edges: list[Edge]
    directed: bool
    stated: bool
    notes: list[str]


def direction_word(directed: bool) -> str:
    return "directed" if directed else "undirected"


def settle_direction(edges: list[Edge], draft: Draft, chosen: bool | None) -> Direction:
    own = [draft.directed if flag is None else flag for flag in draft.edge_directed]
    said = {flag for flag in own or [draft.directed] if flag is not None}
    if len(said) == 2 and chosen is not False:
        note = (
            "The file mixes directed and undirected edges, so the graph is directed and each "
            f"undirected edge goes both ways ({counted(own.count(False), 'edge')})."
        )
        return Direction(_both_ways(edges, own), True, True, [note])
    if chosen is not None:
        note = f"The graph was read as {direction_word(chosen)}, though the file says otherwise."
        return Direction(edges, chosen, bool(said), [note] if said - {chosen} else [])
    if said:
        return Direction(edges, said.pop(), True, [])
    directed, reason = draft.likely_directed or _guess(edges)
    note = f"The file states no direction; it was read as {direction_word(directed)}, as {reason}."
    return Direction(edges, directed, False, [note])


def _both_ways(edges: list[Edge], directed: list[bool | None]) -> list[Edge]:
    arcs = []
    for edge, one_way in zip(edges, directed, strict=True):
        arcs.append(edge)
        if one_way is False and edge.source != edge.target:
            arcs.append(Edge(edge.target, edge.source, edge.weight))
    return arcs


def _guess(edges: list[Edge]) -> tuple[bool, str]:
    rising = {(source, target) for source, target, _ in edges if source < target}
    if any((target, source) in rising for source, target, _ in edges):
        return True, "some nodes are linked both ways"
    return False, "no nodes are linked both ways"
