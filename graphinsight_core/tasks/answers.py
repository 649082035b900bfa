"""What an answer can be, how it is written out, and its score (Appendix E) beside exact match."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from graphinsight_core.graphs.graph import format_number, name_order

Kind = Literal["yes_no", "number", "node", "nodes", "sequence", "edges", "text"]
Pair = tuple[str, str]
Answer = bool | float | str | frozenset[str] | frozenset[Pair]

THEN = " → "  # a sequence is one string, with this between its names
NUMBER = (
    r"(?:(?<![\w-])-)?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+|(?<![\w.])(?=\.\d))(?:\.\d+)?(?:e[-+]?\d+)?"
)
_LONGEST_NAME = 5  # words
DASHES = dict.fromkeys(map(ord, "‐‑‒–−"), "-")


def pair(source: str, target: str, directed: bool) -> Pair:
    """An edge as an answer holds it: undirected, (u, v) and (v, u) are the same pair."""
    turn = not directed and name_order(target) < name_order(source)
    return (target, source) if turn else (source, target)


def answer_of_names(kind: Kind, names: Sequence[str], directed: bool) -> Answer:
    """For edges, the names are their ends in turn. Several where one was asked stay several.

    >>> answer_of_names("sequence", "ba", False), answer_of_names("node", "ba", False)
    ('b → a', '[a, b]')
    """
    if kind == "edges":
        return frozenset(pair(u, v, directed) for u, v in zip(names[::2], names[1::2], strict=True))
    if kind == "sequence":
        return THEN.join(names) or "[]"
    if kind == "node":
        return names[0] if len({*names}) == 1 else write_answer(frozenset(names))
    return frozenset(names)


def names_in(kind: Kind, answer: Any) -> list[str]:
    """Undoes `answer_of_names`. Words count as one name."""
    if kind == "edges":
        return [name for ends in answer for name in ends]
    if isinstance(answer, str) and answer.startswith("[") and answer.endswith("]"):
        return [name for name in answer[1:-1].split(", ") if name]
    return answer.split(THEN) if isinstance(answer, str) else list(answer)


def parse_number(written: str) -> float | None:
    if not re.fullmatch(NUMBER, written):
        return None
    value = float(written.replace(",", ""))
    if not math.isfinite(value):
        return None
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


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


def folded(text: str) -> str:
    """In lower case, with no accents and one kind of hyphen."""
    if text.isascii():
        return text.lower()
    text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))
    return unicodedata.normalize("NFC", text).casefold().translate(DASHES)


def plain_words(text: str) -> str:
    """An answer in words, in the one spelling in which it is compared.

    >>> plain_words(" The  Lives_in. "), plain_words("−5.0 °C"), plain_words(">1,000 Zoës")
    ('lives in', '-5 c', '> 1000 zoes')
    """
    words = re.findall(rf"{NUMBER}(?![^\W_])|[^\W_]+|[+#%<>≤≥~€£¥]", folded(text))
    words = [re.sub(r"(?<=\d)\.0+$|,", "", word) for word in words]
    return " ".join(words[1:] if words[1:] and words[0] in ("the", "a", "an") else words)


def is_wordy(kind: Kind, answer: Answer | None) -> bool:
    """Whether an answer in words is so long that it is likelier a sentence than a name."""
    return kind == "text" and len(str(answer).split()) > _LONGEST_NAME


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
