"""Parsing XML within the limits, with line numbers and without namespaces."""

import re
from functools import lru_cache
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.refusals import (
    MAX_DEPTH,
    MAX_EDGES,
    MAX_ELEMENTS,
    MAX_NODES,
    check_count,
    check_depth,
)

# No XML attribute can have this name.
_LINE = " line"


def parse_xml(text: str) -> Element:
    check_count(text.count("<") - text.count("</"), MAX_ELEMENTS, "XML elements")
    check_count(text.count("<edge "), MAX_EDGES, "edges")
    check_count(text.count("<node "), MAX_NODES, "nodes")
    # XML forbids anything before its declaration, but pasted text often has a blank line there.
    text = re.sub(r"\A(\s+)(<\?xml[^>]*>)", r"\2\1", text, count=1)
    builder, parser = TreeBuilder(), expat.ParserCreate()
    depth = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth > MAX_DEPTH:
            check_depth(depth)
        attributes[_LINE] = str(parser.CurrentLineNumber)
        builder.start(_local(tag), attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    def refuse_definitions(_name: str, _system: object, _public: object, inline: bool) -> None:
        # Entities and default attributes can blow a small file up to gigabytes.
        if inline:
            raise InputError(
                f"The XML defines its own entities or defaults (line {parser.CurrentLineNumber}), "
                "which is not supported: remove its DOCTYPE."
            )

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = builder.data
    parser.StartDoctypeDeclHandler = refuse_definitions
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code).replace("no element found", "it ends too soon")
        raise InputError(f"The XML is broken at line {error.lineno}: {cause}.") from None
    return builder.close()


@lru_cache(maxsize=256)
def _local(tag: str) -> str:
    return tag.rpartition(":")[2]


def line_of(element: Element) -> int:
    return int(element.attrib[_LINE])


def first_graph(root: Element) -> tuple[Element, list[str]]:
    graphs = root.findall("graph")
    if not graphs:
        raise InputError("The XML has no <graph> element.")
    notes = [f"Only the first of the file's {len(graphs)} graphs was read."]
    return graphs[0], notes if len(graphs) > 1 else []
