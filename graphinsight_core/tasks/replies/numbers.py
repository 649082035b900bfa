"""Reading a number."""

import math
import re

from graphinsight_core.tasks.query import Query
from graphinsight_core.tasks.replies.passages import MASK, NODE, NUMBER, Passage

_WORDS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen twenty"
)
_VALUES = {word: str(value) for value, word in enumerate(_WORDS.split())}
_SPELLED = re.compile(rf"(?<!-)\b({'|'.join(_VALUES)})\b(?!-| of\b)", re.IGNORECASE)
_THOUSANDS = re.compile(r"(?<![\d,.])\d{1,3}(?:,\d{3})+(?![\d,]\d)")
_ITEM = rf"(?:nodes? )?{NODE}"
# Numbers that name nodes.
_NOT_A_VALUE = re.compile(
    rf"\b(?:between|from|connecting) {_ITEM} (?:and|to) {_ITEM}"
    rf"|\({NODE}, ?{NODE}\)"
    rf"|{NODE}(?:, ?{_ITEM}){{2,}}(?:,? and {_ITEM})?"
    rf"|\b(?:nodes|to) {NODE}(?:, {_ITEM})*,? and {_ITEM}"
    rf"|(?:nodes )?{NODE}(?: to | through |-|–| ?-+> ?){NODE}"
    rf"|\b(?:node|vertex|step) ?{NODE}|\bdeg(?:ree)?\({NODE}\)|\bdegree of {NODE}(?= is)|{MASK}",
    re.IGNORECASE,
)
_STATED = re.compile(
    rf"(?:\b(?:is|are|be|equals?|equal to|(?:degree|weight|total)(?: of)?|has|weighs)|[=:])"
    rf"(?: exactly| therefore| thus)? ?({NUMBER})",
    re.IGNORECASE,
)
_COUNTED = re.compile(rf"({NUMBER}) (?:\w+ )?(?:nodes|vertices)\b", re.IGNORECASE)
_SUM = re.compile(rf"(?: ?[-+×x/] ?{NUMBER})+ ?= ?({NUMBER})")


def read_number(passage: Passage, query: Query) -> float | None:
    statements = passage.statements()
    if bare := re.match(rf"({NUMBER})\.?(\n|$)", passage.text):
        return _finite(bare[1])

    def remoteness(statement: str) -> tuple[bool, ...]:
        named = passage.nodes_in(" ".join(re.findall(rf"(?i)\bnode ({NODE})", statement)))
        about_others = bool(named and query.nodes) and not set(query.nodes) <= set(named)
        in_passing = not (_STATED.search(statement) or _COUNTED.search(statement))
        return not re.search(query.cues.affirms, statement, re.IGNORECASE), about_others, in_passing

    nearest_first = sorted(statements, key=remoteness)
    values = (_value_in(text, passage.announced, query.cues.counts_nodes) for text in nearest_first)
    return next((value for value in values if value is not None), None)


def _value_in(statement: str, announced: bool, counts_nodes: bool) -> float | None:
    text = _THOUSANDS.sub(lambda number: number[0].replace(",", ""), statement)
    text = _NOT_A_VALUE.sub("@", text)
    if not re.search(NUMBER, text):
        text = _SPELLED.sub(lambda word: _VALUES[word[1].lower()], text)
    # "It has 5 edges and a loop, so its degree is 7": the conclusion outranks its reasons.
    conclusion = re.split(r"(?i)\b(?:so|therefore|thus|hence|giving|making)\b", text)[-1]
    text = conclusion if re.search(NUMBER, conclusion) else text
    leading = re.match(rf"\W*?({NUMBER})", text) if announced else None
    counted = next(reversed([*_COUNTED.finditer(text)]), None) if counts_nodes else None
    found = leading or counted or _STATED.search(text) or re.search(rf"({NUMBER})", text)
    if found is None:
        return None
    return _finite((_SUM.match(text, found.end()) or found)[1])


def _finite(written: str) -> float | None:
    value = float(written)
    if not math.isfinite(value):
        return None
    return int(value) if value.is_integer() and abs(value) < 2**53 else value
