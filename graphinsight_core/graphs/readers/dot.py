"""Graphviz's DOT, by the grammar at graphviz.org/doc/info/lang.html."""

import html
import re
from dataclasses import dataclass, field
from itertools import pairwise, product
from typing import NamedTuple

from graphinsight_core.graphs.readers.dot_tokens import Token, broken, tokens
from graphinsight_core.graphs.readers.draft import Columns, Draft
from graphinsight_core.graphs.readers.limits import MAX_EDGES, MAX_NODES, check_count, check_depth
from graphinsight_core.graphs.readers.numerals import is_number
from graphinsight_core.graphs.readers.reading import ReadOptions
from graphinsight_core.graphs.readers.vocabulary import weight_names
from graphinsight_core.graphs.readers.wording import line_at

Attributes = dict[str, str]

_ID_KINDS = ("id", "html")
_MOST_ATTRIBUTES = 200


class _Link(NamedTuple):
    source: str
    target: str
    attributes: Attributes
    offset: int


@dataclass
class _Scope:
    """A graph or subgraph: the defaults in force, and the nodes named in it."""

    node: Attributes = field(default_factory=dict)
    edge: Attributes = field(default_factory=dict)
    members: dict[str, None] = field(default_factory=dict)
    depth: int = 0


def read_dot(text: str, _options: ReadOptions) -> Draft:
    check_count(max(text.count("->"), text.count(" -- ")), MAX_EDGES, "edges")
    parser = _Parser(text)
    strict, directed = parser.graph()
    links = _merge_repeats(parser.links, directed) if strict else parser.links
    notes = [] if parser.token.kind == "end" else ["Only the file's first graph was read."]
    if len(links) < len(parser.links):
        notes.append("The graph is strict, so repeated edges were merged.")
    names = tuple({name: None for link in links for name in link.attributes})
    columns = Columns(
        names,
        lambda name: [link.attributes.get(name, "") for link in links],
        lambda edge: f"line {line_at(text, links[edge].offset)}",
    )
    # DOT's own weight steers the layout, so people often write theirs as the label.
    numbered = "label" in names and all(map(is_number, set(columns.cells("label"))))
    return Draft(
        "DOT",
        [link.source for link in links],
        [link.target for link in links],
        columns,
        nodes=[(node, _label(node, own)) for node, own in parser.nodes.items()],
        directed=directed,
        edge_directed=[directed and _is_one_way(link.attributes) for link in links],
        weight_candidates=weight_names(names) + ["label"] * numbered,
        notes=notes,
    )


def _is_one_way(attributes: Attributes) -> bool:
    return attributes.get("dir") not in {"none", "both"}


def _merge_repeats(links: list[_Link], directed: bool) -> list[_Link]:
    merged: dict[tuple[str, ...], _Link] = {}
    for link in links:
        ends = link[:2] if directed else tuple(sorted(link[:2]))
        first = merged.get(ends, link)
        merged[ends] = first._replace(attributes=first.attributes | link.attributes)
    return list(merged.values())


def _label(node: str, attributes: Attributes) -> str:
    label = attributes.get("label", "")
    if attributes.get("shape", "").lower() in {"record", "mrecord"}:
        label = " ".join(re.sub(r"(?<!\\)(?:<[^<>]*>|[{}|])", " ", label).split())
    escapes = {"N": node, "n": "\n", "l": "\n", "r": "\n"}
    return re.sub(r"\\([Nnlr\\{}|<>])", lambda escape: escapes.get(escape[1], escape[1]), label)


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.stream = tokens(text)
        self.token = next(self.stream)
        self.arrow = "--"
        self.nodes: dict[str, Attributes] = {}
        self.links: list[_Link] = []
        self.subgraphs: dict[str, dict[str, None]] = {}

    def take(self, *kinds: str) -> Token | None:
        token = self.token
        if token.kind not in kinds:
            return None
        self.token = next(self.stream)
        return token

    def need(self, *kinds: str) -> Token:
        if token := self.take(*kinds):
            return token
        raise broken(self.text, self.token)

    def graph(self) -> tuple[bool, bool]:
        """Gives whether the graph is strict, and whether it is directed."""
        strict = bool(self.take("strict"))
        directed = self.need("graph", "digraph").kind == "digraph"
        self.arrow = "->" if directed else "--"
        self.take(*_ID_KINDS)
        self.body(_Scope())
        self.take(";")
        return strict, directed

    def body(self, scope: _Scope) -> None:
        check_depth(scope.depth)
        self.need("{")
        while not self.take("}"):
            if not self.take(";"):
                self.statement(scope)

    def statement(self, scope: _Scope) -> None:
        if keyword := self.take("graph", "node", "edge"):
            attributes = self.attributes()
            if keyword.kind == "node":
                scope.node = _overlaid(scope.node, attributes)
            elif keyword.kind == "edge":
                scope.edge = _overlaid(scope.edge, attributes)
            return
        start = self.token
        name = self.name() if start.kind in _ID_KINDS else None
        if name is not None and self.take("="):
            self.name()
            return
        groups = [self.group(scope, name)]
        while self.take(self.arrow):
            groups.append(self.group(scope, self.name() if self.token.kind in _ID_KINDS else None))
        attributes = self.attributes()
        if len(groups) > 1:
            self.link(groups, _overlaid(scope.edge, attributes), start.offset)
        elif name is not None:
            for node in groups[0]:
                self.nodes[node] = _overlaid(self.nodes[node], attributes)

    def link(self, groups: list[list[str]], attributes: Attributes, offset: int) -> None:
        for sources, targets in pairwise(groups):
            check_count(len(self.links) + len(sources) * len(targets), MAX_EDGES, "edges")
            self.links += [_Link(*ends, attributes, offset) for ends in product(sources, targets)]

    def group(self, scope: _Scope, first: str | None) -> list[str]:
        """One side of an edge: a subgraph, or nodes with commas between them."""
        if first is None:
            return self.subgraph(scope)
        nodes = [first]
        while sign := self.take(":", ","):
            name = self.name()
            if sign.kind == ",":
                nodes.append(name)
        for node in nodes:
            self.nodes.setdefault(node, scope.node)
            scope.members[node] = None
        check_count(len(self.nodes), MAX_NODES, "nodes")
        return nodes

    def subgraph(self, scope: _Scope) -> list[str]:
        title = self.take("subgraph") and self.take(*_ID_KINDS)
        members = self.subgraphs.setdefault(title.text, {}) if title else {}
        if not title or self.token.kind == "{":
            self.body(_Scope(scope.node, scope.edge, members, scope.depth + 1))
        scope.members |= members
        return list(members)

    def attributes(self) -> Attributes:
        attributes = {}
        while self.take("["):
            while not self.take("]"):
                key = self.name()
                attributes[key] = self.name() if self.take("=") else "true"
                self.take(",", ";")
        return attributes

    def name(self) -> str:
        token = self.need(*_ID_KINDS)
        if token.kind == "html":
            spaced = re.sub(r"(?i)</?(?:br|td|tr|table)\b[^<>]*>", " ", token.text)
            return " ".join(html.unescape(re.sub("<[^<>]*>", "", spaced)).split())
        parts = [token.text]
        while self.take("+"):
            parts.append(self.need("id").text)
        return "".join(parts)


def _overlaid(defaults: Attributes, own: Attributes) -> Attributes:
    """Never changes either, so that a million edges can share one set of defaults."""
    merged = defaults | own if own else defaults
    check_count(len(merged), _MOST_ATTRIBUTES, "attributes on one node or edge")
    return merged
