"""JSON, YAML and Turtle, written a line at a time, so that each line knows its edge.

No library can say which line came from which edge. Tests have the usual ones parse these back.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from graphinsight_core.encodings.lines import Extra, Line, Numbered, opening, quoted
from graphinsight_core.graphs.graph import Edge, Graph, format_number
from graphinsight_core.graphs.readers.rdf import OWN_TERMS

_YAML_WORD = re.compile(r"(?!(?i:y|n|yes|no|true|false|on|off|null)$)[A-Za-z]\w*( \w+)*", re.ASCII)
_NOT_IN_TURTLE_NAME = re.compile(
    "[^A-Za-z0-9_\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u02ff\u0370-\u037d\u037f-\u1fff\u3001-\ud7ff]"
)
Fields = dict[str, str | float]


def _number(value: float) -> str:
    """YAML 1.1 takes 1e-07 for text, and 1.0e-07 for a number."""
    return re.sub(r"^(-?\d+)e", r"\1.0e", format_number(value))


def _edge_fields(edge: Edge) -> Fields:
    fields = {"source": edge.source, "relation": edge.relation, "target": edge.target}
    more: dict[str, Any] = {"weight": edge.weight, "description": edge.description}
    return {key: value for key, value in (fields | more).items() if value is not None}


def _node_fields(extra: Extra) -> Fields:
    fields = {"type": extra.type, "description": extra.description}
    return {"id": extra.node, **{key: value for key, value in fields.items() if value}}


def _value(value: str | float) -> str:
    return quoted(value) if isinstance(value, str) else _number(value)


def write_json(graph: Graph, edges: Numbered, extras: Sequence[Extra]) -> Iterator[Line]:
    def items(rows: list[tuple[Fields, tuple[int, ...]]]) -> Iterator[Line]:
        for place, (fields, stated) in enumerate(rows, 1):
            inside = ", ".join(f'"{key}": {_value(value)}' for key, value in fields.items())
            yield Line(f"{{{inside}}}{'' if place == len(rows) else ','}", stated)

    yield Line(f'{{"directed": {json.dumps(graph.directed)}, "edges": [')
    yield from items([(_edge_fields(edge), (number,)) for number, edge in edges])
    yield Line('], "nodes": [')
    yield from items([(_node_fields(each), ()) for each in extras])
    yield Line("]}")


def write_yaml(graph: Graph, edges: Numbered, extras: Sequence[Extra]) -> Iterator[Line]:
    def item(fields: Fields) -> str:
        return "- " + "\n  ".join(
            f"{key}: {v if isinstance(v, str) and _YAML_WORD.fullmatch(v) else _value(v)}"
            for key, v in fields.items()
        )

    yield Line(f"directed: {json.dumps(graph.directed)}")
    yield Line("edges:" if graph.edges else "edges: []")
    yield from (Line(item(_edge_fields(edge)), (number,)) for number, edge in edges)
    if extras:
        yield Line("nodes:")
        yield from (Line(item(_node_fields(each))) for each in extras)


def _local_names(names: Iterable[str]) -> dict[str, str]:
    """Each name as the end of an IRI, as like itself as may be, and unlike any other."""
    local = {name: _NOT_IN_TURTLE_NAME.sub("_", name) or "_" for name in names}
    taken = {name for name, short in local.items() if name == short}
    for name in [name for name in local if name not in taken]:
        base, tries = local[name], 1
        while local[name] in taken:
            local[name], tries = f"{base}_{tries + 1}", tries + 1
        taken.add(local[name])
    return local


def _turtle_details(edge: Edge) -> str:
    weight = "" if edge.weight is None else f" ; g:weight {_number(edge.weight)}"
    return weight + (f" ; g:description {quoted(edge.description)}" if edge.description else "")


def write_turtle(graph: Graph, edges: Numbered, extras: Sequence[Extra]) -> Iterator[Line]:
    """An edge that repeats, or has a weight or a description, goes through a blank node."""
    kinds = {"": graph.nodes, "r": graph.relations, "t": sorted({*graph.types} - {""})}
    terms = {prefix: _local_names(names) for prefix, names in kinds.items() if names}
    used: dict[str, str] = {}

    def term(prefix: str, name: str) -> str:
        used[short := f"{prefix}:{terms[prefix][name]}"] = name
        return short

    def statement(edge: Edge) -> str:
        link, end = term("r", edge.relation) if edge.relation else "g:edge", term("", edge.target)
        details = _turtle_details(edge)
        return f"{link} [ g:to {end}{details} ]" if details or has_repeats else f"{link} {end}"

    has_repeats = len(set(graph.edges)) < len(graph.edges)
    yield Line(f"# {opening(graph)}")
    for prefix, folder in (("", "node"), ("r", "relation"), ("t", "type")):
        if prefix in terms:
            yield Line(f"@prefix {prefix}: <http://example.org/{folder}/> .")
    yield Line(f"@prefix g: <{OWN_TERMS}> .")
    for source, run in groupby(edges, lambda numbered: numbered[1].source):
        rows = list(run)
        for place, (number, edge) in enumerate(rows, 1):
            subject = term("", source) if place == 1 else "   "
            yield Line(
                f"{subject} {statement(edge)} {'.' if place == len(rows) else ';'}", (number,)
            )
    for node, kind, description, _ in extras:
        about = f" ; g:description {quoted(description)}" if description else ""
        yield Line(f"{term('', node)} a {term('t', kind) if kind else 'g:Node'}{about} .")
    if renamed := {short: n for short, n in used.items() if short.partition(":")[2] != n}:
        yield Line("@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .")
        yield from (Line(f"{short} rdfs:label {quoted(n)} .") for short, n in renamed.items())
