"""Names as they are shown: on one line, and each one a node's own."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from graphinsight_core.graphs.readers.refusals import check_limit

_BREAK = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ud800-\udfff]")


def tidy(name: str) -> str:
    """The name as typed, on one line, and with each accent in one piece."""
    if not name.isprintable():
        name = " ".join(filter(None, map(str.strip, _BREAK.split(name))))
    return unicodedata.normalize("NFC", name).strip()


def make_unique(labels: Sequence[str]) -> list[str]:
    """Number the repeats of a label.

    >>> make_unique(["a", "a", "a (2)"])
    ['a', 'a (3)', 'a (2)']
    """
    taken = set(labels)
    if len(taken) == len(labels):
        return list(labels)
    uses: Counter[str] = Counter()
    names = []
    for label in labels:
        uses[label] += 1
        while uses[label] > 1 and f"{label} ({uses[label]})" in taken:
            uses[label] += 1
        names.append(label if uses[label] == 1 else f"{label} ({uses[label]})")
    return names


def tidy_cells(cells: Sequence[str]) -> list[str]:
    """Each distinct text is tidied once, and then shared."""
    tidied = {cell: tidy(cell) for cell in dict.fromkeys(cells)}
    check_limit(max(map(len, tidied), default=0), "characters in one cell")
    return list(map(tidied.__getitem__, cells))
