"""Turtle, N-Triples, TriG, N-Quads, RDF/XML and JSON-LD, through rdflib. Nothing is fetched."""

import logging
import re
import warnings
from dataclasses import replace
from itertools import chain
from typing import Any
from urllib.parse import unquote

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.json_graphs import load_json
from graphinsight_core.graphs.readers.records import Parsed, make_unique, numbered, records_of
from graphinsight_core.graphs.readers.refusals import check_limit, left_out, quoted

_BASE = "http://example.org/"
# The terms of the app's own Turtle, for what a triple cannot say.
OWN_TERMS = f"{_BASE}graph/"
# What these say is no edge. Any other triple is one, and its literal is a node.
_NO_EDGES = (
    "http://www.w3.org/1999/02/22-rdf-syntax-ns#type",
    "http://www.w3.org/2000/01/rdf-schema#label",
    *(OWN_TERMS + term for term in ("to", "weight", "description")),
)
_QUAD = re.compile(r'(?m)^\s*(?:<[^>]*+>|_:\S++)\s*<[^>]*+>\s*(?:<[^>]*+>|_:\S++|".*"\S*+)\s+[<_]')


def read_turtle(text: str) -> Parsed:
    is_quads = "@prefix" not in text[:2000].lower() and _QUAD.search(text[:20_000])
    directed = not re.match(r"\s*# This is an undirected graph", text)
    return replace(read_rdf(text, "nquads" if is_quads else "trig"), directed=directed)


def read_json_ld(text: str) -> Parsed:
    def holds_text(value: object) -> bool:
        return any(map(holds_text, value)) if isinstance(value, list) else isinstance(value, str)

    def check(pairs: list[tuple[str, Any]]) -> None:
        if any(key == "@import" or (key == "@context" and holds_text(v)) for key, v in pairs):
            raise InputError("The JSON-LD needs a context from the web: save it as Turtle.")

    load_json(text, object_pairs_hook=check)
    return read_rdf(text, "json-ld")


def _triples(text: str, syntax: str) -> list[tuple[Any, Any, Any]]:
    """In the file's order, which rdflib's own stores forget."""
    import rdflib
    from rdflib.plugins.stores.memory import Memory

    found: dict[tuple[Any, Any, Any], None] = {}

    class InOrder(Memory):
        def add(self, triple: Any, context: Any, quoted: bool = False) -> None:
            found[triple] = None
            check_limit(len(found), "edges")

    logging.getLogger("rdflib").setLevel(logging.CRITICAL)  # it logs each odd literal
    normalises, rdflib.NORMALIZE_LITERALS = rdflib.NORMALIZE_LITERALS, False  # or "007" becomes 7
    try:
        with warnings.catch_warnings(action="ignore"):
            rdflib.Dataset(InOrder()).parse(data=text, format=syntax, publicID=_BASE)
    except (InputError, RecursionError):
        raise
    except Exception as error:  # each of rdflib's parsers has errors of its own
        line = f" at line {error.lines + 1}" if hasattr(error, "lines") else ""
        cause = getattr(error, "_why", None) or str(error).strip().partition("\n")[0]
        raise InputError(f"The RDF is broken{line}: {quoted(str(cause))}.") from None
    finally:
        rdflib.NORMALIZE_LITERALS = normalises
    return list(found)


def read_rdf(text: str, syntax: str) -> Parsed:
    from rdflib import BNode, URIRef

    said: dict[str, dict[Any, list[Any]]] = {key: {} for key in _NO_EDGES}
    facts = []
    for subject, predicate, value in _triples(text, syntax):
        if str(predicate) in said:
            said[str(predicate)].setdefault(subject, []).append(value)
        else:
            facts.append((subject, predicate, value))
    kinds, labels, targets, weights, descriptions = said.values()
    blanks: dict[Any, str] = {}

    def name(term: Any) -> str:
        if term in labels:
            return str(min(labels[term], key=_foreignness))
        if isinstance(term, BNode):
            return blanks.setdefault(term, f"blank {len(blanks) + 1}")
        last = re.split(r"[/#]|^\w+:(?!/)", str(term).rstrip("/#"))[-1]
        return (unquote(last) if isinstance(term, URIRef) else "") or term.strip() or "(empty)"

    pairs = [(subject, targets.get(value, [value])[0]) for subject, _, value in facts]
    predicates = list(dict.fromkeys(p for _, p, _ in facts if str(p) != f"{OWN_TERMS}edge"))
    relations = dict(zip(predicates, make_unique([*map(name, predicates)]), strict=True))
    # A typed term is a node, unless it is only a relation or a type that is being declared.
    terms = {*predicates, *chain(*kinds.values())}
    nodes = dict.fromkeys([*chain(*pairs), *(term for term in kinds if term not in terms)])
    ids = {term: str(number) for number, term in enumerate(nodes)}
    edge_records = records_of(
        (),
        numbered("triple"),
        source=[ids[source] for source, _ in pairs],
        target=[ids[target] for _, target in pairs],
        relation=[relations.get(predicate, "") for _, predicate, _ in facts],
        weight=[str(weights.get(value, [""])[0]) for *_, value in facts],
        description=[" ".join(descriptions.get(v, ())) if v in targets else "" for *_, v in facts],
    )
    types = [[name(k) for k in kinds.get(n, ()) if not k.startswith(OWN_TERMS)] for n in nodes]
    about = [" ".join(descriptions.get(node, ())) for node in nodes]
    columns = {"name": [*map(name, nodes)], "type": [*map(", ".join, types)], "description": about}
    node_records = records_of((), str, id=[*ids.values()], **columns)
    unused = sum(len(each) - (term in ids or term in terms) for term, each in labels.items())
    notes = left_out("the triples", {"other labels": unused} if unused else {})
    return Parsed("RDF", edge_records, node_records, True, notes, decimal=".")


def _foreignness(label: Any) -> int:
    """English or no language comes first, then Wikidata's label for all languages."""
    language = (getattr(label, "language", None) or "en").lower()
    return {"en": 1 if "-" in language else 0, "mul": 2}.get(language.partition("-")[0], 3)
