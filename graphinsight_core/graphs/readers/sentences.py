"""The paper's format, which the app's own descriptions share: one sentence an edge."""

import json
import re
from itertools import chain

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.records import Parsed, numbered, records_of
from graphinsight_core.graphs.readers.refusals import quoted

OPENING = r"This\sis\san?\s(un)?directed\sgraph\b[^\n:.]*+[:.]?"
_QUOTED = r'(?P<description>"(?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-f]{4})*+")'
_BETWEEN = re.compile(r"(?<=[;.,])\s*+(?=From node |These nodes have no edges:)")
_EDGE = re.compile(
    r"(?i)from\s+node\s(?P<source>(?:(?!\sto\s+node\s).)*+)\sto\s+node\s(?P<target>.*?)"
    r"(?: with relation (?P<relation>.*?))?(?:\swith\s+weight\s+(?P<weight>\S+?))?"
    rf"(?:, described as {_QUOTED})?\s*[;.,]?"
)
_NODE = re.compile(rf"Node (?P<nodes>.*?) is described as {_QUOTED}\.")
_GROUP = re.compile(
    r"(?i)These\snodes\s(?:have\sno\sedges|are of type (?P<type>.*?)):\s*node\s(?P<nodes>.*?)\.?"
)


def read_sentences(text: str) -> Parsed:
    directed, sentences, notes = _description(text)
    edges, lines = [], []
    nodes: dict[str, dict[str, str]] = {}  # those that the closing sentences name
    for line, sentence in sentences:
        found = _EDGE.fullmatch(sentence) or _NODE.fullmatch(sentence) or _GROUP.fullmatch(sentence)
        if not found:
            example = "“From node a to node b with weight 4;”"
            raise InputError(f"{quoted(sentence)} (line {line}) is not a sentence like {example}.")
        fields = {name: value for name, value in found.groupdict().items() if value is not None}
        if "description" in fields:
            fields["description"] = json.loads(fields["description"], strict=False)
        if found.re is _EDGE:
            edges.append(fields)
            lines.append(line)
        for node in fields.pop("nodes").split(", node ") if "nodes" in fields else ():
            nodes.setdefault(node, {}).update(fields)
    ends = {end: [edge.pop(end) for edge in edges] for end in ("source", "target")}
    linked = chain.from_iterable(zip(*ends.values(), strict=True)) if nodes else ()
    ids = list(dict.fromkeys([*filter(str.strip, linked), *nodes]))
    edge_records = records_of(edges, lambda row: f"line {lines[row]}", **ends)
    node_records = records_of([nodes.get(node, {}) for node in ids], numbered("node"), id=ids)
    return Parsed("Edge sentences", edge_records, node_records, directed, notes)


def _description(text: str) -> tuple[bool | None, list[tuple[int, str]], list[str]]:
    """Gives the stated direction, each sentence with its line, and what was left out."""
    directed, notes = None, []
    sentences: list[tuple[int, str]] = []
    for line, row in enumerate(map(str.strip, text.split("\n")), 1):
        if not sentences and directed is None and (opening := re.search(f"(?i){OPENING}", row)):
            directed, row = not opening[1], row[opening.end() :].strip()
        has_started = bool(sentences) or directed is not None
        if has_started and re.match(r"(?:Q|Question)\s*:", row):
            notes.append(f"Left out: the question in line {line}, and what follows it.")
            break
        if row and (has_started or _EDGE.match(row)):
            parts = [row] if ' described as "' in row else _BETWEEN.split(row)
            sentences += [(line, part) for part in parts]
        elif row and not notes:
            notes.append(f"Left out: the text before the graph, from line {line}.")
    return directed, sentences, notes
