"""What an answer can be, how it is written out, and its score (Appendix E) beside exact match."""

import math
import re
import unicodedata
from dataclasses import dataclass
from typing import Any, Literal

from graphinsight_core.graphs.graph import format_number, name_order

Kind = Literal["yes_no", "number", "node", "nodes", "edges", "text"]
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


def plain_words(text: str) -> str:
    """An answer in words, in the one spelling in which it is compared.

    >>> plain_words(" The  Lives_in. ")
    'lives in'
    """
    words = re.findall(r"[^\W_]+|[+#%]", unicodedata.normalize("NFKC", text).casefold())
    return " ".join(words[1:] if words[1:] and words[0] in ("the", "a", "an") else words)


@dataclass(frozen=True)
class Grade:
    """`answer` is None where none could be read. Both scores are None when it is unscored."""

    answer: Answer | None
    score: float | None
    exact: bool | None
    missed: frozenset[Any] = frozenset()  # nodes or edges of the truth that the answer lacks
    invented: frozenset[Any] = frozenset()  # and those that it should not have


def number_score(answer: float, truth: float) -> float:
    """One minus the relative error (Equation 11).

    >>> number_score(3, 4), number_score(0, 0), number_score(-1, 1)
    (0.75, 1.0, 0.0)
    """
    if math.isclose(answer, truth, rel_tol=1e-15):
        return 1.0
    return max(0.0, 1 - abs(answer - truth) / max(abs(answer), abs(truth)))


def grade_answer(answer: Answer | None, truth: Answer, ties: frozenset[Any]) -> Grade:
    """Score against whichever of the equally true answers is nearest."""
    if answer is None:
        return Grade(None, 0.0, False)
    if isinstance(truth, frozenset) and isinstance(answer, frozenset):
        return _grade_set(answer, _nearest_set(answer, truth, ties))
    if isinstance(truth, str) and answer not in {truth, *ties}:
        return Grade(answer, 0.0, False, frozenset({truth}), frozenset({answer}))
    if isinstance(truth, bool):
        score = float(answer is truth)
    elif isinstance(truth, int | float) and isinstance(answer, int | float):
        score = max(number_score(answer, option) for option in {truth, *ties})
    else:
        score = float(answer in {truth, *ties})
    return Grade(answer, score, score == 1)


def _nearest_set(
    answer: frozenset[Any], truth: frozenset[Any], ties: frozenset[Any]
) -> frozenset[Any]:
    chosen = in_order(ties & answer) + in_order(ties - answer)
    return (truth - ties) | frozenset(chosen[: len(truth & ties)])


def _grade_set(answer: frozenset[Any], truth: frozenset[Any]) -> Grade:
    jaccard = len(answer & truth) / len(answer | truth) if answer or truth else 1.0
    return Grade(answer, jaccard, answer == truth, truth - answer, answer - truth)
