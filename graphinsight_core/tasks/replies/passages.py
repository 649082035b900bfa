"""Cleaning a reply, and finding what it says: not what it wonders, supposes or takes back."""

import re
from dataclasses import dataclass, replace

from graphinsight_core.reasoning import split_reasoning
from graphinsight_core.tasks.query import Query

NUMBER = r"(?<![\w.])-?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?(?!\w|\.\d)"
# A name that is not a plain number is hidden behind one private-use character, so that commas,
# brackets, digits or markdown inside it cannot be taken for the reply's own.
_FIRST_MASK = 0xF0000
MASK = "[\U000f0000-\U000ffffd]"
NODE = rf"(?:{MASK}|(?<![\w.])\d+(?!\w|\.\d))"
CONCLUSION = re.compile(
    r"\b(?:so(?! far)|thus|therefore|hence|in (?:conclusion|total|summary)"
    r"|that (?:gives|makes|leaves)|total(?=:))\b",
    re.I,
)

_NEXT_QUESTION = re.compile(r"(?<=\S)\s*\n(Q|Question):.*", re.DOTALL)
_FORMAT_EXAMPLE = re.compile(r"\[(1, 2|\(1, 2\), \(3, 4\)), (\.\.\.|…)\]")
_ANSWER_TAG = r"(?:final_?)?(?:answer|output|result|final)"
_BOXED = re.compile(
    r"\\boxed\s*\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}"
    r"|<\|begin_of_(?:box|solution)\|>(.*?)<\|end_of_"
    rf"|[<\[]{_ANSWER_TAG}[>\]](.*?)[<\[]/{_ANSWER_TAG}[>\]]",
    re.DOTALL | re.IGNORECASE,
)
# All that may stand before an announcement in its clause: "for Tom the answer is" is another one.
_LEAD_IN = re.compile(
    r"(?i)(?:\W|\b(?:so|thus|therefore|hence|then|the|my|our|final|correct|short|right)\b)*"
)
_ANNOUNCEMENT = re.compile(
    r"(?:\banswer(?: to (?:the|this|your) question)?(?: is|\"?\s*[:=])"
    r"|^A:|\bfinal answer\b(?: is)?)[\s:]*",
    re.IGNORECASE | re.MULTILINE,
)
_MARKUP = (
    (r"\\(?:begin|end)\{\w+\}(?:\{\w+\})?|\\(?:left|right|quad)\b|\\[\\,;! ]", " "),
    (r"\\(?:text\w*|math\w+|boxed)\s*\{([^{}]*)\}", r"\1"),
    (r"\\(?:emptyset|varnothing)|∅", "[]"),
    (r"\\[\[\]()]|```\w*", " "),
    (r"\\([{}])", r"\1"),
    (r"(?m)^\s*(?:[-*•+]|\d+[.)])[ \t]+(?=\S)", "• "),
    (r"(?m)[*`$]|(?<!\w)_+|_+(?!\w)|^#+ ", ""),
    (r"(?i)\(?['\"]?\byes['\"]? ?(?:or|/) ?['\"]?no\b['\"]?\)?", ""),
    (r"(?i)(?<=\bnode )\[(\d+)\]", r"\1"),
    (
        r"(?i)^\W*(nope|not (directly|at all|quite)|there (is not|isn't|aren't)( one| any)?)\W*$",
        "No",
    ),
    ("−", "-"),
    ("’", "'"),
    (r"[ \t]+", " "),
)
# A line break does not end a statement inside a list, or between an introduction and its list.
_STATEMENT_END = re.compile(
    r"(?<=[.!?。])(?<!\.\.\.)\s+(?!\s*•)|(?<=[^:,\[(\s])\s*\n\s*(?![•\])\s])"
)
_CORRECTION = re.compile(
    r"\b(?:wait|oops|sorry|correct(?:ion|ed)|revised|apolog\w+|my (?:mistake|bad|error)|i meant?"
    r"|(?:scratch|take) that|take it back|(?:hold|hang) on|(?:looking|checking|counting) again"
    r"|re-?(?:count|check|read)\w*|double-check\w*|after all(?![.!])"
    r"|i (?:\w+ )?(?:missed|misread|miscounted|skipped|overlooked|forgot|was wrong|made a mistake)"
    r"|on (?:second thought|checking|reflection|closer \w+)"
    r"|(?:that|this)(?: is|'s) (?:wrong|not right|incorrect))\b"
    r"|(?:^|(?<=[.!?,;…—] ))(?:no,? )?(?:actually|rather|hm+|[ao]h|edit:|update:)(?!\w)",
    re.IGNORECASE | re.MULTILINE,
)
_NOT_ASSERTED = re.compile(
    r"\?$|\b(?:if|whether|unless|suppos\w+|assum\w+|would|could|should|might|may|maybe|perhaps"
    r"|so far|at first|let(?:'s| me| us)|(?:i|we)(?:'ll| will| must| need| have to)|needs? to"
    r"|to (?:determine|check|find|get|see)|unclear|unknown)\b"
    r"|(cannot|can't|can not|unable to|(im|not )possible to)( be)? (determin|answer|tell|say|know)"
    r"|(don't|do not) know|not (sure|certain|enough|specified|provided)"
    r"|(no|insufficient|enough|more) information",
    re.IGNORECASE,
)
_BROKEN_OFF = re.compile(
    r"(?:[,:(]|\b(?:and|or|the|an?|to|of|is|are|with|from|at|has|node|edge|whether|that|so|but"
    r"|first|second|third|next|which))$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Passage:
    text: str
    announced: bool  # it follows words like "the answer is", so its answer comes first
    masked: tuple[str, ...]

    def name(self, token: str) -> str:
        """The text with the names behind its masks."""
        return re.sub(MASK, lambda mask: self.masked[ord(mask[0]) - _FIRST_MASK], token)

    def nodes_in(self, text: str) -> list[str]:
        return [self.name(token) for token in re.findall(NODE, text)]


def cleaned(reply: str, query: Query) -> Passage:
    """Without its thinking, or its echo of the question."""
    text = re.sub(r"\n\s*\n", "\n\n", split_reasoning(reply)[1]).replace(query.text, "")
    text = re.sub("~~.*?~~", "", text)
    text = _FORMAT_EXAMPLE.sub("", _NEXT_QUESTION.sub("", re.sub(MASK, "", text)))
    text, masked = _mask_names(text, query)
    return Passage(text, False, masked)


def last_word(whole: Passage) -> tuple[Passage, bool]:
    """What follows the last correction, and whether there was one."""
    corrections = list(_CORRECTION.finditer(whole.text))
    text = whole.text[corrections[-1].end() :].lstrip(" ,.:;!—-") if corrections else whole.text
    return replace(whole, text=text), bool(corrections)


def marked_answer(said: Passage) -> Passage | None:
    """What is boxed, or else what is announced as the answer."""
    if boxes := _BOXED.findall(said.text):
        return Passage(_without_markup("".join(boxes[-1])), True, said.masked)
    text = _without_markup(said.text)
    for found in reversed(list(_ANNOUNCEMENT.finditer(text))):
        lead_in = re.split(r"[.!?\n]", text[max(0, found.start() - 200) : found.start()])[-1]
        clause = re.split(r"[,;:{]", lead_in)[-1]
        if _LEAD_IN.fullmatch(clause) and not re.search(
            r"(?i)\b(if|had|were|unless|for)\b", lead_in
        ):
            return Passage(text[found.end() :], True, said.masked)
    return None


def statements(text: str) -> list[str]:
    return [each.strip() for each in _STATEMENT_END.split(_without_markup(text)) if each.strip()]


def is_asserted(statement: str) -> bool:
    """Of "I doubted it, so I looked, and so it is 3", only the conclusion has to be."""
    conclusion = (
        statement
        if re.match(r"(?i)\W*(if|had|were)\b", statement)
        else CONCLUSION.split(statement)[-1]
    )
    return not (_NOT_ASSERTED.search(conclusion) or is_broken_off(statement))


def is_broken_off(statement: str) -> bool:
    return bool(_BROKEN_OFF.search(statement))


def _mask_names(text: str, query: Query) -> tuple[str, tuple[str, ...]]:
    kind = query.task.kind if query.task else None
    masks: dict[str, str] = {}
    for name, start, end in reversed(query.vocabulary.names.mentions(text)):
        could_be_the_answer = (kind == "number" and re.fullmatch(NUMBER, name)) or (
            kind == "yes_no" and name.lower() in ("yes", "no", "true", "false")
        )
        if not (name.isdecimal() or could_be_the_answer):
            mask = masks.setdefault(name, chr(_FIRST_MASK + len(masks)))
            text = text[:start] + mask + text[end:]
    return text, tuple(masks)


def _without_markup(text: str) -> str:
    for pattern, replacement in _MARKUP:
        text = re.sub(pattern, replacement, text)
    return text.strip()
