"""JSON graphs, as networkx, d3, Cytoscape, vis, graphology and the JSON Graph Format have them."""

import json
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import format_number
from graphinsight_core.graphs.readers.columns import choose_ends, edge_directions, likely_direction
from graphinsight_core.graphs.readers.names import tidy
from graphinsight_core.graphs.readers.reading import Columns, Draft, ReadOptions
from graphinsight_core.graphs.readers.refusals import (
    MAX_EDGES,
    MAX_ELEMENTS,
    MAX_NODES,
    check_count,
)
from graphinsight_core.graphs.readers.vocabulary import (
    Ends,
    direction_of,
    find_ends,
    first_filled,
    label_names,
    plain,
    relation_names,
    type_names,
)

Record = Mapping[str, Any]

_ATTRIBUTE_HOLDERS = ("data", "attributes", "metadata", "properties")
_ID_KEYS = ("id", "key", "nodeid")
_ROW_KEYS = ("source", "target", "weight")


def read_json(text: str, options: ReadOptions) -> Draft:
    document, notes = _unwrap(_load(text))
    nodes, edges = _node_records(document), _edge_records(document)
    names = _keys(edges)
    columns = Columns(
        tuple(map(tidy, names)),
        lambda name: _cells(edges, next(key for key in names if tidy(key) == name)),
        lambda edge: f"edge number {edge + 1}",
    )
    ends = Ends("source", "target")
    if edges:
        ends = choose_ends(columns.names, find_ends(columns.names[:300]), options)
    sources, targets = (columns.cells(end) if edges else [] for end in ends[:2])
    by_text = bool(edges) and isinstance(edges[0].get(ends.source), str)
    declared, id_notes = _declare(nodes, {*sources, *targets}, by_text)
    # Only in a knowledge graph: elsewhere a node's "type" is as often its shape in a drawing.
    kinds = type_names(_keys(nodes))[:1] if relation_names(columns.names) else []
    return Draft(
        "Cytoscape JSON" if document.get("cytoscape") else "Node-link JSON",
        sources,
        targets,
        columns,
        nodes=declared,
        directed=_stated_direction(document),
        edge_directed=_edge_directions(edges, columns),
        likely_directed=likely_direction(ends),
        source=ends.source if edges else None,
        target=ends.target if edges else None,
        notes=[*notes, *id_notes],
        types={
            id_: _text(n.get(k)) for k in kinds for (id_, _), n in zip(declared, nodes, strict=True)
        },
    )


def _load(text: str) -> Any:
    check_count(text.count("{") + text.count("["), MAX_ELEMENTS, "objects and lists")
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        raise InputError(
            f"The JSON is broken at line {error.lineno}, column {error.colno}: {cause}."
        ) from None
    except ValueError:
        raise InputError("The JSON holds a number with thousands of digits.") from None


def _unwrap(document: Any) -> tuple[dict[str, Any], list[str]]:
    """Find the object that holds the nodes and edges, and put its keys in lower case."""
    if isinstance(document, list):
        if document and all(isinstance(item, dict) and "data" in item for item in document):
            return _unwrap({"elements": document})
        return {"edges": document}, []
    top = (
        {plain(key): value for key, value in document.items()} if isinstance(document, dict) else {}
    )
    if "items" in top and "links" in top and "nodes" not in top:  # VOSviewer's, never directed
        return {"directed": False, **top, "nodes": top["items"]}, []
    if top.keys() & {"links", "edges", "nodes"}:
        return top, []
    if isinstance(elements := top.get("elements"), list):
        edges = [item for item in elements if _is_cytoscape_edge(item)]
        nodes = [item for item in elements if not _is_cytoscape_edge(item)]
        return {**top, "nodes": nodes, "edges": edges, "cytoscape": True}, []
    if isinstance(elements, dict):
        return {**top, **elements, "cytoscape": True}, []
    if isinstance(graphs := top.get("graphs"), list) and graphs:
        notes = [f"Only the first of the file's {len(graphs)} graphs was read."]
        return _unwrap(graphs[0])[0], notes if len(graphs) > 1 else []
    if wrapped := next((top[key] for key in ("graph", "network", "data") if key in top), None):
        return _unwrap(wrapped)
    raise InputError("The JSON holds no graph: it has no “nodes”, “links”, “edges” or “elements”.")


def _is_cytoscape_edge(element: Any) -> bool:
    if not isinstance(element, dict) or not isinstance(element.get("data"), dict):
        return False
    if "group" in element:
        return bool(element["group"] == "edges")
    return "source" in element["data"] and "target" in element["data"]


def _node_records(document: Record) -> list[Record]:
    nodes = document.get("nodes", document.get("vertices")) or []
    if isinstance(nodes, dict):
        nodes = [
            {**node, "id": key} if isinstance(node, dict) else {"id": key, "label": node}
            for key, node in nodes.items()
        ]
    if not isinstance(nodes, list):
        raise InputError("The JSON's “nodes” is not a list.")
    check_count(len(nodes), MAX_NODES, "nodes")
    return [_node_record(node) for node in nodes]


def _node_record(node: Any) -> Record:
    if isinstance(node, list) and len(node) == 2 and isinstance(node[1], dict):
        return {**node[1], "id": node[0]}
    return _flat(node) if isinstance(node, dict) else {"id": node}


def _edge_records(document: Record) -> list[Record]:
    keys = [key for key in ("links", "edges", "connections", "relationships") if key in document]
    if not keys and "adjacency" in document:
        edges = _adjacency_edges(document)
    elif not keys and not document.get("cytoscape"):
        raise InputError("The JSON has nodes but no “links” or “edges”.")
    else:
        edges = next(filter(None, map(document.get, keys)), [])
    if isinstance(edges, dict):
        edges = list(edges.values())
    if not isinstance(edges, list):
        raise InputError("The JSON's edges are not a list.")
    check_count(len(edges), MAX_EDGES, "edges")
    return [_edge_record(edge, number) for number, edge in enumerate(edges, 1)]


def _edge_record(edge: Any, number: int) -> Record:
    if isinstance(edge, dict):
        return _flat(edge)
    if not isinstance(edge, list) or len(edge) not in (2, 3):
        raise InputError(f"Edge number {number} in the JSON is neither an object nor a pair.")
    if isinstance(edge[-1], dict) and len(edge) == 3:
        return {**edge[2], "source": edge[0], "target": edge[1]}
    return dict(zip(_ROW_KEYS, edge, strict=False))


def _adjacency_edges(document: Record) -> list[Record]:
    """networkx's adjacency data, which lists an undirected edge at both of its ends."""
    try:
        ids = [_text(node["id"]) for node in document["nodes"]]
        places = {node: place for place, node in enumerate(ids)}
        return [
            {**link, "source": node, "target": link["id"]}
            for node, links in zip(ids, document["adjacency"], strict=True)
            for link in links
            if document.get("directed") or places[node] <= places[_text(link["id"])]
        ]
    except (KeyError, TypeError, ValueError):
        raise InputError("The JSON's “adjacency” does not match its “nodes”.") from None


def _flat(record: Record) -> Record:
    for holder in _ATTRIBUTE_HOLDERS:
        if isinstance(inner := record.get(holder), dict):
            record = inner | {key: value for key, value in record.items() if key != holder}
    return record


def _keys(records: Sequence[Record]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(records)))


def _cells(records: Sequence[Record], key: str) -> list[str]:
    return [_text(record.get(key)) for record in records]


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return format_number(value)
    if isinstance(value, dict):
        # Once a d3 layout has run, each link holds its two nodes whole.
        keys = [key for key in ("id", "index", "name") if key in value]
        return _text(value[keys[0]]) if keys else "{…}"
    if isinstance(value, list):
        return f"({', '.join(map(_text, value))})"
    return "" if value is None else str(value)


def _declare(
    nodes: Sequence[Record], ends: set[str], by_text: bool
) -> tuple[list[tuple[str, str]], list[str]]:
    """Pair each node's label with whatever the edges call it by: its id, name or position."""
    if not nodes:
        return [], []
    keys = _keys(nodes)
    id_keys = [key for wanted in _ID_KEYS for key in keys if plain(key) == wanted]
    naming = label_names(keys) + id_keys or keys[:1]
    labels = [first_filled({k: _text(node.get(k)) for k in naming}, naming) for node in nodes]
    positions = [str(place) for place in range(len(nodes))]
    ends = set(map(tidy, ends))
    choices = [_cells(nodes, key) for key in id_keys[:1]]
    by_name = [_cells(nodes, key) for key in naming]
    choices += [*by_name, positions] if by_text else [positions, *by_name]
    ids = min(choices, key=lambda choice: len(ends.difference(map(tidy, choice))))
    notes = ["The edges' ends were read as positions in the list of nodes, counted from 0."]
    return list(zip(ids, labels, strict=True)), notes if ids is positions and ends else []


def _stated_direction(document: Record) -> bool | None:
    settings = document.get("options")
    kind = settings.get("type") if isinstance(settings, dict) else None
    # In graphology's mixed graphs an edge is directed unless it says otherwise.
    return True if kind == "mixed" else direction_of(_text(document.get("directed", kind)))


def _edge_directions(edges: Sequence[Record], columns: Columns) -> list[bool | None]:
    if "undirected" in columns.names:
        return [not edge.get("undirected") for edge in edges]
    return edge_directions(columns)
