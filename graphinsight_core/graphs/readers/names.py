"""Giving every node one display name of its own."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.refusals import quoted
from graphinsight_core.graphs.summary import counted

_BREAK = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ud800-\udfff]")


def tidy(name: str) -> str:
    """The name as typed, on one line, and with each accent in one piece."""
    if not name.isprintable():
        name = " ".join(filter(None, map(str.strip, _BREAK.split(name))))
    return unicodedata.normalize("NFC", name).strip()


def name_nodes(
    declared: Sequence[tuple[str, str]], ends: Iterable[str]
) -> tuple[tuple[str, ...], dict[str, str], list[str]]:
    """Gives the nodes' names, the name for each end as it was written, and what was assumed."""
    ids = {end: tidy(end) for end in ends}
    if not declared:
        nodes = tuple(dict.fromkeys(ids.values()))
        return nodes, ids, _note_lookalikes(nodes)
    labels = _labels_by_id(declared)
    undeclared = [node for node in dict.fromkeys(ids.values()) if node not in labels]
    labels |= {node: node for node in undeclared}
    names, notes = make_unique(list(labels.values()))
    if undeclared:
        notes.append(
            f"Edges name {counted(len(undeclared), 'node')} that the file does not declare, "
            f"such as {quoted(undeclared[0])}; each was added."
        )
    by_id = dict(zip(labels, names, strict=True))
    return tuple(names), {end: by_id[node] for end, node in ids.items()}, notes


def make_unique(labels: Sequence[str]) -> tuple[list[str], list[str]]:
    """Number the repeats of a label. Gives the names, and a note if there were any.

    >>> make_unique(["a", "a", "a (2)"])[0]
    ['a', 'a (3)', 'a (2)']
    """
    taken = set(labels)
    if len(taken) == len(labels):
        return list(labels), []
    uses: Counter[str] = Counter()
    names = []
    for label in labels:
        uses[label] += 1
        while uses[label] > 1 and f"{label} ({uses[label]})" in taken:
            uses[label] += 1
        names.append(label if uses[label] == 1 else f"{label} ({uses[label]})")
    example = next(name for name in names if name not in taken)
    return names, [f"Nodes that share a name were kept apart by a number, as in {quoted(example)}."]


def _labels_by_id(declared: Sequence[tuple[str, str]]) -> dict[str, str]:
    labels: dict[str, str] = {}
    for number, (written_id, written_label) in enumerate(declared, 1):
        node = tidy(written_id)
        if not node:
            raise InputError(f"Node number {number} in the file has no id.")
        label = tidy(written_label) or node
        if labels.setdefault(node, label) != label:
            raise InputError(
                f"The id {quoted(node)} belongs to two nodes, {quoted(labels[node])} and "
                f"{quoted(label)}: give each its own."
            )
    return labels


def _note_lookalikes(nodes: Sequence[str]) -> list[str]:
    """Where names are typed row by row, "Mill" beside "mill" is often a slip."""
    seen: dict[str, str] = {}
    for node in nodes:
        other = seen.setdefault(unicodedata.normalize("NFKC", node).casefold().rstrip("."), node)
        if other != node:
            return [f"Names as alike as {quoted(other)} and {quoted(node)} were kept as two nodes."]
    return []
