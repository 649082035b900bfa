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
    rf"(?:\b(?:is|are|be|equals?|equal to|(?:degree|weight|total)(?: of)?"
    r"|has|weighs|make that|connected to(?= \S+ (?:other )?nodes))|[=:])"
    rf"(?: exactly| therefore| thus)? ?({NUMBER})",
    re.IGNORECASE,
)
_COUNTED = re.compile(rf"({NUMBER}) (?:\w+ )?(?:nodes|vertices)\b", re.IGNORECASE)
_OTHER_FIGURE = re.compile(r"(?i)\b(?:sum of|average|weighted degree|in-degree|minimum)")
_HEDGE = re.compile(rf" or {NUMBER}")
_SUM = re.compile(rf"(?: ?[-+×x/] ?{NUMBER})+ ?= ?({NUMBER})")


def read_number(passage: Passage, query: Query) -> float | None:
    if bare := re.match(rf"({NUMBER})\.?(\n|$)", passage.text):
        return _finite(bare[1])
    if _OTHER_FIGURE.search(passage.text) and not passage.announced:
        return None
    text = _THOUSANDS.sub(lambda number: number[0].replace(",", ""), passage.text)
    named = passage.nodes_in(" ".join(found[0] for found in _NOT_A_VALUE.finditer(text)))
    if named and not (passage.announced or set(query.nodes) <= set(named)):
        return None
    text = _NOT_A_VALUE.sub("@", text)
    if not re.search(NUMBER, text):
        text = _SPELLED.sub(lambda word: _VALUES[word[1].lower()], text)
    # "It has 5 edges and a loop, so its degree is 7": the conclusion outranks its reasons.
    conclusion = re.split(r"(?i)\b(?:so|therefore|thus|hence|giving|making)\b", text)[-1]
    text = conclusion if re.search(NUMBER, conclusion) else text
    leading = re.match(rf"\W*?({NUMBER})" + ("" if passage.announced else "(?= is )"), text)
    counted = [*_COUNTED.finditer(text)][-1:] if query.cues.counts_nodes else []
    stated = [*_STATED.finditer(text)]
    on_topic = [
        each for each in stated if re.search(f"(?i){query.cues.affirms}", text[: each.end()])
    ]
    found = leading or next(iter(counted or on_topic or (stated if len(stated) == 1 else [])), None)
    if found is None or _HEDGE.match(text, found.end()):
        return None
    return _finite((_SUM.match(text, found.end()) or found)[1])


def _finite(written: str) -> float | None:
    value = float(written)
    if not math.isfinite(value):
        return None
    return int(value) if value.is_integer() and abs(value) < 2**53 else value
