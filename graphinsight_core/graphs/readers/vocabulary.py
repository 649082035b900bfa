"""The one table of the names that people and tools give to fields, by role."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import cycle
from typing import NamedTuple

_AMOUNTS = "value|wt|w|amount|count|(relationship)?strength|cost|score|frequency|freq"
_LENGTHS = "flow|distance|dist|length|capacity|volume|quantity"
# Patterns for a field's name, in lower case and without spaces or signs, the best first.
# A sure name settles the role. A likely one has it only if the field's values fit.
_SURE = {
    "relation": (
        r"(relation(ship)?s?|rel|predicate|pred)(type|name|label)?|:type|_type",
        r"(relation(ship)?|rel|predicate)id|[rp]|rtype",
    ),
    "weight": (r"weights?|gewicht|poids|peso",),
    "description": (r"(relation(ship)?)?descriptions?|desc", r"summary|definition"),
    "directed": (r"(un|is)?directed",),
    "id": (r"id|:id", r"key|identifier|identity|elementid", r"index|idx"),
    "name": (r"label", r"name", r"sharedname|displayname", r"title", r"attr"),
    "type": (r":label|labels", r"types?", r"category", r"class", r"kind"),
}
_LIKELY = {
    "relation": (r"(link)?type|interaction(type)?|(meta)?edge|property|attr(ibute)?", r"label"),
    "weight": (_AMOUNTS,),
    # Graph formats carry lengths beside weights; in a table a length is there to be the weight.
    "table weight": (f"{_LENGTHS}|n", f".+ (weight|{_AMOUNTS}|{_LENGTHS})(?<! w)"),
    "DOT weight": (r"label",),  # its own weight steers the layout
    "directed": (r"type|direction",),
}
# An edge's ends are two names that differ in one word, as "from_id" and "to_id" do.
_ONE_WAY_ENDS = (
    "source/target from/to src/dst src/dest src/tgt src/trg src/target source/destination "
    "source/dest source/sink origin/destination origin/dest orig/dest start/end head/tail h/t "
    "subject/object subj/obj sub/obj s/o sender/receiver sender/recipient parent/child pre/post "
    "citing/cited follower/followee exporter/importer caller/callee von/nach quelle/ziel "
    "source/cible origen/destino origem/destino n/m"
)
_TWO_WAY_ENDS = "1/2 a/b one/two u/v i/j ego/alter x/y"
_PAIRS = [tuple(pair.split("/")) for pair in f"{_ONE_WAY_ENDS} {_TWO_WAY_ENDS}".split()]
_NEVER_ALONE = {("a",), ("one",), ("x",), ("n",)}  # far more often nodes, or other things
_NEVER_NODES = re.compile(r"column|date|time|timestamp|year|lat|lon|lng|latitude|longitude|[xy]")

# Objects that only hold a record's other fields, as in {"properties": {"name": "Ann"}}.
HOLDERS = ("data", "attributes", "metadata", "properties", "kwargs")
# What an export that mixes nodes with edges calls each kind of record.
RECORD_KINDS = {"node", "nodes", "edge", "edges", "relationship"}
# Gephi writes its Type column in the user's language.
_GEPHI_TYPES = (
    "directed/undirected dirigé/nondirigé gerichtet/ungerichtet dirigida/nodirigida "
    "dirigido/nodirigido dirigido/nãodirigido direcionado/nãodirecionado orientato/nonorientato "
    "ориентированное/неориентированное 有向/无向 有向的/无向的 有向/無向"
)
DIRECTION_WORDS = dict(zip(_GEPHI_TYPES.replace("/", " ").split(), cycle([True, False])))
_DIRECTIONS = DIRECTION_WORDS | {"true": True, "yes": True, "1": True}
_DIRECTIONS |= dict.fromkeys(("mutual", "false", "no", "0"), False)

_WORD = re.compile(r"\d+|[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*")
# "SOURCEID" and "fromnode" show no break between their words.
_RUN_TOGETHER = re.compile(r"(\w{2,}?)(node|(?=id|name))(id|name|)")
_END_WORDS = {word for pair in _PAIRS for word in pair}
# A unit in brackets, or the data type that Neo4j puts after a colon.
_REMARK = re.compile(r"(?<=\w)\s*[(\[].*|(?<=\w):(?:string|int|long|float|double)\b.*")
_NEO4J_ROLE = re.compile(r"(?:.*(?=:id))?(:id|:label|:type|^_type)")


class Ends(NamedTuple):
    source: str
    target: str
    one_way: bool = False
    # Other fields about the two nodes, such as ("head_type", "tail_type"), by their last word.
    details: Mapping[str, tuple[str, str]] = {}
    notes: tuple[str, ...] = ()


def plain(text: str) -> str:
    """Reduce a keyword to its lower-case letters and digits."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def direction_of(word: str | None) -> bool | None:
    return _DIRECTIONS.get(plain(word)) if word else None


def words(name: str) -> tuple[str, ...]:
    """
    >>> words("FromNodeId"), words("properties.edge_weight (kg)"), words("SOURCEID")
    (('from', 'node', 'id'), ('edge', 'weight'), ('source', 'id'))
    """
    *path, last = _REMARK.sub("", name[:100]).split(".")
    outer = [part for part in path if part.casefold() not in HOLDERS]
    found: list[str] = []
    for word in map(str.casefold, _WORD.findall(" ".join([*outer, last]))):
        joined = _RUN_TOGETHER.fullmatch(word)
        found += filter(None, joined.groups()) if joined and joined[1] in _END_WORDS else [word]
    return tuple(found)


@lru_cache(maxsize=4096)
def known_fields(role: str, fields: tuple[str, ...], *, likely: bool = False) -> list[list[str]]:
    """The fields with a known name for this role, in groups of equal standing, the best first."""
    groups: dict[tuple[int, int], list[str]] = {}
    for name in fields:
        spaced = " ".join(words(name))
        key = re.sub(r"^(edge|node|entity)(?=..)", "", spaced.replace(" ", ""))
        if neo4j := _NEO4J_ROLE.fullmatch(_REMARK.sub("", name[:100]).strip().casefold()):
            key = spaced = neo4j[1]
        for rank, pattern in enumerate((_LIKELY if likely else _SURE).get(role, ())):
            if re.fullmatch(pattern, key) or re.fullmatch(pattern, spaced):
                groups.setdefault((name.count("."), rank), []).append(name)
                break
    return [groups[standing] for standing in sorted(groups)]


def fields_for(role: str, fields: Iterable[str]) -> list[str]:
    """The fields with a sure name for this role, the best first."""
    return [name for group in known_fields(role, tuple(fields)) for name in group]


@lru_cache(maxsize=256)
def known_ends(fields: tuple[str, ...]) -> list[Ends]:
    """The pairs of fields with the best claim to be an edge's ends. Several mean a question."""
    ranked: dict[int, list[Ends]] = {}
    for (first, second, *topic), pairs in _paired(fields).items():
        naming = [*fields_for("id", pairs), *reversed(fields_for("name", pairs))]
        key = "" if "" in pairs else next(iter(naming), None)
        if key is None or any(map(_NEVER_NODES.fullmatch, topic)) or (first in "xn" and not key):
            continue
        one_way = f"{first}/{second}" in _ONE_WAY_ENDS.split()
        ends = Ends(*pairs[key], one_way, {word: pairs[word] for word in pairs if word != key})
        # A triple runs from its head to its tail; an arrow, from its tail to its head.
        is_arrow = first == "head" and not fields_for("relation", fields)
        if is_arrow and fields.index(ends.target) < fields.index(ends.source):
            ends = Ends(ends.target, ends.source, one_way=True)
        # A bare "start" is as often a time, and "address1" says less than "node1" does.
        rank = 2 if topic else 0 if (first, second) == ("source", "target") else 1
        if not one_way or words(ends.source) == ("start",):
            rank = 3 if topic or one_way else 2
        ranked.setdefault(rank, []).append(ends)
    return ranked[min(ranked)] if ranked else []


def _paired(fields: Sequence[str]) -> dict[tuple[str, ...], dict[str, tuple[str, str]]]:
    """It has "from_city_id" and "to_city_id" under ("from", "to", "city"), and then "id"."""
    by_words: dict[tuple[str, ...], str] = {}
    for name in sorted(fields[:300], key=len):
        by_words.setdefault(words(name), name)
    found: dict[tuple[str, ...], dict[str, tuple[str, str]]] = {}
    for own, name in by_words.items():
        for first, second in (pair for pair in _PAIRS if pair[0] in own):
            partner = by_words.get(tuple(second if word == first else word for word in own))
            if partner is None or own in _NEVER_ALONE or "".join(own).isdecimal():
                continue
            topic = [word for word in own if word not in (first, "node", "entity", "vertex")]
            roles = ("id", "name", "type", "description")
            detail = topic.pop() if any(fields_for(role, topic[-1:]) for role in roles) else ""
            found.setdefault((first, second, *topic), {}).setdefault(detail, (name, partner))
    return found


def is_total(text: str) -> bool:
    return bool(re.fullmatch(r"(grand|sub)?(totals?|sum|summe|gesamt)", plain(text)))
