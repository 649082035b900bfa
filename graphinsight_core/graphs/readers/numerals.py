"""Numbers as people write them, with either decimal mark."""

import math
import re
import unicodedata
from collections.abc import Callable, Sequence

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.refusals import quoted

_MARK_NAMES = {".": "point", ",": "comma"}
_SPELLINGS = {
    mark: re.compile(
        rf"[+-]?(?:(?:[1-9]\d{{0,2}}(?:[{other} '’]\d{{3}})+|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE][+-]?\d+)?"
    )
    for mark, other in (".,", ",.")
}
_LONGEST_NUMBER = 400


def parse_number(text: str, mark: str = ".") -> float | None:
    """
    >>> parse_number("1.234,5", ","), parse_number("1,5"), parse_number("nan")
    (1234.5, None, None)
    """
    text = unicodedata.normalize("NFKC", text).strip().replace("−", "-")
    if len(text) > _LONGEST_NUMBER or not _SPELLINGS[mark].fullmatch(text):
        return None
    number = float(re.sub(rf"[^\deE+\-{mark}]", "", text).replace(mark, "."))
    if not math.isfinite(number):
        return None
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def is_number(text: str) -> bool:
    return parse_number(text, ".") is not None or parse_number(text, ",") is not None


def mostly_numbers(cells: Sequence[str]) -> bool:
    sample = [cell for cell in cells[:200] if cell.strip()]
    return 2 * sum(map(is_number, sample)) > len(sample)


def parse_numbers(
    texts: Sequence[str], chosen: str | None, likely: str | None, place: Callable[[str], str]
) -> tuple[dict[str, float | None], list[str]]:
    """Read distinct texts with one decimal mark. Gives their values, and what was assumed."""
    if (chosen or likely) != "," and (simple := _parse_simple(texts)) is not None:
        return simple, []
    mark, notes = (chosen, []) if chosen else _decimal_mark(texts, likely, place)
    return {text: parse_number(text, mark) for text in texts}, notes


def _parse_simple(texts: Sequence[str]) -> dict[str, float | None] | None:
    """The usual case, ten times as fast."""
    try:
        numbers = list(map(float, texts))
    except ValueError:
        return None
    if not all(map(math.isfinite, numbers)) or "_" in "".join(texts):
        return None
    return {
        text: int(number) if number.is_integer() and abs(number) < 2**53 else number
        for text, number in zip(texts, numbers, strict=True)
    }


def _decimal_mark(
    texts: Sequence[str], likely: str | None, place: Callable[[str], str]
) -> tuple[str, list[str]]:
    doubtful = None
    for text in texts:
        by_point, by_comma = parse_number(text, "."), parse_number(text, ",")
        if by_point == by_comma:
            continue
        if by_comma is None:
            return ".", []
        if by_point is None:
            return ",", [f"Numbers such as {quoted(text)} were read with a decimal comma."]
        doubtful = doubtful or text
    if doubtful is None:
        return ".", []
    mark = "." if "." in doubtful else likely
    if mark is None:
        raise InputError(
            f"The comma in {quoted(doubtful)} ({place(doubtful)}) may mark decimals or "
            "thousands: choose the decimal mark."
        )
    return mark, [
        f"{quoted(doubtful)} ({place(doubtful)}) was read as {parse_number(doubtful, mark)}, "
        f"taking the {_MARK_NAMES[mark]} as the decimal mark."
    ]
