"""What the comments of SNAP and KONECT edge lists say about the graph."""

import re
from collections.abc import Sequence
from dataclasses import replace

from graphinsight_core.graphs.readers.draft import Draft
from graphinsight_core.graphs.readers.limits import MAX_EDGES, MAX_NODES, check_count

_KONECT = re.compile(r"(sym|asym|bip)\b\s*(\w*)")
_KONECT_SIZES = re.compile(r"(\d{1,30})\s+(\d{1,30})\s+\d+\s*")
_SNAP_SIZES = re.compile(r"Nodes:\s*(\d{1,30})\s+Edges:\s*(\d{1,30})", re.IGNORECASE)
_DIRECTION = re.compile(r"\b(un|not |non-)?directed\b(?!\s+by)(\W+(?:false|no)\b)?", re.IGNORECASE)


def apply_comments(draft: Draft, comments: Sequence[str]) -> Draft:
    if konect := next(filter(None, map(_KONECT.match, comments[:1])), None):
        draft = _apply_konect(draft, *konect.groups())
        sizes = next(filter(None, map(_KONECT_SIZES.fullmatch, comments)), None)
        return _compare_sizes(draft, int(sizes[2]), int(sizes[1])) if sizes else draft
    if stated := next(filter(None, map(_DIRECTION.search, comments)), None):
        draft = replace(draft, directed=bool(stated[1]) == bool(stated[2]))
    if sizes := next(filter(None, map(_SNAP_SIZES.search, comments)), None):
        return _compare_sizes(replace(draft, format="SNAP edge list"), int(sizes[1]), int(sizes[2]))
    return draft


def _apply_konect(draft: Draft, structure: str, weights: str) -> Draft:
    draft = replace(draft, format="KONECT edge list", directed=structure == "asym")
    # An unweighted list with times has a third column of ones, only to fill the place.
    if weights in {"unweighted", "positive"} and all(
        set(draft.columns.cells(name)) == {"1"} for name in draft.weight_candidates or ()
    ):
        draft = replace(draft, weight_candidates=())
    if structure != "bip":
        return draft
    note = "The two sides of this bipartite graph are numbered apart, so names start with L or R."
    return replace(
        draft,
        sources=[node and f"L{node}" for node in draft.sources],
        targets=[node and f"R{node}" for node in draft.targets],
        notes=[*draft.notes, note],
    )


def _compare_sizes(draft: Draft, nodes: int, edges: int) -> Draft:
    check_count(nodes, MAX_NODES, "nodes by its own count")
    check_count(edges, MAX_EDGES, "edges by its own count")
    if edges == len(draft.sources):
        return draft
    note = f"A comment counts {edges:,} edges, but the file lists {len(draft.sources):,}."
    return replace(draft, notes=[*draft.notes, note])
