"""Cleaning a reply, and finding the places where its answer may stand."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from graphinsight_core.tasks.query import Query

NUMBER = r"(?<![\w.])-?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?(?!\w|\.\d)"
# A name that is not a plain number is hidden behind one private-use character, so that commas,
# brackets, digits or markdown inside it cannot be taken for the reply's own.
_FIRST_MASK = 0xF0000
MASK = "[\U000f0000-\U000ffffd]"
NODE = rf"(?:{MASK}|(?<![\w.])\d+(?!\w|\.\d))"

_THINKING = re.compile(r"^.*</think>|<think>.*$", re.DOTALL)
_NEXT_QUESTION = re.compile(r"(?<=\S)\s*\n(Q|Question):.*", re.DOTALL)
_FORMAT_EXAMPLE = re.compile(r"\[(1, 2|\(1, 2\), \(3, 4\)), (\.\.\.|…)\]")
_BOXED = re.compile(r"\\boxed\s*\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}")
_ANNOUNCEMENT = re.compile(
    r"(?:\banswer(?: to (?:the|this|your) question)?(?: is| would be|\"?\s*[:=])"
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
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")
_GIVES_UP = re.compile(
    r"(cannot|can't|can not|unable to|(im|not )possible to)( be)? (determin|answer|tell|say|know)"
    r"|(don't|do not) know|not (sure|certain|enough|specified|provided)|unclear|unknown"
    r"|(no|insufficient|enough|more) information",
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

    def statements(self) -> list[str]:
        """Its sentences, the likeliest to hold the answer first. Reasoning ends on its answer."""
        sentences = [
            sentence.strip()
            for sentence in _SENTENCE_END.split(self.text)
            if sentence.strip() and not sentence.endswith("?") and not _GIVES_UP.search(sentence)
        ]
        return sentences[:1] if self.announced else sentences[::-1]


def passages(reply: str, query: Query) -> Iterator[Passage]:
    """What is boxed, then what is announced as the answer, then the whole reply."""
    text = _THINKING.sub("", reply).replace(query.text, "")
    text = _FORMAT_EXAMPLE.sub("", _NEXT_QUESTION.sub("", re.sub(MASK, "", text)))
    text, masked = _mask_names(text, query)
    if boxes := _BOXED.findall(text):
        yield Passage(_without_markup(boxes[-1]), True, masked)
    text = _without_markup(text)
    if announcements := list(_ANNOUNCEMENT.finditer(text)):
        yield Passage(text[announcements[-1].end() :], True, masked)
    yield Passage(text, False, masked)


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
