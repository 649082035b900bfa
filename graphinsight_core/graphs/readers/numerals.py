"""Numbers as people write them, with either decimal mark."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice

from graphinsight_core.graphs.readers.reading import ColumnError
from graphinsight_core.graphs.readers.refusals import quoted

PlaceOfText = Callable[[str], str]
_SPELLINGS = {
    mark: re.compile(
        rf"[+-]?(?:(?:[1-9]\d{{0,2}}(?:[{other} '’]\d{{3}})+|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE][+-]?\d+)?"
    )
    for mark, other in (".,", ",.")
}


def parse_number(text: str, mark: str = ".") -> float | None:
    """
    >>> parse_number("1.234,5", ","), parse_number("1,5"), parse_number("nan")
    (1234.5, None, None)
    """
    text = unicodedata.normalize("NFKC", text).strip().replace("−", "-")
    if len(text) > 400 or not _SPELLINGS[mark].fullmatch(text):
        return None
    number = float(re.sub(rf"[^\deE+\-{mark}]", "", text).replace(mark, "."))
    return _whole_if_can(number) if math.isfinite(number) else None


def is_number(text: str) -> bool:
    return parse_number(text, ".") is not None or parse_number(text, ",") is not None


def mostly_numbers(cells: Iterable[str]) -> bool:
    sample = list(islice(filter(str.strip, cells), 200))
    return 2 * sum(map(is_number, sample)) > len(sample)


def parse_numbers(
    texts: list[str], mark: str | None, likely: str | None, place: PlaceOfText
) -> tuple[dict[str, float], list[str]]:
    """Read distinct texts with one decimal mark. Gives their values, and what was assumed."""
    with suppress(ValueError):  # the usual case, ten times as fast
        numbers = list(map(float, texts))
        if (mark or likely) != "," and math.isfinite(sum(numbers)) and "_" not in "".join(texts):
            return dict(zip(texts, map(_whole_if_can, numbers), strict=True)), []
    mark, notes = (mark, []) if mark else _decimal_mark(texts, likely, place)
    values = {text: value for text in texts if (value := parse_number(text, mark)) is not None}
    if bad := next((text for text in texts if text not in values), None):
        fault = "has another decimal mark than expected" if is_number(bad) else "is not a number"
        remedy = "correct it, choose another weight column or ignore the weights"
        raise ColumnError(f"The weight {quoted(bad)} ({place(bad)}) {fault}: {remedy}.", ["weight"])
    return values, notes


def _whole_if_can(number: float) -> float:
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def _decimal_mark(
    texts: list[str], likely: str | None, place: PlaceOfText
) -> tuple[str, list[str]]:
    differing = [text for text in texts if parse_number(text, ".") != parse_number(text, ",")]
    for text in differing:
        if parse_number(text, ",") is None:
            return ".", []
        if parse_number(text, ".") is None:
            return ",", [f"Numbers such as {quoted(text)} were read with a decimal comma."]
    if not differing:
        return ".", []
    mark = "." if "." in differing[0] else likely
    shown = f"{quoted(differing[0])} ({place(differing[0])})"
    if mark is None:
        message = f"The comma in {shown} may mark decimals or thousands: choose the decimal mark."
        raise ColumnError(message, ["decimal"])
    return mark, [f"{shown} was read as {parse_number(differing[0], mark)}."]
