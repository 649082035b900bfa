"""The network view: nodes and edges as plain data, which assets/network.js draws."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from importlib.metadata import distribution
from pathlib import Path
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
    EVIDENCE,
    INVENTED,
    MISREAD,
    MISSED,
    NEUTRAL,
    SUBGRAPH_COLOURS,
    ink_on,
)
from graphinsight_core.tasks.answers import Grade, in_order, pair
from graphinsight_core.ui.shared.components import View
from graphinsight_core.ui.shared.markup import shortened

MAX_NODES = 500
MAX_EDGES = 3000
# Of pyvis only the drawing library is used: importing it would bring IPython to every start.
_VIS = Path(str(distribution("pyvis").locate_file("pyvis/lib/vis-9.1.2/vis-network.min.js")))
Drawn = dict[str, Any]

_BESIDE_ANSWERS = "clamp(280px, 100vh - 440px, 480px)"
_MAX_STRANGERS = 12
_LONGEST_TOOLTIP = 500
# Colour belongs to subgraphs, so a node's type is its shape. A dot is any other type, or none.
_SHAPES = {"triangle": "▲", "square": "■", "diamond": "◆", "star": "★", "triangleDown": "▼"}
_MARKED_NODE = {"hollow": False, "marked": True, "ink": "#ffffff"}
_MISSED_NODE = _MARKED_NODE | {"shape": "diamond", "color": MISSED, "grow": 4}
_INVENTED_NODE = _MARKED_NODE | {"shape": "square", "color": INVENTED}
_MISSED_EDGE = {"color": MISSED, "dashes": [1, 6], "marked": True}
_MISREAD_EDGE = {"color": MISREAD, "dashes": [4, 6], "marked": True}
_MISREAD_KEY = {"text": "states the wrong answer", "symbol": "╍╍", "colour": MISREAD}
_EVIDENCE_KEY = {"text": "evidence", "symbol": "━━", "colour": EVIDENCE}
_INVENTED_EDGE = {"color": INVENTED, "dashes": [9, 7], "marked": True}


def can_draw(graph: Graph) -> bool:
    return len(graph.nodes) <= MAX_NODES and len(graph.edges) <= MAX_EDGES


def subgraph_network(
    graph: Graph, measure: str, height: str, lit: Collection[int] = (), chosen: Sequence[str] = ()
) -> View:
    """The top subgraphs are coloured. `height` is in CSS."""
    blocks = find_blocks(graph, measure)
    top: list[Drawn] = [
        {
            "text": shortened(centre, 14),
            "symbol": "●",
            "colour": colour,
            "block": rank,
            "pressed": list(lit) == blocks.edges(rank),
            "help": f"The subgraph of {centre}: {counted(blocks.sizes[rank], 'edge')}",
        }
        for rank, (centre, colour) in enumerate(zip(blocks.centres, SUBGRAPH_COLOURS, strict=False))
    ]
    legend = [{"text": f"Top by {MEASURE_LABELS[measure]}: the subgraphs of"}, *top]
    drawing = _drawing(graph, measure, SUBGRAPH_COLOURS)
    return _view(graph, drawing | {"legend": legend, "height": height}, lit, chosen)


def evidence_network(
    graph: Graph, evidence: Collection[int], asked: Sequence[str], mistakes_of: Trial | None
) -> View:
    """All is grey but the evidence, and what an answer missed, invented or read instead."""
    drawing: Drawn = {"lit_colour": EVIDENCE, "height": _BESIDE_ANSWERS}
    drawing |= _drawing(graph, "pagerank", ())
    legend: list[Drawn] = [_EVIDENCE_KEY]
    if mistakes_of and (mistakes_of.grade.missed or mistakes_of.grade.invented):
        nodes, edges = _with_mistakes(graph, drawing["nodes"], drawing["edges"], mistakes_of.grade)
        drawing |= {"nodes": nodes, "edges": edges, "types": []}
        legend += _mistake_legend(mistakes_of.grade)
    if misread := set(mistakes_of.read_instead if mistakes_of else ()):
        drawing["edges"] = [
            e | _MISREAD_EDGE if e["id"] in misread else e for e in drawing["edges"]
        ]
        legend.append(_MISREAD_KEY)
    return _view(graph, drawing | {"legend": legend}, evidence, asked)


def _view(graph: Graph, drawing: Drawn, lit: Collection[int], chosen: Sequence[str]) -> View:
    """All but the `lit` edges and the `chosen` nodes fades, if there are any."""
    marked = (edge["id"] for edge in drawing["edges"] if "marked" in edge and edge["id"] >= 0)
    lit_ends = {end for number in (*lit, *marked) for end in graph.edges[number][:2]}
    selection = {
        "chosen": [graph.index[name] for name in chosen],
        "lit_nodes": sorted(graph.index[name] for name in {*lit_ends, *chosen}),
        "lit_edges": list(lit),
    }
    return View("network", drawing | selection, _VIS)


def _names_fit_inside(graph: Graph) -> bool:
    return len(graph.nodes) <= 60 and all(len(name) <= 2 for name in graph.nodes)


@lru_cache(maxsize=8)
def _drawing(graph: Graph, measure: str, colours: tuple[str, ...]) -> Drawn:
    """`colours` are those of the top subgraphs."""
    points = coordinates(graph)
    extent = np.maximum(np.ptp(points, axis=0), 0.5)
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    spots = ((points - middle) / extent).round(4).tolist()
    return {
        "graph": graph.fingerprint,
        "nodes": list(_nodes(graph, measure, colours, spots)),
        "edges": list(_edges(graph, measure, colours)),
        "aspect": float(extent[0] / extent[1]),
        "inside": _names_fit_inside(graph),
        "types": _type_legend(graph),
    }


def _nodes(
    graph: Graph, measure: str, colours: Sequence[str], points: list[list[float]]
) -> Iterator[Drawn]:
    """The centre of a coloured subgraph is solid, and any other node is a grey ring."""
    scores, ranking = rank_nodes(graph, measure)
    coloured = dict(zip(find_blocks(graph, measure).centres, colours, strict=False))
    largest = float(np.clip(110 / np.sqrt(len(graph.nodes)), 7, 15))
    shares = scores / (scores.max() or 1)
    inside, shapes = _names_fit_inside(graph), _shapes(graph)
    sizes = 9 + 9 * shares if inside else largest * (0.15 + 0.85 * np.sqrt(shares))
    for place in ranking.tolist():
        name = graph.nodes[place]
        colour = coloured.get(name, NEUTRAL)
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
            "hollow": name not in coloured,
            "ink": ink_on(colour),
        }


def _edges(graph: Graph, measure: str, colours: Sequence[str]) -> Iterator[Drawn]:
    blocks, coloured = find_blocks(graph, measure), dict(enumerate(colours))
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
            "color": coloured.get(blocks.of_edge[number], NEUTRAL),
            "width": (0.7 if crowded else 1.2) * (2 if blocks.of_edge[number] in coloured else 1),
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
