"""From any format's draft to a graph, its direction settled, and its receipt."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import Edge, Graph, by_node
from graphinsight_core.graphs.readers.labels import read_relations
from graphinsight_core.graphs.readers.names import name_nodes, tidy
from graphinsight_core.graphs.readers.reading import (
    ColumnError,
    Draft,
    Reading,
    ReadOptions,
    Receipt,
)
from graphinsight_core.graphs.readers.refusals import MAX_EDGES, MAX_NODES, check_count
from graphinsight_core.graphs.readers.weights import read_weights
from graphinsight_core.graphs.summary import counted

# Edge._make, without its Python call for every edge.
_new_edge = partial(tuple.__new__, Edge)


def assemble(draft: Draft, name: str, options: ReadOptions) -> Reading:
    check_count(len(draft.sources), MAX_EDGES, "edges")
    ends = list(chain.from_iterable(zip(draft.sources, draft.targets, strict=True)))
    distinct: dict[str, str] = {}
    ends = list(map(distinct.setdefault, ends, ends))  # All of a node's edges share one string.
    check_count(max(len(distinct), len(draft.nodes)), MAX_NODES, "nodes")
    nodes, names, name_notes = name_nodes(draft.nodes, distinct)
    if not nodes:
        raise InputError("The file holds no nodes and no edges.")
    _check_no_blank_end(draft, names)
    relations = read_relations(draft, options)
    if relations.column:
        others = draft.weight_candidates and [
            c for c in draft.weight_candidates if c != relations.column
        ]
        one_way = (True, "its edges have relations") if relations.one_way else None
        draft = replace(
            draft,
            weight_candidates=others,
            relation=relations.column,
            likely_directed=draft.likely_directed or one_way,
        )
    weights = read_weights(draft, options)
    if names != distinct:
        ends = list(map(names.__getitem__, ends))
    edges = list(map(_new_edge, zip(ends[::2], ends[1::2], weights.values, strict=True)))
    if relations.column:
        edges = [Edge(*edge, said) for edge, said in zip(edges, relations.values, strict=True)]
    direction = settle_direction(edges, draft, options.directed)
    check_count(len(nodes), MAX_NODES, "nodes")
    check_count(len(direction.edges), MAX_EDGES, "edges")
    notes = [*draft.notes, *direction.notes, *weights.notes, *relations.notes, *name_notes]
    if draft.source is None and (options.source or options.target):
        notes.append("This format fixes each edge's ends, so the chosen columns were not used.")
    receipt = Receipt(
        draft.format,
        draft.columns.names,
        draft.source,
        draft.target,
        weights.column,
        direction.stated,
        tuple(notes),
        relations.column,
    )
    # Declared nodes come first, in their order.
    ids = dict.fromkeys(tidy(node) for node, _ in draft.nodes) if draft.types else {}
    kinds = {tidy(node): tidy(kind) for node, kind in draft.types.items()}
    types = by_node(nodes, {n: kinds.get(id_, "") for n, id_ in zip(nodes, ids, strict=False)})
    return Reading(Graph(nodes, tuple(direction.edges), direction.directed, name, types), receipt)


def _check_no_blank_end(draft: Draft, names: Mapping[str, str]) -> None:
    if all(names.values()):
        return
    for edge, (source, target) in enumerate(zip(draft.sources, draft.targets, strict=True)):
        if not (names[source] and names[target]):
            end = "target" if names[source] else "source"
            message = f"There is no {end} in {draft.columns.place(edge)}: add it or drop the edge."
            if draft.source is None:
                raise InputError(message)
            raise ColumnError(message, draft.columns.names)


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
    if draft.lists_both_ways and (once := _each_once(edges)):
        note = "Each edge is listed from both its ends, so it was read once, as undirected."
        return Direction(once, False, False, [note])
    directed, reason = draft.likely_directed or _guess(edges)
    note = f"The file states no direction; it was read as {direction_word(directed)}, as {reason}."
    return Direction(edges, directed, False, [note])


def _both_ways(edges: list[Edge], directed: list[bool | None]) -> list[Edge]:
    arcs = []
    for edge, one_way in zip(edges, directed, strict=True):
        arcs.append(edge)
        if one_way is False and edge.source != edge.target:
            arcs.append(_reversed(edge))
    return arcs


def _reversed(edge: Edge) -> Edge:
    return Edge(edge.target, edge.source, edge.weight, edge.relation)


def _each_once(edges: list[Edge]) -> list[Edge]:
    """Empty unless every edge comes exactly twice, once each way."""
    first, waiting = [], set[Edge]()
    for edge in edges:
        if (mirror := _reversed(edge)) in waiting:
            waiting.remove(mirror)
        elif edge in waiting:
            return []
        else:
            first.append(edge)
            waiting.update([edge] if edge != mirror else [])
    return first if not waiting and len(first) < len(edges) else []


def _guess(edges: list[Edge]) -> tuple[bool, str]:
    rising = {(source, target) for source, target, _ in edges if source < target}
    if any((target, source) in rising for source, target, _ in edges):
        return True, "some nodes are linked both ways"
    return False, "no nodes are linked both ways"
