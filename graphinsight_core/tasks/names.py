"""Finding node names in text (Equation 7)."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from graphinsight_core.tasks.answers import folded

_TOKEN = re.compile(r"[^\W_]+(?:_+[^\W_]+|\.\d+|[\u0300-\u036f]+[^\W_]*)*|\S")
_SPELLING_ONLY = re.compile(r"[_'\"`‘’“”]|\.(?!\d)|(?<=\w)-(?=\w)")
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
    r"(\b(top|first|order|distance|radius|weight|degree|length|within|exactly|least|most|than)"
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


def _loose(name: str) -> str:
    """Without case, accents, quotation marks, full stops, hyphens or underscores."""
    name = folded(name)
    return name if name.isalnum() else " ".join(_SPELLING_ONLY.sub(" ", name).split())


def _as_in_turtle(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", folded(name)))


class Names:
    """A graph's node names."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = frozenset(names)
        self._spellings: dict[Callable[[str], str], dict[str, str | None]] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def _by(self, spelling: Callable[[str], str]) -> dict[str, str | None]:
        """Each name by its spelling; None where two names are spelled alike."""
        if spelling not in self._spellings:
            found: dict[str, str | None] = {}
            for name in self._names:
                spelled = spelling(name)
                found[spelled] = None if spelled in found else name
            self._spellings[spelling] = found
        return self._spellings[spelling]

    @cached_property
    def _words(self) -> set[str]:
        return {word for name in self._names for word in _as_in_turtle(name).split()}

    @cached_property
    def _most_tokens(self) -> int:
        """A mark may be written after each word of a name."""
        longest = max((len(re.findall(r"[^\W_]+|\S", name)) for name in self._names), default=0)
        return min(_MAX_TOKENS, 2 * longest - 1)

    def has_word(self, word: str) -> bool:
        """Whether it is a part of some name."""
        return not self._words.isdisjoint(_as_in_turtle(word).split())

    def resolve(self, written: str) -> str | None:
        """The name that is meant, forgiving its spelling where only one can be.

        >>> names = Names(["Zoë O'Dare", "R&D", "C", "c"])
        >>> [names.resolve(each) for each in ("ZOE O’DARE", "R_D", "c", "'c'")]
        ["Zoë O'Dare", 'R&D', 'c', None]
        """
        if written in self:
            return written
        is_turtle = "_" in written and re.fullmatch(r"\w+", written)
        spellings = (folded, _loose, _as_in_turtle) if is_turtle else (folded, _loose)
        known = (
            self._by(each)[each(written)] for each in spellings if each(written) in self._by(each)
        )
        return next(known, None)

    def mentions(self, text: str) -> list[Mention]:
        """The names in a text, as whole words and longest first.

        >>> names = Names(["Ann", "Ann Lee", "1", "3"])
        >>> [m.name for m in names.mentions("Anna, Ann Lee, node 12 and the top 3 near node 1")]
        ['Ann Lee', '1']
        """
        return [each for each in self.matches(text) if _is_used_as_name(text, *each[1:])]

    def matches(self, text: str) -> list[Mention]:
        """As `mentions`, with those that may only be a count or an everyday word."""
        tokens = list(_TOKEN.finditer(text))
        found: list[Mention] = []
        for place, first in enumerate(tokens):
            is_taken = found and first.start() < found[-1].end
            if is_taken or (first[0].isalnum() and not self.has_word(first[0])):
                continue
            for last in reversed(tokens[place : place + self._most_tokens]):
                written = text[first.start() : last.end()]
                # A quotation mark or full stop beside a name is the sentence's own.
                is_whole = written in self or (_loose(first[0]) and _loose(last[0]))
                if is_whole and "\n" not in written and (name := self.resolve(written)):
                    found.append(Mention(name, first.start(), last.end()))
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
