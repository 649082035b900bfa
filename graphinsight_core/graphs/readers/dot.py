"""Graphviz's DOT language. pydot's reader loses edges, and their order."""

import html
import re
from collections import Counter
from itertools import islice, pairwise, product
from typing import Any

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.records import Parsed, numbered, records_of
from graphinsight_core.graphs.readers.refusals import check_limit, left_out, quoted

GAP = r"(?:\s++|//[^\n]*+|#[^\n]*+|/\*(?s:.*?)\*/)*+"
_KEYWORDS = {"strict", "graph", "digraph", "subgraph", "node", "edge"}
_ID = re.compile(
    r"-?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]++)?(?!\w)"
    r"|[0-9A-Za-z_\x80-\U0010ffff]++"
    r'|"(?:[^"\\]++|\\(?s:.))*+"'
    r"|<(?:[^<>]++|<(?:[^<>]++|<[^<>]*+>)*+>)*+>"
)
# Anything else takes the rest of the text with it, and the text's end is an empty token.
_TOKEN = re.compile(rf"{GAP}(->|--|[{{}}\[\];,=:+]|{_ID.pattern}|(?s:.*))")
Attributes = dict[str, str]
Defaults = dict[str, Attributes]  # for a "node" and for an "edge"


def read_dot(text: str) -> Parsed:
    parser = _Parser(text)
    is_strict, directed = parser.take("strict"), parser.need("graph", "digraph") == "digraph"
    parser.arrow = "->" if directed else "--"
    parser.name_if_any()
    parser.body({"node": {}, "edge": {}})
    links, notes = parser.links, left_out("the graph", parser.graph_attributes)
    if any(token.strip(";") for token in parser.tokens[parser.place :]):
        notes.append("Left out: all that follows the file's first graph.")
    if is_strict and len(links := _merge_repeats(links, directed)) < len(parser.links):
        notes.append(f"The graph is strict, so {len(parser.links) - len(links):,} repeats merged.")
    sources, targets, attributes = ([link[place] for link in links] for place in range(3))
    edges = records_of(attributes, numbered("edge"), source=sources, target=targets)
    names = [_label(node, own) for node, own in parser.nodes.items()]
    nodes = records_of([*parser.nodes.values()], numbered("node"), id=[*parser.nodes], name=names)
    return Parsed("DOT", edges, nodes, directed, notes)


def _merge_repeats(links: list[Any], directed: bool) -> list[Any]:
    merged: dict[Any, Any] = {}
    for link in links:
        ends = link[:2] if directed else frozenset(link[:2])
        source, target, earlier = merged.get(ends, link)
        merged[ends] = source, target, earlier | link[2]
    return list(merged.values())


def _label(node: str, attributes: Attributes) -> str:
    """Takes the label out of the attributes. igraph calls it the name."""
    label = attributes.pop("label" if "label" in attributes else "name", "")
    if attributes.get("shape", "").lower() in {"record", "mrecord"}:
        label = " ".join(re.sub(r"(?<!\\)(?:<[^<>]*>|[{}|])", " ", label).split())
    escapes = {"N": node, "n": "\n", "l": "\n", "r": "\n"}
    return re.sub(r"\\([Nnlr\\{}|<>])", lambda escape: escapes.get(escape[1], escape[1]), label)


class _Parser:
    def __init__(self, text: str) -> None:
        self.text, self.place, self.arrow, self.values = text, 0, "--", 0
        self.tokens: list[str] = _TOKEN.findall(text)
        self.nodes: dict[str, Attributes] = {}
        self.links: list[Any] = []  # each a source, a target and attributes
        self.subgraphs: dict[str, list[str]] = {}
        self.graph_attributes: Counter[str] = Counter()

    def take(self, *signs: str) -> str:
        """Pass the next token and give it, if it is one of these signs or keywords."""
        if (token := self.tokens[self.place].lower()) not in signs:
            return ""
        self.place += 1
        return token

    def need(self, *signs: str) -> str:
        if sign := self.take(*signs):
            return sign
        token = next(islice(_TOKEN.finditer(self.text), self.place, None))
        line = self.text.rstrip().count("\n", 0, token.start(1)) + 1
        cause = f"{quoted(token[1])} is unexpected" if token[1] else "it ends too soon"
        raise InputError(f"The DOT is broken at line {line}: {cause}.")

    def name_if_any(self) -> str | None:
        token = self.tokens[self.place]
        if token.lower() in _KEYWORDS or not _ID.fullmatch(token):
            return None
        self.place += 1
        if token[0] == "<":
            spaced = re.sub(r"(?i)</?(?:br|td|tr|table)\b[^<>]*>", " ", token[1:-1])
            return " ".join(html.unescape(re.sub("<[^<>]*>", "", spaced)).split())
        text = token[1:-1].replace("\\\n", "").replace('\\"', '"') if token[0] == '"' else token
        return text + self.name() if self.take("+") else text

    def name(self) -> str:
        return self.need() if (name := self.name_if_any()) is None else name

    def body(self, defaults: Defaults) -> list[str]:
        """Read the statements between braces. Gives the nodes that they name."""
        self.need("{")
        members = []
        while (keyword := self.take("}", ";", "graph", "node", "edge")) != "}":
            if keyword in defaults:
                defaults = defaults | {keyword: self.attributes(defaults[keyword])}
            elif keyword == "graph":
                self.graph_attributes.update(self.attributes({}).keys())
            elif not keyword:
                members += self.statement(defaults)
        return list(dict.fromkeys(members))

    def statement(self, defaults: Defaults) -> list[str]:
        name = self.name_if_any()
        if name is not None and self.take("="):
            self.name()
            self.graph_attributes[name] += 1
            return []
        groups = [self.group(defaults, name)]
        while self.take(self.arrow):
            groups.append(self.group(defaults, self.name_if_any()))
        attributes = self.attributes(defaults["edge"] if groups[1:] else {})
        for sources, targets in pairwise(groups):
            check_limit(len(self.links) + len(sources) * len(targets), "edges")
            self.links += product(sources, targets, [attributes])
        for node in groups[0] if name is not None and not groups[1:] else ():
            self.nodes[node] = self.overlaid(self.nodes[node], attributes)
        return [node for group in groups for node in group]

    def group(self, defaults: Defaults, first: str | None) -> list[str]:
        """One side of an edge: a subgraph, or nodes with commas between them and any ports."""
        if first is None:
            title = self.name_if_any() if self.take("subgraph") else None
            if title is None:
                return self.body(defaults)
            new = self.body(defaults) if self.tokens[self.place] == "{" else []
            self.subgraphs[title] = [*dict.fromkeys(self.subgraphs.get(title, []) + new)]
            return self.subgraphs[title]
        nodes = [first]
        while sign := self.take(":", ","):
            name = self.name()
            nodes += [name] if sign == "," else []
        self.nodes |= {n: self.overlaid(defaults["node"], {}) for n in nodes if n not in self.nodes}
        return nodes

    def attributes(self, defaults: Attributes) -> Attributes:
        own = {}
        while self.take("["):
            while (sign := self.take("]", ",", ";")) != "]":
                if not sign:
                    key = self.name()
                    own[key] = self.name() if self.take("=") else "true"
        return self.overlaid(defaults, own)

    def overlaid(self, defaults: Attributes, own: Attributes) -> Attributes:
        self.values += len(defaults)  # each copy counts, or a small file could fill the memory
        check_limit(self.values, "cells")
        return defaults | own
