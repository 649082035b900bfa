"""The one node, edge or subgraph that is lit in every view."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from graphinsight_core.graphs.graph import Graph
from graphinsight_core.methods.layout import Layout
from graphinsight_core.methods.placement import REGIONS, find_blocks
from graphinsight_core.ui.shared.address import Field, Link, refusal


class Selection(NamedTuple):
    kind: str = "nothing"  # or "node", "edge", or "block" for a subgraph
    number: int = 0
    edges: Sequence[int] = ()
    nodes: Sequence[str] = ()  # the node, the edge's ends, or the subgraph's centre


NOTHING = Selection()


def selection_of(graph: Graph, measure: str, kind: str, number: int) -> Selection:
    """What a click selects. That is nothing if the graph has no such thing."""
    blocks = find_blocks(graph, measure)
    if kind == "node" and 0 <= number < len(graph.nodes):
        return Selection(kind, number, graph.incident[graph.nodes[number]], [graph.nodes[number]])
    if kind == "edge" and 0 <= number < len(graph.edges):
        return Selection(kind, number, [number], graph.edges[number][:2])
    if kind == "block" and 0 <= number < len(blocks):
        return Selection(kind, number, blocks.edges(number), [blocks.centres[number]])
    return NOTHING


def current_selection(graph: Graph, measure: str) -> tuple[Selection, Callable[..., None]]:
    """Gives the selection, and the function that takes a click: a second one lets go of it.

    Numbers mean nothing on another graph, so a selection does not outlive its own.
    """

    def read(link: Link) -> Selection:
        found = re.fullmatch(r"([a-z]+)-([0-9]{1,9})", text := link["pick"][-1])
        selection = selection_of(graph, measure, found[1], int(found[2])) if found else NOTHING
        if selection == NOTHING:
            raise refusal("pick", text, "a node, an edge or a subgraph of this graph")
        return selection

    def click(kind: str, number: int) -> None:
        clicked = selection_of(graph, measure, kind, number)
        field.set(NOTHING if clicked == selection else clicked)

    subjects = ("graph", "measure")
    field = Field("pick", NOTHING, read, lambda it: {"pick": [f"{it.kind}-{it.number}"]}, subjects)
    return (selection := field.get()), click


def whereabouts(layout: Layout, edges: Collection[int]) -> str:
    """Where some edges stand in a sequence, such as "2 in the head, 5 in the middle"."""
    positions = layout.positions[list(edges)].tolist()
    regions, unit = layout.placement.regions, layout.method.encoding.unit
    unit = "fact" if layout.prompt else unit
    if not positions:
        return f"no {unit}"
    if len(positions) == 1:
        place_in_text = f"{unit} {positions[0] + 1:,} of {len(layout.order):,}"
        return f"{place_in_text}, in the {regions.at(positions[0])}"
    tally = Counter(map(regions.at, positions))
    return ", ".join(f"{tally[region]:,} in the {region}" for region in REGIONS if tally[region])
