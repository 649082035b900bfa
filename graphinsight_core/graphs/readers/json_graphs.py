"""JSON and JSON Lines: finding the lists of nodes and of edges, whatever wraps them."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.nodes import POSITION
from graphinsight_core.graphs.readers.numerals import mostly_numbers
from graphinsight_core.graphs.readers.records import Parsed, as_text, numbered, records_of
from graphinsight_core.graphs.readers.refusals import check_limit, left_out, quoted
from graphinsight_core.graphs.readers.vocabulary import HOLDERS, direction_of, plain

# The keys of each list, the best first.
_NODE_KEYS = ("nodes", "vertices", "entities", "items")
_RELATION_KEYS = ("relationships", "relations", "rels", "triples", "triplets", "facts", "graphdict")
_EDGE_KEYS = ("links", "edges", "connections", "arcs", *_RELATION_KEYS, "adjacency", "elements")
_WIDEST_NESTED = 30  # a larger object is a mapping of its own, and not some more fields
_VALUE_START = re.compile(r"\S")


def read_json(text: str) -> Parsed:
    values = load_json(text)
    top, unused = values[0] if len(values) == 1 else values, Counter[str]()
    if isinstance(top, dict) and isinstance(graphs := top.get("graphs"), list) and graphs:
        top, unused = graphs[0], +Counter({"further graphs": len(graphs) - 1})
    # A list holds edges; or, from LangChain, a document for each text that it has read.
    if not (isinstance(top, list) and top and all(_lists(each, _EDGE_KEYS) for each in top)):
        top = [top if isinstance(top, dict) else {"edges": top}]
    nodes, edges = [], []
    for parts in map(_parts, top):
        node_key = next((name for name in parts if _key(name) in _NODE_KEYS), "")
        own_nodes = _node_records(parts.pop(node_key, []))
        directed = _stated_direction(parts, node_key)
        known = [*_lists(parts, _EDGE_KEYS), *(name for name in parts if _key(name) in _EDGE_KEYS)]
        others = _lists(parts, [*map(_key, parts)])
        found = known or (others if len(others) == 1 else [])
        if not found:
            raise InputError("The JSON holds no graph: it has no “edges”, “links” or the like.")
        edges += _edge_items(parts.pop(found[0]), _key(found[0]), own_nodes, directed)
        nodes += own_nodes
        unused.update({k: len(v) if isinstance(v, list | dict) else 1 for k, v in parts.items()})
    # d3's edges count their nodes from 0. Where names are such numbers too, the first field wins.
    first = [value for edge in edges[:1] if isinstance(edge, dict) for value in edge.values()]
    start = {POSITION: 0} if sum(type(value) is int for value in first) >= 2 else {}
    nodes = [start | node | {POSITION: place} for place, node in enumerate(nodes)]
    parsed = parse_edges(edges, has_relations=_key(found[0]) in _RELATION_KEYS)
    records, notes = records_of(nodes, numbered("node")), left_out("the file", unused)
    return replace(parsed, nodes=records, directed=directed, notes=notes)


def parse_edges(edges: Sequence[Any], *, has_relations: bool) -> Parsed:
    """A list of objects, of pairs, or of lists of three, which are triples or else a table."""
    check_limit(len(edges), "edges")
    threes = [row for row in edges[:5000] if _is_a_list(row, 3) and not isinstance(row[2], dict)]
    first, second, third = ({as_text(row[place]) for row in threes} for place in range(3))
    are_triples = 2 * len(first & second) < len(second) or not threes
    if threes and not has_relations:
        are_words = not (mostly_numbers(second) or mostly_numbers(third))
        are_triples = are_triples and are_words and bool(len(second) <= len(third) or first & third)
    keys = ("source", "relation", "target") if are_triples else ("column 1", "column 2", "column 3")
    records = []
    for number, edge in enumerate(edges, 1):
        if _is_a_list(edge, 2) or (_is_a_list(edge, 3) and isinstance(edge[2], dict)):
            edge = dict(zip(("source", "target", "data"), edge, strict=False))
        elif _is_a_list(edge, 3):
            edge = dict(zip(keys, edge, strict=True))
        elif not isinstance(edge, dict):
            raise InputError(f"Edge number {number} is not an object, a pair or a triple.")
        records.append(_flat(edge))
    no_ends: dict[str, Any] = {} if edges else {"source": (), "target": ()}
    found = records_of(records, numbered("edge"), **no_ends)
    is_table = not (are_triples or has_relations)
    parsed = Parsed("JSON", found, is_table=is_table, has_relations=has_relations)
    return replace(parsed, likely_directed=(True, "its edges are lists") if threes else None)


def load_json(text: str, **hooks: Any) -> list[Any]:
    """Each value in turn, since JSON Lines has many. Fractions stay as they are written."""
    hooks["parse_float"] = lambda number: number.removesuffix(".0")
    decoder, values, end = json.JSONDecoder(strict=False, **hooks), [], 0
    try:
        while start := _VALUE_START.search(text, end):
            value, end = decoder.raw_decode(text, start.start())
            values.append(value)
    except ValueError as error:
        raise InputError(f"The JSON cannot be read: {str(error).rstrip('.')}.") from None
    return values


def _is_a_list(value: object, length: int) -> bool:
    return isinstance(value, list | tuple) and len(value) == length


def _key(path: str) -> str:
    return plain(path.rpartition(".")[2])


def _lists(parts: Any, keys: Sequence[str]) -> list[str]:
    """Those under these keys that hold objects or lists. kg-gen's "edges" hold only words."""
    found = []
    for name, value in parts.items() if isinstance(parts, dict) else ():
        items = value.values() if isinstance(value, dict) else value
        if isinstance(value, list | dict) and _key(name) in keys:
            found += [name] if all(isinstance(item, list | dict) for item in items) else []
    return sorted(found, key=lambda name: (not parts[name], keys.index(_key(name))))


def _parts(document: dict[str, Any], path: str = "") -> dict[str, Any]:
    """The document's values by their paths, looking inside any object that wraps the lists."""
    parts: dict[str, Any] = {}
    is_wrapper = not any(plain(key) in _EDGE_KEYS[:-1] for key in document)
    for key, value in document.items():
        inner = _parts(value, f"{path}{key}.") if is_wrapper and isinstance(value, dict) else {}
        if any(_key(name) in _EDGE_KEYS for name in inner):
            parts |= inner
        elif value is not None:
            parts[path + key] = value
    return parts


def _edge_items(edges: Any, key: str, nodes: list[Any], directed: bool | None) -> list[Any]:
    try:
        if key == "adjacency":  # networkx's, which lists an undirected edge at both of its ends
            places = {as_text(node["id"]): place for place, node in enumerate(nodes)}
            return [
                {"source": node, **{"target" if k == "id" else k: link[k] for k in link}}
                for node, links in zip(places, edges, strict=True)
                for link in links
                if directed or places[node] <= places[as_text(link["id"])]
            ]
        if isinstance(edges, dict) and all(isinstance(each, list) for each in edges.values()):
            # LlamaIndex lists [relation, object] under each subject, and others list neighbours.
            rows = [(node, each) for node in edges for each in edges[node]]
            return [[node, *end] if isinstance(end, list) else [node, end] for node, end in rows]
        return list(edges.values() if isinstance(edges, dict) else edges)
    except (KeyError, TypeError, ValueError):
        raise InputError(f"The JSON's {quoted(key)} is not a list of its edges.") from None


def _node_records(nodes: Any) -> list[dict[str, Any]]:
    if isinstance(nodes, dict):
        nodes = [[key, v if isinstance(v, dict) else {"label": v}] for key, v in nodes.items()]
    if not isinstance(nodes, list):
        raise InputError("The JSON's nodes are not a list.")
    records = []
    for node in nodes:
        if _is_a_list(node, 2) and isinstance(node[1], dict):
            node = {**node[1], "key" if "id" in node[1] else "id": node[0]}
        records.append(_flat(node) if isinstance(node, dict) else {"id": node})
    return records


def _flat(record: Mapping[Any, Any], path: str = "") -> dict[str, Any]:
    """Name each nested field by its path, as in "start.properties.name"."""
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict) and (len(value) <= _WIDEST_NESTED or key in HOLDERS):
            flat |= _flat(value, f"{path}{key}.")
        else:
            flat[f"{path}{key}"] = value
    return flat


def _stated_direction(parts: dict[str, Any], node_key: str) -> bool | None:
    """graphology's "mixed" edges are directed unless they say otherwise; VOSviewer's never are."""
    settings = parts.get("options")
    usual = settings.get("type") if isinstance(settings, dict) else None
    key = next((name for name in parts if _key(name) == "directed"), "")
    said = as_text(parts.pop(key, False if _key(node_key) == "items" else usual))
    return True if said == "mixed" else direction_of(said)
