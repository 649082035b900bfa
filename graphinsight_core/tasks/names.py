"""Finding node names in text (Equation 7)."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

_TOKEN = re.compile(r"[^\W_]+(?:_[^\W_]+|\.\d+)*|\S")
_MAX_TOKENS = 40

# A node may be called "a" or "no". Such a word is a name only where a name is expected.
_EVERYDAY = re.compile(
    r"a|an|i|s|t|the|is|are|of|to|in|on|at|by|it|its|as|or|and|so|if|do|does|has|have|no|not|yes"
    r"|none|any|all|this|that|there|with|from|what|who|how|top|answer|order|graph"
    r"|(node|edge|degree|weight|neighbou?r)s?|\W",
    re.IGNORECASE,
)
_NAME_FOLLOWS = re.compile(
    r"(\b(nodes?|vertex|vertices|of|and|between|than|to|is|are)|[\[({,:*-]|^)[\s*'\"`]*$",
    re.IGNORECASE | re.MULTILINE,
)
_NAME_ENDED = re.compile(r"[*'\"`]*(\s*($|[,.;?\])}\n])|\s+(and|to|is|are|ha(s|ve))\b)")
_CALLED_A_NODE = re.compile(r"\b(nodes?|vertex)\s+$", re.IGNORECASE)

# The 3 of "top 3", "3-order", "weight 3" or "3 hops" counts something.
_COUNT_FOLLOWS = re.compile(
    r"(\b(top|first|order|distance|radius|weight|degree|length|within|exactly|least|most)"
    r"(\s+of(?=\s+$)(?<!degree of))?|\bk\s*=)[\s:=-]*$",
    re.IGNORECASE,
)
_COUNT_ENDED = re.compile(
    r"[ -](order|hops?|steps?|core|highest|largest|nodes|edges|times|in total|in all"
    r"|((common|direct|distinct|other) )?((out|in)-)?neighbou?rs?)\b",
    re.IGNORECASE,
)


class Mention(NamedTuple):
    name: str
    start: int
    end: int


def is_count(text: str, start: int, end: int) -> bool:
    """Whether the number at this place counts something rather than names a node."""
    before = text[max(0, start - 20) : start]
    if _CALLED_A_NODE.search(before):
        return False
    return bool(_COUNT_FOLLOWS.search(before) or _COUNT_ENDED.match(text, end))


def _folded(name: str) -> str:
    return name.casefold().replace("_", " ")


class Names:
    """A graph's node names."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = frozenset(names)

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    @cached_property
    def _by_folded_case(self) -> dict[str, str]:
        spellings = Counter(map(_folded, self._names))
        return {_folded(name): name for name in self._names if spellings[_folded(name)] == 1}

    @cached_property
    def _most_tokens(self) -> int:
        return min(
            _MAX_TOKENS, max(len(_TOKEN.findall(name)) + name.count("_") for name in self._names)
        )

    def resolve(self, written: str) -> str | None:
        """The name that is meant, forgiving letter case and underscores where only one can be."""
        return written if written in self else self._by_folded_case.get(_folded(written))

    def mentions(self, text: str) -> list[Mention]:
        """The names in a text, as whole words and longest first.

        >>> names = Names(["Ann", "Ann Lee", "1", "3"])
        >>> [m.name for m in names.mentions("Anna, Ann Lee, node 12 and the top 3 near node 1")]
        ['Ann Lee', '1']
        """
        tokens = list(_TOKEN.finditer(text))
        found: list[Mention] = []
        for place, token in enumerate(tokens):
            start = token.start()
            if found and start < found[-1].end:
                continue
            for last in reversed(tokens[place : place + self._most_tokens]):
                name = self.resolve(text[start : last.end()])
                if name is not None and _is_used_as_name(text, start, last.end()):
                    found.append(Mention(name, start, last.end()))
                    break
        return found


def _is_used_as_name(text: str, start: int, end: int) -> bool:
    written, before = text[start:end], text[max(0, start - 20) : start]
    if written.isdecimal():
        return not is_count(text, start, end)
    if not _EVERYDAY.fullmatch(written):
        return True
    ended = _NAME_ENDED.match(text, end)
    is_letter = len(written) == 1 and written.isalpha()
    return bool(
        (ended and _NAME_FOLLOWS.search(before))
        or (
            is_letter and (ended or written == "A") and before.endswith(" ") and before[-2:] != ". "
        )
        or (is_letter and re.search(r"\bnode $", before, re.IGNORECASE))
    )
