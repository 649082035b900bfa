"""Build a Graph from records, decide whether it is directed, and list the assumptions made."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from itertools import chain, repeat
from typing import Any, NamedTuple

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import Edge, Graph, by_node
from graphinsight_core.graphs.readers.nodes import END, POSITION, Nodes, nodes_in_edges
from graphinsight_core.graphs.readers.numerals import parse_numbers
from graphinsight_core.graphs.readers.reading import (
    EDGE_ROLES,
    ColumnError,
    Reading,
    ReadOptions,
    Receipt,
)
from graphinsight_core.graphs.readers.records import Parsed, Records, make_unique, tidy_cells
from graphinsight_core.graphs.readers.refusals import check_limit, left_out, quoted
from graphinsight_core.graphs.readers.roles import choose_ends, edge_roles
from graphinsight_core.graphs.readers.vocabulary import (
    Ends,
    direction_of,
    fields_for,
    known_ends,
    plain,
    words,
)
from graphinsight_core.graphs.summary import counted

# Edge._make, without its Python call for every edge.
_new_edge = partial(tuple.__new__, Edge)


def assemble(
    parsed: Parsed, name: str, options: ReadOptions, beside: Mapping[str, Records]
) -> Reading:
    """`beside` has the tables of nodes in other files or sheets, by what a note calls them."""
    ends = choose_ends(parsed, options)
    parsed = _with_node_records_apart(parsed, ends)
    check_limit(parsed.edges.size // (2 if parsed.is_matrix else 1), "edges")
    tables = {"the nodes": parsed.nodes, **beside} if parsed.nodes.size else beside
    in_edges = nodes_in_edges(parsed.edges, ends, are_declared=bool(tables))
    roles = edge_roles(parsed, ends, options)

    written = in_edges.cells(END)
    distinct: dict[str, str] = {}
    written = list(map(distinct.setdefault, written, written))  # a node's edges share one string
    nodes = Nodes(distinct, options, has_relations="relation" in roles)
    for whose, table in tables.items():
        check_limit(table.size, "nodes")
        nodes.declare(table, whose, is_separate=whose in beside)
    ids, used = nodes.link(), {*roles.values()}
    if ends.details:
        unused = nodes.add(in_edges, END, [ids[end] for end in written])
        used.update(*(pair for word, pair in ends.details.items() if word not in unused))
    names, name_notes = _shown_names(nodes.names)
    if (shown := {end: names[node] for end, node in ids.items()}) != distinct:
        written = list(map(shown.__getitem__, written))
    edges, edge_notes = _edges(parsed, written, roles, options)
    direction = _settle_direction(edges, parsed, ends, roles, options)
    check_limit(len(direction.edges), "edges")
    types = by_node(names, nodes.joined("node_type", ", ").get)
    descriptions = by_node(names, nodes.joined("node_description", " ").get)
    graph = Graph(tuple(names.values()), tuple(direction.edges), direction.directed, name)
    graph = replace(graph, types=types, descriptions=descriptions)

    notes = [*parsed.notes, *ends.notes, *direction.notes, *edge_notes, *nodes.notes, *name_notes]
    notes += left_out("the edges", parsed.edges.unused(used))
    found: dict[str, Any] = {role: roles.get(role) for role in EDGE_ROLES} | nodes.roles
    fields = dict.fromkeys(field for each in (*tables.values(), in_edges) for field in each.fields)
    found["node_columns"] = tuple(field for field in fields if field not in (POSITION, END))
    found |= {"direction_stated": direction.stated, "notes": tuple(notes)}
    return Reading(graph, Receipt(parsed.format, parsed.edges.fields, **found))


def _with_node_records_apart(parsed: Parsed, ends: Ends) -> Parsed:
    """Neo4j and Cytoscape export nodes and edges as one list, in which nodes have no ends."""
    records, id_fields = parsed.edges, fields_for("id", parsed.edges.fields)
    if parsed.nodes.size or not id_fields or all(records.cells(ends.source)):
        return parsed
    pairs = list(zip(records.cells(ends.source), records.cells(ends.target), strict=True))
    nodes = records.only([row for row, pair in enumerate(pairs) if not any(pair)])
    linked = {*chain(*pairs)} - {""}
    if not any(2 * len(linked & {*nodes.cells(name)}) >= len(linked) > 0 for name in id_fields):
        return parsed
    edges = records.only([row for row, pair in enumerate(pairs) if any(pair)])
    return replace(parsed, edges=edges, nodes=nodes)


def _shown_names(labels: Mapping[str, str]) -> tuple[dict[str, str], list[str]]:
    """A name of its own for each id, and a note if some had to be numbered."""
    if not labels:
        raise InputError("The file holds no nodes and no edges.")
    check_limit(len(labels), "nodes")
    wanted = tidy_cells([label or node for node, label in labels.items()])
    names = make_unique(wanted)
    changed = [name for name, label in zip(names, wanted, strict=True) if name != label][:1]
    notes = [f"Nodes that share a name were kept apart, as in {quoted(name)}." for name in changed]
    return dict(zip(labels, names, strict=True)), notes


def _edges(
    parsed: Parsed, ends: list[str], roles: Mapping[str, str], options: ReadOptions
) -> tuple[list[Edge], list[str]]:
    """`ends` has each edge's source and target in turn."""
    records, notes = parsed.edges, []
    if not all(ends):
        end, place = EDGE_ROLES[ends.index("") % 2], records.place(ends.index("") // 2)
        raise InputError(f"There is no {end} in {place}: add it or drop the edge.")
    cells = {r: tidy_cells(records.cells(roles[r])) for r in EDGE_ROLES[2:] if r in roles}
    for role, blank in (("weight", "A weight of 1"), ("relation", "No relation")):
        if role in roles and not (getattr(options, role) or fields_for(role, [roles[role]])):
            notes.append(f"{quoted(roles[role])} was taken as the {role}.")
        if "" in cells.get(role, ()):
            count, first = counted(cells[role].count(""), "edge"), cells[role].index("")
            notes.append(f"{blank} was given to {count} with none (first: {records.place(first)}).")
    weights: Iterable[float | None] = repeat(None)
    if any(texts := cells.get("weight", [])):
        distinct, mark = [*filter(None, dict.fromkeys(texts))], parsed.decimal or options.decimal
        try:
            values, number_notes = parse_numbers(
                distinct, mark, parsed.likely_decimal, lambda text: records.place(texts.index(text))
            )
        except ColumnError as error:  # ask again, with the rows to choose by
            raise records.question(error.message, *error.options) from None
        weights, notes = map((values | {"": 1}).__getitem__, texts), notes + number_notes
    edges = list(map(_new_edge, zip(ends[::2], ends[1::2], weights, strict=False)))
    if "relation" in cells:
        edges = [Edge(*e, said or None) for e, said in zip(edges, cells["relation"], strict=True)]
    if "description" in cells:
        edges = list(map(Edge.described, edges, cells["description"]))
    return edges, notes


class _Direction(NamedTuple):
    edges: list[Edge]
    directed: bool
    stated: bool
    notes: list[str]


def _settle_direction(
    edges: list[Edge], parsed: Parsed, ends: Ends, roles: Mapping[str, str], options: ReadOptions
) -> _Direction:
    """By the user's choice, or else by what the file says, or else by what it suggests."""
    chosen, word = options.directed, {True: "directed", False: "undirected"}
    own = _own_directions(parsed, roles["directed"], chosen) if "directed" in roles else []
    said = {flag for flag in own or [parsed.directed] if flag is not None}
    is_mutual = parsed.is_table and not ends.one_way and ends in known_ends(parsed.edges.fields)
    may_repeat = (parsed.lists_both_ways or is_mutual) and not said and chosen is None
    if (may_repeat or (parsed.is_matrix and not chosen)) and (once := _each_once(edges)):
        note = "Each edge is listed both ways, so it was read once, as undirected."
        return _Direction(once, False, said == {False}, [note])
    if len(said) == 2 and chosen is not False:
        arcs: list[Edge] = []
        for edge, one_way in zip(edges, own, strict=True):
            arcs += dict.fromkeys([edge, edge.reversed()] if one_way is False else [edge])
        count = counted(own.count(False), "edge")
        note = f"The file mixes directions, so each undirected edge goes both ways ({count})."
        return _Direction(arcs, True, True, [note])
    if chosen is not None:
        note = f"The graph was read as {word[chosen]}, though the file says otherwise."
        return _Direction(edges, chosen, bool(said), [note] if said - {chosen} else [])
    if said:
        return _Direction(edges, said.pop(), True, [])
    field = "relation" if options.relation else roles.get("relation", "")
    directed, reason = parsed.likely_directed or _suggested(edges, parsed, ends, field)
    note = f"The file states no direction; it was read as {word[directed]}, as {reason}."
    return _Direction(edges, directed, False, [note])


def _own_directions(parsed: Parsed, field: str, chosen: bool | None) -> list[bool | None]:
    cells = parsed.edges.cells(field)
    meanings = {cell: direction_of(cell) for cell in dict.fromkeys(cells)}
    for cell, meaning in meanings.items():
        if meaning is None and cell.strip() and chosen is None:
            where = f"{quoted(cell)} ({parsed.edges.place(cells.index(cell))})"
            message = f"{where} is neither Directed nor Undirected: correct it, or choose."
            raise parsed.edges.question(message, "directed")
    if words(field) == ("undirected",):
        return [not meanings[cell] for cell in cells]
    return [parsed.directed if meanings[cell] is None else meanings[cell] for cell in cells]


def _each_once(edges: list[Edge]) -> list[Edge]:
    """Empty unless every edge is listed both ways."""
    first, waiting = [], Counter[Edge]()
    for edge in edges:
        if waiting[mirror := edge.reversed()]:
            waiting[mirror] -= 1
        else:
            first.append(edge)
            waiting[edge] += edge != mirror
    return [] if waiting.total() else first


def _suggested(edges: list[Edge], parsed: Parsed, ends: Ends, relation: str) -> tuple[bool, str]:
    # networkx and pandas write "source" and "target" above a table of undirected edges too.
    is_usual = parsed.is_table and "source" in words(ends.source) and "target" in words(ends.target)
    if ends.one_way and not is_usual:
        return True, f"edges go from {quoted(ends.source)} to {quoted(ends.target)}"
    # A "type" may hold kinds of tie, such as friend, unless it is in capitals as Neo4j's are.
    # SIF's codes, such as pp between two proteins, say nothing of direction either.
    found = {edge.relation for edge in edges if edge.relation} if relation else set()
    is_vague = re.search("type|interaction|label|metaedge", plain(relation))
    are_ties = is_vague and not (fields_for("relation", [relation]) or "".join(found).isupper())
    if not (are_ties or all(len(code) == 2 and code.isalpha() for code in found)):
        return True, "its edges have relations"
    rising = {(source, target) for source, target, _ in edges if source < target}
    if any((target, source) in rising for source, target, _ in edges):
        return True, "some nodes are linked both ways"
    return False, "no nodes are linked both ways"
