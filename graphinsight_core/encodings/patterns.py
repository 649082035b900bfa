"""Fact patterns, such as "{source} -> {relation} -> {target}": finding facts, and writing them.

A pattern is plain text with slots. {source}, {target}, {relation} and {weight} are read. A slot of
any other name stands for a value that is skipped, and {...} for any text at all, or none.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import Edge, format_number

_SLOT = re.compile(r"\{(\w+|\.\.\.)\}")
_READ_SLOTS = ("source", "target", "relation", "weight")
_LONGEST_PATTERN, _MOST_SLOTS = 300, 12
_QUOTED = r'"(?:[^"\\\n]|\\.)*+"'
_NUMBER = r"[-+]?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?"
_ANY_TEXT = rf'(?:{_QUOTED}|[^"{{}}]){{0,1000}}?'
_DESCRIPTION = r"(?:[^\n]|\n(?!\s*\n)){0,5000}?"  # it may hold separators and line breaks
# What may stand on a line before a fact that has no opening mark of its own.
_LINE_START = (
    r"[ \t]*+(?:(?:[-*•]|\d+[.)]) +|(?i:[\w ]{0,30}(?:facts|triple?t?s|edges|context|graph)): +)?"
    r"""(?:\[(?=['"]))?"""
)
_BETWEEN_FACTS = r"""['"]?[;,.|] +['"]?"""
# An initial, or a short word with no vowel, such as "St" or "Mrs".
_CONSONANT = "[b-df-hj-np-tv-xz]"
_AFTER_ABBREVIATION = rf"(?:(?<=\b[^\W\d])|(?<=\b[A-Z]{_CONSONANT})|(?<=\b[A-Z]{_CONSONANT}{{2}}))"
_REST_OF_A_NAME = r"(?:[^\S\r\n]+[^\Wa-z][\w.'’-]*+){1,8}(?<=\.)"
# As in "Node.js", in "J. Cy. Ann knows…", and in "Prof. Plum." at the end of a line.
_STOP_INSIDE_A_NAME = (
    rf"\.[\w.]|{_AFTER_ABBREVIATION}\.{_REST_OF_A_NAME}|\.{_REST_OF_A_NAME}[ \t]*\r?$"
)


class Found(NamedTuple):
    start: int
    end: int
    edge: Edge


@dataclass(frozen=True)
class Pattern:
    text: str

    def __post_init__(self) -> None:
        slots, literals = self._slots, self._literals
        if len(self.text) > _LONGEST_PATTERN or len(slots) > _MOST_SLOTS:
            raise InputError(
                f"A fact pattern has up to {_LONGEST_PATTERN} characters and {_MOST_SLOTS} slots."
            )
        if not {"source", "target"} <= set(slots) or any(slots.count(s) > 1 for s in _READ_SLOTS):
            raise InputError(
                f"The pattern “{self.text}” needs the slots {{source}} and {{target}}, once each, "
                "as in “{source} -> {relation} -> {target}”."
            )
        if not all(literals[1:-1]):
            raise InputError(f"The pattern “{self.text}” needs some text between every two slots.")

    @property
    def _slots(self) -> list[str]:
        return _SLOT.split(self.text.strip())[1::2]

    @property
    def _literals(self) -> list[str]:
        """The text before each slot, and after the last."""
        return _SLOT.split(self.text.strip())[::2]

    def write(self, edge: Edge) -> str:
        """
        >>> Pattern("{source} -> {relation} -> {target}").write(Edge("Ann", "Bob", None, "knows"))
        'Ann -> knows -> Bob'
        """
        values = {"source": edge.source, "target": edge.target}
        values["relation"] = edge.relation or "linked_to"
        if edge.weight is not None:
            values["weight"] = format_number(edge.weight)
        if lacking := [slot for slot in self._slots if slot not in values]:
            raise InputError(
                f"The pattern “{self.text}” has {{{lacking[0]}}}, which the graph lacks."
            )
        return _SLOT.sub(lambda slot: values[slot[1]], self.text)

    def find(self, text: str, start: int = 0, end: int | None = None) -> list[Found]:
        """The facts in a text, or in a part of it that starts and ends with a line.

        >>> [each.edge[:2] for each in Pattern("({source}, {target})").find("So: (1, 3) (3, 8).")]
        [('1', '3'), ('3', '8')]
        """
        if self._longest_literal not in text:
            return []
        matches = list(self._matches(text, start, len(text) if end is None else end))
        found = [Found(*match.span("fact"), _edge_of(match)) for match in matches]
        if len(found) > 1 and found[-1].edge.target.endswith("?"):
            found.pop()  # the question, which follows the facts and is worded like one
        return found if self._literals[-1] else _without_full_stops(found, text)

    def _matches(self, text: str, position: int, end: int) -> Iterator[re.Match[str]]:
        first, following = self._expressions
        match = first.search(text, position, end)
        while match:
            yield match
            match = following.match(text, match.end(), end) or first.search(text, match.end(), end)

    @cached_property
    def _longest_literal(self) -> str:
        return max(" ".join(self._literals).split(), key=len, default="")

    @cached_property
    def _expressions(self) -> tuple[re.Pattern[str], re.Pattern[str]]:
        """One finds any fact. The other matches one that follows another on the same line."""
        literals = list(map(_literal, self._literals))
        opens, closes = bool(literals[0]), bool(literals[-1])
        values = [self._value(number) for number in range(len(self._slots))]
        named = (
            f"(?P<{slot}>{value})" if slot in _READ_SLOTS else value
            for slot, value in zip(self._slots, values, strict=True)
        )
        fact = "".join(map("".join, zip(literals, [*named, ""], strict=True)))
        next_fact = f"{_BETWEEN_FACTS}(?={literals[0]}{values[0]}{literals[1]})"
        # A quotation mark around the whole fact is no part of it.
        line_end = r"""(?(quote)(?P=quote)[],]?)[;,]?[ \t]*\r?$"""
        after = "" if closes else f"(?={line_end}|{next_fact})"
        body = f"""(?P<quote>['"])?(?P<fact>{fact}){after}"""
        first = body if opens else f"^{_LINE_START}{body}"
        between = r"""['"]?[;,.|]? +"""
        return re.compile(first, re.MULTILINE), re.compile(between + body, re.MULTILINE)

    def _value(self, number: int) -> str:
        """A value holds none of the pattern's separators, except inside brackets or quotes."""
        slot, (before, after) = self._slots[number], self._literals[number : number + 2]
        if before.endswith('"') and after.startswith('"'):
            return _QUOTED[1:-1]
        if special := {"weight": _NUMBER, "description": _DESCRIPTION, "...": _ANY_TEXT}.get(slot):
            return special
        separators = "|".join(rf"{_literal(each)}(?!\s)" for each in self._literals[1:-1])
        brackets = "()" if self._literals[0].endswith("(") else ""
        character = rf"\([^()\n]*+\)|(?!{separators})[^\n;{brackets}]"
        value = rf"(?:{_QUOTED}|(?!\s)(?>{character}){{1,300}}?(?<!\s))"
        if after[:1] in ("", "."):
            # A full stop may end this fact. One inside a name does so only if no later one can.
            return rf"(?:{value}(?!{_STOP_INSIDE_A_NAME})|{value})"
        return value


def _literal(text: str) -> str:
    """A space matches any spaces of any width, and JSON may have none before a quotation mark."""
    pieces = re.split(r'( +(?=")| +)', text)
    spaces = (r"\s*" if following[:1] == '"' else r"[^\S\r\n]+" for following in pieces[2::2])
    pairs = zip(map(re.escape, pieces[::2]), [*spaces, ""], strict=True)
    return "".join(map("".join, pairs))


def _edge_of(match: re.Match[str]) -> Edge:
    source, target, relation, weight = (match.groupdict().get(slot) for slot in _READ_SLOTS)
    number = None
    with suppress(TypeError, ValueError):
        number = float(weight)  # type: ignore[arg-type]
    return Edge(
        unquoted(source or ""), unquoted(target or ""), number, relation and unquoted(relation)
    )


def unquoted(value: str) -> str:
    r"""
    >>> unquoted("'Ann'"), unquoted(r"Zo\u00eb"), unquoted("O'Neil")
    ('Ann', 'Zoë', "O'Neil")
    """
    if len(value) > 2 and value[0] == value[-1] and value[0] in "'\"":
        value = value[1:-1]
    with suppress(ValueError):
        return str(json.loads(f'"{value}"')) if re.search(r'\\[u"]', value) else value
    return value


def _without_full_stops(found: list[Found], text: str) -> list[Found]:
    """A final full stop is punctuation if every fact has one, or if it ends a line of several.

    Otherwise it belongs to a name, as in "Acme Inc.".
    """
    is_usual = all(text[each.end - 1 : each.end + 1].count(".") for each in found)
    trimmed = []
    for number, each in enumerate(found):
        shares_line = number and "\n" not in text[found[number - 1].end : each.start]
        if text[each.end - 1] == "." and (is_usual or shares_line):
            edge = each.edge._replace(target=each.edge.target.removesuffix("."))
            each = Found(each.start, each.end - 1, edge)
        trimmed.append(each)
    return trimmed
