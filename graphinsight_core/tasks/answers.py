"""What an answer can be, and how it is written out."""

from typing import Any, Literal

from graphinsight_core.graphs.graph import format_number, name_order

Kind = Literal["yes_no", "number", "node", "nodes", "edges"]
Pair = tuple[str, str]
Answer = bool | float | str | frozenset[str] | frozenset[Pair]


def pair(source: str, target: str, directed: bool) -> Pair:
    """An edge as an answer holds it: undirected, (u, v) and (v, u) are the same pair."""
    turn = not directed and name_order(target) < name_order(source)
    return (target, source) if turn else (source, target)


def in_order(items: frozenset[Any]) -> list[Any]:
    return sorted(items, key=lambda item: [*map(name_order, _names(item))])


def _names(item: str | Pair) -> tuple[str, ...]:
    return (item,) if isinstance(item, str) else item


def write_answer(answer: Answer | Pair) -> str:
    """An answer as the paper writes it.

    >>> write_answer(frozenset({("10", "2"), ("9", "3")}))
    '[(9, 3), (10, 2)]'
    """
    match answer:
        case bool():
            return "Yes" if answer else "No"
        case str():
            return answer
        case tuple():
            return f"({', '.join(answer)})"
        case frozenset():
            return f"[{', '.join(map(write_answer, in_order(answer)))}]"
        case _:
            return format_number(answer)
