"""Turtle, N-Triples, TriG, N-Quads, RDF/XML and JSON-LD, through rdflib. Nothing is fetched."""

import json
import logging
import re
import warnings
from typing import Any
from urllib.parse import unquote

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.reading import Columns, Draft, ReadOptions
from graphinsight_core.graphs.readers.refusals import MAX_EDGES, check_count, quoted

# The terms of the app's own Turtle, for what a triple cannot say.
OWN_TERMS = "http://example.org/graph/"
_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
_LABEL = "http://www.w3.org/2000/01/rdf-schema#label"
_QUAD = re.compile(r'(?m)^\s*(?:<[^>]*+>|_:\S++)\s*<[^>]*+>\s*(?:<[^>]*+>|_:\S++|".*"\S*+)\s+[<_]')
_DIRECTION = re.compile(r"\s*# This is an? (un)?directed graph")


def read_turtle(text: str, _options: ReadOptions) -> Draft:
    is_quads = "@prefix" not in text[:2000].lower() and _QUAD.search(text[:20_000])
    stated = _DIRECTION.match(text)
    return _draft(_triples(text, "nquads" if is_quads else "trig"), not (stated and stated[1]))


def read_rdf_xml(text: str) -> Draft:
    """The text must have passed `parse_xml`, which refuses entities."""
    return _draft(_triples(text.lstrip(), "xml"), directed=True)


def read_json_ld(text: str, _options: ReadOptions) -> Draft:
    def check(pairs: list[tuple[str, Any]]) -> None:
        for key, value in pairs:
            if key == "@import" or (key == "@context" and _holds_text(value)):
                raise InputError("The JSON-LD needs a context from the web: save it as Turtle.")

    try:
        json.loads(text, object_pairs_hook=check)
    except json.JSONDecodeError as error:
        raise InputError(f"The JSON is broken at line {error.lineno}: {error.msg}.") from None
    return _draft(_triples(text, "json-ld"), directed=True)


def _holds_text(value: object) -> bool:
    return any(map(_holds_text, value)) if isinstance(value, list) else isinstance(value, str)


def _triples(text: str, syntax: str) -> list[tuple[Any, Any, Any]]:
    """In the file's order, which rdflib's own stores forget."""
    from rdflib import Dataset
    from rdflib.plugins.stores.memory import Memory

    found: dict[tuple[Any, Any, Any], None] = {}

    class InOrder(Memory):
        def add(self, triple: Any, context: Any, quoted: bool = False) -> None:
            found[triple] = None
            check_count(len(found), MAX_EDGES, "triples")

    logging.getLogger("rdflib").setLevel(logging.CRITICAL)  # it logs each odd literal
    try:
        with warnings.catch_warnings(action="ignore"):
            Dataset(InOrder()).parse(data=text, format=syntax, publicID="http://example.org/")
    except (InputError, RecursionError):
        raise
    except Exception as error:  # each of rdflib's parsers has errors of its own
        line = f" at line {error.lines + 1}" if hasattr(error, "lines") else ""
        cause = getattr(error, "_why", None) or str(error).strip().partition("\n")[0]
        raise InputError(f"The RDF is broken{line}: {quoted(str(cause))}.") from None
    return list(found)


def _draft(triples: list[tuple[Any, Any, Any]], directed: bool) -> Draft:
    from rdflib import BNode, Literal

    said: dict[str, dict[Any, list[Any]]] = {
        key: {} for key in (_TYPE, _LABEL, f"{OWN_TERMS}to", f"{OWN_TERMS}weight")
    }
    facts = []
    for subject, predicate, value in triples:
        if str(predicate) in said:
            said[str(predicate)].setdefault(subject, []).append(value)
        else:
            facts.append((subject, predicate, value))
    kinds, labels, ends, weights = said.values()
    blanks: dict[Any, str] = {}

    def name(term: Any) -> str:
        if term in labels:
            return str(
                min(
                    labels[term], key=lambda each: getattr(each, "language", "") not in (None, "en")
                )
            )
        if isinstance(term, BNode):
            return blanks.setdefault(term, f"blank {len(blanks) + 1}")
        last = re.split(r"[/#]|^\w+:(?!/)", str(term).rstrip("/#"))[-1]
        return (
            (str(term).strip() or "(empty)")
            if isinstance(term, Literal)
            else unquote(last) or str(term)
        )

    edges = [(subject, ends.get(value, [value])[0]) for subject, _, value in facts]
    # A typed term is a node, unless it is only a relation or a type that is being declared.
    terms = {predicate for _, predicate, _ in facts} | {k for each in kinds.values() for k in each}
    nodes = dict.fromkeys(
        [*(end for edge in edges for end in edge), *(n for n in kinds if n not in terms)]
    )
    ids = {term: str(number) for number, term in enumerate(nodes)}
    cells = {
        "relation": ["" if str(p) == f"{OWN_TERMS}edge" else name(p) for _, p, _ in facts],
        "weight": [str(weights.get(value, [""])[0]) for *_, value in facts],
    }
    literals = any(isinstance(term, Literal) for term in nodes)
    return Draft(
        "RDF",
        [ids[source] for source, _ in edges],
        [ids[target] for _, target in edges],
        Columns(
            tuple(c for c in cells if any(cells[c])), cells.__getitem__, lambda n: f"triple {n + 1}"
        ),
        nodes=[(ids[term], name(term)) for term in nodes],
        directed=directed,
        decimal=".",
        notes=["Literals were read as nodes; labels and types were not."] if literals else [],
        types={
            ids[term]: ", ".join(name(k) for k in kinds[term] if not k.startswith(OWN_TERMS))
            for term in nodes
            if term in kinds
        },
    )
