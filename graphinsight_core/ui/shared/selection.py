"""The one node, edge or block that is lit in every view."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal, cast

from graphinsight_core.encodings.lines import sentence
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.graphs.importance import MEASURE_LABELS, rank_nodes
from graphinsight_core.graphs.summary import counted
from graphinsight_core.methods.layout import Layout
from graphinsight_core.methods.placement import REGIONS, find_blocks
from graphinsight_core.ui.shared.address import Field, Link, refusal

_SUBJECTS = ("graph", "measure")


@dataclass(frozen=True)
class Pick:
    """What was clicked: a node, an edge or a block by its number, or the empty background."""

    kind: Literal["node", "edge", "block", "nothing"]
    number: int = 0


NOTHING = Pick("nothing")


@dataclass(frozen=True)
class Selection:
    graph: Graph
    measure: str
    pick: Pick = NOTHING
    field: Field[Pick] | None = None

    @classmethod
    def current(
        cls, graph: Graph, measure: str, name: str = "pick", of: tuple[str, ...] = _SUBJECTS
    ) -> "Selection":
        """Numbers mean nothing on another graph, so a selection does not outlive its own."""

        def read(link: Link) -> Pick:
            found = re.fullmatch(r"(node|edge|block)-([0-9]{1,9})", text := link[name][-1])
            pick = Pick(cast(Any, found[1]), int(found[2])) if found else NOTHING
            if not cls(graph, measure)._has(pick):
                raise refusal(name, text, "a node, an edge or a block of this graph")
            return pick

        field = Field(name, NOTHING, read, lambda it: {name: [f"{it.kind}-{it.number}"]}, of)
        return cls(graph, measure, field.get(), field)

    def choose(self, pick: Pick) -> None:
        """Select what was clicked, or let go of it if it was selected."""
        assert self.field
        self.field.set(pick if pick != self.pick and self._has(pick) else NOTHING)

    def _has(self, pick: Pick) -> bool:
        counts = {
            "node": len(self.graph.nodes),
            "edge": len(self.graph.edges),
            "block": len(find_blocks(self.graph, self.measure)),
        }
        return 0 <= pick.number < counts.get(pick.kind, 0)

    @property
    def edges(self) -> list[int]:
        match self.pick:
            case Pick("node", number):
                return self.graph.incident[self.graph.nodes[number]]
            case Pick("edge", number):
                return [number]
            case Pick("block", number):
                return find_blocks(self.graph, self.measure).edges(number)
        return []

    @property
    def nodes(self) -> tuple[str, ...]:
        """The node, the edge's ends, or the block's centre."""
        match self.pick:
            case Pick("node", number):
                return (self.graph.nodes[number],)
            case Pick("edge", number):
                return self.graph.edges[number][:2]
            case Pick("block", number):
                return (find_blocks(self.graph, self.measure).centres[number],)
        return ()

    def in_words(self, raw: Layout, placed: Layout) -> str:
        edges = self.edges
        if not edges:
            return f"{self._subject(placed)} It has no sentence of its own."
        stored = sum(map(placed.is_stored, edges))
        kept = f"{stored:,} kept" if len(edges) > 1 else "kept" if stored else "not kept"
        return (
            f"{self._subject(placed)} Raw order: {whereabouts(raw, edges)}. "
            f"New order: {whereabouts(placed, edges)}; {kept} for retrieval."
        )

    def _subject(self, placed: Layout) -> str:
        number, name = self.pick.number, self.nodes[0]
        if self.pick.kind == "edge":
            centre = placed.placement.blocks.centres[placed.placement.blocks.of_edge[number]]
            return f"“{sentence(placed.written[number])}” is in the block of {centre}."
        if self.pick.kind == "block":
            return f"The block of {name} has {counted(len(self.edges), 'edge')}."
        scores, ranking = rank_nodes(self.graph, self.measure)
        return (
            f"Node {name} has {counted(len(self.edges), 'edge')}; {MEASURE_LABELS[self.measure]} "
            f"{scores[number]:.3g}, rank {ranking.tolist().index(number) + 1:,}."
        )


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
