"""GraphML, as yEd, Gephi, igraph, networkx and Neo4j write it; and GEXF 1.1 to 1.3."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.rdf import read_rdf
from graphinsight_core.graphs.readers.records import Parsed, Records, numbered, records_of
from graphinsight_core.graphs.readers.refusals import left_out, quoted
from graphinsight_core.graphs.readers.vocabulary import direction_of

_DRAWING = "…"  # stands for details of a drawing, which are only counted
Values = Callable[[Element], dict[str, str]]
_ENDS = {"source": "source", "target": "target"}


def read_xml(text: str) -> Parsed:
    # Entities and default attributes can blow a small file up to gigabytes.
    if re.search(r"<!(?:ENTITY|ATTLIST)\s", text):
        raise InputError("The XML defines its own entities or defaults: remove its DOCTYPE.")
    try:
        # XML forbids anything before its declaration, but pasted text often has a blank line there.
        root = ElementTree.fromstring(re.sub(r"\A(\s+)(<\?xml[^>]*>)", r"\2\1", text, count=1))
    except ElementTree.ParseError as error:
        raise InputError(f"The XML is broken: {error}.") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if root.tag == "RDF":
        return read_rdf(text.lstrip(), "xml")
    read = {"graphml": _graphml, "gexf": _gexf}.get(root.tag.lower())
    if read is None or not (graphs := root.findall("graph")):
        what = f"it is a {quoted(root.tag)} without a graph"
        raise InputError(f"The XML is neither GraphML nor GEXF nor RDF: {what}.")
    parsed = read(root, graphs[0])
    unread = left_out("the file", +Counter({"further graphs": len(graphs) - 1}))
    return replace(parsed, notes=[*unread, *parsed.notes])


def _records(elements: list[Element], values: Values, **roles: str) -> Records:
    """`roles` names the XML attribute of each role that the format fixes."""
    fixed = {role: [each.attrib.pop(roles[role], "") for each in elements] for role in roles}
    place = numbered("node" if "id" in roles else "edge")
    return records_of([each.attrib | values(each) for each in elements], place, **fixed)


def _graphml(root: Element, graph: Element) -> Parsed:
    if graph.find(".//hyperedge") is not None:
        raise InputError("Hyperedges are not supported.")
    keys = {key.get("id", ""): key for key in root.findall("key")}
    names = {k: key.get("attr.name") or key.get("yfiles.type") or k for k, key in keys.items()}
    defaults = [(id_, key.findtext("default")) for id_, key in keys.items() if len(key)]

    def values(element: Element) -> dict[str, str]:
        kinds = ("all", element.tag)
        record = {names[k]: v for k, v in defaults if v and keys[k].get("for", "all") in kinds}
        for data in element.findall("data"):
            name = names.get(data.get("key", ""), data.get("key", ""))
            if text := _DRAWING if len(data) else (data.text or "").strip():
                record[name] = text
            if len(data) and (label := _drawn_label(data)):
                # Beside an edge it is a caption. The user may choose it as the relation.
                record.setdefault("label" if element.tag == "node" else "drawn.label", label)
        return record

    for inner in graph.iter("graph"):  # a group is a node that holds a graph
        for edge in inner.findall("edge"):
            edge.attrib.setdefault("directed", inner.get("edgedefault", ""))
    edges = _records([*graph.iter("edge")], values, **_ENDS, directed="directed")
    linked = {*edges.cells("source"), *edges.cells("target")}
    members = list(graph.iter("node"))
    nodes = [node for node in members if node.find("graph") is None or node.get("id") in linked]
    unused = Counter(values(graph).keys()) + Counter(groups=len(members) - len(nodes))
    directed, notes = direction_of(graph.get("edgedefault")), left_out("the graph", unused)
    return Parsed("GraphML", edges, _records(nodes, values, id="id"), directed, notes)


def _drawn_label(data: Element) -> str:
    """yEd keeps a label among the drawing's details, and yEd Live in yet another way."""
    tags = ("NodeLabel", "EdgeLabel", "Label", "Label.Text")
    texts = (part.get("Text") or part.text or "" for part in data.iter() if part.tag in tags)
    return next(filter(None, map(str.strip, texts)), "")


def _gexf(_root: Element, graph: Element) -> Parsed:
    titles, defaults = {}, defaultdict[str, dict[str, str]](dict)
    for kind in ("node", "edge"):
        for attribute in graph.iterfind(f"attributes[@class='{kind}']/attribute"):
            title = attribute.get("title") or attribute.get("id", "")
            titles[kind, attribute.get("id", "")] = title
            if default := attribute.findtext("default"):
                defaults[kind][title] = default

    def values(element: Element) -> dict[str, str]:
        record = defaults[element.tag] | {f"viz.{part.tag}": _DRAWING for part in element}
        record.pop("viz.attvalues", None)
        for value in element.iterfind("attvalues/attvalue"):
            key = value.get("for") or value.get("id", "")
            record[titles.get((element.tag, key), key)] = value.get("value", "")
        return record | element.attrib

    for node in graph.iter("node"):
        if node.get("label") == node.get("id"):  # networkx repeats the id, even beside a name
            node.attrib.pop("label", None)
    note = "The graph changes over time; all edges were read, with their last weights."
    edges = _records([*graph.iter("edge")], values, **_ENDS, directed="type")
    nodes = _records([*graph.iter("node")], values, id="id")
    directed, likely = direction_of(graph.get("defaultedgetype")), (False, "that is GEXF's default")
    notes = [note] if graph.get("mode") == "dynamic" else []
    return Parsed("GEXF", edges, nodes, directed, notes, likely)
