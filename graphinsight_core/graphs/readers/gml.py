"""GML. networkx's reader refuses repeated edges, repeated or missing labels, and UTF-8."""

import html
import re
from dataclasses import dataclass, field

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.reading import Columns, Draft, ReadOptions
from graphinsight_core.graphs.readers.refusals import (
    MAX_EDGES,
    MAX_ELEMENTS,
    MAX_NODES,
    check_count,
    check_depth,
    quoted,
)
from graphinsight_core.graphs.readers.vocabulary import direction_of, first_filled, label_names

_GAP = r"(?:\s++|#[^\n]*+)*+"
_STEP = re.compile(
    rf"{_GAP}(?:(?P<key>[^\W\d][\w.:-]*+){_GAP}"
    # Gephi escapes a quote with a backslash, which other tools may leave at a text's end.
    r'(?:(?P<open>\[)|"(?P<text>(?:[^"\\]++|\\"(?![ \t]*+(?:\n|\]))|\\)*+)"|(?P<word>[^\s\[\]"]++))'
    r"|(?P<close>\])|(?P<stray>\S++)|\Z)"
)
_ENTITY = re.compile(r"&(?:#\d{1,7}|#x[\da-fA-F]{1,6}|\w+);")


@dataclass(slots=True)
class _Block:
    key: str
    line: int
    values: dict[str, str] = field(default_factory=dict)
    blocks: list["_Block"] = field(default_factory=list)

    def named(self, key: str) -> list["_Block"]:
        return [block for block in self.blocks if block.key == key]


def read_gml(text: str, _options: ReadOptions) -> Draft:
    graphs = _parse(text).named("graph")
    if not graphs:
        raise InputError("The GML has no “graph [ … ]”.")
    graph = graphs[0]
    edges = graph.named("edge")
    sources = [edge.values.pop("source", "") for edge in edges]
    targets = [edge.values.pop("target", "") for edge in edges]
    notes = [f"Only the first of the file's {len(graphs)} graphs was read."]
    return Draft(
        "GML",
        sources,
        targets,
        Columns.from_records([edge.values for edge in edges], [edge.line for edge in edges]),
        nodes=_declare(graph.named("node"), {*sources, *targets}),
        directed=direction_of(graph.values.get("directed")),
        edge_directed=[direction_of(edge.values.get("directed")) for edge in edges],
        likely_directed=(False, "that is the default in GML"),
        notes=notes if len(graphs) > 1 else [],
    )


def _parse(text: str) -> _Block:
    check_count(text.count("["), MAX_ELEMENTS, "bracketed lists")
    check_count(len(re.findall(r"edge\s*\[", text)), MAX_EDGES, "edges")
    check_count(len(re.findall(r"node\s*\[", text)), MAX_NODES, "nodes")
    stack = [_Block("", 1)]
    line, counted_to = 1, 0
    for step in _STEP.finditer(text):
        kind = step.lastgroup
        if kind == "word" or kind == "text":
            value = step[kind] if kind == "word" else _unescape(step[kind])
            stack[-1].values[_key(step["key"])] = value
        elif kind == "close" and len(stack) > 1:
            stack.pop()
        elif kind is not None:
            line += text.count("\n", counted_to, step.end())
            counted_to = step.end()
            if kind != "open":
                raise InputError(f"The GML is broken at {quoted(step[kind])} in line {line}.")
            block = _Block(step["key"].lower(), line)
            stack[-1].blocks.append(block)
            stack.append(block)
            check_depth(len(stack) - 1)
    if len(stack) > 1:
        raise InputError(f"The GML ends before the bracket in line {stack[-1].line} is closed.")
    return stack[0]


_KEYWORDS = {
    spelling: word
    for word in ("id", "source", "target", "directed")
    for spelling in (word, word.title(), word.upper())
}


def _key(key: str) -> str:
    return _KEYWORDS.get(key, key)


def _unescape(text: str) -> str:
    # Given a whole text, html.unescape would also find "&reg" in "north&region".
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text.replace('\\"', '"'))


def _declare(nodes: list[_Block], linked: set[str]) -> list[tuple[str, str]]:
    naming = label_names({key: None for node in nodes for key in node.values})
    declared = []
    for node in nodes:
        label = first_filled(node.values, naming) or next(
            (drawn.values.get("text", "") for drawn in node.named("labelgraphics")), ""
        )
        key = node.values.get("id", label)
        # yEd's groups are boxes drawn around nodes.
        if node.values.get("isGroup") != "1" or key in linked:
            declared.append((key, label))
    return declared
