"""The names that people and tools give to columns and attributes."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple


def _pairs(text: str) -> list[list[str]]:
    return [pair.split("/") for pair in text.split()]


_ONE_WAY_ENDS = _pairs(
    "source/target from/to src/dst src/dest src/tgt src/trg src/target source/destination "
    "source/dest source/sink origin/destination origin/dest orig/dest start/end tail/head "
    "sender/receiver sender/recipient parent/child citing/cited follower/followee "
    "exporter/importer caller/callee pre/post subject/object von/nach quelle/ziel "
    "source/cible origen/destino origem/destino"
)
_TWO_WAY_ENDS = _pairs("1/2 a/b one/two u/v i/j ego/alter")
_WEIGHTS = ["weight", "weights", "gewicht", "poids", "peso"]
_AMOUNTS = ["value", "wt", "w", "amount", "count", "strength", "cost", "score", "frequency", "freq"]
# Graph formats carry lengths beside weights; in a table a length is there to be the weight.
_TABLE_AMOUNTS = ["flow", "distance", "dist", "length", "capacity", "volume", "quantity", "n"]
_LABELS = ("label", "name", "sharedname", "displayname", "title")
# Gephi writes its Type column in the user's language.
_GEPHI_TYPES = _pairs(
    "directed/undirected dirigé/nondirigé gerichtet/ungerichtet dirigida/nodirigida "
    "dirigido/nodirigido dirigido/nãodirigido direcionado/nãodirecionado orientato/nonorientato "
    "ориентированное/неориентированное 有向/无向 有向的/无向的 有向/無向"
)
DIRECTION_WORDS = {True: [p[0] for p in _GEPHI_TYPES], False: [p[1] for p in _GEPHI_TYPES]}
_DIRECTIONS = {
    **dict.fromkeys((*DIRECTION_WORDS[True], "true", "yes", "1"), True),
    **dict.fromkeys((*DIRECTION_WORDS[False], "mutual", "false", "no", "0"), False),
}
_TRIPLE_ENDS = _pairs("head/tail h/t s/o subj/obj sub/obj")
_RELATION = re.compile(r"(edge)?(relation(ship)?s?|rel|predicate|pred|r|p)(id|type|name|label)?")
_NEO4J_RELATION = (":TYPE", "_type")
_MAYBE_RELATION = re.compile(r"(edge|link)?type|interaction(type)?|metaedge|property")
_TYPE = re.compile(r"(node|entity)?(type|labels|category|class|kind)")
_WORD = re.compile(r"\d+|[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*")
# "SOURCEID" and "fromnode" show no break between their words.
_RUN_TOGETHER = re.compile(r"(?=(?:node|id|name)(?:id)?$)(?<=\w)")
_UNIT = re.compile(r"(?<=\w)\s*[(\[].*")


class Ends(NamedTuple):
    source: str
    target: str
    one_way: bool = False


def plain(text: str) -> str:
    """Reduce a keyword to its lower-case letters and digits."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def words(name: str) -> tuple[str, ...]:
    """
    >>> words("FromNodeId"), words("edge_weight (kg)")
    (('from', 'node', 'id'), ('edge', 'weight'))
    """
    return tuple(word.casefold() for word in _WORD.findall(_UNIT.sub("", name[:100])))


def find_ends(names: Sequence[str]) -> Ends | None:
    """Two names that differ in one word, as "from_id" and "to_id" or "node1" and "node2" do."""
    by_words: dict[tuple[str, ...], str] = {}
    for title in names:
        by_words.setdefault(words(title), title)
        by_words.setdefault(tuple(_RUN_TOGETHER.split(plain(title[:100]), maxsplit=1)), title)
    shortest_first = sorted(by_words, key=len)
    # A triple runs from its head to its tail; an arrow, from its tail to its head.
    one_way = (_TRIPLE_ENDS if relation_names(names) else []) + _ONE_WAY_ENDS
    for pair in one_way + _TWO_WAY_ENDS:
        first, second = pair
        for name in shortest_first:
            partner = tuple(second if word == first else word for word in name)
            # A bare "a" or "1" is far more often a node than a column.
            if first in name and partner in by_words and name not in {("a",), ("1",), ("one",)}:
                return Ends(by_words[name], by_words[partner], pair in one_way)
    return None


def is_weight_name(name: str) -> bool:
    return "".join(words(name)).removeprefix("edge") in _WEIGHTS


def weight_names(names: Iterable[str], *, in_table: bool = False) -> list[str]:
    """Those of the names that usually hold a weight, likeliest first."""
    usual = _WEIGHTS + _AMOUNTS + (_TABLE_AMOUNTS if in_table else [])
    ranked = []
    for name in names:
        parts = words(name)
        if is_weight_name(name):
            ranked.append((0, name))
        elif len(parts) == 1 and parts[0] in usual:
            ranked.append((usual.index(parts[0]), name))
        # A compound is "combined_score" in a table, but "font_weight" in a drawing's file.
        elif in_table and parts and parts[-1] in usual and len(parts[-1]) > 2:
            ranked.append((len(usual) + usual.index(parts[-1]), name))
    return [name for _, name in sorted(ranked, key=lambda pair: pair[0])]


def relation_names(names: Sequence[str], *, or_likely: bool = False) -> list[str]:
    """Those that surely hold relations, and then those that often do."""
    sure = [name for name in names if _RELATION.fullmatch(plain(name)) or name in _NEO4J_RELATION]
    if [word for word in map(plain, names) if word in ("head", "tail")] == ["head", "tail"]:
        sure += [name for name in names if plain(name) in ("label", "edge", "type")]
    letters = {*map(plain, names)}
    if not (letters >= {"h", "t"} or letters >= {"s", "o"}):  # else r and p are often statistics
        sure = [name for name in sure if plain(name) not in ("r", "p")]
    return sure + [name for name in names if or_likely and _MAYBE_RELATION.fullmatch(plain(name))]


def type_names(names: Iterable[str]) -> list[str]:
    """Those that usually hold a node's type. Neo4j calls that its label."""
    return [name for name in names if _TYPE.fullmatch(plain(name)) or name.strip() == ":LABEL"]


def is_total(text: str) -> bool:
    return bool(re.fullmatch(r"(grand|sub)?(totals?|sum|summe|gesamt)", plain(text)))


def label_names(names: Iterable[str]) -> list[str]:
    """Those of the names that usually hold a node's label, likeliest first."""
    by_plain = {plain(name): name for name in names}
    return [by_plain[label] for label in _LABELS if label in by_plain]


def first_filled(record: Mapping[str, str], names: Iterable[str]) -> str:
    return next((record[name] for name in names if record.get(name, "").strip()), "")


@lru_cache(maxsize=64)
def direction_of(word: str | None) -> bool | None:
    return _DIRECTIONS.get(plain(word)) if word else None
