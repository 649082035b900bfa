"""Accounting for every word of a reply.

Each word or mark becomes a token with a one-character role, so that a sentence has a shape which a
pattern can match: "The degree of node 3 is 5." is `wqwq:V.` when that was asked of node 3.

    V  a name or a number        q  a word of the question       n  a denial
    E  one that the question     w  a harmless word              Y  yes, true or false
       has too: an echo          x  a word fit only for reasons  0  a word for nothing
    :  "is", or a colon          ,  a mark between items         >  an arrow or a dash
    .  a sentence's end          [] any brackets                 ?  anything else
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from text_to_num import alpha2digit

from graphinsight_core.tasks.answers import DASHES, NUMBER, folded
from graphinsight_core.tasks.query import Query

VALUE, ECHO = "V", "E"
ASKED, HARMLESS, EXPLAINING, UNKNOWN = "q", "w", "x", "?"
_WORDS_OF_ROLE = {
    ":": ": = is are was were",
    ",": ", ; | & and \n",
    ".": ". !",
    "[": "[ ( {",
    "]": "] ) }",
    ">": "-> --> => → > - —",
    "Y": "yes true false",
    "n": "no not",
    "0": "none nothing nobody empty ∅",
    HARMLESS: "a an the this that these it its they there here i s has have had do does did of in "
    "on at to from by for with answer answers final correct so therefore thus hence graph contain "
    "contains following given provided based according context information facts sure exactly only",
}
_NODE = ("node", "nodes", "vertex", "vertices")
_ROLES = {word: role for role, words in _WORDS_OF_ROLE.items() for word in words.split(" ")}
# These may stand in the reasons that follow an answer, in any form, and nowhere else.
_EXPLAINING = (
    "because since as per explanation which about any between node vertex edge weight degree path "
    "connect link directly source target listed mention state stated explicitly specified other "
    "another one two each both also their respective involve include exist undirected mean "
    "bidirectional indicate implies present problem statement question description data fact how "
    "we can see look arrived determine examine breakdown via follow such through input got"
)
# Phrases whose words could change an answer one by one, but together mean no more than these.
_PHRASES = {
    r"n['’]t\b": " not",
    r"\bnot have any\b": "have no",
    r"\bexcluding itself\b|\bnon-zero\b|\bsource or target\b|\b[Tt]o determine if\b": "stated",
}
# A question may hold these. They are its own only before the word that they stand before there.
_QUALIFIER = re.compile(
    r"or|if|whether|than|least|most|never|n?either|nor|except|besides|without|other|over|under"
    r"|above|below|about|before|after|unless|but|may|might|could|would"
)
_TOKEN = re.compile(rf"{NUMBER}(?![^\W_])|[^\W_]+|\.\.+|--?>|=>|\n|[^\s*_`$\"'“”‘’]")
# In a list, a comma parts two names and a hyphen joins them.
_LIST_TOKEN = re.compile(r"\d+(?:\.\d+)+|[^\W_]+|\.\.+|--?>|=>|\n|[^\s*_`$\"'“”‘’]")


class Token(NamedTuple):
    role: str
    text: str  # of a node, its name in the graph


def shape_of(tokens: Sequence[Token]) -> str:
    return "".join(token.role for token in tokens)


def stem(word: str) -> str:
    """So that "director" is a word of "Who directed it?", and "neighbour" of "neighbors"."""
    return re.sub(r"(?<=\w{3})(s|ed|ing)$", "", word)[:6] if word.isalpha() else word


_EXPLAINING_STEMS = {*map(stem, _EXPLAINING.split())}


def tokens_of(text: str, query: Query) -> list[Token]:
    """The text's words and marks, less Markdown and the "node" before a name."""
    asked, asked_pairs = _question_words(query)
    tokens: list[Token] = []
    for (is_name, written), (_, following) in pairwise([*_split(text, query), (False, "")]):
        word = written if is_name else folded(written)
        is_asked = stem(word) in asked
        if _QUALIFIER.fullmatch(word):
            is_asked = word != "or" and (word, folded(following)) in asked_pairs
        role = _role(word, is_name, is_asked, query)
        if (is_name or role in (VALUE, ECHO)) and tokens and tokens[-1].text in _NODE:
            tokens.pop()
            if not query.wants_names:  # the 3 of "node 3" is no amount
                role = ASKED if is_asked else EXPLAINING
        tokens.append(Token(role, written if role == UNKNOWN else word))
    return tokens


def _role(word: str, is_name: bool, is_asked: bool, query: Query) -> str:
    if is_name and not query.wants_names:
        return ASKED if is_asked else EXPLAINING
    if is_name or _is_a_numeral(word, query):
        # A node may be called "a" or "the", and then it is as doubtful as an echo.
        return ECHO if is_asked or _ROLES.get(word.lower()) == HARMLESS else VALUE
    if word in _ROLES:
        return _ROLES[word]
    if (is_asked and word.isalnum()) or (word in _NODE and query.wants_names):
        return ASKED
    return EXPLAINING if stem(word) in _EXPLAINING_STEMS else UNKNOWN


def _is_a_numeral(word: str, query: Query) -> bool:
    """Where names are wanted, a number that is no node's name is an invented node."""
    return word.isdecimal() if query.wants_names else bool(re.fullmatch(NUMBER, word))


def _split(text: str, query: Query) -> Iterator[tuple[bool, str]]:
    """Each node's name, and each other word or mark, with whether it is a name."""
    names = query.vocabulary.names
    if query.wants_names:
        mentions = names.matches(text)
    else:
        could_be_an_answer = re.compile(rf"(?i){NUMBER}|yes|no|not|true|false")
        mentions = [m for m in names.mentions(text) if not could_be_an_answer.fullmatch(m.name)]
    done = 0
    for name, start, end in [*mentions, ("", len(text), len(text))]:
        between = unicodedata.normalize("NFC", text[done:start]).translate(DASHES)
        for phrase, meaning in _PHRASES.items():
            between = re.sub(phrase, meaning, between)
        if query.kind == "number":
            between = alpha2digit(between.encode(errors="replace").decode(), "en", threshold=0)
        pattern = _LIST_TOKEN if query.wants_names else _TOKEN
        yield from ((False, word) for word in pattern.findall(between))
        if name:
            yield True, name
        done = end


@lru_cache(maxsize=256)
def _question_words(query: Query) -> tuple[set[str], set[tuple[str, str]]]:
    text = " ".join([query.asked, query.prefill, query.task.synonyms if query.task else ""])
    words = [word if is_name else folded(word) for is_name, word in _split(text, query)]
    # The "node" of "node 3" does not make "14 nodes" an answer to the question.
    pairs = {*pairwise([*words, ""])}
    own = [word for word, then in pairs if not (word in _NODE and then in query.vocabulary.names)]
    return {*map(stem, own), *map(stem, query.nodes)}, pairs
