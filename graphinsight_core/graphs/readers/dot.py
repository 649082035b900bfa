"""Graphviz's DOT language: its words and signs, and its statements."""

import html
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import islice, pairwise, product
from operator import itemgetter
from typing import NamedTuple

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.numerals import is_number
from graphinsight_core.graphs.readers.reading import Columns, Draft, ReadOptions
from graphinsight_core.graphs.readers.refusals import (
    MAX_EDGES,
    MAX_NODES,
    check_count,
    check_depth,
    line_at,
    quoted,
)
from graphinsight_core.graphs.readers.vocabulary import weight_names

GAP = r"(?:\s++|//[^\n]*+|#[^\n]*+|/\*(?s:.*?)\*/)*+"
_SIGNS = {"->", "--", *"{}[];,=:+"}
_KEYWORDS = {"strict", "graph", "digraph", "subgraph", "node", "edge"}
_ID = re.compile(
    r"-?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]++)?(?!\w)"
    r"|[0-9A-Za-z_\x80-\U0010ffff]++"
    r'|"(?:[^"\\]++|\\(?s:.))*+"'
    r"|<(?:[^<>]++|<(?:[^<>]++|<[^<>]*+>)*+>)*+>"
)
# Anything else takes the rest of the text with it, and the text's end is an empty token.
_TOKEN = re.compile(rf"{GAP}(->|--|[{{}}\[\];,=:+]|{_ID.pattern}|(?s:.*))")
_MOST_TOKENS = 10 * MAX_EDGES
Attributes = dict[str, str]

_MOST_ATTRIBUTES = 200


class Tokens:
    """A cursor. A sign or keyword is its own kind; the others are "id", "stray" and "end"."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.words: list[str] = list(
            map(itemgetter(1), islice(_TOKEN.finditer(text), _MOST_TOKENS + 1))
        )
        check_count(len(self.words), _MOST_TOKENS, "words and signs")
        kinds = {word: _kind(word) for word in set(self.words)}
        self.kinds = list(map(kinds.__getitem__, self.words))
        self.place = 0

    @property
    def kind(self) -> str:
        return self.kinds[self.place]

    def take(self, *kinds: str) -> str:
        """Pass the next token if it is of one of these kinds, and give its kind."""
        kind = self.kinds[self.place]
        if kind not in kinds:
            return ""
        self.place += 1
        return kind

    def need(self, *kinds: str) -> str:
        if kind := self.take(*kinds):
            return kind
        raise self._broken()

    def name(self) -> str:
        if self.kinds[self.place] != "id":
            raise self._broken()
        word = self.words[self.place]
        self.place += 1
        if word[0] == "<":
            return _without_markup(word[1:-1])
        if word[0] != '"':
            return word
        parts = [word[1:-1]]
        while self.take("+") and self.need("id"):
            parts.append(self.words[self.place - 1].removeprefix('"').removesuffix('"'))
        return "".join(parts).replace("\\\n", "").replace('\\"', '"')

    def line(self, place: int) -> int:
        start = next(islice(_TOKEN.finditer(self.text), place, None)).start(1)
        return line_at(self.text, min(start, len(self.text.rstrip())))

    def _broken(self) -> InputError:
        word = self.words[self.place].partition("\n")[0]
        cause = f"{quoted(word)} is unexpected" if word else "it ends too soon"
        return InputError(f"The DOT is broken at line {self.line(self.place)}: {cause}.")


def _kind(word: str) -> str:
    if word in _SIGNS or word.lower() in _KEYWORDS:
        return word.lower()
    return "id" if _ID.fullmatch(word) else "stray" if word else "end"


def _without_markup(label: str) -> str:
    spaced = re.sub(r"(?i)</?(?:br|td|tr|table)\b[^<>]*>", " ", label)
    return " ".join(html.unescape(re.sub("<[^<>]*>", "", spaced)).split())


class _Link(NamedTuple):
    source: str
    target: str
    attributes: Attributes
    first_token: int


@dataclass
class _Scope:
    """A graph or subgraph: the defaults in force, and the nodes named in it."""

    node: Attributes = field(default_factory=dict)
    edge: Attributes = field(default_factory=dict)
    members: dict[str, None] = field(default_factory=dict)
    depth: int = 0


def read_dot(text: str, _options: ReadOptions) -> Draft:
    check_count(max(text.count("->"), text.count("--") - 2 * text.count("---")), MAX_EDGES, "edges")
    tokens = Tokens(text)
    parser = _Parser(tokens)
    strict, directed = parser.graph()
    links = _merge_repeats(parser.links, directed) if strict else parser.links
    notes = [] if tokens.kind == "end" else ["Only the file's first graph was read."]
    if len(links) < len(parser.links):
        notes.append("The graph is strict, so repeated edges were merged.")
    names = tuple({name: None for link in links for name in link.attributes})
    if "dir" in names:
        notes.append("“dir” only moves the arrowheads of a drawing, so it was not followed.")
    columns = Columns(
        names,
        lambda name: [link.attributes.get(name, "") for link in links],
        lambda edge: f"line {tokens.line(links[edge].first_token)}",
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
        weight_candidates=weight_names(names) + ["label"] * numbered,
        notes=notes,
    )


def _merge_repeats(links: list[_Link], directed: bool) -> list[_Link]:
    merged: dict[tuple[str, ...], _Link] = {}
    for link in links:
        ends = link[:2] if directed else tuple(sorted(link[:2]))
        first = merged.get(ends, link)
        merged[ends] = first._replace(attributes=first.attributes | link.attributes)
    return list(merged.values())


def _label(node: str, attributes: Attributes) -> str:
    label = attributes.get("label", attributes.get("name", ""))  # igraph writes "name".
    if attributes.get("shape", "").lower() in {"record", "mrecord"}:
        label = " ".join(re.sub(r"(?<!\\)(?:<[^<>]*>|[{}|])", " ", label).split())
    escapes = {"N": node, "n": "\n", "l": "\n", "r": "\n"}
    return re.sub(r"\\([Nnlr\\{}|<>])", lambda escape: escapes.get(escape[1], escape[1]), label)


class _Parser:
    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self.arrow = "--"
        self.nodes: dict[str, Attributes] = {}
        self.links: list[_Link] = []
        self.subgraphs: dict[str, dict[str, None]] = {}

    def graph(self) -> tuple[bool, bool]:
        """Gives whether the graph is strict, and whether it is directed."""
        strict = bool(self.tokens.take("strict"))
        directed = self.tokens.need("graph", "digraph") == "digraph"
        self.arrow = "->" if directed else "--"
        self.tokens.take("id")
        self.body(_Scope())
        self.tokens.take(";")
        return strict, directed

    def body(self, scope: _Scope) -> None:
        check_depth(scope.depth)
        self.tokens.need("{")
        while (kind := self.tokens.take("}", ";", "graph", "node", "edge")) != "}":
            if not kind:
                self.statement(scope)
            elif kind == "node":
                scope.node = _overlaid(scope.node, self.attributes())
            elif kind == "edge":
                scope.edge = _overlaid(scope.edge, self.attributes())
            elif kind == "graph":
                self.attributes()

    def statement(self, scope: _Scope) -> None:
        tokens = self.tokens
        start = tokens.place
        name = tokens.name() if tokens.kind == "id" else None
        if name is not None and tokens.take("="):
            tokens.name()
            return
        groups = [self.group(scope, name)]
        while tokens.take(self.arrow):
            groups.append(self.group(scope, tokens.name() if tokens.kind == "id" else None))
        attributes = self.attributes()
        if len(groups) > 1:
            self.link(groups, _overlaid(scope.edge, attributes), start)
        elif name is not None:
            for node in groups[0]:
                self.nodes[node] = _overlaid(self.nodes[node], attributes)

    def link(self, groups: list[Collection[str]], attributes: Attributes, start: int) -> None:
        for sources, targets in pairwise(groups):
            check_count(len(self.links) + len(sources) * len(targets), MAX_EDGES, "edges")
            for source, target in product(sources, targets) if sources and targets else ():
                self.links.append(_Link(source, target, attributes, start))

    def group(self, scope: _Scope, first: str | None) -> Collection[str]:
        """One side of an edge: a subgraph, or nodes with commas between them."""
        if first is None:
            return self.subgraph(scope)
        nodes = [first]
        while sign := self.tokens.take(":", ","):
            name = self.tokens.name()
            if sign == ",":
                nodes.append(name)
        for node in nodes:
            if node not in self.nodes:
                self.nodes[node] = scope.node
                check_count(len(self.nodes), MAX_NODES, "nodes")
            scope.members[node] = None
        return nodes

    def subgraph(self, scope: _Scope) -> Collection[str]:
        tokens = self.tokens
        title = tokens.name() if tokens.take("subgraph") and tokens.kind == "id" else None
        inner = _Scope(scope.node, scope.edge, {}, scope.depth + 1)
        if title is None or tokens.kind == "{":
            self.body(inner)
        scope.members |= inner.members
        if title is None:
            return inner.members
        # Subgraphs of one name are one subgraph.
        self.subgraphs.setdefault(title, {}).update(inner.members)
        return self.subgraphs[title]

    def attributes(self) -> Attributes:
        tokens = self.tokens
        attributes = {}
        while tokens.take("["):
            while (sign := tokens.take("]", ",", ";")) != "]":
                if not sign:
                    key = tokens.name()
                    attributes[key] = tokens.name() if tokens.take("=") else "true"
        return attributes


def _overlaid(defaults: Attributes, own: Attributes) -> Attributes:
    """Never changes either, so that a million edges can share one set of defaults."""
    merged = defaults | own if own else defaults
    check_count(len(merged), _MOST_ATTRIBUTES, "attributes on one node or edge")
    return merged
