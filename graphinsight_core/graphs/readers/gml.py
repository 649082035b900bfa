"""GML. networkx's reader refuses repeated edges, repeated or missing labels, and UTF-8."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.records import Parsed, as_text, numbered, records_of
from graphinsight_core.graphs.readers.refusals import left_out, quoted
from graphinsight_core.graphs.readers.vocabulary import direction_of

_GAP = r"(?:\s++|#[^\n]*+)*+"
_STEP = re.compile(
    rf"{_GAP}(?:(?P<key>[^\W\d][\w.:-]*+){_GAP}"
    # Gephi escapes a quote with a backslash, which other tools may leave at a text's end.
    r'(?:(?P<open>\[)|"(?P<text>(?:[^"\\]++|\\"(?![ \t]*+(?:\n|\]))|\\)*+)"|(?P<word>[^\s\[\]"]++))'
    r"|(?P<close>\])|(?P<stray>\S++)|\Z)"
)
_KEYWORDS = {"id", "source", "target", "directed"}
# Given a whole text, html.unescape would also find "&reg" in "north&region".
_ENTITY = re.compile(r"&(?:#\d{1,7}|#x[\da-fA-F]{1,6}|\w+);")
Block = dict[str, Any]  # each value is a text, or a list of the inner blocks of one name


def read_gml(text: str) -> Parsed:
    graphs = _inner(_block(_STEP.finditer(text), is_inner=False), "graph") or [{}]
    graph = graphs[0]
    edges, blocks = _inner(graph, "edge"), _inner(graph, "node")
    ends = {end: [as_text(edge.pop(end, "")) for edge in edges] for end in ("source", "target")}
    for block in blocks:  # yEd keeps a label among the drawing's details
        for drawn in _inner(block, "labelgraphics")[:1]:
            block.setdefault("label", drawn.get("text"))
    linked = {*ends["source"], *ends["target"]}
    nodes = [n for n in blocks if n.get("isGroup") != "1" or as_text(n.get("id")) in linked]
    ids = [as_text(node.pop("id", node.get("label"))) for node in nodes]
    directed = direction_of(as_text(graph.pop("directed", "")))
    others = Counter({"groups": len(blocks) - len(nodes), "further graphs": len(graphs) - 1})
    edge_records = records_of(edges, numbered("edge"), **ends)
    records = edge_records, records_of(nodes, numbered("node"), id=ids)
    notes = left_out("the file", Counter(graph.keys()) + others)
    return Parsed("GML", *records, directed, notes, (False, "that is the default in GML"))


def _inner(block: Block, name: str) -> list[Block]:
    return block.pop(name) if isinstance(block.get(name), list) else []


def _block(steps: Iterator[re.Match[str]], *, is_inner: bool) -> Block:
    block: Block = {}
    for step in steps:
        kind, key = step.lastgroup, step["key"]
        if kind == "open":
            block[key.lower()] = blocks = _inner(block, key.lower())
            blocks.append(_block(steps, is_inner=True))
        elif kind in ("word", "text"):
            text = _ENTITY.sub(lambda code: html.unescape(code[0]), step[kind].replace('\\"', '"'))
            block[key.lower() if key.lower() in _KEYWORDS else key] = text
        elif kind == "close" and is_inner:
            return block
        elif kind:
            line = step.string.count("\n", 0, step.end()) + 1
            raise InputError(f"The GML is broken at {quoted(step[kind])} in line {line}.")
    if is_inner:
        raise InputError("The GML ends before all its brackets are closed.")
    return block
