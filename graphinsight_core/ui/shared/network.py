"""The network view: nodes and edges as plain data, which assets/network.js draws."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from graphinsight_core.encodings.lines import sentence
from graphinsight_core.evaluation.trials import Trial
from graphinsight_core.graphs.coordinates import coordinates
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.graphs.importance import MEASURE_LABELS, rank_nodes
from graphinsight_core.graphs.summary import counted
from graphinsight_core.methods.placement import find_blocks
from graphinsight_core.palette import (
    BLOCK_COLOURS,
    INVENTED,
    MISREAD,
    MISSED,
    NEUTRAL,
    block_colour,
    ink_on,
)
from graphinsight_core.tasks.answers import Grade, in_order, pair
from graphinsight_core.ui.shared.components import View, shipped_script
from graphinsight_core.ui.shared.markup import shortened

MAX_NODES = 500
MAX_EDGES = 3000
# Of pyvis only the drawing library is used: importing it would bring IPython to every start.
_VIS = shipped_script("pyvis", "lib/vis-9.1.2/vis-network.min.js")
Drawn = dict[str, Any]

_MAX_STRANGERS = 12
_LONGEST_TOOLTIP = 500
# Colour belongs to blocks, so a node's type is its shape. A dot is any other type, or none.
_SHAPES = {"triangle": "▲", "square": "■", "diamond": "◆", "star": "★", "triangleDown": "▼"}
_MARKED_NODE = {"hollow": False, "marked": True, "ink": "#ffffff"}
_MISSED_NODE = _MARKED_NODE | {"shape": "diamond", "color": MISSED, "grow": 4}
_INVENTED_NODE = _MARKED_NODE | {"shape": "square", "color": INVENTED}
_MISSED_EDGE = {"color": MISSED, "dashes": [1, 6], "marked": True}
_MISREAD_EDGE = {"color": MISREAD, "dashes": [4, 6], "marked": True}
_MISREAD_KEY = {"text": "states the wrong answer", "symbol": "╍╍", "colour": MISREAD}
_EVIDENCE_LEGEND = [{"text": "evidence", "symbol": "━"}]
_INVENTED_EDGE = {"color": INVENTED, "dashes": [9, 7], "marked": True}


def can_draw(graph: Graph) -> bool:
    return len(graph.nodes) <= MAX_NODES and len(graph.edges) <= MAX_EDGES


def network_view(
    graph: Graph,
    measure: str,
    height: str,
    *,
    key: str,
    lit: Collection[int] = (),
    chosen: Sequence[str] = (),
    mistakes_of: Trial | None = None,
    on_click: Callable[..., None] | None = None,
) -> View | None:
    """Draws the graph, unless it is too big. `height` is in CSS.

    All but the `lit` edges and the `chosen` nodes fades, if there are any.
    """
    if not can_draw(graph):
        return None
    nodes, edges, aspect = _drawing(graph, measure)
    types, legend = _type_legend(graph), []
    if mistakes_of and (mistakes_of.grade.missed or mistakes_of.grade.invented):
        nodes, edges = _with_mistakes(graph, nodes, edges, mistakes_of.grade)
        types, legend = [], _mistake_legend(mistakes_of.grade)
    if misread := set(mistakes_of.read_instead if mistakes_of else ()):
        edges = [edge | _MISREAD_EDGE if edge["id"] in misread else edge for edge in edges]
        legend = [*(legend or _EVIDENCE_LEGEND), _MISREAD_KEY]
    lit_ends = {end for number in (*lit, *misread) for end in graph.edges[number][:2]}
    data = {
        "graph": graph.fingerprint,
        "nodes": nodes,
        "edges": edges,
        "aspect": aspect,
        "inside": _names_fit_inside(graph),
        "chosen": [graph.index[name] for name in chosen],
        "lit_nodes": sorted(graph.index[name] for name in {*lit_ends, *chosen}),
        "lit_edges": list(lit),
        "types": types,
        "legend": legend or _block_legend(graph, measure, lit),
        "height": height,
    }
    return View("network", data, _VIS).mount(key, on_click)


def _names_fit_inside(graph: Graph) -> bool:
    return len(graph.nodes) <= 60 and all(len(name) <= 2 for name in graph.nodes)


@lru_cache(maxsize=8)
def _drawing(graph: Graph, measure: str) -> tuple[list[Drawn], list[Drawn], float]:
    points = coordinates(graph)
    extent = np.maximum(np.ptp(points, axis=0), 0.5)
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    nodes = _nodes(graph, measure, ((points - middle) / extent).round(4).tolist())
    return list(nodes), list(_edges(graph, measure)), float(extent[0] / extent[1])


def _nodes(graph: Graph, measure: str, points: list[list[float]]) -> Iterator[Drawn]:
    """A block's centre is solid in its colour; any other node is a ring in its best block's."""
    scores, ranking = rank_nodes(graph, measure)
    blocks = find_blocks(graph, measure)
    own_block = {centre: number for number, centre in enumerate(blocks.centres)}
    largest = float(np.clip(110 / np.sqrt(len(graph.nodes)), 7, 15))
    shares = scores / (scores.max() or 1)
    inside, shapes = _names_fit_inside(graph), _shapes(graph)
    sizes = 9 + 9 * shares if inside else largest * (0.15 + 0.85 * np.sqrt(shares))
    for place in ranking.tolist():
        name = graph.nodes[place]
        block = own_block.get(name, min(blocks.of_edge[graph.incident[name]], default=None))
        colour = NEUTRAL if block is None else block_colour(block)
        kind = graph.type_of(name)
        title = f"{name}: {MEASURE_LABELS[measure]} {scores[place]:.3g}"
        title += f"; type {kind}" if kind else ""
        about = shortened(graph.description_of(name), _LONGEST_TOOLTIP)
        yield {
            "id": place,  # names that look like numbers would not survive as ids
            "label": shortened(name, 24),
            "name": name,
            "shape": shapes.get(kind, "dot"),
            "color": colour,
            "x": points[place][0],
            "y": points[place][1],
            "size": round(float(sizes[place]), 1),
            "title": f"{title}\n{about}" if about else title,
            "hollow": name not in own_block,
            "ink": ink_on(colour),
        }


def _edges(graph: Graph, measure: str) -> Iterator[Drawn]:
    blocks = find_blocks(graph, measure)
    crowded = len(graph.edges) > 300
    drawn: Counter[frozenset[str]] = Counter()
    for number, edge in enumerate(graph.edges):
        earlier = drawn[ends := frozenset(edge[:2])]
        drawn[ends] += 1
        shape: dict[str, Any] = {}
        if edge.source == edge.target:
            shape = {"selfReference": {"size": 8 + 3 * earlier}}
        elif earlier:
            shape = {"smooth": {"enabled": True, "type": "curvedCW", "roundness": 0.15 * earlier}}
        yield {
            "id": number,
            "from": graph.index[edge.source],
            "to": graph.index[edge.target],
            "color": block_colour(blocks.of_edge[number]),
            "width": 0.7 if crowded else 1.4,
            "opacity": 0.55 if crowded else 0.85,
            "title": shortened(sentence(edge), _LONGEST_TOOLTIP),
            "arrows": {"to": {"enabled": graph.directed}},
            **shape,
            **({"relation": shortened(edge.relation, 24)} if edge.relation else {}),
        }


def _shapes(graph: Graph) -> dict[str, str]:
    """A shape for each of the commonest types."""
    kinds = [kind for kind, _ in Counter(graph.types).most_common() if kind]
    has_others = "" in graph.types or len(kinds) > len(_SHAPES) + 1
    return dict(zip(kinds, _SHAPES if has_others else ["dot", *_SHAPES], strict=False))


def _type_legend(graph: Graph) -> list[Drawn]:
    shapes, counts = _shapes(graph), Counter(graph.types)
    entries = [
        {"text": shortened(kind, 24), "symbol": _SHAPES.get(shape, "●")}
        | {"help": counted(counts[kind], "node")}
        for kind, shape in shapes.items()
    ]
    others = [{"text": "other", "symbol": "●"}] if len(counts) > len(shapes) else []
    return [{"text": "Type:"}, *entries, *others] if entries else []


def _block_legend(graph: Graph, measure: str, lit: Collection[int]) -> list[Drawn]:
    blocks = find_blocks(graph, measure)
    top: list[Drawn] = [
        {
            "text": shortened(centre, 14),
            "symbol": "●",
            "colour": block_colour(number),
            "block": number,
            "pressed": list(lit) == blocks.edges(number),
            "help": f"The block of {centre}: {counted(blocks.sizes[number], 'edge')}",
        }
        for number, centre in enumerate(blocks.centres[: len(BLOCK_COLOURS)])
    ]
    if lesser := len(blocks) - len(top):
        top.append({"text": f"{lesser} more", "symbol": "●", "colour": block_colour(len(top))})
    key = {
        "text": f"○ no block of its own · size: {MEASURE_LABELS[measure]}",
        "help": "Drag to pan. Pinch, or hold Ctrl and scroll, to zoom.",
    }
    return [{"text": "Block of:"}, *top, key]


def _with_mistakes(
    graph: Graph, nodes: list[Drawn], edges: list[Drawn], grade: Grade
) -> tuple[list[Drawn], list[Drawn]]:
    """The drawing with wrong nodes and edges restyled, and those that the graph lacks added.

    Shape tells the missed from the invented, as well as colour, and so no longer types.
    """
    missed, invented = grade.missed, grade.invented

    def restyled(drawn: Drawn, item: Any, if_missed: Drawn, if_invented: Drawn) -> Drawn:
        return drawn | (if_missed if item in missed else if_invented if item in invented else {})

    pairs = [pair(source, target, graph.directed) for source, target, _ in graph.edges]
    nodes = [node | {"shape": "dot"} for node in nodes]
    nodes = [restyled(n, graph.nodes[n["id"]], _MISSED_NODE, _INVENTED_NODE) for n in nodes]
    edges = [restyled(e, pairs[e["id"]], _MISSED_EDGE, _INVENTED_EDGE) for e in edges]
    absent = [item for item in in_order(invented - set(pairs)) if isinstance(item, tuple)]
    named = {name for item in invented for name in (item if isinstance(item, tuple) else [item])}
    strangers = in_order(frozenset(named - graph.index.keys()))[:_MAX_STRANGERS]
    # Negative ids cannot be taken for the graph's own.
    ids = graph.index | {name: -number for number, name in enumerate(strangers, 1)}
    nodes += [
        {"id": ids[name], "label": shortened(name, 12), "title": f"{name}: not in the graph"}
        | {"x": (place + 0.5) / len(strangers) - 0.5, "y": 0.46, "size": 6}
        | _INVENTED_NODE
        | {"hollow": True}
        for place, name in enumerate(strangers)
    ]
    edges += [
        {"id": -number, "from": ids[source], "to": ids[target], "title": "Not in the graph"}
        | {"arrows": {"to": {"enabled": graph.directed}}}
        | _INVENTED_EDGE
        for number, (source, target) in enumerate(absent, 1)
        if source in ids and target in ids
    ]
    return nodes, edges


def _mistake_legend(grade: Grade) -> list[Drawn]:
    missed, invented = grade.missed, grade.invented
    of_edges = isinstance(next(iter(missed | invented)), tuple)
    if_missed, if_invented = ("••••", "▬ ▬") if of_edges else ("◆", "■")
    return [
        {"text": f"{len(missed)} missed", "symbol": if_missed, "colour": MISSED},
        {"text": f"{len(invented)} invented", "symbol": if_invented, "colour": INVENTED},
        {"text": "no such node", "symbol": "□", "colour": INVENTED},
    ]
