"""The paper's format, which the app's own descriptions share: one sentence an edge."""

import re

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.reading import Columns, Draft, ReadOptions
from graphinsight_core.graphs.readers.refusals import MAX_EDGES, MAX_NODES, check_count, quoted

OPENING = r"This\sis\san?\s(un)?directed\sgraph\b[^\n:.]*+[:.]?"
_OPENING = re.compile(OPENING, re.IGNORECASE)
_START = re.compile(r"from\s+node\s", re.IGNORECASE)
_BETWEEN = re.compile(r"(?<=[;.,])\s*+(?=From node |These nodes have no edges:)")
_TO = re.compile(r"\sto\s+node\s", re.IGNORECASE)
_WEIGHT = re.compile(r"\swith\s+weight\s+(\S+)\s*\Z", re.IGNORECASE)
_ISOLATED = re.compile(r"These\snodes\shave\sno\sedges:\s*node\s(.*)", re.IGNORECASE)
_TYPED = re.compile(r"These nodes are of type (.*?): node (.*)")
_QUESTION = re.compile(r"\s*(?:Q|Question)\s*:")


def read_sentences(text: str, _options: ReadOptions) -> Draft:
    check_count(text.count("\n"), 4 * MAX_EDGES, "lines")
    check_count(text.count("From node "), MAX_EDGES, "edges")
    directed, parts, notes = _description(text)
    edges = []
    isolated: list[str] = []
    types: dict[str, str] = {}
    for line, sentence in parts:
        if alone := _ISOLATED.match(sentence):
            check_count(sentence.count(", node "), MAX_NODES, "nodes")
            isolated += alone[1].removesuffix(".").split(", node ")
        elif typed := _TYPED.match(sentence):
            types |= dict.fromkeys(typed[2].removesuffix(".").split(", node "), typed[1])
        else:
            edges.append((*_edge(sentence, line), line))
    linked = [n for edge in edges for n in edge[:2] if n.strip()] if isolated or types else []
    cells = {"weight": [edge[2] for edge in edges], "relation": [edge[3] for edge in edges]}
    names = tuple(name for name in cells if any(cells[name]))
    return Draft(
        "Edge sentences",
        [edge[0] for edge in edges],
        [edge[1] for edge in edges],
        Columns(names, cells.__getitem__, lambda edge: f"line {edges[edge][4]}"),
        nodes=[(node, "") for node in dict.fromkeys(linked + isolated)],
        directed=directed,
        notes=notes,
        types=types,
    )


def _description(text: str) -> tuple[bool | None, list[tuple[int, str]], list[str]]:
    """Gives the stated direction, each sentence with its line, and what was left out."""
    directed, notes = None, []
    parts: list[tuple[int, str]] = []
    for line, row in enumerate(map(str.strip, text.split("\n")), 1):
        if not parts and directed is None and (opening := _OPENING.search(row)):
            directed, row = not opening[1], row[opening.end() :].strip()
        started = bool(parts) or directed is not None
        if started and _QUESTION.match(row):
            notes.append(f"The question in line {line} and what follows it were left out.")
            break
        if row and (started or _START.match(row)):
            several = row.count("From node ") + row.count("These nodes ") > 1
            parts += [(line, part) for part in (_BETWEEN.split(row) if several else [row])]
        elif row and not notes:
            notes.append(f"The text before the graph, from line {line}, was left out.")
    return directed, parts, notes


def _edge(sentence: str, line: int) -> tuple[str, str, str, str]:
    start = _START.match(sentence)
    body = sentence[:-1] if sentence.endswith((";", ".", ",")) else sentence
    ends = _TO.split(body[start.end() :]) if start else []
    if len(ends) != 2:
        raise InputError(
            f"{quoted(sentence)} (line {line}) is not a sentence like "
            "“From node a to node b with weight 4;”."
        )
    weight = _WEIGHT.search(ends[1])
    rest = ends[1][: weight.start()] if weight else ends[1]
    target, _, relation = rest.partition(" with relation ")
    return ends[0], target, weight[1] if weight else "", relation
