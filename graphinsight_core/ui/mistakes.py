"""Drawing what an answer missed or invented. Shape tells the two apart, as well as colour."""

from typing import Any

from graphinsight_core.graphs.graph import Graph
from graphinsight_core.tasks.answers import in_order, pair
from graphinsight_core.ui.markup import shortened
from graphinsight_core.ui.palette import INVENTED, MISSED

Drawn = dict[str, Any]

_MAX_STRANGERS = 12
_MARKED_NODE = {"hollow": False, "marked": True, "ink": "#ffffff"}
_MISSED_NODE = _MARKED_NODE | {"shape": "diamond", "color": MISSED, "grow": 4}
_INVENTED_NODE = _MARKED_NODE | {"shape": "square", "color": INVENTED}
_MISSED_EDGE = {"color": MISSED, "dashes": [1, 6], "marked": True}
_INVENTED_EDGE = {"color": INVENTED, "dashes": [9, 7], "marked": True}


def mark_mistakes(
    graph: Graph,
    nodes: list[Drawn],
    edges: list[Drawn],
    missed: frozenset[Any],
    invented: frozenset[Any],
) -> tuple[list[Drawn], list[Drawn]]:
    """The drawing with wrong nodes and edges restyled, and those that the graph lacks added."""
    if not missed and not invented:
        return nodes, edges

    def restyled(drawn: Drawn, item: Any, if_missed: Drawn, if_invented: Drawn) -> Drawn:
        return drawn | (if_missed if item in missed else if_invented if item in invented else {})

    pairs = [pair(source, target, graph.directed) for source, target, _ in graph.edges]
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


def mistake_legend(missed: frozenset[Any], invented: frozenset[Any]) -> list[Drawn]:
    if not missed and not invented:
        return []
    of_edges = isinstance(next(iter(missed | invented)), tuple)
    return [
        {"text": f"{len(missed)} missed", "symbol": "••••" if of_edges else "◆", "colour": MISSED},
        {
            "text": f"{len(invented)} invented",
            "symbol": "▬ ▬" if of_edges else "■",
            "colour": INVENTED,
        },
        {"text": "no such node", "symbol": "□", "colour": INVENTED},
    ]
