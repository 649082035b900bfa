"""The words and signs of Graphviz's DOT language."""

import html
import re
from itertools import islice
from operator import itemgetter

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.limits import MAX_EDGES, check_count
from graphinsight_core.graphs.readers.wording import line_at, quoted

GAP = r"(?:\s++|//[^\n]*+|#[^\n]*+|/\*(?s:.*?)\*/)*+"
_SIGNS = {"->", "--", *"{}[];,=:+"}
_KEYWORDS = {"strict", "graph", "digraph", "subgraph", "node", "edge"}
_ID = re.compile(
    r"-?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]++)?(?!\w)"
    r"|[0-9A-Za-z_\x80-\U0010ffff]++"
    r'|"(?:[^"\\]++|\\(?s:.))*+"'
    r"|<(?:[^<>]++|<(?:[^<>]++|<[^<>]*+>)*+>)*+>"
)
# Anything else takes the rest of the text with it, and the text's end is an empty token.
_TOKEN = re.compile(rf"{GAP}(->|--|[{{}}\[\];,=:+]|{_ID.pattern}|(?s:.*))")
_MOST_TOKENS = 10 * MAX_EDGES


class Tokens:
    """A cursor. A sign or keyword is its own kind; the others are "id", "stray" and "end"."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.words: list[str] = list(
            map(itemgetter(1), islice(_TOKEN.finditer(text), _MOST_TOKENS + 1))
        )
        check_count(len(self.words), _MOST_TOKENS, "words and signs")
        kinds = {word: _kind(word) for word in set(self.words)}
        self.kinds = list(map(kinds.__getitem__, self.words))
        self.place = 0

    @property
    def kind(self) -> str:
        return self.kinds[self.place]

    def take(self, *kinds: str) -> str:
        """Pass the next token if it is of one of these kinds, and give its kind."""
        kind = self.kinds[self.place]
        if kind not in kinds:
            return ""
        self.place += 1
        return kind

    def need(self, *kinds: str) -> str:
        if kind := self.take(*kinds):
            return kind
        raise self._broken()

    def name(self) -> str:
        if self.kinds[self.place] != "id":
            raise self._broken()
        word = self.words[self.place]
        self.place += 1
        if word[0] == "<":
            return _without_markup(word[1:-1])
        if word[0] != '"':
            return word
        parts = [word[1:-1]]
        while self.take("+") and self.need("id"):
            parts.append(self.words[self.place - 1].removeprefix('"').removesuffix('"'))
        return "".join(parts).replace("\\\n", "").replace('\\"', '"')

    def line(self, place: int) -> int:
        start = next(islice(_TOKEN.finditer(self.text), place, None)).start(1)
        return line_at(self.text, min(start, len(self.text.rstrip())))

    def _broken(self) -> InputError:
        word = self.words[self.place].partition("\n")[0]
        cause = f"{quoted(word)} is unexpected" if word else "it ends too soon"
        return InputError(f"The DOT is broken at line {self.line(self.place)}: {cause}.")


def _kind(word: str) -> str:
    if word in _SIGNS or word.lower() in _KEYWORDS:
        return word.lower()
    return "id" if _ID.fullmatch(word) else "stray" if word else "end"


def _without_markup(label: str) -> str:
    spaced = re.sub(r"(?i)</?(?:br|td|tr|table)\b[^<>]*>", " ", label)
    return " ".join(html.unescape(re.sub("<[^<>]*>", "", spaced)).split())
