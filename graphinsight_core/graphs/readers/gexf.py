"""GEXF 1.1 to 1.3."""

from collections.abc import Mapping
from xml.etree.ElementTree import Element

from graphinsight_core.graphs.readers.reading import Columns, Draft
from graphinsight_core.graphs.readers.vocabulary import direction_of, first_filled, label_names
from graphinsight_core.graphs.readers.xml_tree import first_graph, line_of


def read_gexf(root: Element) -> Draft:
    graph, notes = first_graph(root)
    if graph.get("mode") == "dynamic":
        notes.append("The graph changes over time; all edges were read, with their last weights.")
    edges = list(graph.iter("edge"))
    titles, defaults = _attributes(graph, "edge")
    records = [_values(edge, titles) | _own_values(edge) for edge in edges]
    directed = direction_of(graph.get("defaultedgetype"))
    return Draft(
        "GEXF",
        [edge.get("source", "") for edge in edges],
        [edge.get("target", "") for edge in edges],
        Columns.from_records(records, [line_of(edge) for edge in edges], defaults),
        nodes=_declare(graph),
        directed=directed,
        edge_directed=[direction_of(edge.get("type")) for edge in edges],
        likely_directed=(False, "that is the default in GEXF"),
        notes=notes,
    )


def _attributes(graph: Element, kind: str) -> tuple[dict[str, str], dict[str, str]]:
    """The declared attributes' titles by id, and their defaults by title."""
    titles, defaults = {}, {}
    for attribute in graph.iterfind(f"attributes[@class='{kind}']/attribute"):
        key = attribute.get("id", "")
        titles[key] = attribute.get("title") or key
        if default := attribute.findtext("default"):
            defaults[titles[key]] = default
    return titles, defaults


def _values(element: Element, titles: Mapping[str, str]) -> dict[str, str]:
    record = {}
    for values in element.findall("attvalues"):
        for value in values:
            key = value.get("for") or value.get("id", "")
            record[titles.get(key, key)] = value.get("value", "")
    return record


def _own_values(edge: Element) -> dict[str, str]:
    return {name: value for name in ("weight", "label", "kind") if (value := edge.get(name))}


def _declare(graph: Element) -> list[tuple[str, str]]:
    titles, _ = _attributes(graph, "node")
    naming = label_names(titles.values())
    declared = []
    for node in graph.iter("node"):
        key, label = node.get("id", ""), node.get("label", "")
        # networkx repeats the id as the label, even where the node has a name.
        if naming and label in {"", key}:
            label = first_filled(_values(node, titles), naming)
        declared.append((key, label))
    return declared
