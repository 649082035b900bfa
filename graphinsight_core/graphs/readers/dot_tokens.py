"""The words and signs of Graphviz's DOT language."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.wording import line_at, quoted

GAP = r"(?:\s++|//[^\n]*+|#[^\n]*+|/\*(?s:.*?)\*/)*+"
_TOKEN = re.compile(
    rf"{GAP}(?:(?P<sign>->|--|[{{}}\[\];,=:+])"
    r"|(?P<word>-?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]++)?(?!\w)"
    r"|[0-9A-Za-z_\x80-\U0010ffff]++)"
    r'|"(?P<text>(?:[^"\\]++|\\(?s:.))*+)"|(?P<html><)|(?P<stray>.)|\Z)'
)
_ANGLE = re.compile("[<>]")
_KEYWORDS = {"strict", "graph", "digraph", "subgraph", "node", "edge"}


class Token(NamedTuple):
    # A sign or keyword is its own kind. The others are "id", "html" and "end".
    kind: str
    text: str
    offset: int


def tokens(text: str) -> Iterator[Token]:
    offset = 0
    while (match := _TOKEN.match(text, offset)) and (kind := match.lastgroup):
        word, start, offset = match[kind], match.start(kind), match.end()
        if kind == "sign":
            yield Token(word, word, start)
        elif kind == "word":
            yield Token(word.lower() if word.lower() in _KEYWORDS else "id", word, start)
        elif kind == "text":
            yield Token("id", word.replace("\\\n", "").replace('\\"', '"'), start)
        elif kind == "html":
            offset = _end_of_html(text, start)
            yield Token("html", text[start + 1 : offset - 1], start)
        else:
            raise broken(text, Token(kind, word, start))
    yield Token("end", "", len(text.rstrip()))


def broken(text: str, token: Token) -> InputError:
    cause = "it ends too soon" if token.kind == "end" else f"{quoted(token.text)} is unexpected"
    return InputError(f"The DOT is broken at line {line_at(text, token.offset)}: {cause}.")


def _end_of_html(text: str, start: int) -> int:
    depth = 0
    for angle in _ANGLE.finditer(text, start):
        depth += 1 if angle[0] == "<" else -1
        if depth == 0:
            return angle.end()
    raise broken(text, Token("html", "<", start))
