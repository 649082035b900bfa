"""GraphML, as yEd, Gephi, igraph and networkx write it."""

from collections.abc import Iterator, Mapping
from xml.etree.ElementTree import Element

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.reading import Columns, Draft
from graphinsight_core.graphs.readers.vocabulary import (
    direction_of,
    first_filled,
    label_names,
    relation_names,
    type_names,
)
from graphinsight_core.graphs.readers.xml_tree import first_graph, line_of


def read_graphml(root: Element) -> Draft:
    graph, notes = first_graph(root)
    if (hyperedge := next(graph.iter("hyperedge"), None)) is not None:
        raise InputError(f"Hyperedges (line {line_of(hyperedge)}) are not supported.")
    keys = root.findall("key")
    names = {key.get("id", ""): key.get("attr.name") or key.get("id", "") for key in keys}
    edges = list(_members(graph, "edge"))
    sources = [edge.get("source", "") for edge, _ in edges]
    targets = [edge.get("target", "") for edge, _ in edges]
    nodes = [node for node, _ in _members(graph, "node")]
    linked = {*sources, *targets}
    kept = [node for node in nodes if node.find("graph") is None or node.get("id") in linked]
    if any(node.find("graph") is not None for node in nodes):
        notes.append("Groups were flattened; a group is a node only if an edge touches it.")
    defaults = {
        names[key.get("id", "")]: default
        for key in keys
        if key.get("for", "all") in {"edge", "all"} and (default := key.findtext("default"))
    }
    is_related = relation_names([*names.values()])
    kinds = type_names(names.values()) if is_related else []
    return Draft(
        "GraphML",
        sources,
        targets,
        Columns.from_records(
            [_data(edge, names) for edge, _ in edges], [line_of(e) for e, _ in edges], defaults
        ),
        nodes=_declare(kept, names),
        directed=direction_of(graph.get("edgedefault")),
        edge_directed=[direction_of(edge.get("directed") or default) for edge, default in edges],
        notes=notes,
        types={
            n.get("id", ""): first_filled(_data(n, names), kinds).strip(":") for n in kept if kinds
        },
    )


def _members(graph: Element, tag: str) -> Iterator[tuple[Element, str | None]]:
    """The nodes or edges of a graph and of those nested in it, each with its graph's direction."""
    default = graph.get("edgedefault")
    for child in graph:
        if child.tag == tag:
            yield child, default
        for nested in child.findall("graph"):
            yield from _members(nested, tag)


def _data(element: Element, names: Mapping[str, str]) -> dict[str, str]:
    record = {}
    for data in element.findall("data"):
        key = data.get("key", "")
        if not len(data):
            record[names.get(key, key)] = (data.text or "").strip()
        elif label := _drawn_label(data):
            record.setdefault("label", label)
    return record


def _drawn_label(data: Element) -> str:
    """yEd keeps a label among the drawing's details, and yEd Live in yet another way."""
    for part in data.iter():
        if part.tag in {"NodeLabel", "EdgeLabel", "Label", "Label.Text"} and (
            text := (part.get("Text") or part.text or "").strip()
        ):
            return text
    return ""


def _declare(nodes: list[Element], names: Mapping[str, str]) -> list[tuple[str, str]]:
    records = [_data(node, names) for node in nodes]
    used = {name: None for record in records for name in record}
    # igraph numbers its nodes n0, n1, … and keeps the ids that it once read as an attribute.
    naming = label_names(used) + (["id"] if names.get("v_id") == "id" else [])
    return [
        (node.get("id", ""), first_filled(record, naming))
        for node, record in zip(nodes, records, strict=True)
    ]
