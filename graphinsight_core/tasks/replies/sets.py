"""Reading a node, a set of nodes or a set of edges. Names that the graph lacks are kept."""

import re

from graphinsight_core.tasks.answers import Pair, pair
from graphinsight_core.tasks.names import is_count
from graphinsight_core.tasks.query import Query
from graphinsight_core.tasks.replies.passages import NODE, Passage

_LIST = re.compile(r"[\[{]((?:[^\[\]{}]|\[[^\[\]]*\]|\{[^{}]*\})*)(?:[\]}]|$)")
_SINGLES = re.compile(r"\s*\[[^\[\],]+\](?:(?:,|,? and) \[[^\[\],]+\])+")  # [1], [6] and [9]
_TUPLE = re.compile(r"[(\[{]([^,()\[\]{}]+),([^,()\[\]{}]+)(?:,[^,()\[\]{}]+)?[)\]}]")
_LINK = re.compile(rf"({NODE}) ?(?:<?-+>?|[–—→↔]|to|and) ?(?:node )?({NODE})", re.IGNORECASE)
_BULLETS = re.compile(r"(?:^• .*\n*)+", re.MULTILINE)
_SEPARATOR = re.compile(r"[,;\n&]|\band\b")
_ASIDE = re.compile(r"\([^()]*\)|(?::| - |\b(?:each |all |both )?with ).*")
_INTRODUCTION = re.compile(r":|\b(?:are|is|includes?|namely)\b", re.IGNORECASE)
_REASON = re.compile(r"\b(?:because|since|whose|which|and (?:its|their))\b", re.IGNORECASE)
_ABOUT = re.compile(
    rf"(?i)\b(?:nodes?|of|and|for|to) {NODE}"
    rf"|^\W*{NODE}(?= (?:has|and|does))|\d+-order"
)
_DEGREE_STATED = re.compile(r"(?i)\b(?:degree|number)(?: of [^,.]*?)? (?:is|of) \d+(?! is)")
_DENIAL = re.compile(r"(?i)\b(?:not|except|ruled? out|exclud\w+)\b|n't")
_NOTHING = re.compile(
    r"\b(none|nothing|empty|isolated|n/a)\b|^no\W*$"
    r"|\b(no(?! other| more| further)|zero|0"
    r"|(not|n't)( \w+){0,2} any|(do|does|did) not (have|share))\b"
    r"( [\w-]+){0,3} [\w-]*(neighbou?r|node|edge|pair|connection|vertices)",
    re.IGNORECASE,
)


def _lists(passage: Passage) -> list[str]:
    """The insides of the bracketed lists that may hold the answer, the likeliest first."""
    if not passage.announced:
        return _LIST.findall(passage.text)[::-1]
    first = _LIST.search(passage.text)
    return [first[1]] if first and not re.search(r"[.\n]", passage.text[: first.start()]) else []


def _bullets(passage: Passage) -> str:
    runs = _BULLETS.findall(passage.text)
    if passage.announced:
        return runs[0] if runs and "." not in passage.text.partition("•")[0] else ""
    return runs[-1] if runs else ""


def _ends_on_nothing(passage: Passage) -> bool:
    """Whether the conclusion is "none", whatever lists the reasoning went through."""
    after_lists = re.split(r"[\]})]", passage.text)[-1]
    return bool(_NOTHING.search(after_lists)) and not re.search(NODE, _ABOUT.sub("", after_lists))


def _bare(item: str) -> str:
    return re.sub(r"(?i)^(nodes?|vertex)\b ?", "", item.strip(" \n•'\".…")).strip(" '\"")


def _items(text: str, passage: Passage) -> list[str]:
    """The entries of an enumeration; of "(node, degree)" or "node (degree 4)", the node."""
    text = _TUPLE.sub(r"\1", text) if re.match(r"\s*[(\[{]", text) else text
    entries = (_bare(_ASIDE.sub("", entry)) for entry in _SEPARATOR.split(text))
    spaced = rf"{NODE}( {NODE})+"
    return [
        passage.name(name)
        for entry in entries
        for name in (entry.split() if re.fullmatch(spaced, entry) else [entry])
        if name
    ]


def _are_names(items: list[str], query: Query) -> bool:
    known = [item in query.vocabulary.names or item.isdecimal() for item in items]
    return any(known) and all(
        is_known or re.fullmatch(r"[^\s\d]+\d*( [A-Z]\S*)*", item)
        for item, is_known in zip(items, known, strict=True)
    )


def _named_in(statement: str, passage: Passage, query: Query) -> list[str]:
    """The nodes that a sentence gives, without those that it repeats from the question."""
    if query.task and "degree" not in query.task.wording:
        statement = _DEGREE_STATED.sub("", statement)
    claim = _REASON.split(statement)[0]
    for enumeration in (_INTRODUCTION.split(claim)[-1], claim):
        if _are_names(items := _items(enumeration, passage), query):
            return items
    return _other_nodes(claim, passage, query) or _other_nodes(statement, passage, query)


def _other_nodes(text: str, passage: Passage, query: Query) -> list[str]:
    text = re.sub(r"(?i)\bdegrees? (of|is|are) \d+(?! is)", "", text)
    tokens = (m[0] for m in re.finditer(NODE, text) if not is_count(text, m.start(), m.end()))
    return [name for name in map(passage.name, tokens) if name not in query.nodes]


def _stranger(line: str) -> list[str]:
    """What looks like a name, though the graph has none such."""
    return re.findall(r"^• ([A-Z]\w*(?: [A-Z]\w*)*)\.?$", line)


def _listed_nodes(passage: Passage, query: Query) -> list[str] | None:
    if _ends_on_nothing(passage):
        return []
    if passage.announced and (singles := _SINGLES.match(passage.text)):
        return _items(re.sub(r"[\[\]]", "", singles[0]), passage)
    in_parentheses = re.findall(r"^\(([^()]*)\)\.?$", passage.text) if query.nodes else []
    introduces_bullets = ":\n" in passage.text and _bullets(passage) and not passage.announced
    for inside in [] if introduces_bullets else _lists(passage) or in_parentheses:
        items = _items(inside, passage)
        return [] if len(items) == 1 and _NOTHING.search(items[0]) else items
    if bullets := _bullets(passage):
        named = (
            _named_in(line, passage, query) or _stranger(line) for line in bullets.splitlines()
        )
        return [names[0] for names in named if names]
    column = passage.text.rpartition(":\n")[2]
    if not re.search(r":|\. ", column) and _are_names(items := _items(column, passage), query):
        return items
    if _DENIAL.search(passage.text) and not _NOTHING.search(passage.text):
        return None
    return _named_in(passage.text, passage, query) or (
        [] if _NOTHING.search(passage.text) else None
    )


def read_nodes(passage: Passage, query: Query) -> frozenset[str] | None:
    nodes = _listed_nodes(passage, query)
    return None if nodes is None else frozenset(nodes)


def read_node(passage: Passage, query: Query) -> str | None:
    if named := _named_in(passage.text.strip("[]."), passage, query):
        return named[0] if passage.announced or len(named) == 1 else None
    is_name = passage.announced and re.fullmatch(r"\w+", name := _bare(passage.text))
    return passage.name(name) if is_name else None


def read_edges(passage: Passage, query: Query) -> frozenset[Pair] | None:
    def pairs_in(text: str) -> frozenset[Pair]:
        ends = [map(_bare, found) for found in _TUPLE.findall(text) or _LINK.findall(text)]
        directed = query.vocabulary.directed
        return frozenset(pair(passage.name(u), passage.name(v), directed) for u, v in ends)

    if _ends_on_nothing(passage):
        return frozenset()
    for inside in _lists(passage):
        if (pairs := pairs_in(inside)) or not inside.strip() or _NOTHING.search(inside):
            return pairs
    without_question = re.sub(r"(?i)\b(to|given)(( the)? edge)? \([^()]*\)", "", passage.text)
    return pairs_in(without_question) or None
